"""Convex outlines as lists of points: cutting and measuring them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import ecsphys as ep

Point = tuple[float, float]


class Moments(NamedTuple):
    area: float
    centroid: ep.Vec2
    inertia: float
    """The second moment of the area about its centroid."""


@lru_cache(maxsize=4096)
def outline_of(shape: ep.ConvexShape) -> tuple[ep.Vec2, ...]:
    """A polygon with the shape's own area, anticlockwise."""
    points = shape.outline(0.005 * sqrt(shape.area))
    area, centroid, _ = moments(points)
    scale = sqrt(shape.area / area)
    if scale < 1.0 + 1e-9:
        return points
    return tuple(centroid + (point - centroid) * scale for point in points)


def edges(points: Sequence[Point]) -> Iterator[tuple[Point, Point]]:
    return zip(points, (*points[1:], *points[:1]), strict=True)


def left_of(points: Sequence[Point], start: Point, end: Point) -> Sequence[Point]:
    """The part of a convex outline to the left of a line (Sutherland and Hodgman's clip)."""
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    heights = [dx * (v - y) - dy * (u - x) for u, v in points]
    if min(heights, default=0.0) >= 0.0:
        return points
    kept = []
    for index, (point, height) in enumerate(zip(points, heights, strict=True)):
        (u, v), before = points[index - 1], heights[index - 1]
        if before * height < 0.0:
            share = before / (before - height)
            kept.append((u + (point[0] - u) * share, v + (point[1] - v) * share))
        if height >= 0.0:
            kept.append(point)
    return kept


def moments(points: Sequence[Point]) -> Moments:
    # Summed about a corner, so that an outline far from the origin loses no digits.
    x, y = points[0] if points else (0.0, 0.0)
    area = first_x = first_y = second = 0.0
    for (ax, ay), (bx, by) in edges([(u - x, v - y) for u, v in points]):
        triangle = 0.5 * (ax * by - ay * bx)
        area += triangle
        first_x += triangle * (ax + bx) / 3
        first_y += triangle * (ay + by) / 3
        second += triangle * (ax * ax + ax * bx + bx * bx + ay * ay + ay * by + by * by) / 6
    if area <= 0.0:
        return Moments(0.0, ep.Vec2(x, y), 0.0)
    centroid = ep.Vec2(first_x / area, first_y / area)
    return Moments(area, ep.Vec2(x, y) + centroid, second - area * centroid.dot(centroid))


def width_across(fixtures: Sequence[ep.Fixture], angle: float, direction: ep.Vec2) -> float:
    """How wide some fixtures of a body at `angle` look from a direction."""
    boxes = [fixture.shape.bounds((0, 0, angle - direction.angle)) for fixture in fixtures]
    return max(box.high.y for box in boxes) - min(box.low.y for box in boxes) if boxes else 0.0
