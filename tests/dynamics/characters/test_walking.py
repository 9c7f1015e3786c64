import math
import runpy
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import ecsphys as ep

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=12)
kit = runpy.run_path(Path(__file__).with_name("course.py"))
Course, mover, BOX, CAPSULE, DT, GAP = map(
    kit.get, ("Course", "mover", "BOX", "CAPSULE", "DT", "GAP")
)
both_shapes = pytest.mark.parametrize("shape", [CAPSULE, BOX], ids=["capsule", "box"])


def incline(degrees):
    rise = 20 * math.tan(math.radians(degrees))
    return [(-20, -rise), (20, rise)]


@both_shapes
def test_falls_lands_once_and_stands_on_the_floor(shape):
    course = Course((0, 3), shape)
    landings = sum(course.run(1) is not None and course.character.landed for _ in range(60))
    assert landings == 1
    assert course.character.ground == course.floor
    assert course.position == approx((0, 0), abs=GAP)


def test_reaches_its_speed_at_its_acceleration_and_stops():
    course = Course(speed=5, acceleration=10).settle()
    x = course.run(60, 1)[:, 0]
    assert np.diff(x)[[13, 50]] / DT == approx([2.5, 5], rel=1e-3)
    assert np.ptp(course.run(60)[35:, 0]) == 0


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_held_jump_reaches_the_jump_height_at_any_rate(rate):
    course = Course(jump_height=2).settle()
    course.world.settings.dt = 1 / rate
    path = course.run(2 * rate, jump=True)
    assert path[:, 1].max() == approx(2, abs=0.01)
    assert path[rate:, 2].all(), "holding the button must not jump again"


def test_letting_go_early_makes_a_lower_jump():
    course = Course(jump_height=2.4, jump_cut=0.5).settle()
    height = course.run(6, jump=True)[-1, 1]
    assert course.run(40)[:, 1].max() == approx(height + 0.5**2 * (2.4 - height), abs=0.01)


def test_press_between_two_steps_is_not_lost():
    course = Course().settle()
    course.character.control(jump=True)
    assert course.run(20)[:, 1].max() > 0.3


def test_assigned_velocity_launches_it_and_is_not_cut_short():
    course = Course().settle()
    course.run(3, jump=True)
    start = course.position.y
    course.character.velocity = (0, 15)
    assert course.run(60)[:, 1].max() == approx(start + 15**2 / 60, abs=0.01)


@pytest.mark.parametrize(("late", "jumps"), [(1, True), (5, True), (8, False)])
def test_coyote_time_allows_a_jump_just_after_the_ledge(late, jumps):
    course = Course(shape=BOX, ground=[(-5, 0), (1, 0)]).settle()
    while course.character.grounded:
        course.run(1, 1)
    course.run(late, 1)
    course.run(1, 1, jump=True)
    assert course.character.jumped == jumps


def test_coyote_time_gives_no_second_jump():
    course = Course().settle()
    course.run(1, jump=True)
    course.run(1)
    course.run(1, jump=True)
    assert not course.character.jumped


@pytest.mark.parametrize(("early", "jumps"), [(2, True), (6, True), (10, False)])
def test_jump_pressed_just_before_landing_is_buffered(early, jumps):
    course = Course((0, 3.75))
    course.run(30 - early)
    assert (course.run(30, jump=True)[-1, 1] > 1) == jumps


@both_shapes
@pytest.mark.parametrize("degrees", [5, 30, -45, 49])
def test_never_creeps_on_a_slope(shape, degrees):
    course = Course((0, 1), shape, incline(degrees)).settle()
    assert course.position.x == 0
    assert np.ptp(course.run(200), axis=0).tolist() == [0, 0, 0]


@both_shapes
@pytest.mark.parametrize("speed", [0.5, 6, 25])
def test_keeps_its_speed_and_its_footing_over_hills(shape, speed):
    hills = [(-5, 0), (1, 0), (3, 2), (4, 2), (6, 0), (8, 1), (10, -1), (60, -1)]
    course = Course((0.5, 0.01), shape, hills, speed=speed, acceleration=1e4).settle()
    path = course.run(min(int(11 / speed / DT), 400), 1)
    assert path[:, 2].all()
    assert np.diff(path[:, 0]) / DT == approx(speed, rel=0.02)


@both_shapes
def test_cannot_climb_or_stand_on_a_steep_slope(shape):
    course = Course(shape=shape, ground=[(-9, 0), (2, 0), (7, 8)]).settle()
    assert course.run(90, 1)[:, 1].max() < GAP
    for _ in range(8):
        assert course.run(25, 1, jump=True)[:, 1].max() < 2.6
        course.run(1, 1)
    assert course.run(120, 1)[-1, 1] < GAP


@both_shapes
def test_can_jump_out_from_between_two_steep_slopes(shape):
    course = Course((0.2, 2), shape, [(-2, 4), (0, 0), (2, 4)]).settle()
    rest = course.run(30)
    assert rest[:, 2].all()
    assert np.ptp(rest[:, :2], axis=0).max() < 1e-3
    assert course.run(24, jump=True)[-1, 1] == approx(rest[-1, 1] + 2.5, abs=0.02)


@both_shapes
@pytest.mark.parametrize("move", [0.1, 1])
@pytest.mark.parametrize(("height", "climbs"), [(0.1, True), (0.29, True), (0.33, False)])
def test_walks_up_a_ledge_no_higher_than_its_step(shape, move, height, climbs):
    course = Course(shape=shape).settle()
    ledge = course.block(0.5, 0, 30, height)
    course.run(100, move)
    assert course.position.y == approx(height * climbs, abs=GAP)
    assert course.character.wall == (None if climbs else ledge)


@both_shapes
def test_goes_up_and_down_stairs_without_leaving_them(shape):
    course = Course(shape=shape, speed=3).settle()
    for step in range(8):
        course.block(1 + 0.3 * step, 0, 9, 0.25 * (step + 1))
    up, down = course.run(100, 1), course.run(120, -1)
    assert (up[-1, 1], down[-1, 1]) == approx((2, 0), abs=GAP)
    assert up[:, 2].all()
    assert down[:, 2].all()


def test_without_snap_it_leaves_the_ground_at_a_crest():
    course = Course(ground=[(-5, 0), (1, 0), (9, -6)], snap=0).settle()
    assert not course.run(40, 1)[:, 2].all()


@both_shapes
def test_runs_over_seams_between_boxes_at_full_speed(shape):
    course = Course(shape=shape, ground=None, acceleration=1e4)
    for x in range(-1, 12):
        course.block(x, -1, x + 1, 0)
    path = course.settle().run(100, 1)
    assert np.diff(path[:, 0]) / DT == approx(6, rel=1e-3)
    assert np.ptp(path[:, 1]) < 1e-3


@both_shapes
def test_pressing_on_a_wall_of_boxes_changes_no_jump(shape):
    free, pressed = Course(shape=shape).settle(), Course(shape=shape).settle()
    for y in range(8):
        pressed.block(0.4, y / 2, 1, (y + 1) / 2)
    pressed.run(10, 1)
    assert pressed.run(60, 1, jump=True)[:, 1] == approx(free.run(60, jump=True)[:, 1], abs=1e-3)


@both_shapes
@pytest.mark.parametrize("speed", [6, 90, 900])
def test_never_passes_through_a_thin_wall(shape, speed):
    course = Course(shape=shape, speed=speed, acceleration=1e6).settle()
    course.world.spawn(ep.Transform((4, 0)), ep.Collider(ep.Segment((0, 0), (0, 9))))
    assert course.run(60, 1)[:, 0].max() == approx(3.7, abs=GAP)


def test_ceiling_ends_a_jump():
    course = Course().settle()
    roof = course.block(-2, 2, 2, 3)
    course.run(5, jump=True)
    assert course.character.ceiling == roof
    assert course.position.y == approx(0.8, abs=GAP)
    assert course.run(20, jump=True)[-1, 2]


@both_shapes
@seeded
@given(st.lists(st.floats(-1.1, 1.1), min_size=8, max_size=8), st.floats(2, 15))
def test_crosses_any_gentle_terrain_without_stopping_or_flying(shape, slopes, speed):
    heights = np.cumsum([0, *slopes])
    terrain = [(-3, 0), *zip(range(1, 10), heights, strict=True), (30, heights[-1])]
    course = Course(shape=shape, ground=terrain, speed=speed, acceleration=1e4).settle()
    path = course.run(int(10 / speed / DT), 1)
    assert path[:, 2].all()
    assert np.diff(path[:, 0]) / DT == approx(speed, rel=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"speed": -1}, "speed must not be negative"), ({"max_slope": 45}, "in radians")],
)
def test_bad_setting_is_refused(options, message):
    with pytest.raises(ep.EcsphysError, match=message):
        ep.Character(**options)


def test_misspelt_setting_is_refused():
    with pytest.raises(ep.EcsphysError, match="Did you mean 'jump_height'"):
        ep.Character().jump_hieght = 3


def test_character_needs_one_convex_shape():
    with pytest.raises(ep.EcsphysError, match="one solid convex shape"):
        Course(shape=ep.Chain([(0, 0), (1, 1)])).run(1)


def test_saved_in_mid_jump_it_carries_on_exactly(tmp_path):
    course = Course().settle()
    course.block(1, 0.5, 4, 1, mover(0.5, 0))
    course.run(10, 0.5, jump=True)
    course.world.save(tmp_path / "save")
    loaded = ep.World.load(tmp_path / "save")
    course.world.step(80)
    loaded.step(80)
    ((twin, character),) = loaded.query(ep.Character)
    assert twin[ep.Transform].position == course.position
    assert character.grounded


@both_shapes
@seeded
@given(st.integers(0, 2**32))
def test_nothing_that_moves_can_force_it_out_of_a_closed_room(shape, seed):
    random = np.random.default_rng(seed)
    course = Course(shape=shape, ground=[(-3, 0), (3, 0), (3, 5), (-3, 5), (-3, 0)], speed=10)
    movers = [mover(0, 0) for _ in range(3)]
    for x, body in zip((-2, 0, 2), movers, strict=True):
        course.block(x - 0.5, 2, x + 0.5, 3, body, *[ep.OneWay()] * (x == 0))
        course.block(x - 0.3, 4, x + 0.3, 4.6, ep.RigidBody())
    for _ in range(12):
        for body in movers:
            body.velocity = 2 * (random.uniform((-3, 0), (3, 4)) - body.world_center)
            body.angular_velocity = random.uniform(-2, 2)
        x, y, _ = course.run(25, random.integers(-1, 2), random.random() < 0.5).T
        assert np.abs(x).max() < 2.7 + 1e-4
        assert y.min() > -1e-4 and y.max() < 3.8 + 1e-4


@both_shapes
def test_walks_over_one_way_hills(shape):
    course = Course(shape=shape, ground=[(-2, 0), (1, 0), (3, 1.5), (5, 0.5), (20, 0.5)])
    course.floor.add(ep.OneWay())
    assert course.settle().run(100, 1)[:, 2].all()


@both_shapes
def test_stays_on_a_one_way_platform_that_rocks(shape):
    course = Course((0.5, 0.01), shape, ground=None)
    platform = course.block(-2, -0.2, 2, 0, mover(0, 0), ep.OneWay())
    course.settle()
    for spin in (1, -1, -1, 1, 1, -1):
        platform[ep.RigidBody].angular_velocity = spin
        assert course.run(20)[:, 2].all()


@both_shapes
@pytest.mark.parametrize("tilt", [math.pi, math.pi / 2, -0.7, 2.4])
def test_a_course_that_is_turned_as_a_whole_is_run_the_same_way(shape, tilt):
    def run(tilt):
        hills = [(-5, 0), (1, 0), (3, 1.5), (4, 1.5), (6, 0), (30, 0)]
        course = Course(shape=shape, ground=hills, tilt=tilt)
        course.block(7.03, 0, 12, 0.2)
        course.block(8, 1.5, 12, 1.7, ep.OneWay())
        course.block(11, 0, 12, 9)
        course.settle()
        script = (130, 1), (50, 0, True), (30, 0, False, True), (5, -1, True), (60, -1)
        return np.vstack([course.run(*controls) for controls in script])

    upright = run(0)
    assert upright[179, :2] == approx([10.7, 1.7], abs=GAP)
    assert run(tilt) == approx(upright, abs=GAP)


@pytest.mark.parametrize(("radius", "speed"), [(2, 3), (5, 9), (40, 20)])
def test_walks_round_a_planet_without_leaving_it(radius, speed):
    course = Course((0, radius + 0.31), ep.Circle(0.3), None, speed=speed, acceleration=1e4)
    course.spawn((0, 0), ep.Collider(ep.Circle(radius)))
    course.settle()
    course.world.add_system(lambda *_: setattr(course.character, "up", course.position))
    x, y, grounded = course.run(240, 1).T
    assert grounded.all()
    assert np.hypot(x, y) == approx(radius + 0.3, abs=GAP)
    assert np.unwrap(np.arctan2(x, y))[-1] == approx(4 * speed / (radius + 0.3), rel=0.01)


def test_falls_to_the_ceiling_when_up_is_flipped_and_a_vector_still_steers_it_rightwards():
    course = Course().settle()
    roof = course.block(-50, 4, 50, 5)
    course.run(20, (1, 0))
    course.character.up = (0, -5)
    path = course.run(60, (1, 0))
    assert course.character.ground == roof
    assert course.position.y == approx(2.8, abs=GAP)
    assert np.diff(path[:, 0]) / DT == approx(6, rel=1e-3)


@pytest.mark.parametrize(("mass", "height"), [(0.016, 2.3), (50, 0)])
def test_jump_throws_a_light_crate_off_its_head_but_not_a_heavy_one(mass, height):
    course = Course(shape=BOX)
    course.block(-0.2, 1.22, 0.2, 1.62, ep.RigidBody(mass=mass))
    assert course.settle().run(40, jump=True)[:, 1].max() == approx(height, abs=0.05)


@both_shapes
@seeded
@given(st.integers(0, 2**32))
def test_random_play_never_enters_a_wall_or_hangs_in_the_air(shape, seed):
    random = np.random.default_rng(seed)
    angles = (np.arange(24) + random.uniform(0, 0.9, 24)) * math.tau / 24
    cave = np.column_stack((np.cos(angles), np.sin(angles))) * random.uniform(2, 6, (24, 1))
    course = Course((0, -0.5), shape, [*cave, cave[0]], speed=random.choice([3, 8, 40]))
    room, outline = shapely.Polygon(cave).buffer(1e-4), np.array(shape.outline())
    for _ in range(15):
        path = course.run(random.integers(1, 30), random.integers(-1, 2), random.random() < 0.5)
        assert shapely.contains(room, shapely.polygons(outline + path[:, None, :2])).all()
        assert not course.character.crushed
    course.run(150, random.integers(-1, 2))
    rest = course.run(150)[-20:]
    assert rest[:, 2].all()
    assert np.ptp(rest[:, :2], axis=0).max() < 1e-3
