"""Makes a `TileMap` of a tile layer, so that a game can edit it and find paths over it."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ecsphys.components.tiles.palette import MOST_CELLS
from ecsphys.components.tiles.tile import FLIP_BITS
from ecsphys.components.tiles.tile import Tile as MapTile
from ecsphys.components.tiles.tile_map import tile_map_of
from ecsphys.components.transform import Transform
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.vector import Vec2
from ecsphys.tiled.files import MapError
from ecsphys.tiled.footprints import tile_shapes
from ecsphys.tiled.layers import TileLayer
from ecsphys.tiled.pictures import Pictures
from ecsphys.tiled.records import Record, inside
from ecsphys.tiled.terrain import Rules
from ecsphys.tiled.tiles import Tile, ids_of, placement_of

if TYPE_CHECKING:
    from ecsphys.tiled.model import Map


def editable_layers(level: Map, names: str | Iterable[str]) -> list[TileLayer]:
    chosen = [level.layer(name) for name in ([names] if isinstance(names, str) else names)]
    for layer in chosen:
        if not isinstance(layer, TileLayer):
            raise InvalidValueError(f"Only tile layers are editable, and {layer.name!r} is none.")
    return [layer for layer in level.layers if isinstance(layer, TileLayer) and layer in chosen]


def layer_recipe(pictures: Pictures, layer: TileLayer, solid: Collection[str] | None) -> list[Any]:
    """The components of a layer's entity. Its keys are gids, of every tile that the map has."""
    level = pictures.level
    with inside(f"{level.path.name}: layer {layer.name!r}"):
        (left, top), (right, bottom) = extent_of(level)
        tiles = _palette(pictures, layer, Rules(layer, solid))
    codes = np.zeros((bottom - top, right - left), np.uint32)
    places = np.searchsorted(list(tiles), layer.gids) + 1
    codes[layer.cells[:, 1] - top, layer.cells[:, 0] - left] = places << FLIP_BITS | layer.flips
    corner = Vec2(left * level.tile_size.x, (level.rows - bottom) * level.tile_size.y)
    return [
        Transform(pictures.anchored(corner + layer.offset, layer)),
        tile_map_of(codes, tiles, False, level.tile_size, pictures.look(layer)),
        layer.name,
    ]


def extent_of(level: Map) -> tuple[list[int], list[int]]:
    """The map's grid, and all tiles beyond it. So every layer counts its cells alike."""
    filled = [layer.cells for layer in level.layers if isinstance(layer, TileLayer)]
    cells = np.concatenate([[(0, 0), (max(level.columns, 1) - 1, max(level.rows, 1) - 1)], *filled])
    low, high = cells.min(axis=0).tolist(), (cells.max(axis=0) + 1).tolist()
    width, height = high[0] - low[0], high[1] - low[1]
    if width * height > MOST_CELLS:
        raise MapError(
            f"The map's tiles span {width:,} by {height:,} cells, and an editable layer holds at "
            f"most {MOST_CELLS:,}."
        )
    return low, high


def _palette(pictures: Pictures, layer: TileLayer, rules: Rules) -> dict[int, MapTile]:
    level, used = pictures.level, set(np.unique(layer.gids).tolist())
    gids = {first + id for first, tileset in level.tilesets.items() for id in ids_of(tileset)}
    tiles = {}
    for gid in sorted(gids | used):
        try:
            tiles[gid] = _tile(pictures, level.tile(gid), rules)
        except (MapError, KeyError):
            # As in any layer, a tile's faults matter only if the layer has that tile.
            if gid in used:
                raise
    return tiles


def _tile(pictures: Pictures, tile: Tile, rules: Rules) -> MapTile:
    cell = pictures.level.tile_size
    if not (tile.size.x and tile.size.y):
        return MapTile()
    size, room, offset = placement_of(tile, cell)
    frames, fps = pictures.frames(tile)
    options: dict[str, Any] = {}
    with inside(f"tile {tile.id} of {tile.tileset.name!r}"):
        decided = rules.surface(tile, tile)
        if "cost" in tile.properties:
            options["cost"] = cost = Record(tile.properties).number("cost")
            if cost <= 0:
                raise MapError(f"cost must be positive, not {cost}.")
    if decided is not None:
        surface, trace = decided
        shapes = tile_shapes(tile, trace, Vec2(size.x / tile.size.x, size.y / tile.size.y))
        if shapes != []:
            options |= surface._asdict() | {"solid": True, "shape": shapes}
            options["tag"] = options.pop("kind") or None
    image = frames if tile.animation else frames[0]
    return MapTile(image, fps=fps, size=size, offset=offset + (room - size) / 2, **options)
