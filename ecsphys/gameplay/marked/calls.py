"""A marked script that has been called. To whatever drives it, it is a coroutine."""

from __future__ import annotations

import sys
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterator
from dataclasses import dataclass
from inspect import isawaitable
from types import CellType, FunctionType
from typing import TYPE_CHECKING, Any

from ecsphys.gameplay.marked.iterators import resumable
from ecsphys.gameplay.waitable import Waitable
from ecsphys.saved_classes import saved_by_name

if TYPE_CHECKING:
    from ecsphys.gameplay.marked.functions import MarkedFunction

UNSTARTED, FINISHED = 0, -1
_END = object()


@saved_by_name
@dataclass(eq=False)
class Awaiting:
    """Does what a wait's `__await__` does, as data."""

    wait: Waitable[Any]
    begun: bool = False

    def send(self, value: None) -> Waitable[Any]:
        if self.begun:
            raise StopIteration(self.wait.result)
        self.begun = True
        return self.wait

    def throw(self, error: BaseException) -> None:
        raise error

    def close(self) -> None:
        """The script that drives it ends the wait."""


def driver_of(awaited: Awaitable[Any]) -> Any:
    """What to `send` to until something is done."""
    if isinstance(awaited, Waitable):
        return Awaiting(awaited)
    if not isawaitable(awaited):
        raise TypeError(f"object {type(awaited).__name__} can't be used in 'await' expression")
    return awaited if isinstance(awaited, Coroutine | Generator) else awaited.__await__()


class Call(Coroutine[Any, Any, Any]):
    """Its state is `cells`, `point` and `awaiting`."""

    cr_running = False

    def __init__(self, function: MarkedFunction, cells: tuple[CellType, ...]) -> None:
        self.function, self.cells = function, cells
        self.__name__ = function.__code__.co_name
        self.point = UNSTARTED
        """The number of the await at which it waits."""
        self.awaiting: Any = None
        self.frame: Any = None
        """What a snapshot last noted, until it runs again."""
        program = function.program
        named = dict(zip(program.variables, cells, strict=True), **function.enclosing)
        closure = tuple(map(named.__getitem__, program.step.co_freevars))
        self._step = FunctionType(program.step, function.module, closure=closure)
        self._value: Any = None
        self._thrown: BaseException | None = None
        self._history: tuple[Any, Any] | None = None

    def __repr__(self) -> str:
        return f"<call of the script {self.function.name}>"

    @property
    def line(self) -> int:
        """Where it waits."""
        if self.point > 0:
            return self.function.program.points[self.point - 1].line
        return self.function.__code__.co_firstlineno

    def describe(self, variable: str) -> str:
        """What an error calls one of its variables."""
        function = self.function
        if (line := function.program.temporaries.get(variable)) is not None:
            what = f"a value that line {line} is using"
        else:
            what = f"the variable `{variable}`"
        return f"{what} in the script {function.name} ({function.__code__.co_filename}:{self.line})"

    def __await__(self) -> Generator[Any, None, Any]:
        return self

    def __iter__(self) -> Call:
        return self

    def __next__(self) -> Any:
        return self.send(None)

    def send(self, value: None) -> Any:
        if self.cr_running:
            raise ValueError("coroutine already executing")
        if self.point == FINISHED:
            raise RuntimeError("cannot reuse already awaited coroutine")
        at, self.point, self.cr_running = self.point, FINISHED, True
        self.frame = None
        try:
            result = self._step(self, at)
        except StopIteration as error:
            raise RuntimeError("coroutine raised StopIteration") from error
        finally:
            self.cr_running = False
        if self.point == FINISHED:
            raise StopIteration(result)
        for index in self.function.program.dead[self.point - 1]:
            self.cells[index].cell_contents = None
        return self.take()

    def throw(self, error: Any, value: Any = None, traceback: Any = None, /) -> Any:
        if not isinstance(error, BaseException):
            error = value if isinstance(value, BaseException) else error()
        if self.point in (UNSTARTED, FINISHED):
            self.point, self.frame = FINISHED, None
            raise error
        self._thrown = error
        return self.send(None)

    def close(self) -> None:
        try:
            self.throw(GeneratorExit())
        except (GeneratorExit, StopIteration):
            return
        raise RuntimeError("coroutine ignored GeneratorExit")

    # The rest is for the rewritten code, which can rely on no name of its own.

    Exhausted = StopAsyncIteration
    iterate = staticmethod(iter)
    matches = staticmethod(isinstance)
    exc_info = staticmethod(sys.exc_info)
    resumable = staticmethod(resumable)

    def begin(self, awaited: Awaitable[Any]) -> None:
        self.awaiting = driver_of(awaited)

    def must_wait(self, point: int) -> bool:
        """Drive what is awaited. `take` then gives what it waits for, or else its result."""
        driver, self.awaiting = self.awaiting, None
        thrown, self._thrown = self._thrown, None
        try:
            if thrown is None:
                self._value = driver.send(None) if hasattr(driver, "send") else next(driver)
            elif hasattr(driver, "throw") and not isinstance(thrown, GeneratorExit):
                self._value = driver.throw(thrown)
            else:
                getattr(driver, "close", lambda: None)()
                raise thrown
        except StopIteration as finish:
            self._value = finish.value
            return False
        self.point, self.awaiting = point, driver
        return True

    def has_next(self, iterator: Iterator[Any]) -> bool:
        self._value = next(iterator, _END)
        return self._value is not _END

    def take(self) -> Any:
        value, self._value = self._value, None
        return value

    def raise_again(self, pending: Any) -> None:
        """Make an exception the one that is being handled. A pending jump needs nothing."""
        if isinstance(pending, BaseException):
            self._history = pending.__traceback__, pending.__context__
            raise pending

    def caught(self) -> BaseException:
        """The exception that is being handled, with no trace of having been raised again."""
        error = sys.exception()
        assert error is not None
        if self._history is not None:
            (error.__traceback__, error.__context__), self._history = self._history, None
        return error

    @staticmethod
    def jump(pending: Any) -> str | None:
        return pending[0] if isinstance(pending, tuple) else None

    @staticmethod
    def special(thing: Any, name: str) -> Callable[..., Any]:
        if not hasattr(type(thing), name):
            raise TypeError(f"{type(thing).__name__!r} object has no {name} method")
        return getattr(thing, name)  # type: ignore[no-any-return]
