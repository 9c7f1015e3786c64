"""The solver slot.

The plugin gets the islands that have no joint. The built-in solver then runs as ever, without their
contacts, so it still sees to joints and kinematic bodies, and the plugin's motion replaces the free
flight that it gave the rest.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.algorithms import outputs
from ecsphys.algorithms.protocols import Floats, Integers, Solution, SolverBodies, SolverContacts
from ecsphys.bridge.plugin_algorithms import PluginMotion, remember_bodies, take_motions
from ecsphys.dynamics.solver.step import wake_for_solve
from ecsphys.jit import Table
from ecsphys.jit.rows import dtype_of
from ecsphys.settings import Settings
from ecsphys.storage.bodies import AT_REST, FIRST_AWAKE, NONE
from ecsphys.storage.state import State
from ecsphys.systems.plugin_paths.delegate import Delegate


def delegate_solve(delegate: Delegate, settings: Settings, built_in: Callable[[], None]) -> None:
    state = delegate.state
    wake_for_solve(state)
    problem = _Problem(state)
    solution = delegate.attempt(problem.put_to, delegate, settings) if problem.owned.any() else None
    if solution is None:
        built_in()
        return
    wake_for_solve(state)
    # An island that the plugin edited meanwhile goes to the built-in solver.
    motions, own = problem.intact(solution)
    rows = problem.contact_rows[own]
    contacts, active = state.contacts.array, state.active.array
    buckets = active["bucket"][contacts["entry"][rows]]
    active["bucket"][contacts["entry"][rows]] = NONE
    lent: Table[Any] = Table.wrap(PluginMotion, motions)
    remember_bodies(state, lent)
    try:
        built_in()
    finally:
        entries = state.contacts.array["entry"][rows]
        state.active.array["bucket"][entries] = buckets
        state.active.array["solved"][entries] = True
    take_motions(state, lent)
    impulses, substeps = state.contacts.array["impulses"], state.settings.substeps
    normal = solution.normal_impulses[own] * problem.present[own]
    impulses["normal"][rows], impulses["step_normal"][rows] = normal / substeps, normal.sum(axis=1)
    impulses["step_tangent"][rows] = solution.tangent_impulses[own]
    impulses["tangent"][rows] = solution.tangent_impulses[own] / substeps
    impulses["approach"][rows], impulses["deferred_bounce_speed"][rows] = problem.approach[own], 0.0


def _jointed_islands(state: State) -> Any:
    ends = state.joints.array["bodies"][state.active_joints.used["joint"]]
    islands = state.bodies.array["island"][ends]
    return islands[islands != NONE]


class _Problem:
    """One step of the islands with no joint, as narrow arrays."""

    def __init__(self, state: State) -> None:
        self.state = state
        table, active = state.bodies.array, state.active.used
        awake = state.awake.used["body"][FIRST_AWAKE:]
        self.body_rows = rows = awake[~np.isin(table["island"][awake], _jointed_islands(state))]
        self.before = table.take(rows)
        self.owned = self.before["island"] != NONE
        index = np.zeros(state.bodies.count, np.int64)
        index[rows] = np.arange(1, len(rows) + 1)
        found = active["contact"][active["bucket"] != NONE]
        found = found[np.argsort(state.contacts.array["key"][found])]
        ends = index[state.contacts.array["bodies"][found]]
        ours = np.append(False, self.owned)[ends].any(axis=1)
        self.contact_rows, self.ends = found[ours], ends[ours]
        self.contacts = state.contacts.array.take(self.contact_rows)
        self.present = np.arange(2) < self.contacts["count"][:, None]

    def put_to(self, delegate: Delegate, settings: Settings) -> Solution:
        bodies, contacts = self._bodies(), self._contacts()
        self.approach = _approach(bodies, contacts, self.present)
        found = delegate.algorithm.solve(bodies, contacts, settings)
        return outputs.solution(found, len(self.body_rows) + 1, len(self.contact_rows))

    def intact(self, solution: Solution) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """The motions of the islands that are as they were, and which contacts are theirs."""
        state, before = self.state, self.before
        now, contacts = state.bodies.array.take(self.body_rows), state.contacts.array
        changed = (now["solver_index"] == AT_REST) | (now["island"] != before["island"])
        for name in ("center", "angle", "velocity", "spin", "force", "torque", "mass", "inertia"):
            changed |= (now[name] != before[name]).reshape(len(now), -1).any(axis=1)
        rows = self.contact_rows
        lost = contacts["key"][rows] != self.contacts["key"]
        lost |= state.active.array["bucket"][contacts["entry"][rows]] == NONE
        changed[self.ends[lost][self.ends[lost] > 0] - 1] = True
        spoiled = np.append(before["island"][changed], _jointed_islands(state))
        kept = self.owned & ~np.isin(before["island"], spoiled)
        motions = np.empty(int(kept.sum()), dtype_of(PluginMotion))
        motions["row"] = self.body_rows[kept]
        for name, values in zip(("velocity", "spin", "offset", "turn"), solution, strict=False):
            motions[name] = values[1:][kept]
        return motions, np.append(False, kept)[self.ends].any(axis=1)

    def _bodies(self) -> SolverBodies:
        rows, options = self.before, self.before["options"]
        inverse_masses = rows["inverse_mass"].astype(np.float64)
        weight = np.outer(options["gravity_scale"] * (inverse_masses > 0.0), [*self.state.gravity])
        columns = (
            rows["velocity"],
            rows["spin"],
            inverse_masses,
            rows["inverse_inertia"],
            weight + rows["force"] * inverse_masses[:, None],
            rows["torque"] * rows["inverse_inertia"],
            options["linear_damping"] * self.owned,
            options["angular_damping"] * self.owned,
        )
        return SolverBodies._make(np.insert(_wide(each), 0, 0.0, axis=0) for each in columns)

    def _contacts(self) -> SolverContacts:
        manifold, impulses = self.contacts["manifold"], self.contacts["impulses"]
        present, substeps = self.present, self.state.settings.substeps
        return SolverContacts(
            bodies=self.ends.copy(),
            normals=_wide(manifold["normal"]),
            counts=self.contacts["count"].astype(np.int64),
            anchors_a=_wide(manifold["anchor_a"]) * present[..., None],
            anchors_b=_wide(manifold["anchor_b"]) * present[..., None],
            separations=_wide(manifold["separation"]) * present,
            friction=_wide(manifold["friction"]),
            restitution=_wide(manifold["restitution"]),
            tangent_speeds=_wide(manifold["tangent_speed"]),
            rolling_resistance=_wide(manifold["rolling_resistance"]),
            normal_impulses=_wide(impulses["normal"]) * substeps,
            tangent_impulses=_wide(impulses["tangent"]) * substeps,
        )


def _wide(values: NDArray[Any]) -> Floats:
    return values.astype(np.float64)


def _approach(bodies: SolverBodies, contacts: SolverContacts, present: Any) -> Floats:
    """How fast each contact is closing, which is what `on_hit` goes by."""
    x, y = contacts.normals[:, :1], contacts.normals[:, 1:]

    def speeds(rows: Integers, anchors: Floats) -> Any:
        velocity, spin = bodies.velocities[rows], bodies.angular_velocities[rows, None]
        arms = anchors[..., 0] * y - anchors[..., 1] * x
        return velocity[:, :1] * x + velocity[:, 1:] * y + spin * arms

    a, b = contacts.bodies.T
    closing = (speeds(a, contacts.anchors_a) - speeds(b, contacts.anchors_b)) * present
    fastest: Floats = np.maximum(np.maximum(closing[:, 0], closing[:, 1]), 0.0)
    return fastest
