"""Rays, shape casts and point tests.

B moves by `fraction * delta` and does not turn. The distance between the shapes is then a convex
function of `fraction`, with the slope `-closing`, so Newton's method finds its first zero:

    closing   = -dot(delta, normal)
    fraction += distance / closing

A convex function lies above its tangents, so no step passes the zero, and once `closing <= 0` there
is none ahead. This is conservative advancement without spin. A ray is a cast point, with closed
forms for circles and sharp polygons.

What starts inside hits at fraction 0, at its start, with the normal of the nearest way out. What
starts just touching hits only if it heads inwards, so a ray can leave from where another ended.
"""

from ecsphys.collision.convex.gjk import rounding_error, separation
from ecsphys.collision.convex.sat import face_towards
from ecsphys.collision.convex.support_mapping import next_vertex
from ecsphys.collision.convex.types import TINY, Impact, Pose
from ecsphys.geometry.packed import ARC, CIRCLE, Geometry
from ecsphys.jit import Vec, cross, dot, inner, length, local, normalized, sqrt

# A flat side takes one step. A path that just brushes a curve only halves what is left each time.
_MOST_STEPS = 64
# Shapes touch within a skin of `TINY` and this many rounding errors, which is wider than the
# tolerance of GJK.
_SKIN_ERRORS = 4.0
# Sines of the angle between the path and the surface. Below the first, the path is parallel. Below
# this many times that, a last step across the skin would magnify rounding too much. Empirical.
_PARALLEL_SINE = 1e-12
_STEEP_ENOUGH = 1e6


@inner
def _miss(limit: float) -> Impact:
    return Impact(False, limit, Vec(0.0, 0.0), Vec(0.0, 0.0))


@inner
def shape_cast(a: Geometry, b: Geometry, pose: Pose, delta: Vec, limit: float) -> Impact:
    """Where B first touches A when it moves by up to `limit` times `delta`."""
    skin = TINY + _SKIN_ERRORS * rounding_error(a, b, pose)
    least_closing = _PARALLEL_SINE * length(delta)
    fraction = 0.0
    for step in range(_MOST_STEPS):
        found = separation(a, b, Pose(pose.position + delta * fraction, pose.rotation))
        if step == 0 and found.distance < -skin:
            return Impact(True, 0.0, pose.position, found.normal)
        closing = -dot(delta, found.normal)
        # Once under way, whatever it touches counts, even from the side.
        if found.distance <= skin and (step > 0 or closing > least_closing):
            break
        if closing <= least_closing or found.distance - skin > closing * (limit - fraction):
            return _miss(limit)
        # Stopping just short leaves no doubt about which side of a thin shape it is on.
        fraction += (found.distance - 0.5 * skin) / closing
    if found.distance > 0.0 and closing > _STEEP_ENOUGH * least_closing:
        fraction += found.distance / closing
    return Impact(True, min(fraction, limit), found.point_a, found.normal)


@inner
def _make_point(g: Geometry) -> None:
    g.kind = CIRCLE
    g.count = 1
    g.radius = 0.0
    g.max_extent = 0.0
    g.centroid = Vec(0.0, 0.0)
    g.vertices[0].point = Vec(0.0, 0.0)


@inner
def _cast_point(g: Geometry, start: Vec, delta: Vec, limit: float) -> Impact:
    point = local(Geometry)
    _make_point(point)
    return shape_cast(g, point, Pose(start, Vec(1.0, 0.0)), delta, limit)


@inner
def _ray_at_circle(g: Geometry, start: Vec, delta: Vec, limit: float) -> Impact:
    offset = start - g.centroid
    squared = dot(delta, delta)
    outer = g.radius + TINY
    if dot(offset, offset) <= outer * outer or squared == 0.0:
        return _cast_point(g, start, delta, limit)
    # Go to the closest approach, and `back` by half the chord. That avoids the cancellation in
    # the quadratic formula.
    closest = -dot(offset, delta) / squared
    passing = offset + delta * closest
    half_chord_squared = g.radius * g.radius - dot(passing, passing)
    if closest < 0.0 or half_chord_squared < 0.0:
        return _miss(limit)
    back = sqrt(half_chord_squared / squared)
    normal = normalized(passing - delta * back)
    fraction = max(closest - back, 0.0)
    return Impact(fraction <= limit, min(fraction, limit), g.centroid + normal * g.radius, normal)


@inner
def _ray_at_polygon(g: Geometry, start: Vec, delta: Vec, limit: float) -> Impact:
    # The ray enters by the edge that runs from its left to its right. Links that share a vertex
    # agree on its side, so no ray slips between them.
    side = cross(delta, g.vertices[0].point - start)
    touches_line = False
    for i in range(g.count):
        next_side = cross(delta, g.vertices[next_vertex(g, i)].point - start)
        if side >= 0.0 >= next_side:
            touches_line = True
            normal = g.vertices[i].normal
            height, closing = dot(normal, start - g.vertices[i].point), -dot(normal, delta)
            if height > TINY and closing > 0.0:
                fraction = min(height / closing, limit)
                hit = height - TINY <= closing * limit
                return Impact(hit, fraction, start + delta * fraction, normal)
        side = next_side
    # It starts inside, on the surface or past the shape, and the general cast tells which.
    if touches_line:
        return _cast_point(g, start, delta, limit)
    return _miss(limit)


@inner
def ray_cast(g: Geometry, start: Vec, delta: Vec, limit: float) -> Impact:
    """Where a ray first meets a shape, within `limit` times `delta`, in the shape's frame."""
    if g.kind == CIRCLE:
        return _ray_at_circle(g, start, delta, limit)
    if g.kind != ARC and g.radius == 0.0:
        return _ray_at_polygon(g, start, delta, limit)
    return _cast_point(g, start, delta, limit)


@inner
def contains(g: Geometry, point: Vec) -> bool:
    """Whether a point of the shape's frame is inside it or on its surface."""
    if g.kind == CIRCLE:
        return length(point - g.centroid) <= g.radius + TINY
    if g.kind != ARC:
        height = face_towards(g, point)[0]
        if height < -TINY or height > g.radius + TINY:
            return height < 0.0
    probe = local(Geometry)
    _make_point(probe)
    return separation(g, probe, Pose(point, Vec(1.0, 0.0))).distance <= TINY
