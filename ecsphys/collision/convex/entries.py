"""Entry points through which Python asks about one pair of shapes, with no world."""

from ecsphys.collision.convex.advancement import advance
from ecsphys.collision.convex.casts import contains, ray_cast, shape_cast
from ecsphys.collision.convex.clipping import manifold_along
from ecsphys.collision.convex.gjk import separation
from ecsphys.collision.convex.manifolds import collide
from ecsphys.collision.convex.sat import collide_by_sat, suits_sat
from ecsphys.collision.convex.support_mapping import bounds
from ecsphys.collision.convex.types import SAT, Impact, Manifold, Pose, Separation, Sweep
from ecsphys.geometry.packed import Aabb, Geometry
from ecsphys.jit import Row, Vec, kernel

# With no frame to keep up with, a spinning near miss can be followed to its end.
PATIENT_STEPS = 1_000_000


class PairQuery(Row):
    """The arguments of the entry points, then their results."""

    pose: Pose  # of B in A's frame; with one shape, its own pose, or a point in its frame
    direction: Vec  # a normal, or the motion of a cast
    sweep_a: Sweep
    sweep_b: Sweep
    separation: Separation
    impact: Impact
    box: Aabb
    manifold: Manifold


@kernel
def find_separation(a: Geometry, b: Geometry, q: PairQuery) -> float:
    q.separation = separation(a, b, q.pose)
    return q.separation.distance


@kernel
def find_overlap(a: Geometry, b: Geometry, q: PairQuery, method: int) -> float:
    """The depth, with its normal in `q.manifold`; zero or less if there is no overlap."""
    out = q.manifold
    if method == SAT and suits_sat(a, b):
        collide_by_sat(a, b, q.pose, 0.0, 0.0, out)
        return -out.points[0].separation if out.count > 0 else 0.0
    found = separation(a, b, q.pose)
    out.normal = found.normal
    return -found.distance


@kernel
def find_manifold(a: Geometry, b: Geometry, q: PairQuery, margin: float, method: int) -> int:
    collide(a, b, q.pose, margin, method, q.manifold)
    return q.manifold.count


@kernel
def find_manifold_along(a: Geometry, b: Geometry, q: PairQuery, margin: float) -> int:
    manifold_along(a, b, q.pose, q.direction, margin, q.manifold)
    return q.manifold.count


@kernel
def find_impact(a: Geometry, b: Geometry, q: PairQuery, target: float, tolerance: float) -> bool:
    q.impact = advance(a, q.sweep_a, b, q.sweep_b, target, tolerance, PATIENT_STEPS)
    return q.impact.hit


@kernel
def find_cast(a: Geometry, b: Geometry, q: PairQuery) -> bool:
    q.impact = shape_cast(a, b, q.pose, q.direction, 1.0)
    return q.impact.hit


@kernel
def find_ray(g: Geometry, q: PairQuery) -> bool:
    q.impact = ray_cast(g, q.pose.position, q.direction, 1.0)
    return q.impact.hit


@kernel
def find_inside(g: Geometry, q: PairQuery) -> bool:
    return contains(g, q.pose.position)


@kernel
def find_bounds(g: Geometry, q: PairQuery) -> None:
    q.box = bounds(g, q.pose)
