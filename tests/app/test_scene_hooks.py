import pickle

import numpy as np
import pytest
from PIL import Image

import ecsphys as ep


class Witness:
    def __init__(self):
        self.log = []

    @ep.hookimpl
    def scene_start(self, world, scene):
        assert scene.world is world
        self.log.append("start")
        scene.hud(lambda canvas: canvas.text("hud", (9, 9)))
        scene.on(int)(self.log.append)
        scene.overlay("paths")(lambda canvas: canvas.text("paths", (0, 0)))
        world.add_system(lambda world, dt: self.log.append("step"))

    @ep.hookimpl
    def scene_tick(self, dt):
        self.log.append(f"tick {1 / dt:.0f}")

    @ep.hookimpl
    def scene_draw(self, canvas):
        canvas.text("drawn", (0, 0))

    @ep.hookimpl
    def scene_close(self, world):
        self.log.append(f"close {len(world.entities)}")


def playing(*plugins):
    def level(scene):
        scene.create_world(plugins=plugins).spawn("thing")

    return ep.Playtest(ep.Game(level, rate=30))


def test_a_plugin_hears_a_scene_start_tick_and_close_while_its_world_is_whole():
    witness = Witness()
    with playing(witness) as play:
        play.game.scene.system(lambda scene, dt: witness.log.append("system"))
        play.game.scene.tick()
        play.game.scene.paused = True
        play.game.scene.tick()
        assert sorted(play.texts) == ["drawn", "hud"]
    assert witness.log == ["start", "system", "tick 30", "step", "close 1"]


def test_what_a_plugin_added_to_a_scene_leaves_with_it():
    with playing() as play:
        scene, witness = play.game.scene, Witness()
        scene.hud(lambda canvas: canvas.text("own", (0, 0)))
        systems = scene.world.systems
        scene.world.plugins.add(witness)
        scene.emit(1)
        assert scene.overlays[-1] == "paths"
        scene.world.plugins.remove(witness)
        scene.emit(2)
        assert (witness.log, play.texts) == (["start", 1, "close 1"], ["own"])
        assert "paths" not in scene.overlays and scene.world.systems == systems


def test_a_plugin_of_the_game_starts_again_in_a_new_world_without_doubling_anything():
    witness, game = Witness(), ep.Game(lambda scene: scene.world)
    game.world_options = {"plugins": [witness]}
    with ep.Playtest(game) as play:
        game.scene.create_world()
        assert sorted(play.texts) == ["drawn", "hud"]
    assert witness.log == ["start", "close 0", "start", "close 0"]


def test_one_plugin_raising_as_the_scene_closes_does_not_keep_it_from_the_others():
    class Faulty:
        @ep.hookimpl
        def scene_close(self):
            raise KeyError("faulty")

    witness = Witness()
    with pytest.raises(KeyError, match="faulty"), playing(witness, Faulty()) as play:
        world = play.game.scene.world
    assert witness.log == ["start", "close 1"] and not list(world.plugins)


def test_an_overlay_part_shows_by_its_name_and_is_no_error_in_a_scene_without_it():
    with playing(Witness()) as play:
        play.game.debug = {"contacts"}
        assert "paths" not in play.texts
        play.game.debug = {"paths"}
        assert "paths" in play.texts
        play.game.switch(lambda scene: scene.world)
        play.step()
        assert play.texts == []
        play.game.debug = {"pahts"}
        with pytest.raises(ValueError, match="debug overlay"):
            _ = play.texts
        play.game.debug = set()


def read_swatch(path):
    return Image.new("RGB", (2, 3), path.read_text())


def test_a_loader_reads_images_sounds_and_data_of_its_suffix(tmp_path):
    for name, text in {
        "sky.Swatch": "blue",
        "a.level.txt": "7",
        "a.txt": "x",
        "hum.hz": "9",
    }.items():
        (tmp_path / name).write_text(text)
    assets, reads = ep.Assets(tmp_path), []
    assets.add_loader(".swatch", read_swatch)
    assert pickle.loads(pickle.dumps(assets)).image("sky").size == (2, 3)
    assets.add_loader(".txt", lambda path: reads.append(path.name) or path.read_text())
    assets.add_loader(".level.txt", lambda path: int(path.read_text()))
    assets.add_loader(".hz", lambda path: ep.Sound(np.zeros(int(path.read_text()))))
    assert assets.image("sky#0,0,1,1").getpixel((0, 0)) == (0, 0, 255, 255)
    assert [assets.load(name) for name in ("a", "a.txt", "a.txt")] == [7, "x", "x"]
    assert reads == ["a.txt"] and len(assets.sound("hum").samples) == 9
    (tmp_path / "sky.Swatch").write_text("red")
    assert assets._reload("sky.Swatch") and assets.image("sky").getpixel((0, 0))[0] == 255


def test_a_loaders_mistakes_name_the_file(tmp_path):
    (tmp_path / "a.num").write_text("seven")
    assets = ep.Assets(tmp_path)
    with pytest.raises(ValueError, match=r"No loader reads a\.num"):
        assets.load("a.num")
    with pytest.raises(ValueError, match="A suffix is written"):
        assets.add_loader("num", int)
    assets.add_loader(".num", lambda path: int(path.read_text()))
    with pytest.raises(ValueError, match=r"cannot read .*a\.num.*seven"):
        assets.load("a")
    assets.add_loader(".num", lambda path: 7)
    with pytest.raises(TypeError, match=r"a\.num is not an image"):
        assets.image("a")
