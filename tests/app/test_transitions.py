import numpy as np
import pytest

import ecsphys as ep


def red(scene):
    scene.background = "red"


def blue(scene):
    scene.background = "blue"


def leaving(*how, change="switch"):
    """A game that has just run the tick in which it leaves a red scene for a blue one."""
    play = ep.Playtest(ep.Game(red, size=(100, 100)))
    play.game.transition(*how)
    getattr(play.game, change)(blue)
    play.run(1 / 60)
    return play


def picture(play):
    return np.asarray(play.screenshot())[::-1] / 255


@pytest.mark.parametrize("change", ["switch", "push"])
def test_a_fade_goes_through_its_colour(opengl, change):
    with leaving("fade", 1, "lime", change=change) as play:
        for expected in [(1, 0, 0), (0.5, 0.5, 0), (0, 1, 0), (0, 0.5, 0.5), (0, 0, 1), (0, 0, 1)]:
            assert abs(picture(play) - expected).max() < 0.005
            play.run(0.25)


def test_with_no_colour_one_picture_fades_into_the_other(opengl):
    with leaving("fade", 1, None) as play:
        play.run(0.2)
        assert abs(picture(play) - (0.8, 0, 0.2)).max() < 0.005
        assert play.scene.time == pytest.approx(0.2)


@pytest.mark.parametrize(
    "kind, first, last",
    [
        ("wipe left", (80, 50), (60, 50)),
        ("wipe right", (20, 50), (40, 50)),
        ("wipe up", (50, 20), (50, 40)),
        ("wipe down", (50, 80), (50, 60)),
        ("iris", (65, 50), (50, 75)),
    ],
)
def test_a_wipe_has_crossed_its_share_of_the_picture(opengl, kind, first, last):
    with leaving(kind, 1, None) as play:
        play.run(0.3)
        seen = picture(play)
        assert [seen[y, x].tolist() for x, y in (first, last)] == [[0, 0, 1], [1, 0, 0]]


def test_an_iris_closes_and_then_opens(opengl):
    with leaving("iris", 1) as play:
        for middle in ([1, 0, 0], [0, 0, 1]):
            play.run(1 / 3)
            seen = picture(play)
            assert seen[50, 50].tolist() == middle and seen[5, 5].max() == 0


def test_the_new_scene_waits_until_it_begins_to_show():
    with leaving("fade", 1) as play:
        play.run(0.5)
        assert (play.scene.name, play.scene.time) == ("blue", 0)
        play.run(1)
        assert play.scene.time == pytest.approx(1)


def test_a_scenes_function_may_fade_it_in(opengl):
    def opening(scene):
        blue(scene)
        scene.game.transition("fade", 1)

    with ep.Playtest(ep.Game(opening, size=(100, 100))) as play:
        assert picture(play).max() == 0
        play.run(0.4)
        assert abs(picture(play) - (0, 0, 0.4)).max() < 0.005


def test_the_old_picture_outlasts_its_world_and_ignores_later_edits(opengl):
    with ep.Playtest(ep.Game(red, size=(100, 100))) as play:
        play.game.assets.add("dot", play.screenshot().resize((4, 4)).point(lambda value: 255))
        sprite = play.world.spawn(ep.Transform((0, 4)), ep.Sprite("dot", 3))[ep.Sprite]
        play.world.spawn(ep.Transform((3, 4)), ep.Text("Bye", 2))
        before = picture(play)
        play.game.transition("wipe left", 1, None)
        play.run(1 / 60)
        sprite.tint = "lime"
        assert (picture(play) == before).all()
        play.game.switch(blue)
        play.run(1 / 60)
        assert (picture(play) == before)[:, :95].all()


def test_a_replay_waits_just_as_long():
    def level(scene):
        scene.world.spawn(ep.RigidBody())

        @scene.on_press("r")
        def again():
            scene.game.transition("iris", 0.3)
            scene.game.restart()

    with ep.Playtest(ep.Game(level)) as play:
        play.tap("r")
        play.run(0.5)
        recording, expected = play.recording, play.world.state_hash()
    with ep.Playtest(ep.Game(level), replay=recording) as play:
        assert play.world.state_hash() == expected


@pytest.mark.parametrize(
    "how, message", [(("wipe",), "wipe"), (("fade", 0), "seconds"), (("fade", 1, "blak"), "blak")]
)
def test_a_bad_transition_is_refused(how, message):
    with pytest.raises(ep.EcsphysError, match=message):
        ep.Game(red).transition(*how)
