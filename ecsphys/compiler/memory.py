"""Reading and writing arrays, and the engine's rows. Every index is checked."""

import ctypes
import zlib
from functools import cache
from typing import Any, get_args, get_origin

from ecsphys.compiler.arithmetic import binary, compare, convert, truth
from ecsphys.compiler.builder import Builder, number
from ecsphys.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    VEC,
    Kind,
    Memory,
    Number,
    Refusal,
    Run,
    Value,
    items_of,
    name_of,
    parts_of,
    record,
)
from ecsphys.jit import rows

_STORED: dict[Any, tuple[Number, str]] = {
    ctypes.c_bool: (BOOL, "i8"),
    ctypes.c_int32: (INT, "i32"),
    ctypes.c_int64: (INT, "i64"),
    ctypes.c_float: (FLOAT, "float"),
    ctypes.c_double: (FLOAT, "double"),
}
_ITEMS: dict[Kind, Any] = {
    BOOL: ctypes.c_bool,
    INT: ctypes.c_int64,
    FLOAT: ctypes.c_double,
    VEC: rows.Vec,
}
_READ_ONLY = (
    "This array is read-only. To be written, it must be a writable numpy array of {}, in C order."
)
_FIXED = ", !invariant.load !1"


def checked_index(b: Builder, index: Value, length: Value, *, wraps: bool = True) -> Value:
    if index.kind not in (INT, BOOL):
        raise Refusal(f"An index must be an int, not {name_of(index.kind)}.")
    given = index = convert(b, index, INT)
    if wraps and (index.constant is None or index.constant < 0):
        index = b.select(compare(b, "lt", index, number(0)), binary(b, "add", index, length), index)
    inside = b.make(BOOL, f"icmp ult i64 {index.operand}, {length.operand}")
    b.require(inside, IndexError, "Index {} is outside a length of {}.", given, length)
    return index


def length_of(array: Value) -> Value:
    return Value(INT, (array.parts[2],))


def _element(b: Builder, array: Value, index: Value) -> str:
    assert isinstance(array.kind, Run)
    place = checked_index(b, index, length_of(array))
    for length in array.parts[3:]:
        place = binary(b, "mul", place, Value(INT, (length,)))
    size = number(ctypes.sizeof(_ITEMS[array.kind.item]))
    return b.offset(array.operand, binary(b, "mul", place, size).operand)


def get_element(b: Builder, array: Value, index: Value) -> Value:
    kind, address = array.kind, _element(b, array, index)
    assert isinstance(kind, Run)
    if kind.dimensions > 1:
        inner = (address, array.parts[1], *array.parts[3:])
        return Value(Run(kind.item, kind.dimensions - 1), inner)
    if kind.item == VEC:
        both = [read(b, ctypes.c_double, at) for at in (address, b.offset(address, 8))]
        return record(both, VEC.cls, VEC.names)
    return read(b, _ITEMS[kind.item], address)


def set_element(b: Builder, array: Value, index: Value, value: Value) -> None:
    kind = array.kind
    assert isinstance(kind, Run)
    if kind.dimensions > 1:
        raise Refusal("Assign an array's elements one at a time.")
    value = convert(b, value, kind.item)
    dtype = "bool" if kind.item is BOOL else "int64" if kind.item is INT else "float64"
    b.require(Value(BOOL, (array.parts[1],)), ValueError, _READ_ONLY.format(dtype))
    address = _element(b, array, index)
    if kind.item == VEC:
        for at, part in zip((address, b.offset(address, 8)), items_of(value), strict=True):
            write(b, ctypes.c_double, at, part)
    else:
        write(b, _ITEMS[kind.item], address, value)


def read(b: Builder, layout: Any, address: str) -> Value:
    """A number from memory, or else the address of what is there."""
    if layout not in _STORED:
        return Value(Memory(layout), (address,))
    kind, stored = _STORED[layout]
    operand = b.emit(f"load {stored}, ptr {address}, align 1, !noalias !2")
    if kind is BOOL:
        return b.make(BOOL, f"icmp ne i8 {operand}, 0")
    if stored != kind.llvm:
        operand = b.emit(f"{'sext' if kind is INT else 'fpext'} {stored} {operand} to {kind.llvm}")
    return Value(kind, (operand,))


def write(b: Builder, layout: Any, address: str, value: Value) -> None:
    kind, stored = _STORED[layout]
    operand = (truth(b, value) if kind is BOOL else convert(b, value, kind)).operand
    if stored != kind.llvm:
        cast = {BOOL: "zext", INT: "trunc", FLOAT: "fptrunc"}[kind]
        operand = b.emit(f"{cast} {kind.llvm} {operand} to {stored}")
    b.lines.append(f"store {stored} {operand}, ptr {address}, align 1, !noalias !2")


def read_stored(b: Builder, kind: Kind, address: Value) -> Value:
    """Nothing writes a `Stored` value, and saying so lets LLVM run a loop over lanes at once."""
    first, parts = b.emit(f"inttoptr i64 {address.operand} to ptr"), enumerate(parts_of(kind))
    loads = (f"load {part}, ptr {b.offset(first, 8 * k)}, !alias.scope !2" for k, part in parts)
    return Value(kind, tuple(map(b.emit, loads)))


def field_of(b: Builder, row: Value, name: str) -> tuple[Any, str]:
    """The layout and the address of a row's field."""
    assert isinstance(row.kind, Memory)
    layout = rows.Table if get_origin(row.kind.layout) is rows.Table else row.kind.layout
    declared = getattr(layout, "FIELDS", {}).get(name)
    if rows.is_pointer(declared):
        slot = b.offset(row.operand, rows.offset_of(layout, name))
        target = declared if get_origin(declared) is rows.Table else rows.row_of(declared)
        return target, b.emit(f"load ptr, ptr {slot}{_FIXED}")
    return dict(layout._fields_)[name], b.offset(row.operand, getattr(layout, name).offset)


def item_of(b: Builder, run: Value, index: Value) -> tuple[Any, str]:
    """The layout and the address of an item of a table or of a fixed array."""
    assert isinstance(run.kind, Memory)
    layout, first = run.kind.layout, run.operand
    if get_origin(layout) is rows.Table:
        item = rows.c_type(get_args(layout)[0])
        length = b.make(INT, f"load i64, ptr {field_of(b, run, 'capacity')[1]}{_FIXED}")
        first = b.emit(f"load ptr, ptr {first}{_FIXED}")
    else:
        item, length = layout._type_, number(layout._length_)
    place = checked_index(b, index, length, wraps=False)
    return item, b.offset(first, binary(b, "mul", place, number(ctypes.sizeof(item))).operand)


def row_of(b: Builder, table: tuple[tuple[float, ...], ...], index: Value) -> Value:
    """A row of a constant table, which the program then carries."""
    name, declaration = _constant(table)
    b.declarations[declaration] = None
    place, width = checked_index(b, index, number(len(table)), wraps=False), len(table[0])
    row = b.offset(name, binary(b, "mul", place, number(8 * width)).operand)
    return record([read(b, ctypes.c_double, b.offset(row, 8 * each)) for each in range(width)])


@cache
def _constant(table: tuple[tuple[float, ...], ...]) -> tuple[str, str]:
    items = [f"double {number(each).operand}" for row in table for each in row]
    value = f"[{len(items)} x double] [{', '.join(items)}]"
    name = f"@table{zlib.crc32(value.encode())}"
    return name, f"{name} = private unnamed_addr constant {value}"


def reinterpret(layout: type[rows.T], row: Any) -> rows.T:
    """See a row's memory as another kind of row, in compiled code and in Python alike."""
    seen: rows.T = layout.from_address(ctypes.addressof(row))  # type: ignore[attr-defined]
    return seen
