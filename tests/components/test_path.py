import pytest
from pytest import approx

import ecsphys as ep
from ecsphys import RigidBody, Transform

CORNERS = [(0, 0), (3, 0), (3, 0), (3, 4)]


def platform(world, *arguments, **keywords):
    path = ep.Path(*arguments, **keywords)
    return world.spawn(RigidBody("kinematic"), ep.Collider(ep.Box(4, 0.2)), path)


@pytest.mark.parametrize(
    ("mode", "speed", "places"),
    [
        ("once", 2, [(2, 0), (3, 1), (3, 3), (3, 4), (3, 4)]),
        ("loop", 3, [(3, 0), (3, 3), (1.8, 2.4), (0, 0), (3, 0)]),
        ("loop", -2.5, [(1.5, 2), (3, 4), (3, 1.5)]),
        ("ping-pong", 4, [(3, 1), (3, 3), (2, 0), (2, 0)]),
    ],
)
def test_place_after_each_second(mode, speed, places):
    world = ep.World()
    lift = platform(world, CORNERS, speed, mode)
    for place in places:
        world.step(60)
        assert tuple(lift[Transform].position) == approx(place, abs=1e-9)
    assert lift[ep.Path].finished == (mode == "once")


def test_carries_a_rider_and_lets_it_sleep_at_the_end():
    world = ep.World()
    lift = platform(world, [(0, 0), (1, 1)], 0.3)
    crate = world.spawn(Transform((0, 0.6)), RigidBody(), ep.Collider(ep.Box(1, 1)))
    world.step(360)
    assert lift[Transform].position == (1, 1)
    assert tuple(crate[Transform].position) == approx((1, 1.6), abs=0.01)
    assert world.stats.awake_bodies == 0


def test_stops_when_the_path_is_removed():
    world = ep.World()
    lift = platform(world, CORNERS, 2)
    world.step(30)
    assert tuple(lift[RigidBody].velocity) == approx((2, 0))
    lift.remove(ep.Path)
    world.step(30)
    assert tuple(lift[Transform].position) == approx((1, 0))


def test_follows_a_shift_and_a_save(tmp_path):
    world = ep.World()
    platform(world, CORNERS, 2, "loop")
    world.step(60)
    world.shift((10, 10))
    world.save(tmp_path / "lift")
    loaded = ep.World.load(tmp_path / "lift")
    loaded.step(60)
    assert tuple(loaded.entities[0][Transform].position) == approx((13, 11))


def test_bad_paths():
    for arguments in [([(0, 0)],), (CORNERS, float("nan")), (CORNERS, 1, "pingpong"), ("round",)]:
        with pytest.raises(ep.EcsphysError):
            ep.Path(*arguments)
    world = ep.World()
    world.spawn(RigidBody(), ep.Path(CORNERS))
    with pytest.raises(ep.EcsphysError, match="kinematic"):
        world.step()
