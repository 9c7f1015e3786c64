"""A step as a plugin's solver gets it, and what becomes of its answer."""

from ecsphys.bridge.solver_columns import (
    BodyColumns,
    ContactColumns,
    SolutionColumns,
    acceleration_of,
    differ,
)
from ecsphys.dynamics.islands.awake import update_kinematic_activity
from ecsphys.dynamics.islands.connectivity import split_island
from ecsphys.dynamics.solver.integration import finalize_body
from ecsphys.jit import Row, Table, Vec, clamp, cross, dot, inner, kernel, length, prefetch, select
from ecsphys.storage.bodies import AT_REST, FIRST_AWAKE, NONE, Body
from ecsphys.storage.contacts import Contact, SortItem
from ecsphys.storage.sorting import add_sort_item, sort_by_key
from ecsphys.storage.state import State

AHEAD = 12
"""How many contacts ahead to prefetch. Empirical."""


class LentBody(Row):
    """A body as it was when the plugin got it."""

    row: int
    index: int  # in the awake list
    island: int
    entity: int
    center: Vec
    angle: float
    velocity: Vec
    spin: float
    force: Vec
    torque: float
    mass: float
    inertia: float
    still_time: float
    fat_box_clearance: float
    has_force: bool


class LentContact(Row):
    island: int
    bucket: int
    approach: float  # how fast it is closing, which is what `on_hit` goes by


class Problem(Row):
    bodies: Table[LentBody]  # row 0 of the columns has none
    places: Table[int]  # by solver index, the row in the columns; 0 if it is left out
    contacts: Table[SortItem]  # each one's key and row, oldest first
    details: Table[LentContact]
    listed: Table[bool]  # by entry of the active list
    withheld: Table[bool]  # by island: the built-in solver takes it
    movable: int  # how many of the bodies are dynamic
    awake_count: int
    joint_count: int
    serial: int


@inner
def _withhold_jointed(s: State, p: Problem) -> None:
    for index in range(s.active_joints.count):
        ends = s.joints[s.active_joints[index].joint].bodies
        for side in range(2):
            if s.bodies[ends[side]].island != NONE:
                p.withheld[s.bodies[ends[side]].island] = True


@inner
def _split_jointed(s: State) -> None:
    """Bodies that have left a jointed island are the plugin's again."""
    for index in range(s.active_joints.count):
        ends = s.joints[s.active_joints[index].joint].bodies
        for side in range(2):
            island = s.bodies[ends[side]].island
            if island != NONE and s.islands[island].needs_split:
                split_island(s, island)


@inner
def _island_of(s: State, contact: Contact) -> int:
    return max(s.bodies[contact.bodies[0]].island, s.bodies[contact.bodies[1]].island)


@inner
def _is_wanted(s: State, p: Problem, contact: Contact, withholds: bool) -> bool:
    if contact.entry == NONE or s.active[contact.entry].bucket == NONE:
        return False
    return not (withholds and p.withheld[_island_of(s, contact)])


@inner
def _list_contacts(s: State, p: Problem, withholds: bool) -> None:
    """Those of the last list that are still wanted are in order, so only newcomers are sorted."""
    for index in range(s.active.count):
        p.listed[index] = False
    kept, fresh = 0, s.sort_buffer
    for index in range(p.contacts.count):
        item = p.contacts[index]
        prefetch(s.contacts[p.contacts[min(index + AHEAD, p.contacts.count - 1)].first].impulses)
        contact = s.contacts[item.first]
        is_same = item.first < s.contacts.count and contact.key == item.key
        if is_same and _is_wanted(s, p, contact, withholds):
            p.listed[contact.entry], p.contacts[kept] = True, item
            kept += 1
    fresh.count = 0
    for index in range(s.active.count):
        entry = s.active[index]
        is_new = entry.bucket != NONE and not p.listed[index]
        if is_new and _is_wanted(s, p, s.contacts[entry.contact], withholds):
            add_sort_item(fresh, s.contacts[entry.contact].key, entry.contact, 0)
    sort_by_key(fresh)
    p.contacts.count, left = kept + fresh.count, fresh.count
    while left > 0:
        if kept > 0 and p.contacts[kept - 1].key > fresh[left - 1].key:
            p.contacts[kept + left - 1] = p.contacts[kept - 1]
            kept -= 1
        else:
            p.contacts[kept + left - 1] = fresh[left - 1]
            left -= 1


@kernel
def list_problem(s: State, p: Problem, takes_joints: bool) -> None:
    """Choose the bodies and contacts. Every table of `p`, and `sort_buffer`, has its room."""
    update_kinematic_activity(s)
    withholds = s.active_joints.count > 0 and not takes_joints
    if withholds:
        _split_jointed(s)
    for index in range(s.islands.count):
        p.withheld[index] = False
    if withholds:
        _withhold_jointed(s, p)
    p.awake_count, p.joint_count, p.serial = s.awake.count, s.active_joints.count, s.serial
    p.bodies.count = p.movable = p.places[AT_REST] = 0
    for index in range(FIRST_AWAKE, s.awake.count):
        body, p.places[index] = s.bodies[s.awake[index].body], 0
        if body.island == NONE or not p.withheld[body.island]:
            lent = p.bodies[p.bodies.count]
            p.bodies.count += 1
            p.places[index] = p.bodies.count
            p.movable += int(body.island != NONE)
            lent.row, lent.index, lent.island = s.awake[index].body, index, body.island
            lent.entity, lent.center, lent.angle = body.entity, body.center, body.angle
            lent.velocity, lent.spin = body.velocity, body.spin
            lent.force, lent.torque, lent.has_force = body.force, body.torque, body.has_force
            lent.mass, lent.inertia = body.mass, body.inertia
            lent.still_time, lent.fat_box_clearance = body.still_time, body.fat_box_clearance
    _list_contacts(s, p, withholds)


@kernel
def read_bodies(s: State, p: Problem, out: BodyColumns) -> None:
    out.velocities[0] = out.accelerations[0] = Vec(0.0, 0.0)
    out.angular_velocities[0] = out.angular_accelerations[0] = 0.0
    out.inverse_masses[0] = out.inverse_inertias[0] = 0.0
    out.linear_damping[0] = out.angular_damping[0] = 0.0
    for index in range(1, p.bodies.count + 1):
        body = s.bodies[p.bodies[index - 1].row]
        out.velocities[index], out.angular_velocities[index] = body.velocity, body.spin
        out.inverse_masses[index] = body.inverse_mass
        out.inverse_inertias[index] = body.inverse_inertia
        out.accelerations[index] = acceleration_of(s, body)
        out.angular_accelerations[index] = body.torque * body.inverse_inertia
        out.linear_damping[index] = select(body.island != NONE, body.options.linear_damping, 0.0)
        out.angular_damping[index] = select(body.island != NONE, body.options.angular_damping, 0.0)


@kernel
def read_contacts(s: State, p: Problem, bodies: BodyColumns, out: ContactColumns) -> None:
    substeps = s.settings.substeps
    for index in range(p.contacts.count):
        coming = s.contacts[p.contacts[min(index + AHEAD, p.contacts.count - 1)].first]
        prefetch(coming)
        prefetch(coming.manifold)
        contact, details = s.contacts[p.contacts[index].first], p.details[index]
        manifold, normal = contact.manifold, contact.manifold.normal
        a = p.places[s.bodies[contact.bodies[0]].solver_index]
        b = p.places[s.bodies[contact.bodies[1]].solver_index]
        out.bodies[2 * index], out.bodies[2 * index + 1] = a, b
        out.normals[index], out.counts[index] = normal, contact.count
        out.friction[index], out.restitution[index] = manifold.friction, manifold.restitution
        out.tangent_speeds[index] = manifold.tangent_speed
        out.rolling_resistance[index] = manifold.rolling_resistance
        out.tangent_impulses[index] = contact.impulses.tangent * substeps
        closing, approach = dot(bodies.velocities[a] - bodies.velocities[b], normal), 0.0
        for k in range(2):
            present, place = k < contact.count, 2 * index + k
            out.anchors_a[place] = arm_a = select(present, manifold.anchor_a[k], Vec(0.0, 0.0))
            out.anchors_b[place] = arm_b = select(present, manifold.anchor_b[k], Vec(0.0, 0.0))
            out.separations[place] = select(present, manifold.separation[k], 0.0)
            out.normal_impulses[place] = contact.impulses.normal[k] * substeps
            turning = bodies.angular_velocities[a] * cross(arm_a, normal)
            turning -= bodies.angular_velocities[b] * cross(arm_b, normal)
            approach = max(approach, select(present, closing + turning, 0.0))
        details.island, details.approach = _island_of(s, contact), approach


@inner
def _has_changed(body: Body, lent: LentBody) -> bool:
    moved = differ(body.center, lent.center) | (body.angle != lent.angle)
    pushed = differ(body.velocity, lent.velocity) | (body.spin != lent.spin)
    loaded = differ(body.force, lent.force) | (body.torque != lent.torque)
    weighed = (body.mass != lent.mass) | (body.inertia != lent.inertia)
    return (body.solver_index == AT_REST) | moved | pushed | loaded | weighed


@kernel
def is_whole(s: State, p: Problem, takes_joints: bool) -> bool:
    """Whether the plugin has every awake body, and none has been edited. Others are `withheld`."""
    whole = p.bodies.count == s.awake.count - FIRST_AWAKE
    whole &= p.joint_count == s.active_joints.count and p.serial == s.serial
    for index in range(p.bodies.count):
        lent = p.bodies[index]
        body = s.bodies[lent.row]
        whole &= body.solver_index == lent.index
        if _has_changed(body, lent) or (body.island != lent.island and not takes_joints):
            whole = False
            if lent.island != NONE:
                p.withheld[lent.island] = True
    for index in range(p.contacts.count):
        contact = s.contacts[p.contacts[index].first]
        if contact.key != p.contacts[index].key or not _is_wanted(s, p, contact, False):
            whole, p.withheld[p.details[index].island] = False, True
    if not takes_joints:
        _withhold_jointed(s, p)
    return whole and (takes_joints or s.active_joints.count == 0)


@kernel
def hide_contacts(s: State, p: Problem, hidden: bool) -> None:
    """Keep the plugin's contacts from the built-in solver, or put them back."""
    for index in range(p.contacts.count):
        details = p.details[index]
        if not p.withheld[details.island]:
            entry = s.active[s.contacts[p.contacts[index].first].entry]
            if hidden:
                details.bucket, entry.bucket = entry.bucket, NONE
            else:
                entry.bucket, entry.solved = details.bucket, True


@kernel
def take_impulses(s: State, p: Problem, solution: SolutionColumns) -> None:
    share = 1.0 / s.settings.substeps
    for index in range(p.contacts.count):
        if not p.withheld[p.details[index].island]:
            contact = s.contacts[p.contacts[index].first]
            impulses, first = contact.impulses, solution.normal_impulses[2 * index]
            second = select(contact.count == 2, solution.normal_impulses[2 * index + 1], 0.0)
            impulses.normal[0], impulses.normal[1] = first * share, second * share
            impulses.step_normal = first + second
            impulses.step_tangent = solution.tangent_impulses[index]
            impulses.tangent = solution.tangent_impulses[index] * share
            impulses.approach, impulses.deferred_bounce_speed = p.details[index].approach, 0.0


@kernel
def take_motions(s: State, p: Problem, solution: SolutionColumns, whole: bool) -> None:
    """Move the bodies as told. Unless the plugin had the `whole` step, the built-in solver has run
    as well, and the free flight that it gave these bodies is undone first."""
    settings = s.settings
    for index in range(p.bodies.count):
        lent, place = p.bodies[index], index + 1
        body = s.bodies[lent.row]
        if lent.island == NONE:
            if whole:
                offset, turn = body.velocity * settings.dt, body.spin * settings.dt
                finalize_body(s, s.awake[body.solver_index], body, offset, turn)
        elif not p.withheld[lent.island]:
            if not whole:
                body.center, body.angle = lent.center, lent.angle
                body.force, body.torque, body.has_force = lent.force, lent.torque, lent.has_force
                body.still_time, body.fat_box_clearance = lent.still_time, lent.fat_box_clearance
            slides = select(body.inverse_mass > 0.0, 1.0, 0.0)
            turns = select(body.inverse_inertia > 0.0, 1.0, 0.0)
            velocity, spin = solution.velocities[place], solution.angular_velocities[place]
            limit = min(settings.max_speed / max(length(velocity), 1e-30), 1.0)
            body.velocity = velocity * (limit * slides)
            body.spin = turns * clamp(spin, -settings.max_spin, settings.max_spin)
            offset, turn = solution.offsets[place] * slides, solution.turns[place] * turns
            finalize_body(s, s.awake[body.solver_index], body, offset, turn)
    s.fast_count, s.boxes_stale = 0, True
    for index in range(FIRST_AWAKE, s.awake.count):
        s.fast_count += int(s.awake[index].fast)
    for index in range(s.active.count if whole else 0):
        s.active[index].solved = s.active[index].bucket != NONE
