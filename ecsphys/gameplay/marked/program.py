"""A marked function, compiled."""

import __future__

import ast
import inspect
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from ecsphys.errors import InvalidValueError
from ecsphys.gameplay.marked import source
from ecsphys.gameplay.marked.iterators import ITERTOOLS
from ecsphys.gameplay.marked.reentry import Point, Reentry
from ecsphys.gameplay.marked.statements import Reducer
from ecsphys.gameplay.marked.syntax import AT, CALL, Refusal, expression, fill

REVISION = 1
"""Saves hold the numbers of awaits and of temporaries. Raise this if either would change."""

_SCOPE = """
class Owner:
    def bind(): return ()
    def outer():
        def step(call, at): BODY
"""


@dataclass(frozen=True, eq=False)
class Program:
    bind: CodeType
    """Takes the script's arguments, and returns them in the order of `variables`."""
    step: CodeType
    """Takes a `Call` and the number of an await, and runs from there to the next wait."""
    variables: tuple[str, ...]
    """The arguments, the other locals, and the temporaries."""
    temporaries: dict[str, int]
    points: tuple[Point, ...]
    dead: tuple[tuple[int, ...], ...]
    """For each point, the indices of the temporaries that mean nothing there."""
    enclosing: tuple[str, ...]
    """The variables that it shares with an enclosing function."""
    nonlocals: tuple[str, ...]
    """Those of them that it assigns to."""
    functions: tuple[CodeType, ...]
    """The lambdas and functions inside it, in the order of the source."""
    names: frozenset[str]
    """The globals and the enclosing variables that it mentions."""
    attributes: frozenset[str]
    fingerprint: str
    private: bool
    """Whether nothing but its own running can assign to its variables."""


def program_of(function: FunctionType) -> Program:
    """Compiled once, however often a scene's function defines it."""
    code = function.__code__
    kept = _programs(code, code.co_filename)
    if not kept:
        try:
            kept.append(_compile(code, *source.find(code, function.__globals__)))
        except Refusal as refusal:
            raise InvalidValueError(
                f"The script {code.co_qualname} cannot be resumed: line {refusal.line} of "
                f"{code.co_filename} has {refusal.reason}."
            ) from None
    return kept[0]


@lru_cache(maxsize=1024)
def _programs(code: CodeType, file: str) -> list[Program]:
    return []


def _compile(code: CodeType, tree: ast.AsyncFunctionDef, owner: str | None) -> Program:
    for statement in tree.body:
        for node in source.own_nodes(statement):
            if isinstance(node, ast.Yield):
                raise Refusal(node, "a `yield`; emit events, and loop over wait.events()")
    fingerprint = f"{REVISION}-{source.fingerprint(tree)}"
    given = tree.args
    parameters = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    arguments = [each.arg for each in parameters if each is not None]
    nonlocals = source.declared_names(tree.body, ast.Nonlocal)
    globals_ = source.declared_names(tree.body, ast.Global)
    assigned = source.assigned_names(tree.body)
    own = [name for name in dict.fromkeys(arguments + assigned) if name not in nonlocals + globals_]
    nodes = [node for statement in tree.body for node in ast.walk(statement)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}.difference(own)
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    lazy = [each for node in nodes if isinstance(node, ast.GeneratorExp) for each in ast.walk(node)]
    private = ast.Nonlocal not in map(type, nodes) and ast.NamedExpr not in map(type, lazy)

    tidier = _Tidier(arguments[0] if arguments and "__class__" in code.co_freevars else None)
    reducer = Reducer(set(own))
    reentry = Reentry(reducer)
    body = reentry.block(reducer.statements([tidier.visit(each) for each in tree.body]))
    variables = (*(source.mangled(name, owner) for name in own), *reducer.temporaries)
    shared = [*variables, *code.co_freevars]
    body[:0] = [ast.Nonlocal(shared)] * bool(shared) + [ast.Global(globals_)] * bool(globals_)

    bind, step = _assemble(code, tree, owner, arguments, shared, body)
    return Program(
        bind,
        step,
        variables,
        reducer.temporaries,
        tuple(reentry.points),
        tuple(
            tuple(variables.index(name) for name in reducer.temporaries if name not in point.needed)
            for point in reentry.points
        ),
        code.co_freevars,
        tuple(source.mangled(name, owner) for name in nonlocals),
        tuple(sorted(filter(_is_function, _codes_inside(step)), key=_end_of)),
        frozenset(source.mangled(name, owner) for name in names),
        frozenset(source.mangled(name, owner) for name in attributes),
        fingerprint,
        private,
    )


def _assemble(
    code: CodeType,
    tree: ast.AsyncFunctionDef,
    owner: str | None,
    arguments: list[str],
    shared: list[str],
    body: list[ast.stmt],
) -> tuple[CodeType, CodeType]:
    """Compile the body inside a function that owns its variables, which makes them cells."""
    (scope,) = fill(_SCOPE, tree, BODY=body)
    bind, outer = scope.body
    # Only a class's name decides how private names are mangled, and this one mangles none.
    scope.name = owner or "_"
    bind.args = tree.args
    bind.body[0].value.elts = [ast.Name(name, ast.Load()) for name in arguments]
    outer.args.args = [ast.arg(name) for name in shared]
    outer.body[0].name, outer.body[0].args.args = ".step", [ast.arg(CALL), ast.arg(AT)]
    module = ast.fix_missing_locations(ast.Module([scope], []))
    flags = code.co_flags & __future__.annotations.compiler_flag
    with warnings.catch_warnings():
        # The author has had those of the source, and a wait in a `finally` is a `return` there.
        warnings.simplefilter("ignore", SyntaxWarning)
        compiled = compile(module, code.co_filename, "exec", flags, dont_inherit=True)
    made = {each.co_name: each for each in reversed(list(_codes_inside(compiled)))}
    names: dict[str, Any] = {"co_name": code.co_name, "co_qualname": code.co_qualname}
    return made["bind"].replace(**names), made[".step"].replace(**names)


def _codes_inside(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes_inside(constant)


def _is_function(code: CodeType) -> bool:
    """Whether the author wrote it. Each version of Python makes others of its own."""
    written = code.co_name.isidentifier() and code.co_name != "__annotate__"
    return bool(code.co_flags & inspect.CO_NEWLOCALS) and (written or code.co_name == "<lambda>")


def _end_of(code: CodeType) -> tuple[int, int]:
    return max((line or 0, column or 0) for _, line, _, column in code.co_positions())


class _Tidier(ast.NodeTransformer):
    """Rewrites what would not work once the locals are another function's cells."""

    def __init__(self, first_argument: str | None) -> None:
        self.first_argument = first_argument

    def visit(self, node: Any) -> Any:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda() | ast.ClassDef():
                return node
            case ast.Global() | ast.Nonlocal() | ast.AnnAssign(value=None):
                return fill("pass", node)[0]
            case ast.AnnAssign():
                (node,) = fill("TARGET = VALUE", node, TARGET=node.target, VALUE=node.value)
            case ast.Call(func=ast.Name(id="super"), args=[]) if self.first_argument:
                return expression("super(__class__, SELF)", node, SELF=self.first_argument)
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in ITERTOOLS:
                self.generic_visit(node)
                node.func = expression("CALL.resumable(MAKER)", node.func, MAKER=node.func)
                return node
        return self.generic_visit(node)
