"""Splits a concave outline into convex pieces.

A constrained Delaunay triangulation gives fat triangles; then, after Hertel and Mehlhorn, every
diagonal whose removal leaves a convex piece is removed. The result depends on the order, so
several orders are tried. Last, three pieces in a row are cut afresh wherever two would do. No
point is added or moved, and so the area is kept exactly.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import combinations
from reprlib import repr as brief
from typing import TYPE_CHECKING, TypeAlias

from ecsphys import maths
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.core import Point
from ecsphys.geometry.outlines.regions import as_points, cross, enclosed, polygons, rounding, where
from ecsphys.geometry.packed import MOST_VERTICES
from ecsphys.geometry.rings import SMALLEST
from ecsphys.geometry.shapes import Polygon
from ecsphys.geometry.vector import VecLike

if TYPE_CHECKING:
    import shapely
    from shapely.geometry.base import BaseGeometry

Edge: TypeAlias = tuple[Point, Point]
Ring: TypeAlias = list[Point]
Corner: TypeAlias = tuple[Point, Point, Point]


def decompose(points: Iterable[VecLike], holes: Iterable[Iterable[VecLike]] = ()) -> list[Polygon]:
    """Few convex polygons that cover an outline, less its holes, and do not overlap.

    An outline may have either winding, and may touch itself but not cross itself.

    >>> [piece.area for piece in decompose([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])]
    [1.5, 1.5]
    """
    import shapely

    outline = as_points(points, "The outline")
    area = whole = enclosed(outline, "The outline")
    if not isinstance(holes, Iterable):
        raise InvalidTypeError(f"holes must be a list of outlines, not {brief(holes)}.")
    if gaps := _gaps(holes, whole, rounding(outline)):
        area = whole.difference(shapely.union_all(gaps))
    pieces = [piece for part in polygons(area) for piece in convex_pieces(part)]
    if not pieces:
        raise InvalidValueError("The outline encloses no area that its holes do not take.")
    return pieces


def _gaps(
    holes: Iterable[Iterable[VecLike]], whole: BaseGeometry, noise: float
) -> list[BaseGeometry]:
    import shapely

    shapely.prepare(whole)
    gaps = []
    for number, hole in enumerate(holes):
        gaps.append(gap := enclosed(as_points(hole, f"Hole {number}"), f"Hole {number}"))
        if not whole.covers(gap):
            outside = gap.difference(whole)
            if outside.area > noise * outside.length:
                place = where(outside.representative_point().coords[0])
                raise InvalidValueError(f"Hole {number} reaches outside the outline, at {place}.")
    return gaps


def convex_pieces(area: shapely.Polygon) -> list[Polygon]:
    """Split a valid shapely polygon."""
    import shapely

    noise = 1e-3 * rounding(shapely.get_coordinates(area))
    mesh = shapely.constrained_delaunay_triangles(area.normalize().simplify(noise))
    corners = shapely.get_coordinates(mesh).reshape(-1, 4, 2)[:, :3]
    clockwise = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) < 0
    corners[clockwise] = corners[clockwise, ::-1]
    triangles = [[(x, y) for x, y in triangle] for triangle in corners.tolist()]
    attempts = (_merge(triangles, order, noise) for order in _orders(triangles))
    best = min(attempts, key=lambda rings: (len(rings), -min(map(_roundness, rings), default=0)))
    best = _recut(best, noise)
    # A piece thinner than a shape may be is left over from rounding, where an outline touches.
    return [Polygon(ring) for ring in best if _area(ring) > (SMALLEST + noise) * _length(ring)]


def _edges(ring: Ring) -> Iterator[Edge]:
    return zip(ring, [*ring[1:], ring[0]], strict=True)


def _turn(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _area(ring: Ring) -> float:
    return math.fsum(_turn(ring[0], a, b) for a, b in _edges(ring)) / 2


def _length(ring: Ring) -> float:
    return math.fsum(maths.dist(a, b) for a, b in _edges(ring))


def _roundness(ring: Ring) -> float:
    return _area(ring) / maths.pow(_length(ring), 2)


def _orders(triangles: list[Ring]) -> Iterator[list[Edge]]:
    """Orders in which to try removing the diagonals."""
    roundness = {edge: _roundness(triangle) for triangle in triangles for edge in _edges(triangle)}
    diagonals = sorted(edge for edge in roundness if edge[0] < edge[1] and edge[::-1] in roundness)
    walls = [edge for edge in roundness if edge[::-1] not in roundness]
    after = dict(walls)
    dents = {b for a, b in walls if _turn(a, b, after[b]) < 0}
    yield sorted(diagonals, key=lambda edge: -maths.dist(*edge))
    yield sorted(diagonals, key=lambda edge: min(roundness[edge], roundness[edge[::-1]]))
    # A diagonal between two dents can cure both, so it is the last to go.
    yield sorted(diagonals, key=lambda edge: (len(dents.intersection(edge)), -maths.dist(*edge)))
    yield sorted(diagonals, key=lambda edge: (len(dents.intersection(edge)), maths.dist(*edge)))


def _merge(triangles: list[Ring], diagonals: list[Edge], noise: float) -> list[Ring]:
    rings = dict(enumerate(triangles))
    owner = {edge: index for index, ring in rings.items() for edge in _edges(ring)}
    for a, b in diagonals:
        keep, drop = owner[a, b], owner[b, a]
        if keep == drop or len(rings[keep]) + len(rings[drop]) - 2 > MOST_VERTICES:
            continue
        # `left` runs from b round to a, and `right` from a round to b.
        left, right = _starting_at(rings[keep], b), _starting_at(rings[drop], a)
        if _convex(left[-2], a, right[1], noise) and _convex(right[-2], b, left[1], noise):
            rings[keep] = left + right[1:-1]
            owner.update(dict.fromkeys(_edges(rings.pop(drop)), keep))
    return list(rings.values())


def _recut(pieces: list[Ring], noise: float) -> list[Ring]:
    rings = dict(enumerate(pieces))
    owner = {edge: index for index, ring in rings.items() for edge in _edges(ring)}
    pending = list(rings)
    while pending:
        if (middle := pending.pop()) not in rings:
            continue
        shared = [(a, b) for a, b in _edges(rings[middle]) if (b, a) in owner]
        dents = {
            (a, b): _seam_dents(rings[middle], rings[owner[b, a]], a, b, noise) for a, b in shared
        }
        for pair in combinations(shared, 2):
            # The hub of a cog has hundreds of neighbours, and joining the rings takes long.
            apart = len({*pair[0], *pair[1]}) == 4
            if apart and not _one_cut_may_cure(dents[pair[0]] + dents[pair[1]], noise):
                continue
            ring, sides = rings[middle], [owner[b, a] for a, b in pair]
            if len(ring) + sum(len(rings[side]) - 2 for side in sides) > MOST_VERTICES:
                continue
            for (a, b), side in zip(pair, sides, strict=True):
                ring = _starting_at(ring, b) + _starting_at(rings[side], a)[1:-1]
            if len(set(ring)) == len(ring) and (halves := _halves(ring, noise)):
                for index in (middle, *sides):
                    for edge in _edges(rings.pop(index)):
                        del owner[edge]
                for index, half in zip(sides, halves, strict=True):
                    rings[index] = half
                    owner.update(dict.fromkeys(_edges(half), index))
                pending += sides
                break
    return list(rings.values())


def _seam_dents(one: Ring, other: Ring, a: Point, b: Point, noise: float) -> list[Corner]:
    """Those that two pieces would have, if the edge from a to b were not between them."""
    left, right = _starting_at(one, b), _starting_at(other, a)
    corners = (left[-2], a, right[1]), (right[-2], b, left[1])
    return [corner for corner in corners if not _convex(*corner, noise)]


def _one_cut_may_cure(dents: list[Corner], noise: float) -> bool:
    return len(dents) < 2 or (len(dents) == 2 and _cut_cures(dents[0], dents[1], noise))


def _cut_cures(one: Corner, other: Corner, noise: float) -> bool:
    """Whether a cut between two corners leaves all four of their halves convex."""
    return all(
        _convex(before, corner, far, noise) and _convex(far, corner, after, noise)
        for (before, corner, after), (_, far, _) in ((one, other), (other, one))
    )


def _halves(ring: Ring, noise: float) -> tuple[Ring, Ring] | None:
    """The roundest two convex pieces that a single cut makes of a ring."""
    dents = _dents(ring, noise)
    if not 1 <= len(dents) <= 2:
        return None
    ring = _starting_at(ring, dents[0])
    ends = [ring.index(dents[1])] if len(dents) == 2 else range(len(ring))
    dent = ring[-1], ring[0], ring[1]
    cuts = [
        (ring[: i + 1], ring[i:] + ring[:1])
        for i in ends
        if 2 <= i <= len(ring) - 2 and _cut_cures(dent, (ring[i - 1], ring[i], ring[i + 1]), noise)
    ]
    return max(cuts, key=lambda cut: min(map(_roundness, cut)), default=None)


def _dents(ring: Ring, noise: float) -> Ring:
    return [
        ring[i - 1] for i, c in enumerate(ring) if not _convex(ring[i - 2], ring[i - 1], c, noise)
    ]


def _starting_at(ring: Ring, point: Point) -> Ring:
    start = ring.index(point)
    return ring[start:] + ring[:start]


def _convex(a: Point, b: Point, c: Point, noise: float) -> bool:
    """Whether the corner at `b` turns left, or goes straight on to within rounding."""
    turn, span = _turn(a, b, c), maths.dist(a, c)
    straight = span > max(maths.dist(a, b), maths.dist(b, c))
    return turn > 0 or (straight and -turn <= span * min(noise, 1e-9 * span))
