"""Package a game for players who have no Python: a folder and a zip."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from ecsphys.errors import NotFoundError

_EXTRA = ("packaging", "pip", "rattler", "ziglang")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("game", metavar="GAME", help="an installed game, or a Python file with a create()")
    add("--target", metavar="SYSTEM", help="windows, linux, linux-arm or macos (default: this one)")
    add("--out", metavar="DIR", type=Path, default=Path("dist"), help="where (default: dist)")
    add(
        "--runtime",
        metavar="PATH",
        type=Path,
        help="a Python's folder or archive, to download none",
    )


def run(arguments: argparse.Namespace) -> int:
    if absent := [name for name in _EXTRA if not find_spec(name)]:
        raise NotFoundError(
            f"Shipping needs {', '.join(absent)}. Install ecsphys with its extra `ship`, as in"
            ' pip install ".[ship]".'
        )
    from ecsphys.shipping.bundle import ship

    made = ship(arguments.game, arguments.target, arguments.out, arguments.runtime)
    unpacked = sum(
        file.stat().st_size for file in made.executable.parent.rglob("*") if file.is_file()
    )
    print(f"Wrote {made.executable} ({unpacked / 1e6:.0f} MB with its folder)")
    print(f"Wrote {made.archive} ({made.archive.stat().st_size / 1e6:.0f} MB)")
    print(f"Files of the game's own: {made.own_files}.", end=" ")
    print("It was run once here." if made.was_run else "It was not run; try it there with --check.")
    return 0
