"""What a query asks of one node of a tree, and of one fixture.

A fixture gives its exact measure (see `search.py`), and each lane of a node a lower bound on the
measures below it. The probe is a box, which overlaps a lane's box when it has moved by anything
from `near` to `far`:

    near = boxes.low - probe.high
    far  = boxes.high - probe.low

For a probe that stays put, the bound is the length of `gap = max(near, -far, 0)`. For one that
moves by `delta` it is the slab test: on each axis the boxes overlap between the fractions
`near / delta` and `far / delta`, and the bound is the later entry, unless an exit comes before it.
"""

from typing import Annotated, ClassVar

from ecsphys.collision.broadphase.aabb import FAR, clearance
from ecsphys.collision.broadphase.pairs import filters_allow
from ecsphys.collision.broadphase.tree import DEEPEST
from ecsphys.collision.convex import bounds, contains, ray_cast, separation, shape_cast
from ecsphys.collision.convex.types import TINY, Impact, Pose, relative_pose, to_world
from ecsphys.collision.poses import pose_of
from ecsphys.geometry.packed import POLYGON, Aabb, Geometry
from ecsphys.jit import (
    LANES,
    Array,
    Row,
    Vec,
    Wide,
    any_lane,
    f32,
    inner,
    lane_bits,
    local,
    lowest_bit,
    rotate,
    rotation_of,
    select,
    sqrt,
    unrotate,
    view,
    wide,
)
from ecsphys.storage.bodies import Fixture, Material
from ecsphys.storage.state import State, geometry_of
from ecsphys.storage.trees import Node, NodeBoxes, Tree

# Kinds of query.
RAY, CAST, SHAPE, BOX, POINT, NEAREST = range(6)

# A few roundings of a float32. Lane tests allow this much, so they never lose a hit.
_ROUNDING = 2.0**-22
_ROUND_DOWN = 1.0 - 4.0 * _ROUNDING
# The exact tests count a gap of about `TINY` as a touch, so the probe's box is wider than that.
_PADDING = 8.0 * TINY
# Stands in for no motion along an axis. Its reciprocal is vast, but fits a float32.
_LEAST_DELTA = 1e-20


class Query(Row):
    PACKED: ClassVar[bool] = True

    kind: int
    start: Vec  # for a box, its low corner
    end: Vec
    angle: float
    limit: float  # the greatest measure
    wanted: int  # how many results
    after: float  # results must come after this measure and serial
    after_serial: int
    ignored: int  # a body
    sensors: bool  # whether to see them
    filtered: bool  # whether to apply the filter in `material`
    material: Material


class Probe(Row):
    """A query made ready for the trees: a box from `low` to `high`, which moves by `delta`."""

    pose: Pose
    delta: Vec
    inverse: Vec  # 1 / delta, on each axis
    low: Vec
    high: Vec
    limit: float  # the greatest measure still of use, which falls as results come in


class Fork(Row):
    """A node on the way down, with the least measure of each lane that has yet to be taken."""

    least: Wide
    node: int


class _Lanes(Row):
    least: Annotated[Array[f32], LANES]


class Traversal(Row):
    """The stack of a walk down a tree."""

    forks: Annotated[Array[Fork], DEEPEST + 2]


@inner
def _reciprocal(value: float) -> float:
    return 1.0 / select(abs(value) < _LEAST_DELTA, _LEAST_DELTA, value)


@inner
def prepare(q: Query, shape: Geometry, probe: Probe) -> None:
    probe.pose = Pose(q.start, Vec(1.0, 0.0))
    probe.delta = select(q.kind <= CAST, q.end - q.start, Vec(0.0, 0.0))
    probe.inverse = Vec(_reciprocal(probe.delta.x), _reciprocal(probe.delta.y))
    probe.limit = q.limit
    box = Aabb(q.start, select(q.kind == BOX, q.end, q.start))
    if q.kind == CAST or q.kind == SHAPE:
        probe.pose = Pose(q.start, rotation_of(q.angle))
        box = bounds(shape, probe.pose)
    padding = Vec(_PADDING, _PADDING)
    probe.low = box.low - abs(box.low) * _ROUNDING - padding
    probe.high = box.high + abs(box.high) * _ROUNDING + padding


@inner
def _least_measures(node: Node, kind: int, probe: Probe) -> float:
    """For each lane, a lower bound on the measure of what it holds; FAR if it is missed."""
    boxes = view(NodeBoxes, node)
    near, far = boxes.low - probe.high, boxes.high - probe.low
    used = boxes.low.x <= boxes.high.x
    if kind > CAST:
        gap = max(max(near, -far), Vec(0.0, 0.0))
        return select(used, sqrt(gap.x * gap.x + gap.y * gap.y) * _ROUND_DOWN, wide(FAR))
    x1, x2 = near.x * probe.inverse.x, far.x * probe.inverse.x
    y1, y2 = near.y * probe.inverse.y, far.y * probe.inverse.y
    entry = max(max(min(x1, x2), min(y1, y2)), 0.0) * _ROUND_DOWN
    return select(used & (entry <= min(max(x1, x2), max(y1, y2))), entry, wide(FAR))


@inner
def enter(fork: Fork, tree: Tree, node: int, kind: int, probe: Probe) -> bool:
    """Test a node's lanes. Returns whether any is within the limit."""
    fork.least, fork.node = _least_measures(tree.nodes[node], kind, probe), node
    return any_lane(fork.least <= probe.limit)


@inner
def take_nearest(fork: Fork, tree: Tree, limit: float) -> tuple[int, bool, bool]:
    """The nearest child left, whether it is within the limit, and whether another is too."""
    least = view(_Lanes, fork).least
    low = min(min(least[0], least[1]), min(least[2], least[3]))
    high = min(min(least[4], least[5]), min(least[6], least[7]))
    lane = lowest_bit(lane_bits(fork.least <= min(low, high)))
    within = lane_bits(fork.least <= limit)
    least[lane] = FAR
    return tree.nodes[fork.node].children[lane], within != 0, within & (within - 1) != 0


@inner
def _meets_box(s: State, row: int, box: Aabb) -> bool:
    """Whether a fixture's shape overlaps a box of the world."""
    own = s.fat_boxes[row]
    if clearance(box, own) >= 0.0:
        return True
    # Only the part near the fixture matters, and a vast box would cost precision.
    low = max(box.low, own.low)
    size = min(box.high, own.high) - low
    if min(size.x, size.y) < 0.0:
        return False
    part = local(Geometry)
    part.kind, part.count, part.radius = POLYGON, 4, 0.0
    part.centroid, part.max_extent = size * 0.5, 0.5 * (size.x + size.y)
    normal = Vec(0.0, -1.0)
    for corner in range(4):
        point = Vec(size.x * int(corner == 1 or corner == 2), size.y * int(corner >= 2))
        part.vertices[corner].point, part.vertices[corner].normal = point, normal
        normal = Vec(-normal.y, normal.x)
    fixture = s.fixtures[row]
    pose = relative_pose(pose_of(s.bodies[fixture.body]), Pose(low, Vec(1.0, 0.0)))
    return separation(geometry_of(s, fixture), part, pose).distance <= TINY


@inner
def examine(s: State, q: Query, shape: Geometry, probe: Probe, row: int) -> Impact:
    """One fixture's answer, with the measure as its fraction. It does not depend on any other."""
    fixture = s.fixtures[row]
    geometry, frame = geometry_of(s, fixture), pose_of(s.bodies[fixture.body])
    pose, nothing = relative_pose(frame, probe.pose), Vec(0.0, 0.0)
    if q.kind == BOX:
        return Impact(_meets_box(s, row, Aabb(q.start, q.end)), 0.0, nothing, nothing)
    if q.kind == POINT:
        return Impact(contains(geometry, pose.position), 0.0, nothing, nothing)
    delta = unrotate(frame.rotation, probe.delta)
    if q.kind == RAY:
        impact = ray_cast(geometry, pose.position, delta, 1.0)
    elif q.kind == CAST:
        impact = shape_cast(geometry, shape, pose, delta, 1.0)
    else:
        apart = separation(geometry, shape, pose)
        distance = select(apart.distance <= TINY, 0.0, apart.distance)
        impact = Impact(distance <= q.limit, distance, apart.point_a, apart.normal)
    # A start inside comes back as it was given, not rounded by two changes of frame.
    moved = abs(impact.point - pose.position)
    point = select(moved.x + moved.y == 0.0, probe.pose.position, to_world(frame, impact.point))
    return Impact(impact.hit, impact.fraction, point, rotate(frame.rotation, impact.normal))


@inner
def admits(q: Query, fixture: Fixture) -> bool:
    """Whether the query's options let it see a fixture."""
    if fixture.body == q.ignored or (fixture.material.sensor and not q.sensors):
        return False
    return not q.filtered or filters_allow(q.material, fixture.material)
