"""Gives a Tiled map its looks.

Objects and image layers become entities with a `Sprite` or `Text`, so they are saved with the
world. Tile layers never change, so they are drawn straight from the map.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ecsphys.components.appearance import Animation, Sprite, Text
from ecsphys.components.transform import Transform
from ecsphys.geometry.vector import Vec2
from ecsphys.render.drawables import DRAWABLES
from ecsphys.render.tiles import TileView
from ecsphys.tiled.layers import ImageLayer, Layer, ObjectLayer, TileLayer
from ecsphys.tiled.spawning import Placed

if TYPE_CHECKING:
    from PIL.Image import Image

    from ecsphys.app.assets import Assets
    from ecsphys.ecs.entity import Entity
    from ecsphys.tiled.model import Map
    from ecsphys.tiled.objects import MapObject
    from ecsphys.tiled.tiles import Tile
    from ecsphys.world.world import World

# Separates objects within one Tiled layer, where the order of spawning does not.
_SUBLAYER = 1e-6


class MapLooks:
    """Names a map's images among the assets, and makes what draws them."""

    def __init__(self, level: Map, assets: Assets) -> None:
        self._level = level
        self._assets = assets
        self._names: dict[Tile, str] = {}
        self._numbers = _layer_numbers(level)
        self._first_gids = {tileset: gid for gid, tileset in level.tilesets.items()}
        # A loaded save has sprites that use these names already.
        for item in level.objects:
            if item.tile is not None:
                for tile in (item.tile, *(frame.tile for frame in item.tile.animation)):
                    self._tile_name(tile)
        for layer in level.layers:
            if isinstance(layer, ImageLayer) and layer.image is not None:
                assets.add(self._layer_name(layer), layer.image.load)

    def tile_views(self) -> list[TileView]:
        return [
            TileView(self._level, layer, number, self._tile_name)
            for layer, number in self._numbers.items()
            if isinstance(layer, TileLayer) and layer.visible
        ]

    def apply(self, world: World, spawned: Iterable[Entity]) -> None:
        """Give spawned objects the looks that they have in Tiled, and spawn the scenery."""
        placed = {entity[Placed].id: entity for entity in spawned if Placed in entity}
        for layer, number in self._numbers.items():
            if not layer.visible:
                continue
            if isinstance(layer, ImageLayer):
                self._spawn_image(world, layer, number)
            elif isinstance(layer, ObjectLayer):
                self._apply_to_objects(world, layer, number, placed)

    def _apply_to_objects(
        self, world: World, layer: ObjectLayer, number: float, placed: dict[int, Entity]
    ) -> None:
        last = -1
        for item in layer.objects:
            entity = placed.get(item.id)
            if not (item.tile or item.text) or not (entity is not None or item.visible):
                continue
            parallax = Vec2(1, 1) if entity is not None else layer.parallax
            if entity is None:
                entity = world.spawn(Transform(self._anchored(item.position, layer), item.angle))
            elif any(kind in entity for kind in DRAWABLES):
                continue
            if entity < last:
                number += _SUBLAYER
            last = entity
            for look in self._looks(item, layer, number, parallax):
                if type(look) not in entity:
                    entity.add(look)

    def _looks(self, item: MapObject, layer: Layer, number: float, parallax: Vec2) -> list[object]:
        opacity = layer.opacity * item.opacity
        if item.text is not None:
            return [_text(item, number, opacity)]
        if item.tile is None or min(item.size) <= 0:
            return []
        sprite = Sprite(
            self._tile_name(item.tile),
            item.size,
            tint=_color(layer.tint),
            opacity=opacity,
            flip_x=item.flip_x,
            flip_y=item.flip_y,
            layer=number,
            parallax=parallax,
            visible=item.visible,
        )
        return [sprite, self._animation(item.tile)] if item.tile.animation else [sprite]

    def _animation(self, tile: Tile) -> Animation:
        """Frames of unequal length are repeated at their common beat."""
        lengths = [max(round(frame.duration * 1000), 1) for frame in tile.animation]
        beat = max(math.gcd(*lengths), sum(lengths) // 1000)
        frames = [
            self._tile_name(frame.tile)
            for frame, length in zip(tile.animation, lengths, strict=True)
            for _ in range(max(round(length / beat), 1))
        ]
        return Animation(frames, 1000 / beat)

    def _spawn_image(self, world: World, layer: ImageLayer, number: float) -> None:
        if layer.image is None:
            return
        size = Vec2(*layer.image.size) / self._level.pixels_per_metre
        centre = layer.offset + Vec2(size.x, -size.y) / 2
        sprite = Sprite(
            self._layer_name(layer),
            size,
            tint=_color(layer.tint),
            opacity=layer.opacity,
            layer=number,
            parallax=layer.parallax,
            repeat_x=layer.repeat_x,
            repeat_y=layer.repeat_y,
        )
        world.spawn(Transform(self._anchored(centre, layer)), sprite)

    def _anchored(self, position: Vec2, layer: Layer) -> Vec2:
        """Tiled measures parallax from an origin of its own, and a sprite from (0, 0)."""
        origin, parallax = self._level.parallax_origin, layer.parallax
        return position - (origin.x * (1 - parallax.x), origin.y * (1 - parallax.y))

    def _layer_name(self, layer: Layer) -> str:
        return f"{self._level.path.name}:layer {self._level.layers.index(layer)}"

    def _tile_name(self, tile: Tile) -> str:
        if tile not in self._names:
            gid = self._first_gids.get(tile.tileset)
            place = f"{tile.tileset.name} {tile.id}" if gid is None else f"tile {gid + tile.id}"
            self._names[tile] = name = f"{self._level.path.name}:{place}"
            self._assets.add(name, lambda: _tile_image(tile))
        return self._names[tile]


def _layer_numbers(level: Map) -> dict[Layer, float]:
    """Layer 0, the default, is the first one with objects that have a class; else the top."""
    playing = (
        index
        for index, layer in enumerate(level.layers)
        if isinstance(layer, ObjectLayer) and any(item.kind for item in layer.objects)
    )
    zero = next(playing, len(level.layers))
    numbers = {}
    for index, layer in enumerate(level.layers):
        own = layer.properties.get("layer")
        numbers[layer] = float(own if isinstance(own, int | float) else index - zero)
    return numbers


def _tile_image(tile: Tile) -> Image:
    if tile.image is None:
        import PIL.Image

        return PIL.Image.new("RGBA", (1, 1))
    x, y, width, height = tile.region
    return tile.image.load().crop((x, y, x + width, y + height))


def _text(item: MapObject, number: float, opacity: float) -> Text:
    assert item.text is not None
    across = {"center": 0, "right": 1}.get(item.text.halign, -1)
    up = {"center": 0, "bottom": -1}.get(item.text.valign, 1)
    anchor = f"{('', 'top', 'bottom')[up]} {('', 'right', 'left')[across]}".strip() or "center"
    return Text(
        item.text.text,
        item.text.size,
        color=_color(item.text.color),
        bold=item.text.bold,
        anchor=anchor,
        offset=(across * item.size.x / 2, up * (item.size.y / 2 - item.text.size / 4)),
        opacity=opacity,
        layer=number,
        visible=item.visible,
    )


def _color(channels: Iterable[int]) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in channels)
