"""Limits, motors and breaking, in both directions, and warm starting under a fast turn."""

import math

import pytest
from pytest import approx

import ecsphys as ep

DT = 1 / 60


def post_and_disc(at=(0, 0), gravity=(0, 0), radius=0.5, **motion):
    world = ep.World(gravity)
    body = ep.RigidBody(mass=2, **motion)
    disc = world.spawn(ep.Transform(at), body, ep.Collider(ep.Circle(radius)))
    return world, world.spawn(ep.Transform()), disc


def freedom(kind, speed, **options):
    """A joint whose one free coordinate changes at `speed`, and a reader of that coordinate."""
    if kind == "revolute":
        world, post, disc = post_and_disc(angular_velocity=speed)
        joint = ep.RevoluteJoint(post, disc, (0, 0), **options)
    else:
        world, post, disc = post_and_disc(velocity=(speed, 0))
        joint = ep.PrismaticJoint(post, disc, (0, 0), (1, 0), **options)
    world.spawn(joint)
    return world, joint, lambda: joint.angle if kind == "revolute" else joint.translation


@pytest.mark.parametrize("speed", [-23, -4.1, 3.7, 31])
@pytest.mark.parametrize("kind", ["revolute", "prismatic"])
def test_limit_does_nothing_until_it_is_reached_and_then_stops_dead(kind, speed):
    world, _, coordinate = freedom(kind, speed, limits=(-0.8, 1))
    for step in range(1, 30):
        world.step()
        assert coordinate() == approx(min(max(speed * step * DT, -0.8), 1), abs=1e-3)


@pytest.mark.parametrize(("limits", "rest"), [((0.3, 1), 0.3), ((-2, -0.5), -0.5)])
@pytest.mark.parametrize("kind", ["revolute", "prismatic"])
def test_joint_outside_its_limits_is_brought_to_the_nearer_one(kind, limits, rest):
    world, joint, coordinate = freedom(kind, 0, limits=limits)
    world.step(30)
    assert coordinate() == approx(rest, abs=1e-3)
    assert joint.speed == approx(0, abs=1e-3)


@pytest.mark.parametrize("direction", [1, -1])
def test_motor_that_has_stalled_against_a_wall_lets_its_body_sleep(direction):
    world, joint, coordinate = freedom("prismatic", 0, motor_speed=direction, max_motor_force=20)
    world.spawn(ep.Transform((2 * direction, 0)), ep.Collider(ep.Box(2, 2)))
    world.step(120)
    assert coordinate() == approx(0.5 * direction, abs=0.005)
    assert joint.b[ep.RigidBody].asleep


@pytest.mark.parametrize(("strength", "holds"), [(0.97, False), (1.03, True)])
@pytest.mark.parametrize("degrees", [0, 45, 120, 225, 300])
def test_breaking_force_is_the_same_in_every_direction(degrees, strength, holds):
    pull = ep.Vec2(1, 0).rotated(math.radians(degrees))
    world, post, disc = post_and_disc(pull, gravity=pull * 10, can_sleep=False)
    rod = ep.DistanceJoint(post, disc)
    world.spawn(rod)
    world.step(30)
    rod.break_force = strength * 2 * 10
    world.step(5)
    assert bool(world.joints()) == holds


@pytest.mark.parametrize(("strength", "holds"), [(0.97, False), (1.03, True)])
@pytest.mark.parametrize("arm", [-1.5, 0.5])
def test_breaking_torque_is_the_same_either_way_round(arm, strength, holds):
    world, post, disc = post_and_disc((arm, 0), gravity=(0, -10), can_sleep=False)
    weld = ep.WeldJoint(post, disc, (0, 0))
    world.spawn(weld)
    world.step(60)
    weld.break_torque = strength * 2 * 10 * abs(arm)
    world.step(5)
    assert bool(world.joints()) == holds


@pytest.mark.parametrize("length", [0.5, 3])
@pytest.mark.parametrize(
    ("kind", "spin"),
    [("distance", 5), ("distance", -20), ("distance", 40), ("revolute", 3), ("revolute", -5)],
)
def test_whirled_body_keeps_its_angular_momentum(kind, length, spin):
    motion = {"velocity": (0, spin * length), "angular_velocity": spin}
    world, post, disc = post_and_disc((length, 0), **motion)
    hinged = kind == "revolute"
    world.spawn(ep.RevoluteJoint(post, disc, (0, 0)) if hinged else ep.DistanceJoint(post, disc))
    place, body = disc[ep.Transform], disc[ep.RigidBody]

    def momentum():
        return 2 * place.position.cross(body.velocity) + body.inertia * body.angular_velocity

    start = momentum()
    world.step(120)
    assert momentum() == approx(start, rel=1e-3 if hinged else 2e-5)


@pytest.mark.parametrize("hertz", [1, 8, 30])
@pytest.mark.parametrize("length", [0.5, 10, 40])
def test_a_spring_does_not_press_a_distance_joint_through_its_limit(hertz, length):
    world, post, disc = post_and_disc(at=(4, 0))
    spring = {"length": length, "hertz": hertz, "damping_ratio": 0.5}
    world.spawn(ep.DistanceJoint(post, disc, limits=(3, 5), **spring))
    world.step(120)
    assert disc[ep.Transform].position.x == approx(3 if length < 3 else 5, abs=1e-3)


@pytest.mark.parametrize("limits", [(-0.5, 0.5), (0, 0)])
@pytest.mark.parametrize("target", [-3, 3])
@pytest.mark.parametrize("kind", ["revolute", "prismatic"])
def test_a_spring_does_not_press_any_row_through_its_limit(kind, target, limits):
    name = "target_angle" if kind == "revolute" else "target_translation"
    world, _, coordinate = freedom(kind, 0, limits=limits, hertz=12, **{name: target})
    world.step(120)
    assert coordinate() == approx(limits[target > 0], abs=1e-3)


@pytest.mark.parametrize(("load", "rest"), [(0.9, 1), (1.25, 0.5)])
def test_a_spring_that_is_pressed_against_a_limit_keeps_its_preload(load, rest):
    # At the limit the spring is 2 m short of its target, and the load is a share of that force.
    world, post, disc = post_and_disc(gravity=(-load * 2 * math.tau**2, 0), at=(0, 0))
    spring = {"hertz": 1, "damping_ratio": 1, "target_translation": 3}
    joint = ep.PrismaticJoint(post, disc, (0, 0), (1, 0), limits=(-1, 1), **spring)
    world.spawn(joint)
    world.settings.sleep = False
    world.step(240)
    assert joint.translation == approx(rest, abs=1e-3)
