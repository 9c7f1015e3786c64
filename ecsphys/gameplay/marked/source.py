"""What a function's source says: its syntax tree, its variables and its fingerprint."""

import ast
import hashlib
import linecache
import sys
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from types import CodeType
from typing import Any

from ecsphys.errors import InvalidValueError

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_SCOPES = (*FUNCTIONS, ast.ClassDef)

# These do not change what a script does.
_COMMENTARY = frozenset({"annotation", "returns", "type_comment", "type_params", "kind"})


def find(code: CodeType, module: dict[str, Any]) -> tuple[ast.AsyncFunctionDef, str | None]:
    """A function's own copy of its tree, and the name of the class around it."""
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename, module))
    if not text:
        way_out = (
            "Ship the game's .py files with it, as `ecsphys ship` does."
            if getattr(sys, "frozen", False)
            else "Define it in a .py file, not at a prompt or in exec(), and keep that file."
        )
        raise InvalidValueError(
            f"@script rewrites {code.co_qualname} from its source, and {code.co_filename} has "
            f"none. {way_out}"
        )
    found = _coroutines(text).get((code.co_name, code.co_firstlineno))
    if found is None:
        raise InvalidValueError(
            f"{code.co_qualname} is no longer at line {code.co_firstlineno} of "
            f"{code.co_filename}, which has changed since it was imported. Start the game again."
        )
    return deepcopy(found[0]), found[1]


@lru_cache(maxsize=4)
def _coroutines(text: str) -> dict[tuple[str, int], tuple[ast.AsyncFunctionDef, str | None]]:
    found = {}
    try:
        waiting: list[tuple[ast.AST, str | None]] = [(ast.parse(text), None)]
    except SyntaxError:
        return {}
    while waiting:
        node, owner = waiting.pop()
        if isinstance(node, ast.AsyncFunctionDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found[node.name, first] = node, owner
        owner = node.name if isinstance(node, ast.ClassDef) else owner
        inside = ast.iter_child_nodes(node)
        waiting += [(each, owner) for each in inside if not isinstance(each, ast.expr)]
    return found


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A node and those under it, but for the bodies of functions and classes."""
    waiting: list[Any] = [node]
    while waiting:
        if type(each := waiting.pop()) is list:
            waiting += reversed(each)
        elif isinstance(each, ast.AST):
            yield each
            hidden = "body" if isinstance(each, _SCOPES) else None
            waiting += [getattr(each, name, None) for name in each._fields[::-1] if name != hidden]


def assigned_names(body: list[ast.stmt]) -> list[str]:
    """The names that some statements bind in their own scope."""
    nodes = [node for statement in body for node in own_nodes(statement)]
    loops = (node.target for node in nodes if isinstance(node, ast.comprehension))
    inner = {name for target in loops for name in ast.walk(target)}
    names: list[str | None] = []
    for node in nodes:
        match node:
            case ast.Name(ctx=ast.Store() | ast.Del()) if node not in inner:
                names.append(node.id)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.append(node.name)
            case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
                names.append(node.name)
            case ast.MatchMapping():
                names.append(node.rest)
            case ast.alias():
                names.append(node.asname or node.name.partition(".")[0])
    return list(dict.fromkeys(filter(None, names)))


def declared_names(body: list[ast.stmt], kind: type[ast.Global | ast.Nonlocal]) -> list[str]:
    nodes = (node for statement in body for node in own_nodes(statement))
    return [name for node in nodes if isinstance(node, kind) for name in node.names]


def mangled(name: str, owner: str | None) -> str:
    """What Python calls a variable inside a class."""
    private = name.startswith("__") and not name.endswith("__")
    return f"_{owner.lstrip('_')}{name}" if private and owner and owner.strip("_") else name


def fingerprint(tree: ast.AsyncFunctionDef) -> str:
    """A digest of the code, without its layout, comments, docstrings and annotations.

    It is the same in every version of Python, which that of `ast.dump` is not.
    """
    return hashlib.sha256(_spelt([tree.args, *tree.body]).encode()).hexdigest()[:16]


def _spelt(value: Any) -> str:
    match value:
        case ast.Expr(value=ast.Constant(value=str())):
            return ""
        case ast.Constant():
            return ascii(value.value)
        case ast.JoinedStr():
            # Some versions put empty strings among the parts.
            return "f" + _spelt([each for each in value.values if getattr(each, "value", 0) != ""])
        case list():
            return f"[{','.join(filter(None, map(_spelt, value)))}]"
        case ast.AST():
            fields = sorted(ast.iter_fields(value))
            parts = [f"{k}={_spelt(v)}" for k, v in fields if v and k not in _COMMENTARY]
            return f"{type(value).__name__}({','.join(parts)})"
    return ascii(value)
