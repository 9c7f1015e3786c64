"""Reads a map and its layers."""

import os
import warnings
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys import checks
from ecsphys.components.blend import BLENDS
from ecsphys.components.tiles.tile import FLIP_DIAGONAL
from ecsphys.errors import EcsphysWarning, InvalidTypeError
from ecsphys.geometry.vector import Vec2
from ecsphys.tiled import cells
from ecsphys.tiled.files import MAX_DEPTH, MapError
from ecsphys.tiled.layers import Group, ImageLayer, Layer, ObjectLayer, TileLayer
from ecsphys.tiled.model import Map
from ecsphys.tiled.parts import Parts, find_tile
from ecsphys.tiled.records import Record, inside
from ecsphys.tiled.tiles import placement_of

_WHITE = (255, 255, 255, 255)
_ROOT = Group(0, "", "", {}, None, True, 1.0, _WHITE, Vec2(0, 0), Vec2(1, 1))
_RENDER_ORDERS = {
    "right-down": (1, 1),
    "right-up": (1, -1),
    "left-down": (-1, 1),
    "left-up": (-1, -1),
}


def load_map(path: str | os.PathLike[str], pixels_per_metre: float | None = None) -> Map:
    """Read an orthogonal Tiled map, in XML or JSON, with its tilesets and templates.

    By default a tile is one metre wide. Raises `MapError`, which names the file and the cause.
    """
    if not isinstance(path, str | os.PathLike):
        raise InvalidTypeError(f"path must be the name of a map file, not {brief(path)}.")
    if pixels_per_metre is not None:
        pixels_per_metre = checks.positive(pixels_per_metre, "pixels_per_metre")
    file = Path(os.path.abspath(path))
    record = Record.open(file, "map")
    with inside(file.name):
        return _MapReader(file, record, pixels_per_metre).read(record)


class _MapReader:
    def __init__(self, path: Path, record: Record, pixels_per_metre: float | None) -> None:
        orientation = record.text("orientation", "orthogonal")
        if orientation != "orthogonal":
            raise MapError(f"The map is {orientation}; only orthogonal maps are supported.")
        order = record.text("renderorder", "right-down")
        if order not in _RENDER_ORDERS:
            raise MapError(f"Unknown renderorder {brief(order)}.")
        self.order = _RENDER_ORDERS[order]
        infinite = record.flag("infinite")
        columns = record.integer("width", 0 if infinite else None)
        rows = record.integer("height", 0 if infinite else None)
        if not infinite and columns * rows > cells.MAX_CELLS:
            raise MapError(
                f"The map is {columns} by {rows} tiles; the limit is {cells.MAX_CELLS:,} in all."
            )
        pixels = record.integer("tilewidth", least=1), record.integer("tileheight", least=1)
        self.parts = parts = Parts(pixels_per_metre or float(pixels[0]))
        self.top_left = parts.size(0, rows * pixels[1])
        self.cells_left = cells.MAX_CELLS
        self.layers: list[Layer] = []
        self.groups: list[Group] = []
        self.map = Map(
            path=path,
            kind=record.text("class", ""),
            properties=record.properties(),
            columns=columns,
            rows=rows,
            infinite=infinite,
            pixels_per_metre=parts.pixels_per_metre,
            tile_size=parts.size(*pixels),
            background=record.color("backgroundcolor"),
            parallax_origin=self.top_left
            + parts.shift(record, "parallaxoriginx", "parallaxoriginy"),
        )

    def read(self, record: Record) -> Map:
        for entry in record.children("tilesets"):
            self.map.tilesets[entry.integer("firstgid", 1, least=1)] = self.parts.tileset(entry)
        self._read_layers(record, _ROOT, 0)
        self.map.layers, self.map.groups = tuple(self.layers), tuple(self.groups)
        # Objects had no ids before Tiled 0.11.
        next_id = max((item.id for item in self.map.objects), default=0) + 1
        for id, item in enumerate((item for item in self.map.objects if not item.id), next_id):
            item.id = id
        return self.map

    def _read_layers(self, parent: Record, group: Group, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise MapError(f"Groups are nested more than {MAX_DEPTH} deep.")
        for record in parent.children("layers"):
            with inside(f"layer {record.text('name', '')!r}"):
                common = self._common(record, group)
                layer: Layer
                match record.text("type"):
                    case "tilelayer":
                        layer = self._tile_layer(record, common)
                    case "objectgroup":
                        layer = self._object_layer(record, common)
                    case "imagelayer":
                        layer = self._image_layer(record, common)
                    case "group":
                        layer = Group(**common)
                    case other:
                        raise MapError(f"Unknown layer type {brief(other)}.")
                layer.blend = self._blend(record)
                if isinstance(layer, Group):
                    self.groups.append(layer)
                    self._read_layers(record, layer, depth + 1)
                else:
                    self.layers.append(layer)

    def _common(self, record: Record, group: Group) -> dict[str, Any]:
        tint = record.color("tintcolor") or _WHITE
        return {
            "id": record.integer("id", 0),
            "name": record.text("name", ""),
            "kind": record.text("class", ""),
            "properties": record.properties(),
            "group": None if group is _ROOT else group,
            "visible": record.flag("visible", True) and group.visible,
            "opacity": record.number("opacity", 1) * group.opacity,
            "tint": tuple(round(a * b / 255) for a, b in zip(tint, group.tint, strict=True)),
            "offset": group.offset + self.parts.shift(record, "offsetx", "offsety"),
            "parallax": Vec2(
                record.number("parallaxx", 1) * group.parallax.x,
                record.number("parallaxy", 1) * group.parallax.y,
            ),
        }

    def _blend(self, record: Record) -> str:
        mode = record.text("mode", "normal")
        if mode == "normal" or (mode in BLENDS and record.text("type") != "group"):
            return mode
        reason = (
            "a group cannot have one; give it to its layers" if mode in BLENDS else "it is unknown"
        )
        warnings.warn(
            f"{self.map.path.name}: layer {record.text('name', '')!r}: The blend mode "
            f"{brief(mode)} is ignored, since {reason}.",
            EcsphysWarning,
            stacklevel=2,
        )
        return "normal"

    def _image_layer(self, record: Record, common: dict[str, Any]) -> ImageLayer:
        layer = ImageLayer(
            **common,
            image=self.parts.image(record),
            repeat_x=record.flag("repeatx"),
            repeat_y=record.flag("repeaty"),
        )
        layer.offset += self.top_left
        if "offsetx" not in record and "offsety" not in record:
            # Before Tiled 0.15 an image layer's offset was its x and y.
            layer.offset += self.parts.shift(record)
        return layer

    def _object_layer(self, record: Record, common: dict[str, Any]) -> ObjectLayer:
        layer = ObjectLayer(**common)
        origin = self.top_left + layer.offset
        entries = record.children("objects")
        if record.text("draworder", "topdown") == "topdown":
            entries.sort(key=lambda entry: entry.number("y", 0))
        layer.objects = tuple(self.parts.object(e, self.map.tilesets, origin) for e in entries)
        for item in layer.objects:
            item.layer = layer
        return layer

    def _tile_layer(self, record: Record, common: dict[str, Any]) -> TileLayer:
        places, numbers = self._filled_cells(record)
        gids, which = np.unique(numbers & np.uint32(cells.GID_MASK), return_inverse=True)
        # For each distinct tile: whether it exists, its picture's size, its room and its offset.
        known = np.zeros(len(gids), dtype=bool)
        size, room, offset = np.zeros((3, len(gids), 2))
        for row, gid in enumerate(gids.tolist()):
            if tile := find_tile(self.map.tilesets, gid, f"The layer {common['name']!r}"):
                known[row] = True
                size[row], room[row], offset[row] = placement_of(tile, self.map.tile_size)
        order = np.lexsort((places * self.order).T)
        order = order[known[which[order]]]
        places, which = places[order], which[order]
        flips = (numbers[order] >> cells.FLIP_SHIFT).astype(np.uint8)
        turned = (flips & FLIP_DIAGONAL).astype(bool)[:, None]
        sizes, rooms = (np.where(turned, part[which, ::-1], part[which]) for part in (size, room))
        # A picture stands on the bottom left corner of its cell, whatever its size.
        corners = (places * (1, -1) - (0, 1)) * self.map.tile_size
        centers = corners + (self.top_left + common["offset"]) + offset[which] + rooms / 2
        return TileLayer(
            **common, cells=places, gids=gids[which], flips=flips, centers=centers, sizes=sizes
        )

    def _filled_cells(self, layer: Record) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
        encoding, compression = layer.text("encoding", ""), layer.text("compression", "")
        chunks = layer.children("chunks")
        data = layer.fields.get("data", "")
        if not chunks and (not self.map.infinite or (data and not str(data).isspace())):
            chunks = [layer]
        places, numbers = [np.zeros((0, 2), np.int64)], [np.zeros(0, np.uint32)]
        for chunk in chunks:
            width = chunk.integer("width", self.map.columns)
            height = chunk.integer("height", self.map.rows)
            self.cells_left -= width * height
            if self.cells_left < 0:
                raise MapError(
                    f"With these {width} by {height} tiles the map's layers pass the limit of "
                    f"{cells.MAX_CELLS:,} in all."
                )
            grid = cells.decode(chunk.fields.get("data", ""), encoding, compression, width * height)
            filled = np.flatnonzero(grid & cells.GID_MASK)
            rows, columns = np.divmod(filled, max(width, 1))
            corner = [chunk.integer(axis, 0, least=-(2**31)) for axis in "xy"]
            places.append(np.column_stack((columns, rows)) + corner)
            numbers.append(grid[filled])
        return np.concatenate(places), np.concatenate(numbers)
