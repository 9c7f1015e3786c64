"""One property of many contacts at a time, for the batch hooks and the manifold slot."""

from typing import Annotated

from ecsphys.collision.narrowphase.classify import approach_speed, classify_contact
from ecsphys.jit import Array, Row, Table, Vec, dot, i32, inner, kernel, prefetch, select
from ecsphys.storage.bodies import NONE
from ecsphys.storage.contacts import NO_POINT, Contact, SolverManifold
from ecsphys.storage.state import State

# Which contacts to list. The fresh ones have points that were just computed, not recycled.
SOLVABLE, SOLVED, FRESH, NEEDS_MIX = range(4)

# Columns of one number.
FRICTION, RESTITUTION, TANGENT_SPEED, ENTITY_A, ENTITY_B = range(5)
NORMAL_IMPULSE, TANGENT_IMPULSE, APPROACH, SOLVED_APPROACH, GAP = range(5, 10)

AHEAD = 16
"""How many contacts ahead to prefetch. Empirical."""


class WorldManifold(Row):
    """A manifold in the world's frame. A separation of `NO_POINT` or more marks a missing point."""

    normal: Vec
    points: Annotated[Array[Vec], 2]
    separations: Annotated[Array[float], 2]


@kernel
def list_contacts(s: State, which: int, rows: Table[i32]) -> None:
    """List active contacts. `rows` needs room for one more than all of them."""
    count = 0
    for index in range(s.active.count):
        entry = s.active[index]
        rows[count] = entry.contact
        if which == SOLVABLE:
            count += int(entry.bucket != NONE)
        elif which == SOLVED:
            count += int(entry.solved)
        elif which == NEEDS_MIX:
            count += int(s.contacts[entry.contact].needs_mix)
        elif entry.seen and not entry.recycled:
            contact = s.contacts[entry.contact]
            count += int(contact.count > 0 and not (contact.sensor or contact.pair_rejected))
    rows.count = count


@inner
def _material(manifold: SolverManifold, column: int) -> float:
    if column == FRICTION:
        return manifold.friction
    return manifold.restitution if column == RESTITUTION else manifold.tangent_speed


@inner
def _number(s: State, contact: Contact, column: int) -> float:
    manifold, impulses = contact.manifold, contact.impulses
    if column == NORMAL_IMPULSE:
        return impulses.step_normal
    if column == TANGENT_IMPULSE:
        return impulses.step_tangent
    if column == SOLVED_APPROACH:
        return impulses.approach
    if column == GAP:
        return min(manifold.separation[0], manifold.separation[1])
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    first = approach_speed(contact, a, b, 0)
    return max(first, approach_speed(contact, a, b, max(contact.count - 1, 0)), 0.0)


@kernel
def read_column(s: State, rows: Table[i32], column: int, out: Table[float]) -> None:
    last = rows.count - 1
    for index in range(rows.count):
        contact, coming = s.contacts[rows[index]], s.contacts[rows[min(index + AHEAD, last)]]
        if column <= TANGENT_SPEED:
            prefetch(coming.manifold)
            out[index] = _material(contact.manifold, column)
        elif column <= ENTITY_B:
            prefetch(coming)
            out[index] = s.bodies[contact.bodies[column - ENTITY_A]].entity
        else:
            prefetch(coming.impulses)
            out[index] = _number(s, contact, column)


@kernel
def read_normals(s: State, rows: Table[i32], out: Table[Vec]) -> None:
    for index in range(rows.count):
        prefetch(s.contacts[rows[min(index + AHEAD, rows.count - 1)]].manifold)
        out[index] = s.contacts[rows[index]].manifold.normal


@kernel
def is_within(values: Table[float], low: float, high: float) -> bool:
    inside = 0
    for index in range(values.count):
        inside += int((values[index] >= low) & (values[index] <= high))
    return inside == values.count


@kernel
def override_column(s: State, rows: Table[i32], column: int, values: Table[float]) -> None:
    """Write the values that differ. Like any override, they last one step."""
    last = rows.count - 1
    for index in range(rows.count):
        coming, contact = s.contacts[rows[min(index + AHEAD, last)]], s.contacts[rows[index]]
        prefetch(coming.manifold)
        prefetch(coming.impulses)
        manifold, value = contact.manifold, values[index]
        if value != _material(manifold, column):
            contact.overridden = True
            if column == FRICTION:
                manifold.friction = value
            elif column == RESTITUTION:
                manifold.restitution = value
            else:
                manifold.tangent_speed = value


@kernel
def read_manifolds(s: State, rows: Table[i32], out: Table[WorldManifold]) -> None:
    for index in range(rows.count):
        contact, placed = s.contacts[rows[index]], out[index]
        manifold = contact.manifold
        # The points go with the body whose motion recycling measures, as they do in events.
        center = s.bodies[contact.bodies[1 - contact.frame]].center
        placed.normal = manifold.normal
        for k in range(2):
            point = k if contact.count == 2 else 0
            anchor = manifold.anchor_b[point] if contact.frame == 0 else manifold.anchor_a[point]
            placed.points[k] = center + anchor
            placed.separations[k] = manifold.separation[k] if k < contact.count else NO_POINT


@kernel
def replace_manifolds(s: State, rows: Table[i32], given: Table[WorldManifold]) -> None:
    """Change manifolds that were just computed. Points take over the nearest ones' impulses."""
    for index in range(rows.count):
        contact, placed = s.contacts[rows[index]], given[index]
        # The plugin may have ended the contact, or moved its bodies.
        if contact.key == 0 or s.active[contact.entry].edited:
            continue
        manifold, impulses = contact.manifold, contact.impulses
        a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
        # Which of the given points is stored first; the other is `first ^ 1`.
        first = int(placed.separations[0] >= NO_POINT)
        count = 1 - first + int(placed.separations[1] < NO_POINT)
        if count == 2 and contact.count == 2:
            span = manifold.anchor_a[1] - manifold.anchor_a[0]
            first = int(dot(placed.points[1] - placed.points[0], span) < 0.0)
        elif count < 2:
            impulses.normal[0] = count * (impulses.normal[0] + impulses.normal[1])
            impulses.normal[1] = 0.0
        if count == 0:
            impulses.tangent = impulses.rolling = 0.0
            contact.cache.tolerance = -1.0
        for k in range(2):
            point = placed.points[first ^ k]
            manifold.anchor_a[k], manifold.anchor_b[k] = point - a.center, point - b.center
            manifold.separation[k] = select(k < count, placed.separations[first ^ k], NO_POINT)
            contact.cache.separation[k] = manifold.separation[k]
        manifold.normal, contact.count = placed.normal, count
        classify_contact(s, s.active[contact.entry], contact, a, b)
