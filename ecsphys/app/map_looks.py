"""Gives a Tiled map its looks.

Objects, image layers and editable tile layers become entities, so they are saved with the world.
The other tile layers never change, so they are drawn straight from the map.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import numpy as np

from ecsphys.app.images import Recipe
from ecsphys.components.appearance import Animation, Sprite, Text
from ecsphys.components.tiles.tile import Tile as MapTile
from ecsphys.components.tiles.tile import frames_of
from ecsphys.components.tiles.tile_map import TileMap, checked_look
from ecsphys.components.transform import Transform
from ecsphys.errors import EcsphysWarning, NotFoundError
from ecsphys.geometry.vector import Vec2
from ecsphys.render.drawables import DRAWABLES
from ecsphys.render.tiles import Cells, FixedLayerView
from ecsphys.tiled.editable import editable_layers
from ecsphys.tiled.layers import ImageLayer, Layer, ObjectLayer, TileLayer
from ecsphys.tiled.omissions import omissions
from ecsphys.tiled.pictures import Pictures, fractions
from ecsphys.tiled.spawning import Placed, spawn
from ecsphys.tiled.tiles import Tile, ids_of

if TYPE_CHECKING:
    from PIL.Image import Image

    from ecsphys.app.assets import Assets
    from ecsphys.ecs.entity import Entity
    from ecsphys.tiled.model import Map
    from ecsphys.tiled.objects import MapObject
    from ecsphys.tiled.tiles import Image as MapImage
    from ecsphys.world.world import World

# Separates objects within one Tiled layer, where the order of spawning does not.
_SUBLAYER = 1e-6


class _AssetPictures(Pictures):
    """Adds each image to the assets as it is named."""

    def __init__(self, level: Map, prefix: str, assets: Assets) -> None:
        super().__init__(level, prefix)
        self._assets = assets
        self._added: set[Tile] = set()
        self._contents: dict[MapImage, Hashable] = {}

    def name(self, tile: Tile) -> str:
        name = super().name(tile)
        if tile not in self._added:
            self._added.add(tile)
            key = tile.image and (self._content(tile.image), tile.region)
            self._assets.add(name, Recipe(key, lambda: _tile_image(tile)))
        return name

    def layer_name(self, layer: ImageLayer) -> str:
        name = f"{self.prefix}:layer {self.level.layers.index(layer)}"
        if layer.image is not None:
            self._assets.add(name, Recipe(self._content(layer.image), layer.image.load))
        return name

    def _content(self, image: MapImage) -> Hashable:
        """Equal for equal pixels, so that a restarted level decodes and uploads nothing again."""
        if image not in self._contents:
            self._contents[image] = image
            if image.path is not None and image.path.is_file():
                with suppress(OSError), image.path.open("rb") as file:
                    self._contents[image] = file_digest(file, "sha1").digest(), image.transparent
        return self._contents[image]

    def add_all(self, whole_tilesets: bool) -> None:
        """Add what the entities of a saved world may show."""
        tiles = [item.tile for item in self.level.objects if item.tile is not None]
        for tileset in self.level.tilesets.values() if whole_tilesets else ():
            tiles += map(tileset.__getitem__, ids_of(tileset))
        for tile in tiles:
            self.name(tile)
            self.frames(tile)
        for layer in self.level.layers:
            if isinstance(layer, ImageLayer):
                self.layer_name(layer)


class MapLooks:
    """Names a map's images among the assets, and makes what draws them."""

    def __init__(self, level: Map, assets: Assets) -> None:
        self.level, self._assets = level, assets
        self._pictures = _AssetPictures(level, _prefix(level.path, assets.folder), assets)
        self._pictures.add_all(whole_tilesets=False)
        self.editable: list[TileLayer] = []
        # What `--watch` needs, to change the map in place.
        self.spawned: list[Entity] | None = None
        self.placed: set[int] = set()
        self.solid: list[str] | None = None
        for message in omissions(level, lambda family: self._font(family) is not None):
            warnings.warn(message, EcsphysWarning, stacklevel=3)

    def spawn(
        self,
        world: World,
        prefabs: Mapping[str, Any],
        *,
        solid: Iterable[str] | None = None,
        editable: Iterable[str] = (),
    ) -> None:
        """Spawn the map, with its scenery, and with the looks that its objects have in Tiled."""
        self.editable = editable_layers(self.level, editable)
        self.solid = None if solid is None else [solid] if isinstance(solid, str) else list(solid)
        self.spawned = spawn(self._pictures, world, prefabs, self.solid, self.editable)
        placed = {entity[Placed].id: entity for entity in self.spawned if Placed in entity}
        self.placed = set(placed)
        for layer in self.level.layers:
            if layer.visible and isinstance(layer, ImageLayer):
                self._spawn_image(world, layer)
            elif layer.visible and isinstance(layer, ObjectLayer):
                self._apply_to_objects(world, layer, placed)

    def resume(self, world: World | None, editable: Iterable[str] = (), **_: Any) -> None:
        """Supply the images for a world in which the map was spawned before it was saved."""
        self.editable = editable_layers(self.level, editable)
        if world is None:
            return
        self.editable += [
            layer
            for layer in self.level.layers
            if isinstance(layer, TileLayer) and world.query(TileMap, layer.name)
        ]
        self._pictures.add_all(whole_tilesets=bool(self.editable))
        # The map may have moved since, and release 1 named images by the map's file alone.
        used = {name.rpartition(":")[0] for name in _images_in(world)}
        for prefix in () if self._pictures.prefix in used else sorted(used):
            namesake = PurePosixPath(prefix).name == self.level.path.name
            if namesake and not (self._assets.folder / prefix).exists():
                _AssetPictures(self.level, prefix, self._assets).add_all(bool(self.editable))

    def show_instead(self, level: Map) -> None:
        """Take the images and the fixed layers from a new reading of the same map."""
        self.editable = [level.layers[self.level.layers.index(each)] for each in self.editable]  # type: ignore[misc]
        self.level = level
        self._pictures = _AssetPictures(level, self._pictures.prefix, self._assets)
        self._pictures.add_all(whole_tilesets=bool(self.editable))

    def fixed_layers(self) -> list[FixedLayerView]:
        return [
            self._fixed_layer(layer)
            for layer in self.level.layers
            if isinstance(layer, TileLayer) and layer.visible and layer not in self.editable
        ]

    def _fixed_layer(self, layer: TileLayer) -> FixedLayerView:
        gids, kinds = np.unique(layer.gids, return_inverse=True)
        frames = (self._pictures.frames(self.level.tile(gid)) for gid in gids.tolist())
        boxes = np.hstack([layer.centers - layer.sizes / 2, layer.centers + layer.sizes / 2])
        cells = Cells(boxes, layer.flips, kinds, [MapTile(names, fps=fps) for names, fps in frames])
        look = checked_look(**self._pictures.look(layer))
        return FixedLayerView(cells, look, self.level.parallax_origin, self.level.path)

    def _apply_to_objects(
        self, world: World, layer: ObjectLayer, placed: dict[int, Entity]
    ) -> None:
        last, number = -1, self._pictures.numbers[layer]
        for item in layer.objects:
            entity = placed.get(item.id)
            if not (item.tile or item.text) or not (entity is not None or item.visible):
                continue
            parallax = Vec2(1, 1) if entity is not None else layer.parallax
            if entity is None:
                position = (
                    item.position if item.text else self._pictures.anchored(item.position, layer)
                )
                entity = world.spawn(Transform(position, item.angle))
            elif any(kind in entity for kind in DRAWABLES):
                continue
            if entity < last:
                number += _SUBLAYER
            last = entity
            for look in self._looks(item, layer, number, parallax):
                if type(look) not in entity:
                    entity.add(look)

    def _looks(self, item: MapObject, layer: Layer, number: float, parallax: Vec2) -> list[object]:
        own = {"layer": number, "opacity": layer.opacity * item.opacity, "visible": item.visible}
        if item.text is not None:
            return [_text(item, self._font(item.text.font), own)]
        if item.tile is None or min(item.size) <= 0:
            return []
        look: dict[str, Any] = self._pictures.look(layer) | own | {"parallax": parallax}
        name = self._pictures.name(item.tile)
        sprite = Sprite(name, item.size, flip_x=item.flip_x, flip_y=item.flip_y, **look)
        animated = item.tile.animation
        return [sprite, Animation(*self._pictures.frames(item.tile))] if animated else [sprite]

    def _spawn_image(self, world: World, layer: ImageLayer) -> None:
        if layer.image is None:
            return
        pictures, size = self._pictures, Vec2(*layer.image.size) / self.level.pixels_per_metre
        centre = pictures.anchored(layer.offset + Vec2(size.x, -size.y) / 2, layer)
        look = pictures.look(layer)
        look.update(repeat_x=layer.repeat_x, repeat_y=layer.repeat_y)
        world.spawn(Transform(centre), Sprite(pictures.layer_name(layer), size, **look))

    def _font(self, family: str) -> str | None:
        """The asset that holds a family, if there is one."""
        for name in (f"{family}.ttf", f"{family}.otf"):
            try:
                self._assets.path(name)
            except NotFoundError:
                continue
            return name
        return None


def _prefix(path: Path, folder: Path) -> str:
    """The map's path from the assets, which tells apart two maps of one name."""
    try:
        return Path(os.path.relpath(path.resolve(), folder)).as_posix()
    except ValueError:
        return path.as_posix()  # It is on another drive.


def _images_in(world: World) -> Iterator[str]:
    yield from (sprite.image for _, sprite in world.query(Sprite))
    for _, tile_map in world.query(TileMap):
        yield from (name for tile in tile_map.tiles.values() for name in frames_of(tile))


def _tile_image(tile: Tile) -> Image:
    if tile.image is None:
        import PIL.Image

        return PIL.Image.new("RGBA", (1, 1))
    x, y, width, height = tile.region
    return tile.image.load().crop((x, y, x + width, y + height))


def _text(item: MapObject, font: str | None, look: dict[str, Any]) -> Text:
    text = item.text
    assert text is not None
    across = {"center": 0, "right": 1}.get(text.halign, -1)
    up = {"center": 0, "bottom": -1}.get(text.valign, 1)
    anchor: Any = f"{('', 'top', 'bottom')[up]} {('', 'right', 'left')[across]}".strip() or "center"
    align: Any = text.halign if text.halign in ("center", "right", "justify") else "left"
    return Text(
        text.text,
        text.size,
        color=fractions(text.color),
        bold=text.bold,
        font=font,
        anchor=anchor,
        offset=(across * item.size.x / 2, up * (item.size.y / 2 - text.size / 4)),
        width=item.size.x if text.wrap and item.size.x else None,
        align=align,
        **look,
    )
