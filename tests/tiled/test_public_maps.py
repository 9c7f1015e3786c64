"""Maps that Tiled itself wrote, with pytiled-parser as the reference."""

import math
from pathlib import Path

import numpy as np
import pytest
import pytiled_parser
from pytest import approx

import ecsphys as ep
from ecsphys import tiled

MAPS = Path(__file__).parents[3] / "shared/data/maps"
FILES = sorted(p for pattern in ("*.tmx", "map.json", "title.json") for p in MAPS.rglob(pattern))
INVALID = {
    "hexagonal/map.tmx": "only orthogonal",
    "hexagonal/map.json": "only orthogonal",
    "json_invalid_tileset/map.json": "tileset.garbage",
    "unknown_type/map.json": "faketype",
}

pytestmark = pytest.mark.skipif(not FILES, reason="the public maps are not here")


def name(path):
    return f"{path.parent.name}/{path.name}"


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


def compare_object(level, ours, theirs, offset):
    scale = level.pixels_per_metre
    corner = ep.Vec2(-ours.size.x, -ours.size.y if ours.tile else ours.size.y) / 2
    x, y = ours.position + corner.rotated(ours.angle)
    pixels = x * scale, (level.rows * level.tile_size.y - y) * scale
    assert pixels == approx(offset + theirs.coordinates, abs=1e-6)
    assert ours.size * scale == approx(theirs.size)
    assert -math.degrees(ours.angle) == approx(theirs.rotation)
    assert ours.name == theirs.name
    plain = {k: v for k, v in theirs.properties.items() if type(v) in (str, float, bool)}
    assert plain.items() <= ours.properties.items()
    if ours.tile:
        assert ours.flip_x == bool(theirs.gid >> 31)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("path", FILES, ids=name)
def test_map_reads_as_the_reference_reads_it(path):
    if name(path) in INVALID:
        with pytest.raises(tiled.MapError, match=INVALID[name(path)]):
            ep.load_map(path)
        return
    level = ep.load_map(path)
    # The reference needs another library for zstd, so it reads the same map uncompressed.
    reference = pytiled_parser.parse_map(Path(str(path).replace("b64_zstd", "b64")))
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
                compare_object(level, level.object(item.id), item, offset)
        else:
            assert ours.image.path.name == theirs.image.name
