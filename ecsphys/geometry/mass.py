"""Exact mass properties.

A shape is cut into pieces whose integrals are known: a fan of triangles, a sector for the arc, and
for the rounding a rectangle on each edge and a sector at each corner.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from ecsphys import maths
from ecsphys.geometry.core import Arc, Core, Point, edges
from ecsphys.geometry.vector import Vec2


class MassProperties(NamedTuple):
    """A mass, its centre, and the moment of inertia about that centre."""

    mass: float
    centroid: Vec2
    inertia: float


Piece: TypeAlias = tuple[float, float, float, float]
"""At unit density: mass, the centroid's x and y, and inertia about the centroid."""


def combine(pieces: Iterable[Piece]) -> Piece:
    """Join pieces by the parallel axis theorem, in a form that is precise far from the origin."""
    mass = x = y = inertia = 0.0
    for added, px, py, own in pieces:
        if added > 0.0:
            share = added / (mass + added)
            dx, dy = px - x, py - y
            inertia += own + mass * share * (dx * dx + dy * dy)
            mass += added
            x += share * dx
            y += share * dy
    return mass, x, y, inertia


def measure(core: Core) -> Piece:
    """A core at unit density. A bare segment is a thin rod, with mass by the metre."""
    if is_thin(core):
        (ax, ay), (bx, by) = core.vertices
        length = maths.hypot(bx - ax, by - ay)
        return length, (ax + bx) / 2, (ay + by) / 2, length * length * length / 12
    return combine(_pieces(core))


def is_thin(core: Core) -> bool:
    """Whether a core is a bare segment, with no area."""
    return len(core.vertices) == 2 and core.radius == 0.0 and core.arc is None


def _pieces(core: Core) -> Iterator[Piece]:
    vertices, radius, arc = core
    if arc:
        # The straight edges of these shapes all run through the arc's centre.
        yield _sector(arc)
        return
    for i in range(2, len(vertices)):
        yield _triangle(vertices[0], vertices[i - 1], vertices[i])
    if radius == 0.0:
        return
    for (ax, ay), (bx, by) in edges(vertices):
        if length := maths.hypot(bx - ax, by - ay):
            area, out = length * radius, radius / length
            x, y = (ax + bx + out * (by - ay)) / 2, (ay + by + out * (ax - bx)) / 2
            yield area, x, y, area * (length * length + radius * radius) / 12
    for vertex, start, turn in core.corners():
        if turn > 0.0:
            x, y = radius * maths.cos(start + turn / 2), radius * maths.sin(start + turn / 2)
            yield _sector(Arc(vertex, (x, y), (-y, x), turn / 2))


def _triangle(a: Point, b: Point, c: Point) -> Piece:
    ux, uy, vx, vy = b[0] - a[0], b[1] - a[1], c[0] - a[0], c[1] - a[1]
    area = (ux * vy - uy * vx) / 2
    spread = ux * ux + uy * uy + vx * vx + vy * vy - ux * vx - uy * vy
    return area, a[0] + (ux + vx) / 3, a[1] + (uy + vy) / 3, area * spread / 18


def _sector(arc: Arc) -> Piece:
    """A sector of the unit disc, stretched along the arc's two axes."""
    (x, y), (ux, uy), (vx, vy), spread = arc
    area = spread * (ux * vy - uy * vx)
    sinc = maths.sin(spread) / spread if spread < math.pi else 0.0
    out, skew = 2 * sinc / 3, sinc * maths.cos(spread)
    along, across = (1 + skew) / 4 - out * out, (1 - skew) / 4
    inertia = area * (along * (ux * ux + uy * uy) + across * (vx * vx + vy * vy))
    return area, x + out * ux, y + out * uy, inertia
