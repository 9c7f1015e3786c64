"""The listeners on either side of the solver."""

import numpy as np

from ecsphys.bridge.contact_arrays import SOLVABLE, SOLVED
from ecsphys.dynamics.solver.step import wake_for_solve
from ecsphys.hooks.copies import select
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.hooks.events import Contact
from ecsphys.hooks.vetoes import ask_before_solving
from ecsphys.jit import Table, i32
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE
from ecsphys.systems.plugin_paths import batches


def pre_solve(hooks: Dispatcher) -> None:
    """Ask about every contact that the solver will take, even those that the listeners wake."""
    state = hooks.state
    if state.awake_kinematics:
        wake_for_solve(state)
    asked: list[Contact] = []
    listed: list[Table[int]] = []
    while True:
        awake = state.awake.count
        # The batch is listed first, since it is also told of what the others veto.
        if batched := "pre_solve_batch" in hooks.calls:
            rows = batches.list_rows(state, SOLVABLE)
            for earlier in listed:
                rows = Table.wrap(i32, np.setdiff1d(rows.used, earlier.used))
            listed.append(rows)
        if hooks.wants[PRE_SOLVE]:
            ask_before_solving(hooks, asked)
        if batched:
            batches.pre_solve(hooks, rows)
        if state.awake_kinematics:
            wake_for_solve(state)
        if state.awake.count <= awake:
            return


def apply_contact_rules(hooks: Dispatcher) -> None:
    """After the listeners, since a rule can wake nothing and must see all that they do."""
    if hooks.state.awake_kinematics:
        wake_for_solve(hooks.state)
    for rule in hooks.rules["contact"]:
        hooks.guarded(rule)


def post_solve(hooks: Dispatcher) -> None:
    wants = hooks.wants
    # These are copied first, since a listener may end contacts.
    solved = select(hooks.store, POST_SOLVE) if wants[POST_SOLVE] else []
    hits = select(hooks.store, HIT) if wants[HIT] else []
    if "post_solve_batch" in hooks.calls:
        batches.post_solve(hooks, batches.list_rows(hooks.state, SOLVED))
    for contact in solved:
        hooks.call("post_solve", contact)
    hooks.listeners.notify(hits, hooks.errors, shared=False)
