"""Support mappings: the farthest point of a core in a direction.

    support(g, direction) = the point x of the core with the greatest dot(x, direction)
    extent(g, direction)  = that greatest value

GJK and EPA know a shape only by its support points, which is why they serve every convex shape. A
polygon's is a vertex. An elliptical arc is `centre + axis cos t + side sin t`, which is farthest
where (cos t, sin t) points along (dot(axis, direction), dot(side, direction)).
"""

from ecsphys.collision.convex.types import Pose
from ecsphys.geometry.packed import ARC, Aabb, Geometry
from ecsphys.jit import Vec, dot, inner, length, rotate, select


@inner
def next_vertex(g: Geometry, index: int) -> int:
    return select(index + 1 < g.count, index + 1, 0)


@inner
def facing(g: Geometry, direction: Vec) -> int:
    """The edge whose normal is nearest to a direction."""
    best = 0
    most = dot(g.vertices[0].normal, direction)
    for i in range(1, g.count):
        fit = dot(g.vertices[i].normal, direction)
        best = select(fit > most, i, best)
        most = max(fit, most)
    return best


@inner
def _farthest_vertex(g: Geometry, direction: Vec) -> int:
    """Heights rise and fall once around a convex ring, so a long one is searched coarse to fine."""
    count = g.count
    # The coarse pass visits at most 16 vertices, and each halving of the stride two more.
    stride = select(count > 64, 16, select(count > 16, 4, 1))
    best = 0
    most = dot(g.vertices[0].point, direction)
    i = stride
    while i < count:
        height = dot(g.vertices[i].point, direction)
        best = select(height > most, i, best)
        most = max(height, most)
        i += stride
    while stride > 1:
        stride >>= 1
        before = best - stride + select(best < stride, count, 0)
        after = best + stride - select(best + stride >= count, count, 0)
        below = dot(g.vertices[before].point, direction)
        above = dot(g.vertices[after].point, direction)
        best = select(max(below, above) > most, select(below > above, before, after), best)
        most = max(most, max(below, above))
    return best


@inner
def arc_support(g: Geometry, direction: Vec) -> tuple[bool, Vec]:
    """Whether the support point lies on an arc, and that point."""
    if g.kind != ARC:
        return False, direction
    first, second = g.vertices[g.count], g.vertices[g.count + 1]
    centre, axis, side, least_cosine = first.point, first.normal, second.point, second.normal.x
    on_circle = Vec(dot(axis, direction), dot(side, direction))
    size = length(on_circle)
    on_arc = size > 0.0 and on_circle.x >= least_cosine * size
    return on_arc, centre + (axis * on_circle.x + side * on_circle.y) / size


@inner
def support(g: Geometry, direction: Vec) -> Vec:
    """The core's support point for a direction of any length, in the shape's frame."""
    on_arc, point = arc_support(g, direction)
    if on_arc:
        return point
    return g.vertices[_farthest_vertex(g, direction)].point


@inner
def extent(g: Geometry, direction: Vec) -> float:
    """How far the core extends along a unit direction."""
    return dot(support(g, direction), direction)


@inner
def _arc_bounds(g: Geometry, rotation: Vec) -> Aabb:
    """The box of a rotated core, from its extents along the world's axes."""
    x, y = Vec(rotation.x, -rotation.y), Vec(rotation.y, rotation.x)
    return Aabb(-Vec(extent(g, -x), extent(g, -y)), Vec(extent(g, x), extent(g, y)))


@inner
def bounds(g: Geometry, pose: Pose) -> Aabb:
    """The tight box around a shape at a pose, radius included."""
    low = rotate(pose.rotation, g.vertices[0].point)
    high = low
    for i in range(1, g.count):
        point = rotate(pose.rotation, g.vertices[i].point)
        low = min(low, point)
        high = max(high, point)
    if g.kind == ARC:
        low, high = _arc_bounds(g, pose.rotation)
    rounding = Vec(g.radius, g.radius)
    return Aabb(pose.position + (low - rounding), pose.position + (high + rounding))
