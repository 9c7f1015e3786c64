"""The values that the convex routines take and give."""

from typing import Annotated, NamedTuple

from ecsphys.jit import Array, Row, Vec, inner, rotate, rotation_of, unrotate

SLOP = 0.005
"""The length below which the routines treat two features as equally good."""

TINY = 1e-9
"""The length below which a difference is rounding, and gives no direction."""

ID_BITS = 10
"""A feature id is `vertex_of_a << ID_BITS | vertex_of_b`."""

# Narrowphase methods.
SAT = 0
GJK = 1


class Pose(NamedTuple):
    position: Vec
    rotation: Vec  # the cosine and sine of its angle


class Sweep(NamedTuple):
    """A body's motion over one step: its centre of mass and its angle both change evenly."""

    local_center: Vec  # the centre of mass in the body's frame
    start: Vec
    end: Vec
    start_angle: float
    end_angle: float


class Separation(NamedTuple):
    distance: float  # negative when overlapping
    normal: Vec  # from A to B
    point_a: Vec  # the witness points, one on each surface
    point_b: Vec


class Impact(NamedTuple):
    hit: bool
    fraction: float  # of the motion, from 0 to 1
    point: Vec
    normal: Vec  # out of A


class ManifoldPoint(Row):
    point: Vec  # midway between the surfaces
    separation: float  # negative when overlapping
    id: int  # the feature id, by which the next manifold's points are matched to these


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
    """Leave a manifold with no points."""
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
