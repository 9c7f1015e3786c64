from dataclasses import dataclass

import pytest

import ecsphys as ep


@dataclass
class Open:
    door: ep.Entity


@pytest.fixture
def play():
    with ep.Playtest(ep.Game(lambda scene: None)) as play:
        yield play


def test_timers_tweens_and_looks_survive_a_save(play, tmp_path):
    door = play.world.spawn(ep.Transform((0, 0)), ep.Style("red", shapes=[ep.Box(1, 2)]), "door")
    play.scene.after(2, Open(door))
    play.scene.tween(door[ep.Transform], 2, "linear", position=(0, 4))
    play.run(0.5)
    play.world.save(tmp_path / "game.save")

    def resume(scene):
        scene.load_world(tmp_path / "game.save", components=[Open])

    with ep.Playtest(ep.Game(resume)) as later:
        opened = []
        later.scene.on(Open)(opened.append)
        later.until(lambda: opened)
        loaded = opened[0].door
        assert later.scene.time == pytest.approx(1.5)
        assert "door" in loaded and loaded.world is later.world
        assert loaded[ep.Transform].position == (0, 4)
        assert loaded[ep.Style] == ep.Style("red", shapes=[ep.Box(1, 2)])


def test_restoring_rewinds_timers_and_keeps_their_handles(play):
    door, opened = play.world.spawn(ep.Transform((0, 0))), []
    play.scene.on(Open)(opened.append)
    timer = play.scene.after(1, Open(door))
    snapshot = play.world.snapshot()
    later = play.scene.after(5, Open(door))
    play.run(2)
    play.world.restore(snapshot)
    assert (timer.remaining, timer.done, later.done) == (1, False, True)
    play.run(10)
    assert len(opened) == 2


def test_saving_with_a_live_script_is_refused_by_name(play, tmp_path):
    async def patrol():
        await ep.wait.seconds(1)

    world = play.world
    play.scene.start(patrol())
    with pytest.raises(ep.EcsphysError, match="scripts are running: patrol"):
        world.save(tmp_path / "game.save")
    assert not list(tmp_path.iterdir())
    play.run(1)
    world.save(tmp_path / "game.save")
    assert (tmp_path / "game.save").exists()


def test_a_save_gets_the_state_of_an_imposed_plugin_back(play, tmp_path):
    @dataclass(eq=False)
    class Tally:
        count: int

        @ep.hookimpl
        def save_state(self):
            return self.count

        @ep.hookimpl
        def load_state(self, state):
            self.count = state

    play.scene.create_world(plugins=[Tally(7)]).save(tmp_path / "game.save")
    play.game.world_options = {"plugins": [tally := Tally(0)]}
    play.scene.load_world(tmp_path / "game.save")
    assert tally.count == 7
