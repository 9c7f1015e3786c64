"""What a script can await. Each ends between two physics steps, never inside one."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ecsphys import checks
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.gameplay import waits
from ecsphys.gameplay.events import event_type
from ecsphys.gameplay.scripts import directing
from ecsphys.gameplay.streams import Stream

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity

__all__ = [
    "all",
    "contact",
    "contact_end",
    "event",
    "events",
    "first",
    "hit",
    "joint_broken",
    "press",
    "seconds",
    "tick",
    "until",
]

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


def events(kind: type[T]) -> AsyncIterator[T]:
    """Every event of this class from now on, for `async for`.

    None is lost: those that come together, or while the loop's body waits, are kept in order.
    """
    stream: Stream[T] = Stream(event_type(kind))
    if (director := directing.get()) is not None:
        stream.open(director)
    return stream


def contact(*filters: Any) -> Awaitable[tuple[Entity, Entity, Any]]:
    """Wait for a contact to begin, filtered as in `world.on_begin`.

    Gives `(first, second, contact)`.
    """
    return waits.NextInWorld("begin", filters)


def contact_end(*filters: Any) -> Awaitable[tuple[Entity, Entity, Any]]:
    """Like `contact`, for one that ends. Either entity may have been despawned."""
    return waits.NextInWorld("end", filters)


def hit(*filters: Any, min_speed: float = 1.0) -> Awaitable[tuple[Entity, Entity, Any]]:
    """Like `contact`, for an approach of `min_speed` or more, as in `world.on_hit`."""
    return waits.NextInWorld("hit", filters, checks.non_negative(min_speed, "min_speed"))


def joint_broken(filter: Any = None) -> Awaitable[Entity]:
    """Wait for a joint to break, filtered as in `world.on_joint_broken`. Gives its entity."""
    return waits.NextInWorld("joint_broken", (filter,))


def first(**options: Awaitable[Any]) -> Awaitable[tuple[str, Any]]:
    """Wait for the first of several things. Gives its keyword and its result.

    In a tie the earlier keyword wins. Coroutines that lose are cancelled.
    """
    if not options:
        raise InvalidValueError("first() needs something to wait for, as in first(late=...).")
    waits.check_awaitables("first", *options.values())
    return waits.First(options)


def all(*awaitables: Awaitable[Any]) -> Awaitable[tuple[Any, ...]]:
    """Wait for several things, which run side by side. Gives their results in order.

    If one raises, the other coroutines are cancelled.
    """
    waits.check_awaitables("all", *awaitables)
    return waits.All(dict(enumerate(awaitables)))
