"""The one form behind every convex shape: a convex core, inflated by a radius.

A circle is a point with a radius and a capsule is two. One edge of a core may be an elliptical
arc, which gives ellipses, half-ellipses and slices. Mass, drawing and collision all use it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ecsphys import maths

Point: TypeAlias = tuple[float, float]

ORIGIN: Point = (0.0, 0.0)


class Arc(NamedTuple):
    """The points `centre + axis cos t + side sin t` for `t` within `spread` of zero."""

    centre: Point
    axis: Point
    side: Point
    spread: float

    def at(self, t: float) -> Point:
        (x, y), (ux, uy), (vx, vy), _ = self
        cos, sin = maths.cos_sin(t)
        return x + ux * cos + vx * sin, y + uy * cos + vy * sin

    @property
    def reach(self) -> float:
        """The longer semi-axis."""
        return max(maths.hypot(*self.axis), maths.hypot(*self.side))


class Core(NamedTuple):
    """Anticlockwise vertices. An arc replaces the edge from the last one to the first."""

    vertices: tuple[Point, ...]
    radius: float = 0.0
    arc: Arc | None = None

    def placed(self, offset: Point, angle: float) -> Core:
        """This core turned about the origin, then shifted."""
        if angle == 0.0 and offset == ORIGIN:
            return self
        arc = self.arc
        if arc:
            (centre,) = place([arc.centre], offset, angle)
            axis, side = place([arc.axis, arc.side], ORIGIN, angle)
            arc = Arc(centre, axis, side, arc.spread)
        return Core(place(self.vertices, offset, angle), self.radius, arc)

    def support(self, dx: float, dy: float) -> Point:
        """The point of the surface that is farthest along a unit direction."""
        if self.arc:
            _, (ux, uy), (vx, vy), spread = self.arc
            t = maths.atan2(vx * dx + vy * dy, ux * dx + uy * dy)
            if abs(t) <= spread:
                return self.arc.at(t)
        x, y = max(self.vertices, key=lambda p: p[0] * dx + p[1] * dy)
        return x + self.radius * dx, y + self.radius * dy

    def corners(self) -> Iterator[tuple[Point, float, float]]:
        """Each vertex, the angle of the normal that arrives there, and how far that turns."""
        if len(self.vertices) == 1:
            yield self.vertices[0], 0.0, math.tau
            return
        facing = [maths.atan2(ax - bx, by - ay) for (ax, ay), (bx, by) in edges(self.vertices)]
        for i, vertex in enumerate(self.vertices):
            # Rounding must not make a full turn of a nearly straight corner.
            turn = (facing[i] - facing[i - 1] + 1.0) % math.tau - 1.0
            yield vertex, facing[i - 1], max(turn, 0.0)

    def outline(self, tolerance: float) -> list[Point]:
        """Points of the surface whose chords stay within `tolerance` of it."""
        if self.arc:
            spread = self.arc.spread
            count = _chords(self.arc.reach, 2 * spread, tolerance)
            curve = [self.arc.at(spread * (2 * i / count - 1)) for i in range(1, count)]
            return [*self.vertices, *curve]
        radius = self.radius
        if radius == 0.0:
            return list(self.vertices)
        points = []
        for (x, y), start, turn in self.corners():
            count = _chords(radius, turn, tolerance)
            for i in range(count + (len(self.vertices) > 1)):
                angle = start + turn * i / count
                points.append((x + radius * maths.cos(angle), y + radius * maths.sin(angle)))
        return points


def place(points: Iterable[Point], offset: Point, angle: float) -> tuple[Point, ...]:
    """Turn points about the origin, then shift them."""
    ox, oy = offset
    cos, sin = maths.cos_sin(angle)
    return tuple([(ox + (cos * x - sin * y), oy + (sin * x + cos * y)) for x, y in points])


def edges(ring: Sequence[Point]) -> Iterator[tuple[Point, Point]]:
    """Each point of a closed ring with the next."""
    return zip(ring, (*ring[1:], ring[0]), strict=True)


def _chords(radius: float, turn: float, tolerance: float) -> int:
    """How many chords follow an arc: each spans at most 45 degrees and sags within tolerance."""
    step = min(math.sqrt(8.0 * max(tolerance / radius, 1e-9)), math.pi / 4)
    return max(1, math.ceil(turn / step - 1e-9))
