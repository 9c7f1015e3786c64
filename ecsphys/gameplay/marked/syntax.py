"""Templates for generated code. It takes the place of the author's line that it stands for."""

import ast
from functools import cache
from typing import Any

from ecsphys.gameplay.marked.source import own_nodes

# No Python program can spell these, so they never meet the author's names.
CALL, AT = ".call", ".at"

_WAITING = (ast.Await, ast.AsyncFor, ast.AsyncWith)
_LOCATION = ("lineno", "col_offset", "end_lineno", "end_col_offset")


class Refusal(Exception):
    """Some code cannot be resumed."""

    def __init__(self, node: ast.AST, reason: str) -> None:
        self.line: int = node.lineno  # type: ignore[attr-defined]
        self.reason = reason


def awaits(*nodes: ast.AST | None) -> bool:
    """Whether any of some code may wait."""
    return any(
        type(each) in _WAITING or (type(each) is ast.comprehension and each.is_async)
        for node in nodes
        if node is not None
        for each in own_nodes(node)
    )


def fill(template: str, place: ast.AST, **parts: Any) -> list[Any]:
    """The statements of a template, whose names in capitals are replaced by parts.

    A part is a variable's name, a number, an expression or a list of statements. `CALL` is always
    the running `Call`, and `AT` the `await` that it is looking for.
    """
    where = {name: getattr(place, name) for name in _LOCATION}
    filled: list[Any] = _filled(_parsed(template), where, {"CALL": CALL, "AT": AT, **parts})
    return filled


def expression(template: str, place: ast.AST, **parts: Any) -> ast.expr:
    value: ast.expr = fill(template, place, **parts)[0].value
    return value


@cache
def _parsed(template: str) -> list[ast.stmt]:
    return ast.parse(template).body


def _filled(node: Any, where: dict[str, int], parts: dict[str, Any]) -> Any:
    """A copy of some of a template, with the parts put in."""
    match node:
        case list():
            copies = (_filled(each, where, parts) for each in node)
            return [one for each in copies for one in (each if type(each) is list else [each])]
        case ast.Expr(value=ast.Name(id=name)) if type(parts.get(name)) is list:
            return parts[name] or ast.Pass(**where)
        case ast.Name(id=name) if name in parts:
            if isinstance(part := parts[name], str):
                return ast.Name(part, node.ctx, **where)
            return ast.Constant(part, None, **where) if isinstance(part, int) else part
        case ast.AST():
            fields = {name: _filled(each, where, parts) for name, each in ast.iter_fields(node)}
            return type(node)(**fields, **(where if hasattr(node, "lineno") else {}))
    return node
