import numpy as np
import pytest
from PIL import Image

import ecsphys as ep


@pytest.fixture
def play(opengl, tmp_path):
    """A black scene of 200 by 200 pixels, 20 to the metre, centred on the origin."""

    def blank(scene):
        scene.background = "black"
        scene.camera.fit((-5, -5), (5, 5))
        scene.world.gravity = (0, 0)

    # Red and green on top, blue and white below.
    quarters = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]])
    Image.fromarray(quarters.repeat(8, 0).repeat(8, 1)).save(tmp_path / "quarters.png")
    Image.new("RGB", (4, 4), "white").save(tmp_path / "white.png")
    with ep.Playtest(ep.Game(blank, size=(200, 200), assets=tmp_path)) as play:
        yield play


@pytest.fixture
def colors(play):
    """The colours at places in the world, as letters; "k" is black and "?" anything else."""
    letters = {(1, 0, 0): "r", (0, 1, 0): "g", (0, 0, 1): "b", (1, 1, 1): "w", (0, 0, 0): "k"}

    def at(*places):
        picture = np.asarray(play.screenshot())[::-1] / 255
        points = [play.scene.camera.to_screen(place) for place in places]
        return "".join(letters.get(tuple(picture[int(y), int(x)].round(1)), "?") for x, y in points)

    return at
