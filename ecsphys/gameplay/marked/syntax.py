"""Templates for generated code. It takes the place of the author's line that it stands for."""

import ast
from typing import Any

from ecsphys.gameplay.marked.source import own_nodes

# No Python program can spell these, so they never meet the author's names.
CALL, AT = ".call", ".at"


class Refusal(Exception):
    """Some code cannot be resumed."""

    def __init__(self, node: ast.AST, reason: str) -> None:
        self.line: int = node.lineno  # type: ignore[attr-defined]
        self.reason = reason


def awaits(*nodes: ast.AST | None) -> bool:
    """Whether any of some code may wait."""
    return any(
        isinstance(each, ast.Await | ast.AsyncFor | ast.AsyncWith)
        or (isinstance(each, ast.comprehension) and each.is_async)
        for node in nodes
        if node is not None
        for each in own_nodes(node)
    )


def fill(template: str, place: ast.AST, **parts: Any) -> list[Any]:
    """The statements of a template, whose names in capitals are replaced by parts.

    A part is a variable's name, a number, an expression or a list of statements. `CALL` is always
    the running `Call`, and `AT` the `await` that it is looking for.
    """
    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    filled: ast.Module = _Filler({"CALL": CALL, "AT": AT, **parts}).visit(tree)
    return filled.body


def expression(template: str, place: ast.AST, **parts: Any) -> ast.expr:
    value: ast.expr = fill(template, place, **parts)[0].value
    return value


class _Filler(ast.NodeTransformer):
    def __init__(self, parts: dict[str, Any]) -> None:
        self.parts = parts

    def visit_Expr(self, node: ast.Expr) -> Any:
        part = self.parts.get(node.value.id) if isinstance(node.value, ast.Name) else None
        if isinstance(part, list):
            return part or ast.copy_location(ast.Pass(), node)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> Any:
        part = self.parts.get(node.id, node)
        if isinstance(part, str):
            return ast.copy_location(ast.Name(part, node.ctx), node)
        if isinstance(part, int):
            return ast.copy_location(ast.Constant(part), node)
        return part
