"""Start a game or a plugin of your own: write a folder with working code and its test."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the folder to make; it names the project")
    parser.add_argument("--plugin", action="store_true", help="write a plugin, not a game")


def run(arguments: argparse.Namespace) -> int:
    from ecsphys.app.new_project import write_game, write_plugin

    folder = Path(arguments.name)
    module = write_plugin(folder) if arguments.plugin else write_game(folder)
    use = "`pip install -e .` installs" if arguments.plugin else f"`python {module}.py` plays"
    print(f"Wrote {folder}. In that folder, {use} it and `pytest` tests it.")
    return 0
