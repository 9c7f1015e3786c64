"""The Minkowski difference: every point of B's core minus every point of A's.

It is convex, and holds the origin exactly when the cores overlap. The distance from the origin to
its boundary is the distance between the cores, or their depth. GJK and EPA both search for that.

It is never built, since its support points follow from those of the cores. The one that is lowest
along a unit `normal`, and its height, are

    point = support(b, -normal) - support(a, normal)
    gap   = dot(normal, point)

That is the gap between the cores' projections on the normal. A normal with a positive gap is a
separating axis, and the greatest gap over all normals is the signed distance.
"""

from typing import NamedTuple

from ecsphys.collision.convex.support_mapping import support
from ecsphys.collision.convex.types import Pose, to_world
from ecsphys.geometry.packed import Geometry
from ecsphys.jit import Vec, clamp, dot, inner, lerp, select, unrotate


class SupportPoint(NamedTuple):
    """A point of the difference's boundary, and the point of A that it came from."""

    point: Vec
    on_a: Vec


class Nearest(NamedTuple):
    """The signed distance between two cores, the normal from A to B, and where it leaves A."""

    distance: float
    normal: Vec
    on_a: Vec


@inner
def support_of_difference(a: Geometry, b: Geometry, pose: Pose, normal: Vec) -> SupportPoint:
    """The support point that is lowest along a normal."""
    on_a = support(a, normal)
    on_b = to_world(pose, support(b, unrotate(pose.rotation, -normal)))
    return SupportPoint(on_b - on_a, on_a)


@inner
def nearest_fraction(start: Vec, end: Vec) -> float:
    """How far along a segment its nearest point to the origin is."""
    edge = end - start
    squared = dot(edge, edge)
    return select(squared > 0.0, clamp(-dot(start, edge) / squared, 0.0, 1.0), 0.0)


@inner
def witness(p: SupportPoint, q: SupportPoint) -> Vec:
    """The witness point on A: where the edge's nearest point to the origin came from."""
    return lerp(p.on_a, q.on_a, nearest_fraction(p.point, q.point))
