"""Lets `if`, `while` and `try` be entered in the middle.

The awaits are numbered from 1 in the order of the source. `AT` is the number of the one that is
being looked for, 0 while the script runs, and -1 while it is returning in order to wait. So `AT <=
n` says "it runs, or the place is no further than await n", and code that has run before is skipped:

    ring()                          if not AT: ring()
    while alive():                  while (AT <= 1 if AT else alive()):
        await tick()                    <await 1>
        move()                          move()

A handler is entered by raising its exception again, so that a bare `raise` in it works. A `finally`
that awaits notes what it interrupted, an exception or a jump, and takes that up again at its end.
"""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from ecsphys.gameplay.marked.source import FUNCTIONS
from ecsphys.gameplay.marked.statements import Reducer
from ecsphys.gameplay.marked.syntax import awaits, expression, fill

_AWAIT = """
if not AT: CALL.begin(AWAITED)
AT = 0
if CALL.must_wait(NUMBER):
    AT = -1
    return
TARGET = CALL.take()
"""
_ENTER_HANDLER = """
if AT <= BODY_END: BODY
elif AT <= HANDLER_END: CALL.raise_again(ERROR)
"""
_FINALLY = """
try: BODY
finally:
    if AT >= 0: FINAL
"""
_NOTE_PENDING = """
try:
    if AT <= BODY_END:
        BODY
        PENDING = None
    else: CALL.raise_again(PENDING)
except:
    PENDING = CALL.caught()
    raise
"""


class Point(NamedTuple):
    """An `await`."""

    line: int
    needed: tuple[str, ...]
    """The temporaries that outlast it."""


@dataclass
class _Final:
    """A `finally` that jumps must pass through, and the kinds that do."""

    pending: str
    jumps: set[str] = field(default_factory=set)


class Reentry:
    def __init__(self, reducer: Reducer) -> None:
        self.points: list[Point] = []
        self._reducer = reducer
        self._around: list[_Final | None] = []  # None is a loop

    def block(self, body: list[ast.stmt]) -> list[ast.stmt]:
        out: list[ast.stmt] = []
        plain: list[ast.stmt] = []
        for statement in body:
            waits = awaits(statement)
            rewritten = self._statement(statement)
            if not waits:
                plain += rewritten
                continue
            if plain:
                out += fill("if not AT: BODY", plain[0], BODY=plain)
            out += fill("if AT <= END: BODY", statement, END=len(self.points), BODY=rewritten)
            plain = []
        return out + plain

    def _statement(self, node: ast.stmt) -> list[ast.stmt]:
        match node:
            case ast.Assign(targets=[target], value=ast.Await(value=awaited)):
                self.points.append(Point(node.lineno, self._reducer.needed[node]))
                return fill(_AWAIT, node, AWAITED=awaited, NUMBER=len(self.points), TARGET=target)
            case ast.Return() | ast.Break() | ast.Continue():
                return self._jump(node)
            case ast.Try():
                return self._try(node)
            case ast.If() | ast.While() | ast.For():
                self._branches(node)
            case ast.With():
                node.body = self.block(node.body)
            case ast.Match():
                for case in node.cases:
                    case.body = self.block(case.body)
            case ast.TryStar():
                self._handlers(node)
                node.finalbody = self.block(node.finalbody)
            case _:
                assert isinstance(node, FUNCTIONS) or not awaits(node)
        return [node]

    def _branches(self, node: ast.If | ast.While | ast.For) -> None:
        waits, depth = awaits(node), len(self._around)
        if not isinstance(node, ast.If):
            self._around.append(None)
        node.body = self.block(node.body)
        del self._around[depth:]
        if waits and not isinstance(node, ast.For):
            template = "AT <= END if AT else TEST"
            node.test = expression(template, node.test, END=len(self.points), TEST=node.test)
        node.orelse = self.block(node.orelse)

    def _try(self, node: ast.Try) -> list[ast.stmt]:
        ending, node.finalbody = node.finalbody, []
        pending = self._reducer.pending.get(node)
        if ending and pending is None and any(self._around):
            # Its own jumps could overwrite what an outer `finally` has noted.
            pending = self._reducer.temporary(node)
        final = _Final(pending) if pending else None
        self._around += [final] if final else []
        body = self._handlers(node) if node.handlers else self.block(node.body)
        if final is not None:
            self._around.pop()
            parts = {"BODY_END": len(self.points), "BODY": body, "PENDING": pending}
            body = fill(_NOTE_PENDING, node, **parts)
            for jump in sorted(final.jumps):
                action = "return PENDING[1]" if jump == "return" else jump
                template = f"if CALL.jump(PENDING) == {jump!r}: {action}"
                ending += fill(template, ending[-1], PENDING=pending)
        return fill(_FINALLY, node, BODY=body, FINAL=self.block(ending)) if ending else body

    def _handlers(self, node: ast.Try | ast.TryStar) -> list[ast.stmt]:
        waits = awaits(node)
        body, body_end = self.block(node.body), len(self.points)
        for handler in node.handlers:
            handler.body = self.block(handler.body)
        if isinstance(node, ast.Try) and (error := self._reducer.caught.get(node)):
            node.handlers[0].body[:0] = fill("ERROR = CALL.caught()", node, ERROR=error)
            ends = {"BODY_END": body_end, "HANDLER_END": len(self.points)}
            body = fill(_ENTER_HANDLER, node, BODY=body, ERROR=error, **ends)
        elif waits:
            body = fill("if AT <= END: BODY", node, END=body_end, BODY=body)
        node.body, node.orelse = body, self.block(node.orelse)
        return [node]

    def _jump(self, node: ast.Return | ast.Break | ast.Continue) -> list[ast.stmt]:
        """Tell the first `finally` on the way out, which tells the next."""
        around = list(filter(None, self._around)) if isinstance(node, ast.Return) else self._around
        if not around or (final := around[-1]) is None:
            return [node]
        jump = type(node).__name__.lower()
        final.jumps.add(jump)
        value = getattr(node, "value", None) or expression("None", node)
        # The `finally` ends by making the jump again, with its value.
        return fill(f"PENDING = {jump!r}, VALUE\n{jump}", node, PENDING=final.pending, VALUE=value)
