"""Moving bodies on and off the awake list, with their contacts and joints.

A step walks only the lists of what is awake, so a sleeping body costs nothing. A body's place in
`s.awake` is its `solver_index`, which is `AT_REST` for any other. The list is kept dense: the last
entry fills the place of one that leaves. A dynamic body always wakes with its whole island. A
kinematic body has none, and is awake just while it moves.
"""

from ecsphys.jit import Vec, dot, inner, select
from ecsphys.storage.active import activate_contact, bucket_of, sync_joint
from ecsphys.storage.bodies import (
    AT_REST,
    CONTACTS,
    FIRST_AWAKE,
    JOINTS,
    KINEMATIC,
    NONE,
    Awake,
    Body,
)
from ecsphys.storage.edges import far_body, next_edge
from ecsphys.storage.state import State


@inner
def _sync_constraints(s: State, row: int) -> None:
    """After a body wakes or sleeps, have its constraints follow, and note it for listeners."""
    body = s.bodies[row]
    edge = body.first_edge[CONTACTS]
    while edge != NONE:
        contact = s.contacts[edge >> 1]
        if body.solver_index != AT_REST:
            activate_contact(s, edge >> 1)
        elif contact.entry != NONE:
            # The narrowphase takes it off the list, once it has seen the final poses.
            s.active[contact.entry].bucket = bucket_of(s, contact)
            s.active[contact.entry].edited = True
        edge = next_edge(s.contacts, edge)
    edge = body.first_edge[JOINTS]
    while edge != NONE:
        sync_joint(s, edge >> 1)
        edge = next_edge(s.joints, edge)
    if s.listener_masks.tracks_sleep and not body.sleep_changed:
        body.sleep_changed = True
        s.sleep_changed.append(row)


@inner
def add_awake(s: State, row: int) -> None:
    body = s.bodies[row]
    body.solver_index = s.awake.count
    body.still_time = 0.0
    s.awake.count += 1
    entry = s.awake[body.solver_index]
    entry.body, entry.kinematic = row, body.options.kind == KINEMATIC
    s.awake_kinematics += int(entry.kinematic)
    entry.ready_to_sleep = entry.fast = entry.left_fat_box = False
    _sync_constraints(s, row)


@inner
def remove_awake(s: State, row: int) -> None:
    body = s.bodies[row]
    if body.solver_index == AT_REST:
        return
    s.awake_kinematics -= int(s.awake[body.solver_index].kinematic)
    s.awake.count -= 1
    last = s.awake[s.awake.count]
    s.bodies[last.body].solver_index = body.solver_index
    s.awake[body.solver_index] = last
    body.solver_index = AT_REST
    body.fast = False
    s.wrapped_poses[row].motion = 0.0
    body.previous_center, body.previous_angle = body.center, body.angle
    body.last_force, body.last_torque = Vec(0.0, 0.0), 0.0
    _sync_constraints(s, row)


@inner
def is_moving(body: Body) -> bool:
    return dot(body.velocity, body.velocity) > 0.0 or body.spin != 0.0


@inner
def wake(s: State, row: int) -> None:
    """Wake a dynamic body's island, or a kinematic body that has somewhere to go."""
    body = s.bodies[row]
    if body.solver_index != AT_REST:
        return
    if body.island != NONE:
        for _ in range(s.islands[body.island].size):
            add_awake(s, row)
            row = s.bodies[row].island_next
    elif body.options.kind == KINEMATIC and body.options.enabled and is_moving(body):
        add_awake(s, row)


@inner
def wake_and_reset_timer(s: State, row: int) -> None:
    """Wake a body, and restart its wait for sleep."""
    wake(s, row)
    body = s.bodies[row]
    body.still_time = 0.0
    s.awake[body.solver_index].ready_to_sleep = False


@inner
def count_still_time(s: State, entry: Awake, body: Body, still: bool) -> None:
    """Once a step: a body is ready to sleep when it has been still for long enough."""
    body.still_time = select(still, body.still_time + s.settings.dt, 0.0)
    rested = still & (body.still_time >= s.settings.sleep_time)
    entry.ready_to_sleep = rested & s.settings.sleep & (not entry.kinematic)


@inner
def wake_neighbours(s: State, body: Body) -> None:
    """Wake all that a body holds up or is joined to."""
    edge = body.first_edge[CONTACTS]
    while edge != NONE:
        if s.contacts[edge >> 1].colour != NONE:
            wake_and_reset_timer(s, far_body(s.contacts, edge))
        edge = next_edge(s.contacts, edge)
    edge = body.first_edge[JOINTS]
    while edge != NONE:
        wake_and_reset_timer(s, far_body(s.joints, edge))
        edge = next_edge(s.joints, edge)


@inner
def update_kinematic_activity(s: State) -> None:
    """Retire kinematic bodies that have stopped. The rest keep their riders awake, however slow."""
    if s.awake_kinematics == 0:
        return
    # Backwards, since a removal moves the last entry.
    for index in range(s.awake.count - 1, FIRST_AWAKE - 1, -1):
        if s.awake[index].kinematic:
            row = s.awake[index].body
            if not is_moving(s.bodies[row]):
                remove_awake(s, row)
            elif s.settings.sleep:
                wake_neighbours(s, s.bodies[row])
