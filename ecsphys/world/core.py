"""What every part of `World` can reach."""

from typing import Any

import numpy as np

from ecsphys.components.binding import TableBinding
from ecsphys.ecs.database import Database
from ecsphys.ecs.entity import Entity
from ecsphys.errors import DespawnedError, InvalidTypeError, InvalidValueError
from ecsphys.storage.state import State
from ecsphys.systems.context import StepContext


class WorldCore:
    """`World` is put together from classes that each add one group of methods to this."""

    _database: Database
    _binding: TableBinding
    _context: StepContext
    _state: State

    def entity(self, id: int | np.integer[Any]) -> Entity:
        """The entity with an id, such as one that a plain esper call returned."""
        if not isinstance(id, int | np.integer):
            raise InvalidTypeError(f"Expected an entity or its id, not {id!r}.")
        self._database.check_open()
        components = self._database.entities.get(id if isinstance(id, int) else int(id))
        if components is None:
            raise DespawnedError(f"There is no entity {int(id)} in this world.")
        return components.entity

    def _own(self, entity: int) -> Entity:
        """Check that an argument is a live entity of this world."""
        if isinstance(entity, Entity) and entity._database is not self._database:
            raise InvalidValueError(f"{entity!r} belongs to another world.")
        return self.entity(entity)
