"""The checks of the algorithms that take two shapes at rest: the narrowphase and the manifold."""

import math
from collections.abc import Collection
from random import Random
from typing import Any

import numpy as np

from ecsphys.algorithms import outputs
from ecsphys.algorithms.builtin import has_fuller
from ecsphys.algorithms.protocols import Floats, ShapePairs
from ecsphys.algorithms.registry import SlotName
from ecsphys.collision.pairwise import (
    Manifold,
    ManifoldPoint,
    Penetration,
    distance,
    manifold,
)
from ecsphys.geometry.shapes import Circle
from ecsphys.geometry.vector import Vec2
from ecsphys.testing.batches import check_in_bulk
from ecsphys.testing.samples import Pair, random_pair, read_kinds
from ecsphys.testing.search import require, search

SHALLOW = 0.1
"""A simulation lives on overlaps shallower than this, so these must be the shortest way out."""
MARGIN = 0.02
WIDE_MARGIN = 0.3
"""What a fast body gets, with speculative contacts."""
_DOT = Circle(1e-6)

Kinds = Collection[type] | None


def is_batched(algorithm: Any, slot: SlotName, pair: Pair) -> bool:
    return has_fuller(algorithm, slot) and not pair.has_arc()


def _batch_of(pair: Pair, margin: float = MARGIN) -> ShapePairs:
    """The pair comes second, so that an algorithm must follow `starts`."""
    pairs = ShapePairs.of([(_DOT, (0, 0, 0), Circle(1), (0.9, 0, 0)), pair])
    return pairs._replace(margins=np.array([MARGIN, margin]))


def require_unit(normal: Any) -> None:
    length = math.hypot(*normal)
    require(abs(length - 1.0) < 1e-5, f"The normal {tuple(normal)} has length {length:.6g}, not 1.")


def distance_to(point: Vec2, pair: Pair) -> float:
    return max(distance(_DOT, (*point, 0.0), *side).distance for side in (pair[:2], pair[2:]))


def check_narrowphase(
    algorithm: Any,
    *,
    shapes: Kinds = None,
    tolerance: float = 1e-3,
    cases: int = 400,
    seed: int = 0,
) -> None:
    """Shapes overlap just when the reference says so, and the answer is a way out, from A to B.

    Up to a depth of 0.1 m it must be the shortest one. `shapes` limits the classes of shape, and
    `tolerance` is in metres.
    """
    __tracebackhide__ = True
    kinds = read_kinds(shapes)

    def make(random: Random, progress: float) -> Pair:
        gaps = random.choice([[], [-0.08, -0.02, -0.004, 0.004, 0.05]])
        return random_pair(random, progress, kinds, gaps)

    def verify(algorithm: Any, pair: Pair) -> None:
        found = algorithm.collide(*pair)
        if checked := outputs.penetration(found):
            require_unit(found.normal)
        _verify_penetration("collide()", checked, pair, tolerance)
        # The same shapes come back in every step, at other poses.
        moved = pair._replace(pose_b=(pair.pose_b[0] + 0.05, *pair.pose_b[1:]))
        _verify_penetration(
            "Next, collide()", outputs.penetration(algorithm.collide(*moved)), moved, tolerance
        )
        if is_batched(algorithm, "narrowphase", pair):
            depths, normals = outputs.penetrations(algorithm.collide_batch(_batch_of(pair)), 2)
            found = Penetration(depths[1], Vec2(*normals[1].tolist())) if depths[1] > 0 else None
            _verify_penetration("collide_batch()", found, pair, tolerance)

    def answer(algorithm: Any, pairs: list[Pair]) -> Floats:
        found = algorithm.collide_batch(ShapePairs.of(pairs, MARGIN))
        depths, normals = outputs.penetrations(found, len(pairs))
        return np.column_stack([np.maximum(depths, 0.0), normals * (depths > tolerance)[:, None]])

    pairs = search("narrowphase", algorithm, make, verify, cases, seed)
    check_in_bulk(
        "narrowphase", algorithm, [p for p in pairs if not p.has_arc()], answer, tolerance
    )


def _verify_penetration(call: str, found: Penetration | None, pair: Pair, tolerance: float) -> None:
    gap, normal = pair.separation()
    truth = f"overlap by {-gap:.4g}" if gap < 0 else f"are {gap:.4g} apart"
    said = f"{call} gave {found}, where the shapes {truth} along ({normal.x:.4g}, {normal.y:.4g})."
    if found is None:
        require(gap > -tolerance, said)
        return
    require(gap < tolerance, said)
    along = pair.overlap_along(found.normal)
    way_out = f"{said} Moving B along that normal would take {along:.4g} to part them."
    require(abs(along - found.depth) <= tolerance, way_out)
    require(
        gap < -SHALLOW or found.depth <= tolerance - gap, f"{said} That is not the shortest way."
    )


def check_manifold(
    algorithm: Any,
    *,
    shapes: Kinds = None,
    tolerance: float = 5e-3,
    cases: int = 400,
    seed: int = 0,
) -> None:
    """Points lie where the shapes meet, with the right separation, and flat faces get two."""
    __tracebackhide__ = True
    kinds = read_kinds(shapes)

    def make(random: Random, progress: float) -> Pair:
        pair = random_pair(random, progress, kinds, [-0.03, -0.004, 0.0, 0.008, 0.008, 0.15])
        # A face that is not quite flat has two points, which differ.
        tilt = random.choice([0.0, 0.0, 0.015]) * (pair.pose_a[2] == pair.pose_b[2])
        return pair._replace(pose_b=(*pair.pose_b[:2], pair.pose_b[2] + tilt))

    def verify(algorithm: Any, pair: Pair) -> None:
        gap, normal = pair.separation()
        margin = MARGIN if gap < MARGIN - tolerance else WIDE_MARGIN
        if not -SHALLOW < gap < margin - tolerance:
            return
        found = algorithm.manifold(*pair, normal, margin)
        if checked := outputs.manifold(found):
            require_unit(found.normal)
        _verify_manifold("manifold()", checked, pair, margin, tolerance)
        if is_batched(algorithm, "manifold", pair):
            found = algorithm.manifold_batch(
                _batch_of(pair, margin), np.array([(1.0, 0.0), normal])
            )
            offsets, gaps = (each[1].tolist() for each in outputs.manifolds(found, 2))
            points = tuple(
                ManifoldPoint(Vec2(*offset) + pair.pose_a[:2], gap)
                for offset, gap in zip(offsets, gaps, strict=True)
                if gap < math.inf
            )
            batched = Manifold(normal, points) if points else None
            _verify_manifold("manifold_batch()", batched, pair, margin, tolerance)

    def answer(algorithm: Any, pairs: list[Pair]) -> Floats:
        normals = np.array([known[id(pair)] for pair in pairs])
        found = algorithm.manifold_batch(ShapePairs.of(pairs, MARGIN), normals)
        points, gaps = outputs.manifolds(found, len(pairs))
        return np.hstack([(points * (gaps < math.inf)[..., None]).reshape(-1, 4), gaps])

    pairs = [p for p in search("manifold", algorithm, make, verify, cases, seed) if not p.has_arc()]
    known = {id(pair): pair.separation()[1] for pair in pairs}
    check_in_bulk("manifold", algorithm, pairs, answer, tolerance)


def _verify_manifold(
    call: str, found: Manifold | None, pair: Pair, margin: float, tolerance: float
) -> None:
    gap, normal = pair.separation()
    expected = manifold(*pair, normal, margin)
    said = f"{call} gave {found}, and the reference {expected}."
    if expected is None:
        return
    require(found, said)
    assert found
    require(max(found.normal.dot(normal), found.normal.dot(expected.normal)) > 0.99, said)
    least, bounds = min(p.separation for p in found.points), (gap, expected.points[0].separation)
    within = min(bounds) - tolerance <= least <= max(bounds) + tolerance
    require(within, f"{said} The least separation should be {gap:.4g}.")
    for point in found.points:
        near = distance_to(point.point, pair) <= abs(point.separation) + MARGIN
        require(near, f"{said} {point.point} is not where the shapes meet.")
        for twin in expected.points:
            is_twin = abs(twin.point - point.point) < tolerance and len(expected.points) == 2
            agrees = not is_twin or abs(twin.separation - point.separation) <= tolerance
            require(agrees, f"{said} Each point has a separation of its own.")
    if len(expected.points) == 2 and expected.points[1].separation < least + 1e-6:
        span = abs(expected.points[0].point - expected.points[1].point)
        covered = abs(found.points[0].point - found.points[-1].point) >= span - 4 * tolerance
        require(covered, f"{said} Faces that lie flat need a point at each end, or they rock.")
