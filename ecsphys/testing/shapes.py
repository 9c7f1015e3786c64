"""The checks of the algorithms that take two shapes: narrowphase, manifold and time of impact."""

import math
from collections.abc import Collection, Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ecsphys.algorithms import outputs
from ecsphys.algorithms.protocols import Pose, ShapePairs
from ecsphys.collision.pairwise import (
    Manifold,
    ManifoldPoint,
    Penetration,
    distance,
    manifold,
    time_of_impact,
)
from ecsphys.geometry.shapes import Circle
from ecsphys.geometry.vector import Vec2
from ecsphys.testing.samples import Pair, random_pair, random_pose, read_kinds
from ecsphys.testing.search import require, search

SHALLOW = 0.1
"""A simulation lives on overlaps shallower than this, so these must be the shortest way out."""
MARGIN = 0.02
_DOT = Circle(1e-6)

Kinds = Collection[type] | None


def _is_batched(algorithm: Any, method: str, pair: Pair) -> bool:
    return hasattr(algorithm, method) and not pair.has_arc()


def _batch_of(pair: Pair) -> ShapePairs:
    """The pair comes second, so that an algorithm must follow `starts`."""
    return ShapePairs.of([(_DOT, (0, 0, 0), Circle(1), (0.9, 0, 0)), pair], MARGIN)


def _require_unit(normal: Any) -> None:
    length = math.hypot(*normal)
    require(abs(length - 1.0) < 1e-5, f"The normal {tuple(normal)} has length {length:.6g}, not 1.")


def _distance_to(point: Vec2, pair: Pair) -> float:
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
            _require_unit(found.normal)
        _verify_penetration("collide()", checked, pair, tolerance)
        if _is_batched(algorithm, "collide_batch", pair):
            depths, normals = outputs.penetrations(algorithm.collide_batch(_batch_of(pair)), 2)
            found = Penetration(depths[1], Vec2(*normals[1].tolist())) if depths[1] > 0 else None
            _verify_penetration("collide_batch()", found, pair, tolerance)

    search("narrowphase", algorithm, make, verify, cases, seed)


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
        return random_pair(random, progress, kinds, [-0.03, -0.004, 0.0, 0.008])

    def verify(algorithm: Any, pair: Pair) -> None:
        gap, normal = pair.separation()
        if not -SHALLOW < gap < MARGIN - tolerance:
            return
        found = algorithm.manifold(*pair, normal, MARGIN)
        if checked := outputs.manifold(found):
            _require_unit(found.normal)
        _verify_manifold("manifold()", checked, pair, tolerance)
        if _is_batched(algorithm, "manifold_batch", pair):
            found = algorithm.manifold_batch(_batch_of(pair), np.array([(1.0, 0.0), normal]))
            offsets, gaps = (each[1].tolist() for each in outputs.manifolds(found, 2))
            points = tuple(
                ManifoldPoint(Vec2(*offset) + pair.pose_a[:2], gap)
                for offset, gap in zip(offsets, gaps, strict=True)
                if gap < math.inf
            )
            batched = Manifold(normal, points) if points else None
            _verify_manifold("manifold_batch()", batched, pair, tolerance)

    search("manifold", algorithm, make, verify, cases, seed)


def _verify_manifold(call: str, found: Manifold | None, pair: Pair, tolerance: float) -> None:
    gap, normal = pair.separation()
    expected = manifold(*pair, normal, MARGIN)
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
        near = _distance_to(point.point, pair) <= abs(point.separation) + MARGIN
        require(near, f"{said} {point.point} is not where the shapes meet.")
    if len(expected.points) == 2 and expected.points[1].separation < least + 1e-6:
        span = abs(expected.points[0].point - expected.points[1].point)
        covered = abs(found.points[0].point - found.points[-1].point) >= span - 4 * tolerance
        require(covered, f"{said} Faces that lie flat need a point at each end, or they rock.")


class Flight(NamedTuple):
    start: Pair
    end_a: Pose
    end_b: Pose

    def arguments(self) -> tuple[Any, ...]:
        return (*self.start[:2], self.end_a, *self.start[2:], self.end_b)

    def at(self, fraction: float) -> Pair:
        pose_a, pose_b = (
            tuple(u + (v - u) * fraction for u, v in zip(*poses, strict=True))
            for poses in ((self.start.pose_a, self.end_a), (self.start.pose_b, self.end_b))
        )
        return self.start._replace(pose_a=pose_a, pose_b=pose_b)  # type: ignore[arg-type]

    def simpler(self) -> Iterator["Flight"]:
        still = self._replace(end_a=self.start.pose_a)
        straight = self._replace(end_b=(*self.end_b[:2], self.start.pose_b[2]))
        yield from (each for each in (still, straight) if each != self)

    def code(self) -> str:
        start = self.start.code().replace("pose_", "start_")
        return f"{start}\nend_a, end_b = {self.end_a}, {self.end_b}"


def check_toi(
    algorithm: Any,
    *,
    shapes: Kinds = None,
    tolerance: float = 5e-3,
    cases: int = 200,
    seed: int = 0,
) -> None:
    """An impact is the first touch, to within `tolerance` metres, however fast the shapes go."""
    __tracebackhide__ = True
    kinds = read_kinds(shapes)

    def make(random: Random, progress: float) -> Flight:
        pair = random_pair(random, progress, kinds, [0.3, 1.0, 3.0])
        reach, (x, y, _) = random.choice([0.5, 2, 30]), pair.pose_a
        beyond = (x + (x - pair.pose_b[0]) * reach, y + (y - pair.pose_b[1]) * reach, 0.0)
        end_a = random.choice([pair.pose_a, random_pose(random, pair.pose_a, 1.0)])
        return Flight(pair, end_a, random_pose(random, beyond, 2.0 + reach))

    def verify(algorithm: Any, flight: Flight) -> None:
        raw = algorithm.time_of_impact(*flight.arguments())
        found, expected = outputs.impact(raw), time_of_impact(*flight.arguments())
        said = f"It gave {found}, and the reference {expected}."
        if expected:
            # Being late, or missing, is forgiven only as long as the shapes barely graze.
            end = found.fraction if found else 1.0
            times = expected.fraction + (end - expected.fraction) * np.geomspace(1e-4, 1, 40)
            late = times.tolist() if end > expected.fraction + 1e-9 else []
            require(all(flight.at(time).separation()[0] > -tolerance for time in late), said)
        if found:
            _require_unit(raw.normal)
            pair = flight.at(found.fraction)
            gap = pair.separation()[0]
            require(gap < tolerance, f"{said} The shapes are still {gap:.4g} apart then.")
            require(_distance_to(found.point, pair) < 2 * tolerance, f"{said} The point is wrong.")
            parts = pair.overlap_along(found.normal) < 10 * tolerance
            require(parts, f"{said} The normal must point from A to B.")

    search("toi", algorithm, make, verify, cases, seed)
