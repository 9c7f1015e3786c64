"""Short ways to furnish a scene."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ecsphys.components.appearance import Text
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.geometry.base import Shape
from ecsphys.geometry.shapes import Box
from ecsphys.geometry.vector import VecLike
from ecsphys.world.world import World

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene

CHALK = "#b8c4ea"


def room(scene: Scene) -> World:
    """A floor 24 m wide at y = 0 between two walls, all in view."""
    walls = (Box(0.5, 14, offset=(side * 12.25, 6.5)) for side in (-1, 1))
    scene.camera.fit((-12.5, -1), (12.5, 13.5))
    fixed(scene.world, (0, 0), Box(24, 0.5, offset=(0, -0.25)), *walls)
    return scene.world


def fixed(
    world: World, position: VecLike, *shapes: Shape | Fixture, angle: float = 0.0, **surface: Any
) -> Entity:
    return world.spawn(Transform(position, angle), Collider(*shapes, **surface))


def loose(
    world: World,
    position: VecLike,
    *shapes: Shape | Fixture,
    angle: float = 0.0,
    body: RigidBody | None = None,
    **surface: Any,
) -> Entity:
    return world.spawn(
        Transform(position, angle), Collider(*shapes, **surface), body or RigidBody()
    )


def post(world: World, position: VecLike) -> Entity:
    """A fixed point for a joint to hold on to."""
    return world.spawn(Transform(position))


def label(world: World, position: VecLike, text: str) -> Entity:
    return world.spawn(Transform(position), Text(text, 0.5, color=CHALK))


def every(world: World, steps: int) -> bool:
    """Scenes keep time by the world's count, so that they rewind with it."""
    return world.step_count % steps == 0


def by_name(*scenes: Callable[[Scene], object]) -> dict[str, Callable[[Scene], object]]:
    return {scene.__name__.replace("_", "-"): scene for scene in scenes}
