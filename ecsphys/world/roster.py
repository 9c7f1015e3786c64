"""Plugins joining and leaving a world, with all that each brought."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ecsphys.algorithms.registry import collecting, withdraw
from ecsphys.errors import NotFoundError, PluginError, unknown_name
from ecsphys.hooks import discovery
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.hooks.implementations import Implementation, find_implementations, name_of_plugin
from ecsphys.hooks.listeners import Subscription
from ecsphys.systems.slots import AlgorithmSlots
from ecsphys.world.schedule import Schedule


@dataclass(eq=False)
class Member:
    """A plugin, and all that must go when it does."""

    plugin: Any
    name: str
    implementations: list[Implementation]
    algorithms: list[tuple[str, str]] = field(default_factory=list)
    systems: list[Any] = field(default_factory=list)
    subscriptions: list[Subscription] = field(default_factory=list)
    leaving: bool = False

    def implements(self, hook: str) -> bool:
        return any(each.hook == hook for each in self.implementations)

    def call(self, hook: str, **arguments: Any) -> Any:
        """Call a hook of this plugin alone."""
        result = None
        for each in self.implementations:
            if each.hook == hook:
                result = each.call(**arguments)
        return result


class Roster:
    def __init__(self, hooks: Dispatcher, slots: AlgorithmSlots, schedule: Schedule) -> None:
        self._world, self._hooks, self._slots, self._schedule = hooks.world, hooks, slots, schedule
        self.members: list[Member] = []
        self._joining: list[Member] = []

    @property
    def plugins(self) -> list[Any]:
        return [member.plugin for member in self.members]

    def add(self, plugin: Any) -> Any:
        database = self._hooks.binding.database
        database.check_open()
        name = plugin if isinstance(plugin, str) else name_of_plugin(plugin)
        loaded = discovery.load(plugin) if isinstance(plugin, str) else plugin
        if self.find(plugin):
            raise PluginError(f"The plugin {name} is in this world already.")
        member = Member(loaded, name, find_implementations(loaded, name))
        last_id, chosen = database.last_id, dict(self._slots.names)
        self.members.append(member)
        try:
            self._join(member)
        except BaseException:
            self._forget(member)
            for slot, algorithm in chosen.items():
                self._slots.choose(slot, algorithm)
            for entity in self._world.entities:
                if entity > last_id:
                    entity.despawn()
            raise
        return loaded

    def remove(self, plugin: Any) -> None:
        member = self.get(plugin)
        if not member.leaving:
            member.leaving = True
            try:
                with self._world:
                    member.call("plugin_removed", world=self._world)
            finally:
                self._forget(member)

    def find(self, wanted: object) -> Member | None:
        named = isinstance(wanted, str)
        for member in self.members:
            if member.plugin is wanted or (named and member.name == wanted):
                return member
        if isinstance(wanted, str) and self.members and wanted in discovery.installed():
            target = discovery.target(wanted)
            for member in self.members:
                if member.plugin is target or type(member.plugin) is target:
                    return member
        return None

    def get(self, wanted: object) -> Member:
        if member := self.find(wanted):
            return member
        if isinstance(wanted, str):
            raise unknown_name("plugin", wanted, (member.name for member in self.members))
        raise NotFoundError(f"{wanted!r} is not one of this world's plugins.")

    def adopt(self, subscription: Subscription) -> Subscription:
        """A listener that is made while a plugin joins belongs to that plugin."""
        if self._joining:
            self._joining[-1].subscriptions.append(subscription)
        return subscription

    def save_states(self) -> list[tuple[Any, Any]]:
        """Each plugin that implements `save_state`, with what it returns."""
        return [
            (member.plugin, member.call("save_state", world=self._world))
            for member in tuple(self.members)
            if member.implements("save_state")
        ]

    def load_state(self, plugin: Any, state: Any) -> None:
        self.get(plugin).call("load_state", world=self._world, state=state)

    def _join(self, member: Member) -> None:
        registry, before = self._slots.registry, self._schedule.systems
        with collecting(registry, member.name, member.algorithms):
            member.call("register_algorithms", registry=registry)
        self._publish()
        self._joining.append(member)
        try:
            with self._world:
                member.call("plugin_added", world=self._world)
        finally:
            self._joining.pop()
            # Those of a plugin that it added in turn are that plugin's.
            taken = {*map(id, before), *(id(s) for each in self.members for s in each.systems)}
            taken.update(map(id, self._schedule.owned))
            member.systems = [each for each in self._schedule.systems if id(each) not in taken]

    def _forget(self, member: Member) -> None:
        self.members = [each for each in self.members if each is not member]
        for subscription in member.subscriptions:
            subscription.cancel()
        for system in member.systems:
            with suppress(NotFoundError):
                self._schedule.remove(system)
        withdraw(self._slots.registry, member.algorithms)
        self._slots.drop_withdrawn()
        self._publish()

    def _publish(self) -> None:
        """Calls run in pluggy's order: the last added first, but the last `trylast` last."""
        everyone = [each for member in self.members for each in member.implementations]
        early = [each for each in reversed(everyone) if each.rank <= 0]
        late = [each for each in everyone if each.rank > 0]
        self._hooks.set_implementations(sorted(early, key=lambda each: each.rank) + late)
