"""Filtered listeners for contacts.

Each type or tag in a filter gets a bit, each fixture carries the bits that it matches, and the
kernels report only pairs whose bits fit. Python then checks the filters exactly, so bits may be
shared once they run out.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from itertools import count, product
from math import floor, frexp, ldexp
from operator import attrgetter
from typing import Any

from ecsphys.bridge.contact_events import rewatch
from ecsphys.components.binding import WATCHED, TableBinding
from ecsphys.components.fixture import Fixture
from ecsphys.ecs.entity import FAMILIES, Entity, kinds_of
from ecsphys.ecs.turns import TakesTurns, in_turn, out_of_turn
from ecsphys.ecs.watchers import unwatch, watch
from ecsphys.errors import InvalidTypeError, InvalidValueError, StateError
from ecsphys.hooks.crossings import Crossings
from ecsphys.hooks.events import Contact
from ecsphys.storage.contacts import BEGIN, END, EVENT_TYPES, HIT, PRE_SOLVE
from ecsphys.storage.state import LISTENER_BITS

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
            try:
                self._cancel(self)
            except StateError:
                self.active = True  # Another thread has the world.
                raise

    def __call__(self, *args: Any) -> Any:
        return self.__wrapped__ and self.__wrapped__(*args)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of a world has none of its listeners.
        return Subscription, (None, None), {"active": False}


class Listener(Subscription):
    handler: Handler
    event_type: int
    filters: tuple[Pattern | None, ...]
    once: bool
    min_speed: float
    order: int
    whole: bool
    """Whether it hears only of two entities' first begin, or last end."""

    def fits(self, contact: Contact) -> bool:
        """Whether the filters match, either way round."""
        sides = (contact.a, contact.fixture_a), (contact.b, contact.fixture_b)
        return any(
            all(matches(each, *side) for each, side in zip(self.filters, order, strict=True))
            for order in (sides, sides[::-1])
        )


def matches(pattern: Pattern | None, entity: Entity, fixture: Fixture) -> bool:
    return pattern is None or _matches(pattern, entity, fixture)


def _matches(pattern: Pattern, entity: Entity, fixture: Fixture) -> bool:
    if pattern is entity or pattern in (entity._components or entity._visible()):
        return True
    if pattern in FAMILIES:
        return pattern in entity
    tag = fixture._options.tag
    return tag is not None and tag == pattern


class Listeners(TakesTurns, turn="self.binding.turn"):
    def __init__(self, binding: TableBinding) -> None:
        self.binding = binding
        # One that filters on an entity is kept on that entity, and so goes when it does.
        self.general: list[dict[Listener, None]] = [{} for _ in range(EVENT_TYPES)]
        self._pairs: list[dict[tuple[int, int], int]] = [{} for _ in range(EVENT_TYPES)]
        self._hit_speeds: dict[float, int] = {}
        self._unfiltered: set[int] = set()
        self.wants = [False] * EVENT_TYPES  # as the kernels have it, but quicker to read
        self._orders = count()
        self._on_entities = False  # whether any listener ever was
        self.whole_count = 0
        self.crossings: Crossings | None = None
        """Those of the events that are being delivered, if any listener is `whole`."""

    @out_of_turn
    def check(self, filters: tuple[Any, ...]) -> None:
        if len(filters) > 2:
            raise InvalidValueError(
                f"A contact has two sides, but {len(filters)} filters were given."
            )
        for pattern in filters:
            if isinstance(pattern, Entity):
                pattern._readable()
                if pattern._database is not self.binding.database:
                    raise InvalidValueError(f"{pattern!r} belongs to another world.")
            elif not isinstance(pattern, type | str | None):
                hint = " Write the decorator with brackets." if callable(pattern) else ""
                raise InvalidTypeError(
                    f"A filter is a component type, a tag or an entity, not {pattern!r}.{hint}"
                )

    def add(
        self,
        event_type: int,
        filters: tuple[Any, ...],
        handler: Handler,
        once: bool,
        min_speed: float,
        whole: bool,
    ) -> Subscription:
        check_handler(handler, "first", "second", "contact")
        listener = Listener(handler, self._remove)
        listener.handler, listener.whole = handler, whole
        listener.event_type, listener.once, listener.min_speed = event_type, once, min_speed
        listener.filters, listener.order = (*filters, None, None)[:2], next(self._orders)
        if sides := _sides(listener):
            self._on_entities = True
        else:
            self.general[event_type][listener] = None
        for entity, partner in sides:
            if watch(entity, partner, listener):
                self.binding.update_listener_bits(entity)
        self._count(listener, 1)
        return listener

    @out_of_turn
    def hear_everything(self, event_types: set[int]) -> None:
        """Say which types of event plugins listen to. They have no filters."""
        self._unfiltered = event_types
        self.publish()

    @out_of_turn
    def notify(self, event_type: int, contact: Contact, errors: list[BaseException]) -> bool:
        """Tell the listeners that match, oldest first. Returns False if one of them vetoes.

        This runs for every matching pair in every step, so it is written flat.
        """
        a, b, allowed = contact.a, contact.b, True
        listeners = [*self.general[event_type]]
        if self._on_entities:
            if own := a._subscriptions:
                listeners += own.get(None, ())
                listeners += own.get(b, ())
            if own := b._subscriptions:
                listeners += own.get(None, ())
                listeners += own.get(a, ())
            if len(listeners) > 1:
                listeners = sorted(set(listeners), key=_ORDER)
        on_a, on_b = contact.fixture_a, contact.fixture_b
        for listener in listeners:
            if listener.event_type != event_type or not listener.active:
                continue
            if event_type == HIT and contact._record.approach_speed < listener.min_speed:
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
            if listener.whole and not (
                self.crossings and self.crossings.is_news(contact, listener, listener.fits)
            ):
                continue
            if listener.once:
                listener.cancel()
            try:
                answer = listener.handler(turned.a, turned.b, turned)
                if answer is not None and event_type == PRE_SOLVE and not answer:
                    allowed = False
            except BaseException as error:
                errors.append(error)
        return allowed

    @out_of_turn
    def publish(self) -> None:
        """Tell the kernels what is listened to."""
        masks = self.binding.state.listener_masks
        for event_type, pairs in enumerate(self._pairs):
            partners = [0] * LISTENER_BITS
            partners[0] = ANYTHING if event_type in self._unfiltered else 0
            for first, second in pairs:
                partners[first.bit_length() - 1] |= second
                partners[second.bit_length() - 1] |= first
            start = event_type * LISTENER_BITS
            masks.partners[start : start + LISTENER_BITS] = partners  # type: ignore
            masks.wants[event_type] = self.wants[event_type] = any(partners)
        masks.hit_speed = min(self._hit_speeds, default=0.0)
        rewatch(self.binding.state)

    @in_turn
    def _remove(self, listener: Listener) -> None:
        self.general[listener.event_type].pop(listener, None)
        for entity, partner in _sides(listener):
            if unwatch(entity, partner, listener):
                self.binding.update_listener_bits(entity)
        self._count(listener, -1)

    def _count(self, listener: Listener, change: int) -> None:
        changed = False
        for first, second in product(*map(kinds_of, listener.filters)):  # type: ignore[arg-type]
            bits = self._bit(first), self._bit(second)
            for event_type in (BEGIN, END) if listener.whole else (listener.event_type,):
                changed |= tally(self._pairs[event_type], bits, change)
        self.whole_count += change * listener.whole
        if listener.event_type == HIT:
            changed |= tally(self._hit_speeds, _rounded_down(listener.min_speed), change)
        if changed:
            self.publish()

    def _bit(self, pattern: Pattern | None) -> int:
        if pattern is None:
            return ANYTHING
        if isinstance(pattern, Entity):
            return WATCHED
        binding = self.binding
        if pattern not in binding.listener_bits:
            binding.listener_bits[pattern] = 4 << len(binding.listener_bits) % (LISTENER_BITS - 2)
            matching = set(binding.database.index.get(pattern, ()))
            if isinstance(pattern, str):
                owners = filter(None, binding.store.fixtures.owners)
                matching.update(entity for fixture, entity in owners if fixture.tag == pattern)
            for entity in matching:
                binding.update_listener_bits(entity)
        return binding.listener_bits[pattern]


def _sides(listener: Listener) -> list[tuple[Entity, Entity | None]]:
    """Each entity among the filters, with the other filter if that is an entity too."""
    first, second = (each if isinstance(each, Entity) else None for each in listener.filters)
    return [(one, other) for one, other in ((first, second), (second, first)) if one is not None]


def _rounded_down(speed: float) -> float:
    """To five bits, so that listeners that each have their own speed share a few thresholds."""
    mantissa, exponent = frexp(speed)
    return ldexp(floor(mantissa * 32), exponent - 5)


def tally(counts: dict[Any, int], key: Any, change: int) -> bool:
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
