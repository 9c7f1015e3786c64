"""Poses: what is taken as one, and what comes back."""

import itertools
import math
from dataclasses import dataclass

import pytest

import ecsphys as ep

PLANK, BALL = ep.Box(4, 0.2), ep.Circle(0.5)


@pytest.mark.parametrize("make", [ep.Pose, lambda x, y, angle: ep.Transform((x, y), angle)])
def test_a_pose_or_a_transform_is_taken_wherever_three_numbers_are(make):
    upright, above, high = make(0, 0, math.pi / 2), make(0, 3, 0), make(0, 2.4, 0)
    assert ep.distance(PLANK, upright, BALL, above).distance == pytest.approx(0.5)
    assert ep.penetration(PLANK, upright, BALL, high).depth == pytest.approx(0.1)
    assert ep.manifold(PLANK, upright, BALL, high).normal == pytest.approx((0, 1))
    impact = ep.time_of_impact(PLANK, upright, upright, BALL, above, make(0, 2, 0))
    assert impact.fraction == pytest.approx(0.5, abs=1e-4)
    assert PLANK.bounds(upright).high == pytest.approx((0.1, 2))
    world = ep.World()
    ball = world.spawn(ep.Transform((0, 2.4)), ep.Collider(BALL))
    assert [each.entity for each in world.overlap_shape(PLANK, upright)] == [ball]


def test_overlap_shape_takes_a_point_as_an_unturned_pose():
    world = ep.World()
    beside = world.spawn(ep.Transform((2.4, 0)), ep.Collider(BALL))
    world.spawn(ep.Transform((0, 2.4)), ep.Collider(BALL))
    for search in (world.overlap_shape, world.iter_overlap_shape):
        assert [each.entity for each in search(PLANK, ep.Vec2(0, 0))] == [beside]


@pytest.mark.parametrize("bad", [(0, 0), (0, 0, 0, 0), "abc", 3, itertools.count()], ids=type)
def test_what_is_no_pose_is_refused_by_name(bad):
    with pytest.raises(ep.EcsphysError, match=r"pose_b must be \(x, y, angle\) or a Transform"):
        ep.distance(BALL, (0, 0, 0), BALL, bad)


def test_a_transform_gives_poses_that_are_still_tuples():
    world, place = ep.World((0, 0)), ep.Transform((1, 2), 3)
    assert place.pose == (1, 2, 3) and place.pose.position == (1, 2)
    world.spawn(place, ep.RigidBody(velocity=(60, 0)))
    world.update(1.5 / 60)
    along = [pose.x for pose in (place.previous, place.interpolated, place.pose)]
    assert along == pytest.approx([1, 1.5, 2])


@dataclass
class Checkpoint:
    pose: tuple
    bounds: tuple


def test_poses_and_bounds_are_saved_as_plain_tuples_are(tmp_path):
    world = ep.World(bounds=((-1, -2), (3, 4)))
    assert world.bounds.low == (-1, -2) and world.bounds == ((-1, -2), (3, 4))
    checkpoint = Checkpoint(ep.Transform((1, 2), 3).pose, world.bounds)
    world.spawn(checkpoint)
    world.save(tmp_path / "world")
    assert ep.World.load(tmp_path / "world", [Checkpoint]).query(Checkpoint)[0][1] == checkpoint
