from importlib.resources import files

import numpy as np

import ecsphys as ep
from ecsphys.app.map_viewer import viewer
from ecsphys.tiled.terrain import build_terrain


def test_viewer_shows_the_whole_map_and_toggles_its_colliders(opengl):
    level = ep.load_map(files("ecsphys_games.platformer") / "assets/meadow.tmx")

    def outlined():
        red, green, blue = np.array(play.screenshot().convert("RGB")).T
        return ((red > 240) & (green < 90) & (blue > 220)).any()

    with ep.Playtest(viewer(level, build_terrain(level))) as play:
        low, high = play.scene.camera.view
        assert low.x <= 0 and high.x >= level.columns
        assert outlined()
        play.tap("c")
        assert not outlined()
