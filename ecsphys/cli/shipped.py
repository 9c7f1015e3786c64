"""The command line of a shipped game's executable."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from ecsphys.app.catalog import create_game
from ecsphys.app.runner import play, try_out
from ecsphys.cli.options import check_folders, frame_limit
from ecsphys.cli.play import add_playing_arguments
from ecsphys.errors import EcsphysError
from ecsphys.gameplay.recording import Recording
from ecsphys.render.context import DisplayError, has_display

_CHECKED_SECONDS = 5


def run(about: dict[str, Any], files: Path) -> int:
    """`about` is the bundle's `game.json`, and `files` holds the game's own."""
    parser = argparse.ArgumentParser(prog=about["name"], description=about["title"])
    add_playing_arguments(parser)
    parser.add_argument("--headless", action="store_true", help="run with no window")
    parser.add_argument("--check", action="store_true", help="see that it starts, and exit")
    arguments = parser.parse_args()
    outputs = {name: getattr(arguments, name) for name in ("record", "screenshot", "gif")}
    outputs = {name: path and path.absolute() for name, path in outputs.items()}
    try:
        frames = frame_limit(arguments)
        check_folders(*outputs.values())
        replay = Recording.load(arguments.replay) if arguments.replay else None
    except EcsphysError as error:
        parser.error(str(error))

    # Relative paths then mean what they meant to the author.
    os.chdir(files / about["folder"])
    sys.path.insert(0, str(files / about["path"]))
    game = create_game(str(files / about["game"]) if about["is_file"] else about["game"])
    if arguments.check:
        for module in about["modules"]:
            import_module(module)
        try_out(game, _CHECKED_SECONDS)
        print(f"{game.title} runs.")
        return 0
    if not (arguments.headless or arguments.autoplay or replay or has_display()):
        raise DisplayError("There is no display to open a window on. It needs X11 or XWayland.")
    options = {"headless": arguments.headless, "autoplay": arguments.autoplay, **outputs}
    return 0 if play(game, frames=frames, replay=replay, **options) else 1
