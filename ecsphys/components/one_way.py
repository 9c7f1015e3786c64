"""Platforms that can be jumped through."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ecsphys.components.base import PhysicsComponent
from ecsphys.dynamics.fixtures import set_one_way
from ecsphys.ecs.entity import Entity
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.vector import Vec2, VecLike, vector

if TYPE_CHECKING:
    from ecsphys.components.binding import TableBinding


class OneWay(PhysicsComponent):
    """Makes the entity's collider solid only to what comes from `direction`, in its own frame.

    It holds against normals within 60 degrees of that. A body that is passing through raises no
    event, and is never pushed out.
    """

    __slots__ = ("_direction",)

    def __init__(self, direction: VecLike = (0.0, 1.0)) -> None:
        self._entity, self._row = None, -1
        self.direction = direction

    @property
    def direction(self) -> Vec2:
        """The side from which it is solid, in the entity's frame."""
        return self._direction

    @direction.setter
    def direction(self, value: VecLike) -> None:
        direction = vector(value, "direction").normalized()
        if direction == (0.0, 0.0):
            raise InvalidValueError("OneWay needs a direction, not (0, 0).")
        self._editable()
        self._direction = direction
        if self._entity is not None:
            self._attach(self._binding, self._entity)

    def __repr__(self) -> str:
        return f"OneWay({tuple(self._direction)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return OneWay, (tuple(self._direction),)

    def _attach(self, binding: TableBinding, entity: Entity) -> None:
        if entity._row >= 0:
            set_one_way(binding.state, entity._row, *self._direction)

    def _detach(self, binding: TableBinding, entity: Entity, wake: bool) -> None:
        if entity._row >= 0:
            set_one_way(binding.state, entity._row, 0.0, 0.0)
