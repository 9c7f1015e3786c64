"""A whole map, in metres with y up."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecsphys.errors import InvalidValueError, NotFoundError, unknown_name
from ecsphys.geometry.vector import Vec2
from ecsphys.tiled.editable import editable_layers
from ecsphys.tiled.layers import Group, Layer, ObjectLayer, TileLayer
from ecsphys.tiled.objects import MapObject
from ecsphys.tiled.pictures import Pictures
from ecsphys.tiled.records import Color
from ecsphys.tiled.spawning import Prefab, spawn
from ecsphys.tiled.tiles import Tile, Tileset

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.world.world import World


@dataclass(eq=False)
class Map:
    """A Tiled map, as `load_map` returns it. Its bottom left corner is the world's origin."""

    path: Path
    kind: str
    """Its class in Tiled."""
    properties: dict[str, Any]
    columns: int
    rows: int
    infinite: bool
    pixels_per_metre: float
    tile_size: Vec2
    background: Color | None
    parallax_origin: Vec2
    """With the camera centred here, parallax shifts no layer."""
    tilesets: dict[int, Tileset] = field(default_factory=dict, repr=False)
    """By the number of their first tile."""
    layers: tuple[Layer, ...] = field(default=(), repr=False)
    """Every tile, object and image layer from back to front, taken out of their groups."""
    groups: tuple[Group, ...] = field(default=(), repr=False)

    @cached_property
    def objects(self) -> tuple[MapObject, ...]:
        """The objects of every layer."""
        layers = (layer for layer in self.layers if isinstance(layer, ObjectLayer))
        return tuple(item for layer in layers for item in layer.objects)

    @cached_property
    def bounds(self) -> tuple[Vec2, Vec2]:
        """The lowest and highest corner: of the grid, or of an infinite map's tiles."""
        filled = [x for x in self.layers if isinstance(x, TileLayer) and len(x.gids)]
        if not (self.infinite and filled):
            return Vec2(0, 0), Vec2(self.columns * self.tile_size.x, self.rows * self.tile_size.y)
        lows = [(x.centers - x.sizes / 2).min(axis=0).tolist() for x in filled]
        highs = [(x.centers + x.sizes / 2).max(axis=0).tolist() for x in filled]
        return Vec2(*map(min, zip(*lows, strict=True))), Vec2(*map(max, zip(*highs, strict=True)))

    def spawn(
        self,
        world: World,
        prefabs: Mapping[str, Prefab] | None = None,
        *,
        solid: Iterable[str] | None = None,
        editable: Iterable[str] = (),
    ) -> list[Entity]:
        """Add the map's terrain to a world, and an entity for each object that has a prefab.

        `prefabs` maps a class to a function that takes the object and returns its components.
        `solid` names the layers or groups that collide; by default the map's custom properties
        and collision shapes decide. Each tile layer that `editable` names becomes an entity with a
        `TileMap`, tagged with that name. Returns the new entities.
        """
        pictures, layers = Pictures(self, self.path.name), editable_layers(self, editable)
        return spawn(pictures, world, {} if prefabs is None else prefabs, solid, layers)

    def tile(self, gid: int) -> Tile:
        """The tile with a map-wide number."""
        first = max((first for first in self.tilesets if first <= gid), default=None)
        if first is None:
            raise NotFoundError(f"No tileset of {self.path.name} holds tile number {gid}.")
        return self.tilesets[first][int(gid) - first]

    def layer(self, name: str) -> Layer:
        """The one layer or group with this name."""
        layers = (*self.layers, *self.groups)
        found = [layer for layer in layers if layer.name == name]
        if not found:
            raise unknown_name("layer", name, {layer.name for layer in layers})
        if len(found) > 1:
            raise InvalidValueError(f"{len(found)} layers are named {name!r}; look in `layers`.")
        return found[0]

    def object(self, key: str | int) -> MapObject:
        """The object with this id, which is what an object property holds, or this name."""
        if not isinstance(key, str):
            if key not in self._by_id:
                raise NotFoundError(f"{self.path.name} has no object with the id {key!r}.")
            return self._by_id[key]
        found = [item for item in self.objects if item.name == key]
        if not found:
            raise unknown_name("object", key, {item.name for item in self.objects} - {""})
        if len(found) > 1:
            raise InvalidValueError(f"{len(found)} objects are named {key!r}; look in `objects`.")
        return found[0]

    @cached_property
    def _by_id(self) -> dict[int, MapObject]:
        return {item.id: item for item in self.objects}
