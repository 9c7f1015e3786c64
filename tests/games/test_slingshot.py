import subprocess
import sys
import time

import pytest

import ecsphys as ep
from ecsphys_games.slingshot import create, screens
from ecsphys_games.slingshot.levels import levels
from ecsphys_games.slingshot.sling import REST, flight
from ecsphys_games.slingshot.things import Health, Shot


@pytest.fixture
def play():
    with ep.Playtest(create()) as play:
        play.tap("enter")
        yield play


def shoot(play, pull):
    play.until(lambda: play.scene.state.ready, timeout=20)
    camera = play.scene.camera
    play.drag(camera.to_screen(REST), camera.to_screen(REST + pull))


@pytest.mark.parametrize("number", range(len(levels())))
def test_every_level_stands_by_itself(play, number):
    play.game.switch(screens.level, number)
    play.run(0)
    start = {e: place.position for e, _, place in play.world.query(Health, ep.Transform)}
    play.run(4)
    for piece, position in start.items():
        assert (piece[ep.Transform].position - position).length < 0.1
        assert piece[Health].left == piece[Health].full


def test_a_shot_follows_the_aiming_arc(play):
    pull = ep.Vec2(-1.2, -1.5)
    shoot(play, pull)
    play.run(1)
    ((_, _, place),) = play.world.query(Shot, ep.Transform)
    assert (place.position - flight(pull, play.world.gravity, 1)).length < 0.05


def test_a_tiny_pull_and_a_pull_dropped_in_a_pause_fire_nothing(play):
    siege = play.scene.state
    shoot(play, (-0.1, 0))
    play.game.input.press("mouse_left")
    play.run(0)
    play.game.input.move_mouse((10, 100))
    play.tap("pause")
    play.game.input.release("mouse_left")
    play.run(0.1)
    play.tap("pause")
    play.run(0.1)
    assert play.scene.name == "level" and siege.fired == 0 and siege.ready


def test_missing_with_every_shot_loses_and_trying_again_rebuilds(play):
    for _ in levels()[0].shots:
        shoot(play, (2, -0.5))
    play.until(lambda: play.scene.name == "lose")
    assert "Out of shots" in play.texts and not play.game.won
    play.tap("enter")
    assert play.scene.state.fired == 0


def test_the_autoplay_wins_every_level_with_shots_to_spare():
    with ep.Playtest(create()) as play:
        assert play.autoplay()
        assert "You win!" in play.texts
        assert "lose" not in play.sounds and {"crack", "pop", "boom"} <= set(play.sounds)
        assert play.sounds.count("launch") <= sum(len(level.shots) for level in levels()) - 3


def test_a_plank_shatters_into_rubble_that_fades_away(play):
    siege = play.scene.state
    plank, _, collider = play.world.query(Health, ep.Collider, "wood")[0]
    area = collider.fixtures[0].shape.area
    siege.damage.hurt(plank, 1000, plank[ep.Transform].position)
    rubble = [shapes.fixtures[0].shape for _, shapes in play.world.query(ep.Collider, "debris")]
    assert len(rubble) == 3 and sum(shape.area for shape in rubble) == pytest.approx(area)
    assert siege.score == 100
    play.until(lambda: not plank.alive, timeout=4)


def test_a_click_sets_off_a_flying_bomb(play):
    play.game.switch(screens.level, 2)
    play.run(0)
    shoot(play, (-1, -1.5))
    play.run(0.5)
    assert "boom" not in play.sounds
    play.click((640, 360))
    assert "boom" in play.sounds and play.world.count(Shot) == 0


# The game marks its progress with files, because a software renderer keeps no schedule.
REPORTING_GAME = """
from pathlib import Path
import ecsphys as ep
from ecsphys_games.slingshot import create, screens

def level(scene):
    siege = screens.level(scene, 0)

    async def report():
        for name, reached in [
            ("ready", lambda: siege.ready),
            ("held", lambda: siege.sling.held),
            ("scored", lambda: siege.score),
        ]:
            await ep.wait.until(reached)
            Path(name).touch()
        await ep.wait.press("q")
        scene.game.quit()

    scene.start(report())

game = create()
game.time_scale = 3
game.switch(level)
game.run()
"""


def test_a_shot_is_played_with_the_mouse_in_a_real_window(play, display, tmp_path):
    def xdotool(*words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=display, capture_output=True, text=True, timeout=60)

    def reach(mark):
        deadline = time.monotonic() + 120
        while not (tmp_path / mark).exists():
            assert game.poll() is None and time.monotonic() < deadline, f"never {mark}"
            time.sleep(0.05)

    def point_at(place):
        # In a square window the picture is halved, with a bar of 140 pixels above and below.
        x, y = play.scene.camera.to_screen(place) / 2
        xdotool("mousemove", "--window", window, round(x), round(500 - y))

    command = [sys.executable, "-c", REPORTING_GAME]
    with subprocess.Popen(command, env=display, cwd=tmp_path) as game:
        try:
            reach("ready")
            window = xdotool("search", "--onlyvisible", "--name", "Slingshot").stdout.split()[0]
            xdotool("windowsize", "--sync", window, 640, 640)
            point_at(REST)
            xdotool("mousedown", 1)
            reach("held")
            point_at(REST - (2.4, 0.65))
            xdotool("mouseup", 1)
            reach("scored")
            xdotool("key", "q")
            assert game.wait(60) == 0
        finally:
            game.kill()
