"""Capsules on a long floor: as characters, and as dynamic bodies to measure those against."""

from ecsphys.components.character import Character
from ecsphys.components.collider import Collider
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.geometry.shapes import Box, Capsule
from ecsphys.world.world import World

COUNT = 1000
SPACING = 2.0
SPEED = 6.0


def _row_of(component: object) -> World:
    world, length = World(gravity=(0, -10)), COUNT * SPACING
    world.spawn(Transform((length, -1)), Collider(Box(4 * length, 2), friction=0))
    capsule = Collider(Capsule((0, 0.3), (0, 0.9), 0.3), friction=0)
    world.spawn_many([(SPACING * index, 0) for index in range(COUNT)], capsule, component)
    return world


def sliding() -> World:
    return _row_of(RigidBody(velocity=(SPEED, 0), fixed_rotation=True))


def walking() -> World:
    character = Character(SPEED)
    character.control(move=1)
    return _row_of(character)


def standing() -> World:
    return _row_of(Character(SPEED))
