"""One kind of tile."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from reprlib import repr as brief
from typing import Any

from ecsphys import checks
from ecsphys.components.color import Color, rgba
from ecsphys.components.filters import Filter
from ecsphys.components.fixture import check_shape, check_surface
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.base import Shape
from ecsphys.geometry.vector import Vec2, VecLike, vector
from ecsphys.saved_classes import saved_by_name

# As Tiled numbers them. The diagonal swaps the picture's axes, and the other two then mirror it.
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 4, 2, 1
FLIP_BITS = 3
FLIPS = (1 << FLIP_BITS) - 1


@saved_by_name
@dataclass(frozen=True)
class Tile:
    """What the cells of one kind in a `TileMap` look like, and how they collide.

    With neither an image nor a colour it is not drawn. It collides if it is `solid`, `one_way` or
    a `sensor`, or has a `shape`.
    """

    image: str | Sequence[str] | None = None
    """An image's name, or several that show in turn."""
    _: KW_ONLY
    color: Color | None = None
    """Fills the tile, or tints its image."""
    solid: bool = False
    one_way: bool = False
    """Only its top collides, and only from above."""
    sensor: bool = False
    shape: Shape | Sequence[Shape] | None = None
    """What collides, in metres about the tile's centre. By default all of the tile does."""
    friction: float = 0.6
    restitution: float = 0.0
    filter: Filter | None = None
    tag: str | None = None
    """A tag of the entities that hold its colliders, for listeners."""
    cost: float | None = None
    """What a metre of it costs a path. By default 1, or `math.inf` if it stops bodies."""
    fps: float = 10.0
    size: VecLike | None = None
    """In metres, if it is not that of a cell. A tile stands on its cell's bottom left corner."""
    offset: VecLike = (0.0, 0.0)

    def __post_init__(self) -> None:
        surface = check_surface(
            1.0, self.friction, self.restitution, 0.0, 0.0, self.sensor, self.filter, self.tag
        )
        checked = {
            "image": _images(self.image),
            "color": None if self.color is None else rgba(self.color, "Tile color"),
            "solid": checks.flag(self.solid, "Tile solid"),
            "one_way": checks.flag(self.one_way, "Tile one_way"),
            "sensor": surface.sensor,
            "shape": _shapes(self.shape),
            "friction": surface.friction,
            "restitution": surface.restitution,
            "cost": _cost(self.cost),
            "fps": checks.positive(self.fps, "Tile fps"),
            "size": None if self.size is None else read_size(self.size, "Tile size"),
            "offset": vector(self.offset, "Tile offset"),
        }
        vars(self).update(checked)


def collides(tile: Tile) -> bool:
    return tile.solid or tile.one_way or tile.sensor or tile.shape is not None


def frames_of(tile: Tile) -> Sequence[str]:
    return (tile.image,) if isinstance(tile.image, str) else tile.image or ()


def placement(tile: Tile, flips: int, cell: Vec2) -> tuple[Vec2, Vec2]:
    """The centre of a flipped tile, from its cell's bottom left corner, and its size."""
    size = cell
    if tile.size is not None:
        width, height = tile.size
        size = Vec2(height, width) if flips & FLIP_DIAGONAL else Vec2(width, height)
    return size / 2 + tile.offset, size


def read_size(value: Any, name: str) -> Vec2:
    """Check a (width, height), or one number for both."""
    width, height = checks.pair((value, value) if isinstance(value, Real) else value, name)
    return Vec2(checks.positive(width, name), checks.positive(height, name))


def _images(value: Any) -> str | tuple[str, ...] | None:
    if value is None or isinstance(value, str):
        return value
    names = tuple(value) if isinstance(value, Iterable) else ()
    if not names or not all(isinstance(name, str) for name in names):
        raise InvalidTypeError(
            f"Tile image must be an image's name or a list of them, not {brief(value)}."
        )
    return names


def _shapes(value: Any) -> Shape | tuple[Shape, ...] | None:
    if value is None:
        return None
    if not isinstance(value, list | tuple):
        return check_shape(value)
    if not value:
        raise InvalidValueError("Tile shape is an empty list; leave it out if nothing collides.")
    return tuple(map(check_shape, value))


def _cost(value: Any) -> float | None:
    if value is None or (isinstance(value, float) and value == math.inf):
        return value
    return checks.positive(value, "Tile cost")
