"""Coroutines that run on game time."""

from __future__ import annotations

from collections.abc import Coroutine, Generator
from inspect import iscoroutine, iscoroutinefunction
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from ecsphys.errors import InvalidTypeError

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.gameplay.events import Events
    from ecsphys.gameplay.input import Input
    from ecsphys.world.world import World

T = TypeVar("T")

# Sums of 1/60 miss whole seconds by rounding.
EPSILON = 1e-7


class ScriptContext(Protocol):
    """What a script can wait on."""

    @property
    def time(self) -> float: ...
    @property
    def input(self) -> Input: ...
    @property
    def _events(self) -> Events: ...
    @property
    def world(self) -> World: ...


class Wait(Generic[T]):
    """Something that a script can await. It is asked once a tick whether it is over."""

    result: T = None  # type: ignore[assignment]
    """What awaiting it gives, once it is done."""

    def _begin(self, context: ScriptContext) -> None:
        """Start watching."""

    def _over(self) -> bool:
        raise NotImplementedError

    def _end(self) -> None:
        """Stop watching, whether or not it is over."""

    def __await__(self) -> Generator[Wait[T], None, T]:
        yield self
        return self.result


class Script(Wait[Any]):
    """A running coroutine. Await it for its return value, which is None if it was cancelled."""

    def __init__(
        self, coroutine: Coroutine[Any, Any, Any], context: ScriptContext, owner: Entity | None
    ) -> None:
        if iscoroutinefunction(coroutine):
            raise InvalidTypeError(f"Call the function to make a script: {coroutine.__name__}().")
        if not iscoroutine(coroutine):
            raise InvalidTypeError(f"A script comes from an `async def`, not {coroutine!r}.")
        self.name: str = coroutine.__name__
        self.owner = owner
        self.done = False
        """Whether it has returned, raised or been cancelled."""
        self._coroutine = coroutine
        self._context = context
        self._waiting: Wait[Any] | None = None

    def cancel(self) -> None:
        """Stop it where it waits; its `finally` blocks run. A script may cancel itself."""
        self.done = True
        self._stop_waiting()
        if not self._coroutine.cr_running:
            self._coroutine.close()

    def _over(self) -> bool:
        return self.done

    def _advance(self) -> None:
        """Run to the next `await`, if the present one is over."""
        if self.owner is not None and not self.owner.alive:
            self.cancel()
        if self.done:
            return
        try:
            if self._waiting is None or self._waiting._over():
                self._resume()
        except StopIteration as finish:
            self.result, self.done = finish.value, True
        except BaseException:
            self.cancel()
            raise

    def _resume(self) -> None:
        self._stop_waiting()
        awaited = self._coroutine.send(None)
        if self.done:
            self._coroutine.close()
        elif isinstance(awaited, Wait):
            awaited._begin(self._context)
            self._waiting = awaited
        else:
            raise InvalidTypeError(
                f"Script {self.name} awaited something that is not on game time, such as "
                "asyncio; await ecsphys.wait.seconds(...) and its like."
            )

    def _stop_waiting(self) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting is not None:
            waiting._end()
