"""GJK (Gilbert, Johnson and Keerthi): the distance between any two convex shapes.

It looks for the point of the Minkowski difference that is nearest to the origin. `p`, `q` and `r`
are the simplex: support points of the difference, with `q = p` while there is only one. Each step

1. finds the point of the segment pq that is nearest to the origin, `distance * normal`;
2. takes as `r` the support point that is lowest along `normal`;
3. puts `r` in the place of `p` or `q`.

The segment lies in the difference, and nothing in the difference is lower than `r`, so

    dot(normal, r.point) <= the cores' distance <= distance

and it stops when those bounds are within `tolerance`. If the triangle pqr closes around the origin,
the cores overlap and EPA takes over. Radii are subtracted at the end, so round shapes are exact,
and shallow overlaps of them need no EPA.
"""

from ecsphys.collision.convex.epa import expand
from ecsphys.collision.convex.minkowski import (
    Nearest,
    nearest_fraction,
    support_of_difference,
    witness,
)
from ecsphys.collision.convex.types import TINY, Pose, Separation, to_world
from ecsphys.geometry.packed import Geometry
from ecsphys.jit import Vec, cross, dot, inner, length, normalized, right, select

# Polygons end exactly, in a few steps. An arc is only approached, so the loop needs a limit.
_MOST_STEPS = 64
# In metres, and scaled down for cores smaller than a metre. It is well below `TINY`.
_TOLERANCE = 1e-11
# About nine times float64's epsilon, for the handful of roundings in a distance.
_RELATIVE_ERROR = 2e-15


@inner
def rounding_error(a: Geometry, b: Geometry, pose: Pose) -> float:
    """A bound on the error that float64 alone leaves in a distance between these shapes."""
    far = abs(pose.position) + abs(a.centroid) + abs(b.centroid)
    return _RELATIVE_ERROR * (far.x + far.y + a.max_extent + b.max_extent)


@inner
def _nearest(a: Geometry, b: Geometry, pose: Pose) -> Nearest:
    tolerance = _TOLERANCE * min(1.0, a.max_extent + b.max_extent) + rounding_error(a, b, pose)
    apart = to_world(pose, b.centroid) - a.centroid
    normal = select(dot(apart, apart) > TINY * TINY, normalized(apart), Vec(0.0, 1.0))
    p = support_of_difference(a, b, pose, normal)
    q = p
    distance = 0.0
    for step in range(_MOST_STEPS):
        fraction = nearest_fraction(p.point, q.point)
        on_edge = 0.0 < fraction < 1.0
        if on_edge:
            # Keep the origin on the left of pq, so that pqr will be anticlockwise.
            if cross(p.point, q.point) < 0.0:
                p, q = q, p
            # Taken from the edge, the normal stays precise however small the distance is.
            normal = normalized(right(q.point - p.point))
            distance = dot(normal, p.point)
        else:
            if fraction > 0.0:
                p = q
            q = p
            distance = length(p.point)
            if distance <= tolerance:
                break
            normal = p.point / distance
        r = support_of_difference(a, b, pose, normal)
        if distance - dot(normal, r.point) <= tolerance or step == _MOST_STEPS - 1:
            break
        # Keep the new edge that lies across the line from the origin along the normal.
        replaces_p = dot(r.point, q.point - p.point) < 0.0
        # If the origin is on the inner side of that edge too, the simplex encloses it.
        inward = select(replaces_p, cross(q.point, r.point), cross(r.point, p.point))
        if on_edge and inward >= 0.0:
            return expand(a, b, pose, p, q, r, tolerance)
        if replaces_p:
            p = r
        else:
            q = r
    return Nearest(distance, normal, witness(p, q))


@inner
def separation(a: Geometry, b: Geometry, pose: Pose) -> Separation:
    """The signed distance, the unit normal from A to B, and the point of each surface on it."""
    distance, normal, on_a = _nearest(a, b, pose)
    on_b = on_a + normal * (distance - b.radius)
    return Separation(distance - a.radius - b.radius, normal, on_a + normal * a.radius, on_b)
