"""Lifts each `await` out of its expression, into a statement of its own.

    total = price(a) + await ask()      t1 = price(a)
                                        t2 = await ask()
                                        total = t1 + t2

Whatever Python would have worked out before the `await` is put in a temporary variable first.
"""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ecsphys.gameplay.marked.syntax import Refusal, awaits, expression, fill

Slot = tuple[ast.AST, Any]
"""An operand, and the node that holds it."""


class Lifter:
    def __init__(self, variables: set[str]) -> None:
        self._variables = variables
        self.temporaries: dict[str, int] = {}
        """Each with the line that needs it."""
        self.live: list[str] = []
        self.needed: dict[ast.AST, tuple[str, ...]] = {}
        """The temporaries that must outlast each lifted `await`."""

    def statements(self, body: list[ast.stmt]) -> list[ast.stmt]:
        raise NotImplementedError

    def temporary(self, place: Any) -> str:
        name = f".{len(self.temporaries)}"
        self.temporaries[name] = place.lineno
        self.live.append(name)
        return name

    @contextmanager
    def scope(self) -> Iterator[None]:
        """The temporaries that are made inside are dead afterwards."""
        count = len(self.live)
        yield
        del self.live[count:]

    def keep(self, node: ast.expr, out: list[ast.stmt]) -> ast.expr:
        """Work out an expression now, and return one that reads its value."""
        if isinstance(node, ast.Constant):
            return node
        with self.scope():
            value = self.lift(node, out)
        name = self.temporary(node)
        out += fill("NAME = VALUE", node, NAME=name, VALUE=value)
        return expression("NAME", node, NAME=name)

    def lift(self, node: ast.expr, out: list[ast.stmt]) -> ast.expr:
        """Add statements to `out`, and return what is left of the expression, with no `await`."""
        if not awaits(node):
            return node
        match node:
            case ast.Await():
                with self.scope():
                    awaited = self.lift(node.value, out)
                needed, name = tuple(self.live), self.temporary(node)
                out += fill("NAME = await AWAITED", node, NAME=name, AWAITED=awaited)
                self.needed[out[-1]] = needed
                return expression("NAME", node, NAME=name)
            case ast.BoolOp(values=[first, *others]):
                rest = ast.BoolOp(node.op, others) if others[1:] else others[0]
                test = "NAME" if isinstance(node.op, ast.And) else "not NAME"
                template = f"NAME = FIRST\nif {test}: NAME = REST"
                return self._through(template, node, out, FIRST=first, REST=_at(rest, node))
            case ast.IfExp():
                template = "if TEST: NAME = YES\nelse: NAME = NO"
                parts = {"TEST": node.test, "YES": node.body, "NO": node.orelse}
                return self._through(template, node, out, **parts)
            case ast.Compare(ops=[first_op, *ops], comparators=[middle, *rights]) if ops:
                left, middle = self.keep(node.left, out), self.keep(middle, out)
                halves = ast.Compare(left, [first_op], [middle]), ast.Compare(middle, ops, rights)
                both = ast.BoolOp(ast.And(), [_at(half, node) for half in halves])
                return self.lift(_at(both, node), out)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self._comprehension(node, out)
            case ast.GeneratorExp(generators=[loop, *_]):
                loop.iter = self.lift(loop.iter, out)
                if awaits(node):
                    raise Refusal(node, "a generator that awaits; write a list comprehension")
                return node
        self.lift_operands(node, out)
        return node

    def lift_operands(self, node: ast.AST, out: list[ast.stmt]) -> None:
        """For whatever works out all of its operands, from left to right."""
        slots = list(self._operands(node))
        while slots and not awaits(slots[-1][0]):
            slots.pop()
        for operand, holder in slots:
            _replace(holder, operand, self._early(operand, holder, out, operand is slots[-1][0]))

    def keep_operands(self, target: ast.expr, out: list[ast.stmt]) -> None:
        """Work out the parts of an attribute or an item, so that it can be read and then set."""
        for operand, holder in list(self._operands(target)):
            if not (operand is getattr(target, "value", None) and self._is_outside(operand)):
                _replace(holder, operand, self._early(operand, holder, out, last=False))

    def _early(self, operand: Any, holder: ast.AST, out: list[ast.stmt], last: bool) -> ast.expr:
        if isinstance(operand, ast.FormattedValue):
            self.lift_operands(operand, out)
            if last:
                return operand
            text = self.keep(_at(ast.JoinedStr([operand]), operand), out)
            return _at(ast.FormattedValue(text, -1, None), operand)
        if last:
            return self.lift(operand, out)
        if isinstance(holder, ast.Starred):
            operand = expression("(*ITEMS,)", operand, ITEMS=operand)
        elif _is_unpacked(operand, holder):
            operand = expression("{**ITEMS}", operand, ITEMS=operand)
        return self.keep(operand, out)

    def _operands(self, node: ast.AST) -> Iterator[Slot]:
        children: list[Any] = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Dict):
            pairs = zip(node.keys, node.values, strict=True)
            children = [each for pair in pairs for each in pair if each is not None]
        elif isinstance(node, ast.NamedExpr):
            children = [node.value]
        elif isinstance(node, ast.Call):
            # A function is not data, so it is looked up after the wait.
            callee = children.pop(0)
            if isinstance(callee, ast.Attribute) and not self._is_outside(callee):
                yield callee.value, callee
            elif not self._is_outside(callee):
                yield callee, node
        for child in children:
            if isinstance(child, ast.expr) and not _is_wrapper(child):
                yield child, node
            else:
                yield from self._operands(child)

    def _is_outside(self, node: ast.AST) -> bool:
        """Whether it is a dotted name that starts at none of the script's own variables."""
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id not in self._variables and node.id[0] != "."

    def _through(
        self, template: str, node: ast.expr, out: list[ast.stmt], **parts: Any
    ) -> ast.expr:
        """Work out an expression by statements that leave its value in `NAME`."""
        name = self.temporary(node)
        out += self.statements(fill(template, node, NAME=name, **parts))
        return expression("NAME", node, NAME=name)

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.DictComp, out: list[ast.stmt]
    ) -> ast.expr:
        first = node.generators[0]
        outermost = self.lift(first.iter, out)
        first.iter = ast.Constant(None)
        if awaits(node):
            # Its variables are its own, and must not overwrite the script's.
            targets = (name for each in node.generators for name in ast.walk(each.target))
            names = [n.id for n in targets if isinstance(n, ast.Name) and _is_stored(n)]
            _rename(node, {name: self.temporary(node) for name in dict.fromkeys(names)})
        first.iter = outermost
        if not awaits(node):
            return node
        name = self.temporary(node)
        if isinstance(node, ast.DictComp):
            empty, body = "{}", fill("NAME |= {K: V}", node, NAME=name, K=node.key, V=node.value)
        else:
            empty, add = ("[]", "append") if isinstance(node, ast.ListComp) else ("{*()}", "add")
            body = fill(f"NAME.{add}(ITEM)", node, NAME=name, ITEM=node.elt)
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                body = fill("if TEST: BODY", test, TEST=test, BODY=body)
            template = "async " * loop.is_async + "for TARGET in ITEMS: BODY"
            body = fill(template, node, TARGET=loop.target, ITEMS=loop.iter, BODY=body)
        out += self.statements(fill(f"NAME = {empty}\nBODY", node, NAME=name, BODY=body))
        return expression("NAME", node, NAME=name)


def _at(node: ast.expr, place: ast.AST) -> ast.expr:
    return node if hasattr(node, "lineno") else ast.copy_location(node, place)


def _is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def _is_wrapper(node: ast.expr) -> bool:
    """Whether it means nothing apart from what holds it."""
    if isinstance(node, ast.Tuple):
        return any(isinstance(each, ast.Slice) for each in node.elts)
    return type(node).__name__ in ("Starred", "Slice", "Interpolation")


def _is_unpacked(operand: ast.expr, holder: ast.AST) -> bool:
    if isinstance(holder, ast.Dict) and operand in holder.values:
        return holder.keys[holder.values.index(operand)] is None
    return isinstance(holder, ast.keyword) and holder.arg is None


def _replace(holder: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for field, value in ast.iter_fields(holder):
        if value is old:
            setattr(holder, field, new)
        elif isinstance(value, list) and old in value:
            value[value.index(old)] = new


def _rename(node: ast.AST, names: dict[str, str]) -> None:
    if isinstance(node, ast.Name):
        node.id = names.get(node.id, node.id)
    elif isinstance(node, ast.Lambda):
        _rename(node.args, names)
        own = {each.arg for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)}
        _rename(node.body, {old: new for old, new in names.items() if old not in own})
    else:
        for child in ast.iter_child_nodes(node):
            _rename(child, names)
