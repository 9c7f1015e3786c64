"""The world's plugins, and its choice of algorithms."""

from typing import Any

from ecsphys.algorithms.registry import SlotName
from ecsphys.ecs.turns import TakesTurns
from ecsphys.world.core import WorldCore
from ecsphys.world.plugins import Plugins


class _Choice(TakesTurns, turn="world._engine.turn"):
    """The name of the algorithm in one slot. Assign another at any time."""

    def __set_name__(self, owner: type, slot: str) -> None:
        self.slot = slot

    def __get__(self, world: Any, owner: type) -> str:
        if world is None:
            return self  # type: ignore[return-value]
        name: str = world._engine.slots.names[self.slot]
        return name

    def __set__(self, world: Any, name: str) -> None:
        world._engine.database.check_open()
        world._engine.slots.choose(self.slot, name)


class Algorithms(WorldCore):
    broadphase = _Choice()
    narrowphase = _Choice()
    manifold = _Choice()
    toi = _Choice()
    mixer = _Choice()

    @property
    def solver(self) -> str | None:
        """The name of the solver, or None in a world that only detects."""
        return None if self._engine.state.detect_only else self._engine.slots.names["solver"]

    @solver.setter
    def solver(self, name: str | None) -> None:
        self._engine.database.check_open()
        if name is not None:
            self._engine.slots.choose("solver", name)
        if self._engine.state.detect_only != (name is None):
            self._engine.state.detect_only, self._engine.state.fast_count = name is None, 0
            # An impulse left over from the last solve would keep its pair touching for ever.
            self._engine.state.contacts.used["impulses"] = 0
            self._engine.binding.refresh_all(refilter=True)

    @property
    def plugins(self) -> Plugins:
        """The active plugins, which can be added and removed at any time."""
        return self._engine.plugins

    def algorithms(self, slot: SlotName) -> list[str]:
        """The names that a slot, such as "broadphase", can take with this world's plugins."""
        return self._engine.slots.registry.names(slot)
