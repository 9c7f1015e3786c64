"""What is drawn between two ticks: motion is spread over them, and a jump is not."""

import numpy as np
import pytest

import ecsphys as ep
from ecsphys import Parent, Transform


@pytest.fixture
def play():
    with ep.Playtest(ep.Game(lambda scene: scene.create_world(gravity=(0, 0)))) as play:
        yield play


def frames(play, ticks, entity=None):
    """At 120 frames a second: the camera's x, and where in its view the only shape is."""
    found = []
    for _ in range(ticks):
        play.run(1 / 60)
        for alpha in (0.5, 1):
            _, drawn, _ = play._session.frame_builder.build(alpha)
            found.append((drawn.view.x, *(drawn.calls[0].poses[0] if entity else ())))
            if entity:
                x, _, angle = entity[Transform].interpolated
                assert (x - drawn.view.x, angle) == pytest.approx(found[-1][1::2], abs=1e-4)
    return np.array(found).T


def dot(play, *parts):
    return play.world.spawn(*parts, ep.Style(shapes=[ep.Circle(1)]))


@pytest.mark.parametrize("lag", [0, 0.02])
@pytest.mark.parametrize("body", [(), (ep.RigidBody("kinematic"),)], ids=["plain", "kinematic"])
def test_a_tweened_transform_is_steady_in_a_camera_that_follows_it(play, lag, body):
    entity = dot(play, Transform(), *(ep.RigidBody(each.kind) for each in body))
    play.scene.camera.follow(entity, lag)
    play.scene.tween(entity[Transform], 1, ease="linear", position=(12, 0), angle=6)
    camera, x, _, angle = frames(play, 40, entity)
    assert camera + x == pytest.approx(np.arange(1, 81) * 0.1, abs=1e-5)
    assert angle == pytest.approx(np.arange(1, 81) * 0.05, abs=1e-5)
    assert np.ptp(x[40:]) < 1e-5


def test_a_tween_ends_at_rest(play):
    entity = dot(play, Transform())
    play.scene.tween(entity[Transform], 2 / 60, ease="linear", position=(4, 0))
    assert frames(play, 4, entity)[1] == pytest.approx([1, 2, 3, 4, 4, 4, 4, 4])


@pytest.mark.parametrize("kind, field", [(Parent, "offset"), (Transform, "position")])
def test_a_childs_tween_is_interpolated_in_its_parents_frame(play, kind, field):
    root = play.world.spawn(Transform(), ep.RigidBody(velocity=(0, 60 * (kind is Parent))))
    child = play.world.spawn(Parent(root))
    tip = dot(play, Parent(child, (1, 0)))
    play.scene.tween(child[kind], 2 / 60, ease="linear", **{field: (4, 0)})
    _, x, y, _ = frames(play, 3, tip)
    assert x == pytest.approx([2, 3, 4, 5, 5, 5])
    assert np.diff(y) == pytest.approx([0.5 * (kind is Parent)] * 5)


def test_a_teleport_is_a_jump_for_the_entity_and_a_camera_locked_to_it(play):
    entity = dot(play, Transform(), ep.RigidBody())
    play.scene.camera.follow(entity, lag=0)
    play.run(0.1)
    play.scene.system(lambda scene, dt: setattr(entity[Transform], "position", (100, 0)))
    camera, x, *_ = frames(play, 1, entity)
    assert camera.tolist() == [100, 100] and x.tolist() == [0, 0]


@pytest.mark.parametrize("x", [0.5, 100])
def test_the_camera_cuts(play, x):
    play.run(0.1)
    play.scene.system(lambda scene, dt: setattr(scene.camera, "position", (x, 0)))
    assert frames(play, 2)[0].tolist() == [x] * 4


def test_a_camera_that_is_steered_in_every_tick_moves_smoothly_until_it_leaps(play):
    places = iter([1, 2, 3, 100, 101])
    play.scene.system(lambda scene, dt: setattr(scene.camera, "position", (next(places), 4)))
    assert frames(play, 5)[0].tolist() == [1, 1, 1.5, 2, 2.5, 3, 100, 100, 100.5, 101]


def test_a_tweened_camera_moves_smoothly_however_fast(play):
    play.scene.tween(play.scene.camera, 2 / 60, ease="linear", position=(400, 4))
    assert frames(play, 3)[0].tolist() == [100, 200, 300, 400, 400, 400]


def test_a_zoom_does_not_cut_the_motion_of_a_following_camera(play):
    entity = dot(play, Transform(), ep.RigidBody(velocity=(60, 0)))
    play.scene.camera.follow(entity, lag=0)

    @play.scene.on_press("z")
    def zoom():
        play.scene.camera.zoom = 2

    play.run(0.1)
    play.game.input.press("z")
    assert frames(play, 2, entity)[1] == pytest.approx([0] * 4)
