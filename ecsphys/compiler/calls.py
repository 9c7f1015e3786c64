"""Calls: of built-in functions, of classes, and of other functions, which are inlined."""

import ast
import inspect
import math
import typing
from types import FunctionType
from typing import Any

from ecsphys.compiler import maths, memory
from ecsphys.compiler.arguments import expect, fetch
from ecsphys.compiler.arithmetic import binary, compare, convert, negation, truth, unified
from ecsphys.compiler.builder import Builder, number
from ecsphys.compiler.expressions import Expressions, value_of
from ecsphys.compiler.kinds import (
    FLOAT,
    INT,
    VEC,
    Cell,
    Kind,
    Known,
    Memory,
    Number,
    Record,
    Refusal,
    Run,
    Value,
    common,
    fields_of,
    is_tuple,
    items_of,
    kind_of,
    name_of,
    record,
)
from ecsphys.compiler.source import is_ours
from ecsphys.geometry.vector import Vec2

_UNARY = (abs, int, float, bool, len, math.sqrt, maths.bits_of, maths.from_bits)
_WIDENED: dict[Any, Kind] = {float: FLOAT, Vec2: VEC}
_INT_LIMIT = 2.0**63


def bound(callee: Any, arguments: list[Value], keywords: dict[str, Value]) -> dict[str, Value]:
    """Each parameter's value, defaults too."""
    signature = inspect.signature(callee, follow_wrapped=False)
    if any(
        each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        for each in signature.parameters.values()
    ):
        raise Refusal(f"Compiled code cannot call {callee.__name__}, which takes * or **.")
    try:
        given = signature.bind(*arguments, **keywords).arguments
    except TypeError as error:
        raise Refusal(f"In this call of {callee.__name__}: {error}.") from None
    every = signature.parameters.items()
    return {name: given[name] if name in given else value_of(each.default) for name, each in every}


def _expected(b: Builder, kind: Kind, result: Value) -> Value:
    if common(result.kind, kind) != kind:
        raise Refusal(f"It must return a {name_of(kind)}, not {name_of(result.kind)}.")
    return convert(b, result, kind)


class Calls(Expressions):
    def call(self, node: ast.Call) -> Value:
        callee, arguments = self._callee(node.func)
        if callee is print or callee is breakpoint:
            raise Refusal(
                f"Compiled code has no {callee.__name__}. Run it as Python, with"
                " ECSPHYS_INTERPRET=1 or inside `with ecsphys.compiled.interpreted():`."
            )
        if callee is typing.cast and len(node.args) == 2:
            return self.value(node.args[1])
        arguments += self.values(node.args)
        if any(each.arg is None for each in node.keywords):
            raise Refusal("Compiled code has no `**` in a call.")
        keywords = {str(each.arg): self.value(each.value) for each in node.keywords}
        if not keywords and (result := self._built_in(callee, arguments)) is not None:
            return result
        if is_ours(self.function):
            callee = maths.PARTIAL_STAND_INS.get(callee, callee)
        callee = maths.STAND_INS.get(callee) or getattr(callee, "python", callee)
        if isinstance(callee, FunctionType):
            return self.inline(callee, *arguments, **keywords)
        if isinstance(callee, type) and (fields := fields_of(callee)) is not None:
            return self._construct(callee, fields, bound(callee, arguments, keywords))
        given = ", ".join(name_of(each.kind) for each in arguments)
        raise Refusal(f"Compiled code cannot call {name_of(Known(callee))}({given}).")

    def length(self, value: Value) -> Value:
        if isinstance(value.kind, Run):
            return memory.length_of(value)
        if method := self.method(value, "__len__"):
            return convert(self.b, self.inline(method, value), INT)
        if is_tuple(value.kind):
            return number(len(items_of(value)))
        raise Refusal(f"{name_of(value.kind)} has no length.")

    def _callee(self, node: ast.expr) -> tuple[Any, list[Value]]:
        if isinstance(node, ast.Attribute):
            owner = self.value(node.value)
            if self.field(owner, node.attr) is None:
                method = self.method(owner, node.attr)
                if isinstance(method, staticmethod):
                    return method.__func__, []
                if isinstance(method, FunctionType):
                    return method, [owner]
            callee = self.attribute(owner, node.attr)
        else:
            callee = self.value(node)
        if not isinstance(callee.kind, Known):
            raise Refusal(f"{name_of(callee.kind)} cannot be called.")
        return callee.kind.it, []

    def _construct(self, cls: Any, fields: dict[str, Any], given: dict[str, Value]) -> Value:
        if hasattr(cls, "__post_init__") or fields.keys() != given.keys():
            raise Refusal(f"Compiled code cannot make a {cls.__name__}; use a NamedTuple.")
        items = []
        for name, annotation in fields.items():
            item = given[name]
            if annotation in _WIDENED:
                item = convert(self.b, item, _WIDENED[annotation])
            if is_ours(cls) and name in getattr(cls, "WRITABLE", ()):
                addresses = self.b.allocate(item.kind)
                self.b.store(item, addresses)
                item = Value(Cell(item.kind), addresses)
            items.append(item)
        return record(items, cls, tuple(fields))

    def _built_in(self, callee: Any, arguments: list[Value]) -> Value | None:
        if callee is min or callee is max:
            return self._extreme("lt" if callee is min else "gt", arguments)
        if callee is memory.reinterpret:
            layout, row = arguments
            assert isinstance(layout.kind, Known) and isinstance(row.kind, Memory)
            return Value(Memory(layout.kind.it), row.parts)
        if callee is fetch or callee is expect:
            cls, given = arguments
            assert isinstance(cls.kind, Known)
            read = memory.read_stored if callee is fetch else _expected
            return read(self.b, kind_of(cls.kind.it), given)
        if len(arguments) != 1 or callee not in _UNARY:
            return None
        (value,) = arguments
        if callee is len:
            return self.length(value)
        if callee is abs and (method := self.method(value, "__abs__")):
            return self.inline(method, value)
        return self._of_number(callee, value) if isinstance(value.kind, Number) else None

    def _of_number(self, callee: Any, value: Value) -> Value:
        b = self.b
        if callee is bool:
            return truth(b, value)
        if callee is maths.from_bits:
            return b.make(FLOAT, f"bitcast i64 {convert(b, value, INT).operand} to double")
        if value.kind is not FLOAT and callee in (int, abs):
            value = convert(b, value, INT)
            if callee is int:
                return value
            opposite = binary(b, "sub", number(0), value)
            return b.select(compare(b, "lt", value, number(0)), opposite, value)
        value = convert(b, value, FLOAT)
        if callee is float:
            return value
        if callee is maths.bits_of:
            return b.make(INT, f"bitcast double {value.operand} to i64")
        if callee is math.sqrt:
            allowed = negation(b, compare(b, "lt", value, number(0.0)))
            b.require(allowed, ValueError, "math domain error: the square root of {}", value)
            return b.intrinsic(FLOAT, "sqrt.f64", value)
        size = b.intrinsic(FLOAT, "fabs.f64", value)
        if callee is abs:
            return size
        fits = compare(b, "lt", size, number(_INT_LIMIT))
        b.require(fits, OverflowError, "{} cannot be made an int of 64 bits.", value)
        return b.make(INT, f"fptosi double {value.operand} to i64")

    def _extreme(self, better: str, arguments: list[Value]) -> Value | None:
        if len(arguments) == 1 and isinstance(arguments[0].kind, Record):
            arguments = self.unpacked(arguments[0])
        if not arguments or not all(isinstance(each.kind, Number) for each in arguments):
            return None
        best = arguments[0]
        for other in arguments[1:]:
            other, best = unified(self.b, other, best)
            best = self.b.select(compare(self.b, better, other, best), other, best)
        return best
