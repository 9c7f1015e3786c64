"""A function as the compiler reads it: its syntax tree, its variables and the names around it."""

import ast
import builtins
import linecache
from collections import Counter
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from ecsphys.compiler.kinds import Refusal


class Source(NamedTuple):
    parameters: ast.arguments
    body: list[ast.stmt]
    assignments: Counter[str]
    """How many places assign each local variable."""


class Place(NamedTuple):
    function: Any
    line: int

    def __str__(self) -> str:
        code = self.function.__code__
        where = f'  File "{code.co_filename}", line {self.line}, in {code.co_qualname}'
        text = linecache.getline(code.co_filename, self.line, self.function.__globals__).strip()
        return f"{where}\n    {text}" if text else where


def start_of(function: FunctionType) -> Place:
    return Place(function, function.__code__.co_firstlineno)


def is_ours(owner: Any) -> bool:
    """Whether a function or a class is the engine's own."""
    return str(owner.__module__).startswith("ecsphys.")


_sources: dict[tuple[str, CodeType], Source] = {}


def source_of(function: FunctionType) -> Source:
    code = function.__code__
    if (key := (code.co_filename, code)) not in _sources:
        linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename, function.__globals__))
        if code.co_name == "<lambda>":
            raise Refusal("A lambda cannot be compiled; write it with def.")
        if not text:
            raise Refusal(
                f"{code.co_qualname} is compiled from its source, and {code.co_filename} has none."
                " Define it in a .py file, and ship that file."
            )
        if (tree := _definitions(text).get((code.co_name, code.co_firstlineno))) is None:
            raise Refusal(
                f"{code.co_qualname} is not a plain def at line {code.co_firstlineno} of"
                f" {code.co_filename}. If that file has changed, start the program again."
            )
        names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
        assigned = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
        assigned.update(each.arg for each in ast.walk(tree.args) if isinstance(each, ast.arg))
        _sources[key] = Source(tree.args, tree.body, assigned)
    return _sources[key]


@lru_cache(maxsize=16)
def _definitions(text: str) -> dict[tuple[str, int], ast.FunctionDef]:
    try:
        nodes = ast.walk(ast.parse(text))
    except SyntaxError:
        return {}
    return {
        (node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])): node
        for node in nodes
        if isinstance(node, ast.FunctionDef)
    }


def outer_name(function: FunctionType, name: str) -> Any:
    """What a name that is not local stands for."""
    free = function.__code__.co_freevars
    try:
        if function.__closure__ and name in free:
            return function.__closure__[free.index(name)].cell_contents
        return function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]
    except (KeyError, ValueError):
        raise Refusal(f"The name {name!r} is not defined.") from None
