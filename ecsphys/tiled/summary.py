"""`ecsphys map`: a map's layers, tiles, objects and colliders, in words."""

import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ecsphys.errors import EcsphysWarning
from ecsphys.geometry.chain import Chain
from ecsphys.tiled.layers import ImageLayer, Layer, ObjectLayer, TileLayer
from ecsphys.tiled.model import Map
from ecsphys.tiled.omissions import omissions
from ecsphys.tiled.reader import load_map
from ecsphys.tiled.terrain import Terrain, build_terrain
from ecsphys.tiled.tiles import Image, Tileset


def load_and_report(path: Path, solid: list[str] | None) -> tuple[Map, list[Terrain]]:
    """Read a map and build its colliders. Print their summary, and then the reader's warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", EcsphysWarning)
        level = load_map(path)
    terrain = build_terrain(level, solid)
    summary = "\n".join(_summary(level, terrain))
    encoding = sys.stdout.encoding or "utf-8"
    print(summary.encode(encoding, "backslashreplace").decode(encoding))
    # Only a game knows which fonts it has.
    for message in (*(each.message for each in caught), *omissions(level, lambda family: True)):
        print(f"ecsphys: {message}", file=sys.stderr)
    return level, terrain


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _summary(level: Map, terrain: list[Terrain]) -> Iterator[str]:
    low, high = level.bounds
    grid = "infinite, with tiles" if level.infinite else f"{level.columns} x {level.rows} tiles"
    yield "{}: {} of {:g} x {:g} pixels, {:g} x {:g} m".format(
        level.path.name, grid, *level.tile_size * level.pixels_per_metre, *high - low
    )
    tiles = sum(len(x.gids) for x in level.layers if isinstance(x, TileLayer))
    yield f"\nLayers: {len(level.layers)}, with {_count(tiles, 'tile')}"
    yield from (f"  {_layer(layer)}" for layer in level.layers)
    yield f"\nTilesets: {len(level.tilesets)}"
    yield from (f"  {_tileset(tileset)}" for tileset in level.tilesets.values())
    yield f"\nObjects: {len(level.objects)}"
    for kind, number in Counter(item.kind for item in level.objects).most_common():
        yield f"  {kind or '(no class)'}: {number}"
    yield f"\nColliders: {sum(len(part.shapes) for part in terrain)}"
    yield from (f"  {_terrain(part)}" for part in terrain)
    if not terrain:
        yield "  Give a layer or a tile the property solid = true, or pass --solid LAYER."


def _missing(images: list[Image | None]) -> str:
    paths = {image.path for image in images if image and image.path}
    absent = sorted(path.name for path in paths if not os.path.exists(path))
    more = f" and {len(absent) - 3} more" if len(absent) > 3 else ""
    return f", missing {', '.join(absent[:3])}{more}" if absent else ""


def _layer(layer: Layer) -> str:
    name, group = layer.name or "(no name)", layer.group
    while group:
        name, group = f"{group.name}/{name}", group.group
    content = "image"
    if isinstance(layer, TileLayer):
        content = _count(len(layer.gids), "tile")
    elif isinstance(layer, ObjectLayer):
        content = _count(len(layer.objects), "object")
    elif isinstance(layer, ImageLayer):
        content += _missing([layer.image])
    hidden = "" if layer.visible else ", hidden"
    parallax = "" if layer.parallax == (1, 1) else ", parallax {:g} x {:g}".format(*layer.parallax)
    return f"{name}: {content}{hidden}{parallax}"


def _tileset(tileset: Tileset) -> str:
    tiles = "tiles" if tileset.count is None else _count(tileset.count, "tile")
    images = [tileset.image, *(tile.image for tile in tileset._tiles.values())]
    source = "one image" if tileset.image else "separate images"
    return f"{tileset.name or '(no name)'}: {tiles} from {source}{_missing(images)}"


def _terrain(terrain: Terrain) -> str:
    surface, shapes = terrain.surface, terrain.shapes
    role = "sensor" if surface.sensor else "one-way" if surface.one_way else "solid"
    points = sum(len(shape.outline()) for shape in shapes)
    noun = "chain" if all(isinstance(shape, Chain) for shape in shapes) else "shape"
    return (
        f"{role} {surface.kind}".rstrip()
        + f": {_count(len(shapes), noun)} of {points} points, friction {surface.friction:g}"
    )
