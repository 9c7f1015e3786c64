"""Operators on numbers. They mean what they do in Python, but that an int wraps at 64 bits."""

import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ecsphys.compiler.builder import Builder, number
from ecsphys.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    Kind,
    Number,
    Record,
    Refusal,
    Value,
    common,
    is_tuple,
    items_of,
    name_of,
    record,
)

_BITWISE = {"and": "and", "or": "or", "xor": "xor"}
_SIGNED = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}
_ORDERED = {"eq": "oeq", "ne": "une", "lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge"}


def convert(b: Builder, value: Value, kind: Kind) -> Value:
    """Widen a value to a type that can hold it."""
    given = value.kind
    if given == kind:
        return value
    if isinstance(kind, Number) and common(given, kind) == kind:
        if value.constant is not None:
            return number(float(value.constant) if kind is FLOAT else int(value.constant))
        if given is BOOL:
            value = b.make(INT, f"zext i1 {value.operand} to i64")
        return value if kind is INT else b.make(FLOAT, f"sitofp i64 {value.operand} to double")
    if isinstance(kind, Record) and isinstance(given, Record):
        fits = given.cls is kind.cls or (given.cls is tuple and is_tuple(kind))
        if fits and len(given.items) == len(kind.items):
            items = [convert(b, *each) for each in zip(items_of(value), kind.items, strict=True)]
            return record(items, kind.cls, kind.names)
    raise Refusal(f"Expected {name_of(kind)} here, not {name_of(given)}.")


def unified(b: Builder, first: Value, second: Value) -> tuple[Value, Value]:
    if (kind := common(first.kind, second.kind)) is None:
        raise Refusal(f"{name_of(first.kind)} and {name_of(second.kind)} are different types.")
    return convert(b, first, kind), convert(b, second, kind)


def truth(b: Builder, value: Value) -> Value:
    if not isinstance(value.kind, Number):
        raise Refusal(f"{name_of(value.kind)} is neither true nor false; compare a number.")
    return value if value.kind is BOOL else compare(b, "ne", value, number(0))


def negation(b: Builder, value: Value) -> Value:
    return binary(b, "xor", truth(b, value), number(True))


def compare(b: Builder, name: str, left: Value, right: Value) -> Value:
    if name in ("eq", "ne") and is_tuple(left.kind) and is_tuple(right.kind):
        firsts, seconds = items_of(left), items_of(right)
        same = number(len(firsts) == len(seconds))
        for first, second in zip(firsts, seconds, strict=False):
            same = binary(b, "and", same, compare(b, "eq", first, second))
        return same if name == "eq" else negation(b, same)
    left, right = _numbers(b, left, right)
    if (known := _folded(name, left, right)) is not None:
        return known
    if left.kind is FLOAT:
        return b.make(BOOL, f"fcmp {_ORDERED[name]} double {left.operand}, {right.operand}")
    return b.make(BOOL, f"icmp {_SIGNED[name]} i64 {left.operand}, {right.operand}")


def binary(b: Builder, name: str, left: Value, right: Value) -> Value:
    """Apply an operator, named as in `operator`. Powers and a float's `//` and `%` are not here."""
    if (known := _folded(name, left, right)) is not None:
        return known
    if name in _BITWISE and left.kind is right.kind is BOOL:
        return b.make(BOOL, f"{name} i1 {left.operand}, {right.operand}")
    left, right = _numbers(b, left, right)
    if name in ("truediv", "floordiv", "mod"):
        b.require(truth(b, right), ZeroDivisionError, "division by zero")
    if name == "truediv" or left.kind is FLOAT:
        if name not in ("add", "sub", "mul", "truediv"):
            raise Refusal("That operator needs ints, not floats.")
        x, y = (convert(b, each, FLOAT).operand for each in (left, right))
        return b.make(FLOAT, f"f{name.removeprefix('true')} double {x}, {y}")
    if name in ("floordiv", "mod"):
        return _floor_division(b, left, right)[name == "mod"]
    if name in ("lshift", "rshift"):
        return _shift(b, name, left, right)
    return b.make(INT, f"{name} i64 {left.operand}, {right.operand}")


def _numbers(b: Builder, left: Value, right: Value) -> tuple[Value, Value]:
    if not (isinstance(left.kind, Number) and isinstance(right.kind, Number)):
        raise Refusal(f"That operator cannot take {name_of(left.kind)} and {name_of(right.kind)}.")
    kind = FLOAT if FLOAT in (left.kind, right.kind) else INT
    return convert(b, left, kind), convert(b, right, kind)


def _folded(name: str, left: Value, right: Value) -> Value | None:
    if left.constant is None or right.constant is None:
        return None
    if name == "lshift" and right.constant > 63:
        return None
    function: Callable[[Any, Any], Any] = getattr(operator, f"__{name}__")
    with suppress(ArithmeticError, TypeError, ValueError, Refusal):
        return number(function(left.constant, right.constant))
    return None


def _floor_division(b: Builder, left: Value, right: Value) -> tuple[Value, Value]:
    # The processor traps when the least int is divided by -1.
    by_minus_one = compare(b, "eq", right, number(-1))
    top = b.select(by_minus_one, binary(b, "sub", number(0), left), left)
    bottom = b.select(by_minus_one, number(1), right)
    quotient = b.make(INT, f"sdiv i64 {top.operand}, {bottom.operand}")
    rest = b.make(INT, f"srem i64 {top.operand}, {bottom.operand}")
    signs_differ = compare(b, "lt", binary(b, "xor", rest, right), number(0))
    short = binary(b, "and", truth(b, rest), signs_differ)
    return binary(b, "sub", quotient, short), b.select(short, binary(b, "add", rest, right), rest)


def _shift(b: Builder, name: str, left: Value, right: Value) -> Value:
    b.require(compare(b, "ge", right, number(0)), ValueError, "negative shift count")
    is_long = compare(b, "gt", right, number(63))
    by = b.select(is_long, number(63), right)
    if name == "rshift":
        return b.make(INT, f"ashr i64 {left.operand}, {by.operand}")
    return b.select(is_long, number(0), b.make(INT, f"shl i64 {left.operand}, {by.operand}"))
