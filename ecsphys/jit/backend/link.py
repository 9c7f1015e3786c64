"""Turn a module's kernels into one optimised object file with a C entry point for each."""

import importlib
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target

from ecsphys.jit import functions, targets
from ecsphys.jit.backend.lower import Library, declare_new_functions, lower
from ecsphys.jit.backend.model import I64, POINTER, type_of


def compile_unit(unit: str, target: targets.Target) -> bytes:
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
    return _emit(module, targets.machine(target))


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


def _emit(module: Any, machine: Any) -> bytes:
    module.data_layout = str(machine.target_data)
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    # The loops that gain from vectors are written in lanes; the rest run a handful of times.
    options.loop_vectorization = options.loop_unrolling = False
    options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    return code
