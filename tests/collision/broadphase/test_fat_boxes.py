"""A fat box must hold its shape, and should not hold much more."""

import math
import random

import numpy as np
import pytest
from pytest import approx

import ecsphys as ep


def corners_of(entity):
    """An (n, 2) array in the world for each of its polygons."""
    place = entity[ep.Transform]
    shapes = [fixture.shape for fixture in entity[ep.Collider].fixtures]
    return [np.array([place.to_world(corner) for corner in shape.vertices]) for shape in shapes]


def holds(boxes, corners):
    inside = (boxes[:, :2] <= corners.min(axis=0)) & (boxes[:, 2:] >= corners.max(axis=0))
    return inside.all(axis=1).any()


@pytest.mark.parametrize("seed", range(12))
def test_boxes_hold_every_part_of_a_drifting_and_turning_body(seed):
    world, chance = ep.World((0, 0), settings=ep.Settings(sleep=False)), random.Random(seed)
    # A small part has a tight box, and leaves it long before a large one does.
    shapes = [ep.Box(0.1, 0.2), ep.Box(4, 0.3), ep.Box(3, 3)]
    chance.shuffle(shapes)
    velocity = ep.Vec2(seed % 2 * 0.3, 0).rotated(chance.uniform(0, math.tau))
    body = ep.RigidBody(velocity=velocity, angular_velocity=seed % 3 * chance.uniform(-1, 1))
    entity = world.spawn(ep.Transform(), body, ep.Collider(*shapes))
    for _ in range(40):
        world.step()
        boxes = world.debug_view().boxes
        assert all(holds(boxes, corners) for corners in corners_of(entity))


@pytest.mark.parametrize(("velocity", "spin"), [((0, 0), 12), ((40, -9), 0), ((-5, 20), -25)])
def test_speculative_box_holds_a_fast_body_s_next_pose_too(velocity, spin):
    world = ep.World((0, 0), settings=ep.Settings(ccd="speculative"))
    body = ep.RigidBody(velocity=velocity, angular_velocity=spin)
    bar = world.spawn(ep.Transform(), body, ep.Collider(ep.Box(3, 0.1)))
    world.step()
    for _ in range(20):
        boxes = world.debug_view().boxes
        world.step()
        assert holds(boxes, *corners_of(bar))


@pytest.mark.parametrize("steps", range(1, 9))
@pytest.mark.parametrize("velocity", [(3, 0), (-4, -6)])
def test_box_holds_a_body_that_falls_asleep_on_the_move(velocity, steps):
    settings = ep.Settings(sleep_speed=10, sleep_time=(steps - 0.5) / 60)
    world, body = ep.World((0, 0), settings=settings), ep.RigidBody(velocity=velocity)
    box = world.spawn(ep.Transform(), body, ep.Collider(ep.Box(0.6, 0.6)))
    world.step(steps)
    assert body.asleep
    assert holds(world.debug_view().boxes, *corners_of(box))


@pytest.mark.parametrize("speed", [200, 900])
def test_bullet_that_has_stopped_is_not_paired_with_what_it_passed(speed):
    world = ep.World((0, 0))
    world.spawn(ep.Transform((11, 0)), ep.Collider(ep.Box(2, 2)))
    # It clears each of these by a centimetre.
    for x in range(1, 8):
        world.spawn(ep.Transform((x, 0.3)), ep.Collider(ep.Circle(0.19)))
    body = ep.RigidBody(velocity=(speed, 0), bullet=True)
    bullet = world.spawn(ep.Transform(), body, ep.Collider(ep.Circle(0.1)))
    world.step(10)
    assert bullet[ep.Transform].position == approx((9.9, 0), abs=0.005)
    assert world.stats.pairs == 1


@pytest.mark.parametrize("speed", [5, 20, 100])
@pytest.mark.parametrize("start", [1, 1.03, 1.07])
def test_pair_that_bounces_out_of_its_boxes_is_kept_until_its_impulse_can_be_read(start, speed):
    world, body = ep.World((0, 0)), ep.RigidBody(velocity=(speed, 0))
    world.spawn(ep.Transform((1, 0)), ep.Collider(ep.Box(2, 2)))
    ball = world.spawn(ep.Transform((-start, 0)), body, ep.Collider(ep.Circle(0.1), restitution=1))
    impulse = 0
    for _ in range(20):
        world.step()
        impulse += sum(contact.normal_impulse for contact in world.contacts(ball))
    assert impulse == approx(2 * body.mass * speed, rel=1e-3)
    assert world.stats.pairs == 0
