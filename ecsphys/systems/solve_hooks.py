"""The listeners on either side of the solver."""

import numpy as np

from ecsphys.bridge.contact_arrays import SOLVABLE, SOLVED
from ecsphys.bridge.contact_events import skip_contact
from ecsphys.dynamics.solver.step import tend
from ecsphys.hooks.events import Contact
from ecsphys.jit import Table, i32
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE
from ecsphys.systems.context import Pipeline
from ecsphys.systems.plugin_paths import batches
from ecsphys.systems.vetoes import solve_allowed


def pre_solve(pipeline: Pipeline) -> None:
    """Ask about every contact that the solver will take, even those that the listeners wake."""
    state = pipeline.state
    if state.awake_kinematics:
        tend(state)
    asked: list[Contact] = []
    listed: list[Table[int]] = []
    while True:
        awake = state.awake.count
        # The batch is listed first, since it is also told of what the others veto.
        if batched := "pre_solve_batch" in pipeline.hooks:
            rows = batches.list_rows(state, SOLVABLE)
            for earlier in listed:
                rows = Table.wrap(i32, np.setdiff1d(rows.used, earlier.used))
            listed.append(rows)
        if pipeline.wants[PRE_SOLVE]:
            contacts = pipeline.select(PRE_SOLVE)
            if asked:
                keys = {contact._record.key for contact in asked}
                contacts = [contact for contact in contacts if contact._record.key not in keys]
            _ask(pipeline, contacts)
            asked += contacts
        if batched:
            batches.pre_solve(pipeline, rows)
        if state.awake_kinematics:
            tend(state)
        if state.awake.count <= awake:
            return


def _ask(pipeline: Pipeline, contacts: list[Contact]) -> None:
    state, total = pipeline.state, pipeline.state.contact_count
    for contact in contacts:
        # Listeners can end contacts, but not make any.
        if state.contact_count != total and not pipeline.still_exists(contact):
            continue
        allowed = solve_allowed(pipeline, contact)
        if (allowed and len(contact._edits or ()) < 2) or not pipeline.still_exists(contact):
            continue
        if allowed:
            row = state.contacts.rows[contact._record.row]
            patch, row.overridden = row.patch, True
            patch.friction, patch.restitution = contact.friction, contact.restitution
            patch.tangent_speed = contact.tangent_speed
        else:
            skip_contact(state, contact._record.row)


def post_solve(pipeline: Pipeline) -> None:
    wants = pipeline.wants
    # These are copied first, since a listener may end contacts.
    solved = pipeline.select(POST_SOLVE) if wants[POST_SOLVE] else []
    hits = pipeline.select(HIT) if wants[HIT] else []
    if "post_solve_batch" in pipeline.hooks:
        batches.post_solve(pipeline, batches.list_rows(pipeline.state, SOLVED))
    for contact in solved:
        pipeline.call("post_solve", contact)
    for contact in hits:
        pipeline.listeners.notify(HIT, contact, pipeline.errors)
