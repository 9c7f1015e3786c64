import json

import numpy as np
import pytest
from PIL import Image

import ecsphys as ep

FLIP_X, FLIP_Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
QUARTERS = (0.25, 0.75), (0.75, 0.75), (0.25, 0.25), (0.75, 0.25)


def load(play, layers, *, side=1, tile=16, tiles=(), name="level.json", **options):
    """A square map whose tileset is the picture of four coloured quarters."""
    tileset = {"firstgid": 1, "name": "set", "image": "quarters.png", "tiles": list(tiles)}
    sizes = {"tilewidth": tile, "tileheight": tile}
    tileset |= {**sizes, "imagewidth": 16, "imageheight": 16}
    layers = [{"name": "layer", "width": side, "height": side, **layer} for layer in layers]
    data = {"orientation": "orthogonal", "width": side, "height": side, **sizes}
    text = json.dumps({**data, "type": "map", "tilesets": [tileset], "layers": layers})
    (play.game.assets.folder / name).write_text(text)
    return play.scene.load_map(name, **options)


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


def enlarge(play, width, height):
    """The new part of the picture is green."""
    path = play.game.assets.folder / "quarters.png"
    larger = Image.new("RGB", (width, height), "lime")
    larger.paste(Image.fromarray(np.array(Image.open(path))))
    larger.save(path)


def test_an_image_that_was_enlarged_is_drawn_whole(play, colors):
    enlarge(play, 16, 32)
    picture = {"image": "quarters.png", "imagewidth": 16, "imageheight": 16}
    layers = [cells([2, 0, 0, 3]), {"type": "imagelayer", **picture, "offsetx": -16}]
    load(play, layers, side=2, tiles=[{"id": 2, **picture}])
    assert colors((0.25, 1.75)) == "g"  # a tile from the new row of the sheet
    assert colors((1.25, 1.75), (1.25, 0.25)) == "rg"  # a tile with an image of its own
    assert colors((-0.75, 1.75), (-0.75, 1.25), (-0.75, 0.25)) == "rbg"  # an image layer


def test_two_maps_of_one_name_keep_their_own_tiles(play, colors):
    for place, color in (("town", "red"), ("house", "blue")):
        (play.game.assets.folder / place).mkdir()
        Image.new("RGB", (16, 16), color).save(play.game.assets.folder / place / "quarters.png")
    layers = [cells([1, 0, 0, 0]), things({"gid": 1, "x": 16})]
    places = (0.5, 1.5), (1.25, 1.75)
    load(play, layers, side=2, name="town/map.json")
    assert colors(*places) == "rr"
    play.game.push(lambda scene: None)
    play.run(0)
    load(play, layers, side=2, name="house/map.json")
    assert colors(*places) == "bb"
    play.game.pop()
    play.run(0)
    assert colors(*places) == "rr"


def test_a_save_that_names_images_by_the_file_alone_still_shows_them(play, colors):
    folder = play.game.assets.folder
    (folder / "town").mkdir()
    (folder / "quarters.png").rename(folder / "town/quarters.png")
    play.world.spawn(ep.Transform((0.5, 0.5)), ep.Sprite("map.json:tile 3"))
    load(play, [things({"gid": 3})], tile=8, name="town/map.json", spawn=False)
    assert colors((0.5, 0.5)) == "b"


@pytest.mark.parametrize("flips", range(8))
def test_an_editable_layer_looks_like_a_fixed_one(play, flips):
    layer = cells([1 | flips << 29, 0, 1, 1], tintcolor="#ff8080", offsetx=5, parallaxx=0.5)
    play.scene.camera.position = (1, 0)
    load(play, [layer], side=2)
    fixed = np.asarray(play.screenshot())
    for (entity,) in play.world.query("terrain"):
        entity.despawn()
    del play.scene._tiles[1:]
    load(play, [layer], side=2, editable=["layer"])
    assert fixed.any() and np.array_equal(play.screenshot(), fixed)


def test_a_resumed_map_shows_its_edits(play, colors, tmp_path):
    load(play, [cells([1, 1, 0, 0])], side=2, tile=8, editable=["layer"])
    ((_, layer),) = play.world.query(ep.TileMap, "layer")
    layer[:, 0] = [[0, 3]]
    play.world.save(tmp_path / "game.save")

    def resume(scene):
        scene.background = "black"
        scene.load_world(tmp_path / "game.save")
        scene.load_map("level.json", spawn=False)

    with ep.Playtest(ep.Game(resume, size=(20, 20), assets=tmp_path)) as again:
        again.scene.camera.fit((0, 0), (2, 2))
        assert np.asarray(again.screenshot())[5, [5, 15], :3].tolist() == [[0, 0, 0], [0, 0, 255]]


@pytest.mark.parametrize(
    ("layer", "options"),
    [
        (cells([1], name="top"), {}),
        (cells([1], name="top"), {"editable": ["top"]}),
        (things({"gid": 1, "y": 16, "width": 16, "height": 16}), {}),
        ({"type": "imagelayer", "image": "quarters.png"}, {}),
    ],
)
@pytest.mark.parametrize(("mode", "expected"), [("multiply", "kkbb"), ("difference", "??k?")])
def test_a_layer_is_blended_by_its_mode(play, colors, layer, options, mode, expected):
    play.scene.background = "blue"
    load(play, [layer | {"mode": mode}], **options)
    assert colors(*QUARTERS) == expected


@pytest.mark.parametrize("halign", ["left", "center", "right", "justify"])
def test_text_wraps_within_its_box(play, halign):
    text = {"text": "mmm mmm mmm mmm", "pixelsize": 12, "color": "#ffffff", "wrap": True}
    load(play, [things({"y": 0, "width": 48, "height": 64, "text": text | {"halign": halign}})])
    play.scene.camera.bounds, play.scene.camera.position = None, (0, 0)
    rows, columns = np.nonzero(np.asarray(play.screenshot())[..., 0] > 127)
    assert 100 <= columns.min() < columns.max() <= 160 and np.ptp(rows) > 3 * 15


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (things({"text": {"text": "a", "italic": True}}), "italics"),
        (things({"text": {"text": "a", "underline": True}}), "underline"),
        (things({"text": {"text": "a", "strikeout": True}}), "strikeout"),
        (things({"text": {"text": "a", "kerning": False}}), "kerning"),
        (things({"text": {"text": "a", "fontfamily": "Gothic"}}), r"add Gothic\.ttf"),
        (things({"text": {"text": "a"}}) | {"parallaxx": 0.5}, "parallax"),
        (things({"text": {"text": "a"}}) | {"mode": "screen"}, "blend mode 'screen'"),
        (cells([1], mode="hue"), "'hue' is ignored"),
        ({"type": "group", "mode": "add", "layers": []}, "give it to its layers"),
    ],
)
def test_what_cannot_be_drawn_gets_a_warning(play, layer, message):
    with pytest.warns(ep.EcsphysWarning, match=f"level.json: layer 'layer': .*{message}") as caught:
        load(play, [layer])
    assert len(caught) == 1
