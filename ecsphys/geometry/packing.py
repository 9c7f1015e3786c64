"""Writing cores as `Geometry` records."""

import math
from functools import cache, lru_cache
from struct import Struct

from ecsphys import maths
from ecsphys.geometry.core import ORIGIN, Core, Point, edges
from ecsphys.geometry.mass import measure
from ecsphys.geometry.packed import ARC, CIRCLE, LINK, POLYGON


@cache
def _layout(vertices: int) -> Struct:
    return Struct(f"=2i7d{4 * vertices}d")


def pack(core: Core, neighbours: tuple[Point, Point] | None = None) -> bytes:
    """The record of a core. A chain's link also names the points before and after it."""
    vertices, radius, arc = core
    mass, x, y, inertia = measure(core)
    numbers: list[float] = []
    for a, b in edges(vertices):
        along_x, along_y = _direction(a, b)
        numbers += (*a, along_y, -along_x)
    if arc:
        kind, sag = ARC, arc.reach / 200
        numbers += (*arc.centre, *arc.axis, *arc.side, maths.cos(arc.spread), 0.0)
        ring = tuple(core.outline(sag))
    else:
        kind, sag, ring = (CIRCLE if len(vertices) == 1 else POLYGON), 0.0, vertices
    if neighbours:
        kind = LINK
        numbers += (
            *_direction(vertices[0], neighbours[0]),
            *_direction(vertices[1], neighbours[1]),
        )
    reach = sag + max([maths.hypot(px - x, py - y) for px, py in ring])
    thickness = radius + (_clearance(ring, x, y) if len(ring) > 2 else 0.0)
    header = (kind, len(vertices), radius, x, y, mass, inertia, thickness, reach)
    return _layout(len(numbers) // 4).pack(*header, *numbers)


# Games make circles and boxes by the thousand, each as a new object, and mostly of a few sizes.
@lru_cache(maxsize=1024)
def pack_circle(radius: float, centre: Point) -> tuple[bytes, ...]:
    """The parts of a circle, by the short way."""
    area = math.pi * radius * radius
    header = (CIRCLE, 1, radius, *centre, area, area * radius * radius / 2, radius, 0.0)
    return (_layout(1).pack(*header, *centre, *ORIGIN),)


@lru_cache(maxsize=1024)
def pack_box(width: float, height: float, centre: Point) -> tuple[bytes, ...]:
    """The parts of a sharp, upright box, by the short way."""
    x, y = centre
    left, right, low, high = x - width / 2, x + width / 2, y - height / 2, y + height / 2
    area, reach = width * height, maths.hypot(width, height) / 2
    header = (POLYGON, 4, 0.0, x, y, area, area * reach * reach / 3, min(width, height) / 2, reach)
    ring = (left, low, 0, -1, right, low, 1, 0, right, high, 0, 1, left, high, -1, 0)
    return (_layout(4).pack(*header, *ring),)


def _direction(a: Point, b: Point) -> Point:
    length = maths.dist(a, b) or 1.0
    return (b[0] - a[0]) / length, (b[1] - a[1]) / length


def _clearance(ring: tuple[Point, ...], x: float, y: float) -> float:
    """The distance from a point inside a ring to its nearest edge."""
    return min(
        abs((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / (maths.hypot(bx - ax, by - ay) or 1.0)
        for (ax, ay), (bx, by) in edges(ring)
    )
