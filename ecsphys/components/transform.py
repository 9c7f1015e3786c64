"""Where an entity is."""

from threading import get_ident
from typing import Any

from ecsphys import checks
from ecsphys.components.base import PhysicsComponent
from ecsphys.dynamics.bodies import teleport
from ecsphys.dynamics.shortcuts import read_angle, read_pose, read_position, try_angle, try_position
from ecsphys.ecs.turns import brief, out_of_turn
from ecsphys.geometry.base import Pose
from ecsphys.geometry.vector import Vec2, VecLike, vector
from ecsphys.jit.layouts import layout_of
from ecsphys.jit.rows import size_of
from ecsphys.maths import cos_sin
from ecsphys.storage.bodies import Body

BODY_SIZE = size_of(Body)
_read_pose = layout_of(Body, "angle", "position").unpack_from
_read_motion = layout_of(
    Body, "center", "angle", "previous_center", "previous_angle", "local_center"
).unpack_from
_new = tuple.__new__
ZERO = 0.0
"""A default that is known by its identity, and so needs no check."""
_UNTURNED = cos_sin(0.0)


def local_point(point: tuple[float, float], pose: tuple[float, float, float]) -> Vec2:
    """A point of the world, in the frame of a pose."""
    (x, y), (at_x, at_y, angle) = point, pose
    cos, sin = cos_sin(-angle) if angle else _UNTURNED
    x, y = x - at_x, y - at_y
    return _new(Vec2, (cos * x - sin * y, sin * x + cos * y))


class Transform(PhysicsComponent, brief=True):
    """A position in metres and an angle in radians. Assigning to either teleports and wakes.

    The angle is never wrapped: after two turns it reads 4 pi.

    >>> place = ep.Transform((10, 0), angle=ep.units.TURN / 4)
    >>> [round(each, 6) for each in place.to_world((2, 0))]
    [10.0, 2.0]
    """

    __slots__ = ("_pose",)

    def __init__(self, position: VecLike = (0.0, 0.0), angle: float = ZERO) -> None:
        x, y = checks.pair(position, "position")
        self._pose = x, y, angle if angle is ZERO else checks.number(angle, "angle")
        self._entity, self._row = None, -1

    @property
    @out_of_turn
    def position(self) -> Vec2:
        """Where the entity's origin is."""
        if self._entity and (holder := self._binding.turn.holder) and holder != get_ident():
            return self._in_turn("position")  # type: ignore[no-any-return]
        if self._row < 0:
            return _new(Vec2, self._pose[:2])
        return read_position(self._binding.state, self._row)

    @position.setter
    @out_of_turn
    def position(self, value: VecLike) -> None:
        if not (
            self._row >= 0
            and not ((holder := self._binding.turn.holder) and holder != get_ident())
            and not self._binding.hierarchy.in_use
            and try_position(self._binding.state, self._row, value)
        ):
            self._set_position(value)

    @property
    @out_of_turn
    def angle(self) -> float:
        """Anticlockwise, in radians."""
        if self._entity and (holder := self._binding.turn.holder) and holder != get_ident():
            return self._in_turn("angle")  # type: ignore[no-any-return]
        if self._row < 0:
            return self._pose[2]
        return read_angle(self._binding.state, self._row)

    @angle.setter
    @out_of_turn
    def angle(self, value: float) -> None:
        if not (
            self._row >= 0
            and not ((holder := self._binding.turn.holder) and holder != get_ident())
            and not self._binding.hierarchy.in_use
            and try_angle(self._binding.state, self._row, value)
        ):
            self._set_angle(value)

    @property
    @out_of_turn
    def pose(self) -> Pose:
        """The position and the angle together, as `(x, y, angle)`."""
        if self._entity and (holder := self._binding.turn.holder) and holder != get_ident():
            return self._in_turn("pose")  # type: ignore[no-any-return]
        if self._row < 0:
            return _new(Pose, self._pose)
        return read_pose(self._binding.state, self._row)

    @property
    def previous(self) -> Pose:
        """The pose before the last step."""
        return self._between(0.0)

    @property
    def interpolated(self) -> Pose:
        """The pose to draw: `world.alpha` of the way from `previous` to `pose`."""
        return self._between(self._binding.clock.alpha if self._row >= 0 else 1.0)

    def to_world(self, point: VecLike) -> Vec2:
        """A point of the entity, in the world."""
        (x, y), (at_x, at_y, angle) = checks.pair(point, "point"), self.pose
        cos, sin = cos_sin(angle) if angle else _UNTURNED
        return _new(Vec2, (at_x + (cos * x - sin * y), at_y + (sin * x + cos * y)))

    def to_local(self, point: VecLike) -> Vec2:
        """A point of the world, in the entity's frame."""
        return local_point(checks.pair(point, "point"), self.pose)

    def vector_to_world(self, direction: VecLike) -> Vec2:
        """A direction of the entity, in the world."""
        return vector(direction, "direction").rotated(self.angle)

    def vector_to_local(self, direction: VecLike) -> Vec2:
        """A direction of the world, in the entity's frame."""
        return local_point(checks.pair(direction, "direction"), (0.0, 0.0, self.angle))

    def __repr__(self) -> str:
        return f"Transform({tuple(self.position)}, angle={self.angle})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Transform, (tuple(self.position), self.angle)

    def _between(self, alpha: float) -> Pose:
        if self._row < 0 or alpha == 1.0:
            return self.pose
        if self._binding.hierarchy.adjusts_drawing(self._entity):
            return self._binding.hierarchy.drawn_pose(self._row, alpha)
        last_x, last_y, last_angle, x, y, angle, across, up = _read_motion(
            self._binding.table.buffer, self._row * BODY_SIZE
        )
        angle += (last_angle - angle) * alpha
        if across or up:
            across, up = Vec2(across, up).rotated(angle)
        return _new(Pose, (x + (last_x - x) * alpha - across, y + (last_y - y) * alpha - up, angle))

    @brief
    def _set_position(self, value: VecLike) -> None:
        self._move(*checks.pair(value, "position"), self.angle)

    @brief
    def _set_angle(self, value: float) -> None:
        self._move(*self.position, checks.number(value, "angle"))

    def _move(self, x: float, y: float, angle: float) -> None:
        if not (self._row >= 0 or self._editable()):
            self._pose = x, y, angle
        elif self._binding.hierarchy.in_use and self._entity is not None:
            old = self.pose
            teleport(self._binding.state, self._row, x, y, angle)
            self._binding.hierarchy.teleported(self._entity, old)
        else:
            teleport(self._binding.state, self._row, x, y, angle)

    def _glide(self, name: str, value: Any) -> None:
        """Assign as a tween does, so that the move is interpolated."""
        if self._row < 0 or self._entity is None:
            setattr(self, name, value)
        else:
            self._binding.hierarchy.glide(self._entity, self, name, value)

    def _release(self) -> None:
        angle, x, y = _read_pose(self._binding.table.buffer, self._row * BODY_SIZE)
        self._pose, self._row = (x, y, angle), -1
