"""A manifold is kept from step to step only while it still tells the truth about its shapes."""

import math
import random

import pytest
from pytest import approx

import ecsphys as ep

DT = 1 / 60
# Each stands on y = 0 when its centre is `size` above it, and has nothing nearer to its centre.
RIDERS = {
    "box": lambda size: ep.Box(3 * size, 2 * size),
    "ball": lambda size: ep.Circle(size),
    "capsule": lambda size: ep.Capsule((-size, 0), (size, 0), size),
}


def space(**settings):
    return ep.World((0, 0), settings=ep.Settings(sleep=False, **settings))


def spawn_both(world, first, second, in_order):
    """The older fixture lends a manifold its frame, so each rule is tried both ways round."""
    if in_order:
        return world.spawn(*first), world.spawn(*second)
    return (world.spawn(*second), world.spawn(*first))[::-1]


def gap_between(a, b):
    """Negative if they overlap."""
    shapes = [entity[ep.Collider].fixtures[0].shape for entity in (a, b)]
    pair = shapes[0], a[ep.Transform].pose, shapes[1], b[ep.Transform].pose
    overlap = ep.penetration(*pair)
    return -overlap.depth if overlap else ep.distance(*pair).distance


@pytest.mark.parametrize("in_order", [True, False])
@pytest.mark.parametrize(("size", "spin"), [(0.05, 2.1), (0.5, -0.7), (3, 1.3)])
@pytest.mark.parametrize("shape", RIDERS)
def test_normal_of_a_pair_that_turns_as_one_lags_by_at_most_a_fifth_of_a_radian(
    shape, size, spin, in_order
):
    world = space()
    turning = ep.RigidBody("kinematic", angular_velocity=spin)
    carried = ep.RigidBody(velocity=(-2 * size * spin, 0), angular_velocity=spin)
    table, rider = spawn_both(
        world,
        (ep.Transform(), turning, ep.Collider(ep.Box(8 * size, 2 * size))),
        (ep.Transform((0, 2 * size)), carried, ep.Collider(RIDERS[shape](size), sensor=True)),
        in_order,
    )
    world.spawn(ep.WeldJoint(table, rider, collide=True))
    recycled = 0
    for _ in range(100):
        world.step()
        (contact,) = world.contacts(table)
        up = table[ep.Transform].vector_to_world((0, 1))
        assert contact.normal.dot(up) > math.cos(0.201)
        recycled += contact.recycled
    assert recycled > 75


@pytest.mark.parametrize("in_order", [True, False])
@pytest.mark.parametrize(("sizes_a_step", "recycled"), [(0.45, True), (0.55, False), (2, False)])
@pytest.mark.parametrize("size", [0.02, 0.4])
@pytest.mark.parametrize("shape", RIDERS)
def test_manifold_is_recycled_only_while_neither_body_is_fast(
    shape, size, sizes_a_step, recycled, in_order
):
    world, velocity = space(), (sizes_a_step * size / DT, 0)
    # The raft is too thick to be fast at any of these speeds.
    raft, _ = spawn_both(
        world,
        (ep.Transform((0, -2)), ep.RigidBody(velocity=velocity), ep.Collider(ep.Box(4, 4))),
        (
            ep.Transform((0, size)),
            ep.RigidBody(velocity=velocity),
            ep.Collider(RIDERS[shape](size)),
        ),
        in_order,
    )
    for _ in range(10):
        world.step()
        assert [contact.recycled for contact in world.contacts(raft)] == [recycled]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("shape", RIDERS)
def test_small_fast_body_leaves_a_ledge_in_the_step_that_takes_it_past_the_edge(shape, seed):
    world, chance = space(), random.Random(seed)
    size = chance.uniform(0.005, 0.01)
    ledge = world.spawn(ep.Transform((-1, -1)), ep.Collider(ep.Box(2, 2)))
    body = world.spawn(
        ep.Transform((-chance.uniform(0.05, 0.1), size)),
        ep.RigidBody(velocity=(size / DT, 0)),
        ep.Collider(RIDERS[shape](size)),
    )
    for _ in range(30):
        world.step()
        assert bool(world.contacts(body)) == (gap_between(ledge, body) <= world.settings.slop)
    assert not world.contacts(body)


@pytest.mark.parametrize("spin", [-2, 0.5])
@pytest.mark.parametrize("radius", [0.2, 1, 4])
@pytest.mark.parametrize("in_order", [True, False])
def test_ball_that_spins_on_the_spot_keeps_its_gap(radius, spin, in_order):
    world = space()
    _, ball = spawn_both(
        world,
        (ep.Transform((0, -1)), ep.Collider(ep.Box(20, 2))),
        (
            ep.Transform((0, radius + 0.002)),
            ep.RigidBody(angular_velocity=spin / radius),
            ep.Collider(ep.Circle(radius)),
        ),
        in_order,
    )
    for _ in range(60):
        world.step()
        (contact,) = world.contacts(ball)
        assert contact.separations == approx((0.002,), abs=5e-5)


@pytest.mark.parametrize("in_order", [True, False])
@pytest.mark.parametrize(("length", "spin"), [(1, 0.6), (4, -0.15), (12, 0.1)])
def test_turning_bar_meets_a_peg_although_its_centre_never_moves(length, spin, in_order):
    world = space()
    bar, peg = spawn_both(
        world,
        (
            ep.Transform(angle=math.pi / 4),
            ep.RigidBody(angular_velocity=spin),
            ep.Collider(ep.Box(length, 0.1)),
        ),
        (
            ep.Transform(ep.Vec2(0.4 * length, 0).rotated(math.pi / 4 + spin)),
            ep.Collider(ep.Circle(0.05), sensor=True),
        ),
        in_order,
    )
    for _ in range(60):
        world.step()
        if gap_between(bar, peg) <= 0:
            break
    assert [contact.b for contact in world.contacts(bar)] == [peg]


@pytest.mark.parametrize("phase", range(5))
@pytest.mark.parametrize("radius", [0.03, 0.06])
@pytest.mark.parametrize(("clearance", "begins"), [(0.0045, 1), (0.0055, 0)])
def test_slow_pass_begins_only_if_it_comes_within_the_slop(clearance, begins, radius, phase):
    world, heard = space(), []
    world.on_begin()(lambda a, b, contact: heard.append(contact))
    world.spawn(ep.Transform(), ep.Collider(ep.Circle(radius)))
    world.spawn(
        ep.Transform((-0.1 - 0.004 * phase, 2 * radius + clearance)),
        ep.RigidBody(velocity=(0.1, 0)),
        ep.Collider(ep.Circle(radius), sensor=True),
    )
    world.step(120)
    assert len(heard) == begins


@pytest.mark.parametrize("mover", ["ball", "pond"])
@pytest.mark.parametrize("stride", [2, 4, 8, 16, 32])
@pytest.mark.parametrize("direction", [(1, 0), (0, -1)])
def test_leap_of_a_whole_number_of_metres_is_not_taken_for_standing_still(direction, stride, mover):
    """Recycling compares poses that wrap round, so some long moves look like none."""
    world, direction = space(ccd="off"), ep.Vec2(*direction)
    # The pond is so wide that at most of these speeds it is not a fast body.
    pond = ep.Collider(ep.Polygon([(-99, -99), (99, -99), (99, 99)]), sensor=True)
    bodies = {"ball": ep.RigidBody(), "pond": ep.RigidBody("kinematic")}
    bodies[mover].velocity = direction * (stride if mover == "ball" else -stride) / DT
    world.spawn(ep.Transform(), bodies["pond"], pond)
    ball = world.spawn(ep.Transform(-direction), bodies["ball"], ep.Collider(ep.Circle(0.2)))
    for _ in range(2):
        world.step()
        (contact,) = world.contacts(ball)
        assert not contact.recycled


@pytest.mark.parametrize("height", [0.5, 0.6, 0.7, 0.8, 0.9])
@pytest.mark.parametrize("radius", [0.02, 0.05])
def test_speculative_margin_grows_as_a_body_gathers_speed_towards_a_slope(radius, height):
    world, tilt = space(ccd="speculative"), 0.3
    up = ep.Vec2(0, 1).rotated(tilt)
    world.gravity = up * -30
    world.spawn(ep.Transform(angle=tilt), ep.Collider(ep.Segment((-9, 0), (9, 0))))
    ball = world.spawn(ep.Transform(up * height), ep.RigidBody(), ep.Collider(ep.Circle(radius)))
    for _ in range(30):
        world.step()
        assert ball[ep.Transform].position.dot(up) > radius - world.settings.slop


@pytest.mark.parametrize("lift", [0.025, 0.03, 0.04, 0.07])
@pytest.mark.parametrize("length", [1, 4, -2])
def test_raised_end_of_a_plank_lands_without_sinking(length, lift):
    world = ep.World((0, -10))
    ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(20, 2)))
    angle = math.asin(lift / length)
    plank = world.spawn(
        ep.Transform(ep.Vec2(length / 2, 0.15).rotated(angle), angle),
        ep.RigidBody(),
        ep.Collider(ep.Box(abs(length), 0.3)),
    )
    for _ in range(30):
        world.step()
        assert gap_between(ground, plank) > -0.002
    assert plank[ep.Transform].angle == approx(0, abs=1e-3)
