"""Fox Trot: a platformer with levels made in Tiled."""

from pathlib import Path

import ecsphys as ep
from ecsphys_games.platformer import autoplay, screens, sounds


def create() -> ep.Game:
    game = ep.Game(
        screens.title,
        title="Fox Trot",
        assets=Path(__file__).parent / "assets",
        autoplay=autoplay.play,
        icon="hero#0,0,144,144",
    )
    sounds.add_to(game)
    return game
