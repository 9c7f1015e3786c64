"""Force fields: wind, uniform pushes and attractors.

A field acts on the dynamic bodies that overlap the sensors of its entity's `Collider`, or on all of
them if the entity has no `Collider`.
"""

from dataclasses import dataclass
from typing import ClassVar

import ecsphys as ep
from ecsphys_plugins._outlines import width_across
from ecsphys_plugins._regions import Region, apply_drag, bodies_inside, vector, watch

__all__ = ["Attractor", "UniformField", "Wind"]


@dataclass
class Wind(Region):
    """Moving air. It pushes broad, light bodies most, and never beyond its own speed."""

    velocity: ep.Vec2 | tuple[float, float]
    drag: float = 1.0
    """The force for each metre of width that faces the wind, at 1 m/s against it."""

    CHECKS: ClassVar = {"velocity": vector, "drag": ep.checks.non_negative}


@dataclass
class UniformField(Region):
    """The same acceleration for every body, like more gravity: an updraft, a lift, a launch pad."""

    acceleration: ep.Vec2 | tuple[float, float]

    CHECKS: ClassVar = {"acceleration": vector}


@dataclass
class Attractor(Region):
    """Accelerates bodies towards its entity's position by `strength / distance ** falloff`."""

    strength: float
    """Negative repels."""
    falloff: float = 2.0
    core: float = 0.5
    """Within this distance the pull fades to nothing, as it does inside a planet."""

    CHECKS: ClassVar = {
        "strength": ep.checks.number,
        "falloff": ep.checks.non_negative,
        "core": ep.checks.positive,
    }


@ep.hookimpl
def plugin_added(world: ep.World) -> None:
    for kind in (Wind, UniformField, Attractor):
        watch(world, kind)
    world.add_system(force_fields)


def force_fields(world: ep.World, dt: float) -> None:
    for source, wind in world.query(Wind):
        for entity, overlaps in bodies_inside(world, source, wind).items():
            body, fixtures = entity[ep.RigidBody], [fixture for fixture, _ in overlaps]
            width = width_across(
                fixtures, entity[ep.Transform].angle, wind.velocity - body.velocity
            )
            apply_drag(body, body.world_center, wind.velocity, wind.drag * width, dt)
    for source, uniform in world.query(UniformField):
        for entity in bodies_inside(world, source, uniform):
            body = entity[ep.RigidBody]
            body.apply_force(uniform.acceleration * body.mass, wake=False)
    for source, attractor, transform in world.query(Attractor, ep.Transform):
        for entity in bodies_inside(world, source, attractor):
            if entity is not source:
                _attract(entity[ep.RigidBody], attractor, transform.position)


def _attract(body: ep.RigidBody, attractor: Attractor, center: ep.Vec2) -> None:
    offset = center - body.world_center
    distance = max(offset.length, attractor.core)
    pull = attractor.strength * ep.maths.pow(distance, -attractor.falloff)
    body.apply_force(offset * (body.mass * pull / distance), wake=False)
