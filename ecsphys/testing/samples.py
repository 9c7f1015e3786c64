"""Generated pairs of shapes, with numbers short enough to read."""

import math
from collections.abc import Callable, Collection, Iterator
from random import Random
from typing import Any, NamedTuple

from ecsphys.algorithms.protocols import Pose
from ecsphys.collision.pairwise import distance, penetration
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.arcs import Ellipse, HalfEllipse, Slice
from ecsphys.geometry.base import ConvexShape
from ecsphys.geometry.outlines.hull import convex_hull
from ecsphys.geometry.shapes import Box, Capsule, Circle, Polygon, RegularPolygon, Segment
from ecsphys.geometry.vector import Vec2

ORIGIN = (0.0, 0.0, 0.0)


def _size(random: Random) -> float:
    return random.randint(3, 20) / 10


def _polygon(random: Random) -> Polygon:
    points = [(-_size(random), -0.3), (_size(random), -0.3), (0.0, _size(random))]
    points += [(random.randint(-9, 9) / 10, random.randint(-9, 9) / 10) for _ in range(4)]
    return convex_hull(points)


MAKERS: dict[type, Callable[[Random], ConvexShape]] = {
    Circle: lambda r: Circle(_size(r) / 2, offset=r.choice([(0, 0), (0, 0), (0.5, 0.2)])),
    Box: lambda r: Box(_size(r) * r.choice([1, 1, 10]), _size(r), r.choice([0.0, 0.0, 0.1])),
    RegularPolygon: lambda r: RegularPolygon(r.choice([3, 4, 5, 6, 7, 8, 12, 40]), _size(r)),
    Polygon: _polygon,
    Capsule: lambda r: Capsule((-_size(r), 0), (_size(r), 0), _size(r) / 4),
    Segment: lambda r: Segment((-_size(r), 0), (_size(r), 0)),
    Ellipse: lambda r: Ellipse(_size(r), _size(r)),
    HalfEllipse: lambda r: HalfEllipse(_size(r), _size(r)),
    Slice: lambda r: Slice(_size(r), _size(r)),
}


def read_kinds(shapes: Collection[type] | None) -> list[type]:
    kinds = list(MAKERS if shapes is None else shapes)
    if not kinds or any(kind not in MAKERS for kind in kinds):
        names = ", ".join(kind.__name__ for kind in MAKERS)
        raise InvalidValueError(f"shapes must be some of the classes {names}; not {shapes!r}.")
    return kinds


class Pair(NamedTuple):
    shape_a: ConvexShape
    pose_a: Pose
    shape_b: ConvexShape
    pose_b: Pose

    def separation(self) -> tuple[float, Vec2]:
        """The reference's gap, which is negative for an overlap, and its normal."""
        if overlap := penetration(*self):
            return -overlap.depth, overlap.normal
        return distance(*self)[:2]

    def has_arc(self) -> bool:
        arcs = Ellipse | HalfEllipse | Slice
        return isinstance(self.shape_a, arcs) or isinstance(self.shape_b, arcs)

    def overlap_along(self, normal: Vec2) -> float:
        def seen(shape: ConvexShape, pose: Pose) -> Any:
            place = (Vec2(*pose[:2]) - self.pose_a[:2]).rotated(-normal.angle)
            return shape.bounds((*place, pose[2] - normal.angle))

        return float(seen(*self[:2]).high.x - seen(*self[2:]).low.x)

    def simpler(self) -> Iterator["Pair"]:
        (x, y, angle), (u, v, turn) = self.pose_a, self.pose_b
        choices = [
            ((0.0, 0.0, angle), (round(u - x, 3), round(v - y, 3), turn)),
            ((x, y, 0.0), (u, v, 0.0)),
            ((x, y, 0.0), self.pose_b),
            (self.pose_a, (u, v, 0.0)),
            *((self.pose_a, (round(u, n), round(v, n), round(turn, n))) for n in range(3)),
        ]
        for pose_a, pose_b in choices:
            if (pose_a, pose_b) != (self.pose_a, self.pose_b):
                yield self._replace(pose_a=pose_a, pose_b=pose_b)

    def code(self) -> str:
        sides = (("a", *self[:2]), ("b", *self[2:]))
        return "\n".join(f"shape_{n}, pose_{n} = ep.{shape!r}, {pose}" for n, shape, pose in sides)


def random_pose(random: Random, around: Pose, reach: float) -> Pose:
    x, y = (round(start + random.uniform(-reach, reach), 2) for start in around[:2])
    return x, y, round(random.uniform(-math.pi, math.pi), 2) * (random.random() < 0.7)


def random_pair(random: Random, progress: float, kinds: list[type], gaps: list[float]) -> Pair:
    """Two shapes about one of `gaps` apart, or anywhere near each other if there are none."""
    simple = kinds[: 2 + int(progress * 4 * len(kinds))]
    shape_a, shape_b = (MAKERS[random.choice(simple)](random) for _ in "ab")
    pose_a = random_pose(random, random.choice([ORIGIN, ORIGIN, (5000.0, -3000.0, 0.0)]), 1.0)
    pair = Pair(shape_a, pose_a, shape_b, random_pose(random, pose_a, random.choice([0, 1, 1, 2])))
    if not gaps:
        return pair
    gap, normal = pair.separation()
    x, y = normal * (random.choice(gaps) - gap) + pair.pose_b[:2]
    return pair._replace(pose_b=(round(x, 3), round(y, 3), pair.pose_b[2]))
