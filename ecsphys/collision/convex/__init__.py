"""Routines on one or two convex shapes, for use in kernels.

Those on two shapes work in A's frame and take B's pose in it, so a scene far from the origin is as
precise as one near it.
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
