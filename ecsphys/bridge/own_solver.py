"""A step in which game code took the place of the solver stage, and assigned the poses itself."""

from ecsphys.dynamics.islands.awake import update_kinematic_activity
from ecsphys.dynamics.solver.integration import finalize_body
from ecsphys.jit import Row, Table, Vec, dot, kernel
from ecsphys.storage.bodies import AT_REST, FIRST_AWAKE
from ecsphys.storage.state import State


class Start(Row):
    """What assigning a pose or a velocity would make a body forget."""

    row: int
    center: Vec
    angle: float
    still_time: float


@kernel
def note_starts(s: State, starts: Table[Start]) -> None:
    """`starts` needs room for the awake list."""
    update_kinematic_activity(s)
    starts.count = s.awake.count - FIRST_AWAKE
    for index in range(starts.count):
        start = starts[index]
        start.row = s.awake[FIRST_AWAKE + index].body
        body = s.bodies[start.row]
        start.center, start.angle, start.still_time = body.center, body.angle, body.still_time


@kernel
def count_as_motion(s: State, starts: Table[Start]) -> None:
    """Turn the teleports since `note_starts` into a step's motion, which is drawn and swept."""
    for index in range(FIRST_AWAKE, s.awake.count):
        body = s.bodies[s.awake[index].body]
        body.previous_center, body.previous_angle = body.center, body.angle
    for index in range(starts.count):
        start = starts[index]
        body = s.bodies[start.row]
        if body.solver_index != AT_REST:
            body.previous_center, body.previous_angle = start.center, start.angle
            body.still_time = start.still_time
    s.fast_count = 0
    for index in range(FIRST_AWAKE, s.awake.count):
        entry = s.awake[index]
        body = s.bodies[entry.body]
        offset, turn = body.center - body.previous_center, body.angle - body.previous_angle
        if entry.kinematic and dot(offset, offset) == 0.0 and turn == 0.0:
            offset, turn = body.velocity * s.settings.dt, body.spin * s.settings.dt
        body.center, body.angle = body.previous_center, body.previous_angle
        finalize_body(s, entry, body, offset, turn)
        s.fast_count += int(entry.fast)
    s.boxes_stale = True
    # An impulse left over from the last solve would keep its pair touching for ever.
    for index in range(s.active.count):
        s.active[index].solved = False
        impulses = s.contacts[s.active[index].contact].impulses
        impulses.normal[0] = impulses.normal[1] = impulses.tangent = impulses.rolling = 0.0
        impulses.step_normal = impulses.step_tangent = impulses.deferred_bounce_speed = 0.0
