"""Moving bodies on and off the awake list, with their contacts and joints."""

from ecsphys.jit import Vec, dot, inner
from ecsphys.storage.active import activate_contact, bucket_of, sync_joint
from ecsphys.storage.bodies import AT_REST, CONTACTS, FIRST_SLOT, JOINTS, KINEMATIC, NONE, Body
from ecsphys.storage.edges import far_body, next_edge
from ecsphys.storage.state import State


@inner
def _follow(s: State, row: int) -> None:
    """Bring a body's constraints into line with its being awake or not."""
    body = s.bodies[row]
    edge = body.first_edge[CONTACTS]
    while edge != NONE:
        contact = s.contacts[edge >> 1]
        if body.slot != AT_REST:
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
    if s.audience.tracks_sleep and not body.stirred:
        body.stirred = True
        s.stirred.append(row)


@inner
def enlist(s: State, row: int) -> None:
    body = s.bodies[row]
    body.slot = s.awake.count
    body.still_time = 0.0
    s.awake.count += 1
    entry = s.awake[body.slot]
    entry.body, entry.kinematic = row, body.options.kind == KINEMATIC
    s.awake_kinematics += int(entry.kinematic)
    entry.drowsy = entry.fast = entry.strayed = False
    _follow(s, row)


@inner
def delist(s: State, row: int) -> None:
    body = s.bodies[row]
    if body.slot == AT_REST:
        return
    s.awake_kinematics -= int(s.awake[body.slot].kinematic)
    s.awake.count -= 1
    last = s.awake[s.awake.count]
    s.bodies[last.body].slot = body.slot
    s.awake[body.slot] = last
    body.slot = AT_REST
    body.fast = False
    s.traces[row].motion = 0.0
    body.previous_center, body.previous_angle = body.center, body.angle
    body.last_force, body.last_torque = Vec(0.0, 0.0), 0.0
    _follow(s, row)


@inner
def is_moving(body: Body) -> bool:
    return dot(body.velocity, body.velocity) > 0.0 or body.spin != 0.0


@inner
def wake(s: State, row: int) -> None:
    """Wake a dynamic body's island, or a kinematic body that has somewhere to go."""
    body = s.bodies[row]
    if body.slot != AT_REST:
        return
    if body.island != NONE:
        for _ in range(s.islands[body.island].size):
            enlist(s, row)
            row = s.bodies[row].island_next
    elif body.options.kind == KINEMATIC and body.options.enabled and is_moving(body):
        enlist(s, row)


@inner
def rouse(s: State, row: int) -> None:
    """Wake a body, and restart its wait for sleep."""
    wake(s, row)
    body = s.bodies[row]
    body.still_time = 0.0
    s.awake[body.slot].drowsy = False


@inner
def rouse_neighbours(s: State, body: Body) -> None:
    """Rouse all that a body holds up or is joined to."""
    edge = body.first_edge[CONTACTS]
    while edge != NONE:
        if s.contacts[edge >> 1].colour != NONE:
            rouse(s, far_body(s.contacts, edge))
        edge = next_edge(s.contacts, edge)
    edge = body.first_edge[JOINTS]
    while edge != NONE:
        rouse(s, far_body(s.joints, edge))
        edge = next_edge(s.joints, edge)


@inner
def tend_kinematics(s: State) -> None:
    """A kinematic body is awake just while it moves, and keeps its riders awake however slowly."""
    if s.awake_kinematics == 0:
        return
    for slot in range(s.awake.count - 1, FIRST_SLOT - 1, -1):
        if s.awake[slot].kinematic:
            row = s.awake[slot].body
            if not is_moving(s.bodies[row]):
                delist(s, row)
            elif s.tuning.sleep:
                rouse_neighbours(s, s.bodies[row])
