"""Compiled code as plain shared libraries, which need neither numba nor LLVM to run.

The engine's library is named by a hash of its sources, and each of a plugin's functions by a hash
of its own. So stale code is simply not found.
"""

import ctypes
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from ecsphys.jit import targets
from ecsphys.jit.cache import source_hash, units
from ecsphys.jit.functions import CHECKED

BUNDLED = Path(__file__).parent / "lib"
"""Where a platform wheel and a shipped game keep their libraries."""
FOLDERS = [BUNDLED]

_SUFFIXES = {"windows": ".dll", "macos": ".dylib"}


def engine_name(target: targets.Target) -> str:
    key = (source_hash(*units()), target, CHECKED)
    return _name("engine", target, _digest(key))


def functions_name(target: targets.Target, symbols: list[str]) -> str:
    return _name("functions", target, _digest(sorted(symbols)))


def _name(kind: str, target: targets.Target, digest: str) -> str:
    suffix = _SUFFIXES.get(target.system.partition("-")[0], ".so")
    return f"{kind}-{target.system}-{target.cpu}-{digest}{suffix}"


def _digest(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:16]


def find(pattern: str) -> Iterator[Path]:
    return (path for folder in FOLDERS for path in sorted(folder.glob(pattern)))


def open_engine() -> ctypes.CDLL | None:
    """The fastest library of the engine that fits its sources and runs here."""
    if any(find("engine-*")):
        for target in targets.runnable(targets.this_system()):
            for path in find(engine_name(target)):
                if library := _open(path):
                    return library
    return None


def function_address(symbol: str) -> int:
    """Where a plugin's compiled function is, or zero if no library holds it."""
    if any(find("functions-*")):
        for target in targets.runnable(targets.this_system()):
            for path in find(_name("functions", target, "*")):
                if address := address_in(_open(path), symbol):
                    return address
    return 0


def address_in(library: ctypes.CDLL | None, symbol: str) -> int:
    return ctypes.cast(getattr(library, symbol, 0), ctypes.c_void_p).value or 0


@cache
def _open(path: Path) -> ctypes.CDLL | None:
    with suppress(OSError):
        return ctypes.CDLL(str(path))
    return None
