"""The world's filtered listeners."""

from collections.abc import Callable

from ecsphys import checks
from ecsphys.ecs.database import Callback, Observer
from ecsphys.ecs.entity import check_key
from ecsphys.hooks.listeners import Handler, Pattern, Subscription, check_handler
from ecsphys.storage.contacts import BEGIN, END, HIT, PRE_SOLVE
from ecsphys.world.core import WorldCore

Decorator = Callable[[Handler], Subscription]


class Listening(WorldCore):
    def on_begin(self, *filters: Pattern | None, once: bool = False) -> Decorator:
        """Decorate a `handler(first, second, contact)` for fixtures that begin to touch or overlap.

        There may be up to two filters, each a component type, a tag (an entity's or a fixture's),
        an entity, or None for anything. The entities come in the order of the filters, and the
        contact is turned to match. Only matching pairs cost any Python time.
        """
        return self._listen(BEGIN, filters, once)

    def on_end(self, *filters: Pattern | None, once: bool = False) -> Decorator:
        """Like `on_begin`, for the one end that each begin gets. Either entity may be despawned."""
        return self._listen(END, filters, once)

    def on_hit(
        self, *filters: Pattern | None, min_speed: float = 1.0, once: bool = False
    ) -> Decorator:
        """Like `on_begin`, after the solver has stopped an approach of `min_speed` or more."""
        return self._listen(HIT, filters, once, checks.non_negative(min_speed, "min_speed"))

    def on_pre_solve(self, *filters: Pattern | None, once: bool = False) -> Decorator:
        """Like `on_begin`, before each solve of a contact. Return False to skip it for the step."""
        return self._listen(PRE_SOLVE, filters, once)

    def observe(
        self, key: type | str, *, added: Callback | None = None, removed: Callback | None = None
    ) -> Subscription:
        """Call `added(entity, component)` and `removed(...)` whenever a type or tag comes or goes.

        They are called at once, whatever made the change. `added` first hears of those there now.
        """
        check_key(key, "observe")
        for callback in (added, removed):
            if callback is not None:
                check_handler(callback, "entity", "component")
        self._database.check_open()
        observers, observer = self._database.observers, Observer(added, removed)
        observers[key] = (*observers.get(key, ()), observer)

        def cancel(_: Subscription) -> None:
            observers[key] = tuple(each for each in observers.get(key, ()) if each is not observer)

        if added is not None:
            for entity in sorted(self._database.index.get(key, ())):
                if key in entity._components:
                    added(entity, entity._components[key])
        return self._context.plugins._adopt(Subscription(added, cancel))

    def _listen(
        self,
        event_type: int,
        filters: tuple[Pattern | None, ...],
        once: bool,
        min_speed: float = 0.0,
    ) -> Decorator:
        self._database.check_open()
        listeners, once = self._context.listeners, checks.flag(once, "once")
        listeners.check(filters)
        adopt = self._context.plugins._adopt
        return lambda handler: adopt(listeners.add(event_type, filters, handler, once, min_speed))
