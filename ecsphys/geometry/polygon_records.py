"""The record of a plain polygon, checked and measured in one kernel.

`rings` and `packing` define the result, and this gives the same bits. It declines whatever is
wrong, or near enough to wrong that they might tidy it, and leaves that to them.
"""

from collections.abc import Sequence
from functools import cache
from struct import Struct
from struct import error as StructError
from typing import Any

from ecsphys.geometry.core import Point
from ecsphys.geometry.packed import MOST_VERTICES, POLYGON, Geometry, Vertex
from ecsphys.jit import Row, Vec, atomic_kernel, cross, inner, length, loader
from ecsphys.jit.rows import offset_of, size_of

_FARTHEST = 1e15  # as `checks.LARGEST`, which the cache of kernels does not follow
_CLEAR = 1e-8  # ten times the least size of a shape
_HEADER, _CELL = offset_of(Geometry, "vertices"), size_of(Vertex)


class Draft(Row):
    """Unlike a `Geometry` that is passed as bytes, it may be written to."""

    record: Geometry


def record_of(numbers: Sequence[float]) -> tuple[bytes] | None:
    """The record of a sharp polygon through the points (x, y, x, y, ...), or None.

    A program that only makes shapes never has to load the kernels.
    """
    count = len(numbers) >> 1
    if not (3 <= count <= MOST_VERTICES and loader.is_loaded()):
        return None
    draft: Any = Draft.__new__(Draft)
    points, whole = _layouts(count)
    try:
        points.pack_into(draft, 0, *numbers)
    except StructError:  # An int that is too large for a float.
        return None
    return whole.unpack_from(draft) if fill_polygon(draft, count) else None


def corners_of(record: bytes) -> tuple[Point, ...]:
    numbers = _layouts((len(record) - _HEADER) // _CELL)[0].unpack(record)
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


@cache
def _layouts(count: int) -> tuple[Struct, Struct]:
    """A record's points alone, and all of it as bytes."""
    return Struct(f"={_HEADER}x" + "2d16x" * count), Struct(f"{_HEADER + count * _CELL}s")


@atomic_kernel
def fill_polygon(draft: Draft, count: int) -> bool:
    """Put the points in anticlockwise order, and work out the rest. False if in doubt."""
    record = draft.record
    ring = record.vertices
    for i in range(count):
        if not (abs(ring[i].point.x) <= _FARTHEST and abs(ring[i].point.y) <= _FARTHEST):
            return False
    record.kind, record.count = POLYGON, count
    first = ring[0].point
    clearly = _margin(record)
    if clearly == 0.0:
        return False
    if cross(ring[1].point - first, ring[2].point - first) < 0.0:
        for i in range(1, (count + 1) // 2):
            ring[i].point, ring[count - i].point = ring[count - i].point, ring[i].point
    for i in range(count):
        a, b, c = ring[i].point, ring[(i + 1) % count].point, ring[(i + 2) % count].point
        side = length(b - a)
        if not (side > _CLEAR and cross(b - a, c - a) > clearly * length(c - a)):
            return False
        # It winds just once if it sweeps round its first corner by less than half a turn.
        if 0 < i < count - 1 and not (
            cross(a - first, b - first) > 0.0 and cross(ring[1].point - first, b - first) > 0.0
        ):
            return False
        ring[i].normal = Vec((b.y - a.y) / side, -((b.x - a.x) / side))
    _weigh(record)
    _span(record)
    return True


@inner
def _margin(record: Geometry) -> float:
    """A distance well beyond the rounding errors of the points, or 0 if they are on one line."""
    first = farthest = record.vertices[0].point
    size = width = 0.0
    for i in range(record.count):
        if length(first - record.vertices[i].point) > size:
            farthest = record.vertices[i].point
            size = length(first - farthest)
    margin = _CLEAR + 1e-11 * size + 1e-14 * max(abs(first.x), abs(first.y))
    for i in range(record.count):
        width = max(width, abs(cross(record.vertices[i].point - first, farthest - first)))
    return margin if width > margin * size else 0.0


@inner
def _weigh(record: Geometry) -> None:
    """As `mass.combine` does, over a fan of triangles."""
    a = record.vertices[0].point
    mass = x = y = inertia = 0.0
    for i in range(2, record.count):
        u, v = record.vertices[i - 1].point - a, record.vertices[i].point - a
        area = cross(u, v) / 2.0
        spread = u.x * u.x + u.y * u.y + v.x * v.x + v.y * v.y - u.x * v.x - u.y * v.y
        share = area / (mass + area)
        dx, dy = a.x + (u.x + v.x) / 3.0 - x, a.y + (u.y + v.y) / 3.0 - y
        inertia += area * spread / 18.0 + mass * share * (dx * dx + dy * dy)
        mass += area
        x += share * dx
        y += share * dy
    record.area, record.centroid, record.inertia = mass, Vec(x, y), inertia


@inner
def _span(record: Geometry) -> None:
    centre, nearest, reach = record.centroid, 4.0 * _FARTHEST, 0.0
    for i in range(record.count):
        a, b = record.vertices[i].point, record.vertices[(i + 1) % record.count].point
        nearest = min(nearest, abs(cross(b - a, centre - a)) / length(b - a))
        reach = max(reach, length(a - centre))
    record.min_extent, record.max_extent = nearest, reach
