"""What water and force fields share: a region that puts a steady load on the bodies in it.

Steady loads let bodies sleep, as gravity does. So a region wakes its bodies whenever the load
changes: when it appears, goes, moves or is edited.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import ecsphys as ep
from ecsphys.compiled import BodyEdit, wake
from ecsphys.errors import InvalidValueError, unknown_name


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
        if contact.sensor and is_dynamic(other):
            other[ep.RigidBody].asleep = False

    def removed(entity: ep.Entity, region: Region) -> None:
        # A despawned sensor's bodies are woken by their ends.
        everywhere = region._last[:1] == (None,)
        if everywhere or (entity.alive and ep.Collider in entity):
            wake(world if everywhere else entity)
        region._last = ()

    world.on_begin(kind)(stir)
    world.on_end(kind)(stir)
    world.observe(kind, removed=removed)


def reach_of(world: ep.World, entity: ep.Entity, region: Region) -> ep.World | ep.Entity:
    """Where a region acts: in its entity's sensors, or everywhere if that has no `Collider`."""
    collider, transform = entity.get(ep.Collider), entity.get(ep.Transform)
    if collider and not any(fixture.sensor for fixture in collider.fixtures):
        raise InvalidValueError(
            f"The {type(region).__name__} on {entity!r} fills the sensors of its Collider, which"
            " has none. Give it a shape with sensor=True."
        )
    where = entity if collider else world
    values = (getattr(region, name) for name in region.CHECKS)
    now = (collider and len(collider.fixtures), transform and transform.pose, *values)
    if now != region._last:
        region._last = now
        wake(where)
    return where


def apply_drag(body: BodyEdit, point: ep.Vec2, flow: ep.Vec2, drag: float, dt: float) -> None:
    """Pull a point towards a flow's velocity, but never past it, however light the body."""
    arm = point - body.center
    mobility = 1 / body.mass + (arm.dot(arm) / body.inertia if body.inertia else 0.0)
    body.apply_force((flow - body.velocity_at(point)) * min(drag, 1 / (mobility * dt)), point)


def is_dynamic(entity: ep.Entity) -> bool:
    body = entity.get(ep.RigidBody) if entity.alive and ep.Transform in entity else None
    return body is not None and body.kind == "dynamic" and body.enabled
