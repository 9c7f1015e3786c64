"""Joints on bodies whose own locks make some of a joint's rows redundant."""

import itertools
import math
import random

import pytest
from pytest import approx

import ecsphys as ep

LOCKS = {
    "static": None,
    "free": {},
    "pinned": {"fixed_translation": True},
    "upright": {"fixed_rotation": True},
    "locked": {"fixed_translation": True, "fixed_rotation": True},
}
JOINTS = {
    "prismatic": lambda a, b, at, axis: ep.PrismaticJoint(a, b, at, axis),
    "stopped": lambda a, b, at, axis: ep.PrismaticJoint(a, b, at, axis, limits=(0, 1)),
    "sprung": lambda a, b, at, axis: ep.PrismaticJoint(a, b, at, axis, hertz=3),
    "wheel": lambda a, b, at, axis: ep.WheelJoint(a, b, at, axis, limits=(0, 1)),
    "weld": lambda a, b, at, axis: ep.WeldJoint(a, b, at),
    "hinge": lambda a, b, at, axis: ep.RevoluteJoint(a, b, at),
    "limited": lambda a, b, at, axis: ep.RevoluteJoint(a, b, at, limits=(0, 1)),
    "braked": lambda a, b, at, axis: ep.RevoluteJoint(a, b, at, motor_speed=0),
    "rod": lambda a, b, at, axis: ep.DistanceJoint(a, b, at - axis * 0.7, at),
    "pulley": lambda a, b, at, axis: ep.PulleyJoint(
        a, b, at - axis * 3, at - axis, at - axis * 2, at
    ),
    "friction": lambda a, b, at, axis: ep.FrictionJoint(a, b, at, max_force=5, max_torque=5),
}


def crate(world, place, lock, spin, size=1.0):
    if LOCKS[lock] is None:
        return world.spawn(ep.Transform(place))
    spin = 0 if "fixed_rotation" in LOCKS[lock] else spin
    body = ep.RigidBody(angular_velocity=spin, **LOCKS[lock])
    return world.spawn(ep.Transform(place), body, ep.Collider(ep.Box(size, size), sensor=True))


def energy(*crates):
    bodies = [each[ep.RigidBody] for each in crates if ep.RigidBody in each]
    return (
        sum(b.mass * b.velocity.length**2 + b.inertia * b.angular_velocity**2 for b in bodies) / 2
    )


def test_a_slider_stops_a_pinned_crate_from_spinning():
    world = ep.World((0, 0))
    post, box = crate(world, (0, 0), "static", 0), crate(world, (2, 0), "pinned", 1)
    world.spawn(ep.PrismaticJoint(post, box, (1, 0), (1, 0), limits=(0, 1)))
    world.step(60)
    assert box[ep.RigidBody].angular_velocity == approx(0, abs=1e-4)
    assert box[ep.Transform].angle == approx(0, abs=1e-3)


def pairs(kind, seed):
    """A world with the joint between each two kinds of lock. Even seeds lay them on one line."""
    chance, world, made = random.Random(seed), ep.World((0, 0)), {}
    for index, locks in enumerate(itertools.product(LOCKS, list(LOCKS)[1:])):
        origin, along = ep.Vec2(0, 20 * index), ep.Vec2(1, 0).rotated(seed // 2)
        a, b = (
            crate(world, origin + along * x, lock, chance.uniform(-2, 2), chance.uniform(0.5, 2))
            for x, lock in zip((0, 2), locks, strict=True)
        )
        at = origin + along + ep.Vec2(chance.uniform(-1, 1), chance.uniform(-1, 1)) * (seed % 2)
        axis = along.rotated(chance.uniform(0, math.tau) * (seed % 2))
        world.spawn(JOINTS[kind](a, b, at, axis))
        made[locks] = a, b
    return world, made


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", JOINTS)
@pytest.mark.parametrize("rigid", ["auto", "always"])
def test_no_lock_makes_a_joint_gain_energy(rigid, kind, seed):
    world, made = pairs(kind, seed)
    world.settings.rigid = rigid
    starts = {locks: energy(*pair) for locks, pair in made.items()}
    for _ in range(12):
        world.step(15)
        for locks, pair in made.items():
            assert energy(*pair) <= 1.02 * starts[locks] + 1e-6, locks
