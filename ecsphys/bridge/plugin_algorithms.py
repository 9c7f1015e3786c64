"""What the engine does before and after a plugin's algorithm has had its say."""

from typing import Annotated

from ecsphys.collision.broadphase.aabb import FAR, empty_box
from ecsphys.collision.broadphase.pairs import find_contact, may_collide, mix
from ecsphys.collision.convex.advancement import advance
from ecsphys.collision.convex.entries import PATIENT_STEPS
from ecsphys.collision.convex.types import Sweep
from ecsphys.collision.narrowphase.update import margin_of
from ecsphys.collision.sweeps import one_way_holds, path_against
from ecsphys.geometry.packed import ARC, Aabb
from ecsphys.jit import Array, Row, Table, Vec, i32, kernel, local, rotate, select
from ecsphys.storage.active import revisit_contact
from ecsphys.storage.bodies import NONE
from ecsphys.storage.state import State, geometry_of


class PlacedShape(Row):
    fixture: int
    position: Vec
    angle: float
    start: int  # of its vertices, in the table that `copy_vertices` fills
    count: int
    radius: float


class ShapePair(Row):
    """Two placed shapes, for a narrowphase or a manifold builder."""

    sides: Annotated[Array[PlacedShape], 2]
    margin: float  # the gap within which they get points
    curved: bool  # either has an arc, so its vertices are not the whole core


class SweepPair(Row):
    a: Sweep
    b: Sweep


class SweptShape(Row):
    start: int  # of its vertices, in the table that `copy_swept_vertices` fills
    count: int
    radius: float
    path: Sweep


class SweptPair(Row):
    """Two moving shapes, for the batch form of the time of impact."""

    index: int  # in `toi_pairs`
    curved: bool
    sides: Annotated[Array[SweptShape], 2]


@kernel
def revisit_all(s: State, remix: bool) -> None:
    """Drop what the last algorithm left in the contacts."""
    for row in range(1, s.contacts.count):
        if s.contacts[row].key != 0:
            if remix:
                mix(s, s.contacts[row])
            revisit_contact(s, row)


@kernel
def follow_boxes(s: State, copies: Table[Aabb], changed: Table[int]) -> None:
    """Update a copy of the fat boxes. Comparing them also catches removals and restores."""
    # Whatever is in the move buffer counts as changed, even if its box is the same.
    for index in range(s.moved.count):
        copies[s.moved[index]] = Aabb(Vec(-FAR, -FAR), Vec(FAR, FAR))
    count = 0
    for row in range(copies.count):
        box = s.fat_boxes[row] if row < s.fixtures.count else empty_box()
        difference = max(abs(box.low - copies[row].low), abs(box.high - copies[row].high))
        copies[row], changed[count] = box, row
        count += int(difference.x + difference.y > 0.0)
    changed.count = count


@kernel
def read_shape_pairs(s: State, rows: Table[i32], out: Table[ShapePair]) -> int:
    """Returns how many vertices the shapes have in all."""
    total = 0
    for index in range(rows.count):
        contact, pair = s.contacts[rows[index]], out[index]
        a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
        pair.margin, pair.curved = margin_of(s, contact, a, b), False
        for k in range(2):
            side, body = pair.sides[k], s.bodies[contact.bodies[k]]
            geometry = geometry_of(s, s.fixtures[contact.fixtures[k]])
            side.fixture, side.position, side.angle = contact.fixtures[k], body.position, body.angle
            side.start, side.count, side.radius = total, geometry.count, geometry.radius
            pair.curved |= geometry.kind == ARC
            total += geometry.count
    return total


@kernel
def copy_vertices(s: State, pairs: Table[ShapePair], out: Table[Vec]) -> None:
    """Give the cores' vertices along the world's axes, from the position of each pair's A."""
    for index in range(pairs.count):
        sides = pairs[index].sides
        for k in range(2):
            fixture = s.fixtures[sides[k].fixture]
            geometry, rotation = geometry_of(s, fixture), s.bodies[fixture.body].rotation
            offset = sides[k].position - sides[0].position
            for vertex in range(geometry.count):
                point = rotate(rotation, geometry.vertices[vertex].point)
                out[sides[k].start + vertex] = offset + point


@kernel
def read_sweeps(s: State, index: int, out: SweepPair) -> bool:
    """Give the sweeps of a TOI pair, unless the solver or a filter has the pair in hand already."""
    toi = s.toi_pairs[index]
    a, b = s.fixtures[toi.a], s.fixtures[toi.b]
    if min(a.tree, b.tree) == NONE:
        return False
    row = find_contact(s, a, b)
    if row != NONE:
        contact = s.contacts[row]
        if contact.pair_rejected or contact.passing_one_way or contact.count > 0:
            return False
    body_a, body_b = s.bodies[a.body], s.bodies[b.body]
    out.a, out.b = path_against(body_a, body_b), path_against(body_b, body_a)
    return toi.sensor or geometry_of(s, a).min_extent + geometry_of(s, b).min_extent > 0.0


@kernel
def list_sweeps(s: State, tolerance: float, out: Table[SweptPair]) -> int:
    """List the TOI pairs to ask a plugin about. Returns how many vertices they have in all.

    Shapes that touch and never sink in only brush, as a box does at the seams of a floor. Stopping
    at every first touch would snag it there, so those are left out.
    """
    paths, total, out.count = local(SweepPair), 0, 0
    for index in range(s.toi_pairs.count):
        toi = s.toi_pairs[index]
        if not read_sweeps(s, index, paths):
            continue
        a, b = geometry_of(s, s.fixtures[toi.a]), geometry_of(s, s.fixtures[toi.b])
        if not toi.hit and advance(a, paths.a, b, paths.b, 0.0, tolerance, PATIENT_STEPS).hit:
            continue
        pair = out[out.count]
        out.count += 1
        pair.index, pair.curved = index, a.kind == ARC or b.kind == ARC
        pair.sides[0].path, pair.sides[1].path = paths.a, paths.b
        for k in range(2):
            side, shape = pair.sides[k], a if k == 0 else b
            side.start, side.count, side.radius = total, shape.count, shape.radius
            total += shape.count
    return total


@kernel
def copy_swept_vertices(s: State, pairs: Table[SweptPair], out: Table[Vec]) -> None:
    """Give the cores' vertices about their centres of mass, which are what goes straight."""
    for index in range(pairs.count):
        toi = s.toi_pairs[pairs[index].index]
        for k in range(2):
            side, shape = (
                pairs[index].sides[k],
                geometry_of(s, s.fixtures[select(k == 0, toi.a, toi.b)]),
            )
            for vertex in range(side.count):
                out[side.start + vertex] = shape.vertices[vertex].point - side.path.local_center


@kernel
def count_tois(s: State) -> int:
    """How many hits there are, of those that a plugin's edits of the world have left possible."""
    hits = 0
    for index in range(s.toi_pairs.count):
        toi = s.toi_pairs[index]
        a, b = s.fixtures[toi.a], s.fixtures[toi.b]
        toi.hit = toi.hit and min(a.tree, b.tree) != NONE and may_collide(s, a, b)
        hits += int(toi.hit)
    return hits


@kernel
def accept_plugin_tois(s: State, indices: Table[int]) -> None:
    for index in range(indices.count):
        accept_plugin_toi(s, indices[index])


@kernel
def accept_plugin_toi(s: State, index: int) -> None:
    """Decide whether the impact that a plugin left in a TOI pair counts."""
    toi = s.toi_pairs[index]
    toi.hit = 0.0 < toi.fraction < 1.0
    toi.hit &= min(s.fixtures[toi.a].tree, s.fixtures[toi.b].tree) != NONE
    if toi.hit and not toi.sensor:
        a, b = s.bodies[s.fixtures[toi.a].body], s.bodies[s.fixtures[toi.b].body]
        toi.hit = one_way_holds(s, toi, path_against(a, b), path_against(b, a))
