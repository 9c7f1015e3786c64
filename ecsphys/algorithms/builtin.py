"""The built-in algorithms, which register like anyone's."""

import threading
from math import sqrt
from typing import Any

import numpy as np

from ecsphys import checks
from ecsphys.algorithms.broadphases import BruteBroadphase, SweepBroadphase, TreeBroadphase
from ecsphys.algorithms.protocols import Floats, MaterialPairs, Pose, ShapePairs, ShapeSweeps
from ecsphys.algorithms.registry import SLOTS, Registry, SlotName
from ecsphys.algorithms.soft_solver import SoftSolver
from ecsphys.collision.convex import GJK, SAT, batches, types
from ecsphys.collision.pairwise import (
    IMPACT_TOLERANCE,
    Impact,
    Manifold,
    Method,
    Penetration,
    manifold,
    penetration,
    time_of_impact,
)
from ecsphys.components.fixture import Fixture
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.base import Shape
from ecsphys.geometry.packed import MOST_VERTICES
from ecsphys.geometry.vector import Vec2
from ecsphys.jit import Table, Vec
from ecsphys.jit.rows import dtype_of

# Shapes that only touch must not come to overlap by rounding.
_NOISE = 1e-12


class _Consulted(threading.local):
    method: int | None = None


consulted = _Consulted()
"""The built-in narrowphase that was last asked. Where a plugin wraps one and passes its answer on,
the world builds the manifold just as that one would."""


def _lend(shapes: ShapePairs | ShapeSweeps) -> tuple[Table[Vec], Table[batches.Span]]:
    vertices = checks.array(shapes.vertices, "vertices", -1, 2)
    radii = checks.array(shapes.radii, "radii", -1, 2)
    starts, counts = (
        checks.array(each, "starts and counts", len(radii), 2) for each in shapes[1:3]
    )
    fits = (starts >= 0) & (counts >= 1) & (counts <= MOST_VERTICES)
    if not (fits & (starts + counts <= len(vertices))).all():
        raise InvalidValueError(f"Each shape needs 1 to {MOST_VERTICES} rows of vertices.")
    spans = np.empty(radii.shape, dtype_of(batches.Span))
    spans["start"], spans["count"], spans["radius"] = starts, counts, radii
    return Table.wrap(Vec, vertices), Table.wrap(batches.Span, spans)


class CompiledNarrowphase:
    """SAT, or GJK with EPA. In a world the kernels call it directly, by `method`."""

    def __init__(self, name: Method) -> None:
        self.name, self.method = name, SAT if name == "sat" else GJK

    def collide(
        self, shape_a: Shape, pose_a: Pose, shape_b: Shape, pose_b: Pose
    ) -> Penetration | None:
        consulted.method = self.method
        return penetration(shape_a, pose_a, shape_b, pose_b, algorithm=self.name)

    def collide_batch(self, pairs: ShapePairs) -> tuple[Floats, Floats]:
        consulted.method, lent = self.method, _lend(pairs)
        depths, normals = np.zeros(len(pairs.radii)), np.zeros((len(pairs.radii), 2))
        batches.find_overlaps(
            *lent, self.method, Table.wrap(float, depths), Table.wrap(Vec, normals)
        )
        return depths * (depths > _NOISE), normals


class Clipping:
    """Clips the edge of one shape against the sides of the other's."""

    def manifold(
        self,
        shape_a: Shape,
        pose_a: Pose,
        shape_b: Shape,
        pose_b: Pose,
        normal: Vec2,
        margin: float,
    ) -> Manifold | None:
        return manifold(shape_a, pose_a, shape_b, pose_b, normal, margin)

    def manifold_batch(self, pairs: ShapePairs, normals: Floats) -> tuple[Floats, Floats]:
        lent, count = _lend(pairs), len(pairs.radii)
        points, separations = np.zeros((count, 2, 2)), np.full((count, 2), np.inf)
        batches.find_manifolds(
            *lent,
            Table.wrap(Vec, checks.array(normals, "normals", count, 2)),
            Table.wrap(float, checks.array(pairs.margins, "margins", count) + _NOISE),
            Table.wrap(Vec, points),
            Table.wrap(float, separations),
        )
        return points, separations


class Advancement:
    """Conservative advancement: step on by as much as the distance proves safe."""

    def time_of_impact(
        self, shape_a: Shape, start_a: Pose, end_a: Pose, shape_b: Shape, start_b: Pose, end_b: Pose
    ) -> Impact | None:
        return time_of_impact(shape_a, start_a, end_a, shape_b, start_b, end_b)

    def time_of_impact_batch(self, sweeps: ShapeSweeps) -> tuple[Floats, Floats, Floats]:
        lent, count = _lend(sweeps), len(sweeps.radii)
        found = np.empty(count, dtype_of(types.Impact))
        batches.find_impacts(
            *lent,
            Table.wrap(batches.Place, checks.array(sweeps.start_poses, "start_poses", count, 2, 3)),
            Table.wrap(batches.Place, checks.array(sweeps.end_poses, "end_poses", count, 2, 3)),
            IMPACT_TOLERANCE,
            Table.wrap(types.Impact, found),
        )
        fractions = np.where(found["hit"], found["fraction"], np.inf)
        return fractions, found["point"].copy(), found["normal"].copy()


class GeometricMixer:
    """The geometric mean of the frictions, and the greater restitution."""

    def mix(self, a: Fixture, b: Fixture) -> tuple[float, float]:
        return sqrt(a.friction * b.friction), max(a.restitution, b.restitution)

    def mix_batch(self, pairs: MaterialPairs) -> tuple[Floats, Floats]:
        return np.sqrt(pairs.friction.prod(axis=1)), pairs.restitution.max(axis=1)


IN_KERNELS = (
    TreeBroadphase,
    CompiledNarrowphase,
    Clipping,
    Advancement,
    SoftSolver,
    GeometricMixer,
)
"""A world runs these inside its kernels, which gives what their methods would, only sooner."""


def has_fuller(algorithm: Any, slot: SlotName) -> bool:
    """Whether to use an algorithm's fuller method.

    A wrapper that changes the least one, and only inherits or forwards a built-in's fuller one,
    would be bypassed by that.
    """

    def is_built_in(name: str) -> bool:
        module = getattr(getattr(algorithm, name, None), "__module__", None)
        return str(module).startswith("ecsphys.algorithms.")

    _, least, fuller = SLOTS[slot]
    return hasattr(algorithm, fuller) and (is_built_in(least) or not is_built_in(fuller))


def register_algorithms(registry: Registry) -> None:
    registry.add("broadphase", "tree", TreeBroadphase)
    registry.add("broadphase", "sap", SweepBroadphase)
    registry.add("broadphase", "brute", BruteBroadphase)
    registry.add("narrowphase", "sat", lambda: CompiledNarrowphase("sat"))
    registry.add("narrowphase", "gjk", lambda: CompiledNarrowphase("gjk"))
    registry.add("manifold", "clipping", Clipping)
    registry.add("toi", "advancement", Advancement)
    registry.add("solver", "soft", SoftSolver)
    registry.add("mixer", "geometric", GeometricMixer)
