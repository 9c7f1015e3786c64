"""Water that floats bodies, drags them and carries them along.

Each shape is clipped to the water. The weight of the water that it displaces pushes up at the
centroid of the wet part (Archimedes), so boats right themselves and planks lie flat.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum
from typing import ClassVar

import ecsphys as ep
from ecsphys_plugins._outlines import (
    Moments,
    Point,
    Pose,
    edges,
    left_of,
    moments,
    outline_of,
    placed,
)
from ecsphys_plugins._regions import Region, apply_drag, bodies_inside, vector, watch

__all__ = ["Water"]


@dataclass
class Water(Region):
    """Fills the sensors of its entity's `Collider`. They should not overlap each other."""

    density: float = 2.0
    """In kilograms per square metre. A fixture's is 1 by default, so it floats half under."""
    drag: float = 2.0
    """The rate, per second, at which a sunk body as dense as the water takes on its flow."""
    flow: ep.Vec2 | tuple[float, float] = (0.0, 0.0)

    CHECKS: ClassVar = {
        "density": ep.checks.non_negative,
        "drag": ep.checks.non_negative,
        "flow": vector,
    }


@ep.hookimpl
def plugin_added(world: ep.World) -> None:
    watch(world, Water)
    world.add_system(buoyancy)


def buoyancy(world: ep.World, dt: float) -> None:
    for pool, water, place, _ in world.query(Water, ep.Transform, ep.Collider):
        for entity, overlaps in bodies_inside(world, pool, water).items():
            body, pose = entity[ep.RigidBody], _halfway(entity, dt)
            wet = [
                _wet_part(_outline(fixture, pose), _outline(sensor, place.pose))
                for fixture, sensor in overlaps
                if sensor
            ]
            if parts := [part for part in wet if part.area]:
                _float(body, _combined(parts), water, world.gravity, dt)


def _halfway(entity: ep.Entity, dt: float) -> Pose:
    """The pose at the depth of the middle of the step. Lift from its start would feed a bobbing."""
    body, (x, y, angle) = entity[ep.RigidBody], entity[ep.Transform].pose
    down = entity.world.gravity.normalized()
    sinking = down * (0.5 * dt * down.dot(body.velocity))
    return x + sinking.x, y + sinking.y, angle + 0.5 * dt * body.angular_velocity


def _outline(fixture: ep.Fixture, pose: Pose) -> Sequence[Point]:
    shape = fixture.shape
    has_area = isinstance(shape, ep.ConvexShape) and not isinstance(shape, ep.Segment)
    return placed(outline_of(shape), pose) if has_area else ()


def _wet_part(points: Sequence[Point], pool: Sequence[Point]) -> Moments:
    for start, end in edges(pool):
        points = left_of(points, start, end)
    return moments(points if pool else ())


def _combined(parts: list[Moments]) -> Moments:
    area = fsum(part.area for part in parts)
    centroid = sum((part.centroid * (part.area / area) for part in parts), ep.Vec2(0.0, 0.0))
    arms = [(part, part.centroid - centroid) for part in parts]
    inertia = fsum(part.inertia + part.area * arm.dot(arm) for part, arm in arms)
    return Moments(area, centroid, inertia)


def _float(body: ep.RigidBody, wet: Moments, water: Water, gravity: ep.Vec2, dt: float) -> None:
    displaced = water.density * wet.area
    body.apply_force(gravity * (-displaced * body.gravity_scale), wet.centroid, wake=False)
    apply_drag(body, wet.centroid, ep.Vec2(*water.flow), water.drag * displaced, dt)
    resistance = min(water.drag * water.density * wet.inertia, 0.5 * body.inertia / dt)
    body.apply_torque(-resistance * body.angular_velocity, wake=False)
