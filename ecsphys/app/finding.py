"""Finds an asset's file. Case is forgiven on every system, as Windows and macOS forgive it."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from ecsphys.errors import InvalidValueError, NotFoundError, unknown_name


def find_file(
    folder: Path, name: str, kind: str, suffixes: tuple[str, ...] = (), made: Iterable[str] = ()
) -> Path:
    """The file `name`, with or without one of the suffixes. `made` are other names to suggest."""
    for suffix in (*suffixes, ""):
        if os.path.isfile(path := folder / f"{name}{suffix}"):
            return path
    wanted = folder / name.replace("\\", "/")
    parent = _folder(wanted.parent)
    files = [path for path in _entries(parent) if path.is_file()]
    for suffix in (*suffixes, ""):
        if found := _only(files, wanted.name + suffix):
            return found
    beside = [
        str(Path(name).parent / (path.stem if suffixes else path.name))
        for path in files
        if not suffixes or path.suffix.lower() in suffixes
    ]
    error = unknown_name(kind, name, [*beside, *made][:40])
    raise NotFoundError(f"{error} Looked in {parent}.")


def _folder(path: Path) -> Path:
    if os.path.isdir(path) or path == path.parent:
        return path
    folders = [each for each in _entries(_folder(path.parent)) if each.is_dir()]
    return _only(folders, path.name) or path


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if os.path.isdir(folder) else []


def _only(paths: list[Path], name: str) -> Path | None:
    wanted = _folded(name)
    matches = [path for path in paths if _folded(path.name) == wanted]
    if len(matches) > 1:
        raise InvalidValueError(
            f"{name!r} could be {' or '.join(path.name for path in matches)} in"
            f" {matches[0].parent}; spell it as one of them, or remove the other."
        )
    return matches[0] if matches else None


def _folded(name: str) -> str:
    # macOS may store an accent apart from its letter.
    return unicodedata.normalize("NFD", name).casefold()
