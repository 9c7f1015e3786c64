"""Conformance checks for algorithms: one call for each slot.

Each takes what the plugin registers, a class or other factory, or else an instance to copy. It runs
generated cases against the reference, through every protocol that the algorithm has, and raises
`ConformanceError` with the smallest failing case that it can find. The cases depend only on `seed`.
"""

from ecsphys.testing.broadphase import check_broadphase
from ecsphys.testing.dynamics import check_solver
from ecsphys.testing.forces import check_force
from ecsphys.testing.impacts import check_toi
from ecsphys.testing.joints import check_joint
from ecsphys.testing.mixer import check_mixer
from ecsphys.testing.search import ConformanceError
from ecsphys.testing.shapes import check_manifold, check_narrowphase

__all__ = [
    "ConformanceError",
    "check_broadphase",
    "check_force",
    "check_joint",
    "check_manifold",
    "check_mixer",
    "check_narrowphase",
    "check_solver",
    "check_toi",
]
