"""The plugins of one world."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ecsphys.algorithms import builtin
from ecsphys.algorithms.registry import Registry
from ecsphys.errors import NotFoundError, PluginError, UnknownNameError, unknown_name
from ecsphys.hooks import discovery
from ecsphys.hooks.implementations import Implementation, find_implementations, name_of_plugin
from ecsphys.hooks.listeners import Subscription

if TYPE_CHECKING:
    from ecsphys.world.world import World


@dataclass(eq=False)
class _Member:
    """A plugin, and all that must go when it does."""

    plugin: Any
    name: str
    implementations: list[Implementation]
    algorithms: list[tuple[str, str]] = field(default_factory=list)
    systems: list[Any] = field(default_factory=list)
    subscriptions: list[Subscription] = field(default_factory=list)
    leaving: bool = False


class Plugins:
    """`world.plugins`: add and remove at any time, even from a hook.

    Plugins are told apart by identity or by their installed name, never by `==`.
    """

    def __init__(self, world: World, changed: Callable[[], None]) -> None:
        self._world, self._changed = world, changed
        self._members: list[_Member] = []
        self._joining: list[_Member] = []
        # pluggy's own call stops at a listener that raises, and costs time with none.
        self._calls: dict[str, tuple[Implementation, ...]] = {}
        self._registry = Registry()
        builtin.register_algorithms(self._registry)

    def add(self, plugin: Any) -> Any:
        """Add an object or module with `@hookimpl` members, or an installed plugin by name.

        Returns the plugin. If adding fails, the world is left as it was.
        """
        self._world._database.check_open()
        name = plugin if isinstance(plugin, str) else name_of_plugin(plugin)
        loaded = discovery.load(plugin) if isinstance(plugin, str) else plugin
        if plugin in self:
            raise PluginError(f"The plugin {name} is in this world already.")
        member = _Member(loaded, name, find_implementations(loaded, name))
        last_id = self._world._database.last_id
        chosen = dict(self._world._context.algorithm_names)
        self._members.append(member)
        try:
            self._join(member)
        except BaseException:
            self._forget(member)
            for slot, algorithm in chosen.items():
                self._world._context.choose(slot, algorithm)
            for entity in self._world.entities:
                if entity > last_id:
                    entity.despawn()
            raise
        return loaded

    def remove(self, plugin: Any) -> None:
        """Remove a plugin, with the systems and listeners that it added in `plugin_added`.

        A slot that was using one of its algorithms goes back to the default.
        """
        member = self._get(plugin)
        if not member.leaving:
            member.leaving = True
            try:
                with self._world:
                    self._call_one(member.plugin, "plugin_removed", world=self._world)
            finally:
                self._forget(member)

    def __getitem__(self, name: str) -> Any:
        """The plugin with an installed name."""
        return self._get(name).plugin

    def __contains__(self, plugin: object) -> bool:
        return self._find(plugin) is not None

    def __iter__(self) -> Iterator[Any]:
        return iter([member.plugin for member in self._members])

    def __len__(self) -> int:
        return len(self._members)

    def __repr__(self) -> str:
        return f"<Plugins: {', '.join(member.name for member in self._members) or 'none'}>"

    def _find(self, wanted: object) -> _Member | None:
        named = isinstance(wanted, str)
        for member in self._members:
            if member.plugin is wanted or (named and member.name == wanted):
                return member
        if isinstance(wanted, str) and self._members and wanted in discovery.installed():
            target = discovery.target(wanted)
            for member in self._members:
                if member.plugin is target or type(member.plugin) is target:
                    return member
        return None

    def _get(self, wanted: object) -> _Member:
        if member := self._find(wanted):
            return member
        if isinstance(wanted, str):
            raise unknown_name("plugin", wanted, (member.name for member in self._members))
        raise NotFoundError(f"{wanted!r} is not one of this world's plugins.")

    def _join(self, member: _Member) -> None:
        world, registry = self._world, self._registry
        offers, systems = set(registry._offers), world.systems
        registering, registry._registering = registry._registering, member.name
        try:
            self._call_one(member.plugin, "register_algorithms", registry=registry)
        finally:
            registry._registering = registering
            member.algorithms = [key for key in registry._offers if key not in offers]
        self._reindex()
        self._joining.append(member)
        try:
            with world:
                self._call_one(member.plugin, "plugin_added", world=world)
        finally:
            self._joining.pop()
            # Those of a plugin that it added in turn are that plugin's.
            taken = {*map(id, systems), *(id(s) for each in self._members for s in each.systems)}
            member.systems = [system for system in world.systems if id(system) not in taken]

    def _adopt(self, subscription: Subscription) -> Subscription:
        """A listener that is made while a plugin joins belongs to that plugin."""
        if self._joining:
            self._joining[-1].subscriptions.append(subscription)
        return subscription

    def _forget(self, member: _Member) -> None:
        self._members = [each for each in self._members if each is not member]
        for subscription in member.subscriptions:
            subscription.cancel()
        for system in member.systems:
            with suppress(NotFoundError):
                self._world.remove_system(system)
        for key in member.algorithms:
            self._registry._offers.pop(key, None)
        self._reindex()

    def _create(self, slot: str, name: str) -> Any:
        """Make an algorithm. If its name is unknown here, say which installed plugin has it."""
        unknown = isinstance(name, str) and name not in self._registry.names(slot)
        if unknown and (providers := discovery.providers(slot, name)):
            raise UnknownNameError(
                f"The {slot} {name!r} comes with the installed plugin {providers[0]!r}, which is"
                f" not in this world. Add it first, as in World(plugins=[{providers[0]!r}])."
            )
        return self._registry.create(slot, name)

    def _implements(self, plugin: Any, hook: str) -> bool:
        return any(each.hook == hook for each in self._get(plugin).implementations)

    def _call_one(self, plugin: Any, hook: str, **arguments: Any) -> Any:
        result = None
        for each in self._get(plugin).implementations:
            if each.hook == hook:
                result = each.call(**arguments)
        return result

    def _reindex(self) -> None:
        """Calls run in pluggy's order: the last added first, but the last `trylast` last."""
        everyone = [each for member in self._members for each in member.implementations]
        early = [each for each in reversed(everyone) if each.rank <= 0]
        late = [each for each in everyone if each.rank > 0]
        self._calls.clear()
        for each in sorted(early, key=lambda each: each.rank) + late:
            self._calls[each.hook] = (*self._calls.get(each.hook, ()), each)
        self._changed()
