import math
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
DISC, SQUARE = ep.Circle(0.3), ep.Box(0.6, 0.6)
flat_shapes = pytest.mark.parametrize("shape", [DISC, SQUARE], ids=["disc", "square"])


def roamer(shape=DISC, walls=None, at=(0, 0), **options):
    course = Course(at, shape, walls, top_down=True, **options)
    course.world.gravity = (0, 0)
    return course


def test_neither_falls_nor_jumps():
    course = Course((0, 3), top_down=True)
    assert course.run(30, jump=True)[-1].tolist() == [0, 3, False]


@pytest.mark.parametrize(
    ("move", "velocity"),
    [((0, -1), (0, -5)), ((3, 4), (3, 4)), ((-0.3, 0.4), (-1.5, 2)), (-1, (-5, 0))],
)
def test_reaches_its_speed_in_any_direction_at_its_acceleration(move, velocity):
    course = roamer(speed=5, acceleration=10)
    velocities = np.diff(course.run(60, move)[:, :2], axis=0) / DT
    assert np.hypot(*velocities[4]) == approx(1)
    assert velocities[-1] == approx(velocity)
    assert np.ptp(course.run(60)[35:], axis=0).max() == 0


@flat_shapes
@pytest.mark.parametrize("degrees", [2, 20, 45, 80])
def test_slides_along_a_wall_of_tiles_with_the_part_of_its_speed_that_runs_along_it(shape, degrees):
    course, heading = roamer(shape), ep.Vec2(1, 0).rotated(math.radians(degrees))
    for x in range(-2, 24):
        course.block(x / 2, 0.32, (x + 1) / 2, 1)
    path = course.run(90, heading)[50:]
    assert np.diff(path[:, 0]) / DT == approx(6 * heading.x, rel=1e-3)
    assert path[:, 1] == approx(0.02, abs=GAP)


@flat_shapes
@pytest.mark.parametrize("half_angle", [10, 45, 70])
@pytest.mark.parametrize("aim", [-0.2, 0, 0.1])
def test_comes_to_rest_in_a_corner(shape, half_angle, aim):
    arm = ep.Vec2(-20, 0).rotated(math.radians(half_angle))
    course = roamer(shape, [(4 + arm.x, arm.y), (4, 0), (4 + arm.x, -arm.y)])
    course.run(200, (1, aim))
    assert np.ptp(course.run(20, (1, aim)), axis=0).max() < 1e-4
    assert course.character.wall == course.floor
    if shape is DISC:
        assert course.position == approx(
            (4 - 0.303 / math.sin(math.radians(half_angle)), 0), abs=0.02
        )


def test_knock_dies_away_at_its_acceleration():
    course = roamer(acceleration=20)
    course.character.velocity = (-6, 8)
    assert course.run(60)[-1, :2] == approx(np.array([-0.6, 0.8]) * 10**2 / 40, rel=0.04)


@pytest.mark.parametrize(("mass", "speed"), [(0.1, 6), (100, 0.4)])
def test_pushes_a_crate_with_no_more_than_its_force(mass, speed):
    course = roamer()
    crate = course.block(-0.5, 0.31, 0.5, 1.31, ep.RigidBody(mass=mass))
    course.run(60, (0, 1))
    assert crate[ep.RigidBody].velocity == approx((0, speed), abs=0.02)


def test_one_way_door_lets_it_through_in_one_direction():
    course = roamer()
    course.block(1, -2, 1.2, 2, ep.OneWay((1, 0)))
    assert course.run(40, (1, 0))[-1, 0] > 3
    assert course.run(60, (-1, 0), drop=True)[-1, 0] == approx(1.5, abs=GAP)


@flat_shapes
@pytest.mark.parametrize("seed", range(3))
def test_crowd_that_chases_one_point_neither_overlaps_nor_leaves_its_room(shape, seed):
    random = np.random.default_rng(seed)
    course = roamer(shape, [(-4, -4), (4, -4), (4, 4), (-4, 4), (-4, -4)], at=(3.5, 3.5))
    crowd = [
        course.peer((x, y), shape, top_down=True, speed=random.uniform(2, 12))
        for x in range(-3, 3)
        for y in range(-3, 3)
    ]
    for _ in range(4):
        goal = random.uniform(-5, 5, 2)
        for _ in range(30):
            for each in crowd:
                each[ep.Character].control(goal - np.array(course.place(each)))
            course.run(1)
            places = np.array([course.place(each) for each in (course.hero, *crowd)])
            apart = np.linalg.norm(places[:, None] - places, 2 if shape is DISC else np.inf, axis=2)
            assert (apart + np.eye(len(places))).min() > 0.6 - GAP
            assert np.abs(places).max() < 3.7 + 1e-6


@pytest.mark.parametrize("broadphase", ["tree", "sap", "brute"])
def test_tile_map_stops_it_until_a_door_is_opened_and_again_once_it_is_shut(broadphase):
    world = ep.World(gravity=(0, 0), broadphase=broadphase)
    level = ep.TileMap(["#########", "#...#...#", "#########"], {"#": ep.Tile(solid=True)})
    place, rogue = ep.Transform((1.5, 1.5)), ep.Character(top_down=True)
    world.spawn(ep.Transform(), level)
    world.spawn(place, ep.Collider(ep.Circle(0.4)), rogue)
    legs = ("#", (1, 1), (3.6, 1.6)), (".", (1, -1), (7.6, 1.4)), ("#", -1, (5.4, 1.4))
    for door, move, end in legs:
        level[4, 1] = door
        rogue.control(move)
        world.step(70)
        assert place.position == approx(end, abs=GAP)
