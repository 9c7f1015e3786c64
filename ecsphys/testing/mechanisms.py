"""Small worlds whose outcome is known from mechanics, for a solver to run."""

from collections.abc import Callable

from ecsphys.components.collider import Collider
from ecsphys.components.joints import (
    DistanceJoint,
    FrictionJoint,
    PrismaticJoint,
    RevoluteJoint,
)
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.geometry.shapes import Box
from ecsphys.geometry.vector import VecLike
from ecsphys.testing.search import require
from ecsphys.world.world import World

GRAVITY = 10.0
Mechanism = Callable[[World], None]
"""Its docstring says what it builds. The world takes 60 steps a second."""


def _crate(world: World, position: VecLike, velocity: VecLike = (0, 0)) -> Entity:
    """A 1 m box of 1 kg."""
    return world.spawn(Transform(position), RigidBody(velocity=velocity), Collider(Box(1, 1)))


def _expect(what: str, found: float, expected: float, tolerance: float) -> None:
    require(
        abs(found - expected) <= tolerance, f"{what} should be {expected:.4g}, not {found:.4g}."
    )


def stack(world: World) -> None:
    """Three boxes stand on each other for 90 steps"""
    world.spawn(Transform((0, -1)), Collider(Box(20, 2)))
    top = [_crate(world, (0.05 * level, level + 0.5)) for level in range(3)][-1]
    world.step(90)
    _expect("The top one's shift", abs(top[Transform].position - (0.1, 2.5)), 0.0, 0.04)


def pendulum(world: World) -> None:
    """A box whirls round a hinge 1 m away"""
    bob = _crate(world, (0, -1), (9, 0))
    world.spawn(RevoluteJoint(world.spawn(Transform()), bob, (0, 0)))
    for _ in range(90):
        world.step()
        anchor = bob[Transform].to_world((0, 1))
        _expect("The gap at the hinge", abs(anchor), 0.0, 0.02)


def load(world: World) -> None:
    """Two boxes hang in line by rods"""
    first, second = _crate(world, (0, -2)), _crate(world, (0, -4))
    world.spawn(upper := DistanceJoint(world.spawn(Transform()), first))
    world.spawn(DistanceJoint(first, second))
    world.step(25)
    _expect("The upper rod's force", abs(upper.reaction_force), 2 * GRAVITY, 0.5)


def limits(world: World) -> None:
    """Two boxes fall down rails, one to its lower limit and one to its upper"""
    ground = world.spawn(Transform())
    crates = _crate(world, (0, 0)), _crate(world, (3, 0))
    world.spawn(PrismaticJoint(ground, crates[0], (0, 0), (0, 1), limits=(-1, 2)))
    world.spawn(PrismaticJoint(ground, crates[1], (3, 0), (0, -1), limits=(-2, 1)))
    for steps, height in ((15, -GRAVITY / 32), (45, -1.0)):
        world.step(steps)
        for crate in crates:
            _expect("The height of one", crate[Transform].position.y, height, 0.03)


def motors(world: World) -> None:
    """Two motors lift a box each, one with twice its weight and one with half"""
    ground, bodies = world.spawn(Transform()), []
    for x, force in ((0, 2 * GRAVITY), (3, GRAVITY / 2)):
        crate = _crate(world, (x, 0))
        world.spawn(
            PrismaticJoint(ground, crate, (x, 0), (0, 1), motor_speed=1, max_motor_force=force)
        )
        bodies.append(crate[RigidBody])
    world.step(30)
    _expect("The strong one's speed", bodies[0].velocity.y, 1.0, 0.02)
    _expect("The weak one's speed", bodies[1].velocity.y, -GRAVITY / 4, 0.05)


def spring(world: World) -> None:
    """A box hangs from a critically damped spring of 1 Hz"""
    crate = _crate(world, (0, -2))
    world.spawn(DistanceJoint(world.spawn(Transform()), crate, hertz=1, damping_ratio=1))
    sag, lowest = GRAVITY / 39.478, 0.0  # g over the square of 2 pi
    for _ in range(70):
        world.step()
        lowest = min(lowest, crate[Transform].position.y)
    _expect("Its greatest sag", -2 - lowest, sag, 0.01)


def rubbing(world: World) -> None:
    """A box slides at (3, 4) against a friction joint of 5 N, with no gravity"""
    world.gravity, crate = (0, 0), _crate(world, (0, 0), (3, 4))
    world.spawn(FrictionJoint(world.spawn(Transform()), crate, max_force=5, max_torque=0))
    world.step(30)
    _expect("Its error of velocity", abs(crate[RigidBody].velocity - (1.5, 2)), 0.0, 0.05)


WITH_JOINTS: tuple[Mechanism, ...] = (pendulum, load, limits, motors, spring, rubbing)
