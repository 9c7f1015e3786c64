import gc
import json
import random
import weakref

import numpy as np
import pytest
from PIL import Image

import ecsphys as ep
from ecsphys.app import images
from ecsphys.render import atlas as atlas_module
from ecsphys.render.atlas import Atlas
from ecsphys.render.packing import PAGE_SIZE, Packer
from ecsphys.render.slots import MARGIN

CORNERS = (-1, 1), (1, 1), (-1, -1), (1, -1)


class Copy:
    """The pages as a painter would have them."""

    def __init__(self, atlas):
        self.atlas, self.stamp, self.pages = atlas, 0, {}

    def update(self):
        """Returns how many texels were sent."""
        sent = 0
        for page, x, y, pixels in self.atlas.patches(self.stamp):
            if page not in self.pages:
                self.pages[page] = np.zeros((*self.atlas.pages[page][::-1], 4), np.uint8)
            height, width = pixels.shape[:2]
            assert not any(side % MARGIN for side in (x, y, width, height))
            self.pages[page][y : y + height, x : x + width] = pixels
            sent += width * height
        self.stamp = self.atlas.stamp
        return sent

    def framed(self, region):
        x, y, width, height, page = region
        return self.pages[page][y - MARGIN : y + height + MARGIN, x - MARGIN : x + width + MARGIN]


def noise(rng, width, height):
    return rng.integers(0, 256, (height, width, 4), np.uint8)


def atlas_of(play):
    return play._session.frame_builder.atlas


def test_rectangles_never_overlap_and_all_room_comes_back():
    rng, packer, placed = random.Random(0), Packer(), []
    for _ in range(1500):
        if placed and rng.random() < 0.45:
            packer.free(*placed.pop(rng.randrange(len(placed)))[:4])
            continue
        width, height = (rng.choice([24, 40, 136, 520, 1100, 2048, 2056]) for _ in "wh")
        page, x, y = packer.place(width, height)
        assert x + width <= packer.pages[page][0] and y + height <= packer.pages[page][1]
        for other, left, top, across, down in placed:
            assert other != page or not (-width < x - left < across and -height < y - top < down)
        placed.append((page, x, y, width, height))
    for rectangle in placed:
        packer.free(*rectangle[:4])
    assert not packer.pages


@pytest.mark.parametrize("seed", range(2))
def test_every_copy_of_the_pages_shows_the_images_after_any_edits(tmp_path, seed):
    rng, assets = np.random.default_rng(seed), ep.Assets(tmp_path)
    atlas = Atlas(assets._images)
    eager, lazy = Copy(atlas), Copy(atlas)
    Image.fromarray(noise(rng, 45, 30)).save(tmp_path / "a.png")
    frames = {"f": {"frame": {"x": 3, "y": 2, "w": 9, "h": 12}, "rotated": True}}
    (tmp_path / "a.json").write_text(json.dumps({"frames": frames}))
    assets.atlas("a.json")
    keys = ("a", False), ("a", True), ("a#5,4,20,17", False), ("a#5,4,20,17#1,1,8,8", False)
    for step in range(120):
        for _ in range(rng.choice([1, 1, 1, 3, 80], p=[0.3, 0.3, 0.3, 0.08, 0.02])):
            chance = rng.random()
            if chance < 0.88:
                assets.update("a", noise(rng, *rng.integers(1, 25, 2)), rng.integers(-10, 45, 2))
            elif chance < 0.94:
                image = Image.fromarray(noise(rng, rng.choice([45, 48]), 30))
                assets.add("a", image if chance < 0.92 else image.copy)
            elif chance < 0.96 and "a" in assets._made:
                assets.remove("a")
            else:
                Image.fromarray(noise(rng, 45, 30)).save(tmp_path / "a.png")
                assets._reload("a.png")
        atlas.begin_frame()
        regions = {key: atlas.region(*key) for key in (*keys, ("f", False))}
        for copy in (eager, lazy)[: 1 + (step % 40 == 39)]:
            copy.update()
            for (name, repeating), region in regions.items():
                pixels = np.asarray(assets.image(name).convert("RGBa"))
                pad = [(MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)]
                framed = np.pad(pixels, pad, "wrap" if repeating else "edge")
                assert (copy.framed(region) == framed).all()


def test_a_small_update_sends_little_and_rebuilds_nothing(tmp_path):
    assets = ep.Assets(tmp_path)
    assets.add("ground", Image.new("RGBA", (1500, 1000), "brown"))
    atlas = Atlas(assets._images)
    copy, regions = Copy(atlas), [atlas.region("ground"), atlas.region("ground#0,0,500,500")]
    copy.update()
    assets.update("ground", Image.new("RGBA", (20, 20)), at=(700, 300))
    atlas.begin_frame()
    assert 0 < copy.update() <= 32 * 32
    assert [atlas.region("ground"), atlas.region("ground#0,0,500,500")] == regions
    assert atlas.epoch == 0


def test_an_update_and_a_reload_show_on_a_sprite(play, colors, tmp_path):
    play.world.spawn(ep.Transform((0, 0)), ep.Sprite("quarters", 4))
    assert colors(*CORNERS) == "rgbw"
    Image.new("RGB", (16, 16), "blue").save(tmp_path / "quarters.png")
    play.game.assets._reload("quarters.png")
    play.game.assets.update("quarters", np.zeros((8, 8, 4), np.uint8), at=(8, 0))
    assert colors(*CORNERS) == "bkbb" and atlas_of(play).epoch == 0
    play.game.assets.add("quarters", Image.new("RGB", (3, 3), "red"))
    assert colors(*CORNERS) == "rrrr"


@pytest.mark.parametrize("growth", [0, 1])
def test_an_image_replaced_in_every_frame_takes_the_room_of_one(growth):
    with ep.Playtest(ep.Game(lambda scene: None)) as play:
        play.world.spawn(ep.Transform(), ep.Sprite("screen"))
        for frame in range(120):
            play.game.assets.add("screen", Image.new("RGB", (256 + growth * frame, 256), frame))
            assert play.texts == []
        assert len(atlas_of(play).pages) == len(atlas_of(play)._by_stamp) == 1


@pytest.mark.parametrize("from_files", [False, True])
def test_the_backdrops_of_past_levels_are_let_go(tmp_path, monkeypatch, from_files):
    # As if each were 2,000 pixels square.
    monkeypatch.setattr(atlas_module, "GROWTH", PAGE_SIZE**2 // 100)
    monkeypatch.setattr(images, "MOST_CACHED", images.MOST_CACHED // 100)

    def level(scene, number):
        backdrop = Image.new("RGB", (200, 200), number)
        if from_files:
            backdrop.save(tmp_path / f"{number}.png")
        else:
            scene.game.assets.add(str(number), backdrop.copy)
        scene.world.spawn(ep.Transform(), ep.Sprite(str(number)))

    with ep.Playtest(ep.Game(lambda scene: None, assets=tmp_path)) as play:
        for number in range(30):
            play.game.switch(level, number)
            play.run(0)
            assert play.texts == []
            assert len(atlas_of(play)._by_stamp) <= 3 and len(play.game.assets._images._cache) <= 3


def test_glyphs_and_images_that_go_unused_are_freed_and_those_that_show_stay(
    play, colors, monkeypatch
):
    monkeypatch.setattr(atlas_module, "GROWTH", 50_000)
    monkeypatch.setattr(atlas_module, "SPARE", 50_000)
    atlas, letter = atlas_of(play), ["A"]
    atlas._sweep_at = 0
    play.world.spawn(ep.Transform((0, 0)), ep.Sprite("quarters", 4))
    play.world.spawn(ep.Transform((0, 3)), ep.Text("Kept", 1))
    play.scene.hud(lambda canvas: canvas.text(f"still {letter[0]}", (100, 20)))
    before = np.asarray(play.screenshot())
    for letter[0] in map(chr, range(0x410, 0x450)):
        assert play.texts and len(atlas._by_stamp) < 32
    letter[0] = "A"
    assert atlas.epoch > 3 and (np.asarray(play.screenshot()) == before).all()


def test_nothing_is_freed_while_an_old_frame_is_kept(tmp_path):
    assets = ep.Assets(tmp_path)
    atlas = Atlas(assets._images)
    assets.add("a", Image.new("RGB", (2100, 8)))
    old = atlas.region("a")
    assets.add("a", Image.new("RGB", (8, 8)))
    atlas.begin_frame(keep=True)
    assert atlas.region("a") != old and old.page in atlas.pages
    atlas.begin_frame()
    assert old.page not in atlas.pages


def test_a_painter_deletes_the_textures_of_pages_that_have_gone(play):
    play.world.spawn(ep.Transform(), ep.Sprite("wide"))
    play.game.assets.add("wide", Image.new("RGB", (2100, 8)))
    play.screenshot()
    from ecsphys.render.pages import Pages  # needs the context

    pages = Pages(atlas_of(play))
    for width in range(2101, 2106):
        play.game.assets.add("wide", Image.new("RGB", (width, 8)))
        assert play.texts == []
        pages.update()
        assert len(pages.textures) == 1
    pages.close()


@pytest.mark.parametrize(
    ("options", "places"),
    [
        ({}, [(1, 3), (3, 3), (1, 1), (3, 1)]),
        ({"flip_x": True}, [(-1, 3), (-3, 3), (-1, 1), (-3, 1)]),
        ({"angle": np.pi / 2}, [(-3, 1), (-3, 3), (-1, 1), (-1, 3)]),
        ({"scale": 0.5, "offset": (-2, 0)}, [(-1.5, 1.5), (-0.5, 1.5), (-1.5, 0.5), (-0.5, 0.5)]),
    ],
)
def test_a_frame_is_placed_turned_and_flipped_about_its_pivot(play, colors, options, places):
    frame = {"frame": {"x": 0, "y": 0, "w": 16, "h": 16}, "pivot": {"x": 0, "y": 1}}
    (play.game.assets.folder / "quarters.json").write_text(json.dumps({"frames": {"q": frame}}))
    play.game.assets.atlas("quarters.json")
    sprite = ep.Sprite("white", 4, **options)
    play.world.spawn(ep.Transform((0, 0)), sprite)
    play.screenshot()
    sprite.image = "q"
    assert colors(*places) == "rgbw"


def test_an_image_that_particles_once_showed_can_be_removed(play):
    play.game.assets.add("spark", Image.new("RGB", (2, 2)))
    play.scene.burst(ep.Particles(image="spark", life=0.05), (0, 0), 3)
    assert play.texts == []
    play.run(0.1)
    play.game.assets.remove("spark")
    play.scene.burst(ep.Particles(image="white"), (0, 0), 3)
    assert play.texts == [] and atlas_of(play).get(("spark", False)) is None


def test_a_world_that_was_drawn_is_freed_when_its_level_restarts():
    class Mark:
        pass

    def level(scene):
        for x in range(3):
            mark = Mark()
            marks.append(weakref.ref(mark))
            scene.world.spawn(ep.Transform((x, 0)), ep.Collider(ep.Box(1, 1)), ep.Text("a"), mark)
        worlds.append(weakref.ref(scene.world))

    marks, worlds = [], []
    with ep.Playtest(ep.Game(level)) as play:
        for _ in range(5):
            play.game.switch(level)
            play._session.tick()
            assert play.texts == []
        gc.collect()
        assert [world() is not None for world in worlds] == [False] * 5 + [True]
        assert sum(mark() is not None for mark in marks) == 3


def test_a_shaders_image_follows_an_update(play, colors):
    code = "uniform sampler2D art; vec4 effect(vec2 uv) { return texture(art, uv); }"
    play.game.shader = ep.Shader(code, art="quarters#0,0,16,16")
    corners = [(3 * x, 3 * y) for x, y in CORNERS]
    assert colors(*corners) == "rgbw"
    play.game.assets.update("quarters", Image.new("RGB", (16, 8), "blue"))
    assert colors(*corners) == "bbbw"


def test_frames_of_one_size_each_stand_on_their_own_pivot(play, colors):
    cut = {"x": 0, "y": 0, "w": 4, "h": 4}
    frames = {name: {"frame": cut, "pivot": {"x": x, "y": 0.5}} for x, name in enumerate("RL")}
    (play.game.assets.folder / "white.json").write_text(json.dumps({"frames": frames}))
    play.game.assets.atlas("white.json")
    sprite = ep.Sprite("R", 4)
    play.world.spawn(ep.Transform((0, 0)), sprite)
    for sprite.image, seen in ("R", "kkww"), ("L", "wwkk"), ("white", "kwwk"), ("R", "kkww"):
        assert colors((-3, 0), (-1, 0), (1, 0), (3, 0)) == seen
