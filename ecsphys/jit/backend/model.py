"""The dialect's types as numba sees them, and how their values move to and from memory."""

from collections.abc import Callable
from functools import cache
from typing import Any, get_args, get_origin

from llvmlite import ir
from numba import types
from numba.core.datamodel.models import PrimitiveModel
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, register_model, typeof_impl

from ecsphys.jit import rows
from ecsphys.jit.rows import LANES

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
F32, F64 = ir.FloatType(), ir.DoubleType()
POINTER = I8.as_pointer()
F32_LANES = ir.VectorType(F32, LANES)


class Dialect(types.Type):  # type: ignore[misc]
    """A type of ours. The name identifies it, and `llvm` is its form in registers."""

    llvm: Any = POINTER

    def __init__(self, name: str, **parts: Any) -> None:
        self.__dict__.update(parts)
        super().__init__(name)


class WideType(Dialect):
    llvm = F32_LANES


class MaskType(Dialect):
    llvm = ir.VectorType(ir.IntType(1), LANES)


class VecType(Dialect):
    """Has `element`, which is float64 or `WIDE`."""


class RowRef(Dialect):
    """The address of a `row`."""


class RowClass(Dialect):
    """A `row` class, named as an argument."""


class ArrayRef(Dialect):
    """The address of `size` of `item`."""


class TableRef(Dialect):
    """The address of the header of a table of `item`."""


WIDE = WideType("Wide")
MASK = MaskType("Mask")
VEC = VecType("Vec", element=types.float64, llvm=ir.LiteralStructType([F64] * 2))
WIDE_VEC = VecType("WideVec", element=WIDE, llvm=ir.LiteralStructType([F32_LANES] * 2))

for _class in (WideType, MaskType, VecType, RowRef, RowClass, ArrayRef, TableRef):
    register_model(_class)(lambda manager, kind: PrimitiveModel(manager, kind, kind.llvm))

typeof_impl.register(rows.RowType)(lambda row, _: RowClass(f"class {row!r}", row=row))

# Each plain annotation's type in a kernel, and in memory.
_NUMBERS = {
    int: (types.int64, I64),
    rows.i32: (types.int64, I32),
    bool: (types.boolean, I8),
    float: (types.float64, F64),
    rows.f32: (types.float64, F32),
    rows.Wide: (WIDE, F32_LANES),
}
_VECTORS = {rows.Vec: float, rows.Vec32: rows.f32, rows.WideVec: rows.Wide}


@cache
def type_of(kind: Any) -> Any:
    """The type that reading a field of this annotation gives."""
    if kind in _NUMBERS:
        return _NUMBERS[kind][0]
    if kind in _VECTORS:
        return WIDE_VEC if kind == rows.WideVec else VEC
    if get_origin(kind) is rows.Table:
        return TableRef(repr(kind), item=get_args(kind)[0])
    if parts := rows.array_parts(kind):
        return ArrayRef(repr(kind), item=parts[0], size=parts[1])
    row = rows.row_of(kind)
    if rows.is_named_tuple(kind):
        return types.BaseTuple.from_types([type_of(part) for part in row.FIELDS.values()], kind)
    return RowRef(repr(row), row=row)


def at(builder: Any, address: Any, offset: Any) -> Any:
    offset = I64(offset) if isinstance(offset, int) else offset
    return builder.gep(address, [offset], inbounds=True)


def read(builder: Any, address: Any, llvm_type: Any) -> Any:
    return builder.load(builder.bitcast(address, llvm_type.as_pointer()), align=4)


def write(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=4)


def read_fixed(builder: Any, address: Any, llvm_type: Any) -> Any:
    """Read what no kernel changes, so that LLVM may keep it in a register."""
    value = read(builder, address, llvm_type)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _parts(kind: Any) -> list[tuple[int, Any]] | None:
    """The offsets and annotations inside a vector or a NamedTuple."""
    if kind in _VECTORS:
        return [(0, _VECTORS[kind]), (rows.size_of(_VECTORS[kind]), _VECTORS[kind])]
    if rows.is_named_tuple(kind):
        row = rows.row_of(kind)
        return [(rows.offset_of(row, name), part) for name, part in row.FIELDS.items()]
    return None


def pack(builder: Any, llvm_type: Any, values: list[Any]) -> Any:
    result = llvm_type(ir.Undefined)
    for index, value in enumerate(values):
        result = builder.insert_value(result, value, index)
    return result


def load(context: Any, builder: Any, address: Any, kind: Any) -> Any:
    if kind is bool:
        return builder.icmp_unsigned("!=", builder.load(address), I8(0))
    if kind in _NUMBERS:
        value = read(builder, address, _NUMBERS[kind][1])
        if value.type == I32:
            return builder.sext(value, I64)
        return builder.fpext(value, F64) if value.type == F32 else value
    if parts := _parts(kind):
        values = [load(context, builder, at(builder, address, to), part) for to, part in parts]
        return pack(builder, context.get_value_type(type_of(kind)), values)
    return read_fixed(builder, address, POINTER) if rows.is_pointer(kind) else address


def store(builder: Any, address: Any, kind: Any, value: Any) -> None:
    if kind is bool:
        builder.store(builder.zext(value, I8), address)
    elif kind in _NUMBERS:
        stored = _NUMBERS[kind][1]
        if stored != value.type:
            value = (builder.trunc if stored == I32 else builder.fptrunc)(value, stored)
        write(builder, address, value)
    elif parts := _parts(kind):
        for index, (offset, part) in enumerate(parts):
            store(builder, at(builder, address, offset), part, builder.extract_value(value, index))
    else:
        move = builder.module.declare_intrinsic("llvm.memmove", [POINTER, POINTER, I64])
        builder.call(move, [address, value, I64(rows.size_of(kind)), ir.IntType(1)(0)])


Emit = Callable[[Any, Any, Any, Any], Any]
Rule = Callable[..., tuple[Any, Emit] | None]


def define(function: Any, *pattern: Any, literal: bool = False) -> Callable[[Rule], Rule]:
    """Give a function a meaning for arguments of these classes of type.

    The rule takes the argument types, and returns None or the result's type with an emitter.
    """

    def register(rule: Rule) -> Rule:
        def plain(args: Any) -> Any:
            return [arg if literal else types.unliteral(arg) for arg in args]

        def generic(self: Any, args: Any, keywords: Any) -> Any:
            if len(args) == len(pattern) and all(map(isinstance, args, pattern)):
                found = rule(*plain(args))
                return found and signature(found[0], *plain(args))
            return None

        def lower(context: Any, builder: Any, called: Any, values: Any) -> Any:
            found = rule(*called.args)
            assert found
            result = found[1](context, builder, called, values)
            return context.get_dummy_value() if result is None else result

        members = {"key": function, "generic": generic, "prefer_literal": literal}
        infer_global(function, types.Function(type("Rule", (AbstractTemplate,), members)))
        lower_builtin(function, *pattern)(lower)
        return rule

    return register
