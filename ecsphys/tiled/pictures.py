"""How a map's tiles and layers look, in the terms of ecsphys's components."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ecsphys.geometry.vector import Vec2
from ecsphys.tiled.layers import Layer, ObjectLayer

if TYPE_CHECKING:
    from ecsphys.tiled.model import Map
    from ecsphys.tiled.tiles import Tile


class Pictures:
    """Names a map's images. Saves hold the names, so they must be the same in every run."""

    def __init__(self, level: Map, prefix: str) -> None:
        self.level, self.prefix = level, prefix
        self.numbers = _layer_numbers(level)
        self._first_gids = {tileset: gid for gid, tileset in level.tilesets.items()}

    def name(self, tile: Tile) -> str:
        gid = self._first_gids.get(tile.tileset)
        place = f"{tile.tileset.name} {tile.id}" if gid is None else f"tile {gid + tile.id}"
        return f"{self.prefix}:{place}"

    def frames(self, tile: Tile) -> tuple[list[str], float]:
        """Its images, and how many show a second. Longer frames are repeated at a common beat."""
        if not tile.animation:
            return [self.name(tile)], 1.0
        lengths = [max(round(frame.duration * 1000), 1) for frame in tile.animation]
        beat = max(math.gcd(*lengths), sum(lengths) // 1000)
        names = [
            self.name(frame.tile)
            for frame, length in zip(tile.animation, lengths, strict=True)
            for _ in range(max(round(length / beat), 1))
        ]
        return names, 1000 / beat

    def look(self, layer: Layer) -> dict[str, Any]:
        """The keywords that a `Sprite` and a `TileMap` share."""
        return {
            "layer": self.numbers[layer],
            "tint": fractions(layer.tint),
            "opacity": layer.opacity,
            "parallax": layer.parallax,
            "blend": layer.blend,
            "visible": layer.visible,
        }

    def anchored(self, position: Vec2, layer: Layer) -> Vec2:
        """Tiled measures parallax from an origin of its own, and ecsphys from (0, 0)."""
        origin, parallax = self.level.parallax_origin, layer.parallax
        return position - (origin.x * (1 - parallax.x), origin.y * (1 - parallax.y))


def fractions(channels: Iterable[int]) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in channels)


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
