"""The check of the time of impact."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ecsphys.algorithms import outputs
from ecsphys.algorithms.protocols import Floats, Pose, ShapeSweeps
from ecsphys.collision.pairwise import (
    Impact,
    time_of_impact,
)
from ecsphys.geometry.vector import Vec2
from ecsphys.testing.batches import check_in_bulk
from ecsphys.testing.samples import Pair, random_pair, random_pose, read_kinds
from ecsphys.testing.search import require, search
from ecsphys.testing.shapes import Kinds, distance_to, is_batched, require_unit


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
        *place, angle = random_pose(random, beyond, 2.0 + reach)
        # Angles do not wrap.
        return Flight(pair, end_a, (place[0], place[1], angle + random.choice([0, 0, 0, 6, -6])))

    def verify(algorithm: Any, flight: Flight) -> None:
        raw = algorithm.time_of_impact(*flight.arguments())
        if found := outputs.impact(raw):
            require_unit(raw.normal)
        _verify_impact("It", found, flight, tolerance)
        if is_batched(algorithm, "toi", flight.start):
            fraction, x, y, *normal = answer(algorithm, [flight])[0].tolist()
            found = Impact(fraction, Vec2(x, y), Vec2(*normal)) if fraction < math.inf else None
            _verify_impact("time_of_impact_batch()", found, flight, tolerance)

    def answer(algorithm: Any, flights: list[Flight]) -> Floats:
        found = algorithm.time_of_impact_batch(ShapeSweeps.of(each.arguments() for each in flights))
        fractions, points, normals = outputs.impacts(found, len(flights))
        return np.column_stack([fractions, points * (fractions < math.inf)[:, None], normals])

    flights = search("toi", algorithm, make, verify, cases, seed)
    check_in_bulk(
        "toi", algorithm, [f for f in flights if not f.start.has_arc()], answer, tolerance
    )


def _verify_impact(call: str, found: Impact | None, flight: Flight, tolerance: float) -> None:
    expected = time_of_impact(*flight.arguments())
    said = f"{call} gave {found}, and the reference {expected}."
    if expected:
        # Being late, or missing, is forgiven only as long as the shapes barely graze.
        end = found.fraction if found else 1.0
        times = expected.fraction + (end - expected.fraction) * np.geomspace(1e-4, 1, 40)
        late = times.tolist() if end > expected.fraction + 1e-9 else []
        require(all(flight.at(time).separation()[0] > -tolerance for time in late), said)
    if found:
        pair = flight.at(found.fraction)
        gap = pair.separation()[0]
        require(gap < tolerance, f"{said} The shapes are still {gap:.4g} apart then.")
        require(distance_to(found.point, pair) < 2 * tolerance, f"{said} The point is wrong.")
        parts = pair.overlap_along(found.normal) < 10 * tolerance
        require(parts, f"{said} The normal must point from A to B.")
