"""When a body counts as still."""

import math

import pytest

import ecsphys as ep


@pytest.mark.parametrize(("share", "sleeps"), [(0.8, True), (-1.2, False), (1.2, False)])
@pytest.mark.parametrize(
    ("shape", "rim"),
    [(ep.Box(0.6, 0.8), 0.5), (ep.Box(8, 6), 5), (ep.Circle(0.3), 0.3), (ep.Circle(2), 2)],
    ids=repr,
)
def test_turning_body_sleeps_only_if_its_rim_is_slower_than_the_sleep_speed(
    shape, rim, share, sleeps
):
    world = ep.World((0, 0))
    body = ep.RigidBody(angular_velocity=share * world.settings.sleep_speed / rim)
    world.spawn(ep.Transform(), body, ep.Collider(shape))
    world.step(60)
    assert body.asleep == sleeps


@pytest.mark.parametrize("hertz", [0.5, 1, 2])
def test_moments_of_stillness_do_not_add_up_to_sleep(hertz):
    world = ep.World((0, 0))
    # It is slower than the sleep speed for a third of each swing, which is less than the wait.
    body = ep.RigidBody(velocity=(2 * world.settings.sleep_speed, 0))
    bob = world.spawn(ep.Transform((1, 0)), body, ep.Collider(ep.Circle(0.2)))
    world.spawn(ep.DistanceJoint(world.spawn(ep.Transform()), bob, hertz=hertz))
    world.step(300)
    assert not body.asleep


@pytest.mark.parametrize("angle", [0, 2, 4])
def test_sleeper_wakes_at_rest(angle):
    world, place = ep.World((0, 0)), ep.Transform()
    drift = ep.Vec2(0.01, 0).rotated(angle)
    body = ep.RigidBody(velocity=drift, angular_velocity=0.01 * math.cos(angle))
    world.spawn(place, body, ep.Collider(ep.Box(1, 1)))
    world.step(60)
    assert body.asleep
    pose, body.asleep = place.pose, False
    world.step(10)
    assert place.pose == pose
