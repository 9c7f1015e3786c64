"""Cameras, layers, light and shaders in snapshots and saves."""

import gc

import numpy as np
import pytest

import ecsphys as ep

DIM = "uniform float level; vec4 effect(vec2 uv) { return texture(picture, uv) * level; }"


def level(scene, slot=None, code=DIM):
    if slot is None:
        hero = scene.world.spawn(ep.RigidBody(velocity=(2, 5)), ep.Collider(ep.Box(1, 1)), "hero")
        scene.world.spawn(ep.Parent(hero, (1, 0)), ep.Light("orange"), "torch")
    else:
        scene.load(slot)
    scene.layer(0).shader = ep.Shader(code, level=1)
    scene.add_camera((0, 0), (40, 40))


def start(*arguments, assets=None):
    def setup(scene):
        return level(scene, *arguments)

    return ep.Playtest(ep.Game(setup, size=(120, 90), assets=assets))


def stir(scene):
    """Change all that can be changed, and leave some of it changing."""
    [(hero,)], [(torch,)] = scene.world.query("hero"), scene.world.query("torch")
    third = scene.add_camera((60, 40), (120, 90))
    third.follow(hero, 0.1, (0, 1))
    third.layers, third.background, third.lit, third.bounds = [0], "navy", False, ((-9, -9), (9, 9))
    scene.camera.shake(0.5, 2)
    scene.cameras[1].visible = False
    scene.ambient, scene.layer(0).sort, scene.layer(3).lit = "gray", "y", False
    scene.shader = ep.Shader("dim.glsl", level=0.9)
    scene.tween(third, 1, angle=1, zoom=2)
    scene.tween(scene, 1, ambient="teal")
    scene.tween(scene.layer(0).shader, 1, level=0.5)
    scene.tween(torch[ep.Parent], 1, angle=2, offset=(0, 2))
    scene.tween(torch[ep.Light], 1, radius=2)


def future(play):
    play.run(0.3)
    layers = {n: (each.sort, each.lit, each.visible) for n, each in play.scene.layers.items()}
    views = [camera.view for camera in play.scene.cameras]
    return play.world.state_hash(), layers, views, play.screenshot().tobytes()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "dim.glsl").write_text(DIM)
    return tmp_path


def test_a_saved_scene_has_the_same_pictures_to_come(opengl, folder):
    with start(assets=folder) as play:
        stir(play.scene)
        play.run(0.2)
        play.scene.save(folder / "slot")
        expected = future(play)
    with start(folder / "slot", assets=folder) as play:
        assert future(play) == expected


def test_a_restore_brings_back_the_same_cameras_layers_and_shaders(opengl, folder):
    with start(assets=folder) as play:
        scene = play.scene
        stir(scene)
        play.run(0.2)
        held = (*scene.cameras, scene.layer(0), scene.layer(0).shader, scene.shader)
        snapshot, expected = scene.snapshot(), future(play)
        for _ in range(2):
            scene.remove_camera(scene.cameras[1])
            scene.add_camera((9, 9), (20, 20))
            scene.shader.level, scene.layer(3).visible = 0.1, False
            scene.shader, scene.layer(0).shader, scene.layer(3).shader = None, None, scene.shader
            scene.restore(snapshot)
            now = (*scene.cameras, scene.layer(0), scene.layer(0).shader, scene.shader)
            assert list(map(id, now)) == list(map(id, held))
            assert future(play) == expected


def test_a_restore_forgets_what_was_set_later():
    with start() as play:
        scene, snapshot = play.scene, play.scene.snapshot()
        scene.layer(5).lit, scene.ambient, scene.shader = False, "red", ep.Shader(DIM)
        scene.restore(snapshot)
        assert (scene.layer(5), scene.ambient, scene.shader) == (ep.Layer(), (1, 1, 1, 1), None)


def test_a_file_holds_no_code_and_opens_whatever_has_become_of_it(opengl, folder):
    with start() as play:
        play.scene.shader = ep.Shader(DIM + " // made in play", level=0)
        play.scene.tween(play.scene.shader, 1, level=0.1)
        play.scene.layer(0).shader.level = 0.25
        play.scene.save(folder / "slot")
    del play
    gc.collect()
    with start(folder / "slot") as play:
        assert play.scene.layer(0).shader.level == 0.25
        play.run(1)
        shown = np.asarray(play.screenshot())
        assert play.scene.shader.level == 0.1
        play.scene.shader = None
        assert (np.asarray(play.screenshot()) == shown).all()
    del play
    gc.collect()
    with start(folder / "slot", DIM + " // a new version") as play:
        assert play.scene.layer(0).shader.level == 1
