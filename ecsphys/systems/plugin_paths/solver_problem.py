"""The step that a plugin's solver is given."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecsphys import checks
from ecsphys.algorithms.columns import empty, lend, no_solution
from ecsphys.algorithms.protocols import (
    Floats,
    Integers,
    Solution,
    SolverBodies,
    SolverContacts,
    SolverJoints,
    SolverProblem,
)
from ecsphys.algorithms.soft_solver import NUMBERS
from ecsphys.bridge import solver_joints, solver_problem, solver_trial
from ecsphys.bridge.solver_columns import BodyColumns, ContactColumns, SolutionColumns
from ecsphys.bridge.solver_joints import JointColumns, JointPlaces, PartImpulses
from ecsphys.errors import InvalidValueError, StateError
from ecsphys.jit import Table, Vec
from ecsphys.settings import Settings
from ecsphys.storage.joints import ALL_ROWS, POINT
from ecsphys.storage.store import Store


class Scratch:
    """The kernels' side of one world's problems, which lasts from step to step."""

    def __init__(self) -> None:
        self.lists, self.kept, self.places = (
            solver_problem.Problem(),
            solver_trial.Kept(),
            JointPlaces(),
        )
        self.bodies, self.contacts = BodyColumns(), ContactColumns()
        self.joints, self.solution = JointColumns(), SolutionColumns()

    def list_problem(self, store: Store, takes_joints: bool) -> None:
        state, lists = store.state, self.lists
        # Listing may wake bodies and their contacts, and split islands.
        for table in (lists.bodies, lists.places, lists.withheld):
            table.reserve(state.awake.capacity)
        for each in (lists.contacts, lists.details, lists.listed):
            each.reserve(state.contact_count + 1)
        state.sort_buffer.count = 0
        state.sort_buffer.reserve(2 * state.contact_count)
        solver_problem.list_problem(state, lists, takes_joints)

    def is_whole(self, store: Store, takes_joints: bool) -> bool:
        withheld = self.lists.withheld
        withheld.count = withheld.capacity
        withheld.reserve(store.state.islands.count)
        return solver_problem.is_whole(store.state, self.lists, takes_joints)


def _views(arrays: Any, fixed: tuple[str, ...]) -> Any:
    """What the plugin holds are views, so it cannot free or reshape what kernels point to."""
    views = arrays._make(array.view() for array in arrays)
    for name in fixed:
        getattr(views, name).flags.writeable = False
    return views


def _check_edits(arrays: Any, edited_rows: int) -> None:
    for name, array in zip(arrays._fields, arrays, strict=True) if edited_rows else ():
        if not np.isfinite(array.sum()):
            raise InvalidValueError(f"The problem's {name} must be finite.")


class LiveProblem(SolverProblem):
    def __init__(self, store: Store, scratch: Scratch, built_in: Callable[[], None]) -> None:
        self._store, self._state, self._scratch = store, store.state, scratch
        self._built_in, self._lent = built_in, scratch.lists.bodies.used
        self.is_open, self.rows, self.has_joints = True, 0, False
        self.trial: tuple[Solution, Floats] | None = None
        """What the built-in solver last answered, if the tables still have its impulses."""
        self._has_blocks = False
        state, lists = store.state, scratch.lists
        self.body_arrays = empty(SolverBodies, lists.bodies.count + 1)
        self.contact_arrays = empty(SolverContacts, lists.contacts.count)
        solver_problem.read_bodies(state, lists, lend(scratch.bodies, self.body_arrays))
        contacts = lend(scratch.contacts, self.contact_arrays)
        solver_problem.read_contacts(state, lists, scratch.bodies, contacts)

    def add_joints(self) -> None:
        state, scratch = self._state, self._scratch
        self.has_joints = state.active_joints.count > 0
        if self.has_joints:
            self._prepare_blocks()
            scratch.places.firsts.reserve(state.joints.count)
            scratch.places.parts.reserve(state.joints.count)
            self.rows = solver_joints.count_rows(state, scratch.places)
        arrays = empty(SolverJoints, self.rows)
        if self.has_joints:
            solver_joints.read_joints(
                state, scratch.lists, scratch.places, lend(scratch.joints, arrays)
            )
            solver_joints.measure_joints(state, scratch.places, scratch.joints)
        vars(self).update(
            bodies=_views(self.body_arrays, ()),
            contacts=_views(self.contact_arrays, ("bodies", "counts")),
            joints=_views(arrays, SolverJoints._fields[:-1]),
        )

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("bodies", "contacts", "joints"):
            raise StateError(f"problem.{name} cannot be replaced; change its arrays in place.")
        super().__setattr__(name, value)

    @cached_property
    def centers(self) -> Floats:
        return self._column("center")

    @cached_property
    def angles(self) -> Floats:
        return self._column("angle")

    @cached_property
    def entities(self) -> Integers:
        return self._column("entity")

    @cached_property
    def joint_entities(self) -> Integers:
        self._check_open()
        if not (self.rows and self._has_same_joints()):
            return np.zeros(self.rows, np.int64)
        joints, owners = self._state.active_joints.used["joint"], self._store.joints.owners
        firsts, ids = self._scratch.places.firsts.array[joints], np.zeros(self.rows + 1, np.int64)
        has_rows = self._scratch.places.parts.array[joints] & (ALL_ROWS | POINT) != 0
        ids[firsts[has_rows]] = [owners[row].entity for row in joints[has_rows].tolist()]
        latest = np.maximum.accumulate(np.where(ids != 0, np.arange(len(ids)), 0))
        return ids[latest[:-1]]

    def measure_joints(self, offsets: ArrayLike, turns: ArrayLike) -> None:
        self._check_open()
        if self.rows and self._has_same_joints():
            count = len(self._lent) + 1
            self.move_joints(
                checks.array(offsets, "offsets", count, 2), checks.array(turns, "turns", count)
            )
            solver_joints.measure_joints(self._state, self._scratch.places, self._scratch.joints)

    def move_joints(self, offsets: Floats, turns: Floats) -> None:
        if not self._has_blocks:
            self._prepare_blocks()
        solver_joints.move_joints(
            self._state, self._scratch.lists, Table.wrap(Vec, offsets), Table.wrap(float, turns)
        )

    def _solve_softly(self, settings: Settings) -> tuple[Solution, Floats]:
        self._check_open()
        state, scratch, lists = self._state, self._scratch, self._scratch.lists
        solution = no_solution(lists.bodies.count + 1, lists.contacts.count)
        impulses = np.zeros((self.rows, 3))
        if not scratch.is_whole(self._store, True):
            return solution, impulses  # The built-in solver will take the whole step anyway.
        own = {name: getattr(state.settings, name) for name in NUMBERS}
        other = {name: it for name in NUMBERS if (it := getattr(settings, name)) != own[name]}
        self._has_blocks, self.trial, kept = False, None, scratch.kept
        kept.bodies.count = kept.manifolds.count = 0
        kept.bodies.reserve(lists.bodies.count)
        kept.manifolds.reserve(lists.contacts.count)
        try:
            self._adopt(other)
            solver_trial.swap_in(state, lists, scratch.bodies, scratch.contacts, kept)
            _check_edits(self.body_arrays, kept.bodies.count)
            _check_edits(self.contact_arrays, kept.manifolds.count)
            state.work.trial = True
            self._built_in()
            solver_trial.read_trial(state, lists, lend(scratch.solution, solution))
            if self.rows:
                solver_joints.read_trial_joints(
                    state, scratch.places, Table.wrap(PartImpulses, impulses)
                )
        finally:
            solver_trial.swap_out(state, kept, state.work.trial)
            state.work.trial = False
            self._adopt({name: own[name] for name in other})
        if not other:
            self.trial = solution, impulses
        return Solution._make(each.copy() for each in solution), impulses.copy()

    def _adopt(self, settings: dict[str, Any]) -> None:
        state = self._state
        if "substeps" in settings and self.has_joints:
            # A joint's stored impulses are those of one sub-step.
            joints, scale = state.joints.used, state.settings.substeps / settings["substeps"]
            rows = state.active_joints.used["joint"]
            joints["reaction"]["point_impulse"][rows] *= scale
            for name in ("spring", "motor", "low", "high"):
                joints["impulses"]["rows"][name][rows] *= scale
        for name, value in settings.items():
            setattr(state.settings, name, value)

    def _prepare_blocks(self) -> None:
        while not solver_joints.prepare_blocks(self._state):
            self._store.fit_blocks()
        self._has_blocks = True

    def _has_same_joints(self) -> bool:
        state, lists = self._state, self._scratch.lists
        now = state.active_joints.count, state.serial, state.awake.count
        return now == (lists.joint_count, lists.serial, lists.awake_count)

    def _column(self, name: str) -> NDArray[Any]:
        self._check_open()
        return np.insert(self._lent[name], 0, 0, axis=0)

    def _check_open(self) -> None:
        if not self.is_open:
            raise StateError("This problem's step is over; copy what you want to keep.")
