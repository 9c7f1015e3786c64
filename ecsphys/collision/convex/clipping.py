"""Contact points by clipping.

One shape lends the reference face. The other's most opposed edge, the incident edge, is cut to the
part that lies over that face, and the two ends of what is left are the contact points. Where the
shapes are nearest at two corners, the line between those replaces the face's normal.
"""

from ecsphys.collision.convex.difference import nearest_fraction
from ecsphys.collision.convex.extremes import arc_support, extent, facing, next_vertex, support
from ecsphys.collision.convex.records import (
    ID_BITS,
    SLOP,
    TINY,
    Manifold,
    Pose,
    add_point,
    clear,
    inverse,
    mirror,
    to_world,
)
from ecsphys.geometry.packed import ARC, CIRCLE, Geometry
from ecsphys.jit import Vec, dot, inner, left, length, lerp, select, unrotate

# A second point is kept this many margins out, so that a recycled manifold sees it arrive.
_SECOND_POINT_MARGINS = 4.0
# One minus the cosine of a milliradian: faces this near a normal count as lying on it.
_ALIGNED = 5e-7


@inner
def _only_corners_meet(a: Geometry, b: Geometry, pose: Pose, tangent: Vec) -> bool:
    """Whether the shadows of two shapes on the tangent barely overlap."""
    along_b, shift = unrotate(pose.rotation, tangent), dot(pose.position, tangent)
    low_a, high_a = -extent(a, -tangent), extent(a, tangent)
    low_b, high_b = shift - extent(b, -along_b), shift + extent(b, along_b)
    overlap = min(high_a - low_b, high_b - low_a) + a.radius + b.radius
    # Shapes that are themselves smaller than the slop must still collide.
    return overlap < min(SLOP, 0.25 * max(high_a - low_a, high_b - low_b))


@inner
def clip(a: Geometry, b: Geometry, pose: Pose, face: int, margin: float, out: Manifold) -> None:
    """The manifold of two polygons, with a face of A as the reference."""
    face_end = next_vertex(a, face)
    start, end, normal = a.vertices[face].point, a.vertices[face_end].point, a.vertices[face].normal
    # The incident edge runs the other way, so its end is the low one along the tangent.
    high_vertex = facing(b, unrotate(pose.rotation, -normal))
    low_vertex = next_vertex(b, high_vertex)
    low_end = to_world(pose, b.vertices[low_vertex].point)
    high_end = to_world(pose, b.vertices[high_vertex].point)
    tangent = left(normal)
    width = dot(end - start, tangent)
    low, high = dot(low_end - start, tangent), dot(high_end - start, tangent)
    per_length = (high_end - low_end) / max(high - low, 1e-200)
    first = low_end + per_length * max(-low, 0.0)
    second = high_end - per_length * max(high - width, 0.0)
    first_gap, second_gap = dot(first - start, normal), dot(second - start, normal)
    first_id, second_id = face << ID_BITS | low_vertex, face_end << ID_BITS | high_vertex
    span = min(high, width) - max(low, 0.0)
    missed = high < 0.0 or low > width

    # Let the first point be the nearer, and `tip` the corner of the face at that side.
    tip, outward = start, -tangent
    if low > width or (high >= 0.0 and dot(high_end - low_end, normal) < 0.0):
        tip, outward = end, tangent
        low_end, high_end = high_end, low_end
        first, first_gap, first_id, second, second_gap, second_id = (
            second, second_gap, second_id, first, first_gap, first_id
        )  # fmt: skip
    radii = a.radius + b.radius
    if missed or radii > 0.0:
        fraction = nearest_fraction(low_end - tip, high_end - tip)
        nearest = lerp(low_end, high_end, fraction)
        past, above = dot(nearest - tip, outward), dot(nearest - tip, normal)
        if past > TINY and (above > -past if missed else above > 0.0 and fraction == 0.0):
            first, first_gap = nearest, length(nearest - tip)
            normal = (nearest - tip) / first_gap
        elif missed:
            first, first_gap = nearest, above

    clear(out, first_gap - radii)
    if first_gap - radii > margin:
        return
    out.normal = normal
    inset = b.radius - a.radius
    add_point(out, first - normal * (0.5 * (first_gap + inset)), first_gap - radii, first_id)
    if span > TINY and second_gap - radii <= _SECOND_POINT_MARGINS * margin:
        point = second - normal * (0.5 * (second_gap + inset))
        add_point(out, point, second_gap - radii, second_id)
    if span < SLOP and radii < SLOP:
        out.grazing = _only_corners_meet(a, b, pose, tangent)


@inner
def manifold_along(
    a: Geometry, b: Geometry, pose: Pose, normal: Vec, margin: float, out: Manifold
) -> None:
    """The manifold for a unit normal from A to B. Between polygons, it snaps to a face."""
    back = unrotate(pose.rotation, -normal)
    face_a, face_b = facing(a, normal), facing(b, back)
    fit_a, fit_b = dot(a.vertices[face_a].normal, normal), dot(b.vertices[face_b].normal, back)
    round_a = a.kind == CIRCLE or arc_support(a, normal)[0]
    round_b = b.kind == CIRCLE or arc_support(b, back)[0]
    polygons = a.kind != ARC and b.kind != ARC
    if not (round_a or round_b) and (polygons or max(fit_a, fit_b) > 1.0 - _ALIGNED):
        if fit_b > fit_a + _ALIGNED:
            clip(b, a, inverse(pose), face_b, margin, out)
            mirror(out, pose)
        else:
            clip(a, b, pose, face_a, margin, out)
        return
    on_a = support(a, normal) + normal * a.radius
    on_b = to_world(pose, support(b, back)) - normal * b.radius
    gap = dot(on_b - on_a, normal)
    clear(out, gap)
    if gap <= margin:
        # A flat side's support could be anywhere along it, so the more pointed shape places it.
        sharper_a = round_a or (not round_b and fit_a < fit_b)
        from_a = a.kind == CIRCLE or (b.kind != CIRCLE and sharper_a)
        half = normal * (0.5 * gap)
        out.normal = normal
        add_point(out, select(from_a, on_a + half, on_b - half), gap, 0)
