import numpy as np
import pytest

import ecsphys as ep
from ecsphys.world.outlines import outlines

SHAPES = [
    ep.Circle(0.7, offset=(1, 0)),
    ep.Box(2, 1, 0.2, offset=(0, 1), angle=0.4),
    ep.Capsule((0, 0), (1, 2), 0.3),
    ep.Polygon([(0, 0), (2, 0), (0, 1)]),
    ep.Ellipse(2, 0.5),
    ep.HalfEllipse(1, 2),
    ep.Segment((0, 0), (3, 1)),
]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: type(shape).__name__)
def test_an_outline_reaches_as_far_as_its_shape_each_way(shape):
    world = ep.World()
    entity = world.spawn(ep.Transform((5, -3), 1.1), ep.RigidBody(), ep.Collider(shape))
    found = outlines(world, entity)
    points = np.concatenate([found.starts, found.ends])
    for angle in np.linspace(0, 6, 13):
        direction = ep.Vec2(1, 0).rotated(angle)
        farthest = ep.Vec2(*shape.support(direction.rotated(-1.1))).rotated(1.1) + ep.Vec2(5, -3)
        assert (points @ direction).max() == pytest.approx(farthest.dot(direction), abs=0.025)


def test_only_what_is_enabled_and_near_is_outlined():
    world = ep.World()
    assert len(outlines(world, (0, 0, 1, 1)).starts) == 0
    world.spawn(ep.Collider(ep.Chain([(x, 0) for x in range(0, 1000, 10)])))
    world.spawn(ep.Transform((5, 1)), ep.Collider(ep.Box(1, 1), sensor=True))
    world.spawn(ep.Transform((5, 3)), ep.RigidBody(enabled=False), ep.Collider(ep.Box(1, 1)))
    assert outlines(world, (2, -5, 18, 5)).sensors.tolist() == [False] * 2 + [True] * 4
