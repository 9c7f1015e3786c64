"""Time of impact by conservative advancement (Mirtich).

Along the current normal, the gap cannot close faster than the centres approach plus the speed that
spin gives the farthest points. So it is safe to skip ahead by the gap over that speed, and measure
again. That holds for a negative gap too, so the target may be a depth.

    closing   = dot(approach, normal) + swing
    fraction += (distance - target) / closing
"""

from ecsphys.collision.convex.gjk import separation
from ecsphys.collision.convex.types import Impact, Sweep, pose_at, relative_pose, to_world
from ecsphys.geometry.packed import Geometry
from ecsphys.jit import dot, inner, length, lerp, rotate

# A spinning near miss takes many small steps, and this limits its cost. Empirical.
_MOST_STEPS = 100


@inner
def _swing(g: Geometry, sweep: Sweep) -> float:
    """How far spin can carry a point of the core. The rounding looks the same at any angle."""
    max_extent = length(g.centroid - sweep.local_center) + g.max_extent
    return abs(sweep.end_angle - sweep.start_angle) * max_extent


@inner
def advance(
    a: Geometry,
    sweep_a: Sweep,
    b: Geometry,
    sweep_b: Sweep,
    target: float,
    tolerance: float,
    steps: int,
) -> Impact:
    """`time_of_impact` with a choice of how many steps to take."""
    approach = (sweep_a.end - sweep_a.start) - (sweep_b.end - sweep_b.start)
    swing = _swing(a, sweep_a) + _swing(b, sweep_b)
    fraction = 0.0
    while True:
        pose = pose_at(sweep_a, fraction)
        found = separation(a, b, relative_pose(pose, pose_at(sweep_b, fraction)))
        normal = rotate(pose.rotation, found.normal)
        point = to_world(pose, lerp(found.point_a, found.point_b, 0.5))
        room = found.distance - target
        steps -= 1
        if room <= tolerance or steps <= 0:
            return Impact(True, fraction, point, normal)
        closing = dot(approach, normal) + swing
        if closing * (1.0 - fraction) < room - tolerance or fraction >= 1.0:
            return Impact(False, 1.0, point, normal)
        # Aiming at the middle of the band keeps rounding from carrying it past the target.
        fraction = min(fraction + (room - 0.5 * tolerance) / closing, 1.0)


@inner
def time_of_impact(
    a: Geometry, sweep_a: Sweep, b: Geometry, sweep_b: Sweep, target: float, tolerance: float
) -> Impact:
    """When the signed distance first comes within `tolerance` of `target`, in the world's frame.

    If the steps run out it returns a hit where it got to, which is early and therefore safe.
    """
    return advance(a, sweep_a, b, sweep_b, target, tolerance, _MOST_STEPS)
