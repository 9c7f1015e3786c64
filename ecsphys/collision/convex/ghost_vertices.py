r"""Chains without ghost collisions.

Taken alone, a link has two ends that stick out, and a body sliding along the chain catches on them.
So each link also knows its ghost vertices, as Box2D calls them: the far ends of its neighbours. It
keeps them as unit directions, and `onward` is the one at the end over which the normal leans.

                face ^   ^ normal
                     |  /
                     | /
    start +----------+ vertex  - - > outward
                      \
                       \ onward
                        + ghost vertex

A leaning normal is kept only where the chain really has that corner: at a free end, or in the cone
between the two links' normals at a convex vertex, where

    dot(normal, outward) > 0  and  dot(normal, onward) <= 0

Otherwise the link pushes along its face, or leaves the contact to its neighbour if the neighbour's
normal is the better separating axis. Links are solid from both sides.
"""

from ecsphys.collision.convex.clipping import manifold_along
from ecsphys.collision.convex.support_mapping import extent
from ecsphys.collision.convex.types import SLOP, TINY, Manifold, Pose, add_point, clear, to_world
from ecsphys.geometry.packed import CIRCLE, Geometry
from ecsphys.jit import Vec, cross, dot, inner, left, select, unrotate

# Two directions within 60 degrees of each other count as going the same way. Empirical.
_SAME_WAY_COSINE = 0.5


@inner
def _height(b: Geometry, pose: Pose, point: Vec, normal: Vec) -> float:
    """How far B's core is above the line through a point."""
    return dot(pose.position - point, normal) - extent(b, unrotate(pose.rotation, -normal))


@inner
def _push_along(
    link: Geometry, b: Geometry, pose: Pose, face: Vec, margin: float, out: Manifold
) -> None:
    """Replace a manifold by the points that lie over the link, with one of its faces as normal."""
    touch, overlap = out.points[0].point, -out.points[0].separation
    gap = max(-overlap, 0.0)
    manifold_along(link, b, pose, face, margin, out)
    tangent = left(link.vertices[0].normal)
    found, grazing = out.count, out.grazing
    clear(out, gap)
    out.normal, out.grazing = face, grazing
    for i in range(found):
        point = out.points[i]
        before = dot(link.vertices[0].point - point.point, tangent)
        beyond = dot(point.point - link.vertices[1].point, tangent)
        # A shape that is clear of the link may still dip below its line, past a nearby bend.
        if max(before, beyond) <= 2.0 * TINY and (gap == 0.0 or point.separation > -SLOP):
            out.points[out.count] = point
            out.count += 1
    # A thin shape can pierce this link while its tip lies clear under the next.
    if out.count == 0 and overlap > 0.0 and _height(b, pose, link.centroid, face) < -SLOP:
        # A push on a ball that missed its centre would spin it.
        aside = dot(to_world(pose, b.centroid) - touch, tangent) * int(b.kind == CIRCLE)
        add_point(out, touch + tangent * aside, -overlap, 0)


@inner
def smooth(link: Geometry, b: Geometry, pose: Pose, margin: float, out: Manifold) -> None:
    """Correct a manifold that was found with the link as a bare segment."""
    normal, face = out.normal, link.vertices[0].normal
    start, end = link.vertices[0].point, link.vertices[1].point
    lean = cross(face, normal)  # positive towards `end`
    upright = abs(lean) <= TINY
    at_end = select(upright, cross(face, out.points[0].point * 2.0 - start - end), lean) > 0.0
    vertex = select(at_end, end, start)
    outward = select(at_end, left(face), -left(face))
    onward = select(at_end, link.vertices[2].normal, link.vertices[2].point)
    if dot(onward, onward) == 0.0 or (not upright and dot(normal, onward) <= 0.0):
        return  # A free end, or within the cone of a convex vertex.
    centre = to_world(pose, b.centroid) - vertex
    own_side = select(dot(centre, face) >= 0.0, face, -face)
    # Where the chain runs on, the link's end is no corner to graze.
    is_corner = dot(onward, outward) < _SAME_WAY_COSINE
    if upright and dot(normal, own_side) > 0.0:
        out.grazing = out.grazing and is_corner
        return

    # The normals of this link and the next, on the side where their vertex is convex.
    outer = select(dot(onward, face) <= 0.0, face, -face)
    next_outer = left(onward) * cross(outward, outer)
    outside = dot(centre, outer) >= 0.0 or dot(centre, next_outer) > 0.0
    side = select(outside and dot(normal, own_side) < _SAME_WAY_COSINE, outer, own_side)
    # On the convex side, the link whose face B is higher above takes the contact.
    if dot(side, outer) > 0.0 and (
        _height(b, pose, vertex, next_outer) > _height(b, pose, vertex, outer) + SLOP
    ):
        clear(out, max(out.points[0].separation, 0.0))
    else:
        _push_along(link, b, pose, side, margin, out)
        out.grazing = out.grazing and is_corner
