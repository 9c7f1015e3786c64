"""A chunk's collision shapes, found by looking no farther than two cells beyond it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecsphys.components.filters import EVERYTHING
from ecsphys.components.tiles.grid import SIDE, Codes
from ecsphys.components.tiles.links import UNIT, Corner, Edge, Link, chains, in_metres, without
from ecsphys.components.tiles.tile import (
    FLIP_BITS,
    FLIP_DIAGONAL,
    FLIP_X,
    FLIP_Y,
    FLIPS,
    Tile,
    collides,
    placement,
)
from ecsphys.geometry.base import Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.core import Point
from ecsphys.geometry.outlines.decomposition import convex_pieces
from ecsphys.geometry.outlines.regions import polygons
from ecsphys.geometry.shapes import Box, Capsule, Circle, Polygon, RegularPolygon, Segment
from ecsphys.geometry.vector import Vec2

# A ghost vertex comes from the next cell's links, and those depend on the cell beyond.
APRON = 2

_SQUARE = ((0, 0), (UNIT, 0), (UNIT, UNIT), (0, UNIT))
# Towards each neighbour, with y up.
_SIDES = ((0, -1), (1, 0), (0, 1), (-1, 0))
_MOST_CACHED = 1 << 14


class Form(NamedTuple):
    """How a flipped tile collides, from its cell's bottom left corner."""

    surface: int
    """The place in the palette of the first tile that is made of the same."""
    family: int
    """Tiles join only those of their own family, which stop the same bodies."""
    edges: tuple[Edge, ...] = ()
    loose: tuple[Shape, ...] = ()
    """What cannot be merged, in metres: curves, lines, sensors and whatever overhangs the cell."""
    fills: bool = False


class Outliner:
    """Knows the forms of one palette. Forms are numbered, and 0 stands for no collider."""

    def __init__(self, palette: Sequence[Tile], cell: Vec2) -> None:
        self._palette, self._cell = palette, cell
        self._forms = [Form(0, 0)]
        self._numbers = {self._forms[0]: 0}
        self._of_code = np.full(len(palette) << FLIP_BITS, -1, np.int32)
        self._exposed: dict[tuple[int, ...], list[Edge]] = {}
        self._surfaces: dict[object, int] = {}
        self._families: dict[object, int] = {}
        for place, tile in enumerate(palette):
            if collides(tile):
                self._surfaces.setdefault(_surface(tile), place)
                self._families.setdefault(_family(tile), place)

    def forms(self, codes: Codes) -> NDArray[np.int32]:
        """The number of each cell's form. Tiles that only look different have the same."""
        numbers = self._of_code[codes]
        if numbers.min(initial=0) >= 0:
            return numbers
        for code in np.unique(codes[numbers < 0]).tolist():
            form = self._form(self._palette[code >> FLIP_BITS], code & FLIPS)
            if form not in self._numbers:
                self._forms.append(form)
                self._numbers[form] = len(self._forms) - 1
            self._of_code[code] = self._numbers[form]
        return self._of_code[codes]

    def shapes(self, codes: Codes) -> dict[int, list[Shape]]:
        """Each surface's shapes, from the bottom left corner of a chunk given with its apron."""
        numbers = self.forms(codes)[::-1]
        found: dict[int, list[Shape]] = defaultdict(list)
        if not numbers[APRON:-APRON, APRON:-APRON].any():
            return found
        links: dict[int, list[Link]] = defaultdict(list)
        sensors: dict[int, list[Corner]] = defaultdict(list)
        width, height = self._cell
        for x, y, around in self._neighbourhoods(numbers):
            form, own = self._forms[around[0]], 0 <= x < SIDE and 0 <= y < SIDE
            surface, left, bottom = form.surface if own else -1, x * UNIT, y * UNIT
            links[form.family] += [
                Link((left + ax, bottom + ay), (left + bx, bottom + by), surface)
                for (ax, ay), (bx, by) in self._exposed_edges(around)
            ]
            if own and form.loose:
                found[surface] += [shape.moved((x * width, y * height)) for shape in form.loose]
            elif own and not form.edges:
                sensors[surface].append((x, y))
        for family in sorted(links):
            for surface, chain in chains(links[family], self._cell):
                found[surface].append(chain)
        for surface, cells in sensors.items():
            found[surface] += _boxes(cells, self._cell)
        return found

    def _neighbourhoods(self, numbers: NDArray[np.int32]) -> Iterator[tuple[int, int, Any]]:
        """Each cell that may have links: x, y, and the forms of it and its four neighbours."""
        size = len(numbers)
        around = np.stack(
            [numbers[1 + y : size - 1 + y, 1 + x : size - 1 + x] for x, y in ((0, 0), *_SIDES)], -1
        )
        blocks = np.array([form.fills and bool(form.edges) for form in self._forms])
        buried = blocks[around[..., 0]] & (around == around[..., :1]).all(axis=-1)
        ys, xs = np.nonzero((around[..., 0] != 0) & ~buried)
        forms = map(tuple, around[ys, xs].tolist())
        return zip((xs - 1).tolist(), (ys - 1).tolist(), forms, strict=True)

    def _exposed_edges(self, around: tuple[int, ...]) -> list[Edge]:
        if around not in self._exposed:
            if len(self._exposed) == _MOST_CACHED:
                self._exposed.clear()
            form, *neighbours = (self._forms[number] for number in around)
            edges = list(form.edges)
            for (x, y), other in zip(_SIDES, neighbours, strict=True):
                for (ax, ay), (bx, by) in other.edges if other.family == form.family else ():
                    cover = (bx + x * UNIT, by + y * UNIT), (ax + x * UNIT, ay + y * UNIT)
                    edges = [part for edge in edges for part in without(edge, cover)]
            self._exposed[around] = edges
        return self._exposed[around]

    def _form(self, tile: Tile, flips: int) -> Form:
        if not collides(tile):
            return self._forms[0]
        outlines, loose = _flipped(tile, flips, self._cell)
        rings = _united(outlines, self._cell, tile.sensor)
        form = Form(self._surfaces[_surface(tile)], self._families[_family(tile)])
        fills = not loose and len(rings) == 1 and set(rings[0]) == set(_SQUARE)
        if tile.sensor:
            # A chain is hollow, and would not notice what is inside it.
            filled = [Polygon(in_metres(ring, self._cell)) for ring in rings]
            return form._replace(fills=True) if fills else form._replace(loose=(*loose, *filled))
        edges = [edge for ring in rings for edge in zip(ring, ring[1:] + ring[:1], strict=True)]
        if tile.one_way:
            # With no undersides, stacked tiles have nothing to cancel each other's tops.
            edges, fills = [(a, b) for a, b in edges if b[0] < a[0]], False
        if not all(0 <= value <= UNIT for edge in edges for value in (*edge[0], *edge[1])):
            joined = chains([Link(*edge, 0) for edge in edges], self._cell)
            edges, loose = [], loose + [chain for _, chain in joined]
        if not (edges or loose):
            return self._forms[0]
        return form._replace(edges=tuple(edges), loose=tuple(loose), fills=fills)


def _family(tile: Tile) -> object:
    return tile.one_way, tile.sensor, tile.filter or EVERYTHING


def _surface(tile: Tile) -> object:
    return _family(tile), tile.friction, tile.restitution, tile.tag


def _flipped(tile: Tile, flips: int, cell: Vec2) -> tuple[list[list[Point]], list[Shape]]:
    """A tile's shapes in its cell: the outlines of those with straight sides, and the others."""
    centre, size = placement(tile, flips, cell)
    width, height = tile.size or cell

    def place(point: Vec2) -> Point:
        x, y = point
        if flips & FLIP_DIAGONAL:
            # The axes of a picture are swapped, and its y points down.
            x, y = -y * size.x / height, -x * size.y / width
        return centre.x + (-x if flips & FLIP_X else x), centre.y + (-y if flips & FLIP_Y else y)

    given = tile.shape or Box(width, height)
    rings: list[list[Point]] = []
    loose: list[Shape] = []
    for shape in (given,) if isinstance(given, Shape) else given:
        points = [place(point) for point in shape.outline(min(size) / 200)]
        if _has_straight_sides(shape):
            rings.append(points)
        elif not flips:
            loose.append(shape.moved(centre))
        elif isinstance(shape, Circle):
            loose.append(Circle(shape.radius, offset=place(shape.offset)))
        elif isinstance(shape, Capsule):
            loose.append(Capsule(place(shape.a), place(shape.b), shape.radius))
        else:
            loose.append(Chain(points) if isinstance(shape, Chain | Segment) else Polygon(points))
    return rings, loose


def _has_straight_sides(shape: Shape) -> bool:
    if isinstance(shape, Chain):
        return shape.loop
    rounded = isinstance(shape, Box | Polygon) and shape.radius
    return isinstance(shape, Box | Polygon | RegularPolygon) and not rounded


def _united(rings: list[list[Point]], cell: Vec2, convex: bool) -> list[list[Corner]]:
    """The outlines, on the grid, of all that some rings enclose; or those of its convex pieces."""
    snapped = [[(round(x / cell.x * UNIT), round(y / cell.y * UNIT)) for x, y in r] for r in rings]
    if not snapped or [set(ring) for ring in snapped] == [set(_SQUARE)]:
        return [list(_SQUARE)] * len(snapped)
    import shapely

    parts = [part for ring in snapped for part in polygons(shapely.Polygon(ring).buffer(0))]
    whole = shapely.union_all(parts, grid_size=1).normalize().simplify(0)
    islands = polygons(shapely.orient_polygons(whole))
    outlines: list[Any]
    if convex:
        outlines = [piece.outline() for island in islands for piece in convex_pieces(island)]
    else:
        outlines = [
            ring.coords[:-1] for each in islands for ring in (each.exterior, *each.interiors)
        ]
    return [[(round(x), round(y)) for x, y in outline] for outline in outlines]


def _boxes(cells: Sequence[Corner], size: Vec2) -> Iterator[Box]:
    """A few boxes that cover cells, which come row by row: each as wide as can be, then as high."""
    left = set(cells)
    for x, y in cells:
        if (x, y) in left:
            width = height = 1
            while (x + width, y) in left:
                width += 1
            while all((x + step, y + height) in left for step in range(width)):
                height += 1
            left.difference_update(product(range(x, x + width), range(y, y + height)))
            centre = (x + width / 2) * size.x, (y + height / 2) * size.y
            yield Box(width * size.x, height * size.y, offset=centre)
