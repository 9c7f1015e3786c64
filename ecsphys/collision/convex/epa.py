"""EPA, the expanding polytope algorithm (van den Bergen): the depth of two overlapping cores.

The depth is the distance from the origin to the boundary of the Minkowski difference. The polytope,
a polygon here, lies inside the difference and around the origin, and starts as GJK's simplex. Each
step takes its nearest edge, from `start` to `end` with the inward `normal`, and finds the support
point `vertex` that lies farthest beyond that edge. With `gap = dot(normal, vertex.point)`,

    -dot(normal, start.point) <= depth <= -gap

If those bounds are within `tolerance`, the edge lies on the boundary, and moving B along its normal
is the shortest way out. Otherwise `vertex` splits the edge in two.
"""

from typing import Annotated

from ecsphys.collision.convex.minkowski import (
    Nearest,
    SupportPoint,
    nearest_fraction,
    support_of_difference,
    witness,
)
from ecsphys.collision.convex.types import Pose
from ecsphys.geometry.packed import Geometry
from ecsphys.jit import Array, Row, dot, inner, left, lerp, local, normalized, select

# Only round shapes with nearly the same centre use them all, and then any way out is about as good.
_MOST_EDGES = 260


class _Edge(Row):
    start: SupportPoint
    next: int  # the edge that follows anticlockwise, and starts where this one ends
    squared_distance: float  # from the origin


class _Polytope(Row):
    edges: Annotated[Array[_Edge], _MOST_EDGES]


@inner
def _set_edge(edge: _Edge, start: SupportPoint, end: SupportPoint, following: int) -> None:
    # The distance to the segment, not to its line, tells collinear edges apart.
    nearest = lerp(start.point, end.point, nearest_fraction(start.point, end.point))
    edge.start = start
    edge.next = following
    edge.squared_distance = dot(nearest, nearest)


@inner
def expand(
    a: Geometry,
    b: Geometry,
    pose: Pose,
    p: SupportPoint,
    q: SupportPoint,
    r: SupportPoint,
    tolerance: float,
) -> Nearest:
    """Grow the anticlockwise simplex pqr until it meets the nearest boundary."""
    edges = local(_Polytope).edges
    _set_edge(edges[0], p, q, 1)
    _set_edge(edges[1], q, r, 2)
    _set_edge(edges[2], r, p, 0)
    best = Nearest(-1e300, p.point, p.on_a)
    for count in range(3, _MOST_EDGES):
        index = 0
        least = edges[0].squared_distance
        for i in range(1, count):
            index = select(edges[i].squared_distance < least, i, index)
            least = min(least, edges[i].squared_distance)
        edge = edges[index]
        start, end = edge.start, edges[edge.next].start
        normal = normalized(left(end.point - start.point))
        vertex = support_of_difference(a, b, pose, normal)
        gap = dot(normal, vertex.point)
        # The upper bound does not fall at every step, so keep the best one.
        if gap > best.distance - tolerance:
            best = Nearest(gap, normal, witness(start, end))
        if dot(normal, start.point) - gap <= tolerance:
            break
        _set_edge(edges[count], vertex, end, edge.next)
        _set_edge(edge, start, vertex, count)
    return best
