"""Plugins joining and leaving a world, with all that each brought."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from ecsphys.algorithms.registry import collecting, withdraw
from ecsphys.errors import NotFoundError, PluginError, unknown_name
from ecsphys.hooks import discovery
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.hooks.implementations import (
    Implementation,
    find_implementations,
    name_of_plugin,
    undeclared_hooks,
)
from ecsphys.hooks.listeners import Subscription
from ecsphys.systems.slots import AlgorithmSlots
from ecsphys.world.schedule import Schedule


@dataclass(eq=False)
class Member:
    """A plugin, and all that must go when it does."""

    plugin: Any
    name: str
    implementations: list[Implementation]
    undeclared: set[str]
    algorithms: list[tuple[str, str]] = field(default_factory=list)
    systems: list[Any] = field(default_factory=list)
    subscriptions: list[Subscription] = field(default_factory=list)
    leaving: bool = False
    in_scene: bool = False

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
        self._scene: Any = None
        self._scene_listeners: Callable[[], list[Subscription]] = list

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
        member = Member(loaded, name, find_implementations(loaded, name), undeclared_hooks(loaded))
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
                    try:
                        self.close_scene(member)
                    finally:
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

    def follow_declaration(self, hook: str) -> None:
        """Take up the optional implementations of a hook that was declared after they joined."""
        for member in self.members:
            if hook in member.undeclared:
                member.undeclared = undeclared_hooks(member.plugin)
                found = find_implementations(member.plugin, member.name)
                known = {each.hook for each in member.implementations}
                member.implementations += [each for each in found if each.hook not in known]
                self._publish()

    def start_scene(self, scene: Any, listeners: Callable[[], list[Subscription]]) -> None:
        """The world has become a scene's. `listeners` lists all that listens to that scene."""
        self._scene, self._scene_listeners = scene, listeners
        for member in tuple(self.members):
            self._start_scene(member)

    def close_scene(self, member: Member) -> None:
        if member.in_scene:
            member.in_scene = False
            member.call("scene_close", world=self._world, scene=self._scene)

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
        registry = self._slots.registry
        with collecting(registry, member.name, member.algorithms):
            member.call("register_algorithms", registry=registry)
        self._publish()
        with self._crediting(member):
            member.call("plugin_added", world=self._world)
        self._start_scene(member)

    def _start_scene(self, member: Member) -> None:
        if self._scene is not None and not member.in_scene and member in self.members:
            member.in_scene = True
            with self._crediting(member):
                member.call("scene_start", world=self._world, scene=self._scene)

    @contextmanager
    def _crediting(self, member: Member) -> Iterator[None]:
        """The systems and listeners that are added meanwhile leave when this plugin does."""
        before = (*self._schedule.systems, *self._scene_listeners())
        self._joining.append(member)
        try:
            with self._world:
                yield
        finally:
            self._joining.pop()
            # Those of a plugin that it added in turn are that plugin's.
            taken = {*map(id, before), *map(id, self._schedule.owned)}
            for each in self.members:
                taken.update(map(id, (*each.systems, *each.subscriptions)))
            member.systems += [each for each in self._schedule.systems if id(each) not in taken]
            member.subscriptions += [it for it in self._scene_listeners() if id(it) not in taken]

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
