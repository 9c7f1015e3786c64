"""Reads the parts that maps share: images, tilesets, templates and objects."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecsphys.components.tiles.tile import FLIP_X, FLIP_Y
from ecsphys.errors import EcsphysWarning
from ecsphys.geometry.vector import Vec2
from ecsphys.tiled import cells
from ecsphys.tiled.files import MapError
from ecsphys.tiled.objects import MapObject, Text
from ecsphys.tiled.records import Record, inside
from ecsphys.tiled.tiles import Frame, Image, Tile, Tileset, measure

_SHAPES = ("ellipse", "capsule", "point", "polygon", "polyline", "text")

# From the point that Tiled holds a tile object by to its centre, in sizes.
_TO_CENTRE = {
    "topleft": (0.5, -0.5), "top": (0.0, -0.5), "topright": (-0.5, -0.5),
    "left": (0.5, 0.0), "center": (0.0, 0.0), "right": (-0.5, 0.0),
    "bottomleft": (0.5, 0.5), "bottom": (0.0, 0.5), "bottomright": (-0.5, 0.5),
}  # fmt: skip


@dataclass
class _Draft:
    """An object's fields laid over those of its template."""

    fields: dict[str, Any] = field(default_factory=dict)
    properties: dict[str, Any] = field(default_factory=dict)
    tile: Tile | None = None


def find_tile(tilesets: Mapping[int, Tileset], gid: int, user: str) -> Tile | None:
    """The tile with a map-wide number, or None and a warning if its tileset has lost it."""
    first = max((first for first in tilesets if first <= gid), default=None)
    if first is None:
        raise MapError(f"Tile number {gid} belongs to no tileset.")
    tileset = tilesets[first]
    if gid - first in tileset:
        return tileset[gid - first]
    # Tiled opens such a map too, and marks the place with a cross.
    warnings.warn(
        f"{user} uses tile {gid - first} of the tileset {tileset.name!r}, which has no such tile; "
        "it is left empty.",
        EcsphysWarning,
        stacklevel=2,
    )
    return None


class Parts:
    """Turns pixels into metres, and reads each file once."""

    def __init__(self, pixels_per_metre: float) -> None:
        self.pixels_per_metre = pixels_per_metre
        self._images: dict[object, Image] = {}
        self._tilesets: dict[Path, Tileset] = {}
        self._templates: dict[Path, _Draft] = {}
        self._opening: set[Path] = set()

    def size(self, width: float, height: float) -> Vec2:
        return Vec2(width, height) / self.pixels_per_metre

    def shift(self, record: Record, x: str = "x", y: str = "y") -> Vec2:
        """A displacement in Tiled's pixels, where y points down."""
        return self.size(record.number(x, 0), 0.0 - record.number(y, 0))

    def image(self, record: Record) -> Image | None:
        path = record.path("image") if record.text("image", "") else None
        data = cells.from_base64(record.text("imagedata", ""))
        if not (path or data):
            return None
        transparent = record.color("transparentcolor")
        size = record.integer("imagewidth", 0), record.integer("imageheight", 0)
        if (key := (path, data, transparent)) not in self._images:
            # The map states the size that the image had when the map was last saved.
            known = measure(path or data) or (size if all(size) else None)
            self._images[key] = Image(path, transparent, known, data)
        return self._images[key]

    def tileset(self, record: Record) -> Tileset:
        """An embedded tileset, or the one in the file that the record names."""
        if "source" not in record:
            with inside(f"tileset {record.text('name', '')!r}"):
                return self._tileset(record)
        path = record.path("source")
        if path not in self._tilesets:
            content = Record.open(path, "tileset")
            with inside(path.name):
                self._tilesets[path] = self._tileset(content)
        return self._tilesets[path]

    def _tileset(self, record: Record) -> Tileset:
        image = self.image(record)
        least = 1 if image else 0
        pixels = record.integer("tilewidth", least=least), record.integer("tileheight", least=least)
        alignment = record.text("objectalignment", "unspecified")
        if alignment not in (*_TO_CENTRE, "unspecified"):
            raise MapError(f"Unknown objectalignment {alignment!r}.")
        tileset = Tileset(
            name=record.text("name", ""),
            kind=record.text("class", ""),
            properties=record.properties(),
            image=image,
            tile_pixels=pixels,
            tile_size=self.size(*pixels),
            pixel=1 / self.pixels_per_metre,
            margin=record.integer("margin", 0),
            spacing=record.integer("spacing", 0),
            offset=self.shift(record.child("tileoffset")),
            alignment="bottomleft" if alignment == "unspecified" else alignment,
            fit_to_grid=record.text("tilerendersize", "tile") == "grid",
            keep_aspect=record.text("fillmode", "stretch") == "preserve-aspect-fit",
            count=record.integer("tilecount", 0) or None,
            _columns=record.integer("columns", 0),
        )
        if image and image._size:
            _fit_to_image(tileset, record, image._size)
        entries = {entry.integer("id"): entry for entry in _tile_records(record)}
        for id, entry in entries.items():
            with inside(f"tile {id}"):
                tileset._tiles[id] = self._tile(id, entry, tileset)
        if image is None:
            tileset.count = len(entries)
        for id, entry in entries.items():
            with inside(f"tile {id}"):
                tileset[id].animation = _animation(entry, tileset)
        return tileset

    def _tile(self, id: int, record: Record, tileset: Tileset) -> Tile:
        tile = Tile(
            id, tileset, tileset.image, tileset.tile_size, record.kind(), record.properties()
        )
        if image := self.image(record):
            try:
                width, height = image.size
            except MapError:
                # A missing image matters only once it is drawn or traced.
                width, height = tileset.tile_pixels
            width, height = record.integer("width", width), record.integer("height", height)
            tile.image, tile.size = image, self.size(width, height)
            tile._region = record.integer("x", 0), record.integer("y", 0), width, height
        top_left = Vec2(-tile.size.x, tile.size.y) / 2
        shapes = record.child("objectgroup").children("objects")
        tile.shapes = tuple(self.object(shape, {}, top_left) for shape in shapes)
        return tile

    def object(self, record: Record, tilesets: Mapping[int, Tileset], origin: Vec2) -> MapObject:
        """An object whose coordinates count from `origin`."""
        id = record.integer("id", 0)
        with inside(f"object {id}"):
            draft = self._draft(record, tilesets)
            record, tile = Record(draft.fields, record.folder), draft.tile
            shape = "tile" if tile else next((s for s in _SHAPES if s in record), "rectangle")
            flips = record.integer("gid", 0, least=-(2**31)) >> cells.FLIP_SHIFT
            angle = 0.0 - math.radians(record.number("rotation", 0))
            size = self.size(record.number("width", 0), record.number("height", 0))
            points: tuple[Vec2, ...] = ()
            if tile:
                size = Vec2(size.x or tile.size.x, size.y or tile.size.y)
                centre, size = _place_tile(tile, size)
            elif shape in ("polygon", "polyline"):
                points = tuple(self.shift(point) for point in record.children(shape))
                centre = Vec2(0, 0)
            else:
                centre = Vec2(size.x, -size.y) / 2
            return MapObject(
                id=id,
                name=record.text("name", ""),
                kind=record.kind() or (tile.kind if tile else ""),
                shape=shape,
                position=origin + self.shift(record) + centre.rotated(angle),
                angle=angle,
                size=Vec2(abs(size.x), abs(size.y)),
                properties=_merged(tile.properties if tile else {}, draft.properties),
                points=points,
                tile=tile,
                flip_x=bool(flips & FLIP_X) != (size.x < 0),
                flip_y=bool(flips & FLIP_Y) != (size.y < 0),
                text=self._text(record.child("text")) if shape == "text" else None,
                visible=record.flag("visible", True),
                opacity=record.number("opacity", 1),
            )

    def _draft(self, record: Record, tilesets: Mapping[int, Tileset]) -> _Draft:
        base = self._template(record.path("template")) if "template" in record else _Draft()
        own = {key: value for key, value in record.fields.items() if key not in _SHAPES or value}
        own["type"] = record.kind() or base.fields.get("type", "")
        own.pop("class", None)
        inherited = base.fields
        if any(shape in own for shape in _SHAPES):
            inherited = {key: value for key, value in inherited.items() if key not in _SHAPES}
        tile = base.tile
        if gid := record.integer("gid", 0, least=-(2**31)) & cells.GID_MASK:
            tile = find_tile(tilesets, gid, f"Object {record.integer('id', 0)}")
        return _Draft(inherited | own, _merged(base.properties, record.properties()), tile)

    def _template(self, path: Path) -> _Draft:
        if path in self._opening:
            raise MapError(f"The template {path.name} refers to itself, directly or not.")
        if path not in self._templates:
            record = Record.open(path, "template")
            self._opening.add(path)
            with inside(path.name):
                if "object" not in record:
                    raise MapError("The template holds no object.")
                tilesets = {}
                if "tileset" in record:
                    reference = record.child("tileset")
                    tilesets[reference.integer("firstgid", 1)] = self.tileset(reference)
                self._templates[path] = self._draft(record.child("object"), tilesets)
            self._opening.remove(path)
        return self._templates[path]

    def _text(self, record: Record) -> Text:
        return Text(
            text=record.text("text", ""),
            color=record.color("color") or (0, 0, 0, 255),
            font=record.text("fontfamily", "sans-serif"),
            size=record.number("pixelsize", 16) / self.pixels_per_metre,
            bold=record.flag("bold"),
            italic=record.flag("italic"),
            underline=record.flag("underline"),
            strikeout=record.flag("strikeout"),
            wrap=record.flag("wrap"),
            halign=record.text("halign", "left"),
            valign=record.text("valign", "top"),
            kerning=record.flag("kerning", True),
        )


def _fit_to_image(tileset: Tileset, record: Record, size: tuple[int, int]) -> None:
    """Tiled cuts a sheet by the size that it has now, whatever the tileset says."""
    stated = record.integer("imagewidth", size[0]), record.integer("imageheight", size[1])
    if tileset.count is not None and stated == size:
        return
    columns = tileset._fitting(0)
    tileset.count = columns * tileset._fitting(1)
    if stated != size and tileset._columns not in (0, columns):
        warnings.warn(
            f"The image of the tileset {tileset.name!r} now has {columns} columns of tiles, not "
            f"{tileset._columns}, so the tiles below its first row have other numbers. Open the "
            "map in Tiled, let it adjust them, and save the map and the tileset.",
            EcsphysWarning,
            stacklevel=2,
        )
    tileset._columns = columns


def _tile_records(tileset: Record) -> list[Record]:
    if not isinstance(tileset.fields.get("tiles", {}), dict):
        return tileset.children("tiles")
    # Before Tiled 1.2, JSON spread each tile over three mappings keyed by its id.
    tiles = tileset.child("tiles")
    values = tileset.child("tileproperties").fields
    types = tileset.child("tilepropertytypes").fields
    return [
        Record(
            tiles.child(id).fields
            | {"id": id, "properties": values.get(id), "propertytypes": types.get(id)},
            tileset.folder,
        )
        for id in tiles.fields | values
    ]


def _animation(tile: Record, tileset: Tileset) -> tuple[Frame, ...]:
    frames = []
    for frame in tile.children("animation"):
        id = frame.integer("tileid")
        if id not in tileset:
            raise MapError(f"Its animation shows tile {id}, which the tileset does not have.")
        frames.append(Frame(tileset[id], frame.number("duration") / 1000))
    return tuple(frames)


def _place_tile(tile: Tile, room: Vec2) -> tuple[Vec2, Vec2]:
    """The centre of a tile object's picture, from the point that it is held by, and its size."""
    tileset = tile.tileset
    size = tileset._drawn_size(tile.size, room)
    across, up = _TO_CENTRE[tileset.alignment]
    centre = Vec2(across * room.x, up * room.y)
    if tile.size.x and tile.size.y:
        centre += (tileset.offset.x * size.x / tile.size.x, tileset.offset.y * size.y / tile.size.y)
    return centre, size


def _merged(inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Override properties; a class property holds only the members that were changed."""
    result = inherited | own
    for name, value in result.items():
        if isinstance(value, dict):
            base = inherited.get(name)
            result[name] = _merged(base if isinstance(base, dict) else {}, value)
    return result
