"""Turn a module's kernels into one optimised object file with a C entry point for each."""

import importlib
from functools import lru_cache
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target

from ecsphys.jit import functions, targets
from ecsphys.jit.backend.lower import Library, declare_new_functions, lower
from ecsphys.jit.backend.memory import PAUSE
from ecsphys.jit.backend.model import I64, POINTER, type_of

_PAUSE = """
declare void @llvm.x86.sse2.pause()
define linkonce_odr void @{name}() alwaysinline {{
  {hint}
  ret void
}}"""


def compile_unit(unit: str, target: targets.Target) -> bytes:
    # Nothing before code generation depends on the operating system, so libraries share that work.
    family = target.system.partition("-")[2]
    module = _optimised(unit, target._replace(system=family and f"linux-{family}")).clone()
    machine = _aim(module, target)
    if target.system.startswith("windows"):
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.storage_class = "dllexport"
    code: bytes = machine.emit_object(module)
    return code


@lru_cache(maxsize=1)
def _linked(unit: str) -> Any:
    """A unit's entry points and all that they call, for no target yet."""
    importlib.import_module(unit)
    declare_new_functions()
    kernels = [kernel for kernel in functions.KERNELS if kernel.function.__module__ == unit]
    entries = cpu_target.target_context.create_module(unit)
    waiting = [_add_entry(entries, kernel) for kernel in kernels]
    module = llvm.parse_assembly(str(entries))
    linked = set()
    while waiting:
        if (library := waiting.pop()) in linked:
            continue
        linked.add(library)
        if isinstance(library, Library):
            module.link_in(llvm.parse_assembly(library.text))
            waiting += library._linking_libraries
        else:
            module.link_in(library._get_module_for_linking(), preserve=True)
    exported = {kernel.symbol for kernel in kernels}
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in exported:
            value.linkage = "internal"
    module.verify()
    return module


def _add_entry(module: Any, kernel: functions.Kernel) -> Library:
    """Wrap a kernel in the C calling convention, where a bool travels as an integer."""
    context = cpu_target.target_context
    kinds, result = kernel.signature()
    arguments = tuple(type_of(kind) for kind in kinds)
    returned = types.none if result is type(None) else type_of(result)
    lowered = lower(kernel.function, arguments, returned)

    def outside(kind: Any) -> Any:
        return types.int64 if kind == types.boolean else kind

    parameters = [context.get_value_type(outside(kind)) for kind in arguments]
    if functions.CHECKED:
        parameters.append(POINTER.as_pointer())
    shape = ir.FunctionType(context.get_value_type(outside(returned)), parameters)
    entry = ir.Function(module, shape, kernel.symbol)
    builder = ir.IRBuilder(entry.append_basic_block())
    values = [
        builder.trunc(value, ir.IntType(1)) if kind == types.boolean else value
        for value, kind in zip(entry.args, arguments, strict=False)
    ]
    callee = context.declare_function(module, lowered.description)
    status, value = context.call_conv.call_function(builder, callee, returned, arguments, values)
    if functions.CHECKED:
        with builder.if_then(builder.icmp_signed(">", status.code, ir.IntType(32)(0))):
            builder.store(builder.bitcast(status.excinfoptr, POINTER), entry.args[-1])
    builder.ret(builder.zext(value, I64) if returned == types.boolean else value)
    return lowered.library


def _aim(module: Any, target: targets.Target) -> Any:
    machine = targets.machine(target)
    module.data_layout = str(machine.target_data)
    if target.system:
        module.triple = machine.triple
    return machine


@lru_cache(maxsize=1)
def _optimised(unit: str, target: targets.Target) -> Any:
    module = _linked(unit).clone()
    is_x86 = (target.system or targets.this_system()).endswith("x86_64")
    hint = "call void @llvm.x86.sse2.pause()" if is_x86 else ""
    machine = _aim(module, target)
    module.link_in(llvm.parse_assembly(_PAUSE.format(name=PAUSE, hint=hint)))
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    # The loops that gain from vectors are written in lanes; the rest run a handful of times.
    options.loop_vectorization = options.loop_unrolling = False
    options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    return module
