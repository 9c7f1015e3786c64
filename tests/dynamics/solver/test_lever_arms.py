"""Whatever rocks never swings higher than it was let go from."""

import math

import numpy as np
import pytest
from pytest import approx

import ecsphys as ep

SIZES = (0.05, 0.3, 2)
TILTS = (0.1, -0.3)
UP = ep.Vec2(0, 1)


def on_floor(shape, tilt, **options):
    lowest = shape.support(-UP.rotated(-tilt)).rotated(tilt).y
    return ep.Box(8, 2, offset=(0, -1)), shape, (0, -lowest), options


def half_polygon(radius, sides):
    return ep.Polygon([ep.Vec2(-radius, 0).rotated(math.pi * k / sides) for k in range(sides + 1)])


def plank_on_ball(size, tilt):
    """Rolled round from the top, so that it balances when level."""
    return (
        ep.Circle(size),
        ep.Box(4 * size, 0.2 * size),
        ep.Vec2(tilt, 1.1).rotated(tilt) * size,
        {},
    )


def weighted_ball_on_ball(size, tilt):
    place = UP.rotated(tilt / 4) * (4 * size)
    return ep.Circle(3 * size), ep.Circle(size), place, {"center_of_mass": (0, -0.6 * size)}


# Each gives the fixed shape, the rocker's shape, its place, and its body's options.
ROCKERS = {
    "half disc": lambda s, tilt: on_floor(ep.HalfEllipse(2 * s, s, angle=math.pi), tilt),
    "half ellipse": lambda s, tilt: on_floor(ep.HalfEllipse(2 * s, s / 2, angle=math.pi), tilt),
    "ellipse": lambda s, tilt: on_floor(ep.Ellipse(2 * s, s), tilt),
    "slice": lambda s, tilt: on_floor(ep.Slice(s, 2, angle=-math.pi / 2), tilt),
    "weighted ball": lambda s, tilt: on_floor(ep.Circle(s), tilt, center_of_mass=(0, -0.4 * s)),
    "half polygon": lambda s, tilt: on_floor(half_polygon(s, 48), tilt),
    "half of a finer polygon": lambda s, tilt: on_floor(half_polygon(s, 100), tilt),
    "plank on a ball": plank_on_ball,
    "weighted ball on a ball": weighted_ball_on_ball,
}


def swings(rockers, seconds=15, rocker_first=False, **settings):
    """Each rocker's angle at every third step. They share a world, well apart."""
    world, bodies = ep.World((0, -10), settings=ep.Settings(sleep=False, **settings)), []
    for index, (build, size, tilt) in enumerate(rockers):
        base, shape, place, options = build(size, tilt)
        origin = ep.Vec2(20 * index, 0)
        fixed = ep.Transform(origin), ep.Collider(base)
        if not rocker_first:
            world.spawn(*fixed)
        pose = ep.Transform(origin + place, tilt)
        bodies.append(world.spawn(pose, ep.RigidBody(**options), ep.Collider(shape)))
        if rocker_first:
            world.spawn(*fixed)
    group, angles = world.group(bodies), []
    for _ in range(20 * seconds):
        world.step(3)
        angles.append(np.array(group.angles))
    return np.array(angles)


@pytest.mark.parametrize("recycle_distance", [0, 0.05])
@pytest.mark.parametrize("substeps", [1, 2, 4, 16])
def test_no_rocker_passes_the_tilt_that_it_was_let_go_at(substeps, recycle_distance):
    cases = [(name, size, tilt) for name in ROCKERS for size in SIZES for tilt in TILTS]
    angles = swings(
        [(ROCKERS[name], size, tilt) for name, size, tilt in cases],
        rocker_first=substeps == 2,
        substeps=substeps,
        recycle_distance=recycle_distance,
    )
    # Half a percent of the angle is one percent of the energy.
    widest = zip(cases, abs(angles).max(axis=0), strict=True)
    assert [case for case, angle in widest if angle > 1.005 * abs(case[2])] == []


@pytest.mark.parametrize("radius", [0.3, 1, 2])
def test_a_half_disc_keeps_its_swing_and_rocks_at_its_own_period(radius):
    angles = swings([(ROCKERS["half disc"], radius, 0.1)])[:, 0]
    assert abs(angles[-100:]).max() > 0.095
    # Its centre of mass is `drop` below the centre of its arc.
    drop = 4 * radius / (3 * math.pi)
    inertia_about_contact = radius**2 / 2 - drop**2 + (radius - drop) ** 2
    period = math.tau * math.sqrt(inertia_about_contact / (10 * drop))
    crossings = np.flatnonzero(np.diff(np.sign(angles))) / 20
    assert 2 * np.diff(crossings).mean() == approx(period, rel=0.01)


@pytest.mark.parametrize("spin", [0.3, -1, 2])
def test_a_crate_that_turns_with_its_wall_is_pushed_straight_at_the_axis(spin):
    """Nothing moves between the two, so their manifold is recycled while its normal turns."""
    world = ep.World((0, 0), settings=ep.Settings(sleep=False))
    wall = ep.Collider(ep.Box(1, 4, offset=(3.5, 0)))
    world.spawn(ep.Transform(), ep.RigidBody("kinematic", angular_velocity=spin), wall)
    body = ep.RigidBody(velocity=(0, 2.5 * spin), angular_velocity=spin)
    crate = world.spawn(ep.Transform((2.5, 0)), body, ep.Collider(ep.Box(1, 1)))
    world.step(600)
    assert crate[ep.Transform].position.rotated(-10 * spin) == approx((2.5, 0), abs=0.01)


@pytest.mark.parametrize("turn", [7.9, 8, 8.1, -8])
def test_a_turn_of_a_whole_period_in_one_step_is_not_taken_for_none(turn):
    world = ep.World((0, 0), settings=ep.Settings(max_spin=1000, ccd="off"))
    body = ep.RigidBody(angular_velocity=60 * turn)
    needle = world.spawn(ep.Transform(), body, ep.Collider(ep.Box(0.12, 0.004)))
    # Clear of the needle as it lies, and across it after that turn.
    gate = world.spawn(ep.Transform((0, 0.07)), ep.Collider(ep.Box(1, 0.04), sensor=True))
    world.step()
    assert [{contact.a, contact.b} for contact in world.contacts(needle)] == [{needle, gate}]
