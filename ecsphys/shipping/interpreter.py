"""Copies the part of a CPython that a game needs."""

import shutil
import zipfile
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from pathlib import Path

from ecsphys.errors import InvalidValueError
from ecsphys.shipping import binaries
from ecsphys.shipping.systems import PYTHON, System

DLL = f"python{PYTHON.replace('.', '')}.dll"
EXECUTABLE = f"bin/python{PYTHON}"
ARCHIVE = "modules.zip"

_LEFT_OUT = {
    *("curses", "distutils", "ensurepip", "idlelib", "lib2to3", "pydoc_data", "readline", "test"),
    *("tkinter", "turtle", "turtledemo", "venv", "crypt", "nis", "site-packages", "__pycache__"),
}
_LEFT_OUT_FILES = (
    *("config-*", "*.a", "*.pdb", "*.ico", "*.cat", "xx*", "_xx*", "_test*", "_ctypes_test*"),
    *("_tkinter*", "_curses*", "_crypt*", "_uuid*"),
)
# Large extensions, and the modules for whose sake they are shipped.
_ON_DEMAND = {
    ("_ssl", "_hashlib"): {"ssl", "urllib", "http", "asyncio", "hashlib", "hmac", "smtplib"},
    ("_sqlite3",): {"sqlite3", "dbm", "shelve"},
}
_ONLY_ON_WINDOWS = {"msvcrt", "winreg", "winsound"}
_NOT_ON_WINDOWS = {"fcntl", "grp", "pty", "pwd", "resource", "syslog", "termios", "tty"}
# These are part of the player's system, and its graphics driver may need the system's own.
_THE_SYSTEMS = ("ucrtbase.dll", "api-ms-*", "libgcc_s*", "libstdc++*", "libc++*")


def lacks(module: str, system: System) -> bool:
    """Whether a module of the standard library would be missing on the player's machine."""
    return module in _LEFT_OUT | (_NOT_ON_WINDOWS if system.is_windows else _ONLY_ON_WINDOWS)


def modules_folder(runtime: Path, system: System) -> Path:
    """Where the standard library is, until `bytecode.py` moves it to the archive."""
    return runtime / ("Lib" if system.is_windows else f"lib/python{PYTHON}")


def check(prefix: Path, system: System) -> None:
    file = prefix / (DLL if system.is_windows else EXECUTABLE)
    if not file.is_file():
        raise InvalidValueError(
            f"The runtime must be a Python {PYTHON} for {system.name}, but it has no"
            f" {file.relative_to(prefix)}."
        )
    with file.open("rb") as opened:
        head = opened.read(4096)
    # Each format's number for the processor, where its header has it.
    is_right = {
        "windows": b"PE\0\0\x64\x86" in head,
        "linux": head[18:20] == b"\x3e\0",
        "linux-arm": head[18:20] == b"\xb7\0",
        "macos": b"\x0c\0\0\x01" in head[:8] or head.startswith(b"\xca\xfe"),
    }
    if not is_right[system.name]:
        raise InvalidValueError(f"The runtime's {file.name} was not built for {system.kernels}.")


def write(prefix: Path, system: System, folder: Path, imported: Collection[str]) -> None:
    """`imported` are the standard modules that the game and its own packages name.

    The folder's neighbour `packages`, which is already filled, is put on the module path.
    """
    unwanted = _LEFT_OUT.union(
        *(names for names, users in _ON_DEMAND.items() if users.isdisjoint(imported))
    )
    if system.is_windows:
        modules, paths = folder / "Lib", [ARCHIVE, ".", "../packages"]
        files = {modules / name: file for name, file in _files(prefix / "Lib", unwanted)}
        extensions = [*_files(prefix / "DLLs", unwanted), *_files(prefix, unwanted, deep=False)]
        files |= {folder / name: file for name, file in extensions if name.suffix == ".pyd"}
        files |= {folder / file.name: file for file in prefix.glob("python3*.dll")}
        offered = [
            f for each in (".", "DLLs", "Library/bin") for f in (prefix / each).glob("*.dll")
        ]
        libraries, path_file = folder, folder / DLL.replace(".dll", "._pth")
        # python.org's embeddable package keeps its modules in an archive.
        if (archive := prefix / DLL.replace(".dll", ".zip")).is_file():
            with zipfile.ZipFile(archive) as opened:
                opened.extractall(modules)
    else:
        name = f"lib/python{PYTHON}"
        paths = [f"../{ARCHIVE}", f"../{name}/lib-dynload", "../../packages"]
        files = {folder / name / each: file for each, file in _files(prefix / name, unwanted)}
        files[folder / EXECUTABLE] = prefix / EXECUTABLE
        offered = [file for file in (prefix / "lib").glob("lib*") if binaries.is_binary(file)]
        libraries, path_file = folder / "lib", folder / f"{EXECUTABLE}._pth"
    for target, source in files.items():
        binaries.copy(source, target)
    # On Windows, wheels count on the C++ runtime that comes with Python.
    searched = folder.parent if system.is_windows else folder
    users = [f for f in searched.rglob("*") if binaries.is_binary(f) or f == folder / EXECUTABLE]
    offered = [
        f for f in offered if f.is_file() and not any(fnmatch(f.name, p) for p in _THE_SYSTEMS)
    ]
    for library in binaries.needed(users, offered):
        binaries.copy(library, libraries / library.name)
    if not system.is_windows:
        (folder / EXECUTABLE).chmod(0o755)
    # With this file, Python ignores the environment, the registry and every other install.
    path_file.write_bytes("".join(f"{path}\n" for path in paths).encode())
    if "_ssl" not in unwanted and (certificates := prefix / "ssl" / "cacert.pem").is_file():
        shutil.copy(certificates, folder)


def write_licences(prefix: Path, folder: Path) -> None:
    if (prefix / "licenses").is_dir():
        shutil.copytree(prefix / "licenses", folder, dirs_exist_ok=True)
        return
    for file in (*prefix.glob("LICENSE*"), *prefix.glob(f"lib/python{PYTHON}/LICENSE*")):
        binaries.copy(file, folder / f"python-{PYTHON}" / file.name)


def _files(folder: Path, unwanted: set[str], deep: bool = True) -> Iterator[tuple[Path, Path]]:
    for path in sorted(folder.glob("*")):
        if path.name.partition(".")[0] in unwanted:
            continue
        if any(fnmatch(path.name, pattern) for pattern in _LEFT_OUT_FILES):
            continue
        if path.is_file():
            yield Path(path.name), path
        elif deep:
            yield from ((path.name / name, file) for name, file in _files(path, unwanted))
