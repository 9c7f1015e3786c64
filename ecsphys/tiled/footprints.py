"""The collision shapes of single tiles and objects, each about its own centre."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ecsphys.errors import InvalidValueError
from ecsphys.geometry.arcs import Ellipse
from ecsphys.geometry.base import Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.outlines.decomposition import convex_pieces
from ecsphys.geometry.outlines.regions import enclosed, polygons
from ecsphys.geometry.outlines.tracing import trace_image
from ecsphys.geometry.shapes import Box, Capsule, Circle
from ecsphys.geometry.vector import Vec2
from ecsphys.tiled.files import MapError
from ecsphys.tiled.objects import MapObject
from ecsphys.tiled.records import inside
from ecsphys.tiled.tiles import Tile

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

_ROUND = ("ellipse", "capsule")


def has_extent(item: MapObject) -> bool:
    return len(item.points) > 1 if item.points else bool(item.size.x and item.size.y)


def object_shapes(item: MapObject, trace: bool) -> list[Shape]:
    """Shapes for a body at the object's position and angle."""
    with inside(item):
        if not has_extent(item):
            raise MapError("It has no size, so no shape; give its Collider a shape of your own.")
        if item.shape == "polyline":
            return [Chain(item.points)]
        if item.shape == "polygon":
            return list(_pieces(_local(item)))
        tile = item.tile
        if tile is None or not (trace or _drawn_shapes(tile)):
            return [_primitive(item.shape, item.size)]
        if trace:
            return list(_pieces(_stretched(tile_footprint(tile, True), _stretch(item, tile))))
        stretch = _stretch(item, tile)
        return [shape for part in _drawn_shapes(tile) for shape in _stretched_part(part, stretch)]


def object_footprint(item: MapObject, trace: bool) -> BaseGeometry:
    """What an object covers in the world."""
    with inside(item):
        if item.tile:
            local = _stretched(tile_footprint(item.tile, trace), _stretch(item, item.tile))
        else:
            local = _local(item)
    return _placed(local, item)


def tile_footprint(tile: Tile, trace: bool) -> BaseGeometry:
    """What was drawn in the collision editor; or else its opaque pixels, or all of it."""
    import shapely

    half = np.array(tile.size) / 2
    pixel = tile.tileset.pixel
    with inside(f"tile {tile.id} of {tile.tileset.name!r}"):
        if parts := _drawn_shapes(tile):
            drawn = [_placed(_local(part), part) for part in parts]
            return _snapped(shapely.GeometryCollection(drawn), half, 0.5 * pixel)
        if not trace:
            return shapely.Polygon(Box(*tile.size).vertices)
        if tile.image is None:
            raise MapError("It has no image to trace.")
        x, y, width, height = tile.region
        picture = tile.image.load().crop((x, y, x + width, y + height))
    traced = shapely.MultiPolygon(trace_image(picture, 1 / pixel, tolerance=0))
    # A slope's staircase of pixels ends one short of the corner, which would leave a lip.
    snapped = _snapped(traced, half, 1.01 * pixel, corners_only=True).normalize()
    # The careful kind of simplifying keeps a step of the staircase; the other can lose thin parts.
    smooth = snapped.simplify(pixel, preserve_topology=False)
    return smooth if smooth.hausdorff_distance(snapped) <= pixel else snapped.simplify(pixel)


def tile_shapes(tile: Tile, trace: bool, stretch: Vec2) -> list[Shape] | None:
    """A tile's shapes about its centre, or None if it is a full block."""
    import shapely

    if is_round(tile):
        return [shape for part in _drawn_shapes(tile) for shape in _stretched_part(part, stretch)]
    footprint = tile_footprint(tile, trace)
    if is_block(footprint, tile):
        return None
    parts = shapely.get_parts(shapely.get_parts(_stretched(footprint, stretch)))
    lines = [Chain(part.coords) for part in parts if isinstance(part, shapely.LineString)]
    return [*(piece for part in parts for piece in _pieces(part)), *lines]


def is_round(tile: Tile) -> bool:
    """Whether it has only curved shapes. Merged, each would be a chain of some twenty links."""
    parts = _drawn_shapes(tile)
    return bool(parts) and all(part.shape in _ROUND for part in parts)


def is_block(footprint: BaseGeometry, tile: Tile) -> bool:
    fills = footprint.bounds == (*(-tile.size / 2), *(tile.size / 2))
    return fills and bool(footprint.equals(footprint.envelope))


def _drawn_shapes(tile: Tile) -> list[MapObject]:
    return [part for part in tile.shapes if has_extent(part)]


def _primitive(kind: str, size: Vec2) -> Shape:
    radius = min(size) / 2
    if kind in _ROUND and abs(size.x - size.y) < 1e-9:
        return Circle(radius)
    if kind == "capsule":
        end = size / 2 - (radius, radius)
        return Capsule(-end, end, radius)
    return Ellipse(*size) if kind == "ellipse" else Box(*size)


def _local(item: MapObject) -> BaseGeometry:
    import shapely

    if item.shape == "polyline":
        return shapely.LineString(item.points)
    if item.shape != "polygon":
        return shapely.Polygon(_primitive(item.shape, item.size).outline(min(item.size) / 100))
    try:
        return enclosed(np.array(item.points), "The polygon")
    except InvalidValueError as error:
        raise MapError(str(error).partition(";")[0].rstrip(".") + ".") from None


def _placed(geometry: BaseGeometry, item: MapObject) -> BaseGeometry:
    import shapely

    x, y = Vec2(1, 0).rotated(item.angle)
    # Not `@`, whose rounding depends on the processor.
    return shapely.transform(
        geometry, lambda at: at[:, :1] * (x, y) + at[:, 1:] * (-y, x) + item.position
    )


def _stretch(item: MapObject, tile: Tile) -> Vec2:
    return Vec2(
        (-1 if item.flip_x else 1) * item.size.x / (tile.size.x or item.size.x),
        (-1 if item.flip_y else 1) * item.size.y / (tile.size.y or item.size.y),
    )


def _stretched(geometry: BaseGeometry, stretch: Vec2) -> BaseGeometry:
    import shapely

    return shapely.transform(geometry, lambda points: points * stretch)


def _stretched_part(part: MapObject, stretch: Vec2) -> Iterator[Shape]:
    """A tile's collision shape on a resized object. Curves stay true curves if they can."""
    if part.shape in _ROUND and (not part.angle or abs(stretch.x) == abs(stretch.y)):
        size = Vec2(abs(part.size.x * stretch.x), abs(part.size.y * stretch.y))
        centre = part.position.x * stretch.x, part.position.y * stretch.y
        mirrored = stretch.x * stretch.y < 0
        yield _primitive(part.shape, size).moved(centre, -part.angle if mirrored else part.angle)
        return
    geometry = _stretched(_placed(_local(part), part), stretch)
    yield from [Chain(geometry.coords)] if part.shape == "polyline" else _pieces(geometry)


def _pieces(geometry: BaseGeometry) -> Iterator[Shape]:
    for part in polygons(geometry):
        yield from convex_pieces(part)


def _snapped(
    geometry: BaseGeometry, half: np.ndarray, reach: float, corners_only: bool = False
) -> BaseGeometry:
    """Pull points onto the tile's border, so that neighbours meet and merge."""
    import shapely

    def snap(points: np.ndarray) -> np.ndarray:
        near = np.abs(np.abs(points) - half) <= reach
        if corners_only:
            near &= near[:, ::-1]
        return np.where(near, np.copysign(half, points), points)

    parts = shapely.get_parts(geometry)
    snapped = shapely.transform(parts, snap)
    # A shape thinner than the reach would collapse.
    return shapely.GeometryCollection(np.where(shapely.is_valid(snapped), snapped, parts).tolist())
