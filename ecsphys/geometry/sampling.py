"""Turning a support function into a polygon.

The point of a convex shape that lies farthest beyond a chord is its support along the chord's
normal, so one call measures a chord's error exactly. The worst chord is split until all are close.
"""

import heapq
import math
from collections.abc import Callable

import numpy as np

from ecsphys import checks, maths
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.core import Point, edges
from ecsphys.geometry.packed import MOST_VERTICES
from ecsphys.geometry.rings import SMALLEST, convex_ring
from ecsphys.geometry.vector import Vec2, VecLike

TOLERANCE = 1e-4
# The share of its size by which a support function may be wrong, as when it searches numerically.
_NOISE = 1e-6
_MOST_SAMPLES = 1024


def sample(support: Callable[[Vec2], VecLike], name: str) -> tuple[Point, ...]:
    """The corners of a polygon just inside the shape that `support` describes."""
    asked: dict[Vec2, Point] = {}

    def ask(x: float, y: float) -> Point:
        direction = Vec2(x, y).normalized()
        label = f"The result of {name}.support(({direction.x:.3g}, {direction.y:.3g}))"
        asked[direction] = point = checks.pair(support(direction), label)
        return point

    compass = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
    start = [ask(x, y) for x, y in compass]
    # The polygon of a wrong function can look complete, so some directions only cross-examine it.
    for i in range(64):
        ask(*Vec2(1, 0).rotated((i + 0.5) * math.tau / 64))
    size = max(maths.dist(start[0], point) for point in start)
    tolerance = min(TOLERANCE, size / 1000)
    chords: list[tuple[float, Point, Point, Point]] = []

    def add_chord(a: Point, b: Point) -> None:
        if (length := maths.dist(a, b)) >= SMALLEST:
            nx, ny = (b[1] - a[1]) / length, (a[0] - b[0]) / length
            peak = ask(nx, ny)
            heapq.heappush(chords, ((a[0] - peak[0]) * nx + (a[1] - peak[1]) * ny, a, b, peak))

    for a, b in edges(start):
        add_chord(a, b)
    while chords and len(chords) < _MOST_SAMPLES:
        # Halving can take twice the vertices needed. If they do not fit, go finer and then thin.
        if -chords[0][0] <= (tolerance if len(chords) <= MOST_VERTICES else tolerance / 10):
            break
        _, a, b, peak = heapq.heappop(chords)
        add_chord(a, peak)
        add_chord(peak, b)
    _check_extreme(asked, _NOISE * size + SMALLEST, name)
    corners = np.array([chord[1] for chord in chords] or start)
    x, y = (corners - corners.mean(axis=0)).T
    ring = [(px, py) for px, py in corners[np.argsort(maths.atan2(y, x))].tolist()]
    fine, allowed = ring, 0.9 * tolerance
    while len(ring) > MOST_VERTICES:
        ring = _thinned(fine, allowed)
        allowed *= max(1.1, len(ring) / MOST_VERTICES)
    try:
        return convex_ring(ring, dent=4 * _NOISE)
    except InvalidValueError:
        raise InvalidValueError(
            f"{name}.support describes a shape with no area; use a Segment for a line."
        ) from None


def _thinned(ring: list[Point], allowed: float) -> list[Point]:
    """Make each chord of a convex ring as long as it can be, skipping nothing beyond `allowed`."""
    closed = [Vec2(*point) for point in (*ring, ring[0])]
    kept = [0]
    for end in range(2, len(closed)):
        start = closed[kept[-1]]
        chord = closed[end] - start
        skipped = closed[kept[-1] + 1 : end]
        if not (span := chord.length) or any(
            chord.cross(start - p) > allowed * span for p in skipped
        ):
            kept.append(end - 1)
    return [ring[i] for i in kept]


def _check_extreme(asked: dict[Vec2, Point], allowance: float, name: str) -> None:
    """Refuse a function that knows of a farther point than the one it gave."""
    directions, points = np.array(list(asked)), np.array(list(asked.values()))
    x, y = (points - points[0]).T
    heights = directions[:, :1] * x + directions[:, 1:] * y
    shortfall = heights.max(axis=1) - heights.diagonal()
    worst = int(shortfall.argmax())
    if shortfall[worst] > allowance:
        direction, given, farther = (
            f"({x:.4g}, {y:.4g})"
            for x, y in (directions[worst], points[worst], points[heights[worst].argmax()])
        )
        raise InvalidValueError(
            f"{name}.support does not describe a convex shape: along {direction} it gave {given}, "
            f"but its point {farther} is farther. Return the point with the largest dot product "
            "with the direction, or use ecsphys.decompose(points) for a concave outline."
        )
