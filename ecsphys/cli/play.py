"""Play a game."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ecsphys.cli.options import add_algorithm_arguments, check_folders, frame_limit, world_options

if TYPE_CHECKING:
    from ecsphys.app.game import Game

DEFAULT_GAME = "slingshot"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "game",
        nargs="?",
        default=DEFAULT_GAME,
        metavar="GAME",
        help=f"an installed game (default: {DEFAULT_GAME}), or a Python file with a create()",
    )
    add_playing_arguments(parser)
    window = parser.add_mutually_exclusive_group()
    window.add_argument(
        "--headless", action="store_true", help="run with no window, as fast as possible"
    )
    window.add_argument(
        "--watch", action="store_true", help="follow changes to the game's code and assets"
    )
    add_algorithm_arguments(parser)


def add_playing_arguments(parser: argparse.ArgumentParser) -> None:
    """Those that a shipped game takes too."""
    add = parser.add_argument
    player = parser.add_mutually_exclusive_group()
    player.add_argument(
        "--autoplay", action="store_true", help="let it play itself; exit with 1 unless it wins"
    )
    player.add_argument(
        "--replay", metavar="FILE", type=Path, help="play a recording; exit with 1 if it differs"
    )
    add("--record", metavar="FILE", type=Path, help="write the input to a file")
    add("--gif", metavar="FILE", type=Path, help="write what is played as an animated GIF")
    add("--frames", metavar="N", type=int, help="stop after N frames")
    add("--screenshot", metavar="FILE", type=Path, help="save the last frame")


def run(arguments: argparse.Namespace) -> int:
    from ecsphys.app.catalog import create_game, source_of
    from ecsphys.app.runner import play, watch
    from ecsphys.gameplay.recording import Recording

    frames = frame_limit(arguments)
    check_folders(arguments.record, arguments.screenshot, arguments.gif)
    replay = Recording.load(arguments.replay) if arguments.replay else None
    options = {
        name: getattr(arguments, name) for name in ("autoplay", "record", "screenshot", "gif")
    }

    def create() -> Game:
        game = create_game(arguments.game)
        game.world_options = world_options(arguments)
        return game

    if arguments.watch:
        world_options(arguments)  # A slip on the command line is none that a save could mend.
        watch(source_of(arguments.game), create, frames=frames, replay=replay, **options)
        return 0
    succeeded = play(create(), headless=arguments.headless, frames=frames, replay=replay, **options)
    return 0 if succeeded else 1
