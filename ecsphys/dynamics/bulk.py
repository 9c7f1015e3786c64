"""Reading and writing many bodies in one call."""

from ecsphys.dynamics.editing import add_force, set_velocity, teleport
from ecsphys.jit import Row, Table, Vec, inner, kernel, lerp, rotate, rotation_of
from ecsphys.storage.bodies import STATIC, Body
from ecsphys.storage.sorting import add_keyed, sort_keyed
from ecsphys.storage.state import State

# What to read or write. Each is a vector and a number.
POSES, VELOCITIES, FORCES, DRAWN_POSES = range(4)


class Triple(Row):
    linear: Vec
    angular: float


@inner
def _interpolate(body: Body, alpha: float, out: Triple) -> None:
    out.angular = body.angle - (body.angle - body.previous_angle) * (1.0 - alpha)
    out.linear = body.position + (body.previous_center - body.center) * (1.0 - alpha)
    if body.local_center.x != 0.0 or body.local_center.y != 0.0:
        center = lerp(body.previous_center, body.center, alpha)
        out.linear = center - rotate(rotation_of(out.angular), body.local_center)


@kernel
def list_movers(s: State, rows: Table[int]) -> bool:
    """Fill `rows` with the bodies that are not static, oldest first, if there is room."""
    if rows.capacity < s.bodies.count or s.keyed.capacity < 2 * s.bodies.count:
        return False
    s.keyed.count = 0
    for row in range(s.bodies.count):
        body = s.bodies[row]
        if body.entity != 0 and body.options.kind != STATIC:
            add_keyed(s.keyed, body.entity, row, 0)
    sort_keyed(s.keyed)
    for index in range(s.keyed.count):
        rows[index] = s.keyed[index].first
    rows.count = s.keyed.count
    return True


@kernel
def read_bodies(s: State, rows: Table[int], what: int, alpha: float, out: Table[Triple]) -> None:
    for index in range(rows.count):
        body, triple = s.bodies[rows[index]], out[index]
        if what == POSES:
            triple.linear, triple.angular = body.position, body.angle
        elif what == VELOCITIES:
            triple.linear, triple.angular = body.velocity, body.spin
        elif what == FORCES:
            triple.linear, triple.angular = body.force, body.torque
        else:
            _interpolate(body, alpha, triple)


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
