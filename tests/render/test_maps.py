import json

import numpy as np
import pytest

import ecsphys as ep

FLIP_X, FLIP_Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
QUARTERS = (0.25, 0.75), (0.75, 0.75), (0.25, 0.25), (0.75, 0.25)


def load(play, layers, *, side=1, tile=16, tiles=(), **options):
    """A square map whose tileset is the picture of four coloured quarters."""
    tileset = {"firstgid": 1, "name": "set", "image": "quarters.png", "tiles": list(tiles)}
    sizes = {"tilewidth": tile, "tileheight": tile}
    tileset |= {**sizes, "imagewidth": 16, "imageheight": 16}
    layers = [{"name": "layer", "width": side, "height": side, **layer} for layer in layers]
    data = {"orientation": "orthogonal", "width": side, "height": side, **sizes}
    text = json.dumps({**data, "type": "map", "tilesets": [tileset], "layers": layers})
    (play.game.assets.folder / "level.json").write_text(text)
    return play.scene.load_map("level.json", **options)


def cells(data, **more):
    return {"type": "tilelayer", "data": data, **more}


def things(*objects):
    square = {"x": 0, "y": 8, "width": 8, "height": 8}
    numbered = [{"id": id, **square, **item} for id, item in enumerate(objects, 1)]
    return {"type": "objectgroup", "objects": numbered}


@pytest.mark.parametrize(
    ("flips", "expected"),
    [
        (0, "rgbw"),
        (FLIP_X, "grwb"),
        (FLIP_Y, "bwrg"),
        (DIAGONAL, "rbgw"),
        # This is how Tiled turns a tile a quarter clockwise.
        (DIAGONAL | FLIP_X, "brwg"),
    ],
)
def test_tiles_flip_as_in_tiled(play, colors, flips, expected):
    load(play, [cells([1 | flips])])
    assert colors(*QUARTERS) == expected


@pytest.mark.parametrize("zoom", [0.31, 1, 1.37, 7.7])
def test_tiles_meet_without_seams_or_bleeding(play, zoom):
    load(play, [cells([4] * 100**2, opacity=0.5)], side=100, tile=8)
    play.scene.camera.zoom = zoom
    for place in (20, 20.025, 47.333, 80.125):
        play.scene.camera.position = place, place
        picture = np.asarray(play.screenshot())
        assert picture.min() == picture.max() in (127, 128)


def test_tiles_animate(play, colors):
    frames = [{"tileid": 0, "duration": 100}, {"tileid": 2, "duration": 300}]
    layers = [cells([1, 0, 0, 0]), things({"gid": 1, "x": 8})]
    load(play, layers, side=2, tile=8, tiles=[{"id": 0, "animation": frames}])
    seen = []
    for seconds in (0.05, 0.1, 0.2, 0.1):
        play.run(seconds)
        seen.append(colors((0.5, 1.5), (1.5, 1.5)))
    assert seen == ["rr", "bb", "bb", "rr"]


def test_a_tile_layer_has_parallax_and_moves_with_the_origin(play, colors):
    load(play, [cells([1], parallaxx=0.5)], tile=8)
    play.scene.camera.bounds, play.scene.camera.position = None, (4, 0)
    assert colors((0.5, 0.5), (2.5, 0.5)) == "kr"
    play.scene.shift((100, 0))
    assert colors((100.5, 0.5), (102.5, 0.5)) == "kr"


def test_a_spawned_object_wears_its_tile_in_its_place_among_the_scenery(play, colors):
    layers = [things({"gid": 3}, {"gid": 1, "type": "coin"})]
    load(play, layers, tile=8, prefabs={"coin": lambda item: [item.collider(sensor=True)]})
    assert colors((0.5, 0.5)) == "r"
    play.world.query("coin")[0][0].despawn()
    assert colors((0.5, 0.5)) == "b"


def test_layers_after_the_objects_are_in_front_of_the_games_own_entities(play, colors):
    layers = [cells([1, 1, 0, 0]), things({"type": "start"}), cells([3, 0, 0, 0])]
    load(play, layers, side=2, tile=8)
    play.world.spawn(ep.Transform((1, 1)), ep.Sprite("white", 2))
    assert colors((0.5, 1.5), (1.5, 1.5)) == "bw"


def test_an_image_layer_repeats(play, colors):
    load(play, [{"type": "imagelayer", "image": "quarters.png", "repeatx": True}])
    assert colors(*((x - 3, y) for x, y in QUARTERS), (0.5, 2)) == "rgbwk"


def test_a_missing_image_matters_only_when_it_is_drawn(play):
    (play.game.assets.folder / "quarters.png").unlink()
    load(play, [cells([1]), things({"gid": 1})])
    play.run(0.1)
    with pytest.raises(ep.EcsphysError, match=r"quarters\.png"):
        play.screenshot()


def test_a_resumed_map_shows_what_was_left(play, colors, tmp_path):
    coins = things({"gid": 1, "type": "coin"}, {"gid": 2, "type": "coin", "x": 8})
    load(play, [cells([0, 0, 3, 0]), coins], side=2, tile=8, prefabs={"coin": lambda item: []})
    play.world.query("coin")[0][0].despawn()
    play.world.save(tmp_path / "game.save")

    def resume(scene):
        scene.background = "black"
        scene.load_world(tmp_path / "game.save")
        scene.load_map("level.json", spawn=False)

    play.game.switch(resume)
    play.run(0)
    assert colors((0.5, 1.5), (1.5, 1.5), (0.5, 0.5)) == "kgb"
