"""`ecsphys new`: writes a game or a plugin from the templates."""

import keyword
import re
import sys
import unicodedata
from pathlib import Path
from string import Template

from anyascii import anyascii

from ecsphys.algorithms import builtin
from ecsphys.algorithms.registry import Registry
from ecsphys.errors import InvalidValueError
from ecsphys.files import new_folder
from ecsphys.hooks import discovery

TEMPLATES = Path(__file__).parent / "templates"
# A module of one of these names would hide something that the project imports.
TAKEN = sys.stdlib_module_names | {"ecsphys", "esper", "numba", "numpy", "pyglet", "pytest"}


def write_game(folder: Path) -> str:
    """Returns the name of the game's module."""
    return _write_project("game", folder)


def write_plugin(folder: Path) -> str:
    """Returns the name of the plugin's module."""
    _check_plugin_name(folder)
    return _write_project("plugin", folder)


def _check_plugin_name(folder: Path) -> None:
    """The name goes to the plugin and its broadphase, so it must not be one of either already."""
    registry, name = Registry(), "-".join(_words(folder))
    builtin.register_algorithms(registry)
    if name in discovery.installed() or name in registry.names("broadphase"):
        raise InvalidValueError(f"There is a plugin or broadphase {name!r}; choose another name.")


def _words(folder: Path) -> list[str]:
    """In ASCII, which is all that the name of a package may hold."""
    return re.findall(r"[a-z0-9]+", "_".join(map(anyascii, _as_typed(folder))).lower())


def _as_typed(folder: Path) -> list[str]:
    # A Mac keeps an accent apart from its letter.
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", folder.resolve().name))


def _write_project(template: str, folder: Path) -> str:
    """Fill in a folder of `.tmpl` files, and return the module's name.

    `$module`, `$name` and `$title` are replaced in the files, and `MODULE` in their names.
    """
    words = _words(folder)
    module = "_".join(words)
    if not module.isidentifier() or keyword.iskeyword(module) or module in TAKEN:
        raise InvalidValueError(
            f"{folder.resolve().name!r} cannot name a Python module of yours; "
            "use a name such as space-cats."
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidValueError(f"{folder} exists already; choose another name.")
    title = " ".join(_as_typed(folder)).title()
    values = {"module": module, "name": "-".join(words), "title": title}
    try:
        with new_folder(folder) as draft:
            for source in sorted((TEMPLATES / template).rglob("*.tmpl")):
                name = str(source.relative_to(TEMPLATES / template).with_suffix(""))
                target = draft / name.replace("MODULE", module)
                target.parent.mkdir(parents=True, exist_ok=True)
                text = Template(source.read_text(encoding="utf-8")).substitute(values)
                target.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InvalidValueError(f"Cannot write {folder}: {error}.") from error
    return module
