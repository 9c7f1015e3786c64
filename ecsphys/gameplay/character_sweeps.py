"""Moves a character's shape through the world with casts, stopping just short of surfaces."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ecsphys.collision.pairwise import penetration
from ecsphys.components.one_way import OneWay
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.geometry.vector import Vec2

if TYPE_CHECKING:
    from ecsphys.components.fixture import Fixture
    from ecsphys.ecs.entity import Entity

SKIN = 0.003
"""The gap kept from surfaces. It is under the contact slop, so that they count as touching."""

TINY = 1e-7
SLIDES = 4
# A slide heads this far away from its surface, or rounding would make it hit again at once.
_NUDGE = 1e-5
_SHALLOW = 0.05
# The ray that looks for a ledge's top starts this far above its edge, and ends as far below.
_PROBE = Vec2(0.0, 4 * SKIN)


class Touch(NamedTuple):
    """A surface in the way, after `travel` metres. That is negative within the skin."""

    travel: float
    point: Vec2
    normal: Vec2
    entity: Entity
    fixture: Fixture


def is_dynamic(entity: Entity) -> bool:
    body = entity.get(RigidBody)
    return body is not None and body.kind == "dynamic"


class Sweeper:
    """A trial position for one character during one step."""

    def __init__(
        self, entity: Entity, fixture: Fixture, max_slope: float, step_height: float
    ) -> None:
        transform = entity[Transform]
        self.position: Vec2 = transform.position
        self.dropping = False
        self._angle = transform.angle
        self._entity, self._fixture, self._step_height = entity, fixture, step_height
        self._world = entity.world
        self._level_enough = math.cos(max_slope) - 1e-6
        self._passing: list[Fixture] = []

    def cast(self, motion: Vec2, ignore: Entity | None = None) -> Touch | None:
        """The first thing that would stop a motion."""
        length = motion.length
        if length < TINY:
            return None
        heading, reach = motion / length, length + SKIN
        hits = self._world.shape_cast_all(
            self._fixture.shape,
            self.position,
            self.position + heading * reach,
            angle=self._angle,
            filter=self._fixture.filter,
            ignore=self._entity if ignore is None else (self._entity, ignore),
        )
        for hit in hits:
            closing = -heading.dot(hit.normal)
            if closing > 1e-9 and self._blocks(hit.entity, hit.fixture, hit.normal):
                travel = hit.fraction * reach - SKIN / closing
                return Touch(min(travel, length), hit.point, hit.normal, hit.entity, hit.fixture)
        return None

    def advance(self, motion: Vec2, ignore: Entity | None = None) -> Touch | None:
        """Move until something is in the way."""
        touch = self.cast(motion, ignore)
        if touch is None:
            self.position += motion
        elif touch.travel > TINY:
            self.position += motion.normalized() * touch.travel
        return touch

    def slide(self, motion: Vec2, ignore: Entity | None = None) -> None:
        """Move, and slide along whatever is in the way."""
        goal = self.position + motion
        for _ in range(SLIDES):
            if (touch := self.advance(motion, ignore)) is None:
                return
            motion = along(goal - self.position, touch.normal)

    def escape(self, ground: Entity | None, gives_way: Callable[[Entity], bool]) -> bool:
        """Get out of what has moved into the character. Returns whether that could be done.

        `ground` is what it stands on. `gives_way` tells which others will try to get out too.
        """
        shape = self._fixture.shape
        for _ in range(SLIDES):
            overlaps = self._world.overlap_shape(
                shape, self._pose, filter=self._fixture.filter, ignore=self._entity
            )
            self._passing = [fixture for other, fixture in overlaps if OneWay in other]
            start, deepest = self.position, 0.0
            for other, fixture in overlaps:
                if OneWay in other and other != ground:
                    continue
                transform = other[Transform]
                pose = (*transform.position, transform.angle)
                overlap = penetration(fixture.shape, pose, shape, self._pose)
                # The solver moves a dynamic body out, unless the character is standing on it.
                if overlap is None or (is_dynamic(other) and not self.is_level(overlap.normal)):
                    continue
                if OneWay in other:
                    # A platform that tilts into its rider's foot is not being passed through.
                    if overlap.depth > _SHALLOW or not self.is_level(overlap.normal):
                        continue
                    self._passing.remove(fixture)
                way_out = overlap.normal * (overlap.depth + SKIN)
                if gives_way(other):
                    # The other one goes the other half.
                    self.slide(way_out / 2)
                    return True
                self.slide(way_out)
                deepest = max(deepest, overlap.depth)
            if not deepest or (self.position - start).length < SKIN / 10:
                break
        return deepest < 10 * SKIN

    def is_level(self, normal: Vec2) -> bool:
        return normal.y >= self._level_enough

    def supports(self, touch: Touch) -> bool:
        """Whether it can stand here: on a gentle slope, or with a round foot on a ledge's edge."""
        if self.is_level(touch.normal):
            return True
        if touch.normal.y < 0.05:
            return False
        lowest = self._fixture.shape.bounds((0, 0, self._angle)).low.y
        feet = self.position.y - touch.travel + lowest
        if touch.point.y - feet > self._step_height + 2 * SKIN:
            return False
        inside = touch.point - (math.copysign(SKIN, touch.normal.x), 0)
        top = self._world.raycast(
            inside + _PROBE,
            inside - _PROBE,
            where=lambda fixture: fixture is touch.fixture,
        )
        return top is not None and top.fraction > 0 and self.is_level(top.normal)

    @property
    def _pose(self) -> tuple[float, float, float]:
        return (*self.position, self._angle)

    def _blocks(self, entity: Entity, fixture: Fixture, normal: Vec2) -> bool:
        one_way = entity.get(OneWay)
        if one_way is None:
            return True
        facing = one_way.direction.rotated(entity[Transform].angle)
        if fixture in self._passing or (self.dropping and self.is_level(facing)):
            return False
        return normal.dot(facing) >= min(self._level_enough, 0.5)


def along(motion: Vec2, normal: Vec2) -> Vec2:
    """The part of a motion that does not go into a surface."""
    tangent = motion - normal * min(motion.dot(normal), 0.0)
    return tangent + normal * (_NUDGE * tangent.length)
