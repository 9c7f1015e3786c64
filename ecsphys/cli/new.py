"""Start a game or a plugin of your own: write a folder with working code and its test."""

import argparse
import keyword
import re
import sys
from pathlib import Path
from string import Template

from ecsphys.errors import InvalidValueError

TEMPLATES = Path(__file__).parent / "templates"
# A module of one of these names would hide something that the project imports.
TAKEN = sys.stdlib_module_names | {"ecsphys", "esper", "numba", "numpy", "pyglet", "pytest"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the folder to make; it names the project")
    parser.add_argument("--plugin", action="store_true", help="write a plugin, not a game")


def run(arguments: argparse.Namespace) -> int:
    folder = Path(arguments.name)
    if arguments.plugin:
        _check_plugin_name(folder)
    module = write_project("plugin" if arguments.plugin else "game", folder)
    use = "`pip install -e .` installs" if arguments.plugin else f"`python {module}.py` plays"
    print(f"Wrote {folder}. In that folder, {use} it and `pytest` tests it.")
    return 0


def _check_plugin_name(folder: Path) -> None:
    """The name goes to the plugin and its broadphase, so it must not be one of either already."""
    from ecsphys.algorithms import builtin
    from ecsphys.algorithms.registry import Registry
    from ecsphys.hooks import discovery

    registry, name = Registry(), "-".join(_words(folder))
    builtin.register_algorithms(registry)
    if name in discovery.installed() or name in registry.names("broadphase"):
        raise InvalidValueError(f"There is a plugin or broadphase {name!r}; choose another name.")


def _words(folder: Path) -> list[str]:
    return re.findall(r"[a-z0-9]+", folder.resolve().name.lower())


def write_project(template: str, folder: Path) -> str:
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
    values = {"module": module, "name": "-".join(words), "title": " ".join(words).title()}
    try:
        for source in sorted((TEMPLATES / template).rglob("*.tmpl")):
            name = str(source.relative_to(TEMPLATES / template).with_suffix(""))
            target = folder / name.replace("MODULE", module)
            target.parent.mkdir(parents=True, exist_ok=True)
            text = Template(source.read_text(encoding="utf-8")).substitute(values)
            target.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InvalidValueError(f"Cannot write {folder}: {error}.") from error
    return module
