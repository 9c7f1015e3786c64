"""The `ecsphys` command.

Each command is a module here with a docstring, `add_arguments(parser)` and `run(arguments)`, which
returns the exit code. Commands import what is heavy inside `run`.
"""

import argparse
import importlib
import sys
from collections.abc import Sequence
from importlib.metadata import version

from ecsphys.errors import EcsphysError

COMMANDS = [
    "play",
    "list",
    "testbed",
    "new",
    "map",
    "bench",
    "compile",
]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ecsphys", description="2D games and physics in Python.")
    parser.add_argument("--version", action="version", version=f"ecsphys {version('ecsphys')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"ecsphys.cli.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=summary)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except EcsphysError as error:
        print(f"ecsphys: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
