"""Materials, one-way platforms and filters."""

import math

import pytest

import ecsphys as ep


def y_of(entity):
    return entity[ep.Transform].position.y


def test_friction_mixes_as_the_geometric_mean(lab):
    box = lab.box(0, 0.5, ep.RigidBody(velocity=(5, 0)), friction=0.15)
    lab.world.step(60)
    assert box[ep.RigidBody].velocity.x == pytest.approx(5 - 10 * math.sqrt(0.15 * 0.6), rel=0.01)


@pytest.mark.parametrize("belt_first", [True, False])
def test_belt_runs_clockwise_whichever_was_spawned_first(make_lab, belt_first):
    lab = make_lab(ground=False)
    box = None if belt_first else lab.box(0, 0.5)
    lab.fixed((0, -1), ep.Box(100, 2), tangent_speed=2)
    box = box or lab.box(0, 0.5)
    lab.world.step(120)
    assert box[ep.RigidBody].velocity.x == pytest.approx(2, rel=1e-3)


def test_rolling_resistance_slows_a_disc_as_its_torque_says(lab):
    body = ep.RigidBody(velocity=(3, 0), angular_velocity=-6)
    disc = lab.fixed((0, 0.5), ep.Circle(0.5), body, rolling_resistance=0.1)
    lab.world.step(120)
    assert disc[ep.RigidBody].velocity.x == pytest.approx(3 - 2 * 0.1 * 10 / 1.5, rel=0.02)


def test_flat_box_bounces_without_spin(lab):
    box = lab.box(0, 3, restitution=0.8)
    lab.world.step(60)
    assert box[ep.RigidBody].velocity.y > 0
    assert abs(box[ep.RigidBody].angular_velocity) < 1e-3


def test_ball_bounces_off_a_box_that_stands_on_the_ground(lab):
    lab.box(0, 0.5)
    ball = lab.ball((0, 6.5), radius=0.5, restitution=0.8)
    lab.world.step(65)
    apex = 0
    for _ in range(80):
        lab.world.step()
        apex = max(apex, y_of(ball) - 1.5)
    assert apex == pytest.approx(0.64 * 5, rel=0.15)


@pytest.mark.parametrize("density", [0.05, 0.3, 0.6, 1, 2, 5, 20])
def test_elastic_ball_gains_no_height_from_a_box_on_the_ground(lab, density):
    lab.box(0, 0.5)
    ball = lab.ball((0, 6.5), radius=0.5, restitution=1, density=density)
    for _ in range(400):
        lab.world.step()
        assert y_of(ball) < 6.55


def test_bouncing_ball_comes_to_rest(lab):
    ball = lab.ball((0, 3), radius=0.5, restitution=0.7)
    lab.world.step(400)
    assert ball[ep.RigidBody].asleep


@pytest.fixture(params=[ep.Box(6, 0.4, offset=(0, -0.2)), ep.Segment((-3, 0), (3, 0))], ids=repr)
def platform(request, make_lab):
    lab = make_lab(ground=False)
    lab.fixed((0, 0), request.param, ep.OneWay())
    return lab


@pytest.mark.parametrize("speed", [8, 15, 60])
def test_one_way_lets_a_jump_through_and_holds_the_landing(platform, speed):
    box = platform.box(0, -2, ep.RigidBody(velocity=(0, speed)))
    platform.world.step(30)
    assert box[ep.RigidBody].velocity.y == pytest.approx(speed - 5, rel=1e-4)
    assert platform.kinds() == []
    platform.world.step(15 * speed)
    assert y_of(box) == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("apex", [-0.3, 0.0, 0.3, 0.47])
def test_one_way_never_pops_a_body_that_is_partway_through(platform, apex):
    speed = math.sqrt(2 * 10 * (apex + 2))
    box = platform.box(0, -2, ep.RigidBody(velocity=(0, speed)))
    platform.world.step(120)
    assert box[ep.RigidBody].velocity.y == pytest.approx(speed - 20, rel=1e-4)


@pytest.mark.parametrize("speed", [1, 12, 500])
def test_one_way_holds_a_fall_at_any_speed(platform, speed):
    box = platform.box(0, 2.1, ep.RigidBody(velocity=(0, -speed)))
    platform.world.step(120)
    assert y_of(box) == pytest.approx(0.5, abs=0.005)


def test_one_way_is_open_from_the_side(platform):
    platform.world.gravity = (0, 0)
    box = platform.box(-5, 0.1, ep.RigidBody(velocity=(5, 0)))
    platform.world.step(120)
    assert box[ep.Transform].position == pytest.approx((5, 0.1), abs=1e-4)


class Creature(ep.TypeFilter):
    pass


class Fish(Creature):
    pass


class Bird(Creature):
    pass


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize(
    ("a", "b", "collide"),
    [
        (ep.Filter(1, 2), ep.Filter(2, 1), True),
        (ep.Filter(1, 2), ep.Filter(2, 2), False),
        (ep.Filter(1 << 63), ep.Filter(mask=1 << 63 | 1), True),
        (ep.Filter(4), ep.Filter(mask=~4), False),
        (ep.Filter(mask=0, group=3), ep.Filter(group=3), True),
        (ep.Filter(group=-3), ep.Filter(group=-3), False),
        (ep.Filter(group=-3), ep.Filter(group=-4), True),
        (Fish(), Creature(), True),
        (Fish(), Fish(), True),
        (Fish(), Bird(), False),
        (Fish(), ep.Filter(), True),
        (ep.Filter(predicate=lambda own, other: own.friction > 0), ep.Filter(), True),
        (ep.Filter(predicate=lambda own, other: None), ep.Filter(), False),
    ],
)
@pytest.mark.parametrize("speed", [3, 200])
def test_filters_decide_alike_for_slow_and_swept_bodies(space, a, b, collide, flip, speed):
    a, b = (b, a) if flip else (a, b)
    space.fixed((0, 0), ep.Box(0.1, 4), filter=a)
    ball = space.ball((-1, 0), (speed, 0), filter=b)
    space.world.step(40)
    assert (ball[ep.Transform].position.x < 0) == collide
    assert bool(space.log) == collide
