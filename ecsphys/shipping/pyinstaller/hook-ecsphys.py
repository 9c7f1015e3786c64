"""Gives a frozen game its kernels, its plugins, its assets, and the source that it reads."""

import ast
import logging
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

import ecsphys
from ecsphys.errors import EcsphysError
from ecsphys.hooks import discovery
from ecsphys.jit import cache, libraries, loader, targets
from ecsphys.shipping import assets, linking, rehearsal
from ecsphys.shipping.imports import Imports
from ecsphys.shipping.project import find_project

_SYSTEM = targets.this_system()
# With no linker, kernels travel as object code, and LLVM comes along to load them.
_LINKS = linking.has_linker() and _SYSTEM in targets.TRIPLES
_LEFT_OUT = ("bench", "cli", "shipping", "testbed", "testing", "__main__")
_ROOT = Path(ecsphys.__file__).parent
_log = logging.getLogger("PyInstaller.ecsphys")


def _modules() -> Iterator[str]:
    """Many are imported lazily, by name."""
    for file in _ROOT.rglob("*.py"):
        parts = file.relative_to(_ROOT).with_suffix("").parts
        if parts[0] not in _LEFT_OUT and parts[:2] != ("jit", "backend"):
            yield ".".join(["ecsphys", *parts]).removesuffix(".__init__")


hiddenimports = [*_modules(), "_cffi_backend"]
excludedimports = ["numba", "rich", "anyascii", "watchfiles", "pytest", *["llvmlite"] * _LINKS]
datas = [*copy_metadata("ecsphys"), *collect_data_files("fontpkg_inter")]
# Kernels are tied to their source, which includes their compiler's.
datas += collect_data_files("ecsphys", include_py_files=True, includes=["**/*.py"])


def hook(api: Any) -> None:
    scripts = [Path(each).resolve() for each in api.analysis.inputs]
    modules: list[str] = []
    for script in scripts:
        modules += _add_game(api, script)
    folder = Path(CONF["workpath"], "ecsphys-kernels")
    shutil.rmtree(folder, ignore_errors=True)
    if _LINKS:
        programs = rehearsal.programs_of(modules, [*filter(_defines_functions, scripts)])
        linking.write_libraries(_SYSTEM, programs, folder)
    elif _SYSTEM in targets.TRIPLES and linking.has_engine(_SYSTEM):
        shutil.copytree(libraries.BUNDLED, folder)
    else:
        loader.compile_into(cache.folder(), targets.portable())
        folder.mkdir()
        for name in (cache.file_name(u, t) for u in cache.units() for t in targets.portable()):
            shutil.copy(cache.folder() / name, folder)
    api.add_datas([(str(file), "ecsphys/jit/lib") for file in folder.iterdir()])


def _add_game(api: Any, script: Path) -> list[str]:
    """Returns the modules that compile functions."""
    imports = Imports(script.parent, script.stem)
    imports.add_file(script)
    followed = {n: s for n, s in imports.found.items() if imports.is_followed(n.partition(".")[0])}
    api.add_imports(*followed)
    for point in discovery.installed().values():
        if point.module in followed and point.dist:
            api.add_datas(copy_metadata(point.dist.name))

    # Marked scripts and compiled functions are made from their source.
    files = {script: Path(script.name)}
    try:
        beside = find_project(str(script)).files(script.parent)
    except EcsphysError as error:
        _log.warning("No assets are added from the folder of %s. %s", script.name, error)
        beside = []
    files |= {f: f.relative_to(script.parent) for f in beside if _is_asset(f)}
    compiling = []
    for name, spec in followed.items():
        if (source := Path(spec.origin or "").resolve()) in imports.trees:
            place = Path(*(spec.parent or "").split("."))
            files[source] = place / source.name
            compiling += [name] * ("compiled" in ast.unparse(imports.trees[source]))
            # A package's assets, but not those of a package in it that is not in use.
            for top in source.parent.iterdir() if spec.submodule_search_locations else ():
                if not (top / "__init__.py").exists():
                    inside = filter(_is_asset, [top, *top.rglob("*")])
                    files |= {f: place / f.relative_to(source.parent) for f in inside}
    api.add_datas([(str(file), str(name.parent)) for file, name in files.items()])
    return compiling


def _is_asset(file: Path) -> bool:
    return file.suffix.lower() in assets.SUFFIXES and file.is_file()


def _defines_functions(script: Path) -> bool:
    """Whether it may compile some, and can be imported without starting the game."""
    text = ast.unparse(ast.parse(script.read_bytes()))
    if "compiled" in text and "if __name__ == '__main__':" not in text:
        _log.warning(
            "Compiled functions in %s will run as Python, unless it starts the game under"
            ' `if __name__ == "__main__":`.',
            script.name,
        )
        return False
    return "compiled" in text
