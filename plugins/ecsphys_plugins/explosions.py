"""Explosions: a function that blows bodies away, and charges with fuses, triggers and chains."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import ecsphys as ep
from ecsphys_plugins._outlines import width_across
from ecsphys_plugins._regions import Checked, is_dynamic, vector

__all__ = ["Blast", "BlastHit", "Explosions", "Explosive", "detonate", "explode"]

SLOWEST_TRIGGER = 0.5
"""Gentler hits are not even listened to, so that resting charges cost nothing."""


class BlastHit(NamedTuple):
    entity: ep.Entity
    point: ep.Vec2
    """Its nearest to the blast."""
    impulse: ep.Vec2
    """Zero for a body that is not dynamic."""
    share: float
    """Of the blast's strength: 1 at the centre, and 0 at the radius."""


class Blast(NamedTuple):
    center: ep.Vec2
    radius: float
    hits: tuple[BlastHit, ...]
    """Nearest first."""
    source: ep.Entity | None = None


def _optional(value: Any, name: str) -> float | None:
    return None if value is None else ep.checks.non_negative(value, name)


@dataclass
class Explosive(Checked):
    """A charge, which is despawned when it goes off. See `explode` for the first two fields."""

    radius: float = 4.0
    impulse: float = 10.0
    fuse: float | None = None
    """The seconds left, or None while it is not lit."""
    trigger_speed: float | None = None
    """A hit this fast sets it off."""
    chain_delay: float | None = 0.1
    """Another blast lights a fuse this long. None makes it deaf to blasts."""

    CHECKS: ClassVar = {
        "radius": ep.checks.positive,
        "impulse": ep.checks.number,
        "fuse": _optional,
        "trigger_speed": _optional,
        "chain_delay": _optional,
    }


class Explosions:
    """Sets off each `Explosive` when it is due, and tells `on_explode` of every blast."""

    def __init__(self, on_explode: Callable[[Blast], object] | None = None) -> None:
        self.on_explode = on_explode

    @ep.hookimpl
    def plugin_added(self, world: ep.World) -> None:
        world.on_hit(Explosive, min_speed=SLOWEST_TRIGGER)(_trigger)
        world.add_system(explosions)


def explode(
    world: ep.World,
    center: ep.Vec2 | tuple[float, float],
    radius: float = 4.0,
    impulse: float = 10.0,
    *,
    shielded: bool = True,
    source: ep.Entity | None = None,
) -> Blast:
    """Push every body within `radius` away from a point, and light the charges among them.

    A body takes `impulse` for each metre of its width that faces the blast, fading evenly to
    nothing at the radius; a negative one implodes. If `shielded`, static and kinematic bodies
    protect what is behind them. `source` is spared.
    """
    center, radius = vector(center, "center"), ep.checks.positive(radius, "radius")
    impulse = ep.checks.number(impulse, "impulse")
    near = dict.fromkeys(
        hit.entity for hit in world.overlap_shape(ep.Circle(radius), (*center, 0.0))
    )
    reached = (_reach(entity, center, radius, impulse) for entity in near if entity is not source)
    hits = [hit for hit in reached if not (shielded and _is_shielded(world, hit, center, source))]
    hits.sort(key=lambda hit: (-hit.share, hit.entity))
    for hit in hits:
        if is_dynamic(hit.entity):
            hit.entity[ep.RigidBody].apply_impulse(hit.impulse, hit.point)
        if (charge := hit.entity.get(Explosive)) and charge.chain_delay is not None:
            lit = charge.chain_delay if charge.fuse is None else charge.fuse
            charge.fuse = min(lit, charge.chain_delay)
    blast = Blast(center, radius, tuple(hits), source)
    for plugin in world.plugins:
        if isinstance(plugin, Explosions) and plugin.on_explode:
            plugin.on_explode(blast)
    return blast


def detonate(entity: ep.Entity) -> Blast:
    """Set off an entity's `Explosive` now. It is despawned once `on_explode` has seen it."""
    center, charge = entity[ep.Transform].position, entity[Explosive]
    try:
        return explode(entity.world, center, charge.radius, charge.impulse, source=entity)
    finally:
        entity.despawn()


def explosions(world: ep.World, dt: float) -> None:
    due = []
    for entity, charge, _ in world.query(Explosive, ep.Transform):
        if charge.fuse is not None:
            charge.fuse = max(charge.fuse - dt, 0.0)
            if charge.fuse < 1e-9:
                due.append(entity)
    for entity in due:
        if entity.alive:
            detonate(entity)


def _trigger(first: ep.Entity, second: ep.Entity, contact: ep.Contact) -> None:
    # A pair is reported once, even if both are charges.
    for charge in (first.get(Explosive), second.get(Explosive)):
        speed = charge.trigger_speed if charge else None
        if charge and speed is not None and contact.approach_speed >= speed:
            charge.fuse = 0.0


def _reach(entity: ep.Entity, center: ep.Vec2, radius: float, impulse: float) -> BlastHit:
    pose, spark = entity[ep.Transform].pose, ep.Circle(1e-6)
    solid = [fixture for fixture in entity[ep.Collider].fixtures if not fixture.sensor]
    gaps = (ep.distance(spark, (*center, 0.0), fixture.shape, pose) for fixture in solid)
    nearest = min(gaps, key=lambda gap: gap.distance)
    point = nearest.point_b if nearest.distance else center
    share, push = max(1.0 - nearest.distance / radius, 0.0), ep.Vec2(0.0, 0.0)
    if is_dynamic(entity):
        away = (entity[ep.RigidBody].world_center - center).normalized()
        push = away * (impulse * share * width_across(solid, pose[2], away))
    return BlastHit(entity, point, push, share)


def _is_shielded(world: ep.World, hit: BlastHit, center: ep.Vec2, source: ep.Entity | None) -> bool:
    """Whether walls hide both a body's nearest point and its middle."""

    def is_wall(fixture: ep.Fixture) -> bool:
        entity = fixture.entity
        return entity is not None and entity not in (hit.entity, source) and not is_dynamic(entity)

    body = hit.entity.get(ep.RigidBody)
    for target in (hit.point, body.world_center) if body else (hit.point,):
        # Both ends are drawn in, since the blast and the body may each lie on a wall.
        inset = (target - center).normalized() * min(0.05, 0.4 * abs(target - center))
        if target == center or not world.raycast(center + inset, target - inset, where=is_wall):
            return False
    return True
