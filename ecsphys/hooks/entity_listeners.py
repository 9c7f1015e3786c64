"""Filtered listeners for what happens to one entity: it sleeps, it wakes, or its joint breaks."""

from collections.abc import Callable
from itertools import count
from operator import attrgetter
from typing import Any

from ecsphys.ecs.entity import Entity
from ecsphys.hooks.listeners import Pattern, Subscription, check_handler, tally, without

EntityHandler = Callable[[Entity], Any]


class EntityListener(Subscription):
    hook: str
    pattern: Pattern | None
    once: bool
    order: int


class EntityListeners:
    def __init__(self, changed: Callable[[], None]) -> None:
        """`changed` is called when a hook gets its first listener, or loses its last."""
        self._changed, self._orders = changed, count()
        # One that filters on an entity is kept on that entity, and so goes when it does.
        self._general: tuple[EntityListener, ...] = ()
        self.counts: dict[str, int] = {}

    def add(
        self, hook: str, pattern: Pattern | None, handler: EntityHandler, once: bool
    ) -> Subscription:
        check_handler(handler, "entity")
        listener = EntityListener(handler, self._remove)
        listener.hook, listener.pattern, listener.once = hook, pattern, once
        listener.order = next(self._orders)
        if isinstance(pattern, Entity):
            pattern._own_listeners += (listener,)
        else:
            self._general += (listener,)
        if tally(self.counts, hook, 1):
            self._changed()
        return listener

    def notify(self, hook: str, entity: Entity, guarded: Callable[..., Any]) -> None:
        """Tell the listeners that match, oldest first."""
        if hook not in self.counts:
            return
        for listener in sorted(self._general + entity._own_listeners, key=attrgetter("order")):
            pattern = listener.pattern
            matches = pattern is None or pattern is entity or pattern in entity
            if matches and listener.active and listener.hook == hook:
                if listener.once:
                    listener.cancel()
                guarded(listener, entity)

    def _remove(self, listener: EntityListener) -> None:
        if isinstance(entity := listener.pattern, Entity):
            entity._own_listeners = without(entity._own_listeners, listener)
        else:
            self._general = without(self._general, listener)
        if tally(self.counts, listener.hook, -1):
            self._changed()
