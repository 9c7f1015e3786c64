"""Play a game."""

import argparse
from pathlib import Path

from ecsphys.cli.options import add_algorithm_arguments, check_folders, frame_limit, world_options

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
    player = parser.add_mutually_exclusive_group()
    player.add_argument(
        "--autoplay", action="store_true", help="let it play itself; exit with 1 unless it wins"
    )
    player.add_argument(
        "--replay", metavar="FILE", type=Path, help="play a recording; exit with 1 if it differs"
    )
    add("--record", metavar="FILE", type=Path, help="write the input to a file")
    add("--headless", action="store_true", help="run with no window, as fast as possible")
    add("--frames", metavar="N", type=int, help="stop after N frames")
    add("--screenshot", metavar="FILE", type=Path, help="save the last frame")
    add_algorithm_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from ecsphys.app.catalog import create_game
    from ecsphys.app.runner import play
    from ecsphys.gameplay.recording import Recording

    frames = frame_limit(arguments)
    check_folders(arguments.record, arguments.screenshot)
    replay = Recording.load(arguments.replay) if arguments.replay else None
    game = create_game(arguments.game)
    game.world_options = world_options(arguments)
    succeeded = play(
        game,
        headless=arguments.headless,
        autoplay=arguments.autoplay,
        frames=frames,
        replay=replay,
        record=arguments.record,
        screenshot=arguments.screenshot,
    )
    return 0 if succeeded else 1
