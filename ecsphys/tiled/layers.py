"""The layers of a map."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.geometry.vector import Vec2
from ecsphys.tiled.objects import MapObject
from ecsphys.tiled.records import Color
from ecsphys.tiled.tiles import Image


@dataclass(eq=False)
class Layer:
    """What all layers share. How it looks includes the effect of the groups around it."""

    id: int
    name: str
    kind: str
    """Its class in Tiled."""
    properties: dict[str, Any]
    group: Group | None = field(repr=False)
    visible: bool
    opacity: float
    tint: Color
    offset: Vec2
    """Already part of the positions of its tiles and objects."""
    parallax: Vec2
    """How fast it scrolls: 1 with the world, 0 not at all."""
    # No field, since those of the subclasses must keep their places.
    blend = "normal"
    """Its mode in Tiled."""


@dataclass(eq=False)
class Group(Layer):
    """A folder of layers."""


@dataclass(eq=False)
class TileLayer(Layer):
    """The filled cells of a grid, as arrays with a row a tile, in drawing order."""

    cells: NDArray[np.int64] = field(repr=False)
    """Column and row as Tiled shows them: rows count down from the top."""
    gids: NDArray[np.uint32] = field(repr=False)
    """Tile numbers for `Map.tile`."""
    flips: NDArray[np.uint8] = field(repr=False)
    """Bits: `FLIP_DIAGONAL` swaps the picture's axes, then `FLIP_X` and `FLIP_Y` mirror it."""
    centers: NDArray[np.float64] = field(repr=False)
    """Where the middle of each picture is in the world."""
    sizes: NDArray[np.float64] = field(repr=False)
    """The width and height that each picture covers in the world, once flipped."""


@dataclass(eq=False)
class ObjectLayer(Layer):
    """Objects, in drawing order."""

    objects: tuple[MapObject, ...] = field(default=(), repr=False)


@dataclass(eq=False)
class ImageLayer(Layer):
    """One picture, with its top left corner at `offset` in the world."""

    image: Image | None
    repeat_x: bool
    repeat_y: bool
