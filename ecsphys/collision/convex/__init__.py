"""Routines on one or two convex shapes, for use in kernels.

Every shape is a *core* inflated by a radius. The core is the convex set that is left when the
rounding is taken off: a point for a circle, a segment for a capsule, a polygon for a box. The
routines work on cores, and subtract the radii at the end.

Those on two shapes work in A's frame and take B's `pose` in it, so a scene far from the origin is
as precise as one near it. Normals point from A to B. In reading order:

    types.py            poses, sweeps and manifolds
    support_mapping.py  the farthest point of a core in a direction
    minkowski.py        two cores as one set, their Minkowski difference
    gjk.py, epa.py      the distance between two cores, and the depth of their overlap
    sat.py              the separating axis test, for circles and small polygons
    clipping.py         from a normal to two contact points
    ghost_vertices.py   chains that do not snag
    manifolds.py        all of those together: `collide`
    casts.py            rays and shape casts
    advancement.py      the time of impact of shapes that also turn
    entries.py          the kernels that Python calls
    batches.py          the same for many pairs at once
"""

from ecsphys.collision.convex.advancement import time_of_impact
from ecsphys.collision.convex.casts import contains, ray_cast, shape_cast
from ecsphys.collision.convex.clipping import manifold_along
from ecsphys.collision.convex.gjk import separation
from ecsphys.collision.convex.manifolds import collide
from ecsphys.collision.convex.support_mapping import bounds, support
from ecsphys.collision.convex.types import GJK, SAT

__all__ = [
    "GJK",
    "SAT",
    "bounds",
    "collide",
    "contains",
    "manifold_along",
    "ray_cast",
    "separation",
    "shape_cast",
    "support",
    "time_of_impact",
]
