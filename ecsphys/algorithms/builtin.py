"""The built-in algorithms, which register like anyone's."""

from collections.abc import Callable
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.algorithms.protocols import Pose
from ecsphys.algorithms.registry import Registry
from ecsphys.algorithms.soft_solver import SoftSolver
from ecsphys.collision.broadphase.standalone import brute_pairs, sweep_and_prune, tree_pairs
from ecsphys.collision.convex import GJK, SAT
from ecsphys.collision.pairwise import (
    Impact,
    Manifold,
    Method,
    Penetration,
    manifold,
    penetration,
    time_of_impact,
)
from ecsphys.components.fixture import Fixture
from ecsphys.geometry.base import Shape
from ecsphys.geometry.packed import Aabb
from ecsphys.geometry.vector import Vec2
from ecsphys.jit import Table, i32
from ecsphys.storage import store
from ecsphys.storage.trees import Tree

Boxes = NDArray[np.float64]
Pairs = NDArray[np.int64]


def _lend(boxes: Boxes) -> Table[Aabb]:
    return Table.wrap(Aabb, np.ascontiguousarray(boxes, np.float64))


def _collect(kernel: Callable[..., None], expected: int, *arguments: Any) -> Pairs:
    pairs: Table[int] = Table(int, 2 * expected + 2)
    kernel(*arguments, pairs, store.MOST_CONTACTS)
    if pairs.count > pairs.capacity:
        store.check_contacts(pairs.count // 2)
        return _collect(kernel, pairs.count // 2, *arguments)
    return pairs.used.reshape(-1, 2)


class BruteBroadphase:
    """Tests every pair: the reference."""

    def pairs(self, boxes: Boxes) -> Pairs:
        return _collect(brute_pairs, 8 * len(boxes), _lend(boxes))


class SweepBroadphase:
    """Sorts the boxes along x, and tests each against those that start before it ends."""

    def pairs(self, boxes: Boxes) -> Pairs:
        order = np.argsort(boxes[:, 0])
        return _collect(
            sweep_and_prune, 8 * len(boxes), _lend(boxes[order]), Table.wrap(int, order)
        )


class TreeBroadphase:
    """The dynamic AABB tree. In a world it shares the trees that queries use."""

    def pairs(self, boxes: Boxes) -> Pairs:
        tree = Tree()
        for table in (tree.nodes, tree.places, tree.pending, tree.build_items):
            table.reserve(len(boxes) + 1)
        tree.pending.count = len(boxes)
        tree.pending.used[:] = np.arange(len(boxes))
        found: Table[int] = Table(i32, len(boxes) + 1)
        return _collect(tree_pairs, 8 * len(boxes), tree, _lend(boxes), found)


class CompiledNarrowphase:
    """SAT, or GJK with EPA. In a world the kernels call it directly, by `method`."""

    def __init__(self, name: Method) -> None:
        self.name, self.method = name, SAT if name == "sat" else GJK

    def collide(
        self, shape_a: Shape, pose_a: Pose, shape_b: Shape, pose_b: Pose
    ) -> Penetration | None:
        return penetration(shape_a, pose_a, shape_b, pose_b, algorithm=self.name)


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


class Advancement:
    """Conservative advancement: step on by as much as the distance proves safe."""

    def time_of_impact(
        self, shape_a: Shape, start_a: Pose, end_a: Pose, shape_b: Shape, start_b: Pose, end_b: Pose
    ) -> Impact | None:
        return time_of_impact(shape_a, start_a, end_a, shape_b, start_b, end_b)


class GeometricMixer:
    """The geometric mean of the frictions, and the greater restitution."""

    def mix(self, a: Fixture, b: Fixture) -> tuple[float, float]:
        return sqrt(a.friction * b.friction), max(a.restitution, b.restitution)


IN_KERNELS = (
    TreeBroadphase,
    CompiledNarrowphase,
    Clipping,
    Advancement,
    SoftSolver,
    GeometricMixer,
)
"""A world runs these inside its kernels, which gives what their methods would, only sooner."""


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
