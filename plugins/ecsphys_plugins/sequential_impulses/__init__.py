"""A solver by sequential impulses with position correction, in the manner of dyn4j.

It takes one full step: rigid contacts are iterated on velocities, the bodies move, and what still
overlaps is pushed apart without gaining speed. The built-in soft step takes small sub-steps with
springy contacts instead. Islands with joints are left to the built-in solver.
"""

import ecsphys as ep
from ecsphys.algorithms import Registry, Solution, SolverBodies, SolverContacts

__all__ = ["SequentialImpulses"]


class SequentialImpulses:
    """`settings.substeps` means nothing to it; register it again with other counts instead."""

    def __init__(self, velocity_iterations: int = 8, position_iterations: int = 3) -> None:
        from ecsphys_plugins.sequential_impulses.passes import step

        self._step = step
        self._iterations = (
            ep.checks.integer(velocity_iterations, "velocity_iterations", 1),
            ep.checks.integer(position_iterations, "position_iterations"),
        )

    def solve(
        self, bodies: SolverBodies, contacts: SolverContacts, settings: ep.Settings
    ) -> Solution:
        tolerances = (settings.dt, settings.slop, settings.restitution_threshold)
        return self._step(bodies, contacts, *tolerances, *self._iterations)


@ep.hookimpl
def register_algorithms(registry: Registry) -> None:
    registry.add("solver", "sequential-impulses", SequentialImpulses)
