"""What a map asks for that ecsphys cannot draw as Tiled does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ecsphys.tiled.layers import ObjectLayer, TileLayer

if TYPE_CHECKING:
    from ecsphys.tiled.layers import Layer
    from ecsphys.tiled.model import Map
    from ecsphys.tiled.objects import Text

# What Tiled writes for "any font without serifs", by version and system.
_ANY_FONT = ("", "sans-serif", "sans serif", "sans")


def omissions(level: Map, has_font: Callable[[str], bool]) -> list[str]:
    """A sentence for each kind of omission in each visible layer."""
    return [
        f"{level.path.name}: layer {layer.name!r}: {sentence}"
        for layer in level.layers
        if layer.visible
        for sentence in dict.fromkeys(_of_layer(level, layer, has_font))
    ]


def _of_layer(level: Map, layer: Layer, has_font: Callable[[str], bool]) -> Iterator[str]:
    if isinstance(layer, TileLayer):
        for tile in map(level.tile, np.unique(layer.gids).tolist()):
            sizes = {frame.tile.size for frame in tile.animation} - {tile.size}
            if sizes and not tile.tileset.fit_to_grid:
                yield (
                    f"The frames of tile {tile.id} of {tile.tileset.name!r} differ in size, and "
                    "are stretched to that of the tile; give them one size."
                )
    elif isinstance(layer, ObjectLayer):
        for item in layer.objects:
            if item.text is not None and item.visible:
                yield from _of_text(item.text, layer, has_font)


def _of_text(text: Text, layer: Layer, has_font: Callable[[str], bool]) -> Iterator[str]:
    asked = {
        "italics": text.italic,
        "an underline": text.underline,
        "a strikeout": text.strikeout,
        "kerning turned off": not text.kerning,
        "parallax": layer.parallax != (1, 1),
        f"the blend mode {layer.blend!r}": layer.blend != "normal",
    }
    for name in filter(asked.get, asked):
        yield f"Text cannot be drawn with {name}, so that is ignored; an image can show it."
    if text.font.lower() not in _ANY_FONT and not has_font(text.font):
        yield (
            f"The font {text.font!r} is not among the assets, so the game's font is used; "
            f"add {text.font}.ttf to them."
        )
