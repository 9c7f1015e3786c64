"""Artillery: two gunners shell each other's islands at once, in the wind, with ropes to flee on."""

import ecsphys as ep
from ecsphys import ui
from ecsphys_games.artillery import art, sounds
from ecsphys_games.artillery.autoplay import autoplay
from ecsphys_games.artillery.screens import title

__all__ = ["create"]

ACTIONS = {"fire": ["pad_x", "pad_rt"], "jump": ["pad_a"], "rope": ["pad_b", "pad_lt"]}
PLAYERS = [
    {"fire": ["place_f"], "jump": ["place_g"], "rope": ["place_h"]},
    {"fire": ["place_comma"], "jump": ["place_period"], "rope": ["place_slash"]},
]


def create() -> ep.Game:
    game = ep.Game(
        title, title="Artillery", actions=ACTIONS, players=PLAYERS, autoplay=autoplay, icon="bomb"
    )
    game.theme = ui.Theme(move_sound="tick", press_sound="hook")
    for name, make in (art.PICTURES | sounds.SOUNDS).items():
        game.assets.add(name, make)
    return game
