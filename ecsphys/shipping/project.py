"""A game's own files, and its settings under `[tool.ecsphys.ship]`."""

import os
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from importlib.metadata import EntryPoint
from pathlib import Path

from ecsphys.app import catalog
from ecsphys.errors import InvalidTypeError, InvalidValueError, LimitError, unknown_name

FILES = "game-files"
"""A bundle's folder for all that a player need not look at."""
MOST_FILES = 20_000
SITES = ("site-packages", "dist-packages")

_SETTINGS = ("exclude", "packages", "made")
_LEFT_OUT = (
    *(".*", "__pycache__", "*.pyc", "*.egg-info", "*.dist-info", "node_modules"),
    *("test_*.py", "conftest.py", "pyproject.toml", "*.spec"),
)
_LEFT_OUT_AT_THE_TOP = ("build", "dist", "tests")


@dataclass
class Project:
    name: str
    game: str
    """What `ecsphys play` is given."""
    source: Path
    """The game's file, or its top package."""
    entry: EntryPoint | None
    exclude: list[str] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)
    made: list[str] = field(default_factory=list)

    @property
    def module(self) -> str:
        return self.entry.module if self.entry else self.source.stem

    @property
    def home(self) -> Path:
        """What is shipped as the game's own: its package, or else the folder that it is in."""
        is_installed = self.source.parent.name in SITES
        return self.source if self.source.is_dir() or is_installed else self.source.parent

    def files(self, top: Path) -> list[Path]:
        """Those to ship, of a file or a folder."""
        if Path.home().resolve().is_relative_to(top):
            raise InvalidValueError(
                f"A game's whole folder is shipped, and this one's is {top}."
                " Move the game to a folder of its own."
            )
        found = []
        for file in self._walk(top, top, {top}) if top.is_dir() else [top]:
            found.append(file)
            if len(found) > MOST_FILES:
                raise LimitError(
                    f"{top} has over {MOST_FILES:,} files to ship. Move the game to a folder of"
                    " its own, or list the rest in `exclude` under [tool.ecsphys.ship]."
                )
        return found

    def _walk(self, folder: Path, top: Path, above: set[Path]) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            names = path.name, path.relative_to(top).as_posix()
            patterns = (*_LEFT_OUT, *(each.rstrip("/") for each in self.exclude))
            if any(fnmatchcase(name, pattern) for name in names for pattern in patterns):
                continue
            if path.is_file():
                if not (path.suffix == ".zip" and is_bundle(path.with_suffix(""))):
                    yield path
            elif path.is_dir() and not _is_apart(path, top) and path.resolve() not in above:
                yield from self._walk(path, top, above | {path.resolve()})


def is_bundle(folder: Path) -> bool:
    return (folder / FILES / "game.json").is_file()


def _is_apart(folder: Path, top: Path) -> bool:
    if folder.parent == top and folder.name in _LEFT_OUT_AT_THE_TOP:
        return not (folder / "__init__.py").exists() or folder.name == "tests"
    return is_bundle(folder) or any(
        os.path.exists(folder / s) for s in ("pyvenv.cfg", "conda-meta")
    )


def find_project(game: str) -> Project:
    found, source = catalog.find_game(game), catalog.source_of(game)
    if isinstance(found, Path):
        return Project(found.stem, str(found), source, None, **_settings(source))
    return Project(game, game, source, found, **_settings(source))


def _settings(source: Path) -> dict[str, list[str]]:
    # A package may be one folder down, in `src`.
    files = (folder / "pyproject.toml" for folder in source.parents[:2])
    if (file := next(filter(Path.is_file, files), None)) is None:
        return {}
    try:
        table = tomllib.loads(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise InvalidValueError(f"Cannot read {file}: {error}.") from error
    for key in ("tool", "ecsphys", "ship"):
        if not isinstance(table := table.get(key, {}), dict):
            raise InvalidTypeError(f"In {file}, `{key}` must be a table.")
    for key, value in table.items():
        if key not in _SETTINGS:
            raise unknown_name(f"setting of [tool.ecsphys.ship] in {file}", key, _SETTINGS)
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise InvalidTypeError(f"In {file}, `{key}` must be a list of strings, not {value!r}.")
    return table
