"""Continuous collision along curved paths, and the time that a stopped body loses."""

import math

import pytest
from pytest import approx

import ecsphys as ep


def paddle(radius):
    return ep.Polygon([(radius + x, y) for x, y in ep.Box(0.3, 0.06).vertices])


@pytest.mark.parametrize("kind", ["dynamic", "kinematic"])
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("radius", "turn"), [(1, 2.0), (3, -1.5), (6, 0.9)])
def test_paddle_is_swept_along_its_arc_and_not_along_the_chord(radius, turn, side, kind):
    world, heard = ep.World((0, 0)), []
    world.on_begin()(lambda a, b, contact: heard.append({a, b}))
    wheel = world.spawn(
        ep.Transform(),
        ep.RigidBody(kind, angular_velocity=turn * 60),
        ep.Collider(paddle(radius), paddle(-radius)),
    )
    halfway = ep.Vec2(side * radius, 0).rotated(turn / 2)
    peg = world.spawn(ep.Transform(halfway), ep.Collider(ep.Circle(0.03), sensor=True))
    world.step()
    assert heard == [{wheel, peg}]


@pytest.mark.parametrize("gravity_scale", [1, 3])
@pytest.mark.parametrize("height", [2.0, 2.1, 2.2, 2.3, 2.4])
def test_falling_body_is_stopped_with_the_speed_that_its_fall_gave_it(height, gravity_scale):
    world = ep.World((0, -10))
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(9, 2)))
    body = ep.RigidBody(velocity=(0, -30), gravity_scale=gravity_scale)
    ball = world.spawn(ep.Transform((0, height + 0.05)), body, ep.Collider(ep.Circle(0.05)))
    for _ in range(10):
        world.step()
        if ball[ep.Transform].position.y < 0.055:
            break
    assert -body.velocity.y == approx(math.sqrt(30**2 + 20 * gravity_scale * height), abs=0.01)
