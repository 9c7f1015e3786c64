import math
import random

import numpy as np
import pytest

import ecsphys as ep


def picture(play):
    return np.asarray(play.screenshot(), int)[::-1]


def spot(play, place, color="red", **options):
    style = ep.Style(color, color, shapes=[ep.Circle(0.5)], **options)
    return play.world.spawn(ep.Transform(place), style)


@pytest.mark.parametrize("seed", range(4))
def test_each_camera_draws_a_point_where_it_says(play, seed):
    chance, scene = random.Random(seed), play.scene
    spot(play, (51, -19))
    scene.camera.viewport = (0, 0), (90, 200)
    scene.add_camera((90, 0), (200, 80))
    scene.add_camera((90, 80), (200, 200))
    for camera in scene.cameras:
        camera.position, camera.height = (50 + chance.random(), -20), chance.uniform(9, 12)
        camera.angle = chance.uniform(-7, 7)
    red = picture(play)[..., 0] / 255
    for camera in scene.cameras:
        (left, bottom), (right, top) = (map(int, corner) for corner in camera.viewport)
        part, (ys, xs) = red[bottom:top, left:right], np.mgrid[bottom:top, left:right] + 0.5
        centre = np.average(xs, weights=part), np.average(ys, weights=part)
        assert centre == pytest.approx(camera.to_screen((51, -19)), abs=0.1)
        assert camera.to_world(centre) == pytest.approx((51, -19), abs=0.02)
        radius = 0.5 * (top - bottom) / camera.height
        assert part.sum() == pytest.approx(math.pi * radius**2, rel=0.06)


def test_the_world_seems_to_turn_against_the_camera(play):
    play.scene.camera.angle = math.pi / 2
    assert play.scene.camera.to_screen((0, 1)) == pytest.approx((120, 100))


def test_a_turned_camera_is_filled_by_backdrops_and_keeps_to_its_bounds(play):
    play.world.spawn(ep.Transform(), ep.Sprite("white", 0.7, repeat_x=True, repeat_y=True))
    camera = play.scene.camera
    camera.angle, camera.bounds, camera.position = math.pi / 4, ((0, 0), (99, 99)), (-9, -9)
    assert camera.position == pytest.approx((50**0.5, 50**0.5))
    assert picture(play).min() > 250


def test_a_minimap_has_its_own_background_and_layers_and_may_stick_out(play):
    spot(play, (0, 0))
    spot(play, (0, 0), "lime", layer=9)
    play.scene.layer(9).visible = False
    small = play.scene.add_camera((150, 150), (230, 230))
    small.height = 4
    small.position, small.background, small.layers = (0, 0), "#0000ff80", [9]
    seen = picture(play)
    places = (100, 100), (190, 190), (155, 155), (145, 155)
    assert [seen[y, x].tolist() for x, y in places] == [
        [255, 0, 0], [0, 255, 0], [0, 0, 128], [0, 0, 0]
    ]  # fmt: skip
    small.visible = False
    assert picture(play)[150:, 150:].max() == 0


def test_the_mouse_aims_through_the_front_camera_under_it(play):
    scene = play.scene
    small = scene.add_camera((100, 100), (200, 200))
    small.position = (70, 80)
    play.click((150, 150))
    assert scene.mouse == (70, 80)
    scene.remove_camera(small)
    assert scene.mouse == (2.5, 2.5)


def test_text_that_two_cameras_show_is_listed_once(play):
    play.scene.add_camera((0, 0), (50, 50))
    play.scene.draw(lambda canvas: canvas.text("Exit", (0, 0), size=1))
    assert play.texts == ["Exit"]


def test_mistakes_with_cameras_are_named(play):
    scene = play.scene
    for attempt, message in (
        (lambda: scene.add_camera((0, 0), (0, 9)), "a width and a height"),
        (lambda: scene.add_camera((9, 9), (0, 0)), "low to high"),
        (lambda: scene.remove_camera(scene.camera), "last camera"),
        (lambda: scene.remove_camera(ep.Camera()), "not one of"),
        (lambda: setattr(scene.camera, "layers", 3), "list of numbers"),
        (lambda: setattr(scene, "camera", None), "Camera"),
    ):
        with pytest.raises(ep.EcsphysError, match=message):
            attempt()
    assert len(scene.cameras) == 1
