"""Reading and writing many bodies in one call."""

from ecsphys.dynamics.bodies import add_force, set_velocity, teleport
from ecsphys.dynamics.islands.sleep import force_sleep, wake_body
from ecsphys.jit import Row, Table, Vec, inner, kernel
from ecsphys.storage.bodies import AT_REST, NONE, STATIC
from ecsphys.storage.sorting import add_sort_item, sort_by_key
from ecsphys.storage.state import State

# What to read or write. Each is a vector and a number.
POSES, VELOCITIES, FORCES = range(3)


class Triple(Row):
    """A position and an angle, a velocity and a spin, or a force and a torque."""

    linear: Vec
    angular: float


@inner
def _mover_in(s: State, row: int) -> int:
    """The entity of a body that is not static, or else 0."""
    return s.bodies[row].entity * int(s.bodies[row].options.kind != STATIC)


@inner
def _list_newer(s: State, than: int) -> int:
    """Fill `sort_buffer` with the movers after an entity, and return how many others there are."""
    s.sort_buffer.count = others = 0
    for row in range(s.bodies.count):
        entity = _mover_in(s, row)
        if entity > than:
            add_sort_item(s.sort_buffer, entity, row, 0)
        others += int(0 < entity <= than)
    return others


@kernel
def list_movers(s: State, rows: Table[int]) -> bool:
    """Fill `rows` with the bodies that are not static, oldest first, if there is room.

    Those of the last list that are still in order are kept, so that only newcomers are sorted.
    """
    if rows.capacity < s.bodies.count or s.sort_buffer.capacity < 2 * s.bodies.count:
        return False
    kept = newest = 0
    for index in range(rows.count):
        row = rows[index]
        # A reused row holds a newcomer, who would put all that follow out of order.
        if row < s.bodies.count and newest < _mover_in(s, row) <= s.work.newest_mover:
            rows[kept] = row
            newest = s.bodies[row].entity
            kept += 1
    if _list_newer(s, newest) != kept:
        kept = _list_newer(s, 0)
    sort_by_key(s.sort_buffer)
    for index in range(s.sort_buffer.count):
        rows[kept + index] = s.sort_buffer[index].first
    rows.count = kept + s.sort_buffer.count
    s.work.newest_mover = s.bodies[rows[rows.count - 1]].entity if rows.count > 0 else 0
    return True


@kernel
def read_bodies(s: State, rows: Table[int], what: int, out: Table[Triple]) -> None:
    for index in range(rows.count):
        body, triple = s.bodies[rows[index]], out[index]
        if what == POSES:
            triple.linear, triple.angular = body.position, body.angle
        elif what == VELOCITIES:
            triple.linear, triple.angular = body.velocity, body.spin
        else:
            triple.linear, triple.angular = body.force, body.torque


@kernel
def write_bodies(s: State, rows: Table[int], what: int, values: Table[Triple]) -> None:
    for index in range(rows.count):
        row, value = rows[index], values[index]
        if what == POSES:
            teleport(s, row, value.linear.x, value.linear.y, value.angular)
        elif what == VELOCITIES:
            set_velocity(s, row, value.linear.x, value.linear.y, value.angular)
        else:
            s.bodies[row].force, s.bodies[row].torque = Vec(0.0, 0.0), 0.0
            add_force(s, row, value.linear.x, value.linear.y, value.angular)


@kernel
def add_forces(s: State, rows: Table[int], values: Table[Triple], wake: bool) -> None:
    for index in range(rows.count):
        body, value = s.bodies[rows[index]], values[index]
        if wake:
            add_force(s, rows[index], value.linear.x, value.linear.y, value.angular)
        elif body.solver_index != AT_REST and body.island != NONE:
            body.force += value.linear
            body.torque += value.angular
            body.has_force = True


@kernel
def set_asleep(s: State, rows: Table[int], asleep: bool) -> None:
    for index in range(rows.count):
        if asleep:
            force_sleep(s, rows[index])
        else:
            wake_body(s, rows[index])
