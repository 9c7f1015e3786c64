"""Compile the physics kernels ahead of time."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--portable",
        metavar="FOLDER",
        type=Path,
        help="write kernels that a game can ship, for any processor of this family and system",
    )


def run(arguments: argparse.Namespace) -> int:
    from ecsphys.jit import cache, loader, targets

    folder = arguments.portable or cache.folder()
    written = loader.compile_into(
        folder, targets.portable() if arguments.portable else [targets.host()]
    )
    print(f"The kernels are {'now' if written else 'already'} in {folder}.")
    return 0
