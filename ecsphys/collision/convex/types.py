"""The values that the convex routines take and give."""

from typing import Annotated, NamedTuple

from ecsphys.jit import Array, Row, Vec, inner, rotate, rotation_of, unrotate

SLOP = 0.005
"""The length below which the routines treat two features as equally good."""

TINY = 1e-9
"""The length below which a difference is rounding, and gives no direction."""

ID_BITS = 10
"""A point's id is a vertex of A shifted by this, joined with a vertex of B."""

# Narrowphase methods.
SAT = 0
GJK = 1


class Pose(NamedTuple):
    position: Vec
    rotation: Vec


class Sweep(NamedTuple):
    """A body's motion over one step: its centre of mass and its angle both change evenly."""

    local_center: Vec
    start: Vec
    end: Vec
    start_angle: float
    end_angle: float


class Separation(NamedTuple):
    distance: float  # negative when overlapping
    normal: Vec  # from A to B
    point_a: Vec
    point_b: Vec


class Impact(NamedTuple):
    hit: bool
    fraction: float
    point: Vec
    normal: Vec  # out of A


class ManifoldPoint(Row):
    point: Vec  # midway between the surfaces
    separation: float
    id: int


class Manifold(Row):
    normal: Vec  # from A to B
    count: int
    gap: float  # with no points, a lower bound on the distance
    grazing: bool  # the shapes meet only at corners
    points: Annotated[Array[ManifoldPoint], 2]


@inner
def to_world(pose: Pose, point: Vec) -> Vec:
    return pose.position + rotate(pose.rotation, point)


@inner
def to_local(pose: Pose, point: Vec) -> Vec:
    return unrotate(pose.rotation, point - pose.position)


@inner
def relative_pose(a: Pose, b: Pose) -> Pose:
    """B in A's frame."""
    return Pose(to_local(a, b.position), unrotate(a.rotation, b.rotation))


@inner
def inverse(pose: Pose) -> Pose:
    """A in B's frame, from B in A's."""
    return Pose(-unrotate(pose.rotation, pose.position), Vec(pose.rotation.x, -pose.rotation.y))


@inner
def pose_at(sweep: Sweep, fraction: float) -> Pose:
    rotation = rotation_of(sweep.start_angle + (sweep.end_angle - sweep.start_angle) * fraction)
    center = sweep.start + (sweep.end - sweep.start) * fraction
    return Pose(center - rotate(rotation, sweep.local_center), rotation)


@inner
def clear(out: Manifold, gap: float) -> None:
    out.count = 0
    out.gap = gap
    out.grazing = False


@inner
def add_point(out: Manifold, point: Vec, separation: float, id: int) -> None:
    added = out.points[out.count]
    added.point = point
    added.separation = separation
    added.id = id
    out.count += 1


@inner
def mirror(out: Manifold, pose: Pose) -> None:
    """Turn a manifold that was found from B to A, in B's frame, into the usual one."""
    if out.count > 0:
        out.normal = -rotate(pose.rotation, out.normal)
    for i in range(out.count):
        point = out.points[i]
        point.point = to_world(pose, point.point)
        point.id = (point.id >> ID_BITS) | (point.id & ((1 << ID_BITS) - 1)) << ID_BITS
