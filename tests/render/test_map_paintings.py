"""Whole maps as the renderer draws them, against paintings of them by Pillow."""

import numpy as np
import pytest
from PIL import Image

import ecsphys as ep
from ecsphys import tiled


def picture_of(tile):
    x, y, width, height = tile.region
    return tile.image.load().crop((x, y, x + width, y + height))


def pictures(level, layer):
    """Each picture of a layer, flipped, with its centre, its size and its angle in the world."""
    if isinstance(layer, tiled.ObjectLayer):
        for item in layer.objects:
            if item.tile and item.visible:
                pixels = np.array(picture_of(item.tile))
                pixels = pixels[:: 1 - 2 * item.flip_y, :: 1 - 2 * item.flip_x]
                yield Image.fromarray(pixels), item.position, item.size, item.angle
    elif isinstance(layer, tiled.TileLayer):
        tiles = zip(layer.gids.tolist(), layer.flips, layer.centers, layer.sizes, strict=True)
        for gid, flips, centre, size in tiles:
            pixels = np.array(picture_of(level.tile(gid)))
            pixels = pixels.swapaxes(0, 1) if flips & tiled.FLIP_DIAGONAL else pixels
            pixels = pixels[::-1] if flips & tiled.FLIP_Y else pixels
            pixels = pixels[:, ::-1] if flips & tiled.FLIP_X else pixels
            yield Image.fromarray(pixels), centre, size, 0
    else:
        picture, size = layer.image.load(), np.divide(layer.image.size, level.pixels_per_metre)
        copies = int(level.bounds[1].x / size[0]) + 2 if layer.repeat_x else 0
        for copy in range(-copies, copies + 1):
            yield picture, size * (copy + 0.5, -0.5) + layer.offset, size, 0


def paint(level, size, camera):
    painting, scale = Image.new("RGBA", size, tuple(level.background)), level.pixels_per_metre
    for layer in (layer for layer in level.layers if layer.visible):
        drift = np.subtract(camera, level.parallax_origin) * (1 - np.array(layer.parallax))
        tint = np.float32(layer.tint) / 255 * np.float32((1, 1, 1, layer.opacity))
        tint_table = np.uint8(np.outer(tint, range(256)).round()).ravel().tolist()
        for picture, centre, extent, angle in pictures(level, layer):
            picture = picture.resize([round(side * scale) for side in extent]).point(tint_table)
            picture = picture.rotate(np.degrees(angle), expand=True)
            x, y = (drift + centre) * scale
            corner = round(x - picture.width / 2), round(size[1] - y - picture.height / 2)
            painting.alpha_composite(picture, corner)
    return painting.convert("RGB")


def differences(path):
    """How far each channel of each pixel is from the painting's, at half the map's size."""
    level = ep.load_map(path)
    width, height = map(round, level.bounds[1] * level.pixels_per_metre)

    def show(scene):
        scene.camera.fit(*scene.load_map(level).bounds)

    with ep.Playtest(ep.Game(show, size=(width // 2, height // 2))) as play:
        drawn, camera = play.screenshot(), play.scene.camera.position
    return np.abs(np.float32(drawn) - np.float32(paint(level, (width, height), camera).reduce(2)))


def test_platformer_map_matches_a_painting_of_it(opengl, platformer_map):
    difference = differences(platformer_map)
    assert difference.mean() < 2
    # A lost coin or a wrong tile would vanish in the mean of a whole level.
    patches = Image.fromarray(difference.mean(axis=2)).reduce(16)
    assert np.max(patches) < 12


@pytest.mark.corpus("maps/sticker-knight/map/sandbox.tmx")
def test_sticker_knight_matches_a_painting_of_it(opengl, corpus_file):
    assert differences(corpus_file).mean() < 2
