"""The listeners on either side of the solver."""

import numpy as np

from ecsphys.bridge.contact_arrays import SOLVABLE, SOLVED
from ecsphys.bridge.contact_events import skip_contact
from ecsphys.dynamics.solver.step import wake_for_solve
from ecsphys.hooks.events import Contact
from ecsphys.jit import Table, i32
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE
from ecsphys.systems.context import StepContext
from ecsphys.systems.plugin_paths import batches
from ecsphys.systems.vetoes import solve_allowed


def pre_solve(context: StepContext) -> None:
    """Ask about every contact that the solver will take, even those that the listeners wake."""
    state = context.state
    if state.awake_kinematics:
        wake_for_solve(state)
    asked: list[Contact] = []
    listed: list[Table[int]] = []
    while True:
        awake = state.awake.count
        # The batch is listed first, since it is also told of what the others veto.
        if batched := "pre_solve_batch" in context.hooks:
            rows = batches.list_rows(state, SOLVABLE)
            for earlier in listed:
                rows = Table.wrap(i32, np.setdiff1d(rows.used, earlier.used))
            listed.append(rows)
        if context.wants[PRE_SOLVE]:
            contacts = context.select(PRE_SOLVE)
            if asked:
                keys = {contact._record.key for contact in asked}
                contacts = [contact for contact in contacts if contact._record.key not in keys]
            _ask(context, contacts)
            asked += contacts
        if batched:
            batches.pre_solve(context, rows)
        if state.awake_kinematics:
            wake_for_solve(state)
        if state.awake.count <= awake:
            return


def _ask(context: StepContext, contacts: list[Contact]) -> None:
    state, total = context.state, context.state.contact_count
    for contact in contacts:
        # Listeners can end contacts, but not make any.
        if state.contact_count != total and not context.still_exists(contact):
            continue
        allowed = solve_allowed(context, contact)
        if (allowed and len(contact._edits or ()) < 2) or not context.still_exists(contact):
            continue
        if allowed:
            row = state.contacts.rows[contact._record.row]
            manifold, row.overridden = row.manifold, True
            manifold.friction, manifold.restitution = contact.friction, contact.restitution
            manifold.tangent_speed = contact.tangent_speed
        else:
            skip_contact(state, contact._record.row)


def post_solve(context: StepContext) -> None:
    wants = context.wants
    # These are copied first, since a listener may end contacts.
    solved = context.select(POST_SOLVE) if wants[POST_SOLVE] else []
    hits = context.select(HIT) if wants[HIT] else []
    if "post_solve_batch" in context.hooks:
        batches.post_solve(context, batches.list_rows(context.state, SOLVED))
    for contact in solved:
        context.call("post_solve", contact)
    for contact in hits:
        context.listeners.notify(HIT, contact, context.errors)
