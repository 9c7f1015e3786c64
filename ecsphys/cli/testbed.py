"""Try the physics: drag, pause, rewind and switch algorithms."""

import argparse
from pathlib import Path

from ecsphys.cli.options import add_algorithm_arguments, check_folders, frame_limit, world_options
from ecsphys.testbed import DEFAULT_SCENE, HEADLESS_FRAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "scene",
        nargs="?",
        default=DEFAULT_SCENE,
        metavar="SCENE",
        help=f"the first scene (default: {DEFAULT_SCENE})",
    )
    add("--list", action="store_true", help="list the scenes")
    add("--headless", action="store_true", help="run with no window, and print the world's counts")
    add(
        "--frames", metavar="N", type=int, help=f"stop after N frames (headless: {HEADLESS_FRAMES})"
    )
    add("--screenshot", metavar="FILE", type=Path, help="save the last frame")
    add_algorithm_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.list:
        from ecsphys.testbed.listing import print_scenes

        print_scenes()
    else:
        from ecsphys.testbed.runner import play

        frames = frame_limit(arguments)
        check_folders(arguments.screenshot)
        play(
            arguments.scene,
            headless=arguments.headless,
            frames=frames,
            screenshot=arguments.screenshot,
            world_options=world_options(arguments),
        )
    return 0
