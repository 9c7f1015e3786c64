"""The same laws, readings and events under both solvers."""

import math

import pytest
from pytest import approx

import ecsphys as ep


@pytest.fixture(params=["off", "always"])
def lab(request, make_lab):
    made = make_lab(rigid=request.param, sleep=False)
    yield made
    assert (made.world.stats.rigid_islands > 0) == (request.param == "always")


def velocity(entity):
    return entity[ep.RigidBody].velocity


@pytest.mark.parametrize("pull", [2, 4.9, 5.5, 9])
def test_friction_holds_up_to_coulombs_limit(lab, pull):
    lab.ground[ep.Collider].friction = 0.5
    crate = lab.box(0, 0.5, friction=0.5)
    lab.world.step(30)
    lab.world.gravity = pull, -10
    lab.world.step(60)
    assert velocity(crate).x == approx(max(pull - 5, 0), abs=0.02)


@pytest.mark.parametrize("speed", [-3, 0.04, 1])
def test_a_belt_carries_a_stack(lab, speed):
    lab.ground[ep.Collider].tangent_speed = speed
    lab.ground[ep.Collider].friction = 0.1
    crates = [lab.box(0, 0.5), lab.box(0, 1.5)]
    lab.world.step(180)
    assert [velocity(each).x for each in crates] == approx([speed] * 2, abs=0.005)


def test_rolling_resistance_slows_a_disc_by_its_torque(lab):
    disc = lab.ball((0, 0.5), (3, 0), radius=0.5, rolling_resistance=0.1)
    disc[ep.RigidBody].angular_velocity = -6
    lab.world.step(120)
    assert velocity(disc).x == approx(3 - 2 * 0.1 * 10 / 1.5, rel=0.02)


@pytest.mark.parametrize("restitution", [0.3, 0.8, 1])
def test_a_ball_rises_to_the_square_of_its_restitution(lab, restitution):
    ball, apex = lab.ball((0, 5.5), radius=0.5, restitution=restitution), 0
    lab.world.step(62)
    for _ in range(70):
        lab.world.step()
        apex = max(apex, ball[ep.Transform].position.y - 0.5)
    assert apex == approx(5 * restitution**2, rel=0.01)


@pytest.mark.parametrize("density", [0.05, 1, 20, 1000])
def test_an_elastic_ball_gains_no_height_from_a_crate(lab, density):
    lab.box(0, 0.5)
    ball = lab.ball((0, 6.5), radius=0.5, restitution=1, density=density)
    for _ in range(600):
        lab.world.step()
        assert ball[ep.Transform].position.y < 6.505


def test_each_contact_of_a_stack_reports_the_weight_above_it(lab):
    crates = [lab.box(0, level + 0.5, density=level + 1) for level in range(3)]
    lab.world.step(120)
    impulses = sorted({c.normal_impulse for each in crates for c in lab.world.contacts(each)})
    assert impulses == approx([mass * 10 / 60 for mass in (3, 5, 6)], rel=0.002)


def test_a_landing_begins_once_and_reports_its_speed(lab):
    lab.box(0, 0.5)
    crate, speeds = lab.box(0, 3.3), []
    lab.world.on_hit(crate)(lambda crate, other, contact: speeds.append(contact.approach_speed))
    lab.world.step(120)
    assert speeds == approx([6], abs=0.2)
    assert [kind for kind, pair, _ in lab.log if crate in pair] == ["begin"]


@pytest.mark.parametrize(("most", "speed"), [(math.inf, 1), (15, 1), (6, -4)])
def test_a_motor_lifts_what_its_force_allows(lab, most, speed):
    crate = lab.box(0, 50)
    lift = ep.PrismaticJoint(
        lab.ground, crate, (0, 50), (0, 1), motor_speed=1, max_motor_force=most
    )
    lab.world.spawn(lift)
    lab.world.step(60)
    assert velocity(crate).y == approx(speed, abs=0.01)
    assert lift.motor_force == approx(min(most, 10), rel=0.01)


def test_a_hinge_rests_on_its_limit_and_reports_the_moment(lab):
    crate = lab.box(2, 10)
    lab.world.spawn(hinge := ep.RevoluteJoint(lab.ground, crate, (0, 10), limits=(-0.5, 0)))
    lab.world.step(240)
    assert hinge.angle == approx(-0.5, abs=0.005)
    assert hinge.reaction_force == approx((0, 10), abs=0.05)
    assert hinge.reaction_torque == approx(20 * math.cos(0.5), rel=0.01)


@pytest.mark.parametrize("hertz", [1, 4])
def test_a_spring_sags_by_its_frequency(lab, hertz):
    hook, crate = lab.world.spawn(ep.Transform((0, 20))), lab.box(0, 17, density=7)
    lab.world.spawn(ep.DistanceJoint(hook, crate, hertz=hertz, damping_ratio=1))
    lab.world.step(240)
    assert 17 - crate[ep.Transform].position.y == approx(10 / (math.tau * hertz) ** 2, rel=0.01)


def test_an_atwood_machine_accelerates_by_the_difference(lab):
    light, heavy = lab.box(0, 20), lab.box(3, 20, density=3)
    lab.world.spawn(ep.PulleyJoint(light, heavy, (0, 40), (3, 40)))
    lab.world.step(60)
    assert (velocity(light).y, velocity(heavy).y) == approx((5, -5), rel=0.005)


def test_gears_keep_their_ratio(lab):
    small, large = lab.box(0, 10), lab.box(3, 10, density=5)
    lab.world.spawn(ep.RevoluteJoint(lab.ground, small, (0, 10), motor_speed=2))
    lab.world.spawn(ep.RevoluteJoint(lab.ground, large, (3, 10)))
    lab.world.spawn(ep.AngleJoint(small, large, ratio=-0.5))
    lab.world.step(60)
    assert large[ep.Transform].angle == approx(-1, abs=0.01)


def test_only_the_joint_that_is_overloaded_breaks(lab):
    crates, joints = [lab.box(3 * index, 10) for index in range(2)], []
    for crate, strength in zip(crates, (8, 30), strict=True):
        joints.append(lab.world.spawn(ep.WeldJoint(lab.ground, crate, break_force=strength)))
    lab.world.step(30)
    assert [velocity(each).y < -4 for each in crates] == [True, False]
    assert [each.entity for each in lab.world.joints()] == joints[1:]
