"""The contact manifold of any two shapes: a normal, and up to two points with their separations.

1. Find the normal: by SAT for circles and small polygons, or else by GJK and EPA.
2. Find the points, by clipping.
3. If a shape is a link of a chain, correct both by its ghost vertices.

Shapes get points as soon as they are within `margin`. A point with a positive separation is
speculative: the solver lets the shapes close that gap, and no more.
"""

from ecsphys.collision.convex.clipping import manifold_along
from ecsphys.collision.convex.ghost_vertices import smooth
from ecsphys.collision.convex.gjk import separation
from ecsphys.collision.convex.sat import collide_by_sat, suits_sat
from ecsphys.collision.convex.types import SAT, SLOP, Manifold, Pose, clear, inverse, mirror
from ecsphys.geometry.packed import LINK, Geometry
from ecsphys.jit import inner

# A's face wins near ties, so that the reference face of a resting pair does not flicker. The
# tenth is empirical: far above rounding, and too small to see.
_PREFERENCE = 0.1 * SLOP


@inner
def _collide_by_gjk(a: Geometry, b: Geometry, pose: Pose, margin: float, out: Manifold) -> None:
    found = separation(a, b, pose)
    if found.distance > margin:
        clear(out, found.distance)
    else:
        manifold_along(a, b, pose, found.normal, margin, out)
        out.gap = found.distance


@inner
def smooth_links(a: Geometry, b: Geometry, pose: Pose, margin: float, out: Manifold) -> None:
    """Take the ghost collisions out of a manifold that has points, if either shape is a link."""
    if a.kind == LINK:
        smooth(a, b, pose, margin, out)
    elif b.kind == LINK:
        back = inverse(pose)
        mirror(out, back)
        smooth(b, a, back, margin, out)
        mirror(out, pose)


@inner
def collide(
    a: Geometry, b: Geometry, pose: Pose, margin: float, method: int, out: Manifold
) -> None:
    """Find up to two contact points, the nearer first, if the shapes are within `margin`."""
    if (method == SAT) & suits_sat(a, b):
        collide_by_sat(a, b, pose, margin, _PREFERENCE, out)
    else:
        _collide_by_gjk(a, b, pose, margin, out)
    if max(a.kind, b.kind) == LINK and out.count > 0:
        smooth_links(a, b, pose, margin, out)
