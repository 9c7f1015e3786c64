"""Filtered listeners for what happens to one entity: it sleeps, it wakes, or its joint breaks."""

from collections.abc import Callable
from itertools import count
from operator import attrgetter
from typing import Any

from ecsphys.ecs.entity import Entity
from ecsphys.ecs.turns import TakesTurns, Turn, in_turn, out_of_turn
from ecsphys.hooks.listeners import Pattern, Subscription, check_handler, tally

EntityHandler = Callable[[Entity], Any]
_ORDER = attrgetter("order")


class EntityListener(Subscription):
    hook: str
    pattern: Pattern | None
    once: bool
    order: int


class EntityListeners(TakesTurns, turn="self._turn"):
    def __init__(self, turn: Turn, changed: Callable[[], None]) -> None:
        """`changed` is called when a hook gets its first listener, or loses its last."""
        self._turn, self._changed, self._orders = turn, changed, count()
        # One that filters on an entity is kept on that entity, and so goes when it does.
        self._general: dict[EntityListener, None] = {}
        self.counts: dict[str, int] = {}

    def add(
        self, hook: str, pattern: Pattern | None, handler: EntityHandler, once: bool
    ) -> Subscription:
        check_handler(handler, "entity")
        listener = EntityListener(handler, self._remove)
        listener.hook, listener.pattern, listener.once = hook, pattern, once
        listener.order = next(self._orders)
        self._home(pattern)[listener] = None
        if tally(self.counts, hook, 1):
            self._changed()
        return listener

    @out_of_turn
    def notify(self, hook: str, entity: Entity, guarded: Callable[..., Any]) -> None:
        """Tell the listeners that match, oldest first."""
        if hook not in self.counts:
            return
        for listener in sorted([*self._general, *(entity._own_listeners or ())], key=_ORDER):
            pattern = listener.pattern
            matches = pattern is None or pattern is entity or pattern in entity
            if matches and listener.active and listener.hook == hook:
                if listener.once:
                    listener.cancel()
                guarded(listener, entity)

    def _home(self, pattern: Pattern | None) -> dict[EntityListener, None]:
        if not isinstance(pattern, Entity):
            return self._general
        if pattern._own_listeners is None:
            pattern._own_listeners = {}
        return pattern._own_listeners

    @in_turn
    def _remove(self, listener: EntityListener) -> None:
        self._home(listener.pattern).pop(listener, None)
        if tally(self.counts, listener.hook, -1):
            self._changed()
