"""Coroutines that run on game time."""

from __future__ import annotations

from collections.abc import Coroutine
from contextvars import ContextVar
from dataclasses import dataclass, field
from inspect import iscoroutine, iscoroutinefunction
from typing import TYPE_CHECKING, Any

from ecsphys.errors import InvalidTypeError
from ecsphys.gameplay.marked.calls import Call
from ecsphys.gameplay.waitable import Waitable, run_all
from ecsphys.saved_classes import UNSAVED, saved_by_name

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.gameplay.director import Director

directing: ContextVar[Director | None] = ContextVar("directing", default=None)
"""The director of the script that is running now."""


def check_coroutine(coroutine: Coroutine[Any, Any, Any]) -> None:
    if iscoroutinefunction(coroutine):
        raise InvalidTypeError(f"Call the function to make a script: {coroutine.__name__}().")
    if not (iscoroutine(coroutine) or isinstance(coroutine, Call)):
        raise InvalidTypeError(f"A script comes from an `async def`, not {coroutine!r}.")


@saved_by_name
@dataclass(eq=False, init=False, repr=False)
class Script(Waitable[Any]):
    """A running coroutine. Await it for its return value, which is None if it was cancelled."""

    name: str
    owner: Entity | None
    done: bool
    """Whether it has returned, raised or been cancelled."""
    # A component may hold the handle. What it runs is saved apart, by the director.
    _coroutine: Any = field(default=None, metadata=UNSAVED)
    _waiting: Waitable[Any] | None = field(default=None, metadata=UNSAVED)
    _director: Any = field(default=None, metadata=UNSAVED)

    def __init__(self, name: str, coroutine: Any, director: Director, owner: Entity | None) -> None:
        self.name, self.owner, self.done = name, owner, False
        self._coroutine, self._waiting, self._director = coroutine, None, director

    def __repr__(self) -> str:
        place = self.location
        return f"<Script {self.name}, " + ("at {}:{}>".format(*place) if place else "done>")

    @property
    def location(self) -> tuple[str, int] | None:
        """The file and line at which it waits, in the innermost coroutine. None once it is done."""
        place, inner = None, None if self.done else self._coroutine
        while True:
            if isinstance(inner, Call):
                place, inner = (inner.function.__code__.co_filename, inner.line), inner.awaiting
            elif iscoroutine(inner) and (frame := inner.cr_frame) is not None:
                place, inner = (frame.f_code.co_filename, frame.f_lineno), inner.cr_await
            else:
                return place

    def cancel(self) -> None:
        """Stop it where it waits; its `finally` blocks run. A script may cancel itself."""
        self.done = True
        if not self._is_running():
            run_all([self._stop_waiting, self._close])

    def _is_running(self) -> bool:
        return bool(getattr(self._coroutine, "cr_running", False))

    def _over(self, director: Director) -> bool:
        return self.done

    def _advance(self) -> None:
        """Run to the next `await`, if the present one is over."""
        if self.owner is not None and not self.owner.alive:
            self.cancel()
        if self.done:
            return
        try:
            over, error = True, None
            if self._waiting is not None:
                try:
                    over = self._waiting._over(self._director)
                except Exception as raised:
                    error = raised
            while over and not self.done:
                error = self._resume(error)
                over = error is not None
        except StopIteration as finish:
            self.result, self.done, self._coroutine = finish.value, True, None
        except BaseException:
            self.cancel()
            raise

    def _resume(self, error: Exception | None) -> Exception | None:
        """What a wait raises is raised at its `await`. Returns that of the next, as it begins."""
        self._stop_waiting()
        if self.done:
            return None
        token = directing.set(self._director)
        try:
            awaited = self._coroutine.send(None) if error is None else self._coroutine.throw(error)
        finally:
            directing.reset(token)
        if self.done:
            self._close()
            return None
        if not isinstance(awaited, Waitable):
            raise InvalidTypeError(
                f"Script {self.name} awaited something that is not on game time, such as "
                "asyncio; await ecsphys.wait.seconds(...) and its like."
            )
        try:
            awaited._begin(self._director)
        except Exception as raised:
            return raised
        self._waiting = awaited
        if self.done:
            self._stop_waiting()
        return None

    def _stop_waiting(self) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting is not None:
            waiting._end(self._director)

    def _close(self) -> None:
        coroutine, self._coroutine = self._coroutine, None
        if coroutine is not None:
            coroutine.close()
