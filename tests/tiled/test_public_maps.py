"""The platformer's maps, and a corpus that Tiled itself wrote, with pytiled-parser as reference."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
import pytiled_parser
from pytest import approx

import ecsphys as ep
from ecsphys import tiled

GID_BITS = (1 << 28) - 1
TILE_ANCHORS = {None: (-1, -1), "bottom": (0, -1)}
INVALID = {
    "hexagonal/map.tmx": "only orthogonal",
    "hexagonal/map.json": "only orthogonal",
    "json_invalid_tileset/map.json": "tileset.garbage",
    "unknown_type/map.json": "faketype",
}

# The reference leaves its files open.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


def leaves(layers, offset=(0, 0)):
    for layer in layers:
        total = np.add(offset, layer.offset)
        if isinstance(layer, pytiled_parser.LayerGroup):
            yield from leaves(layer.layers, total)
        else:
            yield layer, total


def filled_cells(layer):
    chunks = [(c.coordinates, c.data) for c in layer.chunks or ()] or [((0, 0), layer.data)]
    return {
        (left + column, top + row): number
        for (left, top), rows in chunks
        for row, numbers in enumerate(rows)
        for column, number in enumerate(numbers)
        if number
    }


def anchor_of(item, reference):
    """The point by which Tiled places an object, in half sizes from its centre."""
    if not isinstance(item, pytiled_parser.tiled_object.Tile):
        return -1, 1
    first = max(first for first in reference.tilesets if first <= item.gid & GID_BITS)
    return TILE_ANCHORS[reference.tilesets[first].alignment]


def compare_object(level, ours, theirs, offset, anchor):
    scale = level.pixels_per_metre
    x, y = ours.position + ep.Vec2(*np.multiply(ours.size, anchor) / 2).rotated(ours.angle)
    pixels = x * scale, (level.rows * level.tile_size.y - y) * scale
    assert pixels == approx(offset + theirs.coordinates, abs=1e-6)
    assert ours.size * scale == approx(theirs.size)
    assert -math.degrees(ours.angle) == approx(theirs.rotation)
    assert ours.name == theirs.name
    plain = {k: v for k, v in theirs.properties.items() if type(v) in (str, float, bool)}
    for key, value in plain.items():
        mine = ours.properties[key]
        # The reference leaves the id of an object that a property refers to as text.
        assert mine == value or (type(mine) is int and str(mine) == value)
    if ours.tile:
        assert ours.flip_x == bool(theirs.gid >> 31)


def compare_map(level, reference):
    assert (level.columns, level.rows) == reference.map_size
    assert level.background == reference.background_color
    assert level.properties.keys() == (reference.properties or {}).keys()
    for first, tileset in level.tilesets.items():
        assert tileset.count == reference.tilesets[first].tile_count
    for ours, (theirs, offset) in zip(level.layers, leaves(reference.layers), strict=True):
        assert ours.name == theirs.name
        if isinstance(ours, tiled.TileLayer):
            numbers = ours.gids | ours.flips.astype(np.uint32) << 29
            cells = dict(zip(map(tuple, ours.cells.tolist()), numbers.tolist(), strict=True))
            assert cells == filled_cells(theirs)
        elif isinstance(ours, tiled.ObjectLayer):
            assert len(ours.objects) == len(theirs.tiled_objects)
            for item in theirs.tiled_objects:
                compare_object(
                    level, level.object(item.id), item, offset, anchor_of(item, reference)
                )
        else:
            assert ours.image.path.name == theirs.image.name


def test_platformer_map_reads_as_the_reference_reads_it(platformer_map, tmp_path):
    # The reference insists on knowing which Tiled wrote a map.
    copy = shutil.copytree(platformer_map.parent, tmp_path / "assets") / platformer_map.name
    copy.write_bytes(copy.read_bytes().replace(b"<map ", b'<map tiledversion="1.10" '))
    compare_map(ep.load_map(platformer_map), pytiled_parser.parse_map(copy))


@pytest.mark.corpus("maps/**/*.tmx", "maps/**/map.json", "maps/**/title.json")
def test_public_map_reads_as_the_reference_reads_it(corpus_file):
    if refusal := INVALID.get(f"{corpus_file.parent.name}/{corpus_file.name}"):
        with pytest.raises(tiled.MapError, match=refusal):
            ep.load_map(corpus_file)
    else:
        # The reference needs another library for zstd, so it reads the same map uncompressed.
        plain = Path(str(corpus_file).replace("b64_zstd", "b64"))
        compare_map(ep.load_map(corpus_file), pytiled_parser.parse_map(plain))
