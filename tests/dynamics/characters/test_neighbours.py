"""A character among platforms, crates, sensors and other characters."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import ecsphys as ep

kit = runpy.run_path(Path(__file__).with_name("course.py"))
Course, mover, BOX, CAPSULE, DT, GAP = map(
    kit.get, ("Course", "mover", "BOX", "CAPSULE", "DT", "GAP")
)
both_shapes = pytest.mark.parametrize("shape", [CAPSULE, BOX], ids=["capsule", "box"])


@both_shapes
@pytest.mark.parametrize("thin", [False, True])
def test_one_way_platform_is_jumped_through_stood_on_and_dropped_through(shape, thin):
    course = Course(shape=shape).settle()
    form = ep.Chain([(-2, 0), (0.1, 0), (2, 0)]) if thin else ep.Box(4, 0.3, offset=(0, -0.15))
    plank = course.world.spawn(ep.Transform((0, 2)), ep.Collider(form), ep.OneWay())
    assert course.run(60, jump=True)[:, 1].max() == approx(2.5, abs=0.01)
    assert (course.character.ground, course.position.y) == (plank, approx(2, abs=GAP))
    course.run(1, drop=True)
    course.run(60)
    assert (course.character.ground, course.position.y) == (course.floor, approx(0, abs=GAP))


def test_one_way_platform_neither_blocks_from_the_side_nor_catches_a_short_jump():
    course = Course((-3, 0.01), jump_height=0.7).settle()
    course.block(-2, 0.6, 9, 0.8, ep.OneWay())
    assert course.run(40, 1)[-1, 0] > 0
    assert course.run(60, jump=True)[-1, 1] < GAP


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("velocity", [(3, 0), (0, 4), (0, -6), (-2, 2)])
def test_rides_a_platform_without_slipping(velocity, one_way):
    course = Course(ground=None)
    platform = course.block(-1, -0.2, 1, 0, mover(0, 0), *[ep.OneWay()] * one_way)
    course.settle()
    for direction in (1, -1, 1):
        platform[ep.RigidBody].velocity = ep.Vec2(*velocity) * direction
        for _ in range(30):
            assert course.run(1)[0, 2]
            assert course.position - platform[ep.Transform].position == approx((0, 0.1), abs=GAP)


@pytest.mark.parametrize("height", [1, 1.03, 1.07, 1.11, 1.16])
def test_lands_on_a_one_way_platform_that_rises_to_meet_it(height):
    course = Course((0, height), ground=None)
    lift = course.block(-1, -0.1, 1, 0, mover(0, 8), ep.OneWay())
    course.run(30)
    assert course.character.ground == lift


def test_rides_a_platform_that_is_moved_by_assignment():
    course = Course(ground=None)
    platform = course.block(-1, -0.2, 1, 0, ep.OneWay())
    course.settle()
    for _ in range(50):
        platform[ep.Transform].position += (0.04, 0.02)
        course.run(1)
    assert course.position == approx((2, 1), abs=GAP)


def test_jump_on_a_moving_platform_comes_down_on_the_same_spot():
    course = Course(ground=None)
    platform = course.block(-1, -0.2, 1, 0, mover(0, 0))
    course.settle()
    platform[ep.RigidBody].velocity = (4, 0)
    course.run(5)
    course.run(70, jump=True)
    assert course.position.x == approx(platform[ep.Transform].position.x, abs=0.1)


def test_belt_carries_it_as_it_does_a_crate():
    course = Course(ground=None)
    belt = ep.Fixture(ep.Box(60, 1), tangent_speed=2)
    course.world.spawn(ep.Transform((0, -0.5)), ep.Collider(belt))
    crate = course.block(5, 0, 6, 1, ep.RigidBody())
    x = course.run(90)[:, 0]
    assert (x[-1] - x[-2]) / DT == approx(crate[ep.RigidBody].velocity.x, rel=0.01)


def test_moving_wall_pushes_it_and_crushes_it_but_not_through_another():
    course = Course().settle()
    course.block(-2, 0.05, -1, 3, mover(2, 0))
    course.world.spawn(ep.Transform((2, 0)), ep.Collider(ep.Segment((0, 0), (0, 9))))
    assert course.run(60)[-1, 0] == approx(1.3, abs=0.05)
    assert not course.character.crushed
    course.run(18)
    assert course.character.crushed
    assert course.run(90)[:, 0].max() < 1.7


@pytest.mark.parametrize(("density", "moves"), [(1, True), (20, False)])
def test_pushes_a_crate_if_its_force_beats_the_friction(density, moves):
    course = Course(speed=3).settle()
    crate = course.block(1, 0, 2, 1, ep.RigidBody(), density=density)
    course.run(120, 1)
    x = crate[ep.Transform].position.x
    assert x > 5.5 if moves else x == approx(1.5, abs=0.02)
    assert abs(crate[ep.Transform].angle) < 0.01


def test_does_not_squeeze_a_crate_into_a_wall():
    course = Course().settle()
    crate = course.block(1, 0, 2, 1, ep.RigidBody())
    course.block(4, 0, 4.1, 3)
    course.run(180, 1)
    assert crate[ep.Transform].position == approx((3.5, 0.5), abs=0.02)
    assert course.position.x == approx(2.7, abs=0.03)


def test_stands_still_on_a_crate_which_can_sleep():
    course = Course((0, 1.5))
    crate = course.block(-0.5, 0, 0.5, 1, ep.RigidBody())
    course.run(180)
    assert course.character.ground == crate
    assert course.position == approx((0, 1), abs=0.01)
    assert crate[ep.RigidBody].asleep


def test_its_weight_tips_a_seesaw():
    course = Course((1.5, 0.7))
    plank = course.block(-2, 0.4, 2, 0.6, ep.RigidBody())
    course.world.spawn(
        ep.Transform((0, 0)), ep.Collider(ep.Polygon([(-0.3, 0), (0.3, 0), (0, 0.4)]))
    )
    course.run(120)
    assert plank[ep.Transform].angle == approx(-0.2, abs=0.03)
    assert course.character.ground == plank


def test_two_characters_stop_each_other_without_trembling():
    course = Course()
    other = ep.Character()
    other.control(-1)
    course.world.spawn(ep.Transform((3.05, 0.01)), ep.Collider(CAPSULE), other)
    x = course.run(90, 1)[:, 0]
    assert x[-1] == approx(1.225, abs=0.02)
    assert np.ptp(x[-30:]) < 1e-3


def test_sensors_report_it_and_do_not_stop_it():
    course, log = Course(speed=60, acceleration=1e5).settle(), []
    course.block(3.4, 0, 3.45, 1, "coin", sensor=True)
    course.world.on_begin("hero", "coin")(lambda *_: log.append("begin"))
    course.world.on_end("hero", "coin")(lambda *_: log.append("end"))
    assert course.run(20, 1)[-1, 0] == approx(20, rel=1e-3)
    assert log == ["begin", "end"]


def test_touching_a_solid_static_thing_is_a_contact():
    course, log = Course().settle(), []
    course.block(2, 0, 3, 1, "spikes")
    course.world.on_begin("hero", "spikes")(lambda *_: log.append("begin"))
    course.world.on_end("hero", "spikes")(lambda *_: log.append("end"))
    course.run(40, 1)
    course.run(20, -1)
    assert log == ["begin", "end"]


def test_systems_that_are_added_later_still_control_the_same_step():
    course = Course(acceleration=1e4).settle()
    course.world.add_system(lambda world, dt: course.character.control(1))
    assert course.run(1)[0, 0] == approx(6 * DT)


def test_filter_lets_it_walk_through():
    course = Course().settle()
    course.block(1, 0, 2, 3, filter=ep.Filter(mask=0))
    assert course.run(60, 1)[-1, 0] > 5


def test_falls_when_its_ground_is_despawned():
    course = Course().settle()
    course.floor.despawn()
    assert course.run(30)[-1, :2] == approx([0, -3.75], abs=0.01)


def test_can_be_teleported_and_gets_out_of_the_floor():
    course = Course().settle()
    course.hero[ep.Transform].position = (0.5, -0.2)
    course.run(2)
    assert course.position == approx((0.5, 0), abs=GAP)
