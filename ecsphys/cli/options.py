"""The options that several commands share."""

import argparse
from pathlib import Path
from typing import Any

from ecsphys import checks
from ecsphys.errors import NotFoundError


def add_algorithm_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--broadphase", metavar="NAME", help="the broadphase of every world")
    add("--narrowphase", metavar="NAME", help="the narrowphase of every world")
    add("--solver", metavar="NAME", help="the solver of every world")
    add("--plugin", metavar="NAME", action="append", help="add a plugin to every world; repeatable")


def world_options(arguments: argparse.Namespace) -> dict[str, Any]:
    from ecsphys.app.world_options import resolve

    slots = {slot: getattr(arguments, slot) for slot in ("broadphase", "narrowphase", "solver")}
    return resolve(arguments.plugin or (), **slots)


def frame_limit(arguments: argparse.Namespace) -> int | None:
    return None if arguments.frames is None else checks.integer(arguments.frames, "--frames")


def check_folders(*outputs: Path | None) -> None:
    """Fail before the game is played, not after."""
    for output in filter(None, outputs):
        if not output.resolve().parent.is_dir():
            raise NotFoundError(f"Cannot write {output}: there is no folder {output.parent}.")
