"""The hooks by which plain `pyinstaller game.py` works."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any


def get_hook_dirs() -> list[str]:
    return [str(Path(__file__).parent)]


def find_installed(api: Any) -> None:
    """PyInstaller does not see through the import hook of an editable install."""
    if (spec := find_spec(api.module_name)) and spec.origin:
        api.search_dirs = [str(Path(spec.origin).parents[1])]
