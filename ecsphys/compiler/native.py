"""A program's machine code: made by LLVM in this process, and kept beside the kernels."""

import hashlib
import threading
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from ecsphys.compiler.programs import Program
from ecsphys.jit import cache, libraries, targets

_lock = threading.Lock()
_addresses: dict[str, int] = {}
LOADED: list[Program] = []
_engines: list[Any] = []
"""Each owns the memory of a loaded program."""


def object_code(program: Program, target: targets.Target) -> bytes:
    import llvmlite.binding as llvm

    machine = targets.machine(target)
    module = llvm.parse_assembly(program.text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(module, passes)
    if target.system.startswith("windows"):
        module.get_function(program.symbol).storage_class = "dllexport"
    code: bytes = machine.emit_object(module)
    return code


def address_of(program: Program) -> int:
    """Where a program's entry point is, once it has been fetched or compiled."""
    with _lock:
        if program.symbol not in _addresses:
            _addresses[program.symbol] = libraries.function_address(program.symbol) or _load(
                program
            )
            LOADED.append(program)
        return _addresses[program.symbol]


def is_available(program: Program) -> bool:
    """A shipped game has no LLVM, and lacks what was first defined after its trial run."""
    return bool(libraries.function_address(program.symbol) or find_spec("llvmlite"))


def _load(program: Program) -> int:
    if not find_spec("llvmlite"):
        raise cache.no_compiler("a plugin's function")
    import llvmlite.binding as llvm

    target = targets.host()
    key = repr((program.symbol, target, llvm.get_process_triple(), llvm.llvm_version_info))
    path = cache.folder() / f"plugin-{hashlib.sha256(key.encode()).hexdigest()[:24]}.kernels"
    if (code := cache.read(path)) is None:
        code = object_code(program, target)
        # Compiling it again takes a moment, so a read-only cache is not worth a message.
        with suppress(OSError):
            cache.write(path, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), targets.machine(target))
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(program.symbol))
