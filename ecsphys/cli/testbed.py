"""Try the physics: drag, pause, rewind and switch algorithms."""

import argparse
from itertools import groupby
from pathlib import Path

from ecsphys import checks
from ecsphys.cli.play import check_folder
from ecsphys.errors import PluginError

HEADLESS_FRAMES = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "scene",
        nargs="?",
        default="mixed",
        metavar="SCENE",
        help="the first scene (default: mixed)",
    )
    add("--list", action="store_true", help="list the scenes")
    add("--headless", action="store_true", help="run with no window, and print the world's counts")
    add(
        "--frames", metavar="N", type=int, help=f"stop after N frames (headless: {HEADLESS_FRAMES})"
    )
    add("--screenshot", metavar="FILE", type=Path, help="save the last frame")


def run(arguments: argparse.Namespace) -> int:
    if arguments.list:
        _list_scenes()
        return 0
    from ecsphys.app.session import Session
    from ecsphys.app.window import play_in_window
    from ecsphys.render.context import has_display
    from ecsphys.testbed.viewer import create

    frames = None if arguments.frames is None else checks.integer(arguments.frames, "--frames")
    if arguments.screenshot:
        check_folder(arguments.screenshot)
    with Session(create(arguments.scene)) as session:

        def finish() -> None:
            if arguments.screenshot:
                session.screenshot(arguments.screenshot)

        if not arguments.headless:
            if has_display():
                play_in_window(session, frames, finish)
                return 0
            print("There is no display, so the testbed is running headless.", flush=True)
        # With nobody watching there is no call for slow motion: a frame is a step.
        session.game.scene.state.slowness = 1
        for _ in range(HEADLESS_FRAMES if frames is None else frames):
            session.tick()
        finish()
        world = session.game.scene.world
        stats = world.stats
        print(
            f"{arguments.scene}: {world.step_count:,} steps, {stats.bodies:,} bodies"
            f" ({stats.awake_bodies:,} awake), {stats.contacts:,} contacts,"
            f" {stats.joints:,} joints, state {world.state_hash()[:16]}"
        )
    return 0


def _list_scenes() -> None:
    from ecsphys.testbed.scenes import caption, catalog

    demos = catalog()
    width = max(map(len, demos))
    for group, members in groupby(demos.items(), lambda item: item[1].group):
        print(group)
        for name, demo in members:
            try:
                about = caption(demo.load())
            except PluginError as error:
                about = str(error)
            print(f"  {name:{width}}  {about}")
