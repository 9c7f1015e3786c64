"""Bodies that break on impact, by shape editing.

The entity itself keeps the largest piece, so its components and joints carry on. Each piece moves
as that part of the body did, so breaking keeps mass and momentum.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from math import fsum, pi
from random import Random
from typing import ClassVar

import ecsphys as ep
from ecsphys_plugins._outlines import Point, left_of, moments, outline_of
from ecsphys_plugins._regions import Checked, vector

__all__ = ["Breakable", "Fracture", "shatter"]

SLOWEST_HIT = 0.5
"""Gentler hits are not even listened to, so that resting bodies cost nothing."""

_INHERITED = ("gravity_scale", "linear_damping", "angular_damping", "can_sleep", "bullet")

Shard = tuple[ep.Fixture, ep.Shape]
"""A piece's shape, after the fixture that it came from."""


@dataclass
class Breakable(Checked):
    """Breaks at a hit that has at least this approach `speed` and this `impulse`."""

    speed: float = 4.0
    impulse: float = 0.0
    pieces: int = 4
    generations: int = 1
    """With 2, the pieces can break once more."""
    min_area: float = 0.01
    """No cut leaves a smaller piece."""

    CHECKS: ClassVar = {
        "speed": ep.checks.non_negative,
        "impulse": ep.checks.non_negative,
        "pieces": partial(ep.checks.integer, low=2, high=256),
        "generations": partial(ep.checks.integer, low=1),
        "min_area": ep.checks.positive,
    }


class Fracture:
    """Shatters each `Breakable` that is hit hard enough, and calls `on_break(entity, pieces)`."""

    def __init__(
        self, on_break: Callable[[ep.Entity, list[ep.Entity]], object] | None = None
    ) -> None:
        self.on_break = on_break
        self._struck: dict[ep.Entity, ep.Vec2] = {}

    @ep.hookimpl
    def plugin_added(self, world: ep.World) -> None:
        world.on_hit(Breakable, min_speed=SLOWEST_HIT)(self._hit)

    @ep.hookimpl
    def step_end(self) -> None:
        # Waiting until now lets every other listener see the body whole.
        struck, self._struck = self._struck, {}
        for entity, point in struck.items():
            if entity.alive and Breakable in entity and ep.Collider in entity:
                shatter(entity, point)

    def _hit(self, first: ep.Entity, second: ep.Entity, contact: ep.Contact) -> None:
        # A pair is reported once, even if both can break.
        for entity in (first, second):
            rule = entity.get(Breakable)
            fast = rule is not None and contact.approach_speed >= rule.speed
            if rule and fast and contact.normal_impulse >= rule.impulse:
                self._struck.setdefault(entity, contact.points[0].lerp(contact.points[-1], 0.5))


def shatter(
    entity: ep.Entity, point: ep.Vec2 | Point | None = None, pieces: int | None = None
) -> list[ep.Entity]:
    """Break an entity now, with cracks that gather towards a point in the world.

    Its solid fixtures come apart, and the largest are cut until there are `pieces`. Returns them,
    largest first, all dynamic and tagged "debris": the entity itself, then new ones with a copy of
    its `Style`. What is too small to break is returned alone, untouched.
    """
    transform, collider, world = entity[ep.Transform], entity[ep.Collider], entity.world
    rule = entity.get(Breakable) or Breakable()
    rule = rule if pieces is None else replace(rule, pieces=pieces)
    impact = None if point is None else transform.to_local(vector(point, "point"))
    solid = [fixture for fixture in collider.fixtures if not fixture.sensor]
    # Seeded by the world, so that a replay or a restored save breaks in the same way.
    shards = _crack(solid, rule, impact, Random(f"{int(entity)} {world.step_count}"))
    if len(shards) < 2:
        return [entity]

    if Breakable in entity:
        entity.remove(Breakable)
    if ep.RigidBody not in entity:
        entity.add(ep.RigidBody())
    body = entity[ep.RigidBody]
    body.kind = "dynamic"
    fixtures = _weighed(shards, body.mass)
    velocities = [body.velocity_at(transform.to_world(shape.centroid)) for _, shape in shards]
    for fixture in solid:
        collider.remove(fixture)
    collider.add(fixtures[0])
    body.mass = body.inertia = body.center_of_mass = None
    body.velocity = velocities[0]
    result = [entity]
    for fixture, velocity in zip(fixtures[1:], velocities[1:], strict=True):
        options = {name: getattr(body, name) for name in _INHERITED}
        motion = ep.RigidBody(velocity=velocity, angular_velocity=body.angular_velocity, **options)
        looks = [copy(entity[ep.Style])] if ep.Style in entity else []
        result.append(world.spawn(copy(transform), motion, ep.Collider(fixture), *looks))
    for piece in result:
        piece.add("debris")
        if rule.generations > 1:
            piece.add(replace(rule, generations=rule.generations - 1))
    for plugin in world.plugins:
        if isinstance(plugin, Fracture) and plugin.on_break:
            plugin.on_break(entity, result)
    return result


def _area(shard: Shard) -> float:
    return shard[1].area if isinstance(shard[1], ep.ConvexShape) else 0.0


def _crack(
    fixtures: list[ep.Fixture], rule: Breakable, impact: ep.Vec2 | None, random: Random
) -> list[Shard]:
    shards: list[Shard] = [(fixture, fixture.shape) for fixture in fixtures]
    finished: list[Shard] = []
    while shards and len(shards) + len(finished) < rule.pieces:
        shards.sort(key=_area)
        fixture, shape = shard = shards.pop()
        halves: list[ep.Polygon] = []
        if isinstance(shape, ep.ConvexShape) and shape.area >= 2 * rule.min_area:
            halves = _cut(outline_of(shape), impact, rule.min_area, random)
        if halves:
            shards += [(fixture, half) for half in halves]
        else:
            finished.append(shard)
    return sorted(shards + finished, key=_area, reverse=True)


def _cut(
    points: Sequence[Point], impact: ep.Vec2 | None, min_area: float, random: Random
) -> list[ep.Polygon]:
    """Two halves, or none. Of a few random cracks the shortest wins, which avoids slivers."""
    area, centroid, _ = moments(points)
    least, cuts = max(min_area, 0.15 * area), []
    for _ in range(8):
        through = centroid.lerp(centroid if impact is None else impact, random.uniform(0.0, 0.4))
        along = ep.Vec2(1.0, 0.0).rotated(random.uniform(0.0, pi))
        halves = [left_of(points, through, through + way) for way in (along, -along)]
        if all(moments(half).area >= least for half in halves):
            ends = [along.dot(p) for p in halves[0] if abs(along.cross(p - through)) < 1e-9]
            cuts.append((max(ends) - min(ends), halves))
    for _, halves in sorted(cuts, key=lambda cut: cut[0]):
        try:
            return [ep.convex_hull(half) for half in halves]
        except ep.EcsphysError:
            continue  # Too thin to be a polygon.
    return []


def _weighed(shards: list[Shard], mass: float) -> list[ep.Fixture]:
    """Fixtures for the shards, which weigh `mass` together even if it was set by hand."""
    fixtures = [copy(fixture) for fixture, _ in shards]
    total = fsum(shape.mass_properties(fixture.density).mass for fixture, shape in shards)
    for fixture, (_, shape) in zip(fixtures, shards, strict=True):
        fixture.shape = shape
        fixture.density *= mass / total if total else 1.0
    return fixtures
