"""Compiles a bundle's Python, since a player's folder may be read-only."""

import compileall
import shutil
import warnings
import zipfile
from pathlib import Path
from py_compile import PycInvalidationMode

from ecsphys.shipping import interpreter
from ecsphys.shipping.systems import System

# Large, with no data and no machine code, and with no use for their docstrings.
_ARCHIVED = ("pyglet", "cffi", "pycparser")


def compile_bundle(files: Path, system: System, sourceless: list[Path]) -> None:
    """The rest keep their source, which kernels are tied to and scripts are made from."""
    standard, packages = interpreter.modules_folder(files / "runtime", system), files / "packages"
    tops = [(standard, standard), *((packages / name, packages) for name in _ARCHIVED)]
    with zipfile.ZipFile(files / "runtime" / interpreter.ARCHIVE, "w") as archive:
        for folder, top in tops:
            for source in list(folder.rglob("*.py")):
                _compile(source, top, keep_source=False, optimize=2)
            for module in sorted(folder.rglob("*.pyc")):
                name = module.relative_to(top).as_posix()
                archive.writestr(name, module.read_bytes(), zipfile.ZIP_DEFLATED)
    for path in [*standard.iterdir(), *(packages / name for name in _ARCHIVED)]:
        if path.is_file():
            path.unlink()
        elif path.is_dir() and path.name != "lib-dynload":
            shutil.rmtree(path)
    for source in filter(Path.exists, sourceless):
        _compile(source, packages, keep_source=False)
    for source in list(files.rglob("*.py")):
        _compile(source, files, keep_source=True)


def _compile(source: Path, top: Path, keep_source: bool, optimize: int = 0) -> None:
    with warnings.catch_warnings(action="ignore"):
        is_compiled = compileall.compile_file(
            source,
            quiet=2,
            legacy=not keep_source,
            optimize=optimize,
            # Unzipping changes the times of files.
            invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
            stripdir=str(top),
        )
    if is_compiled and not keep_source:
        source.unlink()
