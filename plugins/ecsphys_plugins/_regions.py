"""What water and force fields share: a region that puts a steady load on the bodies in it.

Steady loads let bodies sleep, as gravity does. So a region wakes its bodies whenever the load
changes: when it appears, goes, moves or is edited.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import ecsphys as ep
from ecsphys.errors import InvalidValueError, unknown_name

Inside = dict[ep.Entity, list[tuple[ep.Fixture, ep.Fixture | None]]]
"""For each awake dynamic body, its solid fixtures, each with a sensor that it overlaps."""


class Checked:
    """A dataclass whose every assignment is checked."""

    CHECKS: ClassVar[dict[str, Callable[[Any, str], Any]]]

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.CHECKS:
            value = self.CHECKS[name](value, f"{type(self).__name__}.{name}")
        elif name not in (each.name for each in fields(self)):  # type: ignore[arg-type]
            raise unknown_name(f"field of {type(self).__name__}", name, self.CHECKS)
        super().__setattr__(name, value)


def vector(value: Any, name: str) -> ep.Vec2:
    return ep.Vec2(*ep.checks.pair(value, name))


@dataclass
class Region(Checked):
    _last: tuple[Any, ...] = field(default=(), kw_only=True, repr=False, compare=False)
    """What it was like in the last step. As a field, it is saved with the world."""


def watch(world: ep.World, kind: type[Region]) -> None:
    """Wake the bodies that a kind of region takes in or lets go of."""

    def stir(region: ep.Entity, other: ep.Entity, contact: ep.Contact) -> None:
        if contact.sensor:
            _wake(other)

    def removed(entity: ep.Entity, region: Region) -> None:
        # A despawned sensor's bodies are woken by their ends.
        everywhere = region._last[:1] == (None,)
        if everywhere or (entity.alive and ep.Collider in entity):
            for other in _fixtures(world, None if everywhere else entity):
                _wake(other)
        region._last = ()

    world.on_begin(kind)(stir)
    world.on_end(kind)(stir)
    world.observe(kind, removed=removed)


def bodies_inside(world: ep.World, entity: ep.Entity, region: Region) -> Inside:
    """The bodies in an entity's sensors, or all if it has no `Collider`."""
    collider, transform = entity.get(ep.Collider), entity.get(ep.Transform)
    if collider and not any(fixture.sensor for fixture in collider.fixtures):
        raise InvalidValueError(
            f"The {type(region).__name__} on {entity!r} fills the sensors of its Collider, which"
            " has none. Give it a shape with sensor=True."
        )
    inside = _fixtures(world, entity if collider else None)
    values = (getattr(region, name) for name in region.CHECKS)
    now = (collider and len(collider.fixtures), transform and transform.pose, *values)
    if now != region._last:
        region._last = now
        for other in inside:
            _wake(other)
    return {other: pairs for other, pairs in inside.items() if not other[ep.RigidBody].asleep}


def apply_drag(body: ep.RigidBody, point: ep.Vec2, flow: ep.Vec2, drag: float, dt: float) -> None:
    """Pull a point towards a flow's velocity, but never past it, however light the body."""
    arm = point - body.world_center
    mobility = 1 / body.mass + (arm.dot(arm) / body.inertia if body.inertia else 0.0)
    force = (flow - body.velocity_at(point)) * min(drag, 1 / (mobility * dt))
    body.apply_force(force, point, wake=False)


def _fixtures(world: ep.World, region: ep.Entity | None) -> Inside:
    inside: Inside = {}
    if region is None:
        for other, _ in world.query(ep.RigidBody):
            fixtures = other[ep.Collider].fixtures if ep.Collider in other else ()
            inside[other] = [(fixture, None) for fixture in fixtures if not fixture.sensor]
    else:
        for contact in world.contacts(region):
            if contact.fixture_a.sensor and not contact.fixture_b.sensor:
                inside.setdefault(contact.b, []).append((contact.fixture_b, contact.fixture_a))
    return {other: pairs for other, pairs in inside.items() if is_dynamic(other)}


def is_dynamic(entity: ep.Entity) -> bool:
    body = entity.get(ep.RigidBody) if entity.alive and ep.Transform in entity else None
    return body is not None and body.kind == "dynamic" and body.enabled


def _wake(entity: ep.Entity) -> None:
    if is_dynamic(entity):
        entity[ep.RigidBody].asleep = False
