"""The built-in solver behind its slot's protocols, for plugins that wrap it or compare with it."""

from functools import cached_property
from typing import Any

import numpy as np

from ecsphys import checks
from ecsphys.algorithms.columns import lend, no_solution, shape_of
from ecsphys.algorithms.protocols import (
    Floats,
    Solution,
    SolverBodies,
    SolverContacts,
    SolverProblem,
)
from ecsphys.bridge.solver_columns import BodyColumns, ContactColumns, SolutionColumns
from ecsphys.bridge.solver_trial import fill_tables, read_tables
from ecsphys.dynamics.solver.step import NO_ROOM, solve
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.jit import loader
from ecsphys.settings import Settings
from ecsphys.storage.state import StepSettings
from ecsphys.storage.store import Store

NUMBERS = tuple(name for name in StepSettings.FIELDS if name not in ("ccd", "rigid"))
"""The settings that the tables hold just as `Settings` does."""


class SoftSolver:
    """The soft step. In a world it works on the tables directly; `solve` fills some of its own."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    @cached_property
    def _scratch(self) -> tuple[Store, BodyColumns, ContactColumns, SolutionColumns]:
        loader.load()
        store = Store()
        store.state.work.trial = True
        return store, BodyColumns(), ContactColumns(), SolutionColumns()

    def solve(self, bodies: SolverBodies, contacts: SolverContacts, settings: Settings) -> Solution:
        store, body_columns, contact_columns, out = self._scratch
        state, (bodies, contacts) = store.state, _checked(bodies, contacts)
        for name in NUMBERS:
            setattr(state.settings, name, getattr(settings, name))
        state.bodies.reserve(len(bodies.velocities))
        store.fit_bodies()
        store.reserve_contacts(len(contacts.counts))
        fill_tables(state, lend(body_columns, bodies), lend(contact_columns, contacts))
        while solve(state) == NO_ROOM:
            store.fit_blocks()
        solution = no_solution(len(bodies.velocities), len(contacts.counts))
        read_tables(state, lend(out, solution))
        return solution

    def solve_all(self, problem: SolverProblem, settings: Settings) -> tuple[Solution, Floats]:
        if not isinstance(problem, SolverProblem):
            raise InvalidTypeError(
                f"solve_all takes the problem that it was given, not {problem!r}."
            )
        return problem._solve_softly(settings)


def _checked(bodies: SolverBodies, contacts: SolverContacts) -> tuple[SolverBodies, SolverContacts]:
    """Kernels trust shapes and indices."""

    def column(name: str, value: Any, count: int) -> Any:
        shape, whole = shape_of(name, count), name in ("bodies", "counts")
        array = np.ascontiguousarray(value, np.int64 if whole else np.float64)
        if array.shape != shape:
            array = checks.array(value, name, *shape).astype(array.dtype)
        return array

    size, count = len(bodies.velocities), len(contacts.bodies)
    bodies = SolverBodies._make(column(n, getattr(bodies, n), size) for n in SolverBodies._fields)
    contacts = SolverContacts._make(
        column(n, getattr(contacts, n), count) for n in SolverContacts._fields
    )
    if count and not (0 <= contacts.bodies.min() <= contacts.bodies.max() < size):
        raise InvalidValueError(f"contacts.bodies must be rows from 0 to {size - 1}.")
    if count and not (1 <= contacts.counts.min() <= contacts.counts.max() <= 2):
        raise InvalidValueError("contacts.counts must be 1 or 2.")
    return bodies, contacts
