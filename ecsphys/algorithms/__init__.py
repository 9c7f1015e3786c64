"""For authors of algorithms: each slot's protocols and arrays, and the built-in algorithms."""

from typing import Any

from ecsphys.algorithms import builtin
from ecsphys.algorithms.protocols import (
    BatchManifoldBuilder,
    BatchNarrowphase,
    Broadphase,
    ImpactFinder,
    IncrementalBroadphase,
    ManifoldBuilder,
    Mixer,
    Narrowphase,
    ShapePairs,
    Solution,
    Solver,
    SolverBodies,
    SolverContacts,
)
from ecsphys.algorithms.registry import Registry, SlotName

__all__ = [
    "BatchManifoldBuilder",
    "BatchNarrowphase",
    "Broadphase",
    "ImpactFinder",
    "IncrementalBroadphase",
    "ManifoldBuilder",
    "Mixer",
    "Narrowphase",
    "Registry",
    "ShapePairs",
    "Solution",
    "Solver",
    "SolverBodies",
    "SolverContacts",
    "built_in",
]


def built_in(slot: SlotName, name: str) -> Any:
    """Make a built-in algorithm, to wrap or to compare with.

    >>> import numpy as np
    >>> built_in("broadphase", "brute").pairs(np.array([[0, 0, 2, 2], [1, 1, 3, 3]])).tolist()
    [[0, 1]]
    """
    registry = Registry()
    builtin.register_algorithms(registry)
    return registry.create(slot, name)
