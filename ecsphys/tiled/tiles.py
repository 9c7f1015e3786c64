"""Tilesets, their tiles and their images."""

from __future__ import annotations

import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ecsphys.errors import NotFoundError
from ecsphys.geometry.vector import Vec2
from ecsphys.image_files import to_rgba
from ecsphys.tiled.files import MapError, read_bytes
from ecsphys.tiled.records import Color

if TYPE_CHECKING:
    import PIL.Image

    from ecsphys.tiled.objects import MapObject


@dataclass(eq=False)
class Image:
    """A picture that a map names. Its pixels are read only when they are needed."""

    path: Path | None
    """None for a picture that is embedded in the map."""
    transparent: Color | None = None
    """A colour that is to be drawn as clear."""
    _size: tuple[int, int] | None = field(default=None, repr=False)
    _data: bytes = field(default=b"", repr=False)
    _loaded: PIL.Image.Image | None = field(default=None, repr=False)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels: the file's, or if it cannot be read, what the map states."""
        return self._size or self.load().size

    def load(self) -> PIL.Image.Image:
        """The picture in RGBA, with the transparent colour cleared."""
        if self._loaded is None:
            self._loaded = self._decode()
        return self._loaded

    def _decode(self) -> PIL.Image.Image:
        import PIL.Image

        content = read_bytes(self.path, "image") if self.path else self._data
        name = self.path or "embedded in the map"
        try:
            picture = to_rgba(PIL.Image.open(io.BytesIO(content)))
            picture.load()
        except PIL.UnidentifiedImageError:
            raise MapError(f"The image {name} is in no known format; save it as PNG.") from None
        except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError) as error:
            raise MapError(f"The image {name} cannot be decoded: {error}") from None
        if self.transparent:
            pixels = np.array(picture)
            pixels[(pixels[..., :3] == self.transparent[:3]).all(axis=-1)] = 0
            picture = PIL.Image.fromarray(pixels)
        return picture


def measure(source: Path | bytes) -> tuple[int, int] | None:
    """The size in an image's header, or None. A fault matters only once it is drawn or traced."""
    import PIL.Image

    if isinstance(source, Path) and not os.path.isfile(source):
        return None
    try:
        with PIL.Image.open(source if isinstance(source, Path) else io.BytesIO(source)) as image:
            return image.size
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError):
        return None


class Frame(NamedTuple):
    """One picture of a tile's animation, and how many seconds it shows."""

    tile: Tile
    duration: float


@dataclass(eq=False)
class Tile:
    """One tile of a tileset."""

    id: int
    tileset: Tileset = field(repr=False)
    image: Image | None = field(repr=False)
    size: Vec2
    """The size of its picture in metres."""
    kind: str = ""
    """Its class in Tiled."""
    properties: dict[str, Any] = field(default_factory=dict)
    animation: tuple[Frame, ...] = field(default=(), repr=False)
    shapes: tuple[MapObject, ...] = field(default=(), repr=False)
    """What was drawn in Tiled's collision editor, relative to the centre of the picture."""
    _region: tuple[int, int, int, int] | None = field(default=None, repr=False)

    @property
    def region(self) -> tuple[int, int, int, int]:
        """Its x, y, width and height in `image`, in pixels from the top left."""
        return self._region or self.tileset._region(self.id)


@dataclass(eq=False)
class Tileset:
    """Tiles cut from one image, or a collection of images. `tileset[id]` is a tile."""

    name: str
    kind: str
    properties: dict[str, Any]
    image: Image | None
    """None for a collection."""
    tile_pixels: tuple[int, int]
    tile_size: Vec2
    pixel: float
    """The size of a pixel in metres."""
    margin: int
    spacing: int
    offset: Vec2
    """How far its tiles are drawn from their cells, in metres."""
    alignment: str
    """The point of a tile object that Tiled holds it by, such as "bottomleft"."""
    fit_to_grid: bool
    keep_aspect: bool
    count: int | None
    """The number of tiles; None if an older file does not tell."""
    _columns: int = field(default=0, repr=False)
    _tiles: dict[int, Tile] = field(default_factory=dict, repr=False)

    def __contains__(self, id: int) -> bool:
        if id in self._tiles:
            return True
        return self.image is not None and id >= 0 and (self.count is None or id < self.count)

    def __getitem__(self, id: int) -> Tile:
        if id not in self:
            raise NotFoundError(f"The tileset {self.name!r} has no tile {id}.")
        if id not in self._tiles:
            self._tiles[id] = Tile(id, self, self.image, self.tile_size)
        return self._tiles[id]

    def _fitting(self, axis: int) -> int:
        """How many tiles fit across (axis 0) or down (axis 1) the image."""
        room = self.image.size[axis] if self.image else 0
        return max(
            1, (room - self.margin + self.spacing) // (self.tile_pixels[axis] + self.spacing)
        )

    def _region(self, id: int) -> tuple[int, int, int, int]:
        width, height = self.tile_pixels
        row, column = divmod(id, self._columns or self._fitting(0))
        return (
            self.margin + column * (width + self.spacing),
            self.margin + row * (height + self.spacing),
            width,
            height,
        )

    def _drawn_size(self, size: Vec2, room: Vec2) -> Vec2:
        """The size at which a picture fills a cell or an object."""
        if self.keep_aspect and size.x and size.y:
            return size * min(room.x / size.x, room.y / size.y)
        return room


def ids_of(tileset: Tileset) -> list[int]:
    """Those of all the tiles that a tileset is known to have."""
    cut = range(tileset.count or 0) if tileset.image else ()
    return sorted({*cut, *tileset._tiles})


def placement_of(tile: Tile, cell: Vec2) -> tuple[Vec2, Vec2, Vec2]:
    """The size of a tile's picture in a layer, the room that it is centred in, and its offset."""
    tileset = tile.tileset
    room = cell if tileset.fit_to_grid else tile.size
    size = tileset._drawn_size(tile.size, room)
    across, up = (drawn / max(own, 1e-12) for drawn, own in zip(size, tile.size, strict=True))
    return size, room, Vec2(across * tileset.offset.x, up * tileset.offset.y)
