"""Filtered listeners for contacts.

Each type or tag in a filter gets a bit, each fixture carries the bits that it matches, and the
kernels report only pairs whose bits fit. Python then checks the filters exactly, so bits may be
shared once they run out.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sized
from itertools import count, product
from math import floor, frexp, ldexp
from operator import attrgetter
from typing import Any

from ecsphys.bridge.contact_events import rewatch
from ecsphys.components.binding import WATCHED, TableBinding
from ecsphys.components.fixture import Fixture
from ecsphys.ecs.database import Database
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
    hears_all: bool
    """Whether its filters are its only condition."""

    def fits(self, contact: Contact) -> bool:
        """Whether the filters match, either way round."""
        sides = (contact.a, contact.fixture_a), (contact.b, contact.fixture_b)
        return any(
            all(matches(each, *side) for each, side in zip(self.filters, order, strict=True))
            for order in (sides, sides[::-1])
        )


def matches(pattern: Pattern | None, entity: Entity, fixture: Fixture) -> bool:
    return pattern is None or _matches(pattern, entity, fixture, entity._database)


def _matches(pattern: Pattern, entity: Entity, fixture: Fixture, database: Database) -> bool:
    # The index is far more likely to be in the processor's cache than the entity's components are.
    if pattern is entity or entity in database.index.get(pattern, ()):  # type: ignore[arg-type]
        return True
    if pattern in FAMILIES:
        return pattern in entity
    if database.despawned and pattern in entity._visible():
        return True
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
        listener.hears_all = not (once or whole or event_type == HIT)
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
    def notify(
        self,
        contacts: Iterable[Contact],
        errors: list[BaseException],
        shared: bool = True,
        until: Sized = (),
    ) -> bool:
        """Tell the listeners that match, oldest first. Returns False if one of them vetoes.

        A contact that is not `shared` may be flipped for its only listener, and not copied. The
        rest of the contacts are left once `until` holds anything.

        This runs for every matching pair in every step, so it is written flat.
        """
        allowed, general, database = True, self.general, self.binding.database
        for contact in contacts:
            a, b, event_type = contact.a, contact.b, contact._event_type
            listeners = self._about(contact) if self._on_entities else [*general[event_type]]
            for listener in listeners:
                first, second = listener.filters
                if (first is None or _matches(first, a, contact.fixture_a, database)) and (
                    second is None or _matches(second, b, contact.fixture_b, database)
                ):
                    turned = contact
                elif (first is None or _matches(first, b, contact.fixture_b, database)) and (
                    second is None or _matches(second, a, contact.fixture_a, database)
                ):
                    turned = contact.flipped() if shared or len(listeners) > 1 else contact._flip()
                else:
                    continue
                if listener.active and (listener.hears_all or self._is_news(listener, contact)):
                    try:
                        answer = listener.handler(turned.a, turned.b, turned)
                        if answer is not None and event_type == PRE_SOLVE and not answer:
                            allowed = False
                    except BaseException as error:
                        errors.append(error)
            if until:
                break
        return allowed

    def _about(self, contact: Contact) -> list[Listener]:
        """The general listeners for its type of event, and those on either of its entities."""
        a, b, event_type = contact.a, contact.b, contact._event_type
        own: list[Listener] = []
        if filed := a._subscriptions:
            own += filed.get(None, ())
            own += filed.get(b, ())
        if filed := b._subscriptions:
            own += filed.get(None, ())
            own += filed.get(a, ())
        listeners = [*self.general[event_type]]
        for listener in own:
            if listener.event_type == event_type:
                listeners.append(listener)
        return sorted(set(listeners), key=_ORDER) if own and len(listeners) > 1 else listeners

    def _is_news(self, listener: Listener, contact: Contact) -> bool:
        """Apply a listener's `min_speed`, `whole` and `once`."""
        if listener.event_type == HIT and contact._record.approach_speed < listener.min_speed:
            return False
        if listener.whole and not (
            self.crossings and self.crossings.is_news(contact, listener, listener.fits)
        ):
            return False
        if listener.once:
            listener.cancel()
        return True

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
            binding.give_bit(pattern, 4 << len(binding.listener_bits) % (LISTENER_BITS - 2))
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
