"""For authors of algorithms: each slot's protocols and arrays, and the built-in algorithms."""

from typing import Any

from ecsphys.algorithms import builtin
from ecsphys.algorithms.protocols import (
    BatchImpactFinder,
    BatchManifoldBuilder,
    BatchMixer,
    BatchNarrowphase,
    Broadphase,
    ImpactFinder,
    IncrementalBroadphase,
    JointSolver,
    ManifoldBuilder,
    MaterialPairs,
    Mixer,
    Narrowphase,
    ShapePairs,
    ShapeSweeps,
    Solution,
    Solver,
    SolverBodies,
    SolverContacts,
    SolverJoints,
    SolverProblem,
)
from ecsphys.algorithms.registry import Registry, SlotName
from ecsphys.jit import loader

__all__ = [
    "BatchImpactFinder",
    "BatchManifoldBuilder",
    "BatchMixer",
    "BatchNarrowphase",
    "Broadphase",
    "ImpactFinder",
    "IncrementalBroadphase",
    "JointSolver",
    "ManifoldBuilder",
    "MaterialPairs",
    "Mixer",
    "Narrowphase",
    "Registry",
    "ShapePairs",
    "ShapeSweeps",
    "Solution",
    "Solver",
    "SolverBodies",
    "SolverContacts",
    "SolverJoints",
    "SolverProblem",
    "built_in",
]


def built_in(slot: SlotName, name: str) -> Any:
    """Make a built-in algorithm, to wrap or to compare with.

    >>> import numpy as np
    >>> built_in("broadphase", "brute").pairs(np.array([[0, 0, 2, 2], [1, 1, 3, 3]])).tolist()
    [[0, 1]]
    """
    loader.load()
    registry = Registry()
    builtin.register_algorithms(registry)
    return registry.create(slot, name)
