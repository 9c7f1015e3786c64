"""The `ecsphys` command.

Each command is a module here with a docstring, `add_arguments(parser)` and `run(arguments)`, which
checks the arguments, hands them to the package that does the work, and returns the exit code. That
package is imported inside `run`, so that no command waits for another's imports.
"""

import argparse
import importlib
import os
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
        code = int(arguments.run(arguments))
        # Left to the interpreter's exit, a flush into a closed pipe could not be caught.
        print(end="", flush=True)
        return code
    except EcsphysError as error:
        print(f"ecsphys: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        if not _output_is_closed():
            raise
        # The reader, such as `head`, has had enough. What is still buffered goes nowhere.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _output_is_closed() -> bool:
    """A pipe that a game opened for itself can break too, and that deserves its traceback."""
    try:
        print(flush=True)
    except BrokenPipeError:
        return True
    return False
