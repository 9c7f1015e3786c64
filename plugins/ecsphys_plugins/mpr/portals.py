"""The loops of Minkowski portal refinement.

Two shapes overlap if their difference, A - B, holds the origin. Cast a ray from a point inside it
towards the origin, and find the edge where the ray leaves: a portal of two support points on either
side of the ray is pushed outwards until it lies on the surface.

That edge is a way out, but not always the shortest. So the ray is cast again from the origin, along
the edge's normal until that stops changing, and in a few other directions.
"""

import math
from typing import NamedTuple

from ecsphys import Vec2
from ecsphys.compiled import Array, compiled

TOLERANCE = 1e-8
MOST_ROUNDS = 40
DIRECTIONS = 6
TURN = Vec2(0.5, math.sqrt(0.75))  # the cosine and sine of a sixth of a circle
INWARD = 0.8  # a ray with a greater cosine to the point inside finds no short way out. Empirical.
ORIGIN = Vec2(0.0, 0.0)


class Convex(NamedTuple):
    vertices: Array[Vec2]
    start: int
    end: int
    radius: float

    def farthest(self, direction: Vec2) -> Vec2:
        best, most = self.start, -math.inf
        for index in range(self.start, self.end):
            reach = self.vertices[index].dot(direction)
            best, most = index if reach > most else best, max(most, reach)
        return self.vertices[best] + direction * self.radius

    def middle(self) -> Vec2:
        total = ORIGIN
        for index in range(self.start, self.end):
            total += self.vertices[index]
        return total / (self.end - self.start)


def _unit(v: Vec2) -> Vec2:
    length = math.sqrt(v.dot(v))
    return v * (1.0 / length) if length > 0.0 else Vec2(1.0, 0.0)


def _support(a: Convex, b: Convex, direction: Vec2) -> Vec2:
    return a.farthest(direction) - b.farthest(-direction)


def _leave(a: Convex, b: Convex, start: Vec2, ray: Vec2) -> tuple[float, Vec2]:
    """The normal where a ray leaves, and the depth along it: zero or less proves them apart."""
    normal = ray
    # Until the portal has both ends, the start stands in for the missing one.
    left = right = start
    has_left = has_right = False
    for _ in range(MOST_ROUNDS):
        point = _support(a, b, normal)
        depth, side = point.dot(normal), ray.cross(point - start)
        on_surface = has_left and has_right and (point - left).dot(normal) < TOLERANCE
        if depth <= 0.0 or on_surface or abs(side) < TOLERANCE:
            return depth, normal
        if side > 0.0:
            left, has_left = point, True
        else:
            right, has_right = point, True
        normal = _unit((right - left).perpendicular())
    return _support(a, b, normal).dot(normal), normal


def _descend(a: Convex, b: Convex, depth: float, normal: Vec2) -> tuple[float, Vec2]:
    """Cast along each normal that is found, until the depth stops falling."""
    for _ in range(MOST_ROUNDS):
        shorter, along = _leave(a, b, ORIGIN, normal)
        if shorter > depth - TOLERANCE:
            break
        depth, normal = shorter, along
    return depth, normal


def _penetration(a: Convex, b: Convex) -> tuple[float, Vec2]:
    inside = a.middle() - b.middle()
    least, best = _leave(a, b, inside, _unit(-inside))
    least, best = _descend(a, b, least, best) if least > 0.0 else (least, best)
    # While only their rounding overlaps, there is just one way out that is shortest nearby.
    ray = best
    for _ in range(DIRECTIONS - 1 if least > a.radius + b.radius else 0):
        ray = ray * TURN.x + ray.perpendicular() * TURN.y
        # Along any normal the depth is at least that of the point inside.
        if inside.dot(ray) < least + INWARD * inside.length:
            depth, normal = _leave(a, b, ORIGIN, ray)
            if normal.dot(best) < 1.0 - TOLERANCE:
                depth, normal = _descend(a, b, depth, normal)
            if depth < least - TOLERANCE:
                least, best = depth, normal
    return least, best


@compiled
def penetrations(
    vertices: Array[Vec2],
    starts: Array[Array[int]],
    counts: Array[Array[int]],
    radii: Array[Array[float]],
    depths: Array[float],
    normals: Array[Vec2],
) -> None:
    for pair in range(len(starts)):
        start, count, radius = starts[pair], counts[pair], radii[pair]
        a = Convex(vertices, start[0], start[0] + count[0], radius[0])
        b = Convex(vertices, start[1], start[1] + count[1], radius[1])
        depth, normals[pair] = _penetration(a, b)
        depths[pair] = depth if depth > TOLERANCE else 0.0
