"""What a script can await. Each ends between two physics steps, never inside one."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ecsphys import checks
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.gameplay import waits
from ecsphys.gameplay.events import event_type

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity

__all__ = ["contact", "event", "first", "press", "seconds", "tick", "until"]

T = TypeVar("T")


def seconds(delay: float) -> Awaitable[None]:
    """Wait this long in game time, and at least until the next tick."""
    return waits.Delay(checks.non_negative(delay, "delay"))


def tick() -> Awaitable[None]:
    """Wait for the next tick."""
    return waits.Delay(0.0)


def until(condition: Callable[[], T]) -> Awaitable[T]:
    """Wait until the function, called once a tick, returns a true value. Gives that value."""
    if not callable(condition):
        raise InvalidTypeError(f"until() takes a function, such as a lambda, not {condition!r}.")
    return waits.Until(condition)


def press(name: str) -> Awaitable[None]:
    """Wait for the next press of an action or key."""
    return waits.NextPress(name)


def event(kind: type[T]) -> Awaitable[T]:
    """Wait for the next event of this class. Gives the event."""
    return waits.NextEvent(event_type(kind))


def contact(*filters: Any) -> Awaitable[tuple[Entity, Entity, Any]]:
    """Wait for a contact to begin, filtered as in `world.on_begin`.

    Gives `(first, second, contact)`.
    """
    return waits.NextContact(filters)


def first(**options: Awaitable[Any]) -> Awaitable[tuple[str, Any]]:
    """Wait for the first of several things. Gives its keyword and its result.

    In a tie the earlier keyword wins. Coroutines that lose are cancelled.
    """
    if not options:
        raise InvalidValueError("first() needs something to wait for, as in first(late=...).")
    return waits.First(options)
