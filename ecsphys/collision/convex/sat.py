"""SAT, the separating axis test, for circles and small polygons.

Two convex polygons are apart exactly when the normal of some face is a separating axis: all of the
other polygon lies beyond that face. For each face of either core,

    gap = the least dot(face.normal, vertex - face.point) over the other core's vertices

The face with the widest gap becomes the reference face for clipping. If that gap is negative, it is
the shortest way out of the overlap. If it is positive, it is only a lower bound on the distance,
since the nearest features may be two vertices; clipping sees to those.

A circle is tested by its centre, which is nearest either to a face or to one of that face's ends.
"""

from ecsphys.collision.convex.clipping import clip
from ecsphys.collision.convex.support_mapping import next_vertex
from ecsphys.collision.convex.types import (
    TINY,
    Manifold,
    Pose,
    add_point,
    clear,
    inverse,
    mirror,
    to_local,
    to_world,
)
from ecsphys.geometry.packed import ARC, CIRCLE, Geometry
from ecsphys.jit import Vec, cross, dot, inner, length, select, unrotate

# Beyond this, trying every face against every vertex is slower than GJK.
_MOST_VERTICES = 16


@inner
def suits_sat(a: Geometry, b: Geometry) -> bool:
    return (a.kind != ARC) & (b.kind != ARC) & (max(a.count, b.count) <= _MOST_VERTICES)


@inner
def face_towards(g: Geometry, point: Vec) -> tuple[float, int]:
    """The greatest height of a point above a polygon's faces, and that face."""
    best = 0
    most = -1e300
    for i in range(g.count):
        height = dot(g.vertices[i].normal, point - g.vertices[i].point)
        best = select(height > most, i, best)
        most = max(height, most)
    return most, best


@inner
def _collide_disc(a: Geometry, centre: Vec, radius: float, margin: float, out: Manifold) -> None:
    """The one-point manifold of A and a circle."""
    radii = a.radius + radius
    if a.kind == CIRCLE:
        apart = centre - a.centroid
        distance = length(apart)
        normal = select(distance > TINY, apart / distance, Vec(0.0, 1.0))
    else:
        distance, face = face_towards(a, centre)
        normal = a.vertices[face].normal
        from_start = centre - a.vertices[face].point
        from_end = centre - a.vertices[next_vertex(a, face)].point
        # Past either end of the face, the centre is in the Voronoi region of a vertex.
        before = cross(normal, from_start) < -TINY
        if before | (cross(normal, from_end) > TINY):
            apart = select(before, from_start, from_end)
            distance = length(apart)
            normal = apart / distance
    gap = distance - radii
    clear(out, gap)
    if gap <= margin:
        out.normal = normal
        add_point(out, centre - normal * (radius + 0.5 * gap), gap, 0)


@inner
def _best_face(a: Geometry, b: Geometry, pose: Pose) -> tuple[float, int]:
    """The widest gap between a face of A and B's core, and that face."""
    # Four vertices stay in registers, so that boxes and triangles have no inner loop.
    last = b.count - 1
    v0, v1 = b.vertices[0].point, b.vertices[1].point
    v2, v3 = b.vertices[min(2, last)].point, b.vertices[min(3, last)].point
    best = 0
    widest = -1e300
    for i in range(a.count):
        face = a.vertices[i]
        axis = unrotate(pose.rotation, face.normal)
        lowest = min(min(dot(axis, v0), dot(axis, v1)), min(dot(axis, v2), dot(axis, v3)))
        for j in range(4, last + 1):
            lowest = min(lowest, dot(axis, b.vertices[j].point))
        gap = lowest + dot(face.normal, pose.position - face.point)
        best = select(gap > widest, i, best)
        widest = max(gap, widest)
    return widest, best


@inner
def collide_by_sat(
    a: Geometry, b: Geometry, pose: Pose, margin: float, preference: float, out: Manifold
) -> None:
    """The manifold. A face of B is the reference only if it beats A's by more than `preference`."""
    if b.kind == CIRCLE:
        _collide_disc(a, to_world(pose, b.centroid), b.radius, margin, out)
        return
    if a.kind == CIRCLE:
        _collide_disc(b, to_local(pose, a.centroid), a.radius, margin, out)
        mirror(out, pose)
        return
    radii = a.radius + b.radius
    gap_a, face_a = _best_face(a, b, pose)
    if gap_a - radii > margin:
        clear(out, gap_a - radii)
        return
    back = inverse(pose)
    gap_b, face_b = _best_face(b, a, back)
    if gap_b - radii > margin:
        clear(out, gap_b - radii)
        return
    b_is_reference = gap_b > gap_a + preference
    if not b_is_reference:
        clip(a, b, pose, face_a, margin, out)
        # The preference is for faces that lie on each other, not for a tip just past A's face.
        is_tip = (out.count < 2) | (out.gap > gap_b - radii + preference)
        b_is_reference = (gap_b > gap_a) & is_tip
    if b_is_reference:
        clip(b, a, back, face_b, margin, out)
        mirror(out, pose)
    if out.count == 0:
        # What was clipped away may be nearer than what was left.
        out.gap = max(gap_a, gap_b) - radii
