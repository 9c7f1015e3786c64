"""One property of many contacts at a time, for the batch hooks and the manifold slot."""

from typing import Annotated

from ecsphys.collision.narrowphase.classify import approach_speed, judge
from ecsphys.jit import Array, Row, Table, Vec, dot, i32, inner, kernel, prefetch, select
from ecsphys.storage.bodies import NONE
from ecsphys.storage.contacts import NO_POINT, Contact, Patch
from ecsphys.storage.state import State

# Sorts of contact.
SOLVABLE, SOLVED, FRESH, UNMIXED = range(4)

# Columns of one number.
FRICTION, RESTITUTION, TANGENT_SPEED, ENTITY_A, ENTITY_B = range(5)
NORMAL_IMPULSE, TANGENT_IMPULSE, APPROACH, SOLVED_APPROACH, GAP = range(5, 10)

AHEAD = 16


class Meeting(Row):
    """A manifold in the world's frame. A separation of `NO_POINT` or more marks a missing point."""

    normal: Vec
    points: Annotated[Array[Vec], 2]
    separations: Annotated[Array[float], 2]


@kernel
def list_contacts(s: State, sort: int, rows: Table[i32]) -> None:
    """Needs room for one more than all the active contacts."""
    count = 0
    for index in range(s.active.count):
        entry = s.active[index]
        rows[count] = entry.contact
        if sort == SOLVABLE:
            count += int(entry.bucket != NONE)
        elif sort == SOLVED:
            count += int(entry.solved)
        elif sort == UNMIXED:
            count += int(s.contacts[entry.contact].unmixed)
        elif entry.seen and not entry.recycled:
            contact = s.contacts[entry.contact]
            count += int(contact.count > 0 and not (contact.sensor or contact.rejected))
    rows.count = count


@inner
def _material(patch: Patch, column: int) -> float:
    if column == FRICTION:
        return patch.friction
    return patch.restitution if column == RESTITUTION else patch.tangent_speed


@inner
def _number(s: State, contact: Contact, column: int) -> float:
    patch, load = contact.patch, contact.load
    if column == NORMAL_IMPULSE:
        return load.total
    if column == TANGENT_IMPULSE:
        return load.total_tangent
    if column == SOLVED_APPROACH:
        return load.approach
    if column == GAP:
        return min(patch.separation[0], patch.separation[1])
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    first = approach_speed(contact, a, b, 0)
    return max(first, approach_speed(contact, a, b, max(contact.count - 1, 0)), 0.0)


@kernel
def read_column(s: State, rows: Table[i32], column: int, out: Table[float]) -> None:
    last = rows.count - 1
    for index in range(rows.count):
        contact, coming = s.contacts[rows[index]], s.contacts[rows[min(index + AHEAD, last)]]
        if column <= TANGENT_SPEED:
            prefetch(coming.patch)
            out[index] = _material(contact.patch, column)
        elif column <= ENTITY_B:
            prefetch(coming)
            out[index] = s.bodies[contact.bodies[column - ENTITY_A]].entity
        else:
            prefetch(coming.load)
            out[index] = _number(s, contact, column)


@kernel
def read_normals(s: State, rows: Table[i32], out: Table[Vec]) -> None:
    for index in range(rows.count):
        prefetch(s.contacts[rows[min(index + AHEAD, rows.count - 1)]].patch)
        out[index] = s.contacts[rows[index]].patch.normal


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
        prefetch(coming.patch)
        prefetch(coming.load)
        patch, value = contact.patch, values[index]
        if value != _material(patch, column):
            contact.overridden = True
            if column == FRICTION:
                patch.friction = value
            elif column == RESTITUTION:
                patch.restitution = value
            else:
                patch.tangent_speed = value


@kernel
def read_meetings(s: State, rows: Table[i32], out: Table[Meeting]) -> None:
    for index in range(rows.count):
        contact, meeting = s.contacts[rows[index]], out[index]
        patch, center = contact.patch, s.bodies[contact.bodies[1 - contact.frame]].center
        meeting.normal = patch.normal
        for k in range(2):
            point = k if contact.count == 2 else 0
            anchor = patch.anchor_b[point] if contact.frame == 0 else patch.anchor_a[point]
            meeting.points[k] = center + anchor
            meeting.separations[k] = patch.separation[k] if k < contact.count else NO_POINT


@kernel
def replace_meetings(s: State, rows: Table[i32], given: Table[Meeting]) -> None:
    """Change manifolds that were just computed. Points take over the nearest ones' impulses."""
    for index in range(rows.count):
        contact, meeting = s.contacts[rows[index]], given[index]
        # The plugin may have ended the contact, or moved its bodies.
        if contact.key == 0 or s.active[contact.entry].edited:
            continue
        patch, load = contact.patch, contact.load
        a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
        first = int(meeting.separations[0] >= NO_POINT)
        count = 1 - first + int(meeting.separations[1] < NO_POINT)
        if count == 2 and contact.count == 2:
            span = patch.anchor_a[1] - patch.anchor_a[0]
            first = int(dot(meeting.points[1] - meeting.points[0], span) < 0.0)
        elif count < 2:
            load.normal[0], load.normal[1] = count * (load.normal[0] + load.normal[1]), 0.0
        if count == 0:
            load.tangent = load.rolling = 0.0
            contact.memory.tolerance = -1.0
        for k in range(2):
            point = meeting.points[first ^ k]
            patch.anchor_a[k], patch.anchor_b[k] = point - a.center, point - b.center
            patch.separation[k] = select(k < count, meeting.separations[first ^ k], NO_POINT)
            contact.memory.separation[k] = patch.separation[k]
        patch.normal, contact.count = meeting.normal, count
        judge(s, s.active[contact.entry], contact, a, b)
