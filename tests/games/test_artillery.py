import os

import numpy as np
import pytest
from pytest import approx

import ecsphys as ep
from ecsphys_games.artillery import create, duel, gunner, screens, weapons
from ecsphys_games.artillery.arenas import ARENAS, SEA_LEVEL, WIDTH
from ecsphys_games.artillery.weapons import WEAPONS, Shell

# For more whole runs of the autoplay, each with other ground and weather.
RUNS = int(os.environ.get("ECSPHYS_ARTILLERY_RUNS", "1"))


@pytest.fixture
def play():
    with ep.Playtest(create()) as play:
        play.game.switch(screens.fight, 2)
        play.until(lambda: play.scene.name == "fight" and play.scene.state.live)
        for barrel, _ in play.world.query(weapons.Explosive):
            barrel.despawn()
        yield play


def drop(play, kind, place):
    shell = weapons.launch(play.world, Shell(kind, 1), ep.Vec2(*place), ep.Vec2(0, -20))
    play.until(lambda: not shell.alive)


@pytest.mark.parametrize("seed", range(RUNS))
def test_the_autoplay_wins(seed):
    game = create()
    game.random.seed(seed)
    with ep.Playtest(game) as play:
        assert play.autoplay(timeout=1800)
        assert "Blue wins!" in play.texts


def test_a_replay_needs_no_autoplay():
    with ep.Playtest(create()) as play:
        with pytest.raises(ep.PlaytestError):
            play.autoplay(timeout=14)
        assert "boom" in play.sounds
        recording, state = play.recording, play.world.state_hash()
    with ep.Playtest(create(), replay=recording) as again:
        assert again.world.state_hash() == state


@pytest.mark.parametrize("number", range(len(ARENAS)))
def test_both_gunners_start_on_dry_ground(number):
    with ep.Playtest(create()) as play:
        play.game.switch(screens.fight, 2, number)
        play.run(1)
        blue, red = play.scene.state.gunners
        assert blue.grounded and red.grounded and min(blue.position.y, red.position.y) > SEA_LEVEL
        assert blue.position.x + red.position.x == approx(WIDTH, abs=4)


def test_each_player_has_keys_a_gamepad_and_a_camera(play):
    blue, red = play.scene.state.gunners
    starts = blue.position.x, red.position.x
    play.hold("place_a", "right", seconds=0.4)
    play.run(0.3)
    assert blue.position.x < starts[0] - 1 and red.position.x > starts[1] + 1
    for pad in (1, 2):
        play.tap("pad_rb", pad=pad)
    play.hold("pad_rt", seconds=0.3, pad=2)
    play.run(0.05)
    assert [shell.side for _, shell in play.world.query(Shell)] == [1]
    for camera, each in zip(play.scene.cameras, (blue, red), strict=False):
        (left, _), (right, _) = camera.viewport
        assert right - left == 640 and left < camera.to_screen(each.position).x < right


@pytest.mark.parametrize("wind", [-12, 0, 7])
def test_a_shell_flies_where_the_sights_say(play, wind):
    play.run(1.6)
    play.scene.state.field.wind.velocity = wind, 0
    start, velocity = ep.Vec2(30, 40), ep.Vec2(6, 20)
    shell = weapons.launch(play.world, Shell("shell", 0), start, velocity)
    play.run(2)
    # v' = g + k (wind - v) tends to its terminal velocity as exp(-kt).
    k = weapons.SLOWING
    terminal = ep.Vec2(wind, -15 / k)
    exact = start + terminal * 2 + (velocity - terminal) * ((1 - np.exp(-2 * k)) / k)
    assert shell[ep.Transform].position == approx(exact, abs=0.15)
    (a,), (b,) = weapons.flight(np.array([2.0]))
    assert start + velocity * a + weapons.pull((wind, 0)) * b == approx(exact)


def test_a_shell_digs_a_crater_and_hurts_whoever_is_near(play):
    fight = play.scene.state
    (blue, red), field = fight.gunners, fight.field
    spot = field.ground_below(blue.position + ep.Vec2(-2, 3)).point
    drop(play, "shell", spot + ep.Vec2(0, 1))
    depth = weapons.CRATER * WEAPONS["shell"].radius
    assert field.ground_below(spot).point.y == approx(spot.y - depth, abs=0.5)
    assert 100 - WEAPONS["shell"].damage < blue.health < 100 == red.health
    assert blue.velocity.x > 0


def test_the_rope_holds_reels_in_and_goes_with_its_rock(play):
    blue = play.scene.state.gunners[0]
    play.tap("place_h")
    hook, length = blue.rope.bends[0].point, blue.rope.length
    play.hold("place_w", seconds=0.6)
    assert blue.rope.length == approx(length - 0.6 * 7, abs=0.7)
    places = [play.step(5) or blue.position for _ in range(40)]
    assert all((place - hook).length < blue.rope.length + 0.1 for place in places)
    assert min(x for x, _ in places) < hook.x < max(x for x, _ in places)
    play.scene.state.field.crater(hook, 1)
    play.until(lambda: blue.grounded)


def test_a_crate_floats_down_and_arms_whoever_it_meets(play):
    red = play.scene.state.gunners[1]
    play.scene.state.drop_crate(0, "cluster")[ep.Transform].position = red.position + ep.Vec2(0, 3)
    play.until(lambda: red.weapon == "cluster", timeout=2)
    assert play.world.count("parachute") == 0
    play.hold("place_comma", seconds=0.1)
    play.until(lambda: play.world.count(Shell) == 5)
    assert red.rounds == duel.SUPPLIES["cluster"] - 1


def test_the_sea_costs_health_and_two_rounds_win_the_match(play):
    blue = play.scene.state.gunners[0]
    blue.entity[ep.Transform].position = -5, SEA_LEVEL
    play.until(lambda: blue.grounded and blue.position.x > 0)
    assert blue.health == gunner.FULL_HEALTH - duel.DUCKING
    for arena in ARENAS[:2]:
        play.until(lambda: play.scene.state.live)
        assert play.scene.state.field.arena is arena
        play.scene.state.gunners[0].health = 0
        play.step()
    play.until(lambda: play.scene.name == "result")
    assert {"Red wins!", "2 rounds to 0"} <= set(play.texts)
