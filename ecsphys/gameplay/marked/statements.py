"""Reduces the statements that await to `name = await ...`, `if`, `while` and `try`.

Each template is the language reference's meaning of a statement, with the state that Python would
keep on its stack, such as a loop's iterator, in a temporary variable.
"""

import ast
from typing import Any

from ecsphys.gameplay.marked.expressions import Lifter
from ecsphys.gameplay.marked.syntax import Refusal, awaits, expression, fill

_WHILE = """
DONE = False
while not DONE:
    if TEST: BODY
    else: DONE = True
else: ELSE
"""
_FOR = """
ITERATOR = CALL.iterate(ITEMS)
while CALL.has_next(ITERATOR):
    TARGET = CALL.take()
    BODY
else: ELSE
"""
_ASYNC_FOR = """
ITERATOR = CALL.special(ITEMS, "__aiter__")()
DONE = False
while not DONE:
    try: ITEM = await ITERATOR.__anext__()
    except CALL.Exhausted: DONE = True
    else:
        TARGET = ITEM
        ITEM = None
        BODY
else: ELSE
"""
_WITH = """
MANAGER = CONTEXT
CALL.special(MANAGER, "__{a}exit__")
VALUE = {wait} CALL.special(MANAGER, "__{a}enter__")()
CLEAN = True
try:
    TARGET = VALUE
    VALUE = None
    BODY
except:
    CLEAN = False
    if not {wait} MANAGER.__{a}exit__(*CALL.exc_info()): raise
finally:
    if CLEAN: {wait} MANAGER.__{a}exit__(None, None, None)
"""
_NAMED_HANDLER = """
NAME = ERROR
try: BODY
finally:
    NAME = None
    del NAME
"""


class Reducer(Lifter):
    def __init__(self, variables: set[str]) -> None:
        super().__init__(variables)
        self.caught: dict[ast.Try, str] = {}
        """For a `try` whose one handler awaits, the temporary that holds the exception."""
        self.pending: dict[ast.Try, str] = {}
        """For one whose `finally` awaits, that which holds what is to happen afterwards."""

    def statements(self, body: list[ast.stmt]) -> list[ast.stmt]:
        out: list[ast.stmt] = []
        for statement in body:
            if awaits(statement):
                with self.scope():
                    self._statement(statement, out)
            else:
                out.append(statement)
        return out

    def _statement(self, node: ast.stmt, out: list[ast.stmt]) -> None:
        match node:
            case ast.While() if awaits(node.test):
                parts = {"TEST": node.test, "BODY": node.body, "ELSE": node.orelse}
                self._expand(_WHILE, node, out, "DONE", **parts)
            case ast.If() | ast.While():
                with self.scope():
                    node.test = self.lift(node.test, out)
                node.body, node.orelse = self.statements(node.body), self.statements(node.orelse)
                out.append(node)
            case ast.For() | ast.AsyncFor():
                self._loop(node, out)
            case ast.With() | ast.AsyncWith():
                self._with(node, out)
            case ast.Match():
                self._match(node, out)
            case ast.Try():
                out.append(self._try(node))
            case ast.TryStar():
                raise Refusal(node, "an `await` in a `try` that has `except*`; use `except`")
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                raise Refusal(node, "an `await` in the heading of a definition; await it before")
            case ast.Assign():
                self._assign(node, out)
            case ast.AugAssign():
                self._update(node, out)
            case ast.Delete(targets=[_, _, *_]):
                for target in node.targets:
                    self._expand("del TARGET", node, out, TARGET=target)
            case ast.Assert() if awaits(node.test) or not isinstance(node.test, ast.Constant):
                failure = ast.copy_location(ast.Assert(expression("0", node), node.msg), node)
                template = "if __debug__ and not TEST: FAIL"
                self._expand(template, node, out, TEST=node.test, FAIL=[failure])
            case _:
                self.lift_operands(node, out)
                out.append(node)

    def _expand(
        self,
        template: str,
        node: ast.stmt,
        out: list[ast.stmt],
        temporaries: str = "",
        **parts: Any,
    ) -> None:
        names = {name: self.temporary(node) for name in temporaries.split()}
        out += self.statements(fill(template, _heading(node), **names, **parts))

    def _loop(self, node: ast.For | ast.AsyncFor, out: list[ast.stmt]) -> None:
        parts = {"TARGET": node.target, "ITEMS": node.iter, "BODY": node.body, "ELSE": node.orelse}
        if isinstance(node, ast.AsyncFor):
            self._expand(_ASYNC_FOR, node, out, "ITERATOR DONE ITEM", **parts)
        elif isinstance(node.iter, ast.GeneratorExp) and awaits(*node.body):
            raise Refusal(node.iter, "a wait in a loop over a generator; make it a list")
        else:
            self._expand(_FOR, node, out, "ITERATOR", **parts)

    def _with(self, node: ast.With | ast.AsyncWith, out: list[ast.stmt]) -> None:
        item, *others = node.items
        body = [ast.copy_location(type(node)(others, node.body), node)] if others else node.body
        if isinstance(node, ast.AsyncWith):
            template = _WITH.format(a="a", wait="await")
        else:
            template = _WITH.format(a="", wait="")
        if item.optional_vars is None:
            template = template.replace("TARGET = VALUE", "")
        parts = {"CONTEXT": item.context_expr, "TARGET": item.optional_vars, "BODY": body}
        self._expand(template, node, out, "MANAGER VALUE CLEAN", **parts)

    def _match(self, node: ast.Match, out: list[ast.stmt]) -> None:
        subject, fits = self.keep(node.subject, out), self.temporary(node)
        later: list[ast.stmt] = []
        for case in reversed(node.cases):
            place = case.pattern
            trial = fill(
                "FITS = False\nmatch IT:\n case _: FITS = True", place, FITS=fits, IT=subject
            )
            trial[1].cases[0].pattern = case.pattern
            parts = {"FITS": fits, "GUARD": case.guard or True, "BODY": case.body, "LATER": later}
            later = trial + fill("if FITS and GUARD: BODY\nelse: LATER", place, **parts)
        out += self.statements(later)

    def _try(self, node: ast.Try) -> ast.Try:
        node.body = self.statements(node.body)
        if awaits(*node.handlers):
            with self.scope():
                self.caught[node] = error = self.temporary(node.handlers[0])
                body = self.statements(_choose_handler(node.handlers, error))
            node.handlers = [ast.copy_location(ast.ExceptHandler(None, None, body), node)]
        node.orelse = self.statements(node.orelse)
        if awaits(*node.finalbody):
            self.pending[node] = self.temporary(node.finalbody[0])
            node.finalbody = self.statements(node.finalbody)
        return node

    def _assign(self, node: ast.Assign, out: list[ast.stmt]) -> None:
        if not awaits(*node.targets):
            node.value = self.lift(node.value, out)
            out.append(node)
            return
        value = self.keep(node.value, out)
        for target in node.targets:
            if isinstance(target, ast.Tuple | ast.List) and awaits(target):
                raise Refusal(target, "an `await` among the targets of unpacking; await it before")
            self.lift_operands(target, out)
            out += fill("TARGET = VALUE", node, TARGET=target, VALUE=value)

    def _update(self, node: ast.AugAssign, out: list[ast.stmt]) -> None:
        """`x += await y` reads `x` before it waits."""
        target = node.target
        self.keep_operands(target, out)
        reading = type(target)(**{**dict(ast.iter_fields(target)), "ctx": ast.Load()})
        name = self.temporary(node)
        out += fill("NAME = OLD", node, NAME=name, OLD=ast.copy_location(reading, target))
        update, store = fill("NAME += 0\nTARGET = NAME", node, NAME=name, TARGET=target)
        update.op, update.value = node.op, self.lift(node.value, out)
        out += [update, store]


def _choose_handler(handlers: list[ast.ExceptHandler], error: str) -> list[ast.stmt]:
    """The handlers as tests of an exception that has been caught."""
    later = fill("raise", _heading(handlers[-1]))
    for handler in reversed(handlers):
        place, body = _heading(handler), handler.body
        if handler.name:
            body = fill(_NAMED_HANDLER, place, NAME=handler.name, ERROR=error, BODY=body)
        if handler.type is not None:
            template = "if CALL.matches(ERROR, KIND): BODY\nelse: LATER"
            body = fill(template, place, ERROR=error, KIND=handler.type, BODY=body, LATER=later)
        later = body
    return later


def _heading(node: ast.stmt | ast.ExceptHandler) -> ast.AST:
    """A place on a statement's first line, so that a traceback does not quote its whole body."""
    column, line = node.col_offset, node.lineno
    return ast.Pass(lineno=line, end_lineno=line, col_offset=column, end_col_offset=column + 3)
