"""One search answers every query: walk the trees nearest first, and keep the best few fixtures.

Each fixture that answers has a measure: the fraction of a cast, the distance from a point, or 0
for an overlap. Results are ordered by measure and then by age, so the trees' history never shows.
A search keeps nothing between calls. To go on, ask for what comes after the last result.
"""

from typing import Annotated, Any, ClassVar

from ecsphys.collision.boxes import clearance
from ecsphys.collision.broadphase import settle_trees
from ecsphys.collision.convex import bounds, contains, ray_cast, separation, shape_cast
from ecsphys.collision.convex.records import TINY, Impact, Pose, relative_pose, to_world
from ecsphys.collision.pairs import filters_allow
from ecsphys.collision.proxies import pose_of
from ecsphys.collision.tree import DEEPEST, used_lanes
from ecsphys.geometry.packed import POLYGON, Aabb, Geometry
from ecsphys.jit import (
    LANES,
    Array,
    Row,
    Table,
    Vec,
    f32,
    i32,
    inner,
    kernel,
    lane_bits,
    local,
    lowest_bit,
    rotate,
    rotation_of,
    select,
    sqrt,
    unrotate,
    view,
)
from ecsphys.storage.bodies import DYNAMIC, NONE, Fixture, Material
from ecsphys.storage.state import State, geometry_of, tree_of
from ecsphys.storage.trees import Node, NodeBoxes, Tree

# Kinds of query.
RAY, CAST, SHAPE, BOX, POINT, NEAREST = range(6)

# A few roundings of a float32. Lane tests give way by this much, so they never lose a hit.
_ROUNDING = 2.0**-22
_SHY = 1.0 - 4.0 * _ROUNDING


class Query(Row):
    PACKED: ClassVar[bool] = True

    kind: int
    start: Vec  # for a box, its low corner
    end: Vec
    angle: float
    limit: float  # the greatest measure
    wanted: int
    after: float  # results must come after this measure and serial
    after_serial: int
    ignored: int  # a body
    sensors: bool
    filtered: bool
    material: Material


class Found(Row):
    measure: float
    serial: int
    fixture: int
    point: Vec
    normal: Vec


class Findings(Row):
    """A heap with the worst on top while the search runs, and then in order."""

    found: Table[Found]
    refused: Table[bool]  # by fixture; rows past its end are not refused


class _Probe(Row):
    """A query made ready for the trees: a box from `low` to `high`, moving by 1 / `inverse`."""

    pose: Pose
    delta: Vec
    inverse: Vec
    low: Vec
    high: Vec
    limit: float


class _Copies(Row):
    """Assigning to a field copies a row, as assigning to a variable does not."""

    found: Found
    query: Query


class _Branch(Row):
    child: i32
    measure: f32  # the least of anything in it


class _Branches(Row):
    waiting: Annotated[Array[_Branch], LANES * (DEEPEST + 2)]


@inner
def _reciprocal(value: float) -> float:
    return 1.0 / select(abs(value) < 1e-20, 1e-20, value)


@inner
def _prepare(q: Query, shape: Geometry, probe: _Probe) -> None:
    probe.pose = Pose(q.start, Vec(1.0, 0.0))
    probe.delta = select(q.kind <= CAST, q.end - q.start, Vec(0.0, 0.0))
    probe.inverse = Vec(_reciprocal(probe.delta.x), _reciprocal(probe.delta.y))
    probe.limit = q.limit
    box = Aabb(q.start, select(q.kind == BOX, q.end, q.start))
    if q.kind == CAST or q.kind == SHAPE:
        probe.pose = Pose(q.start, rotation_of(q.angle))
        box = bounds(shape, probe.pose)
    give = Vec(8.0 * TINY, 8.0 * TINY)
    probe.low = box.low - abs(box.low) * _ROUNDING - give
    probe.high = box.high + abs(box.high) * _ROUNDING + give


@inner
def _reach_lanes(node: Node, kind: int, probe: _Probe) -> tuple[int, Any]:
    """The lanes that the probe can reach, and a lower bound on the measure of each."""
    boxes = view(NodeBoxes, node)
    near, far = boxes.low - probe.high, boxes.high - probe.low
    if kind > CAST:
        gap = max(max(near, -far), Vec(0.0, 0.0))
        least = sqrt(gap.x * gap.x + gap.y * gap.y) * _SHY
        return lane_bits(least <= probe.limit) & used_lanes(node), least
    x1, x2 = near.x * probe.inverse.x, far.x * probe.inverse.x
    y1, y2 = near.y * probe.inverse.y, far.y * probe.inverse.y
    least = max(max(min(x1, x2), min(y1, y2)), 0.0) * _SHY
    most = min(min(max(x1, x2), max(y1, y2)), probe.limit)
    return lane_bits(least <= most) & used_lanes(node), least


@inner
def _meets_box(s: State, row: int, box: Aabb) -> bool:
    own = s.boxes[row]
    if clearance(box, own) >= 0.0:
        return True
    # Only the part near the fixture matters, and a vast box would cost precision.
    low = max(box.low, own.low)
    size = min(box.high, own.high) - low
    if min(size.x, size.y) < 0.0:
        return False
    part = local(Geometry)
    part.kind, part.count, part.radius = POLYGON, 4, 0.0
    part.centroid, part.reach = size * 0.5, 0.5 * (size.x + size.y)
    normal = Vec(0.0, -1.0)
    for corner in range(4):
        point = Vec(size.x * int(corner == 1 or corner == 2), size.y * int(corner >= 2))
        part.vertices[corner].point, part.vertices[corner].normal = point, normal
        normal = Vec(-normal.y, normal.x)
    fixture = s.fixtures[row]
    pose = relative_pose(pose_of(s.bodies[fixture.body]), Pose(low, Vec(1.0, 0.0)))
    return separation(geometry_of(s, fixture), part, pose).distance <= TINY


@inner
def _examine(s: State, q: Query, shape: Geometry, probe: _Probe, row: int) -> Impact:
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
    point = select(moved.x + moved.y == 0.0, q.start, to_world(frame, impact.point))
    return Impact(impact.hit, impact.fraction, point, rotate(frame.rotation, impact.normal))


@inner
def _admits(q: Query, fixture: Fixture) -> bool:
    if fixture.body == q.ignored or (fixture.material.sensor and not q.sensors):
        return False
    return not q.filtered or filters_allow(q.material, fixture.material)


@inner
def _precedes(a: Found, b: Found) -> bool:
    return a.measure < b.measure or (a.measure == b.measure and a.serial < b.serial)


@inner
def _sink(heap: Table[Found], count: int, item: Found) -> None:
    """Put an item in place of the heap's top."""
    index = 0
    while 2 * index + 1 < count:
        child = 2 * index + 1
        child += int(child + 1 < count and _precedes(heap[child], heap[child + 1]))
        if not _precedes(item, heap[child]):
            break
        heap[index] = heap[child]
        index = child
    heap[index] = item


@inner
def _keep(heap: Table[Found], wanted: int, item: Found) -> None:
    if heap.count < wanted:
        index = heap.count
        heap.count += 1
        while index > 0 and _precedes(heap[(index - 1) >> 1], item):
            heap[index] = heap[(index - 1) >> 1]
            index = (index - 1) >> 1
        heap[index] = item
    elif _precedes(item, heap[0]):
        _sink(heap, heap.count, item)


@inner
def _visit(s: State, q: Query, shape: Geometry, probe: _Probe, row: int, out: Findings) -> None:
    fixture, heap = s.fixtures[row], out.found
    if not _admits(q, fixture) or (row < out.refused.count and out.refused[row]):
        return
    # Age alone can rule a fixture out once everything wanted has been found at measure 0.
    if heap.count == q.wanted and probe.limit == 0.0 and fixture.serial > heap[0].serial:
        return
    if q.after == q.limit and fixture.serial <= q.after_serial:
        return
    impact = _examine(s, q, shape, probe, row)
    tied = impact.fraction == q.after and fixture.serial > q.after_serial
    if impact.hit and (impact.fraction > q.after or tied):
        item = local(Found)
        item.measure, item.serial, item.fixture = impact.fraction, fixture.serial, row
        item.point, item.normal = impact.point, impact.normal
        _keep(heap, q.wanted, item)
        if heap.count == q.wanted:
            probe.limit = heap[0].measure


@inner
def _walk(s: State, tree: Tree, q: Query, shape: Geometry, probe: _Probe, out: Findings) -> None:
    waiting = local(_Branches).waiting
    waiting[0].child, waiting[0].measure = ~0, 0.0
    depth = 1
    while depth > 0:
        depth -= 1
        child = waiting[depth].child
        if waiting[depth].measure > probe.limit:
            continue
        if child >= 0:
            _visit(s, q, shape, probe, child, out)
            continue
        node, floor = tree.nodes[~child], depth
        lanes, least = _reach_lanes(node, q.kind, probe)
        while lanes != 0:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            # The nearest ends up on top.
            place = depth
            while place > floor and waiting[place - 1].measure < least[lane]:
                waiting[place] = waiting[place - 1]
                place -= 1
            waiting[place].child, waiting[place].measure = node.children[lane], least[lane]
            depth += 1


@inner
def _collect(s: State, q: Query, shape: Geometry, out: Findings) -> None:
    probe = local(_Probe)
    _prepare(q, shape, probe)
    out.found.count = 0
    for kind in range(DYNAMIC + 1):
        tree = tree_of(s, kind)
        if tree.size > 0:
            _walk(s, tree, q, shape, probe, out)


@kernel
def search(s: State, q: Query, shape: Geometry, out: Findings) -> int:
    """Find the best `wanted` fixtures, in order. Returns how many there are."""
    settle_trees(s)
    _collect(s, q, shape, out)
    heap, copies = out.found, local(_Copies)
    for last in range(heap.count - 1, 0, -1):
        copies.found = heap[last]
        heap[last] = heap[0]
        _sink(heap, last, copies.found)
    return heap.count


@kernel
def search_one(s: State, q: Query, shape: Geometry, out: Findings, row: int) -> int:
    """Like `search`, but ask a single fixture."""
    settle_trees(s)
    probe = local(_Probe)
    _prepare(q, shape, probe)
    out.found.count = 0
    if s.fixtures[row].tree != NONE:
        _visit(s, q, shape, probe, row, out)
    return out.found.count


@kernel
def search_rays(
    s: State, q: Query, starts: Table[Vec], ends: Table[Vec], out: Findings, hits: Table[Found]
) -> None:
    """Cast many rays with one query's filters. A miss has no fixture, and stops at its end."""
    settle_trees(s)
    copies, no_shape = local(_Copies), local(Geometry)
    copies.query = q
    ray = copies.query
    for index in range(starts.count):
        ray.start, ray.end = starts[index], ends[index]
        _collect(s, ray, no_shape, out)
        if out.found.count > 0:
            hits[index] = out.found[0]
        else:
            miss = hits[index]
            miss.measure, miss.fixture = 1.0, NONE
            miss.point, miss.normal = ends[index], Vec(0.0, 0.0)
