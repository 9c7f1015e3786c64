"""A body covers the distance that its velocity says, unless it really strikes something."""

import math
from itertools import pairwise
from statistics import fmean

import pytest
from pytest import approx

import ecsphys as ep


def quarter_pipe(links, radius=3):
    """Level up to the origin, and upright from the end of the bend."""
    turns = [index * math.pi / 2 / links for index in range(links + 1)]
    bend = [(radius * math.sin(turn), radius * (1 - math.cos(turn))) for turn in turns]
    return [(-20, 0), *bend, (radius, 100)]


SURFACES = {
    "chain": lambda points: [ep.Chain(points)],
    "segments": lambda points: [ep.Segment(a, b) for a, b in pairwise(points)],
    "slabs": lambda points: [
        ep.Polygon([a, b, (b[0] + 1, b[1] - 1), (a[0] + 1, a[1] - 1)]) for a, b in pairwise(points)
    ],
}


def ride(radius, speed, links=32, surface="chain", friction=0, plugins=(), **settings):
    world = ep.World((0, -10), settings=ep.Settings(**settings), plugins=plugins)
    world.spawn(ep.Collider(*SURFACES[surface](quarter_pipe(links)), friction=friction))
    ball = world.spawn(
        ep.Transform((-0.5, radius)),
        ep.RigidBody(velocity=(speed, 0)),
        ep.Collider(ep.Circle(radius), friction=friction),
    )
    return world, ball


def energy(ball):
    body = ball[ep.RigidBody]
    turning = body.inertia / body.mass * body.angular_velocity**2
    return (body.velocity.length**2 + turning) / 2 + 10 * body.world_center.y


def shares_covered(world, ball, steps=30):
    """Of each step's travel at the lesser of its two speeds. Checks the energy on the way."""
    place, body, shares, most_energy = ball[ep.Transform], ball[ep.RigidBody], [], energy(ball)
    for _ in range(steps):
        start, speed = place.position, body.velocity.length
        world.step()
        due = min(speed, body.velocity.length) * world.settings.dt
        shares.append(min((place.position - start).length / due, 1))
        assert energy(ball) < 1.01 * most_energy
    return shares


@pytest.mark.parametrize("surface", SURFACES)
@pytest.mark.parametrize("links", [8, 32, 128])
def test_a_ball_loses_no_time_on_a_ramp(links, surface):
    for radius in (0.03, 0.1, 0.4):
        for speed, friction in ((8, 0), (20, 0), (60, 0), (10, 0.1)):
            if friction and radius < 0.1:
                continue  # It would roll at over the spin limit.
            world, ball = ride(radius, speed, links, surface, friction)
            shares = shares_covered(world, ball)
            # The end of a separate piece can toss a ball up, and its landing is a real strike.
            assert (min(shares) if surface == "chain" else fmean(shares)) > 0.95, (radius, speed)
            assert ball[ep.Transform].position.x < 3 - radius + 0.01
            assert friction or abs(ball[ep.RigidBody].angular_velocity) * radius < 0.01


@pytest.mark.parametrize("links", [16, 32, 128])
@pytest.mark.parametrize("radius", [0.02, 0.05, 0.1])
def test_a_swept_ball_ends_where_far_shorter_steps_take_it(radius, links):
    (swept, ball), (fine, twin) = ride(radius, 8, links), ride(radius, 8, links, dt=1 / 960)
    swept.step(30)
    fine.step(480)
    travelled = 4
    assert ball[ep.Transform].position == approx(twin[ep.Transform].position, abs=travelled / 100)


@pytest.mark.parametrize("links", [16, 32, 128])
@pytest.mark.parametrize("radius", [0.1, 0.3])
def test_sweeps_change_nothing_on_a_ramp_that_the_solver_can_manage(radius, links):
    (swept, ball), (plain, twin) = ride(radius, 8, links), ride(radius, 8, links, ccd="off")
    swept.step(30)
    plain.step(30)
    assert ball[ep.Transform].position == approx(twin[ep.Transform].position, abs=0.02)


@pytest.mark.parametrize("speed", [15, 60, 200])
def test_a_ball_goes_round_and_round_inside_a_ring(speed):
    world = ep.World((0, -10))
    ring = ep.Chain([ep.Vec2(0, -3).rotated(k * math.tau / 96) for k in range(96)], loop=True)
    world.spawn(ep.Collider(ring, friction=0))
    body = ep.RigidBody(velocity=(speed, 0))
    ball = world.spawn(ep.Transform((0, -2.89)), body, ep.Collider(ep.Circle(0.1)))
    for _ in range(120):
        world.step()
        assert ball[ep.Transform].position.length < 3
        assert body.velocity.length < 1.005 * speed


@pytest.mark.parametrize("speed", [30, 45, 60, 90])
@pytest.mark.parametrize("turn", [0.3, 0.8, 1.3])
def test_a_wall_across_a_ramp_stops_its_rider_and_a_sensor_before_it_is_heard(turn, speed):
    def across(angle):
        centre, outward = ep.Vec2(0, 3), ep.Vec2(0, -1).rotated(angle)
        return ep.Segment(centre + outward, centre + outward * 4)

    (world, ball), heard = ride(0.05, speed), []
    world.spawn(ep.Collider(across(turn)))
    near, far = (world.spawn(ep.Collider(across(turn + by), sensor=True)) for by in (-0.1, 0.1))
    for sensor in (near, far):
        world.on_begin(sensor)(lambda sensor, other, contact: heard.append(sensor))
    for _ in range(10):
        world.step()
        x, y = ball[ep.Transform].position
        assert math.atan2(x, 3 - y) < turn
    assert set(heard) == {near}


def test_a_rider_passes_what_a_listener_vetoes():
    world, ball = ride(0.05, 60)
    ghost = world.spawn(ep.Collider(ep.Segment((1, 0.1), (3, 1.2))))

    @world.on_pre_solve(ghost)
    def let_through(ghost, other, contact):
        return False

    world.step(20)
    assert ball[ep.Transform].position.x == approx(2.95, abs=0.02)
    assert ball[ep.Transform].position.y > 5


def test_every_begin_on_a_ramp_gets_its_end():
    (world, ball), log = ride(0.03, 60), []
    world.on_begin()(lambda a, b, contact: log.append(1))
    world.on_end()(lambda a, b, contact: log.append(-1))
    world.step(10)
    ball.despawn()
    world.step()
    assert log and sum(log) == 0
