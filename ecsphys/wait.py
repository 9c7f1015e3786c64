"""What a script can await. Each ends between two physics steps, never inside one."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ecsphys import checks
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.gameplay.events import event_type
from ecsphys.gameplay.scripts import EPSILON, Script, Surroundings, Wait

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity

__all__ = ["contact", "event", "first", "press", "seconds", "tick", "until"]

T = TypeVar("T")


def seconds(delay: float) -> Awaitable[None]:
    """Wait this long in game time, and at least until the next tick."""
    return _Delay(checks.non_negative(delay, "delay"))


def tick() -> Awaitable[None]:
    """Wait for the next tick."""
    return _Delay(0.0)


def until(condition: Callable[[], T]) -> Awaitable[T]:
    """Wait until the function, called once a tick, returns a true value. Gives that value."""
    if not callable(condition):
        raise InvalidTypeError(f"until() takes a function, such as a lambda, not {condition!r}.")
    return _Until(condition)


def press(name: str) -> Awaitable[None]:
    """Wait for the next press of an action or key."""
    return _Press(name)


def event(kind: type[T]) -> Awaitable[T]:
    """Wait for the next event of this class. Gives the event."""
    checked = event_type(kind)
    return _Call(lambda around, hear: around._events.listen(checked, hear))


def contact(*filters: Any) -> Awaitable[tuple[Entity, Entity, Any]]:
    """Wait for a contact to begin, filtered as in `world.on_begin`.

    Gives `(first, second, contact)`.
    """
    return _Call(lambda around, hear: around.world.on_begin(*filters)(lambda *found: hear(found)))


def first(**options: Awaitable[Any]) -> Awaitable[tuple[str, Any]]:
    """Wait for the first of several things. Gives its keyword and its result.

    In a tie the earlier keyword wins. Coroutines that lose are cancelled.
    """
    if not options:
        raise InvalidValueError("first() needs something to wait for, as in first(late=...).")
    return _First(options)


class _Delay(Wait[None]):
    def __init__(self, delay: float) -> None:
        self._delay = delay

    def _begin(self, around: Surroundings) -> None:
        self._around = around
        self._deadline = around.time + max(self._delay - EPSILON, EPSILON)

    def _over(self) -> bool:
        return self._around.time >= self._deadline


class _Until(Wait[T]):
    def __init__(self, condition: Callable[[], T]) -> None:
        self._condition = condition

    def _over(self) -> bool:
        self.result = self._condition()
        return bool(self.result)


class _Press(Wait[None]):
    def __init__(self, name: str) -> None:
        self._name = name

    def _begin(self, around: Surroundings) -> None:
        around.input.keys(self._name)
        self._input, self._since = around.input, around.input.tick

    def _over(self) -> bool:
        # The press that started the script is not the next one.
        return self._input.tick > self._since and self._input.pressed(self._name)


class _Call(Wait[Any]):
    """Waits for a callback."""

    def __init__(self, subscribe: Callable[[Surroundings, Callable[[Any], None]], Any]) -> None:
        self._subscribe = subscribe

    def _begin(self, around: Surroundings) -> None:
        self._heard = False
        self._subscription = self._subscribe(around, self._hear)

    def _hear(self, value: Any) -> None:
        if not self._heard:
            self._heard, self.result = True, value

    def _over(self) -> bool:
        return self._heard

    def _end(self) -> None:
        self._subscription.cancel()


class _First(Wait[tuple[str, Any]]):
    def __init__(self, options: dict[str, Awaitable[Any]]) -> None:
        self._options = options

    def _begin(self, around: Surroundings) -> None:
        self._racers: dict[str, Script] = {}
        try:
            for name, option in self._options.items():
                self._racers[name] = Script(_outcome(option), around, None)
                self._racers[name]._advance()
        except BaseException:
            self._end()
            raise

    def _over(self) -> bool:
        for name, racer in self._racers.items():
            racer._advance()
            if racer.done:
                self.result = name, racer.result
                return True
        return False

    def _end(self) -> None:
        for racer in self._racers.values():
            racer.cancel()


async def _outcome(option: Awaitable[T]) -> T:
    if not isinstance(option, Awaitable):
        raise InvalidTypeError(f"first() takes things that can be awaited, not {option!r}.")
    return await option
