"""Merges a map's solid tiles and objects into a few smooth outlines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ecsphys.geometry.base import Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.outlines.decomposition import convex_pieces
from ecsphys.geometry.outlines.regions import polygons
from ecsphys.tiled.cells import FLIP_DIAGONAL, FLIP_X, FLIP_Y
from ecsphys.tiled.files import MapError
from ecsphys.tiled.footprints import has_extent, object_footprint, tile_footprint
from ecsphys.tiled.layers import Layer, ObjectLayer, TileLayer
from ecsphys.tiled.objects import MapObject
from ecsphys.tiled.records import Record, inside
from ecsphys.tiled.tiles import Tile

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

    from ecsphys.tiled.model import Map

# Merging happens on a grid of this many pixels, which closes gaps left by rounding.
_GRID = 1 / 256


class Surface(NamedTuple):
    """What a tile is made of. Tiles merge only with others of the same surface."""

    kind: str
    one_way: bool
    sensor: bool
    friction: float
    restitution: float


@dataclass(frozen=True)
class Terrain:
    """The shapes, in the world, of everything that has one surface."""

    surface: Surface
    shapes: tuple[Shape, ...]


def build_terrain(
    level: Map, solid: Collection[str] | None = None, skip: Collection[int] = ()
) -> list[Terrain]:
    """The static shapes of a map, without the objects whose ids are in `skip`."""
    for name in solid or ():
        if not any(layer.name == name for layer in (*level.layers, *level.groups)):
            level.layer(name)
    found: dict[Surface, list[BaseGeometry]] = defaultdict(list)
    for layer in level.layers:
        with inside(f"{level.path.name}: layer {layer.name!r}"):
            rules = _Rules(layer, solid)
            if isinstance(layer, TileLayer):
                _add_tiles(found, level, layer, rules)
            elif isinstance(layer, ObjectLayer):
                _add_objects(found, [x for x in layer.objects if x.id not in skip], rules)
    merged = (
        Terrain(surface, tuple(_merge(parts, surface, level.pixels_per_metre)))
        for surface, parts in found.items()
    )
    return [terrain for terrain in merged if terrain.shapes]


class _Rules:
    """Decides, from custom properties, what on a layer collides and how."""

    def __init__(self, layer: Layer, solid: Collection[str] | None) -> None:
        family = [layer]
        while group := family[-1].group:
            family.append(group)
        self.inherited: dict[str, Any] = {}
        for member in reversed(family):
            self.inherited |= member.properties
        if solid is not None:
            self.inherited["solid"] = any(member.name in solid for member in family)
        elif layer.parallax != (1, 1):
            self.inherited.setdefault("solid", False)
        self.kind = layer.kind
        self.enabled = _record(self.inherited).flag("solid", True)

    def surface(self, thing: Tile | MapObject, tile: Tile | None) -> tuple[Surface, bool] | None:
        """The surface and whether to trace it, or None for scenery."""
        shared = tile.tileset.properties if tile else {}
        given = _record(self.inherited | shared | thing.properties)
        one_way, sensor, trace = given.flag("one_way"), given.flag("sensor"), given.flag("trace")
        implied = one_way or sensor or trace or bool(tile and tile.shapes)
        if not (self.enabled and given.flag("solid", implied)):
            return None
        friction, restitution = given.number("friction", 0.6), given.number("restitution", 0)
        if min(friction, restitution) < 0:
            raise MapError(f"friction {friction} or restitution {restitution} is negative.")
        return Surface(thing.kind or self.kind, one_way, sensor, friction, restitution), trace


def _record(properties: Mapping[str, Any]) -> Record:
    return Record({name: value for name, value in properties.items() if value != ""})


def _add_objects(
    found: dict[Surface, list[BaseGeometry]], objects: list[MapObject], rules: _Rules
) -> None:
    for item in filter(has_extent, objects):
        with inside(item):
            decided = rules.surface(item, item.tile)
        if decided:
            found[decided[0]].append(object_footprint(item, decided[1]))


def _add_tiles(
    found: dict[Surface, list[BaseGeometry]], level: Map, layer: TileLayer, rules: _Rules
) -> None:
    blocks: dict[Surface, list[np.ndarray]] = defaultdict(list)
    order = np.argsort(layer.gids, kind="stable")
    gids, starts = np.unique(layer.gids[order], return_index=True)
    for gid, rows in zip(gids.tolist(), np.split(order, starts[1:]), strict=False):
        tile = level.tile(gid)
        with inside(f"tile {tile.id} of {tile.tileset.name!r}"):
            decided = rules.surface(tile, tile)
        if decided is None or not (tile.size.x and tile.size.y):
            continue
        surface, trace = decided
        footprint = tile_footprint(tile, trace)
        if footprint.equals(footprint.envelope) and footprint.bounds == (
            *(-tile.size / 2),
            *(tile.size / 2),
        ):
            centers, half = layer.centers[rows], layer.sizes[rows] / 2
            blocks[surface].append(np.hstack((centers - half, centers + half)))
        else:
            found[surface].extend(_stamped(footprint, tile, layer, row) for row in rows)
    for surface, boxes in blocks.items():
        found[surface].extend(_runs(np.concatenate(boxes), _GRID / level.pixels_per_metre))


def _stamped(footprint: BaseGeometry, tile: Tile, layer: TileLayer, row: int) -> BaseGeometry:
    import shapely

    flips = layer.flips[row]
    mirror = (-1 if flips & FLIP_X else 1, -1 if flips & FLIP_Y else 1)

    def place(points: np.ndarray) -> np.ndarray:
        points = points / tile.size
        if flips & FLIP_DIAGONAL:
            # Tiled swaps x with its own y, which points down.
            points = -points[:, ::-1]
        placed: np.ndarray = points * mirror * layer.sizes[row] + layer.centers[row]
        return placed

    return shapely.transform(footprint, place)


def _runs(boxes: np.ndarray, noise: float) -> list[BaseGeometry]:
    """Join boxes side by side: a union costs by the piece, and most of a map is plain blocks."""
    import shapely

    left, bottom, right, top = boxes[np.lexsort((boxes[:, 0], boxes[:, 3], boxes[:, 1]))].T
    joined = (np.abs(left[1:] - right[:-1]) < noise) & (np.diff(bottom) == 0) & (np.diff(top) == 0)
    first, last = np.r_[True, ~joined], np.r_[~joined, True]
    return list(shapely.box(left[first], bottom[first], right[last], top[first]))


def _merge(parts: list[BaseGeometry], surface: Surface, pixels_per_metre: float) -> Iterator[Shape]:
    import shapely

    pieces = shapely.get_parts(shapely.get_parts(np.array(parts, dtype=object)))
    pieces = shapely.transform(pieces, lambda points: points * pixels_per_metre)
    thin = shapely.get_dimensions(pieces) < 2
    area = shapely.union_all(pieces[~thin], grid_size=_GRID)
    lines = shapely.line_merge(shapely.union_all(pieces[thin], grid_size=_GRID))
    area, wires = (
        shapely.transform(
            merged.normalize().simplify(4 * _GRID), lambda points: points / pixels_per_metre
        )
        for merged in (area, lines)
    )
    yield from (Chain(line.coords) for line in shapely.get_parts(wires) if line.length)
    for island in polygons(shapely.orient_polygons(area)):
        if surface.sensor:
            # A chain is hollow, and would not notice what is inside it.
            yield from convex_pieces(island)
            continue
        for ring in (island.exterior, *island.interiors):
            yield from _tops(list(ring.coords)) if surface.one_way else [Chain(ring.coords)]


def _tops(ring: list[tuple[float, ...]]) -> Iterator[Chain]:
    """The stretches of a closed ring that face up. The solid is on the left of each link."""
    links = list(pairwise(ring))
    start = next(i for i, (a, b) in enumerate(links) if b[0] >= a[0])
    for upward, run in groupby(links[start:] + links[:start], lambda link: link[1][0] < link[0][0]):
        if upward:
            stretch = list(run)
            yield Chain([stretch[0][0], *(end for _, end in stretch)])
