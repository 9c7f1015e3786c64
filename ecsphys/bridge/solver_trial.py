"""The built-in solver, run for a plugin that wraps it, on arrays that the plugin may have edited.

With the fuller protocol it runs on the world's own tables. Rows that the plugin has changed are
swapped in for that long, and `work.trial` keeps the bodies where they are. With the least protocol
there may be no world, so the arrays fill tables of their own.
"""

from ecsphys.bridge.solver_columns import (
    BodyColumns,
    ContactColumns,
    SolutionColumns,
    acceleration_of,
    differ,
    read_impulses,
    write_body,
    write_contact,
)
from ecsphys.bridge.solver_problem import Problem
from ecsphys.jit import Row, Table, dot, inner, kernel, lowest_bit, select
from ecsphys.storage.bodies import AT_REST, CONTACTS, DYNAMIC, FIRST_AWAKE, KINEMATIC, NONE, Body
from ecsphys.storage.contacts import OVERFLOW, Contact, Impulses, SolverManifold
from ecsphys.storage.state import State


class KeptBody(Row):
    body: Body
    row: int


class KeptManifold(Row):
    manifold: SolverManifold
    impulses: Impulses
    row: int


class Kept(Row):
    """What the plugin's edits have displaced."""

    bodies: Table[KeptBody]
    manifolds: Table[KeptManifold]


@inner
def _body_differs(s: State, body: Body, given: BodyColumns, index: int) -> bool:
    moving = differ(body.velocity, given.velocities[index])
    moving |= body.spin != given.angular_velocities[index]
    heavy = body.inverse_mass != given.inverse_masses[index]
    heavy |= body.inverse_inertia != given.inverse_inertias[index]
    loaded = differ(acceleration_of(s, body), given.accelerations[index])
    loaded |= body.torque * body.inverse_inertia != given.angular_accelerations[index]
    damped = body.options.linear_damping != given.linear_damping[index]
    damped |= body.options.angular_damping != given.angular_damping[index]
    return moving | heavy | loaded | damped


@inner
def _contact_differs(s: State, contact: Contact, given: ContactColumns, index: int) -> bool:
    manifold, substeps = contact.manifold, s.settings.substeps
    found = differ(manifold.normal, given.normals[index])
    found |= manifold.friction != given.friction[index]
    found |= manifold.restitution != given.restitution[index]
    found |= manifold.tangent_speed != given.tangent_speeds[index]
    found |= manifold.rolling_resistance != given.rolling_resistance[index]
    found |= contact.impulses.tangent * substeps != given.tangent_impulses[index]
    for k in range(contact.count):
        found |= differ(manifold.anchor_a[k], given.anchors_a[2 * index + k])
        found |= differ(manifold.anchor_b[k], given.anchors_b[2 * index + k])
        found |= manifold.separation[k] != given.separations[2 * index + k]
        found |= contact.impulses.normal[k] * substeps != given.normal_impulses[2 * index + k]
    return found


@kernel
def swap_in(
    s: State, p: Problem, bodies: BodyColumns, contacts: ContactColumns, kept: Kept
) -> None:
    kept.bodies.count = kept.manifolds.count = 0
    for index in range(p.bodies.count):
        row = p.bodies[index].row
        if _body_differs(s, s.bodies[row], bodies, index + 1):
            kept.bodies[kept.bodies.count].row = row
            kept.bodies[kept.bodies.count].body = s.bodies[row]
            kept.bodies.count += 1
            write_body(bodies, index + 1, s.bodies[row])
    for index in range(p.contacts.count):
        row = p.contacts[index].first
        if _contact_differs(s, s.contacts[row], contacts, index):
            kept.manifolds[kept.manifolds.count].row = row
            kept.manifolds[kept.manifolds.count].manifold = s.contacts[row].manifold
            kept.manifolds[kept.manifolds.count].impulses = s.contacts[row].impulses
            kept.manifolds.count += 1
            write_contact(contacts, index, s.contacts[row], s.settings.substeps)


@kernel
def swap_out(s: State, kept: Kept, solved: bool) -> None:
    """Only what `write_body` wrote is put back, since the solver may have split islands."""
    for index in range(kept.bodies.count):
        body, old = s.bodies[kept.bodies[index].row], kept.bodies[index].body
        body.velocity, body.spin, body.options = old.velocity, old.spin, old.options
        body.inverse_mass, body.inverse_inertia = old.inverse_mass, old.inverse_inertia
        body.mass, body.inertia = old.mass, old.inertia
        body.force, body.torque, body.has_force = old.force, old.torque, old.has_force
    for index in range(kept.manifolds.count):
        contact = s.contacts[kept.manifolds[index].row]
        contact.manifold = kept.manifolds[index].manifold
        if not solved:
            contact.impulses = kept.manifolds[index].impulses


@inner
def _read_motion(s: State, row: int, out: SolutionColumns, index: int) -> None:
    place = s.bodies[row].solver_index
    velocity, delta = s.work.velocities[place], s.work.delta_poses[place]
    if place != AT_REST:
        out.velocities[index], out.angular_velocities[index] = velocity.linear, velocity.spin
        out.offsets[index], out.turns[index] = delta.offset, delta.turn


@kernel
def read_trial(s: State, p: Problem, out: SolutionColumns) -> None:
    """`out` starts as zeros."""
    for index in range(p.bodies.count):
        _read_motion(s, p.bodies[index].row, out, index + 1)
    for index in range(p.contacts.count):
        read_impulses(s.contacts[p.contacts[index].first], out, index)


@inner
def _take_colour(a: Body, b: Body) -> int:
    """As in `dynamics/graph.py`, contacts with what cannot move have the last word."""
    used = a.colours[CONTACTS] | b.colours[CONTACTS]
    colour = min(lowest_bit(~used), OVERFLOW)
    if colour < OVERFLOW:
        if a.options.kind != DYNAMIC or b.options.kind != DYNAMIC:
            colour = OVERFLOW - 1
            while used >> colour & 1 != 0:
                colour -= 1
        a.colours[CONTACTS] |= int(a.options.kind == DYNAMIC) << colour
        b.colours[CONTACTS] |= int(b.options.kind == DYNAMIC) << colour
    return colour


@kernel
def fill_tables(s: State, bodies: BodyColumns, contacts: ContactColumns) -> None:
    """Make a state that has room, and no world, hold just these."""
    s.bodies.count, s.awake.count = bodies.velocities.count, FIRST_AWAKE
    for row in range(s.bodies.count):
        body = s.bodies[row]
        write_body(bodies, row, body)
        body.island = body.first_edge[0] = body.first_edge[1] = NONE
        pushed = body.inverse_mass > 0.0 or body.inverse_inertia > 0.0
        body.options.kind, body.colours[CONTACTS] = select(pushed, DYNAMIC, KINEMATIC), 0
        body.solver_index = AT_REST
        if pushed or dot(body.velocity, body.velocity) > 0.0 or body.spin != 0.0:
            body.solver_index = s.awake.count
            s.awake[s.awake.count].body, s.awake[s.awake.count].kinematic = row, not pushed
            s.awake.count += 1
    s.active.count, s.contacts.count = contacts.counts.count, contacts.counts.count + 1
    for index in range(s.active.count):
        contact, entry = s.contacts[index + 1], s.active[index]
        entry.contact, contact.key, contact.count = index + 1, index + 1, contacts.counts[index]
        contact.bodies[0] = contacts.bodies[2 * index]
        contact.bodies[1] = contacts.bodies[2 * index + 1]
        write_contact(contacts, index, contact, s.settings.substeps)
        impulses = contact.impulses
        impulses.rolling = impulses.step_normal = impulses.deferred_bounce_speed = 0.0
        colour = _take_colour(s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]])
        entry.bucket = 2 * colour + 2 - contact.count


@kernel
def read_tables(s: State, out: SolutionColumns) -> None:
    """The solution of what `fill_tables` was given. `out` starts as zeros."""
    for row in range(s.bodies.count):
        _read_motion(s, row, out, row)
    for index in range(s.contacts.count - 1):
        read_impulses(s.contacts[index + 1], out, index)
