"""Play a game."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ecsphys import checks
from ecsphys.cli.algorithms import add_algorithm_arguments, world_options
from ecsphys.errors import NotFoundError

if TYPE_CHECKING:
    from ecsphys.app.session import Session

DEFAULT_GAME = "slingshot"
# An autoplay that is stuck must not hang a build. In seconds of game time.
AUTOPLAY_LIMIT = 900.0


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
    from ecsphys.app.session import Session
    from ecsphys.app.window import play_in_window
    from ecsphys.gameplay.recording import Recording
    from ecsphys.render.context import has_display

    frames = None if arguments.frames is None else checks.integer(arguments.frames, "--frames")
    for output in filter(None, (arguments.record, arguments.screenshot)):
        check_folder(output)
    replay = Recording.load(arguments.replay) if arguments.replay else None
    game = create_game(arguments.game)
    game.world_options = world_options(arguments)

    no_display = not arguments.headless and not has_display()
    headless = arguments.headless or no_display
    # With nobody at the controls and no end in sight, the game has to play itself.
    unattended = headless and replay is None and (no_display or frames is None)
    autoplay = arguments.autoplay or (unattended and (frames is None or game.autoplay is not None))
    if no_display:
        action = "playing itself" if autoplay else "running"
        print(f"There is no display, so {game.title} is {action} headless.", flush=True)

    with Session(game, isolated=autoplay or bool(arguments.record), replay=replay) as session:

        def finish() -> None:
            if arguments.screenshot:
                session.screenshot(arguments.screenshot)

        if autoplay:
            session.start_autoplay()
        try:
            if headless:
                _play_headless(session, frames, autoplay)
                finish()
            else:
                play_in_window(session, frames, finish)
        finally:
            # A recording is most wanted when the game has crashed.
            if arguments.record:
                session.recording.save(arguments.record)

        if replay is not None and game.input.tick >= replay.ticks:
            if session.state_hash() != replay.state_hash:
                print("The replay ended in another state than its recording.", file=sys.stderr)
                return 1
            print(f"Replayed {replay.ticks} ticks of {game.title} exactly.")
        elif autoplay and game.won:
            print(f"The autoplay won {game.title} in {game.time:.1f} s of game time.")
        elif arguments.autoplay or (autoplay and (frames is None or session.over)):
            print(f"The autoplay did not win {game.title} in {game.time:.1f} s.", file=sys.stderr)
            return 1
    return 0


def check_folder(output: Path) -> None:
    """Fail before the game is played, not after."""
    if not output.resolve().parent.is_dir():
        raise NotFoundError(f"Cannot write {output}: there is no folder {output.parent}.")


def _play_headless(session: Session, frames: int | None, autoplay: bool) -> None:
    """With no clock to keep up with, a frame is a tick."""
    game = session.game
    if frames is None and autoplay:
        frames = round(AUTOPLAY_LIMIT / game.dt)
    while not session.over and (frames is None or game.input.tick < frames):
        session.tick()
