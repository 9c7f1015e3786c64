"""Runs the components that change an entity's looks over time."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, TypeVar

from ecsphys.components.appearance import Animation, Particles, Sprite
from ecsphys.components.transform import Transform
from ecsphys.render.particles import ParticleField

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.world.world import World

C = TypeVar("C")


class Animator:
    """Advances every `Animation`, and lets every `Particles` component emit."""

    def __init__(self, seed: int) -> None:
        self.particles = ParticleField(seed)
        self._animations: dict[Entity, Animation] = {}
        self._emitters: dict[Entity, Particles] = {}

    def watch(self, world: World) -> None:
        self._animations = _holders(world, Animation)
        self._emitters = _holders(world, Particles)

    def advance(self, time: float, dt: float) -> None:
        # Entities may share one Animation, to keep in step.
        for animation in {id(shared): shared for shared in self._animations.values()}.values():
            # Nothing is drawn from the time itself, so it skips the checks and the edit log.
            vars(animation)["time"] += 0.0 if animation.paused else dt * animation.speed
        for entity, animation in self._animations.items():
            sprite, image = entity.get(Sprite), animation.image
            if sprite is not None and sprite.image != image:
                sprite.image = image
        for entity, emitter in self._emitters.items():
            before, now = (math.floor(t * emitter.rate + 1e-6) for t in (time - dt, time))
            count = now - before
            if count and (place := entity.get(Transform)) is not None:
                self.particles.emit(emitter, place.position, count, time, place.angle)
        self.particles.expire(time - dt)


def _holders(world: World, kind: type[C]) -> dict[Entity, C]:
    """A dictionary that keeps itself up to date, which a query would do by scanning."""
    found: dict[Entity, C] = {}
    world.observe(kind, added=found.__setitem__, removed=found.pop)
    return found
