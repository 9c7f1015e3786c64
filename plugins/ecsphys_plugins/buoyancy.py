"""Water that floats bodies, drags them and carries them along.

Each shape is clipped to the water. The weight of the water that it displaces pushes up at the
centroid of the wet part (Archimedes), so boats right themselves and planks lie flat.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

import ecsphys as ep
from ecsphys.compiled import Array, BodyEdit, PartView, force_field
from ecsphys_plugins._outlines import Moments
from ecsphys_plugins._regions import Region, apply_drag, reach_of, vector, watch

__all__ = ["Water"]

_MOST_CORNERS = 1200
"""Of one outline clipped by another."""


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


def _clip(
    points: Array[ep.Vec2], count: int, start: ep.Vec2, edge: ep.Vec2, out: Array[ep.Vec2]
) -> int:
    """Keep what is to the left of a line (Sutherland and Hodgman). Returns how many corners."""
    kept, last = 0, points[count - 1]
    before = edge.cross(last - start)
    for index in range(count):
        point = points[index]
        height = edge.cross(point - start)
        if before * height < 0.0:
            out[kept], kept = last.lerp(point, before / (before - height)), kept + 1
        if height >= 0.0:
            out[kept], kept = point, kept + 1
        last, before = point, height
    return kept


def _moments(points: Array[ep.Vec2], count: int) -> Moments:
    # Summed about a corner, so that an outline far from the origin loses no digits.
    corner, area, first, second = points[0], 0.0, ep.Vec2(0.0, 0.0), 0.0
    for index in range(2, count):
        a, b = points[index - 1] - corner, points[index] - corner
        triangle = 0.5 * a.cross(b)
        area, first = area + triangle, first + (a + b) * (triangle / 3)
        second += triangle * (a.dot(a) + a.dot(b) + b.dot(b)) / 6
    if area <= 0.0:
        return Moments(0.0, ep.Vec2(0.0, 0.0), 0.0)
    return Moments(area, corner + first / area, second - first.dot(first) / area)


def _wet_part(
    part: PartView, pivot: ep.Vec2, shift: ep.Vec2, turn: float, scratch: Array[Array[ep.Vec2]]
) -> Moments:
    """What is under water once a part has been turned about a pivot, and shifted."""
    pool, points, spare = scratch[0], scratch[1], scratch[2]
    arm = part.centroid - pivot
    centroid = pivot + shift + (arm if arm == (0.0, 0.0) else arm.rotated(turn))
    corners, count = part.region.outline(pool), -1
    for index in range(corners):
        start = pool[index - 1 if index else corners - 1]
        edge = pool[index] - start
        if count == 0 or edge.cross(centroid - start) >= part.radius * edge.length:
            continue
        if count < 0:
            count = part.outline(points)
            x = ep.Vec2(1.0, 0.0).rotated(turn)
            for each in range(count):
                offset = points[each] - part.centroid
                points[each] = centroid + x * offset.x + x.perpendicular() * offset.y
        count = _clip(points, count, start, edge, spare)
        points, spare = spare, points
    return Moments(part.area, centroid, part.inertia) if count < 0 else _moments(points, count)


def _combined(a: Moments, b: Moments) -> Moments:
    if not a.area or not b.area:
        return a if a.area else b
    area, apart = a.area + b.area, b.centroid - a.centroid
    inertia = a.inertia + b.inertia + apart.dot(apart) * (a.area * b.area / area)
    return Moments(area, a.centroid + apart * (b.area / area), inertia)


@force_field
def _float(
    body: BodyEdit, water: Water, gravity: ep.Vec2, dt: float, scratch: Array[Array[ep.Vec2]]
) -> None:
    # The depth is that of the middle of the step. Lift from its start would feed a bobbing.
    down, turn = gravity.normalized(), 0.5 * dt * body.angular_velocity
    sinking = down * (0.5 * dt * down.dot(body.velocity))
    wet = Moments(0.0, ep.Vec2(0.0, 0.0), 0.0)
    for part in body.parts:
        if part.area and part.region.area:
            wet = _combined(wet, _wet_part(part, body.center, sinking, turn, scratch))
    if wet.area:
        displaced = water.density * wet.area
        body.apply_force(gravity * (-displaced * body.gravity_scale), wet.centroid)
        apply_drag(body, wet.centroid, ep.Vec2(*water.flow), water.drag * displaced, dt)
        resistance = min(water.drag * water.density * wet.inertia, 0.5 * body.inertia / dt)
        body.torque -= resistance * body.angular_velocity


@ep.hookimpl
def plugin_added(world: ep.World) -> None:
    _float.prepare()
    watch(world, Water)
    world.add_system(buoyancy)


def buoyancy(world: ep.World, dt: float) -> None:
    for pool, water, _, _ in world.query(Water, ep.Transform, ep.Collider):
        scratch = np.empty((3, _MOST_CORNERS, 2))
        _float.apply(reach_of(world, pool, water), water, world.gravity, dt, scratch)
