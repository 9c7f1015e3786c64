"""What every part of `World` can reach."""

from typing import Any

import numpy as np

from ecsphys.ecs.entity import Entity
from ecsphys.ecs.turns import TakesTurns, brief
from ecsphys.misspelling import SpellChecked
from ecsphys.world.engine import Engine


class WorldCore(SpellChecked, TakesTurns, turn="self._engine.turn"):
    """`World` is put together from classes that each add one group of methods, and no state."""

    _engine: Engine

    @brief
    def entity(self, id: int | np.integer[Any]) -> Entity:
        """The entity with an id, such as one that a plain esper call returned."""
        return self._engine.database.entity(id)


def engine_of(world: WorldCore) -> Engine:
    """For the packages above this one that work on the tables."""
    return world._engine  # noqa: SLF001
