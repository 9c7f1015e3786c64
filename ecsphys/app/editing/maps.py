"""Changes the tiles and the images of a map that a scene shows, and leaves the rest in play."""

from __future__ import annotations

from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ecsphys.app.map_looks import MapLooks
from ecsphys.components.collider import Collider
from ecsphys.components.tiles.tile import FLIP_DIAGONAL, FLIP_X, FLIP_Y
from ecsphys.components.tiles.tile_map import TileMap
from ecsphys.render.tiles import FixedLayerView
from ecsphys.tiled.editable import editable_layers, extent_of
from ecsphys.tiled.layers import ImageLayer, TileLayer
from ecsphys.tiled.reader import load_map
from ecsphys.tiled.spawning import Placed
from ecsphys.tiled.terrain import Terrain, build_terrain
from ecsphys.tiled.tiles import ids_of

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene
    from ecsphys.tiled.model import Map


def files_of(level: Map) -> set[Path]:
    """Its own, and its images."""
    images = [layer.image for layer in level.layers if isinstance(layer, ImageLayer)]
    for tileset in level.tilesets.values():
        images += (
            [tileset.image] if tileset.image else [tileset[id].image for id in ids_of(tileset)]
        )
    return {level.path.resolve(), *(each.path.resolve() for each in images if each and each.path)}


def repaint(scene: Scene, looks: MapLooks) -> bool:
    """Read a map again. Returns False, with the world untouched, if more than its tiles differ."""
    old = looks.level
    new = load_map(old.path, pixels_per_metre=old.pixels_per_metre)
    if _all_but_tiles(old) != _all_but_tiles(new):
        return False
    editable = [layer.name for layer in looks.editable]
    layers = [pair for pair in zip(old.layers, new.layers, strict=True) if _differ(*pair)]
    if looks.spawned is None:
        # Its world came from a save, which does not say what was made from the map.
        if layers:
            return False
    elif not _rebuild(looks, new, editable, layers):
        return False
    looks.show_instead(new)
    shown = [each for each in scene._tiles if isinstance(each, FixedLayerView)]
    shown = [each for each in shown if each.source == old.path]
    for before, after in zip(shown, cycle(looks.fixed_layers())):
        after.shift(before.offset)
        scene._tiles[scene._tiles.index(before)] = after
    return True


def _rebuild(looks: MapLooks, new: Map, editable: list[str], layers: list[Any]) -> bool:
    spawned = looks.spawned or []

    def terrain_of(level: Map) -> list[Terrain]:
        return build_terrain(level, looks.solid, looks.placed, editable_layers(level, editable))

    before, after = terrain_of(looks.level), {each.surface: each for each in terrain_of(new)}
    # A map spawns its terrain first, and then its editable layers.
    grounds, grids = spawned[: len(before)], spawned[len(before) :][: len(editable)]
    if after.keys() != {each.surface for each in before} or not all(
        each.alive and Placed not in each and kind in each
        for kind, entities in ((Collider, grounds), (TileMap, grids))
        for each in entities
    ):
        return False
    for entity, terrain in zip(grounds, before, strict=True):
        if (shapes := after[terrain.surface].shapes) != terrain.shapes:
            collider = entity[Collider]
            fixtures = collider.fixtures
            for shape in shapes:
                collider.add(shape)
            for fixture in fixtures:
                collider.remove(fixture)
    for entity, layer in zip(grids, looks.editable, strict=True):
        for was, now in layers:
            if was is layer:
                _write_differences(entity[TileMap], was, now, extent_of(new)[0])
    return True


def _write_differences(grid: TileMap, was: TileLayer, now: TileLayer, corner: list[int]) -> None:
    """What the game has done to the other cells stays."""
    old, new = (
        {
            tuple(cell): (gid, flips)
            for cell, gid, flips in zip(
                (each.cells - corner).tolist(), each.gids.tolist(), each.flips.tolist(), strict=True
            )
        }
        for each in (was, now)
    )
    for cell in sorted(old.keys() | new.keys()):
        if old.get(cell) != new.get(cell):
            grid[cell], flips = new.get(cell, (0, 0))
            if flips:
                x, y, diagonal = (bool(flips & bit) for bit in (FLIP_X, FLIP_Y, FLIP_DIAGONAL))
                grid.flip(cell, x=x, y=y, diagonal=diagonal)


def _differ(old: Any, new: Any) -> bool:
    names = ("cells", "gids", "flips") if isinstance(old, TileLayer) else ()
    return not all(np.array_equal(getattr(old, name), getattr(new, name)) for name in names)


def _all_but_tiles(level: Map) -> str:
    """What prefabs and the scene's function may have read."""
    objects = [
        (item, item.points, item.tile, item.text, item.layer and item.layer.id)
        for item in level.objects
    ]
    return repr((level, extent_of(level), level.tilesets, level.layers, level.groups, objects))
