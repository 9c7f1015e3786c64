import math

import pytest

import ecsphys as ep


def test_screen_and_world_points_convert_both_ways():
    camera = ep.Camera((800, 400))
    camera.position, camera.height, camera.zoom = (10, 5), 8, 2
    assert camera.view == ((6, 3), (14, 7))
    assert camera.to_world((800, 0)) == (14, 3)
    assert camera.to_screen((6, 7)) == (0, 400)


def test_the_view_keeps_to_its_bounds_or_is_centred_on_them():
    camera = ep.Camera((800, 400))
    camera.height, camera.bounds, camera.position = 10, ((0, 0), (100, 4)), (-50, 50)
    assert camera.position == (10, 2)


def test_fit_shows_the_whole_box():
    camera = ep.Camera((800, 400))
    camera.fit((0, 0), (40, 2))
    assert camera.view == ((0, -9), (40, 11))


@pytest.mark.parametrize("rate", [30, 240])
def test_following_closes_the_gap_exponentially_at_any_rate(rate):
    with ep.Playtest(ep.Game(lambda scene: None, rate=rate)) as play:
        hero, camera = play.world.spawn(ep.Transform((7, 0))), play.scene.camera
        camera.follow(hero, lag=0.5, offset=(0, 1))
        assert camera.position == (7, 1)
        hero[ep.Transform].position = (17, 0)
        play.run(0.5)
        hero.despawn()
        play.run(1)
        assert camera.position == pytest.approx((17 - 10 / math.e, 1))


def test_a_shake_moves_the_picture_but_not_the_aim_and_settles(play):
    play.world.spawn(ep.Transform((0, 0)), ep.Sprite("white", 2))
    still, aim = play.screenshot().tobytes(), play.scene.mouse
    play.scene.camera.shake(1, seconds=0.5)
    play.run(0.1)
    assert play.screenshot().tobytes() != still and play.scene.mouse == aim
    play.run(0.5)
    assert play.screenshot().tobytes() == still


def test_assigning_to_a_misspelt_attribute_fails():
    with pytest.raises(AttributeError, match="postion"):
        ep.Camera().postion = (1, 2)
