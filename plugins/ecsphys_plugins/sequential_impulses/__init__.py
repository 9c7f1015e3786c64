"""A solver by sequential impulses with position correction, in the manner of dyn4j.

It takes one full step: rigid contacts and joints are iterated on velocities, the bodies move, and
what is still wrong is pushed right without gaining speed. The built-in soft step takes small
sub-steps with springy contacts instead.
"""

import numpy as np

import ecsphys as ep
from ecsphys.algorithms import (
    Registry,
    Solution,
    SolverBodies,
    SolverContacts,
    SolverJoints,
)
from ecsphys_plugins._impulses import as_arrays, state_of
from ecsphys_plugins._solver import JointedSolver, Measure
from ecsphys_plugins.sequential_impulses.passes import COLUMNS, solve_positions, solve_velocities

__all__ = ["SequentialImpulses"]


class SequentialImpulses(JointedSolver):
    """`settings.substeps` means nothing to it; register it again with other counts instead."""

    def __init__(self, velocity_iterations: int = 8, position_iterations: int = 3) -> None:
        self._iterations = (
            ep.checks.integer(velocity_iterations, "velocity_iterations", 1),
            ep.checks.integer(position_iterations, "position_iterations"),
        )
        solve_velocities.prepare()
        solve_positions.prepare()

    def _step(
        self,
        bodies: SolverBodies,
        contacts: SolverContacts,
        joints: SolverJoints,
        measure: Measure,
        settings: ep.Settings,
    ) -> Solution:
        state, prepared = state_of(bodies), np.empty((len(contacts.counts), COLUMNS))
        dt, threshold = settings.dt, settings.restitution_threshold
        arrays = as_arrays(bodies, contacts, joints)
        solve_velocities(*arrays, state, prepared, dt, threshold, self._iterations[0])
        velocities, spins = state[:, :2].copy(), state[:, 2].copy()
        state[:, :3] *= dt
        # Joints are measured before each pass. With none, one call makes them all.
        calls, passes = (
            (self._iterations[1], 1) if len(joints.positions) else (1, self._iterations[1])
        )
        for _ in range(calls):
            measure(state[:, :2], state[:, 2])
            solve_positions(*arrays[1:], state, state.copy(), prepared, settings.slop, passes)
        impulses = contacts.normal_impulses, contacts.tangent_impulses
        return Solution(velocities, spins, state[:, :2], state[:, 2], *impulses)


@ep.hookimpl
def register_algorithms(registry: Registry) -> None:
    registry.add("solver", "sequential-impulses", SequentialImpulses)
