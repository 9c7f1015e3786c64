"""The decorator, and the names by which a save finds a script. A name only picks among these."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import update_wrapper
from inspect import isasyncgenfunction, iscoroutinefunction
from types import CellType, CodeType, FunctionType, MethodType
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakValueDictionary

from ecsphys.errors import InvalidTypeError
from ecsphys.gameplay.marked.calls import Call

if TYPE_CHECKING:
    from ecsphys.gameplay.marked.program import Program

F = TypeVar("F", bound=Callable[..., Coroutine[Any, Any, Any]])

Catalogue = dict[tuple[str, str], "MarkedFunction"]
"""The latest script of each module and name."""

MARKED: Catalogue = {}

_programs: WeakValueDictionary[int, Program] = WeakValueDictionary()
_catalogue: ContextVar[Catalogue | None] = ContextVar("catalogue", default=MARKED)


@contextmanager
def listing_in(catalogue: Catalogue | None) -> Iterator[None]:
    """Say where to list the scripts that are defined inside functions, if anywhere."""
    token = _catalogue.set(catalogue)
    try:
        yield
    finally:
        _catalogue.reset(token)


def program_around(code: CodeType) -> Program | None:
    """That of the script in which a lambda or a function is written, if it is in one."""
    return _programs.get(id(code))


def script(function: F) -> F:
    """Mark an `async def`, so that snapshots and saves hold it in the middle of a wait.

    Its variables, its loops and the marked scripts that it awaits go on exactly as they would have.
    Start it with `scene.start`, like any other. It needs its source file.
    """
    if isinstance(function, MarkedFunction):
        return function
    if isinstance(function, staticmethod | classmethod):
        return type(function)(script(function.__func__))
    is_async = iscoroutinefunction(function) or isasyncgenfunction(function)
    if not (isinstance(function, FunctionType) and is_async):
        raise InvalidTypeError(f"@script marks an `async def`, not {function!r}.")
    marked = MarkedFunction(function)
    catalogue = _catalogue.get() if marked.is_nested else MARKED
    if catalogue is not None:
        catalogue[marked.__module__, marked.name] = marked
    marked.listed = catalogue is not None
    return cast(F, marked)


class MarkedFunction:
    """Calling it makes a `Call`. `inspect` takes it for the `async def` that it was."""

    def __init__(self, function: FunctionType, cells: dict[str, CellType] | None = None) -> None:
        """`cells` stand in for some of the enclosing function's."""
        # Only a game that marks a script waits for the compiler to be imported.
        from ecsphys.gameplay.marked.program import program_of

        update_wrapper(self, function)
        self.program = program_of(function)
        _programs.update(dict.fromkeys(map(id, self.program.functions), self.program))
        self.original, self.module = function, function.__globals__
        self.name = function.__qualname__
        self.listed = True
        self.__code__, self.__annotations__ = function.__code__, {}
        self.__defaults__, self.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
        closure = zip(self.__code__.co_freevars, function.__closure__ or (), strict=True)
        self.enclosing = dict(closure, **(cells or {}))
        self._bind = FunctionType(self.program.bind, {}, None, self.__defaults__)
        self._bind.__kwdefaults__ = self.__kwdefaults__

    @property
    def is_nested(self) -> bool:
        """Whether it is defined only once some function has run."""
        return "<locals>" in self.name

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Call:
        cells = [CellType(value) for value in self._bind(*arguments, **keywords)]
        cells += [CellType() for _ in self.program.variables[len(cells) :]]
        return Call(self, tuple(cells))

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str:
        # Pickles and copies refer to it by name, as they do to a function.
        return self.name

    def __repr__(self) -> str:
        return f"<script {self.name}>"
