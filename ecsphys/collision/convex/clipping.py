"""Contact points by clipping.

One shape lends the reference edge, or face. The other's most opposed edge, the incident edge, is
cut to the part that lies over that face, and the two ends of what is left are the contact points.

                          A
              start +-----------+ end               +--> tangent
                    :           :                   |
      low_end +-----x-----------x---+ high_end      v normal
                  first   B   second

Measured along `tangent` from `start`, the face covers 0 to `width`, and the incident edge `low` to
`high`. Each end that is left, such as `near`, gives a point midway between the rounded surfaces:

    near_gap   = dot(near - start, normal)
    separation = near_gap - a.radius - b.radius
    point      = near - normal * (near_gap + b.radius - a.radius) / 2

A point's feature id names the vertex of A and the vertex of B at its end of the two edges, cut or
not. So it lasts while the same edges slide on each other, and warm starting can follow it.

Where the nearest features are two vertices, the line between those replaces the face's normal.
"""

from ecsphys.collision.convex.minkowski import nearest_fraction
from ecsphys.collision.convex.support_mapping import (
    arc_support,
    extent,
    facing,
    next_vertex,
    support,
)
from ecsphys.collision.convex.types import (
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
# Shapes that are themselves smaller than the slop must still collide, so they graze only if they
# overlap by less than this share of the wider one. Empirical.
_GRAZING_SHARE = 0.25


@inner
def _only_corners_meet(a: Geometry, b: Geometry, pose: Pose, tangent: Vec) -> bool:
    """Whether the projections of two shapes on the tangent barely overlap."""
    along_b, shift = unrotate(pose.rotation, tangent), dot(pose.position, tangent)
    low_a, high_a = -extent(a, -tangent), extent(a, tangent)
    low_b, high_b = shift - extent(b, -along_b), shift + extent(b, along_b)
    overlap = min(high_a - low_b, high_b - low_a) + a.radius + b.radius
    return overlap < min(SLOP, _GRAZING_SHARE * max(high_a - low_a, high_b - low_b))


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
    # An edge that stands upright on the face is not cut, even if rounding puts it past the end.
    per_length = (high_end - low_end) * select(high - low > TINY, 1.0 / (high - low), 0.0)
    first = low_end + per_length * max(min(0.0, high) - low, 0.0)
    second = high_end - per_length * max(high - max(width, low), 0.0)
    first_id, second_id = face << ID_BITS | low_vertex, face_end << ID_BITS | high_vertex
    span = min(high, width) - max(low, 0.0)  # the length of face that the edges share
    missed = (high < -TINY) | (low > width + TINY)

    # Let the first point be the nearer, and `tip` the vertex of the face at that side.
    swap = select(missed, low > width, dot(high_end - low_end, normal) < 0.0)
    tip, outward = select(swap, end, start), select(swap, tangent, -tangent)
    near_end, far_end = select(swap, high_end, low_end), select(swap, low_end, high_end)
    near, far = select(swap, second, first), select(swap, first, second)
    near_id, far_id = select(swap, second_id, first_id), select(swap, first_id, second_id)
    near_gap, far_gap = dot(near - start, normal), dot(far - start, normal)

    # The nearest features may be two vertices, of which clipping knows nothing.
    near_normal = normal
    from_tip = near_end - tip
    past, above = dot(from_tip, outward), dot(from_tip, normal)
    if missed | ((past > TINY) & (above > 0.0) & (dot(from_tip, far_end - near_end) >= 0.0)):
        near = lerp(near_end, far_end, nearest_fraction(from_tip, far_end - tip))
        near_gap = dot(near - tip, normal)
        if near_gap > -dot(near - tip, outward):
            near_gap = length(near - tip)
            near_normal = (near - tip) / near_gap

    radii, inset = a.radius + b.radius, b.radius - a.radius
    clear(out, near_gap - radii)
    if near_gap - radii > margin:
        return
    out.normal = near_normal
    add_point(out, near - near_normal * (0.5 * (near_gap + inset)), near_gap - radii, near_id)
    add_point(out, far - normal * (0.5 * (far_gap + inset)), far_gap - radii, far_id)
    out.count = select((span > TINY) & (far_gap - radii <= _SECOND_POINT_MARGINS * margin), 2, 1)
    if max(span, radii) < SLOP:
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
    # Something curved or pointed touches, so there is one point.
    on_a = support(a, normal) + normal * a.radius
    on_b = to_world(pose, support(b, back)) - normal * b.radius
    gap = dot(on_b - on_a, normal)
    clear(out, gap)
    if gap <= margin:
        # A flat side's support point could be anywhere on it, so the sharper shape places it.
        sharper_a = round_a or (not round_b and fit_a < fit_b)
        from_a = a.kind == CIRCLE or (b.kind != CIRCLE and sharper_a)
        half = normal * (0.5 * gap)
        out.normal = normal
        add_point(out, select(from_a, on_a + half, on_b - half), gap, 0)
