"""Buggy: cross the canyon before the fuel runs out, and keep the driver's head off the ground."""

import ecsphys as ep
from ecsphys_games.buggy import art, sounds
from ecsphys_games.buggy.autoplay import autoplay
from ecsphys_games.buggy.screens import title

__all__ = ["create"]

ACTIONS = {
    "right": ["right", "d", "pad_rt", "pad_right"],
    "left": ["left", "a", "pad_lt", "pad_left"],
    "restart": ["r"],
    "mute": ["m"],
}


def create() -> ep.Game:
    game = ep.Game(title, title="Canyon Buggy", actions=ACTIONS, autoplay=autoplay)
    for name, paint in art.PICTURES.items():
        game.assets.add(name, paint)
    for name, synthesise in sounds.SOUNDS.items():
        game.assets.add(name, synthesise)
    return game
