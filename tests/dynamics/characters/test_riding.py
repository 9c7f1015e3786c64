import math
import runpy
from pathlib import Path

import numpy as np
import pytest
import shapely
from pytest import approx

import ecsphys as ep

kit = runpy.run_path(Path(__file__).with_name("course.py"))
Course, mover, BOX, CAPSULE, DT, GAP = map(
    kit.get, ("Course", "mover", "BOX", "CAPSULE", "DT", "GAP")
)
both_shapes = pytest.mark.parametrize("shape", [CAPSULE, BOX], ids=["capsule", "box"])
tilts = pytest.mark.parametrize("tilt", [0, 2.2])


def ride(course, platform, steps):
    """Where it is from a platform after each step, on all of which it must stand."""
    offsets = []
    for _ in range(steps):
        course.world.step()
        assert course.character.grounded and not course.character.crushed
        offsets.append(course.position - course.place(platform))
    return np.array(offsets)


@both_shapes
@tilts
@pytest.mark.parametrize("mass", [0.016, 1, 1000])
@pytest.mark.parametrize("speed", [0.2, 1, 8])
def test_rides_a_lift_with_a_crate_on_its_head(shape, tilt, mass, speed):
    course = Course(shape=shape, ground=None, tilt=tilt)
    lift = course.block(-1, -0.2, 1, 0, mover())
    crate = course.block(-0.2, 1.22, 0.2, 1.62, ep.RigidBody(mass=mass))
    course.settle().drive(lift, 0, speed)
    assert np.abs(ride(course, lift, 60) - (0, 0.1)).max() < GAP
    assert course.place(crate).y > course.position.y + 1.35


@both_shapes
@tilts
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("speed", [0.1, 1, 7, 40])
def test_lift_that_rises_through_the_floor_picks_it_up(shape, tilt, one_way, speed):
    course = Course(shape=shape, tilt=tilt)
    top = -0.03 - 0.1 * speed
    lift = course.block(-1, top - 0.1, 1, top, mover(), *[ep.OneWay()] * one_way)
    course.settle().drive(lift, 0, speed)
    for _ in range(45):
        height = max(course.run(1)[0, 1], 0)
        assert height == approx(max(course.place(lift).y + 0.05, 0), abs=GAP)
    assert course.character.ground == lift


@both_shapes
@pytest.mark.parametrize("velocity", [(0, -3), (0, -30), (5, 0), (-30, 0)])
def test_one_way_platform_from_above_or_the_side_passes_through_it(shape, velocity):
    course = Course(shape=shape).settle()
    x, y = ep.Vec2(0, 0.5) - ep.Vec2(*velocity) * 0.5
    course.block(x - 1, y - 0.05, x + 1, y + 0.05, mover(*velocity), ep.OneWay())
    assert np.abs(course.run(60)[:, :2]).max() < GAP


@both_shapes
@pytest.mark.parametrize("speed", [1, 10, 50])
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize(
    ("corners", "mode"),
    [([(0, 2)], "ping-pong"), ([(3, 0)], "ping-pong"), ([(2, 1), (1, 3), (-1, 2)], "loop")],
)
def test_keeps_its_spot_on_a_path_through_every_turn(shape, speed, one_way, corners, mode):
    course = Course((0, 0.11), shape, ground=None)
    path = ep.Path([(0, 0), *corners], 0, mode)
    platform = course.block(-1, -0.1, 1, 0.1, mover(), path, *[ep.OneWay()] * one_way)
    course.settle()
    path.speed, path.distance = speed, 0
    assert np.abs(ride(course, platform, 130) - (0, 0.1)).max() < GAP


def test_stops_with_a_platform_that_arrives_at_its_target():
    course = Course(ground=None)
    platform = course.block(-1, -0.2, 1, 0, mover())
    course.settle()
    platform[ep.RigidBody].move_to((4, 3), duration=0.31)
    assert np.abs(ride(course, platform, 40) - (0, 0.1)).max() < GAP


@both_shapes
@tilts
@pytest.mark.parametrize("spin", [0.3, -1, 4])
@pytest.mark.parametrize("arm", [-3, 0.5, 3])
def test_stays_on_its_spot_of_a_platform_that_turns(shape, tilt, spin, arm):
    course = Course((arm, 0.11), shape, ground=None, tilt=tilt)
    platform = course.block(-4, -0.1, 4, 0.1, mover())
    course.settle()
    outline = shapely.Polygon(shape.outline())
    for sign in (1, -1, -1, 1):
        platform[ep.RigidBody].angular_velocity = sign * spin
        for _ in range(round(0.4 / abs(spin) / DT)):
            x, y, grounded = course.run(1)[0]
            angle = platform[ep.Transform].angle - tilt
            plank = shapely.affinity.rotate(shapely.box(-4, -0.1, 4, 0.1), angle, use_radians=True)
            assert grounded
            assert 0 < plank.distance(shapely.affinity.translate(outline, x, y)) < 0.01
    assert course.position.x == approx(arm, abs=0.05)


@both_shapes
@tilts
@pytest.mark.parametrize("thickness", [0.01, 0.2])
@pytest.mark.parametrize("speed", [0.5, 5, 30, 200])
def test_wall_pushes_it_at_any_speed(shape, tilt, thickness, speed):
    course = Course(shape=shape, ground=[(-200, 0), (200, 0)], tilt=tilt)
    face = -0.35 - 0.07 * speed
    wall = course.block(face - thickness, 0.02, face, 3, mover())
    course.settle().drive(wall, speed, 0)
    for _ in range(30):
        x, y, _ = course.run(1)[0]
        assert (x, y) == approx((max(course.place(wall).x + thickness / 2 + 0.3, 0), 0), abs=GAP)
        assert not course.character.crushed


@both_shapes
@pytest.mark.parametrize("degrees", [-30, 20, 45])
@pytest.mark.parametrize("speed", [2, 30])
def test_wall_pushes_it_along_a_slope(shape, degrees, speed):
    slope = math.tan(math.radians(degrees))
    course = Course(shape=shape, ground=[(-5, 0), (0.5, 0), (50.5, 50 * slope)]).settle()
    wall = course.block(-0.6, -50, -0.4, 50, mover(speed, 0))
    assert course.run(40)[:, 2].all()
    assert course.position.x == approx(course.place(wall).x + 0.4, abs=0.02)
    assert not course.character.crushed


@pytest.mark.parametrize("spin", [2, 20])
def test_spinning_bar_sweeps_it_along(spin):
    course = Course((2, 0.5), ep.Circle(0.3), None, top_down=True)
    bar = course.block(-3, -0.02, 3, 0.02, ep.RigidBody("kinematic", angular_velocity=spin))
    for _ in range(40):
        course.run(1)
        turn = bar[ep.Transform].angle
        along, off = course.position.rotated(-turn)
        if along > 2.9:
            break
        untouched = ep.Vec2(2, 0.5).rotated(-min(turn, 1)).y
        assert off == approx(max(untouched, 0.32), abs=GAP)


@both_shapes
@pytest.mark.parametrize("mass", [0.016, 1, 1000])
@pytest.mark.parametrize("speed", [1, 8, 30])
def test_wall_pushes_it_and_a_loose_crate_beyond_it(shape, mass, speed):
    course = Course(shape=shape)
    crate = course.block(0.5, 0, 2.5, 1, ep.RigidBody(mass=mass, fixed_rotation=True))
    wall = course.block(-0.6, 0.02, -0.4, 3, mover())
    course.settle().drive(wall, speed, 0)
    for _ in range(40):
        course.run(1)
        assert not course.character.crushed
    assert course.position == approx((course.place(wall).x + 0.4, 0), abs=GAP)
    assert course.place(crate).x > course.position.x + 1.25


@both_shapes
@pytest.mark.parametrize("speed", [0.5, 4, 60])
@pytest.mark.parametrize("press", ["ceiling", "wall", "lift"])
def test_squeeze_crushes_it_and_never_forces_it_through_what_stands_still(shape, speed, press):
    course = Course(shape=shape, ground=[(-9, 0), (0.5, 0), (0.5, 1.4), (-9, 1.4)]).settle()
    if press == "ceiling":
        course.block(-2, 1.3, 2, 1.5, mover(0, -speed))
    elif press == "wall":
        course.block(-0.6, -1, -0.4, 2, mover(speed, 0))
    else:
        course.block(-2, -0.3, 2, -0.1, mover(0, speed))
    crushed = False
    for _ in range(int(0.6 / speed / DT) + 2):
        x, y, _ = course.run(1)[0]
        crushed |= course.character.crushed
        assert x < 0.2 + 1e-6 and -1e-6 < y < 0.2 + 1e-6
    assert crushed


@both_shapes
@pytest.mark.parametrize("mass", [0.016, 100])
@pytest.mark.parametrize("speed", [0.5, 2])
def test_is_crushed_against_a_crate_that_cannot_give_way(shape, mass, speed):
    course = Course(shape=shape)
    crate = course.block(0.4, 0, 1.4, 1.5, ep.RigidBody(mass=mass))
    course.block(1.4, 0, 2, 3)
    course.settle().block(-2.4, 0.02, -0.4, 3, mover(speed, 0))
    course.run(int(0.45 / speed / DT))
    assert course.character.crushed
    assert course.position.x < 0.2
    assert course.place(crate).x == approx(0.9, abs=0.06)


def test_ferry_slides_from_under_it_rather_than_ram_a_crate_into_a_wall():
    course = Course(ground=None)
    ferry = course.block(-9, -0.2, 1, 0, mover())
    course.block(0.5, 0.1, 3, 0.2)
    crate = course.block(0.4, 0.2, 1.4, 1.2, ep.RigidBody())
    course.block(1.4, 0.2, 2, 3)
    course.settle().drive(ferry, 2, 0)
    course.run(60)
    assert (course.position.x, course.place(crate).x) == approx((0.1, 0.9), abs=0.02)


@pytest.mark.parametrize("speed", [2, 10])
def test_jump_from_a_rising_lift_adds_its_speed_once(speed):
    course = Course(ground=None, max_fall_speed=99)
    lift = course.block(-1, -0.2, 1, 0, mover())
    course.settle().drive(lift, 0, speed)
    start = course.run(5)[-1, 1]
    time = DT * np.arange(1, 21)
    flight = start + (speed + math.sqrt(2 * 30 * 2.5)) * time - 15 * time**2
    assert course.run(20, jump=True)[:, 1] == approx(flight, abs=GAP)


@pytest.mark.parametrize("velocity", [(6, 0), (-6, 0), (0, 5), (3, -8)])
@pytest.mark.parametrize("hero_at", range(3))
def test_characters_side_by_side_and_on_each_other_ride_together(velocity, hero_at):
    places = [(0, 0.01), (0.61, 0.01), (0, 1.23)]
    course = Course(places.pop(hero_at), BOX, ground=None)
    riders = [course.hero, *(course.peer(place, BOX) for place in places)]
    platform = course.block(-2, -0.2, 2, 0, mover())
    course.settle()
    offsets = np.array([course.place(each) - course.place(platform) for each in riders])
    for sign in (1, -1):
        course.drive(platform, *ep.Vec2(*velocity) * sign)
        course.run(20)
        now = np.array([course.place(each) - course.place(platform) for each in riders])
        assert now == approx(offsets, abs=GAP)


@pytest.mark.parametrize("speed", [1, 30])
def test_wall_sweeps_up_a_row_of_characters(speed):
    course = Course()
    row = [course.hero, course.peer((1.4, 0.01)), course.peer((0.7, 0.01))]
    wall = course.settle().block(-0.6, 0.02, -0.4, 3, mover(speed, 0))
    course.run(60)
    course.drive(wall, 0, 0)
    course.run(30)
    places = sorted(course.place(each).x for each in row)
    assert np.diff([course.place(wall).x - 0.2, *places]).min() > 0.6 - GAP


@pytest.mark.parametrize("speed", [2, 8])
def test_lands_on_a_heavy_dynamic_lift_without_stopping_it(speed):
    course = Course((0, 2), ground=None)
    body = ep.RigidBody(mass=500, velocity=(0, speed), gravity_scale=0, fixed_rotation=True)
    lift = course.block(-1, -0.2, 1, 0, body)
    course.run(40)
    assert course.character.ground == lift
    assert body.velocity.y == approx(speed, rel=0.02)


@pytest.mark.parametrize("speed", [1, 10, 50])
def test_keeps_its_spot_on_the_child_of_a_body_on_a_path(speed):
    course, path = Course(ground=None), ep.Path([(0, 3), (2, 5)], 0, "ping-pong")
    crane = course.spawn((0, 3), mover(), path)
    cradle = course.block(-1, -0.2, 1, 0, mover(), ep.Parent(crane, (0, -3.1)))
    course.settle()
    path.speed = speed
    assert np.abs(ride(course, cradle, 130) - (0, 0.1)).max() < GAP


@pytest.mark.parametrize("kind", ["static", "kinematic"])
@pytest.mark.parametrize("reach", [0.2, 0.36, 0.6])
def test_solid_shield_that_it_holds_changes_no_run_or_jump(kind, reach):
    armed, bare = Course().settle(), Course().settle()
    arm = armed.world.spawn(ep.Parent(armed.hero, (0, 0.6)))
    armed.world.spawn(ep.Parent(arm, (reach, 0)), ep.RigidBody(kind), ep.Collider(ep.Box(0.1, 1)))
    for controls in (1, False), (-1, True), (0, False):
        assert armed.run(30, *controls) == approx(bare.run(30, *controls))


def test_one_with_a_parent_follows_it_and_falls_from_rest_when_let_go():
    course = Course().settle()
    bird = course.spawn((0, 20), mover(2, 0))
    course.hero.add(ep.Parent(bird, (0, -2)))
    snapshot = course.world.snapshot()
    for _ in range(2):
        assert course.run(60)[-1] == approx((2, 18, 0))
        course.hero.remove(ep.Parent)
        assert course.run(30)[-1] == approx((2, 18 - 3.75, 0))
        course.world.restore(snapshot)
        course.run(1)
        course.world.restore(snapshot)
