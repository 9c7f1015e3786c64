"""Statements and variables: one function's body, written out at one of its calls.

A variable has one type, which a later assignment may widen, as `total += 0.5` does `total = 0`. The
first pass notes that in `Lessons`, and the program is translated again.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, NamedTuple

from ecsphys.compiler import memory
from ecsphys.compiler.arithmetic import binary, compare, convert, truth
from ecsphys.compiler.builder import MOST_DETAILS, Builder, number
from ecsphys.compiler.calls import Calls, bound
from ecsphys.compiler.expressions import OPERATORS, unsupported, value_of
from ecsphys.compiler.kinds import (
    BOOL,
    INT,
    NOTHING,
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
    name_of,
    record,
)
from ecsphys.compiler.source import Place, outer_name, source_of, start_of

_RESULT = "The result"
Path = tuple[int, ...]
"""Which call of its caller a function is, and which that is of its own, and so on."""


@dataclass
class Lessons:
    """What earlier passes found out about variables."""

    widened: dict[tuple[Path, str], Kind] = field(default_factory=dict)
    doubtful: set[tuple[Path, str]] = field(default_factory=set)
    """Those that may be read before they are assigned."""
    are_new: bool = False


class _Slot(NamedTuple):
    kind: Kind
    addresses: tuple[str, ...]
    is_set: tuple[str, ...]


class _Loop(NamedTuple):
    next: str
    end: str
    assigned_at_breaks: list[set[str]]


class Translator(Calls):
    def __init__(self, b: Builder, lessons: Lessons, function: FunctionType, path: Path) -> None:
        self.b, self.function = b, function
        self._lessons, self._path, self._calls = lessons, path, 0
        self._source = source_of(function)
        # A variable that is assigned in one place is just its value. The others are on the stack.
        self._variables: dict[str, Value | _Slot] = {}
        self._assigned: set[str] = set()
        self._loops: list[_Loop] = []
        self._end = b.label()

    def run(self, arguments: dict[str, Value]) -> Value:
        b = self.b
        b.places.append(start_of(self.function))
        for name, value in arguments.items():
            self._set_name(name, value)
        self._block(self._source.body)
        if b.reachable:
            self._set_name(_RESULT, NOTHING)
        if not b.begin(self._end):
            # It never returns, yet its caller goes on writing instructions.
            b.lines.append(f"{b.label()}:")
            b.reachable = True
        b.places.pop()
        self._assigned.add(_RESULT)
        return self.read_name(_RESULT) if _RESULT in self._variables else NOTHING

    def inline(self, function: Any, *arguments: Value, **keywords: Value) -> Value:
        if sum(place.function is function for place in self.b.places) > 1:
            raise Refusal(f"{function.__name__} calls itself, and compiled code has no recursion.")
        self._calls += 1
        callee = Translator(self.b, self._lessons, function, (*self._path, self._calls))
        return callee.run(bound(function, list(arguments), keywords))

    def read_name(self, name: str) -> Value:
        if name not in self._source.assignments and name != _RESULT:
            return value_of(outer_name(self.function, name))
        if (variable := self._variables.get(name)) is None:
            raise Refusal(f"{name} is read before any line that assigns it.")
        if name not in self._assigned:
            if isinstance(variable, _Slot) and variable.is_set:
                message = f"{name} has not been assigned."
                self.b.require(self.b.load(BOOL, variable.is_set), UnboundLocalError, message)
            else:
                self._lessons.doubtful.add((self._path, name))
                self._lessons.are_new = True
        if isinstance(variable, Value):
            return variable
        return self.b.load(variable.kind, variable.addresses)

    def _set_name(self, name: str, value: Value) -> None:
        b, key, lessons = self.b, (self._path, name), self._lessons
        self._assigned.add(name)
        is_doubtful = key in lessons.doubtful
        if self._source.assignments[name] == 1 and not is_doubtful:
            self._variables[name] = value
            return
        slot = self._variables.get(name)
        if not isinstance(slot, _Slot):
            kind = lessons.widened.get(key, value.kind)
            slot = _Slot(kind, b.allocate(kind), b.allocate(BOOL) if is_doubtful else ())
            self._variables[name] = slot
        if (wider := common(slot.kind, value.kind)) is None:
            raise Refusal(
                f"{name} is {name_of(slot.kind)} in one place and {name_of(value.kind)} in another,"
                " and in compiled code it has one type."
            )
        if wider != slot.kind:
            lessons.widened[key], lessons.are_new = wider, True
            self._variables[name] = slot = slot._replace(kind=wider, addresses=b.allocate(wider))
        b.store(convert(b, value, wider), slot.addresses)
        if slot.is_set:
            b.store(number(True), slot.is_set)

    def _block(self, body: list[ast.stmt]) -> None:
        for node in body:
            if self.b.reachable:
                self.b.places[-1] = Place(self.function, node.lineno)
                self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Expr():
                self.value(node.value)
            case (
                ast.Assign(targets=targets, value=given)
                | ast.AnnAssign(target=targets, value=ast.expr() as given)
            ):
                value = self.value(given)
                for target in targets if isinstance(targets, list) else [targets]:
                    self._assign(target, value)
            case ast.AugAssign():
                read, write = self._target(node.target)
                write(self.operate(OPERATORS[type(node.op)], read(), self.value(node.value)))
            case ast.Return():
                self._set_name(_RESULT, self.value(node.value) if node.value else NOTHING)
                self.b.jump(self._end)
            case ast.If():
                self._if(node)
            case ast.While():
                self._loop(node, lambda: self.condition(node.test), lambda: None)
            case ast.For():
                self._for(node)
            case ast.Break():
                self._loops[-1].assigned_at_breaks.append(set(self._assigned))
                self.b.jump(self._loops[-1].end)
            case ast.Continue():
                self.b.jump(self._loops[-1].next)
            case ast.Assert():
                self._fail_unless(self.condition(node.test), AssertionError, node.msg)
            case ast.Raise(exc=ast.expr() as raised):
                self._raise(raised)
            case _:
                raise unsupported(node)

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Tuple):
            items = self.unpacked(value)
            if len(items) != len(target.elts):
                raise Refusal(f"{len(items)} values cannot be unpacked into {len(target.elts)}.")
            for each, item in zip(target.elts, items, strict=True):
                self._assign(each, item)
        else:
            self._target(target)[1](value)

    def _target(self, node: ast.expr) -> tuple[Callable[[], Value], Callable[[Value], None]]:
        """How to read a target, and how to write it."""
        if isinstance(node, ast.Name):
            return lambda: self.read_name(node.id), lambda new: self._set_name(node.id, new)
        if isinstance(node, ast.Attribute):
            owner, name = self.value(node.value), node.attr
            return lambda: self.attribute(owner, name), lambda new: self._set_field(
                owner, name, new
            )
        if isinstance(node, ast.Subscript):
            run, index = self.subscripted(node)
            return lambda: self.item(run, index), lambda new: self._set_item(run, index, new)
        raise unsupported(node)

    def _set_field(self, owner: Value, name: str, value: Value) -> None:
        b, found = self.b, self.field(owner, name)
        if isinstance(owner.kind, Memory):
            memory.write(b, *memory.field_of(b, owner, name), value)
        elif found is not None and isinstance(found.kind, Cell):
            b.store(convert(b, value, found.kind.inside), found.parts)
        elif found is None and self.method(owner, name) is None:
            raise self.no_attribute(owner, name)
        else:
            cls = owner.kind.cls if isinstance(owner.kind, Record) else None
            others = ", ".join(getattr(cls, "WRITABLE", ()))
            hint = f"These can be assigned: {others}." if others else "Keep state in an Array."
            raise Refusal(f"{name_of(owner.kind)}.{name} is read-only in compiled code. {hint}")

    def _set_item(self, owner: Value, index: Value, value: Value) -> None:
        if isinstance(owner.kind, Run):
            memory.set_element(self.b, owner, index, value)
        elif isinstance(owner.kind, Memory):
            memory.write(self.b, *memory.item_of(self.b, owner, index), value)
        else:
            raise Refusal(f"Part of a {name_of(owner.kind)} cannot be assigned; make a new one.")

    def _if(self, node: ast.If) -> None:
        b, before, after = self.b, self._assigned, []
        test, starts, end = self.condition(node.test), (b.label(), b.label()), b.label()
        b.branch(test, *starts)
        for start, body in zip(starts, (node.body, node.orelse), strict=True):
            self._assigned = set(before)
            if b.begin(start):
                self._block(body)
            if b.reachable:
                after.append(self._assigned)
            b.jump(end)
        b.begin(end)
        self._assigned = set.intersection(*after) if after else before

    def _loop(
        self, node: ast.While | ast.For, test: Callable[[], Value], enter: Callable[[], None]
    ) -> None:
        b, before = self.b, self._assigned
        body, spent, loop = b.label(), b.label(), _Loop(b.label(), b.label(), [])
        b.begin(loop.next)
        b.branch(test(), body, spent)
        self._assigned = set(before)
        if b.begin(body):
            enter()
            self._loops.append(loop)
            self._block(node.body)
            self._loops.pop()
            b.jump(loop.next)
        self._assigned, after = before, loop.assigned_at_breaks
        if b.begin(spent):
            self._block(node.orelse)
        if b.reachable:
            after.append(self._assigned)
        b.begin(loop.end)
        self._assigned = set.intersection(*after) if after else before

    def _for(self, node: ast.For) -> None:
        b = self.b
        count, nth = self._sequence(node.iter)
        counter = b.allocate(INT)
        b.store(number(0), counter)

        def enter() -> None:
            index = b.load(INT, counter)
            b.store(b.make(INT, f"add nuw nsw i64 {index.operand}, 1"), counter)
            self._assign(node.target, nth(index))

        self._loop(node, lambda: compare(b, "lt", b.load(INT, counter), count), enter)

    def _sequence(self, node: ast.expr) -> tuple[Value, Callable[[Value], Value]]:
        """How long something to loop over is, and how to get each item."""
        b = self.b
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.keywords:
            callee = self.value(node.func).kind
            if callee == Known(range) and 1 <= len(node.args) <= 3:
                return self._range([convert(b, self.value(each), INT) for each in node.args])
            if callee == Known(enumerate) and len(node.args) == 1:
                count, nth = self._sequence(node.args[0])
                return count, lambda index: record([index, nth(index)])
        run = self.value(node)
        return self.length(run), lambda index: self.item(run, index)

    def _range(self, given: list[Value]) -> tuple[Value, Callable[[Value], Value]]:
        b = self.b
        if len(given) == 1:
            return given[0], lambda index: index
        start, stop, step = (*given, number(1))[:3]
        b.require(truth(b, step), ValueError, "range() arg 3 must not be zero")
        backwards = binary(b, "floordiv", binary(b, "sub", start, stop), step)
        count = binary(b, "sub", number(0), backwards)
        return count, lambda index: binary(b, "add", start, binary(b, "mul", index, step))

    def _raise(self, node: ast.expr) -> None:
        named, given = (node.func, node.args) if isinstance(node, ast.Call) else (node, [])
        error = getattr(self.value(named).kind, "it", None)
        if not (isinstance(error, type) and issubclass(error, Exception)) or len(given) > 1:
            raise Refusal('Write it as `raise SomeError("a message")`.')
        self._fail_unless(number(False), error, given[0] if given else None)
        self.b.halt()

    def _fail_unless(self, holds: Value, error: type[Exception], text: ast.expr | None) -> None:
        message, details = "", []
        for part in text.values if isinstance(text, ast.JoinedStr) else filter(None, [text]):
            if isinstance(part, ast.Constant):
                message += str(part.value).replace("{", "{{").replace("}", "}}")
            elif isinstance(part, ast.FormattedValue):
                message += "{}"
                details.append(self.value(part.value))
            else:
                raise Refusal("A message must be written here, as a string or an f-string.")
        if len(details) > MOST_DETAILS or not all(
            isinstance(each.kind, Number) for each in details
        ):
            raise Refusal(f"A message can show up to {MOST_DETAILS} numbers, and nothing else.")
        self.b.require(holds, error, message, *details)
