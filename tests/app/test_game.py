import copy
import pickle
import subprocess
import sys

import pytest

import ecsphys as ep
from ecsphys.app.session import Session


def rolling(scene):
    world = scene.world
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(200, 2)), "ground")
    start = scene.game.random.uniform(-1, 1), 1
    ball = world.spawn(ep.Transform(start), ep.RigidBody(), ep.Collider(ep.Circle(0.5)), "ball")

    @scene.system
    def push(scene, dt):
        if push := scene.input.axis("left", "right"):
            ball[ep.RigidBody].apply_force((5 * push, 0))

    scene.on_press("pause")(lambda: scene.game.push(paused))
    return ball


def paused(scene):
    scene.menu("Paused", {"Resume": scene.game.pop, "Restart": scene.game.restart})


def test_a_pushed_scene_freezes_the_one_below():
    with ep.Playtest(ep.Game(rolling)) as play:
        level = play.scene
        play.tap("escape")
        frozen = level.time, play.world.state_hash()
        play.run(1)
        assert [scene.name for scene in play.game.scenes] == ["rolling", "paused"]
        assert (level.time, play.world.state_hash()) == frozen
        assert play.texts == ["Paused", "Resume", "Restart"]
        play.tap("enter")
        assert play.scene is level and level.time > frozen[0]


@pytest.mark.parametrize("device", ["keyboard", "gamepad", "mouse"])
def test_a_menu_works_with_every_device(device):
    with ep.Playtest(ep.Game(rolling)) as play:
        level = play.scene
        play.tap("pause")
        if device == "mouse":
            play.click((5, 5))
            assert play.scene.name == "paused"
            play.click((640, 290))
        else:
            for key in ("down", "enter") if device == "keyboard" else ("stick_down", "pad_a"):
                play.tap(key)
        assert play.scene.name == "rolling" and play.scene is not level


def test_switch_and_restart_pass_arguments_and_end_scripts():
    log = []

    def numbered(scene, number, *, name):
        async def idle():
            try:
                await ep.wait.seconds(99)
            finally:
                log.append("ended")

        log.append((number, name))
        scene.start(idle())

    with ep.Playtest(ep.Game(paused)) as play:
        play.game.switch(numbered, 2, name="two")
        assert log == []
        play.run(0)
        play.game.restart()
        play.run(0)
        assert log == [(2, "two"), "ended", (2, "two")]


def test_popping_the_last_scene_ends_the_game():
    with ep.Playtest(ep.Game(paused)) as play:
        play.game.input.tap("enter")
        with pytest.raises(ep.PlaytestError, match="quit"):
            play.until(lambda: False)


def test_a_paused_scene_still_hears_presses():
    with ep.Playtest(ep.Game(rolling)) as play:
        scene = play.scene
        scene.paused = True
        scene.on_press("x")(lambda: setattr(scene, "paused", False))
        play.run(1)
        assert scene.time == play.world.step_count == 0
        play.tap("x")
        assert play.world.step_count == 2


@pytest.mark.parametrize("frames_a_second", [24, 60, 144, 1000])
@pytest.mark.parametrize("time_scale", [0.25, 1, 3])
def test_ticks_follow_game_time_at_any_frame_rate(frames_a_second, time_scale):
    game = ep.Game(lambda scene: None)
    game.time_scale = time_scale
    with Session(game) as session:
        for _ in range(2 * frames_a_second):
            session.advance(1 / frames_a_second)
        assert game.time == pytest.approx(2 * time_scale)


def test_a_long_frame_is_not_caught_up_with():
    with Session(ep.Game(lambda scene: None)) as session:
        session.advance(30)
        assert session.game.time == pytest.approx(0.1)
        assert session.advance(0.25 / 60) == pytest.approx(0.25)


def test_a_replay_is_exact_and_brings_its_seed(tmp_path):
    with ep.Playtest(ep.Game(rolling, seed=5)) as play:
        play.hold("right", seconds=0.7)
        play.tap("pause")
        play.tap("enter")
        play.hold("left", seconds=0.3)
        play.recording.save(tmp_path / "run.json")
        expected = play.world.state_hash()
    with ep.Playtest(ep.Game(rolling), replay=tmp_path / "run.json") as again:
        assert again.world.state_hash() == expected


def test_a_timeout_reports_positions_contacts_and_events():
    with ep.Playtest(ep.Game(rolling)) as play:
        play.scene.state[ep.Transform].position = (3, 1)
        play.scene.after(0.1, "the bell")
        with pytest.raises(ep.PlaytestError) as failure:
            play.until(lambda: False, timeout=2)
        assert play.game.time == pytest.approx(2)
    report = str(failure.value)
    assert "(ball) at (3.00, 0.50), asleep" in report
    assert "touched" in report and "(ground)" in report and "'the bell'" in report


def test_world_options_reach_every_world():
    class Counter:
        steps = 0

        @ep.hookimpl
        def step_end(self):
            self.steps += 1

    own, imposed = Counter(), Counter()
    game = ep.Game(lambda scene: scene.create_world(plugins=[own], gravity=(0, 0)), rate=120)
    game.world_options = {"plugins": [imposed]}
    with ep.Playtest(game) as play:
        play.run(1)
        assert play.world.time == pytest.approx(1)
        game.switch(rolling)
        play.run(1)
    assert (own.steps, imposed.steps) == (121, 240)


def test_a_playtest_keeps_away_from_the_players_saves():
    with ep.Playtest(ep.Game(paused)) as play:
        folder = play.game.save_folder
        assert list(folder.iterdir()) == []
    assert not folder.exists()


def test_a_game_is_played_once():
    game = ep.Game(paused)
    ep.Playtest(game).close()
    with pytest.raises(ep.EcsphysError, match="make a new Game"):
        ep.Playtest(game)


def test_a_whole_game_runs_without_importing_pyglet():
    code = (
        "import sys, ecsphys as ep\n"
        "from ecsphys_games.slingshot import create\n"
        "with ep.Playtest(create()) as play:\n"
        "    play.tap('enter'); play.run(1); assert 'The Lookout' in play.texts\n"
        "assert 'pyglet' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], timeout=300).returncode == 0


@pytest.mark.parametrize("change", ["pop", "restart"])
def test_a_scene_closes_whole_though_a_scripts_finally_raises(change):
    log = []

    def fragile(scene):
        async def idle(number):
            try:
                await ep.wait.seconds(99)
            finally:
                log.append(number)
                if number != 1:
                    raise ZeroDivisionError(number)

        for number in range(3):
            scene.start(idle(number))
        return scene.world

    with Session(game := ep.Game(rolling), isolated=True) as session:
        game.push(fragile)
        session.tick()
        scene = game.scene
        getattr(game, change)()
        with pytest.raises(ZeroDivisionError) as error:
            session.tick()
        assert log == [0, 1, 2] and "ZeroDivisionError(2)" in error.value.__notes__[-1]
        assert scene not in game.scenes and "closed" in repr(scene.state)
        session.tick()
        assert [each.name for each in game.scenes] == ["rolling"]


@pytest.mark.parametrize("ease", ["back", "elastic"])
def test_a_tween_that_overshoots_what_an_attribute_can_take_ends_at_its_goal(ease):
    with ep.Playtest(ep.Game(rolling)) as play:
        text, solid = ep.Text("Go"), play.scene.state[ep.Collider]
        play.scene.tween(text, 0.5, ease, size=0)
        play.scene.tween(solid, 0.5, ease, friction=0)
        play.run(0.6)
        assert text.size == solid.friction == 0


@pytest.mark.parametrize("way", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_scenes_world_can_be_copied_and_steps_on_alike(way):
    with ep.Playtest(ep.Game(rolling)) as play:
        play.scene.tween(play.scene.camera, 9, zoom=2)
        play.scene.after(9, "bell")
        play.run(0.2)
        twin = way(play.scene.world)
        play.run(0.5)
        twin.step(30)
        assert twin.state_hash() == play.scene.world.state_hash()


def test_assigning_the_seed_is_like_passing_it():
    assigned, passed = ep.Game(lambda scene: None), ep.Game(lambda scene: None, seed=7)
    assigned.seed = 7
    assert assigned.random.random() == passed.random.random()
