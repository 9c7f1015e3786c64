"""The vector plumbing: arithmetic on `Vec` and `Wide`, gather and scatter."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_cast, lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr

from ecsphys.jit import primitives, rows
from ecsphys.jit.backend.memory import item_address, on_stack
from ecsphys.jit.backend.model import (
    F32,
    F32_LANES,
    I32,
    I64,
    MASK,
    VEC,
    WIDE,
    WIDE_VEC,
    ArrayRef,
    MaskType,
    RowRef,
    TableRef,
    VecType,
    WideType,
    at,
    define,
    load,
    pack,
    read,
    type_of,
    write,
)
from ecsphys.jit.rows import LANES

_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
QUAD = ir.VectorType(F32, 4)
_LANE_NUMBERS = ir.VectorType(I32, LANES)(list(range(LANES)))


def _shuffle(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(I32, len(order))(order))


def _element(kinds: Any) -> Any:
    """The type in which to compute with values of these types."""
    if any(kind in (WIDE, WIDE_VEC, MASK) for kind in kinds):
        return WIDE
    whole = all(isinstance(kind, types.Integer | types.Boolean) for kind in kinds)
    return types.int64 if whole else types.float64


def _vector_of(element: Any) -> Any:
    return WIDE_VEC if element == WIDE else VEC


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if wanted != WIDE:
        return context.cast(builder, value, given, wanted)
    if given == WIDE:
        return value
    single = builder.fptrunc(context.cast(builder, value, given, types.float64), F32)
    first = builder.insert_element(F32_LANES(ir.Undefined), single, I32(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _by_element(operation: Callable[..., Any], *kinds: Any) -> Any:
    """Apply an operation to numbers, lanes or both halves of vectors, widening as needed."""
    element = _element(kinds)
    is_vector = any(isinstance(kind, VecType) for kind in kinds)

    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        def half(index: int) -> Any:
            operands = [
                _convert(context, builder, builder.extract_value(v, index), kind.element, element)
                if isinstance(kind, VecType)
                else _convert(context, builder, v, kind, element)
                for v, kind in zip(values, kinds, strict=True)
            ]
            return operation(builder, *operands)

        if is_vector:
            return pack(builder, _vector_of(element).llvm, [half(0), half(1)])
        return half(0)

    return (_vector_of(element) if is_vector else element), emit


def _intrinsic(name: str, builder: Any, value: Any) -> Any:
    suffix = f"v{LANES}f32" if value.type == F32_LANES else "f64"
    shape = ir.FunctionType(value.type, [value.type])
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.{suffix}")
    return builder.call(function, [value])


def _extreme(comparison: str, builder: Any, *values: Any) -> Any:
    """The same answer on every target: the later value, unless the earlier compares true."""
    compare = builder.icmp_signed if values[0].type == I64 else builder.fcmp_ordered
    return reduce(lambda a, b: builder.select(compare(comparison, a, b), a, b), values)


def _overload(function: Any, operation: Callable[..., Any], *patterns: tuple[Any, ...]) -> None:
    for pattern in patterns:
        define(function, *pattern)(partial(_by_element, operation))


_LANE_PAIRS = ((WideType, WideType), (WideType, types.Number), (types.Number, WideType))
_SAME = (*_LANE_PAIRS, (VecType, VecType))
_DIVIDED = (*_LANE_PAIRS, (VecType, WideType), (VecType, types.Number))
_SCALED = (*_DIVIDED, (WideType, VecType), (types.Number, VecType))
for _name, _operation, _patterns in (
    ("add", ir.IRBuilder.fadd, _SAME),
    ("sub", ir.IRBuilder.fsub, _SAME),
    ("mul", ir.IRBuilder.fmul, _SCALED),
    ("truediv", ir.IRBuilder.fdiv, _DIVIDED),
):
    _overload(getattr(operator, _name), _operation, *_patterns)
    _overload(getattr(operator, f"i{_name}"), _operation, *_patterns)
_overload(operator.neg, ir.IRBuilder.fneg, (WideType,), (VecType,))
_overload(abs, partial(_intrinsic, "fabs"), (WideType,), (VecType,))
_overload(primitives.sqrt, partial(_intrinsic, "sqrt"), (WideType,), (types.Float,))


def smaller(*args: Any, **keywords: Any) -> Any:
    """Stands in for `min`, whose numba version spends instructions on NaN."""
    return min(*args, **keywords)


def larger(*args: Any, **keywords: Any) -> Any:
    """Stands in for `max`."""
    return max(*args, **keywords)


_overload(smaller, partial(_extreme, "<"), (types.Type,) * 2, (types.Type,) * 3)
_overload(larger, partial(_extreme, ">"), (types.Type,) * 2, (types.Type,) * 3)


def _compare(symbol: str, *kinds: Any) -> Any:
    return MASK, _by_element(lambda builder, a, b: builder.fcmp_ordered(symbol, a, b), *kinds)[1]


for _name, _symbol in _COMPARISONS.items():
    for _pair in _LANE_PAIRS:
        define(getattr(operator, _name), *_pair)(partial(_compare, _symbol))

for _function, _operation in ((operator.and_, ir.IRBuilder.and_), (operator.or_, ir.IRBuilder.or_)):
    define(_function, MaskType, MaskType)(
        lambda *_, combine=_operation: (MASK, lambda _, builder, __, pair: combine(builder, *pair))
    )


@define(primitives.select, types.Type, types.Type, types.Type)
def _select(condition: Any, a: Any, b: Any) -> Any:
    if condition == types.boolean and a == b:
        return a, lambda context, builder, called, values: builder.select(*values)
    if condition not in (MASK, types.boolean):
        return None
    # A mask chooses by lane, so even two scalars must become lanes.
    kinds = (a, b, WIDE) if condition == MASK else (a, b)

    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        choose = _by_element(lambda _, x, y, *unused: builder.select(values[0], x, y), *kinds)[1]
        return choose(context, builder, called, [*values[1:], None][: len(kinds)])

    return _by_element(print, *kinds)[0], emit


@define(primitives.wide, types.Type)
def _wide(kind: Any) -> Any:
    result, emit = _by_element(lambda builder, value, unused: value, kind, WIDE)
    return result, lambda *call: emit(*call[:3], [call[3][0], None])


@define(rows.Vec, types.Type, types.Type)
def _vec(x: Any, y: Any) -> Any:
    vector = _vector_of(_element((x, y)))

    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        halves = zip(values, (x, y), strict=True)
        parts = [_convert(context, builder, *half, vector.element) for half in halves]
        return pack(builder, vector.llvm, parts)

    return vector, emit


@infer_getattr
class _Halves(AttributeTemplate):  # type: ignore[misc]
    key = VecType

    def generic_resolve(self, vector: Any, name: str) -> Any:
        return vector.element if name in ("x", "y") else None


lower_getattr_generic(VecType)(
    lambda context, builder, kind, value, name: builder.extract_value(value, "xy".index(name))
)
lower_cast(types.Number, WideType)(lambda c, b, given, wanted, v: _convert(c, b, v, given, wanted))


def _bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(LANES)), I64)


@define(primitives.lane_bits, MaskType)
def _lane_bits(mask: Any) -> Any:
    return types.int64, lambda context, builder, called, values: _bits(builder, values[0])


@define(primitives.any_lane, MaskType)
def _any_lane(mask: Any) -> Any:
    return types.boolean, lambda c, b, called, v: b.icmp_unsigned("!=", _bits(b, v[0]), I64(0))


@define(primitives.lowest_bit, types.Integer)
def _lowest_bit(bits: Any) -> Any:
    return types.int64, lambda c, builder, called, values: builder.cttz(values[0], ir.IntType(1)(0))


@define(operator.getitem, WideType, types.Integer)
def _lane(lanes: Any, index: Any) -> Any:
    return types.float64, lambda c, b, called, v: b.fpext(b.extract_element(*v), ir.DoubleType())


@define(primitives.lane_of, types.Type, types.Integer)
def _lane_of(lanes: Any, lane: Any) -> Any:
    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        def one(half: Any) -> Any:
            return builder.fpext(builder.extract_element(half, values[1]), ir.DoubleType())

        if lanes == WIDE:
            return one(values[0])
        return pack(builder, VEC.llvm, [one(builder.extract_value(values[0], k)) for k in (0, 1)])

    return {WIDE: types.float64, WIDE_VEC: VEC}[lanes], emit


@define(primitives.with_lane, types.Type, types.Integer, types.Type)
def _with_lane(lanes: Any, lane: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        index = builder.insert_element(_LANE_NUMBERS, builder.trunc(values[1], I32), I32(0))
        here = builder.icmp_signed(
            "==", _shuffle(builder, index, index, [0] * LANES), _LANE_NUMBERS
        )
        choose = _by_element(lambda _, old, new: builder.select(here, new, old), lanes, value)[1]
        return choose(context, builder, called, values[::2])

    return lanes, emit


def _transpose(builder: Any, a: Any, b: Any, c: Any, d: Any) -> list[Any]:
    """Transpose the two 4 x 4 halves of four registers. It is its own inverse."""
    low, high = [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]
    first, second = [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]
    return [
        _shuffle(builder, _shuffle(builder, a, b, half), _shuffle(builder, c, d, half), order)
        for half in (low, high)
        for order in (first, second)
    ]


def _transfer(is_gather: bool, table: Any, indices: Any, *rest: Any) -> Any:
    """Move eight rows, or a field of each, to or from lanes, four floats at a time."""
    row, start = table.item, 0
    if rest and isinstance(rest[0], types.StringLiteral):
        row, start = row.FIELDS[rest[0].literal_value], rows.offset_of(row, rest[0].literal_value)
    lanes = type_of(rows.lanes_of(row))
    if rows.size_of(row) % 16 or not (is_gather or rest[-1] == lanes):
        return None

    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        memory = on_stack(builder, lanes.row) if is_gather else values[-1]
        addresses = []
        for lane in range(LANES):
            cell = item_address(context, builder, indices, values[1], I64(lane))
            index = load(context, builder, cell, indices.item)
            addresses.append(item_address(context, builder, table, values[0], index))
        for offset in range(0, rows.size_of(row), 16):
            quads = [at(builder, address, start + offset) for address in addresses]
            fields = [at(builder, memory, (offset + 4 * field) * LANES) for field in range(4)]
            (_gather_quads if is_gather else _scatter_quads)(builder, quads, fields)
        return memory if is_gather else None

    return (lanes if is_gather else types.none), emit


def _gather_quads(builder: Any, quads: list[Any], fields: list[Any]) -> None:
    loaded = [read(builder, address, QUAD) for address in quads]
    pairs = [_shuffle(builder, loaded[i], loaded[i + 4], list(range(8))) for i in range(4)]
    for address, value in zip(fields, _transpose(builder, *pairs), strict=True):
        write(builder, address, value)


def _scatter_quads(builder: Any, quads: list[Any], fields: list[Any]) -> None:
    pairs = _transpose(builder, *(read(builder, address, F32_LANES) for address in fields))
    for lane, address in enumerate(quads):
        pair, first = pairs[lane % 4], lane // 4 * 4
        write(builder, address, _shuffle(builder, pair, pair, list(range(first, first + 4))))


_ROWS, _FIELD = (TableRef, ArrayRef), types.StringLiteral
define(primitives.gather, *_ROWS)(partial(_transfer, True))
define(primitives.gather_field, *_ROWS, _FIELD, literal=True)(partial(_transfer, True))
define(primitives.scatter, *_ROWS, RowRef)(partial(_transfer, False))
define(primitives.scatter_field, *_ROWS, _FIELD, RowRef, literal=True)(partial(_transfer, False))
