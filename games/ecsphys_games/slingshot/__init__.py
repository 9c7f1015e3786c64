"""Slingshot: pull back, let go, and bring the towers down on the grumps."""

import ecsphys as ep
from ecsphys_games.slingshot import art, sounds
from ecsphys_games.slingshot.autoplay import autoplay
from ecsphys_games.slingshot.screens import title

__all__ = ["create"]


def create() -> ep.Game:
    game = ep.Game(
        title, title="Slingshot", actions={"restart": ["r"], "mute": ["m"]}, autoplay=autoplay
    )
    art.add_to(game.assets)
    sounds.add_to(game.assets)
    return game
