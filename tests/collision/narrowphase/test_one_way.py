"""At a one-way platform's corner, a round shape does what a crate does."""

import pytest
from pytest import approx

import ecsphys as ep

SHAPES = [
    ep.Circle(0.5),
    ep.Circle(0.1),
    ep.Box(1, 1),
    ep.Box(1, 1, radius=0.2),
    ep.Capsule((0, -0.3), (0, 0.3), 0.3),
    ep.Ellipse(1, 0.6),
    ep.RegularPolygon(6, 0.5),
]
PLATFORMS = [ep.Box(4, 0.2, offset=(0, -0.1)), ep.Segment((-2, 0), (2, 0))]


def visit(platform, shape, x, height, velocity, gravity=0):
    """`height` is that of the shape's lowest point, over the platform's top."""
    world, body = ep.World((0, -gravity)), ep.RigidBody(velocity=velocity)
    world.spawn(ep.Collider(platform), ep.OneWay())
    place = ep.Transform((x, height - shape.support(ep.Vec2(0, -1)).y))
    world.spawn(place, body, ep.Collider(shape))
    return world, body


@pytest.mark.parametrize("platform", PLATFORMS, ids=["box", "segment"])
@pytest.mark.parametrize("shape", SHAPES, ids=repr)
def test_what_enters_from_the_side_passes(shape, platform):
    for depth in (0.03, 0.15, 0.4):
        for speed in (2, -5, 60):
            world, body = visit(platform, shape, -3.3 if speed > 0 else 3.3, -depth, (speed, 0))
            world.step(400 // abs(speed) + 1)
            assert body.velocity == approx((speed, 0), abs=1e-4), (depth, speed)


@pytest.mark.parametrize("platform", PLATFORMS, ids=["box", "segment"])
@pytest.mark.parametrize("speed", [1, 8, 60])
@pytest.mark.parametrize("overhang", [0.1, 0.3])
def test_a_ball_that_falls_on_the_corner_glances_off_it(overhang, speed, platform):
    world, body = visit(platform, ep.Circle(0.5), 2 + overhang, 0.5, (0, -speed), gravity=10)
    world.step(90)
    assert body.velocity.x > 0.3


@pytest.mark.parametrize("shape", SHAPES[:4], ids=repr)
def test_a_row_of_one_way_tiles_bears_what_crosses_it(shape):
    world, resting = ep.World((0, -10)), -shape.support(ep.Vec2(0, -1)).y
    for x in range(20):
        world.spawn(ep.Transform((x, -0.1)), ep.Collider(ep.Box(1, 0.2), friction=0), ep.OneWay())
    place = ep.Transform((0, resting))
    world.spawn(place, ep.RigidBody(velocity=(4, 0)), ep.Collider(shape))
    world.step(240)
    assert place.position == approx((16, resting), abs=0.01)
