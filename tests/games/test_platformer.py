import pytest
from pytest import approx

import ecsphys as ep
from ecsphys_games.platformer import create, screens
from ecsphys_games.platformer.rules import save_file


@pytest.fixture
def play():
    with ep.Playtest(create()) as play:
        play.tap("enter")
        play.run(0.2)
        yield play


def put(play, x, y):
    rules = play.scene.state
    rules.fox[ep.Transform].position = x, y
    return rules


def places(play, tag):
    return [transform.position for _, transform in play.world.query(ep.Transform, tag)]


def test_the_autoplay_wins_both_levels_unhurt():
    with ep.Playtest(create()) as play:
        assert play.autoplay()
        assert "Home at last!" in play.texts
        assert {"ding", "stomp", "splash", "rumble", "saved"} <= set(play.sounds)
        assert "ouch" not in play.sounds
        assert not save_file(play.game).exists()


def test_the_fox_cannot_leave_by_the_edge_of_the_map(play):
    play.hold("left", seconds=2)
    assert play.scene.state.position == approx((0.3, 4.72), abs=0.01)


def test_a_slime_hurts_from_the_side_and_bursts_from_above(play):
    (slime, _) = places(play, "slime")
    rules = put(play, slime.x - 0.9, 6.75)
    play.game.input.press("right")
    play.until(lambda: rules.hero.hearts == 2)
    play.game.input.release("right")
    assert play.world.count("slime") == 2
    play.run(1)
    put(play, *places(play, "slime")[0] + ep.Vec2(0, 0.9))
    play.until(lambda: play.world.count("slime") == 1, timeout=1)
    assert rules.hero.hearts == 2


def test_three_falls_lose_and_trying_again_returns_to_the_flag(play):
    put(play, 33, 11)
    play.run(0.5)
    for hearts in (2, 1, 0):
        rules = put(play, 46, 0)
        play.until(lambda: rules.hero.hearts == hearts)  # noqa: B023
    assert "Out of hearts" in play.texts
    play.tap("enter")
    play.run(0.5)
    assert play.scene.state.hero.hearts == 3
    assert play.scene.state.position == approx((33, 10.72), abs=0.01)


def test_the_gate_blocks_the_way_until_its_lever_is_pulled(play):
    rules = put(play, 82, 6.8)
    play.hold("right", seconds=1)
    assert rules.position.x < 83
    put(play, 79.5, 8.8)
    play.until(lambda: rules.busy)
    play.until(lambda: not rules.busy)
    play.hold("right", seconds=1.3)
    assert rules.position.x > 85


def test_crates_float_and_bear_the_fox(play):
    play.run(3)
    rules = put(play, places(play, "crate")[0].x, 7.5)
    play.run(3)
    assert "crate" in rules.character.ground
    assert not rules.hero.swimming


def test_a_game_saved_from_the_pause_menu_resumes_as_it_was(play):
    play.hold("right", seconds=1)
    play.tap("pause")
    rules = play.game.scenes[0].state
    state = rules.world.state_hash(), rules.hero, rules.world.count("coin")
    assert rules.hero.coins > 0
    play.tap("down")
    play.tap("enter")
    assert "Continue" in play.texts
    play.game.input.tap("enter")
    play.until(lambda: play.scene.name == "resume")
    assert (play.world.state_hash(), play.scene.state.hero, play.world.count("coin")) == state


def gate_and_camera(scene):
    (gate,) = (place.position for _, place in scene.world.query(ep.Transform, "gate"))
    return gate, scene.camera.position, scene.state.busy, scene.world.state_hash()


@pytest.mark.parametrize("seconds", [0.4, 1.5, 2.3])
def test_a_game_saved_while_the_gate_opens_goes_on_exactly(play, seconds, tmp_path):
    rules = put(play, 79.5, 8.8)
    play.until(lambda: rules.busy)
    play.run(seconds)
    rules.save()
    (tmp_path / "checkpoint.save").write_bytes(save_file(play.game).read_bytes())
    with ep.Playtest(create(), save_folder=tmp_path) as later:
        later.game.switch(screens.resume)
        later.until(lambda: later.scene.name == "resume")
        assert later.scene.state.busy
        for _ in range(15):
            assert gate_and_camera(later.scene) == gate_and_camera(play.scene)
            play.run(0.2)
            later.run(0.2)
        assert not later.scene.state.busy
        assert ("rumble" in later.sounds) == (seconds < 0.9)


def test_leaving_in_the_middle_of_a_script_saves_it(play):
    rules = put(play, 79.5, 8.8)
    play.until(lambda: rules.busy)
    for key in ("pause", "down", "enter", "enter"):
        play.tap(key)
    assert play.scene.name == "resume" and play.scene.state.busy
    play.until(lambda: not play.scene.state.busy)
    play.hold("right", seconds=1.3)
    assert play.scene.state.position.x > 85


def test_a_damaged_save_leads_back_to_the_title(play):
    save_file(play.game).write_bytes(b"not a save")
    play.game.switch(screens.resume)
    play.run(0.1)
    assert "The saved game could not be read." in play.texts


def test_restarting_a_level_gives_back_its_coins(play):
    coins = play.world.count("coin")
    play.hold("right", seconds=1)
    for key in ("pause", "down", "down", "enter"):
        play.tap(key)
    assert (play.scene.state.hero.coins, play.world.count("coin")) == (0, coins)


def test_a_save_made_while_falling_with_one_heart_is_no_trap(play):
    rules = put(play, 46, 3)
    rules.hero.hearts = 1
    rules.save()
    play.until(lambda: play.scene.name == "lost")
    play.tap("enter")
    play.run(2)
    assert play.scene.state.hero.hearts == 2
