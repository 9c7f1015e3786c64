"""Bounces against Newton's law of restitution, and Coulomb's of friction."""

import math
import random

import pytest
from pytest import approx

import ecsphys as ep


def bounce(velocity, radius=0.5, belt=0, threshold=1, **material):
    """The body of a disc that has struck a floor just as a step began, with no gravity."""
    world = ep.World((0, 0), settings=ep.Settings(restitution_threshold=threshold))
    floor = ep.Collider(ep.Box(99, 2), tangent_speed=belt, **material)
    world.spawn(ep.Transform((0, -1)), floor)
    body = ep.RigidBody(velocity=velocity)
    world.spawn(ep.Transform((0, radius)), body, ep.Collider(ep.Circle(radius), **material))
    world.step(30)
    return body


@pytest.mark.parametrize("threshold", [0.5, 1, 4])
@pytest.mark.parametrize(("share", "kept"), [(0.6, 0), (0.95, 0), (1.05, 0.8), (2, 0.8)])
def test_only_impacts_above_the_threshold_bounce(share, kept, threshold):
    speed = share * threshold
    body = bounce((0, -speed), threshold=threshold, restitution=0.8)
    assert body.velocity.y == approx(kept * speed, abs=0.01)


@pytest.mark.parametrize("radius", [0.2, 1])
@pytest.mark.parametrize(("along", "belt"), [(6, 0), (-3, 0), (0, 4), (2, -5)])
@pytest.mark.parametrize(("restitution", "friction"), [(0.5, 0.05), (0.9, 0.1), (0.7, 1)])
def test_disc_slides_through_a_bounce_or_leaves_it_rolling(
    restitution, friction, along, belt, radius
):
    body = bounce((along, -4), radius, belt, restitution=restitution, friction=friction)
    # Per unit mass. A disc's rim slows three times as fast as its centre.
    slip, normal_impulse = along - belt, 4 * (1 + restitution)
    impulse = -math.copysign(min(abs(slip) / 3, friction * normal_impulse), slip)
    assert body.velocity == approx((along + impulse, 4 * restitution), abs=0.01)
    assert body.angular_velocity * radius == approx(2 * impulse, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("count", [3, 9, 20])
def test_blow_passes_along_a_row_of_balls_in_whatever_order_they_were_made(count, seed):
    world = ep.World((0, 0))
    row = [ep.RigidBody(velocity=(0 if index else 5, 0)) for index in range(count)]
    for index in random.Random(seed).sample(range(count), count):
        ball = ep.Collider(ep.Circle(0.5), restitution=1, friction=0)
        world.spawn(ep.Transform((index, 0)), row[index], ball)
    world.step(20)
    assert [body.velocity.x for body in row] == approx([0] * (count - 1) + [5], abs=0.01)
