"""Pinball: score enough with three balls to set off the supernova."""

import ecsphys as ep
from ecsphys_games.pinball import art, sounds
from ecsphys_games.pinball.autoplay import autoplay
from ecsphys_games.pinball.screens import title

__all__ = ["create"]

ACTIONS = {
    "left": ["left", "a", "z", "left_shift", "pad_lb", "pad_lt"],
    "right": ["right", "d", "slash", "right_shift", "pad_rb", "pad_rt"],
    "plunge": ["space", "down", "s", "pad_a"],
    "nudge": ["up", "w", "pad_x"],
    "mute": ["m"],
}


def create() -> ep.Game:
    game = ep.Game(title, title="Supernova Pinball", actions=ACTIONS, autoplay=autoplay)
    for name, paint in art.PICTURES.items():
        game.assets.add(name, paint)
    for name, synthesise in sounds.SOUNDS.items():
        game.assets.add(name, synthesise)
    return game
