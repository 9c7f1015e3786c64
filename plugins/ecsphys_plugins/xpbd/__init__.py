"""A solver by extended position-based dynamics, with joints.

The method is that of Müller, Macklin, Chentanez, Jeschke and Kim. Each short sub-step lets the
bodies fly, moves them back within their constraints in one pass, and takes their velocities from
how far they went. A pass on those velocities then settles the impacts.

Unlike theirs, each constraint starts from its last multiplier. Starting from zero at four or even
eight sub-steps, a stack of fifteen boxes falls over and a pile never rests.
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
from ecsphys_plugins.xpbd.constraints import COLUMNS, Work
from ecsphys_plugins.xpbd.substeps import advance

__all__ = ["Xpbd"]


class Xpbd(JointedSolver):
    """It takes `settings.substeps` sub-steps."""

    def __init__(self) -> None:
        advance.prepare()

    def _step(
        self,
        bodies: SolverBodies,
        contacts: SolverContacts,
        joints: SolverJoints,
        measure: Measure,
        settings: ep.Settings,
    ) -> Solution:
        count, state = settings.substeps, state_of(bodies)
        work = Work(
            state=state,
            moved=state.copy(),
            flight=state.copy(),
            contacts=np.empty((len(contacts.counts), COLUMNS)),
            joints=np.empty((len(joints.positions), 3)),
            h=settings.dt / count,
            push_speed=settings.push_speed,
            threshold=settings.restitution_threshold,
        )
        moved, stride = np.asarray(work.moved), 1 if len(joints.positions) else count + 1
        for stretch in range(0, count + 1, stride):
            if stretch:
                measure(moved[:, :2], moved[:, 2])
            advance(*as_arrays(bodies, contacts, joints), work, stretch, stretch + stride, count)
        impulses = contacts.normal_impulses, contacts.tangent_impulses
        return Solution(state[:, :2], state[:, 2], moved[:, :2], moved[:, 2], *impulses)


@ep.hookimpl
def register_algorithms(registry: Registry) -> None:
    registry.add("solver", "xpbd", Xpbd)
