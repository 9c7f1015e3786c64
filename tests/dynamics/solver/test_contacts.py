"""The contact constraint against statics: friction, rolling resistance and overlaps."""

import math

import pytest
from pytest import approx

import ecsphys as ep

DT = 1 / 60


def on_slope(tilt, shape, height, substeps=4, **material):
    world = ep.World((0, -10), settings=ep.Settings(sleep=False, substeps=substeps))
    up = ep.Vec2(0, 1).rotated(tilt)
    world.spawn(ep.Transform(-up, tilt), ep.Collider(ep.Box(40, 2), **material))
    body = ep.Transform(up * height, tilt), ep.RigidBody(), ep.Collider(shape, **material)
    return world, world.spawn(*body)


@pytest.mark.parametrize("substeps", [2, 4, 9])
@pytest.mark.parametrize("friction", [0.1, 0.8])
@pytest.mark.parametrize("tilt", [-0.45, 0.2])
def test_impulses_on_a_block_are_those_of_coulomb_s_law(tilt, friction, substeps):
    world, block = on_slope(tilt, ep.Box(2, 0.5), 0.25, substeps, friction=friction)
    world.step(60)
    (contact,) = world.contacts(block)
    weight = 10 * block[ep.RigidBody].mass * DT
    needed, most = abs(math.sin(tilt)), friction * math.cos(tilt)
    assert contact.normal_impulse == approx(weight * math.cos(tilt), rel=1e-3)
    assert abs(contact.tangent_impulse) == approx(weight * min(needed, most), rel=1e-3)


@pytest.mark.parametrize("radius", [0.1, 0.5, 2])
@pytest.mark.parametrize("tilt", [-0.25, 0.1])
def test_rolling_resistance_holds_a_disc_on_a_gentle_slope_without_creep(tilt, radius):
    # It holds while the slope's tangent is less than the resistance.
    world, disc = on_slope(tilt, ep.Circle(radius), radius, rolling_resistance=0.3)
    world.step(60)
    start = disc[ep.Transform].pose
    world.step(300)
    assert disc[ep.Transform].pose == approx(start, abs=1e-4)


@pytest.mark.parametrize("push_speed", [0.2, 1, 3])
@pytest.mark.parametrize("shape", [ep.Box(2, 2), ep.Circle(1)], ids=repr)
def test_buried_body_rises_at_the_push_speed_and_is_not_thrown(shape, push_speed):
    world = ep.World((0, 0), settings=ep.Settings(push_speed=push_speed))
    world.spawn(ep.Transform((0, -5)), ep.Collider(ep.Box(20, 10)))
    place, body = ep.Transform((0, 0.1)), ep.RigidBody()
    world.spawn(place, body, ep.Collider(shape))
    world.step(6)
    assert (place.position.y - 0.1) / (6 * DT) == approx(push_speed, rel=0.1)
    assert body.velocity == approx((0, 0), abs=1e-4)
    # It has no speed of its own, and must not fall asleep on the way for that.
    world.step(400)
    assert place.position.y == approx(1, abs=0.01)
