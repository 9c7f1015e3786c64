"""The games that are installed."""

from __future__ import annotations

import runpy
import sys
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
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

    if isinstance(entry := find_game(name), Path):
        path = entry
        # As under `python FILE`, it can import its neighbours.
        if sys.path[:1] != [str(path.parent)]:
            sys.path.insert(0, str(path.parent))
        create = runpy.run_path(str(path), run_name=path.stem).get("create")
    else:
        try:
            create = entry.load()
        except (ImportError, AttributeError) as error:
            raise PluginError(f"The game {name} ({entry.value}) does not load: {error}.") from error
    game = create() if callable(create) else None
    if not isinstance(game, Game):
        raise InvalidTypeError(f"{name} must have a function create() that returns a Game.")
    return game


def source_of(name: str) -> Path:
    """A game's file, or an installed game's top package. None of its code is run."""
    if isinstance(entry := find_game(name), Path):
        return entry
    spec = find_spec(entry.module.partition(".")[0])
    if spec is None:
        raise PluginError(f"The game {name} ({entry.value}) does not load: it has no module.")
    return Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).resolve()


def find_game(name: str) -> Path | EntryPoint:
    if name.endswith(".py"):
        if not (path := Path(name).resolve()).is_file():
            raise NotFoundError(f"There is no file {name}.")
        return path
    if name in installed_games():
        return entry_points(group=GROUP)[name]
    if files := [f for f in (Path(f"{name}.py"), *Path(name).glob("*.py")) if _makes_game(f)]:
        raise NotFoundError(f"No game {name!r} is installed; name its file, {files[0]}.")
    raise unknown_name("game", name, installed_games())


def _makes_game(file: Path) -> bool:
    return file.is_file() and b"def create(" in file.read_bytes()
