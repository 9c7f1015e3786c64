"""The built-in solver behind the `Solver` protocol, for plugins that wrap it or compare with it."""

import numpy as np

from ecsphys.algorithms.protocols import Solution, SolverBodies, SolverContacts
from ecsphys.dynamics.solver.step import DONE, solve
from ecsphys.jit import loader
from ecsphys.settings import Settings
from ecsphys.storage.bodies import AT_REST, DYNAMIC, FIRST_AWAKE, KINEMATIC, NONE
from ecsphys.storage.contacts import NO_POINT, OVERFLOW
from ecsphys.storage.state import StepSettings
from ecsphys.storage.store import Store


class SoftSolver:
    """The soft step. In a world it works on the tables directly; `solve` fills some of its own."""

    def solve(self, bodies: SolverBodies, contacts: SolverContacts, settings: Settings) -> Solution:
        loader.load()
        store = Store()
        state = store.state
        for name in StepSettings.FIELDS.keys() - {"ccd", "rigid"}:
            setattr(state.settings, name, getattr(settings, name))
        _fill_bodies(store, bodies)
        _fill_contacts(store, contacts, settings.substeps)
        if solve(state) != DONE:
            raise AssertionError("The solver's room was reserved.")
        rows, impulses = state.bodies.used, state.contacts.used["impulses"][1:]
        # The totals are exact. The last sub-step says how the two points share them.
        last = impulses["normal"].astype(np.float64)
        last += 1e-30 * (np.arange(2) < contacts.counts[:, None])
        normal = last * (impulses["step_normal"] / last.sum(axis=1))[:, None]
        motion = [rows[name].copy() for name in ("velocity", "spin", "center", "angle")]
        return Solution._make([*motion, normal, impulses["step_tangent"].astype(np.float64)])


def _fill_bodies(store: Store, bodies: SolverBodies) -> None:
    state, count = store.state, len(bodies.velocities)
    state.bodies.reserve(count)
    state.bodies.count = count
    store.fit_bodies()
    rows = state.bodies.used
    rows["velocity"], rows["spin"] = bodies.velocities, bodies.angular_velocities
    rows["inverse_mass"], rows["inverse_inertia"] = bodies.inverse_masses, bodies.inverse_inertias
    rows["force"] = bodies.accelerations / np.maximum(bodies.inverse_masses, 1e-30)[:, None]
    rows["torque"] = bodies.angular_accelerations / np.maximum(bodies.inverse_inertias, 1e-30)
    rows["has_force"], rows["solver_index"] = True, AT_REST
    rows["first_edge"] = rows["island"] = NONE
    options = rows["options"]
    options["linear_damping"] = bodies.linear_damping
    options["angular_damping"] = bodies.angular_damping
    pushed = (bodies.inverse_masses > 0.0) | (bodies.inverse_inertias > 0.0)
    options["kind"] = np.where(pushed, DYNAMIC, KINEMATIC)
    moving = np.flatnonzero(pushed | rows["velocity"].any(axis=1) | (rows["spin"] != 0.0))
    rows["solver_index"][moving] = FIRST_AWAKE + np.arange(len(moving))
    state.awake.count = FIRST_AWAKE + len(moving)
    awake = state.awake.used[FIRST_AWAKE:]
    awake["body"], awake["kinematic"] = moving, ~pushed[moving]


def _fill_contacts(store: Store, contacts: SolverContacts, substeps: int) -> None:
    state, count = store.state, len(contacts.bodies)
    store.reserve_contacts(count)
    state.contacts.count, state.active.count = count + 1, count
    rows, active = state.contacts.used[1:], state.active.used
    # With no colours they are solved one by one, in the order of their keys.
    active["contact"] = rows["key"] = np.arange(1, count + 1)
    active["bucket"] = 2 * OVERFLOW
    rows["bodies"], rows["count"] = contacts.bodies, contacts.counts
    manifold, impulses = rows["manifold"], rows["impulses"]
    present = np.arange(2) < contacts.counts[:, None]
    manifold["normal"] = contacts.normals
    manifold["anchor_a"], manifold["anchor_b"] = contacts.anchors_a, contacts.anchors_b
    manifold["separation"] = np.where(present, contacts.separations, NO_POINT)
    manifold["friction"], manifold["restitution"] = contacts.friction, contacts.restitution
    manifold["tangent_speed"] = contacts.tangent_speeds
    manifold["rolling_resistance"] = contacts.rolling_resistance
    impulses["normal"] = contacts.normal_impulses * present / substeps
    impulses["tangent"] = contacts.tangent_impulses / substeps
    state.work.contact_blocks.reserve(count)
    state.work.optional_rows.reserve(count)
    state.work.contact_colours.reserve(count)
    state.sort_buffer.reserve(2 * count)
