"""Merges a map's solid tiles and objects into a few smooth outlines."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ecsphys.components.tiles.tile import FLIP_DIAGONAL, FLIP_X, FLIP_Y
from ecsphys.geometry.base import Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.outlines.decomposition import convex_pieces
from ecsphys.geometry.outlines.regions import polygons
from ecsphys.geometry.vector import Vec2
from ecsphys.tiled.files import MapError
from ecsphys.tiled.footprints import (
    has_extent,
    is_block,
    is_round,
    object_footprint,
    tile_footprint,
    tile_shapes,
)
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


@dataclass
class _Found:
    """What has one surface."""

    footprints: list[BaseGeometry] = field(default_factory=list)
    """These are to be merged."""
    curves: list[Shape] = field(default_factory=list)


def build_terrain(
    level: Map,
    solid: Collection[str] | None = None,
    skip: Collection[int] = (),
    editable: Collection[Layer] = (),
) -> list[Terrain]:
    """A map's static shapes, without editable layers and the objects whose ids are in `skip`."""
    for name in solid or ():
        if not any(layer.name == name for layer in (*level.layers, *level.groups)):
            level.layer(name)
    found: dict[Surface, _Found] = defaultdict(_Found)
    for layer in level.layers:
        with inside(f"{level.path.name}: layer {layer.name!r}"):
            rules = Rules(layer, solid)
            if isinstance(layer, TileLayer) and layer not in editable:
                _add_tiles(found, level, layer, rules)
            elif isinstance(layer, ObjectLayer):
                _add_objects(found, [x for x in layer.objects if x.id not in skip], rules)
    merged = (
        Terrain(surface, (*_merge(each.footprints, surface, level.pixels_per_metre), *each.curves))
        for surface, each in found.items()
    )
    return [terrain for terrain in merged if terrain.shapes]


class Rules:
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


def _add_objects(found: dict[Surface, _Found], objects: list[MapObject], rules: Rules) -> None:
    for item in filter(has_extent, objects):
        with inside(item):
            decided = rules.surface(item, item.tile)
        if decided:
            found[decided[0]].footprints.append(object_footprint(item, decided[1]))


def _add_tiles(found: dict[Surface, _Found], level: Map, layer: TileLayer, rules: Rules) -> None:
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
        if is_round(tile):
            found[surface].curves += _curves(tile, layer, rows)
        elif is_block(footprint := tile_footprint(tile, trace), tile):
            centers, half = layer.centers[rows], layer.sizes[rows] / 2
            blocks[surface].append(np.hstack((centers - half, centers + half)))
        else:
            found[surface].footprints += _stamped(footprint, tile, layer, rows)
    for surface, boxes in blocks.items():
        found[surface].footprints += _runs(np.concatenate(boxes), _GRID / level.pixels_per_metre)


def _mirror(flips: np.ndarray) -> np.ndarray:
    return np.where(flips[..., None] & (FLIP_X, FLIP_Y), -1.0, 1.0)


def _curves(tile: Tile, layer: TileLayer, rows: np.ndarray) -> Iterator[Shape]:
    for flips in np.unique(layer.flips[rows]):
        alike = rows[layer.flips[rows] == flips]
        width, height = (_mirror(flips) * layer.sizes[alike[0]]).tolist()
        # Swapping a picture's axes is mirroring it, and then turning it by a quarter.
        width, height, angle = (
            (-height, width, math.pi / 2) if flips & FLIP_DIAGONAL else (width, height, 0.0)
        )
        shapes = tile_shapes(tile, False, Vec2(width / tile.size.x, height / tile.size.y)) or ()
        for centre in layer.centers[alike].tolist():
            yield from (shape.moved(centre, angle) for shape in shapes)


def _stamped(
    footprint: BaseGeometry, tile: Tile, layer: TileLayer, rows: np.ndarray
) -> list[BaseGeometry]:
    """A copy of a footprint in each of some cells."""
    import shapely

    cells = np.repeat(rows, shapely.get_num_coordinates(footprint))
    flips = layer.flips[cells]

    def place(points: np.ndarray) -> np.ndarray:
        points = points / tile.size
        # Tiled swaps x with its own y, which points down.
        points = np.where(flips[:, None] & FLIP_DIAGONAL, -points[:, ::-1], points)
        placed: np.ndarray = points * _mirror(flips) * layer.sizes[cells] + layer.centers[cells]
        return placed

    return list(shapely.transform(np.full(len(rows), footprint, object), place))


def _runs(boxes: np.ndarray, noise: float) -> list[BaseGeometry]:
    """Join boxes side by side: a union costs by the piece, and most of a map is plain blocks."""
    import shapely

    left, bottom, right, top = boxes[np.lexsort((boxes[:, 0], boxes[:, 3], boxes[:, 1]))].T
    joined = (np.abs(left[1:] - right[:-1]) < noise) & (np.diff(bottom) == 0) & (np.diff(top) == 0)
    first, last = np.r_[True, ~joined], np.r_[~joined, True]
    return list(shapely.box(left[first], bottom[first], right[last], top[first]))


def _merge(parts: list[BaseGeometry], surface: Surface, pixels_per_metre: float) -> Iterator[Shape]:
    import shapely

    def in_metres(merged: Any) -> Any:
        # One at a time, since simplifying outlines together takes the square of their number.
        tidy = shapely.simplify(merged, 4 * _GRID)
        return shapely.transform(tidy, lambda points: points / pixels_per_metre)

    def chains(lines: Any) -> list[Chain]:
        return [Chain(shapely.get_coordinates(x).tolist()) for x in in_metres(lines) if x.length]

    wholes = shapely.transform(np.array(parts, dtype=object), lambda p: p * pixels_per_metre)
    pieces = shapely.get_parts(shapely.get_parts(wholes))
    thin = shapely.get_dimensions(pieces) < 2
    wires = shapely.line_merge(shapely.union_all(pieces[thin], grid_size=_GRID))
    yield from chains(shapely.get_parts(wires.normalize()))
    if surface.one_way and not surface.sensor:
        yield from chains(shapely.get_parts(_tops(wholes)))
        return
    # This union takes each island on its own, on the grid that its pieces have been given.
    area = shapely.disjoint_subset_union_all(shapely.set_precision(pieces[~thin], _GRID))
    area = shapely.orient_polygons(shapely.set_precision(area, 0).normalize())
    islands = np.array(polygons(area), dtype=object)
    if surface.sensor:
        # A chain is hollow, and would not notice what is inside it.
        yield from (piece for island in in_metres(islands) for piece in convex_pieces(island))
    else:
        yield from chains(shapely.get_rings(islands))


def _tops(footprints: np.ndarray) -> BaseGeometry:
    """The sides that face up, joined end to end. A tile keeps its top even under another."""
    import shapely

    areas = [
        island
        for footprint in footprints
        for island in polygons(shapely.union_all(polygons(footprint), grid_size=_GRID))
    ]
    rings = shapely.get_rings(shapely.orient_polygons(np.array(areas, dtype=object)))
    points, ring_of = shapely.get_coordinates(rings, return_index=True)
    points = np.round(points / _GRID) * _GRID
    # The solid is on the left of each side.
    upward = (ring_of[1:] == ring_of[:-1]) & (points[1:, 0] < points[:-1, 0])
    sides = np.unique(np.stack((points[:-1], points[1:]), axis=1)[upward], axis=0)
    return shapely.line_merge(shapely.MultiLineString(list(sides)), directed=True)
