"""What the five stages have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import esper

from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.settings import Settings
from ecsphys.systems.slots import AlgorithmSlots
from ecsphys.systems.wrapping import Wrappers

if TYPE_CHECKING:
    from ecsphys.world.world import World


class Step(float):
    """What a system's `process` is given. It equals `dt`, as `esper.process(dt)` would pass it."""

    world: World
    dt: float
    settings: Settings


class PhysicsSystem(esper.Processor):
    """One of the five stages. `add_system` places others before or after one by `name` or class."""

    name: ClassVar[str]

    def __init__(self, hooks: Dispatcher, slots: AlgorithmSlots) -> None:
        self._hooks, self._slots = hooks, slots
        self._binding, self._store, self._state = hooks.binding, hooks.store, hooks.state
        self._wrappers = Wrappers(hooks, self.name)


def wrappers_of(stage: PhysicsSystem) -> Wrappers:
    return stage._wrappers  # noqa: SLF001
