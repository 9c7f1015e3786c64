"""The solver slot.

A plugin that has the whole step needs no built-in solver. One with only `solve` gets the islands
that have no joint. The built-in solver then runs as ever, without their contacts, and the plugin's
motion replaces the free flight that it gave them.
"""

import warnings
from collections.abc import Callable

import numpy as np

from ecsphys.algorithms import outputs
from ecsphys.algorithms.columns import lend
from ecsphys.algorithms.protocols import Floats, Solution
from ecsphys.bridge import solver_joints
from ecsphys.bridge.solver_problem import hide_contacts, take_impulses, take_motions
from ecsphys.dynamics.solver.step import wake_for_solve
from ecsphys.errors import EcsphysWarning
from ecsphys.jit import Table
from ecsphys.settings import Settings
from ecsphys.systems.plugin_paths.delegate import Delegate
from ecsphys.systems.plugin_paths.solver_problem import LiveProblem, Scratch


def delegate_solve(delegate: Delegate, settings: Settings, built_in: Callable[[], None]) -> None:
    state, store = delegate.state, delegate.hooks.store
    delegate.scratch = scratch = delegate.scratch or Scratch()
    if state.active_joints.count and not (delegate.fuller or delegate.warned):
        delegate.warned = True
        delegate.hooks.guarded(_warn_of_joints, delegate)
    scratch.list_problem(store, delegate.fuller)
    if not scratch.lists.movable:
        built_in()
        return
    problem = LiveProblem(store, scratch, built_in)
    answer = delegate.attempt(_ask, delegate, problem, settings)
    problem.is_open = False
    wake_for_solve(state)
    # What the plugin edited meanwhile goes to the built-in solver.
    if answer is not None and scratch.is_whole(store, delegate.fuller):
        _take_whole(delegate, problem, *answer)
    elif answer is None or delegate.fuller:
        built_in()
    else:
        hide_contacts(state, scratch.lists, True)
        try:
            built_in()
        finally:
            hide_contacts(state, scratch.lists, False)
        take_impulses(state, scratch.lists, lend(scratch.solution, answer[0]))
        take_motions(state, scratch.lists, scratch.solution, False)


def _warn_of_joints(delegate: Delegate) -> None:
    warnings.warn(
        f"{delegate.label} has no solve_all() method, and so cannot take joints. The built-in"
        " solver takes every island that has one.",
        EcsphysWarning,
        stacklevel=2,
    )


def _ask(delegate: Delegate, problem: LiveProblem, settings: Settings) -> tuple[Solution, Floats]:
    bodies, contacts = problem.body_arrays, problem.contact_arrays
    counts = len(bodies.velocities), len(contacts.counts)
    if not delegate.fuller:
        found = delegate.algorithm.solve(bodies, contacts, settings)
        return outputs.solution(found, *counts), np.zeros((0, 3))
    problem.add_joints()
    found = delegate.algorithm.solve_all(problem, settings)
    return outputs.whole_solution(found, *counts, problem.rows)


def _take_whole(
    delegate: Delegate, problem: LiveProblem, solution: Solution, impulses: Floats
) -> None:
    state, scratch, trial = delegate.state, delegate.scratch, problem.trial
    lend(scratch.solution, solution)
    # The built-in solver keeps more than totals, so where its answer stands, so does all that.
    if trial is None or not all(map(np.array_equal, trial[0][4:], solution[4:])):
        take_impulses(state, scratch.lists, scratch.solution)
    if problem.has_joints and not (trial and np.array_equal(trial[1], impulses)):
        problem.move_joints(solution.offsets, solution.turns)
        lent: Table[solver_joints.PartImpulses] = Table.wrap(solver_joints.PartImpulses, impulses)
        solver_joints.take_joint_impulses(state, scratch.places, lent)
    take_motions(state, scratch.lists, scratch.solution, True)
    if problem.has_joints:
        solver_joints.finish_joints(state)
