"""Filtered listeners.

Each type or tag in a filter gets a bit, each fixture carries the bits that it matches, and the
kernels report only pairs whose bits fit. Python then checks the filters exactly, so bits may be
shared once they run out.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from itertools import count
from operator import attrgetter
from typing import Any

from ecsphys.bridge.contact_events import rewatch
from ecsphys.components.binding import WATCHED, Physics
from ecsphys.components.fixture import Fixture
from ecsphys.ecs.entity import Entity
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.hooks.events import Contact
from ecsphys.storage.contacts import HIT, PRE_SOLVE, TOPICS
from ecsphys.storage.state import MARKS

Pattern = type | str | Entity
Handler = Callable[[Entity, Entity, Contact], Any]

ANYTHING = 1
_ORDER = attrgetter("order")


class Subscription:
    """Something that a world or a scene calls until `cancel()`. Calling it calls the handler."""

    def __init__(self, handler: Callable[..., Any] | None, cancel: Callable[[Any], None]) -> None:
        self.__wrapped__, self._cancel = handler, cancel
        self.active = True

    def cancel(self) -> None:
        """Stop listening. Safe twice, and inside the handler."""
        if self.active:
            self.active = False
            self._cancel(self)

    def __call__(self, *args: Any) -> Any:
        return self.__wrapped__ and self.__wrapped__(*args)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of a world has none of its listeners.
        return Subscription, (None, None), {"active": False}


class Listener(Subscription):
    handler: Handler
    topic: int
    filters: tuple[Pattern | None, ...]
    once: bool
    min_speed: float
    order: int


def _matches(pattern: Pattern, entity: Entity, fixture: Fixture) -> bool:
    if pattern is entity or pattern in (entity._components or entity._visible()):
        return True
    tag = fixture._options.tag
    return tag is not None and tag == pattern


class Listeners:
    def __init__(self, physics: Physics) -> None:
        self.physics = physics
        # One that filters on an entity is kept on that entity, and so goes when it does.
        self.general: list[tuple[Listener, ...]] = [()] * TOPICS
        self._pairs: list[dict[tuple[int, int], int]] = [{} for _ in range(TOPICS)]
        self._hit_speeds: dict[float, int] = {}
        self._unfiltered: set[int] = set()
        self.wants = [False] * TOPICS  # as the kernels have it, but quicker to read
        self._orders = count()
        self._on_entities = False  # whether any listener ever was

    def check(self, filters: tuple[Any, ...]) -> None:
        if len(filters) > 2:
            raise InvalidValueError(
                f"A contact has two sides, but {len(filters)} filters were given."
            )
        for pattern in filters:
            if isinstance(pattern, Entity):
                pattern._readable()
                if pattern._database is not self.physics.database:
                    raise InvalidValueError(f"{pattern!r} belongs to another world.")
            elif not isinstance(pattern, type | str | None):
                hint = " Write the decorator with brackets." if callable(pattern) else ""
                raise InvalidTypeError(
                    f"A filter is a component type, a tag or an entity, not {pattern!r}.{hint}"
                )

    def add(
        self, topic: int, filters: tuple[Any, ...], handler: Handler, once: bool, min_speed: float
    ) -> Subscription:
        check_handler(handler, "first", "second", "contact")
        listener = Listener(handler, self._remove)
        listener.handler = handler
        listener.topic, listener.once, listener.min_speed = topic, once, min_speed
        listener.filters, listener.order = (*filters, None, None)[:2], next(self._orders)
        entities = {pattern for pattern in filters if isinstance(pattern, Entity)}
        for entity in entities:
            entity._subscriptions += (listener,)
            self._on_entities = True
            self.physics.remark(entity)
        if not entities:
            self.general[topic] += (listener,)
        self._count(listener, 1)
        return listener

    def hear_everything(self, topics: set[int]) -> None:
        """Say which topics plugins listen to. They have no filters."""
        self._unfiltered = topics
        self.publish()

    def notify(self, topic: int, contact: Contact, errors: list[BaseException]) -> bool:
        """Tell the listeners that match, oldest first. Returns False if one of them vetoes.

        This runs for every matching pair in every step, so it is written flat.
        """
        a, b, allowed = contact.a, contact.b, True
        listeners = self.general[topic]
        if self._on_entities and (own := a._subscriptions + b._subscriptions):
            listeners += own
            if len(listeners) > 1:
                listeners = tuple(sorted(set(listeners), key=_ORDER))
        on_a, on_b = contact.fixture_a, contact.fixture_b
        for listener in listeners:
            if listener.topic != topic or not listener.active:
                continue
            if topic == HIT and contact._record.approach_speed < listener.min_speed:
                continue
            first, second = listener.filters
            if (first is None or _matches(first, a, on_a)) and (
                second is None or second is b or _matches(second, b, on_b)
            ):
                turned = contact
            elif (first is None or _matches(first, b, on_b)) and (
                second is None or second is a or _matches(second, a, on_a)
            ):
                turned = contact.flipped()
            else:
                continue
            if listener.once:
                listener.cancel()
            try:
                answer = listener.handler(turned.a, turned.b, turned)
                if answer is not None and topic == PRE_SOLVE and not answer:
                    allowed = False
            except BaseException as error:
                errors.append(error)
        return allowed

    def publish(self) -> None:
        """Tell the kernels what is listened to."""
        audience = self.physics.state.audience
        for topic, pairs in enumerate(self._pairs):
            partners = [0] * MARKS
            partners[0] = ANYTHING if topic in self._unfiltered else 0
            for first, second in pairs:
                partners[first.bit_length() - 1] |= second
                partners[second.bit_length() - 1] |= first
            audience.partners[topic * MARKS : (topic + 1) * MARKS] = partners  # type: ignore
            audience.wants[topic] = self.wants[topic] = any(partners)
        audience.hit_speed = min(self._hit_speeds, default=0.0)
        rewatch(self.physics.state)

    def _remove(self, listener: Listener) -> None:
        topic = listener.topic
        self.general[topic] = tuple(each for each in self.general[topic] if each is not listener)
        for entity in listener.filters:
            if isinstance(entity, Entity):
                kept = tuple(each for each in entity._subscriptions if each is not listener)
                entity._subscriptions = kept
                self.physics.remark(entity)
        self._count(listener, -1)

    def _count(self, listener: Listener, change: int) -> None:
        first, second = listener.filters
        news = _tally(self._pairs[listener.topic], (self._mark(first), self._mark(second)), change)
        if listener.topic == HIT:
            news |= _tally(self._hit_speeds, listener.min_speed, change)
        if news:
            self.publish()

    def _mark(self, pattern: Pattern | None) -> int:
        if pattern is None:
            return ANYTHING
        if isinstance(pattern, Entity):
            return WATCHED
        physics = self.physics
        if pattern not in physics.marks:
            physics.marks[pattern] = 4 << len(physics.marks) % (MARKS - 2)
            marked = set(physics.database.index.get(pattern, ()))
            if isinstance(pattern, str):
                owners = filter(None, physics.store.fixtures.owners)
                marked.update(entity for fixture, entity in owners if fixture.tag == pattern)
            for entity in marked:
                physics.remark(entity)
        return physics.marks[pattern]


def _tally(counts: dict[Any, int], key: Any, change: int) -> bool:
    """Returns whether the key has just appeared or disappeared."""
    counts[key] = total = counts.get(key, 0) + change
    if not total:
        del counts[key]
    return total in (0, change)


def check_handler(handler: Any, *arguments: str) -> None:
    name, listed = getattr(handler, "__name__", repr(handler)), ", ".join(arguments)
    if isinstance(handler, type):
        raise InvalidTypeError(f"{name} is a class; a handler is a function of ({listed}).")
    try:
        inspect.signature(handler).bind(*arguments)
    except ValueError:
        pass  # A built-in with no signature to check.
    except TypeError:
        raise InvalidTypeError(f"The handler {name} must take ({listed}).") from None
