"""The `ecsphys` command.

Each command is a module here with a docstring, `add_arguments(parser)` and `run(arguments)`, which
checks the arguments, hands them to the package that does the work, and returns the exit code. That
package is imported inside `run`, so that no command waits for another's imports.

A package adds a command with such a module, named in the entry point group `ecsphys.commands`.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from importlib.metadata import EntryPoint, entry_points, version
from typing import Any

from ecsphys.errors import EcsphysError, PluginError

GROUP = "ecsphys.commands"

COMMANDS = [
    "play",
    "list",
    "testbed",
    "new",
    "map",
    "bench",
    "compile",
    "ship",
]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ecsphys", description="2D games and physics in Python.")
    parser.add_argument("--version", action="version", version=f"ecsphys {version('ecsphys')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        _add_command(commands, name, importlib.import_module(f"ecsphys.cli.{name}"))
    try:
        _add_installed(commands, next(iter(sys.argv[1:] if argv is None else argv), None))
        arguments = parser.parse_args(argv)
        code = int(arguments.run(arguments) or 0)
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


def _add_command(commands: Any, name: str, module: Any) -> None:
    summary = (module.__doc__ or "").strip().partition("\n")[0]
    command = commands.add_parser(name, help=summary.replace("%", "%%"), description=summary)
    if hasattr(module, "add_arguments"):
        module.add_arguments(command)
    command.set_defaults(run=module.run)


def _add_installed(commands: Any, chosen: str | None) -> None:
    """Add other packages' commands. One is imported only to be run, or described by `--help`."""
    if chosen in COMMANDS:
        return
    for name, point in sorted({each.name: each for each in entry_points(group=GROUP)}.items()):
        if name in COMMANDS:
            continue
        try:
            if chosen in (name, "-h", "--help"):
                _add_command(commands, name, _load(point))
            else:
                commands.add_parser(name)
        except PluginError as error:
            if chosen == name:
                raise
            commands.add_parser(name, help=f"Broken: {error}".replace("%", "%%"))


def _load(point: EntryPoint) -> Any:
    what = f"The command {point.name!r} ({point.value})"
    try:
        module = point.load()
    except Exception as error:
        raise PluginError(f"{what} cannot be imported: {error!r}.") from error
    if not callable(getattr(module, "run", None)):
        raise PluginError(f"{what} must have a function run(arguments).")
    return module


def _output_is_closed() -> bool:
    """A pipe that a game opened for itself can break too, and that deserves its traceback."""
    try:
        print(flush=True)
    except BrokenPipeError:
        return True
    return False
