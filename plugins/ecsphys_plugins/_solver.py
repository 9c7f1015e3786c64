"""Both protocols of the solver slot, for a solver that has one way to take a step."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import ecsphys as ep
from ecsphys.algorithms import Solution, SolverBodies, SolverContacts, SolverJoints, SolverProblem
from ecsphys_plugins._impulses import NO_JOINTS

Floats = NDArray[np.float64]
Measure = Callable[[Floats, Floats], None]
"""Brings the joints' rows up to date with the bodies' offsets and turns."""


class JointedSolver(ABC):
    def solve(
        self, bodies: SolverBodies, contacts: SolverContacts, settings: ep.Settings
    ) -> Solution:
        return self._step(bodies, contacts, NO_JOINTS, lambda offsets, turns: None, settings)

    def solve_all(self, problem: SolverProblem, settings: ep.Settings) -> tuple[Solution, Floats]:
        joints = problem.joints
        solution = self._step(
            problem.bodies, problem.contacts, joints, problem.measure_joints, settings
        )
        return solution, joints.impulses

    @abstractmethod
    def _step(
        self,
        bodies: SolverBodies,
        contacts: SolverContacts,
        joints: SolverJoints,
        measure: Measure,
        settings: ep.Settings,
    ) -> Solution:
        """The impulses are accumulated in the arrays that brought the last step's."""
