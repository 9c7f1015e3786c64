"""Expressions: names, attributes, subscripts and operators."""

from __future__ import annotations

import ast
import inspect
import numbers
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ecsphys.compiler import maths, memory
from ecsphys.compiler.arithmetic import binary, compare, convert, negation, truth, unified
from ecsphys.compiler.builder import Builder, number
from ecsphys.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    Cell,
    Known,
    Memory,
    Number,
    Record,
    Refusal,
    Run,
    Value,
    is_tuple,
    items_of,
    name_of,
    record,
)
from ecsphys.compiler.source import is_ours
from ecsphys.errors import unknown_name
from ecsphys.maths.tables import Table

OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.MatMult: "matmul",
}
_COMPARISONS: dict[type, str] = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
_WORDS = {
    **dict.fromkeys(
        ("List", "ListComp", "Set", "SetComp"), "lists and sets; use a tuple or an Array"
    ),
    **dict.fromkeys(("Dict", "DictComp"), "dictionaries"),
    **dict.fromkeys(("Yield", "YieldFrom", "GeneratorExp"), "generators; write a for loop"),
    **dict.fromkeys(("Lambda", "FunctionDef", "ClassDef"), "definitions; move this one out"),
    **dict.fromkeys(("Global", "Nonlocal"), "variables outside itself; write to an Array"),
    **dict.fromkeys(("Import", "ImportFrom"), "imports; put it at the top of the file"),
    **dict.fromkeys(("In", "NotIn", "Is", "IsNot"), "`in` or `is`; use =="),
    "Slice": "slices",
    "JoinedStr": "strings",
    "Starred": "`*` here",
    "NamedExpr": "`:=`",
}


def unsupported(node: ast.AST) -> Refusal:
    name = type(node).__name__
    return Refusal(f"Compiled code has no {_WORDS.get(name, f'`{name.lower()}`')}.")


def value_of(it: Any) -> Value:
    """A global, as it is while compiling."""
    if isinstance(it, bool | np.bool_):
        return number(bool(it))
    if isinstance(it, numbers.Real):
        return number(int(it) if isinstance(it, numbers.Integral) else float(it))
    if isinstance(it, tuple):
        return record([value_of(each) for each in it], type(it), getattr(it, "_fields", ()))
    if it is None or isinstance(it, ModuleType | Table) or callable(it):
        return Value(Known(it))
    raise Refusal(
        f"Compiled code cannot use this {type(it).__name__}. Outside itself it sees only numbers,"
        " tuples, functions and classes; pass anything else as an argument."
    )


class Expressions:
    """The part of a function's translator that makes values."""

    b: Builder
    function: Any

    def read_name(self, name: str) -> Value:
        raise NotImplementedError

    def call(self, node: ast.Call) -> Value:
        raise NotImplementedError

    def inline(self, function: Any, *arguments: Value, **keywords: Value) -> Value:
        raise NotImplementedError

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=str() | bytes()):
                raise Refusal("Compiled code has no strings, but in `raise` and `assert`.")
            case ast.Constant():
                return value_of(node.value)
            case ast.Name():
                return self.read_name(node.id)
            case ast.Attribute():
                return self.attribute(self.value(node.value), node.attr)
            case ast.Subscript():
                return self.item(*self.subscripted(node))
            case ast.Tuple():
                return record(self.values(node.elts))
            case ast.BinOp():
                left = self.value(node.left)
                return self.operate(OPERATORS[type(node.op)], left, self.value(node.right))
            case ast.UnaryOp(op=ast.Not()):
                return negation(self.b, self.condition(node.operand))
            case ast.UnaryOp():
                return self._unary(node.op, self.value(node.operand))
            case ast.Compare():
                return self._chain(self.value(node.left), node.ops, node.comparators)
            case ast.BoolOp():
                return self._short_circuit(node.op, node.values, self.value)
            case ast.IfExp():
                test = self.condition(node.test)
                return self.either(
                    test, lambda: self.value(node.body), lambda: self.value(node.orelse)
                )
            case ast.Call():
                return self.call(node)
        raise unsupported(node)

    def values(self, nodes: list[ast.expr]) -> list[Value]:
        found = []
        for node in nodes:
            starred = isinstance(node, ast.Starred)
            found += self.unpacked(self.value(node.value)) if starred else [self.value(node)]  # type: ignore[attr-defined]
        return found

    def unpacked(self, value: Value) -> list[Value]:
        if not is_tuple(value.kind):
            raise Refusal(f"Only a tuple can be unpacked, not {name_of(value.kind)}.")
        return items_of(value)

    def condition(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            return self._short_circuit(node.op, node.values, self.condition)
        return truth(self.b, self.value(node))

    def method(self, owner: Value, name: str) -> Any:
        """What an object's class has by that name, or None."""
        if isinstance(owner.kind, Record):
            found = inspect.getattr_static(owner.kind.cls, name, None)
            if isinstance(found, FunctionType | property | staticmethod):
                return found
        return None

    def field(self, owner: Value, name: str) -> Value | None:
        kind = owner.kind
        if not isinstance(kind, Record):
            return None
        if name.startswith("_") and is_ours(kind.cls) and not is_ours(self.function):
            raise Refusal(f"{name_of(kind)}.{name} is private.")
        return items_of(owner)[kind.names.index(name)] if name in kind.names else None

    def attribute(self, owner: Value, name: str) -> Value:
        kind = owner.kind
        if isinstance(kind, Memory):
            return memory.read(self.b, *memory.field_of(self.b, owner, name))
        if isinstance(kind, Known) and hasattr(kind.it, name):
            return value_of(getattr(kind.it, name))
        if (found := self.field(owner, name)) is not None:
            is_cell = isinstance(found.kind, Cell)
            return self.b.load(found.kind.inside, found.parts) if is_cell else found  # type: ignore[union-attr]
        if isinstance(method := self.method(owner, name), property):
            return self.inline(method.fget, owner)
        if method is not None:
            raise Refusal(f"{name_of(kind)}.{name} is a method; call it.")
        if isinstance(kind, Record):
            # Other descriptors would read an object that compiled code does not have.
            shared = inspect.getattr_static(kind.cls, name, None)
            if isinstance(shared, numbers.Real | tuple):
                return value_of(shared)
        raise self.no_attribute(owner, name)

    def no_attribute(self, owner: Value, name: str) -> Refusal:
        kind, known = owner.kind, []
        if isinstance(kind, Record):
            known = [*kind.names, *(each for each in dir(kind.cls) if self.method(owner, each))]
        public = {each for each in known if not each.startswith("_")}
        return Refusal(str(unknown_name(f"attribute of {name_of(kind)}", name, public)))

    def subscripted(self, node: ast.Subscript) -> tuple[Value, Value]:
        """What is indexed, and the last index. `a[i, j]` is `a[i][j]`."""
        owner = self.value(node.value)
        *firsts, last = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        for index in firsts:
            owner = self.item(owner, self.value(index))
        return owner, self.value(last)

    def item(self, owner: Value, index: Value) -> Value:
        b = self.b
        if isinstance(owner.kind, Run):
            return memory.get_element(b, owner, index)
        if isinstance(owner.kind, Memory):
            return memory.read(b, *memory.item_of(b, owner, index))
        if isinstance(owner.kind, Known) and isinstance(owner.kind.it, Table):
            return memory.row_of(b, tuple(owner.kind.it.rows()), index)
        if method := self.method(owner, "__getitem__"):
            return self.inline(method, owner, index)
        if not is_tuple(owner.kind):
            raise Refusal(f"{name_of(owner.kind)} cannot be indexed.")
        items = items_of(owner)
        if not items or (index.kind is INT and index.constant is not None):
            if not items or not -len(items) <= index.constant < len(items):
                raise Refusal(f"That index is outside a length of {len(items)}.")
            return items[int(index.constant)]
        index, chosen = memory.checked_index(b, index, number(len(items))), items[0]
        for place, item in enumerate(items[1:], 1):
            chosen = b.select(compare(b, "eq", index, number(place)), *unified(b, item, chosen))
        return chosen

    def operate(self, name: str, left: Value, right: Value) -> Value:
        if method := self.method(left, f"__{name}__"):
            return self.inline(method, left, right)
        if method := self.method(right, f"__r{name}__"):
            return self.inline(method, right, left)
        if name == "matmul":
            raise Refusal("Compiled code has no `@`; use Vec2.dot.")
        if isinstance(left.kind, Number) and isinstance(right.kind, Number):
            has_float = FLOAT in (left.kind, right.kind)
            if name == "pow" and right.kind is INT and right.constant == 2:
                return binary(self.b, "mul", left, left)
            if name == "pow":
                is_whole = not has_float and (right.constant is None or right.constant >= 0)
                return self.inline(maths.whole_power if is_whole else maths.power, left, right)
            if name in ("floordiv", "mod") and has_float:
                return self.inline(getattr(maths, name), left, right)
        return binary(self.b, name, left, right)

    def either(self, test: Value, first: Callable[[], Value], second: Callable[[], Value]) -> Value:
        """Work out only one of two values."""
        b = self.b
        if test.constant is not None:
            return first() if test.constant else second()
        starts, ends, end = [b.label(), b.label()], [b.label(), b.label()], b.label()
        b.branch(test, *starts)
        found = []
        for start, make, last in zip(starts, (first, second), ends, strict=True):
            b.begin(start)
            found.append(make())
            b.jump(last)
        # Each is widened in its own branch, now that both types are known.
        kind = unified(Builder(), *found)[0].kind
        addresses = b.allocate(kind)
        for last, value in zip(ends, found, strict=True):
            b.begin(last)
            b.store(convert(b, value, kind), addresses)
            b.jump(end)
        b.begin(end)
        return b.load(kind, addresses)

    def _unary(self, op: ast.unaryop, value: Value) -> Value:
        if isinstance(op, ast.Invert):
            return binary(self.b, "xor", value, number(-1))
        if isinstance(op, ast.USub) and (method := self.method(value, "__neg__")):
            return self.inline(method, value)
        if isinstance(op, ast.USub) and value.kind is FLOAT and value.constant is None:
            return self.b.make(FLOAT, f"fneg double {value.operand}")
        return binary(self.b, "mul", value, number(-1 if isinstance(op, ast.USub) else 1))

    def _chain(self, left: Value, ops: list[ast.cmpop], nodes: list[ast.expr]) -> Value:
        if type(ops[0]) not in _COMPARISONS:
            raise unsupported(ops[0])
        right = self.value(nodes[0])
        holds = compare(self.b, _COMPARISONS[type(ops[0])], left, right)
        if len(ops) == 1:
            return holds
        return self.either(holds, lambda: self._chain(right, ops[1:], nodes[1:]), lambda: holds)

    def _short_circuit(
        self, op: ast.boolop, nodes: list[ast.expr], evaluate: Callable[[ast.expr], Value]
    ) -> Value:
        first = evaluate(nodes[0])
        if len(nodes) == 1:
            return first
        is_or = isinstance(op, ast.Or)
        settled = number(is_or) if first.kind is BOOL else first
        test = truth(self.b, first) if is_or else negation(self.b, first)
        return self.either(
            test, lambda: settled, lambda: self._short_circuit(op, nodes[1:], evaluate)
        )
