import pytest

import ecsphys as ep

# Whether a fast ball is stopped: by a static wall, by a dynamic plate, and as a bullet by either.
MODES = {
    "off": (False, False, False),
    "speculative": (True, True, True),
    "bullets": (False, False, True),
    "static": (True, False, True),
    "all": (True, True, True),
}


def x_of(entity):
    return entity[ep.Transform].position.x


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("bullet", [False, True])
@pytest.mark.parametrize("kind", ["static", "kinematic", "dynamic"])
def test_mode_decides_what_stops_a_fast_ball(make_lab, mode, bullet, kind):
    lab = make_lab(gravity=(0, 0), ground=False, ccd=mode)
    wall = lab.fixed((0, 0), ep.Box(0.1, 4), ep.RigidBody(kind))
    ball = lab.ball((-2.5, 0), (100, 0), bullet=bullet)
    lab.world.step(6)
    assert (x_of(ball) < x_of(wall)) == MODES[mode][2 if bullet else kind == "dynamic"]


@pytest.mark.parametrize("mode", ["speculative", "static"])
@pytest.mark.parametrize("phase", range(10))
def test_fast_bounce_happens_at_the_wall_and_keeps_its_speed(make_lab, mode, phase):
    lab = make_lab(gravity=(0, 0), ground=False, ccd=mode)
    lab.fixed((0.05, 0), ep.Box(0.1, 4))
    ball = lab.ball((-3 - phase / 10, 0), (60, 0), restitution=0.5)
    nearest = -3
    for _ in range(10):
        lab.world.step()
        nearest = max(nearest, x_of(ball))
    assert nearest == pytest.approx(-0.15, abs=0.041)
    assert ball[ep.RigidBody].velocity.x == pytest.approx(-30, rel=1e-3)


@pytest.mark.parametrize(
    "wall",
    [ep.Segment((0, -2), (0, 2)), ep.Chain([(0, -2), (0, 0), (0, 2)]), ep.Ellipse(0.1, 4)],
    ids=["segment", "chain", "ellipse"],
)
@pytest.mark.parametrize(
    "shape", [ep.Circle(0.02), ep.Box(0.2, 0.2), ep.Capsule((-0.2, 0), (0.2, 0), 0.05)], ids=repr
)
@pytest.mark.filterwarnings("ignore:.*speed limit")
def test_thinnest_walls_stop_every_shape(space, wall, shape):
    space.fixed((0, 0), wall)
    shot = space.fixed((-3, 0), shape, ep.RigidBody(velocity=(300, 0)), angle=0.4)
    for _ in range(10):
        space.world.step()
        assert x_of(shot) < 0 or abs(shot[ep.Transform].position.y) > 2
        if abs(shot[ep.Transform].position.y) > 2:
            break


def test_two_bullets_meet_head_on(space):
    a = space.ball((-2.5, 0), (100, 0), bullet=True, restitution=1)
    b = space.ball((2.5, 0), (-100, 0), bullet=True)
    space.world.step(6)
    assert x_of(a) < 0 < x_of(b)
    assert a[ep.RigidBody].velocity.x == pytest.approx(-100, rel=1e-4)


@pytest.mark.parametrize("steps_before", [1, 60], ids=["awake", "asleep"])
def test_fast_kinematic_wall_carries_a_still_ball_along(space, steps_before):
    ball = space.ball((0, 0))
    space.world.step(steps_before)
    wall = space.fixed((-2.5, 0), ep.Box(0.1, 4), ep.RigidBody("kinematic", velocity=(100, 0)))
    space.world.step(6)
    assert x_of(ball) > x_of(wall)
    assert ball[ep.RigidBody].velocity.x == pytest.approx(100, rel=0.01)


def test_ball_catches_a_receding_wall(space):
    wall = space.fixed((0, 0), ep.Box(0.1, 4), ep.RigidBody("kinematic", velocity=(10, 0)))
    ball = space.ball((-2.5, 0), (100, 0))
    space.world.step(6)
    assert x_of(wall) - x_of(ball) == pytest.approx(0.2, abs=0.01)
    assert ball[ep.RigidBody].velocity.x == pytest.approx(10, rel=0.01)


def test_sweep_sees_rotation(space):
    """In one step the bar's tip goes from one side of the peg to the other."""
    space.fixed((1.5, 0), ep.Circle(0.05))
    body = ep.RigidBody(angular_velocity=50, fixed_translation=True)
    bar = space.fixed((0, 0), ep.Box(4, 0.05), body, angle=-0.4)
    space.world.step(5)
    assert bar[ep.Transform].angle < 0


def test_fast_slide_over_tiles_loses_no_time(make_lab):
    lab = make_lab(ground=False)
    for x in range(70):
        lab.fixed((x, -0.5), ep.Box(1, 1), friction=0)
    box = lab.box(0, 0.5, ep.RigidBody(velocity=(60, 0)))
    lab.world.step(60)
    assert x_of(box) == pytest.approx(60, rel=1e-4)


def test_speed_limit_is_a_setting_and_warns_once(space):
    assert ep.Settings().max_speed >= 1000
    space.world.settings.max_speed = 50
    ball = space.ball((0, 0), (300, 400))
    with pytest.warns(ep.EcsphysWarning, match="max_speed") as caught:
        space.world.step(5)
    assert len(caught) == 1
    assert ball[ep.RigidBody].velocity == pytest.approx((30, 40))


@pytest.mark.parametrize("sensor", [False, True])
def test_a_pair_that_a_listener_forbids_in_mid_sweep_never_meets(sensor):
    class Joiner:
        @ep.hookimpl
        def filter_toi_pair(self, world, a, b):
            world.spawn(ep.FrictionJoint(a.entity, b.entity))

    world, begins = ep.World((0, 0), plugins=[Joiner()]), []
    world.spawn(ep.Transform((3, 0)), ep.Collider(ep.Box(0.1, 4), sensor=sensor))
    ball = world.spawn(ep.RigidBody(velocity=(300, 0)), ep.Collider(ep.Circle(0.15)))
    world.on_begin()(lambda *pair: begins.append(pair))
    world.step()
    assert len(world.joints()) == 1 and not begins and world.stats.pairs == 0
    assert ball[ep.Transform].position.x == pytest.approx(5)
