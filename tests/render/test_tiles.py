import math

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.render import tiles as drawing

TILES = {
    "r": ep.Tile(color="red", solid=True),
    "g": ep.Tile("white", color="lime"),
    "q": ep.Tile("quarters"),
    "a": ep.Tile(["quarters#0,0,4,4", "quarters#0,12,4,4"], fps=2),
    "T": ep.Tile(color="blue", size=(1, 9)),
    "x": ep.Tile(solid=True),
}


def spawn(play, cells, at=(0, 0), angle=0, **options):
    tiles = ep.TileMap(cells, TILES, **options)
    play.world.spawn(ep.Transform(at, angle), tiles)
    return tiles


def test_tiles_show_colours_images_and_frames_and_their_colliders_do_not_show(play, colors):
    tiles = spawn(play, ["rgx", "qa."])
    places = (0.5, 1.5), (1.5, 1.5), (2.5, 1.5), (2.5, 1.99), (0.25, 0.75), (1.5, 0.5)
    assert colors(*places) == "rgkkrr"
    tiles.flip((0, 1), x=True)
    play.run(0.6)
    assert colors(*places) == "rgkkgb"


def test_the_picture_follows_edits_and_rollbacks(play, colors):
    tiles = spawn(play, ["rr"])
    snapshot = play.world.snapshot()
    assert colors((0.5, 0.5), (1.5, 0.5)) == "rr"
    tiles[:, :] = ["g."]
    assert colors((0.5, 0.5), (1.5, 0.5)) == "gk"
    tiles.tint = "black"
    assert colors((0.5, 0.5)) == "k"
    play.world.restore(snapshot)
    assert colors((0.5, 0.5), (1.5, 0.5)) == "rr"
    tiles.visible = False
    assert colors((0.5, 0.5)) == "k"


def test_a_map_turns_and_has_parallax(play, colors):
    spawn(play, ["rg"], (1, 1), math.pi / 2, parallax=(0.5, 1))
    play.scene.camera.position = (4, 0)
    assert colors((2.5, 1.5), (2.5, 2.5), (0.5, 1.5)) == "rgk"


def test_a_tall_tile_shows_though_its_cell_is_out_of_view(play, colors):
    spawn(play, ["T"], (0, -12))
    assert colors((0.5, -4)) == "b"


@pytest.mark.parametrize("zoom", [0.31, 1.37])
def test_coloured_tiles_meet_without_seams(play, zoom):
    spawn(play, np.full((130, 130), "r"), (-20.3, -20.7), size=0.37, opacity=0.5)
    play.scene.camera.zoom = zoom
    assert set(np.asarray(play.screenshot())[..., 0].flat) in ({127}, {128})


def test_only_an_edit_near_the_view_makes_quads_and_only_for_the_view(play, monkeypatch):
    tiles, made, window = spawn(play, np.full((200, 200), "g")), [], drawing._Window
    play.screenshot()
    monkeypatch.setattr(drawing, "_Window", lambda *given: made.append(given[1]) or window(*given))
    tiles[100, 100] = "r"
    play.screenshot()
    assert not made
    tiles[1, 198] = "r"
    play.screenshot()
    # The window reaches 7.5 m into the map, and the tall tile could show from 8 m farther.
    assert len(made) == 1 and len(made[0].boxes) == 16**2
