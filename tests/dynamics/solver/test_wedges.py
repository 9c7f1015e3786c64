"""A body that is driven into a V comes to rest against its sides, and not inside them."""

import math

import pytest

import ecsphys as ep


def wedge(degrees, friction=0.6):
    world, half = ep.World((0, -10)), math.radians(degrees / 2)
    for side in (-half, half):
        world.spawn(
            ep.Collider(ep.Segment((0, 0), ep.Vec2(0, 60).rotated(side)), friction=friction)
        )
    return world, math.sin(half)


@pytest.mark.filterwarnings("ignore:.*speed limit")
@pytest.mark.parametrize("degrees", [8, 15, 27, 45, 80])
@pytest.mark.parametrize("radius", [0.1, 0.3, 1])
def test_a_ball_shot_into_a_wedge_is_not_locked_in_it(radius, degrees):
    for speed, run_up, friction in ((20, 5.1, 0.6), (200, 5.1, 0.6), (150, 4, 1), (90, 3, 0.3)):
        world, sine = wedge(degrees, friction)
        body = ep.RigidBody(velocity=(0, -speed))
        place = ep.Transform((0, radius / sine + run_up))
        world.spawn(place, body, ep.Collider(ep.Circle(radius), friction=friction))
        world.step(300)
        assert body.asleep
        assert abs(radius - place.position.y * sine) < 0.01, speed


@pytest.mark.parametrize("squeeze", [0.01, 0.03])
def test_parallel_walls_keep_their_grip_on_what_they_squeeze(squeeze):
    world = ep.World((0, -10))
    for side in (-1, 1):
        world.spawn(ep.Transform((side * (1 - squeeze), 0)), ep.Collider(ep.Box(1, 20)))
    crate = world.spawn(ep.Transform(), ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
    world.step(120)
    assert abs(crate[ep.Transform].position.y) < 0.01
