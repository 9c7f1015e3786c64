import inspect
import math
import random

import pytest

import ecsphys as ep
from ecsphys import Vec2
from ecsphys.testing import check_joint
from ecsphys.testing.joints import _launch
from ecsphys.testing.trials import kinetic_energy, samples
from ecsphys_plugins import tracks
from ecsphys_plugins.tracks import PointOnCurve, RackAndPinion, rack


@pytest.fixture(params=["off", "always"])
def world(request):
    return ep.World((0, -10), plugins=[tracks], settings=ep.Settings(rigid=request.param))


def ring(radius, count=7):
    return [Vec2(0, -radius).rotated(math.tau * n / count) for n in range(count)]


def through(rider, points):
    return [rider[ep.Transform].position + point - points[1] for point in points]


def test_both_joints_pass_the_conformance_check():
    check_joint(lambda a, b: RackAndPinion(a, b, (0.3, 0.1), radius=-0.4, axis=(3, 4)), cases=6)
    wave = [Vec2(3 * n, math.sin(2 * n)) for n in range(-1, 4)]
    check_joint(lambda a, b: PointOnCurve(a, b, through(b, wave)), cases=4)
    check_joint(
        lambda a, b: PointOnCurve(a, b, through(b, ring(2)), closed=True), wraps=True, cases=4
    )


def test_the_rack_and_pinion_is_at_most_thirty_lines():
    assert len(inspect.getsource(rack).splitlines()) <= 30


def lift(world, **options):
    """A rack of 2 kg that hangs on the left of a pinion."""
    ground = world.spawn(ep.Transform())
    pinion = world.spawn(ep.Transform(), ep.RigidBody(mass=1, inertia=0.5))
    bar = world.spawn(ep.Transform((-0.5, 0)), ep.RigidBody(mass=2, inertia=1))
    world.spawn(ep.RevoluteJoint(ground, pinion, (0, 0)))
    world.spawn(ep.PrismaticJoint(ground, bar, (-0.5, 0), (0, 1)))
    world.spawn(joint := RackAndPinion(pinion, bar, (0, 0), radius=0.5, axis=(0, -1), **options))
    return pinion, bar, joint


def test_a_falling_rack_is_slowed_by_the_pinions_inertia(world):
    pinion, bar, joint = lift(world)
    world.step(60)
    speed = 10 * 2 / (2 + 0.5 / 0.5**2)
    assert (joint.speed, -bar[ep.RigidBody].velocity.y) == pytest.approx((speed, speed), rel=0.01)
    assert pinion[ep.Transform].angle == pytest.approx(joint.position / 0.5, rel=1e-3)


def test_a_motor_lifts_the_rack_to_its_limit(world):
    _, bar, joint = lift(world, motor_speed=-1, max_motor_force=50, limits=(-1.5, 0))
    world.step(60)
    assert (joint.speed, joint.motor_force) == pytest.approx((-1, -20), rel=0.02)
    world.step(120)
    assert bar[ep.Transform].position.y == pytest.approx(1.5, abs=0.005)


def bead(world, points, at, **options):
    entity = world.spawn(
        ep.Transform(at), ep.RigidBody(can_sleep=False), ep.Collider(ep.Circle(0.1))
    )
    world.spawn(
        joint := PointOnCurve(world.spawn(ep.Transform((3, 1), 2)), entity, points, **options)
    )
    return entity[ep.RigidBody], joint


def test_a_bead_on_a_ring_swings_like_a_pendulum(world):
    body, joint = bead(world, ring(2), Vec2(0, -2).rotated(0.1), closed=True)
    assert joint.length == pytest.approx(math.tau * 2)
    world.step(round(60 * math.pi * math.sqrt(2 / 10)))
    assert body.world_center == pytest.approx(Vec2(0, -2).rotated(-0.1), abs=0.004)


def test_a_motor_drives_it_round_and_round(world):
    body, joint = bead(world, ring(1), (0, -1), closed=True, motor_speed=3)
    world.step(300)
    assert joint.position == pytest.approx(15 % math.tau, abs=0.02)
    assert body.world_center == pytest.approx(joint.point_at(15), abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_a_bead_slides_down_any_wire_with_the_speed_of_its_fall_and_stops_at_the_end(world, seed):
    rng = random.Random(seed)
    points = [Vec2(2 * n + rng.uniform(-0.4, 0.4), -n + rng.uniform(-0.4, 0.4)) for n in range(8)]
    points[0], points[-1] = Vec2(0, 1), Vec2(14, -8)
    body, joint = bead(world, points, points[0])
    along = [joint.point_at(joint.length * n / 1000) for n in range(1001)]
    assert sum(map(math.dist, along, along[1:])) == pytest.approx(joint.length, rel=1e-4)
    assert all(min(math.dist(point, each) for each in along) < 0.01 for point in points)
    for _ in range(600):
        world.step()
        if 1 < joint.position < joint.length - 0.5:
            fallen = 1 - body.world_center.y
            assert body.velocity.length == pytest.approx(math.sqrt(20 * fallen), rel=0.04)
    assert body.world_center == pytest.approx(points[-1], abs=0.01)


def test_a_light_ring_that_its_bead_whips_round_does_not_blow_up(world):
    """The bead may pass the ring's centre of mass faster than a sub-step can follow."""
    for seed in range(40):
        own = ep.World((0, 0), settings=world.settings)
        hoop, rider = ends = [each.spawn(own) for each in samples(random.Random(seed), 2, 0.5)]
        own.spawn(joint := PointOnCurve(hoop, rider, through(rider, ring(2)), closed=True))
        # With no arm, the anchor tells a rigid island nothing of the ring's leverage.
        joint.local_anchor_a = hoop[ep.RigidBody].center_of_mass
        _launch(joint, random.Random(seed))
        energy = kinetic_energy(ends)
        for _ in range(50):
            own.step(3)
            assert kinetic_energy(ends) < 1.2 * energy, seed


def test_a_saved_ride_goes_on_to_the_bit(world, tmp_path):
    bead(world, ring(2), (2, 0), closed=True)
    lift(world)
    world.step(20)
    world.save(tmp_path / "ride")
    loaded = ep.World.load(tmp_path / "ride", components=[PointOnCurve, RackAndPinion])
    world.step(40)
    loaded.step(40)
    assert loaded.state_hash() == world.state_hash()


@pytest.mark.parametrize(
    ("points", "closed", "words"),
    [
        ([(0, 0)], False, "2 points or more"),
        ([(0, 0), (1, 0)], True, "3 points or more"),
        ([(0, 0), (1, 0), (1, 0)], False, "point 1 twice"),
        ([(0, 0), (1, 0), (0, 0.01)], False, "doubles back at point 1"),
        ([(0, 0), (1, math.nan)], False, "a point"),
    ],
)
def test_a_bad_curve_is_refused(points, closed, words):
    with pytest.raises(ep.EcsphysError, match=words):
        bead(ep.World(), points, (0, 0), closed=closed)
