"""The listeners on either side of the solver."""

import numpy as np

from ecsphys.dynamics import columns, solver
from ecsphys.dynamics.reports import skip_contact
from ecsphys.hooks.events import Contact
from ecsphys.jit import Table, i32
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE
from ecsphys.systems.delegation import batches
from ecsphys.systems.pipeline import Pipeline
from ecsphys.systems.vetoes import solve_allowed


def pre_solve(pipeline: Pipeline) -> None:
    """Ask about every contact that the solver will take, even those that the listeners wake."""
    state = pipeline.state
    solver.tend(state)
    asked: set[int] = set()
    listed: list[Table[int]] = []
    while True:
        awake = state.awake.count
        # The batch is listed first, since it is also told of what the others veto.
        if batched := "pre_solve_batch" in pipeline.hooks:
            rows = batches.list_rows(state, columns.SOLVABLE)
            for earlier in listed:
                rows = Table.wrap(i32, np.setdiff1d(rows.used, earlier.used))
            listed.append(rows)
        for contact in pipeline.select(PRE_SOLVE) if state.audience.wants[PRE_SOLVE] else ():
            if (key := contact._record.key) not in asked:
                asked.add(key)
                _ask(pipeline, contact)
        if batched:
            batches.pre_solve(pipeline, rows)
        solver.tend(state)
        if state.awake.count <= awake:
            return


def _ask(pipeline: Pipeline, contact: Contact) -> None:
    record = contact._record
    row = pipeline.state.contacts.rows[record.row]
    if row.key != record.key:
        return
    allowed = solve_allowed(pipeline, contact)
    if row.key != record.key:
        return
    if not allowed:
        skip_contact(pipeline.state, record.row)
    elif contact._edits and len(contact._edits) > 1:
        patch, row.overridden = row.patch, True
        patch.friction, patch.restitution = contact.friction, contact.restitution
        patch.tangent_speed = contact.tangent_speed


def post_solve(pipeline: Pipeline) -> None:
    wants = pipeline.state.audience.wants
    # These are copied first, since a listener may end contacts.
    solved = pipeline.select(POST_SOLVE) if wants[POST_SOLVE] else []
    hits = pipeline.select(HIT) if wants[HIT] else []
    if "post_solve_batch" in pipeline.hooks:
        batches.post_solve(pipeline, batches.list_rows(pipeline.state, columns.SOLVED))
    for contact in solved:
        pipeline.call("post_solve", contact)
    for contact in hits:
        pipeline.notify(HIT, contact)
