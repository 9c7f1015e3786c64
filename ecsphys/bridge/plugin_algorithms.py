"""What the engine does before and after a plugin's algorithm has had its say."""

from typing import Annotated

from ecsphys.collision.broadphase.aabb import FAR, empty_box
from ecsphys.collision.broadphase.pairs import find_contact, mix
from ecsphys.collision.convex.types import Sweep
from ecsphys.collision.narrowphase.update import margin_of
from ecsphys.collision.sweeps import one_way_holds, path_against
from ecsphys.dynamics.solver.integration import finalize_body
from ecsphys.geometry.packed import ARC, Aabb
from ecsphys.jit import Array, Row, Table, Vec, clamp, i32, kernel, length, rotate, select
from ecsphys.storage.active import revisit_contact
from ecsphys.storage.bodies import FIRST_AWAKE, NONE, Body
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


class PluginMotion(Row):
    """A body as it was before the built-in solver ran, and what a plugin's solver made of it."""

    before: Body
    row: int
    velocity: Vec
    spin: float
    offset: Vec  # the change of its centre over the step
    turn: float  # and of its angle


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
def accept_plugin_toi(s: State, index: int) -> None:
    """Decide whether the impact that a plugin left in a TOI pair counts."""
    toi = s.toi_pairs[index]
    toi.hit = 0.0 < toi.fraction < 1.0
    toi.hit &= min(s.fixtures[toi.a].tree, s.fixtures[toi.b].tree) != NONE
    if toi.hit and not toi.sensor:
        a, b = s.bodies[s.fixtures[toi.a].body], s.bodies[s.fixtures[toi.b].body]
        toi.hit = one_way_holds(s, toi, path_against(a, b), path_against(b, a))


@kernel
def remember_bodies(s: State, motions: Table[PluginMotion]) -> None:
    for index in range(motions.count):
        motions[index].before = s.bodies[motions[index].row]


@kernel
def take_motions(s: State, motions: Table[PluginMotion]) -> None:
    """Undo the free flight that the built-in solver gave these bodies, and move them as told."""
    settings = s.settings
    for index in range(motions.count):
        motion = motions[index]
        body, before = s.bodies[motion.row], motion.before
        body.center, body.angle = before.center, before.angle
        body.force, body.torque, body.has_force = before.force, before.torque, before.has_force
        body.still_time, body.fat_box_clearance = before.still_time, before.fat_box_clearance
        slides = select(body.inverse_mass > 0.0, 1.0, 0.0)
        turns = select(body.inverse_inertia > 0.0, 1.0, 0.0)
        limit = min(settings.max_speed / max(length(motion.velocity), 1e-30), 1.0)
        body.velocity = motion.velocity * (limit * slides)
        body.spin = turns * clamp(motion.spin, -settings.max_spin, settings.max_spin)
        offset, turn = motion.offset * slides, motion.turn * turns
        finalize_body(s, s.awake[body.solver_index], body, offset, turn)
    s.fast_count = 0
    for index in range(FIRST_AWAKE, s.awake.count):
        s.fast_count += int(s.awake[index].fast)
