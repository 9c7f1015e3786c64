"""The games that are installed."""

from __future__ import annotations

import runpy
import sys
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING

from ecsphys.errors import InvalidTypeError, NotFoundError, PluginError, unknown_name

if TYPE_CHECKING:
    from ecsphys.app.game import Game

GROUP = "ecsphys.games"


def installed_games() -> list[str]:
    """The names in the `ecsphys.games` entry points."""
    return sorted(entry_points(group=GROUP).names)


def create_game(name: str) -> Game:
    """Make an installed game, or the one that a Python file's `create()` returns."""
    from ecsphys.app.game import Game

    if name.endswith(".py"):
        path = Path(name).resolve()
        if not path.is_file():
            raise NotFoundError(f"There is no file {name}.")
        # As under `python FILE`, it can import its neighbours.
        sys.path.insert(0, str(path.parent))
        create = runpy.run_path(str(path), run_name=path.stem).get("create")
    elif name in installed_games():
        entry = entry_points(group=GROUP)[name]
        try:
            create = entry.load()
        except (ImportError, AttributeError) as error:
            raise PluginError(f"The game {name} ({entry.value}) does not load: {error}.") from error
    elif files := [f for f in (Path(f"{name}.py"), *Path(name).glob("*.py")) if _makes_game(f)]:
        raise NotFoundError(f"No game {name!r} is installed; name its file, {files[0]}.")
    else:
        raise unknown_name("game", name, installed_games())
    game = create() if callable(create) else None
    if not isinstance(game, Game):
        raise InvalidTypeError(f"{name} must have a function create() that returns a Game.")
    return game


def _makes_game(file: Path) -> bool:
    return file.is_file() and b"def create(" in file.read_bytes()
