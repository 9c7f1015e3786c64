"""Compile kernels for any system, and link them into shared libraries with Zig's linkers."""

import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from ecsphys.compiler import native
from ecsphys.compiler.programs import Program
from ecsphys.errors import CompileError
from ecsphys.jit import cache, libraries, loader, targets
from ecsphys.jit.functions import CHECKED

# All that kernels ask of Windows. It is in every process, unlike a C runtime.
_NTDLL = {"ntdll": ("__chkstk", "memcpy", "memmove", "memset")}


def has_linker() -> bool:
    return find_spec("ziglang") is not None


def has_engine(system: str) -> bool:
    """Whether its libraries came with this install, as they do in a platform wheel."""
    return all(any(libraries.find(libraries.engine_name(t))) for t in targets.portable(system))


def precompile(systems: Iterable[str]) -> None:
    """Fill the cache for several systems at once, which is much quicker than one by one."""
    if CHECKED:
        raise CompileError("Kernels with index checks are not shipped; unset NUMBA_BOUNDSCHECK.")
    wanted = [t for system in systems if not has_engine(system) for t in targets.portable(system)]
    # Neighbours in this order share their optimised code.
    wanted.sort(key=lambda target: (target.system.partition("-")[2], target.cpu))
    loader.compile_into(cache.folder(), wanted)


def write_libraries(system: str, programs: Sequence[Program], folder: Path) -> None:
    """The engine's and the plugins' compiled code, for every processor of a system."""
    precompile([system])
    folder.mkdir(parents=True, exist_ok=True)
    for target in targets.portable(system):
        name = libraries.engine_name(target)
        if ready := next(libraries.find(name), None):
            shutil.copy(ready, folder)
        else:
            _link([_cached(unit, target) for unit in cache.units()], system, folder / name)
        if programs:
            name = libraries.functions_name(target, [each.symbol for each in programs])
            _link([native.object_code(each, target) for each in programs], system, folder / name)


def _cached(unit: str, target: targets.Target) -> bytes:
    if not (code := cache.read(cache.folder() / cache.file_name(unit, target))):
        raise CompileError(f"The code of {unit} has just left {cache.folder()}.")
    return code


def _link(objects: list[bytes], system: str, library: Path) -> None:
    files = {f"{index}.o": code for index, code in enumerate(objects)}
    if system.startswith("windows"):
        # Code with floats refers to `_fltused` only to pull in a C runtime.
        options = "-dll -noentry -noimplib -alternatename:_fltused=__ImageBase"
        link_for_windows(files, _NTDLL, options, library)
    elif system.startswith("macos"):
        options = "-dynamic -target aarch64-macos.11.0 -fno-compiler-rt -fstrip -lc"
        _run(files, [f"build-lib {options} -femit-bin=out.bin {' '.join(files)}"], library)
    else:
        _run(files, [f"ld.lld -shared -s -Bsymbolic -o out.bin {' '.join(files)}"], library)


def link_for_windows(
    files: dict[str, bytes], imports: Mapping[str, Iterable[str]], options: str, out: Path
) -> None:
    """`imports` gives the functions that are taken from each of Windows's own libraries."""
    lists = {
        f"{name}.def": "\n".join([f"LIBRARY {name}.dll", "EXPORTS", *functions, ""]).encode()
        for name, functions in imports.items()
    }
    commands = [f"dlltool -m i386:x86-64 -d {name}.def -l {name}.lib" for name in imports]
    inputs = " ".join([*files, *(f"{name}.lib" for name in imports)])
    commands.append(f"lld-link -nodefaultlib -brepro {options} -out:out.bin {inputs}")
    _run(files | lists, commands, out)


def _run(files: dict[str, bytes], commands: list[str], out: Path) -> None:
    if not has_linker():
        raise CompileError("Linking kernels needs ecsphys's extra `ship`, which is not installed.")
    with TemporaryDirectory() as scratch:
        for name, content in files.items():
            Path(scratch, name).write_bytes(content)
        for command in commands:
            done = subprocess.run(
                [sys.executable, "-m", "ziglang", *command.split()],
                cwd=scratch,
                capture_output=True,
                text=True,
                errors="replace",
            )
            if done.returncode:
                raise CompileError(f"Could not link {out.name}:\n{done.stderr[-4000:]}")
        shutil.copy(Path(scratch, "out.bin"), out)
