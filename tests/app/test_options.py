"""What the player sets is kept, and replays neither need it nor touch it."""

import json
import runpy
from pathlib import Path

import pytest

import ecsphys as ep
from ecsphys.app import runner
from ecsphys.app.options import FILE
from ecsphys.app.session import TICKS_BETWEEN_SAVES, Session

RECORDINGS = Path(__file__).with_name("recordings")


def create():
    def level(scene):
        jumps = []
        scene.on_press("jump")(lambda: jumps.append(scene.input.tick))
        return jumps

    game = ep.Game(level, title="Kept", players=2)
    game.preferences.update(name="Ada", lives=3)
    return game


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The player's own folder."""
    monkeypatch.setattr(ep.Game, "_players_folder", lambda game: tmp_path / "home")
    return tmp_path / "home"


def choose(key):
    with Session(game := create()):
        game.input.rebind("jump", key)


def test_bindings_volumes_and_preferences_come_back(home):
    with Session(game := create()):
        game.input.rebind("jump", "place_x")
        game.input.players[1].rebind("jump", "pad_y")
        game.input.bind("dash", "shift")
        game.audio.music_volume, game.preferences["name"] = 0.25, "Зоя"
    with Session(game := create()):
        game.input.bind("jump", "j")
        assert game.input.keys("jump") == ("place_x", "pad_a")
        assert [each.keys("jump") for each in game.input.players] == [("j",), ("pad_y",)]
        assert (game.audio.volume, game.audio.music_volume) == (1, 0.25)
        assert game.preferences == {"name": "Зоя", "lives": 3}
        with pytest.raises(ep.EcsphysError, match="dash"):
            game.input.keys("dash")
        game.input.reset_bindings()
    with Session(game := create()):
        assert game.input.keys("jump") == ("space", "pad_a")


def test_only_a_change_is_written_and_before_the_end(home):
    with Session(game := create()) as session:
        for name in ("Ada", "Bo"):
            assert not home.exists()
            game.preferences["name"] = name
            for _ in range(TICKS_BETWEEN_SAVES):
                session.tick()
        assert json.loads((home / FILE).read_bytes())["preferences"]["name"] == "Bo"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_is_read(home, encoding):
    choose("place_x")
    text = (home / FILE).read_text("utf-8").replace("Ada", "Zoë")
    (home / FILE).write_text(text, encoding, newline="\r\n")
    with Session(game := create()):
        assert game.preferences["name"] == "Zoë"


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\x00\xfe",
        b"[]",
        b'{"bindings": [{"jump": ["spacebar"]}], "volumes": {}, "preferences": {"name": "X"}}',
        b'{"bindings": [{"jump": ["x"]}], "volumes": {"volume": "loud"}, "preferences": {}}',
    ],
)
def test_a_damaged_file_draws_a_warning_and_is_set_aside(home, content):
    home.mkdir()
    (home / FILE).write_bytes(content)
    with pytest.warns(ep.EcsphysWarning, match=FILE), Session(game := create()):
        assert (game.input.keys("jump")[0], game.preferences["name"]) == ("space", "Ada")
        game.audio.volume = 0.5
    assert (home / FILE).with_suffix(".damaged").read_bytes() == content
    with Session(game := create()):
        assert game.audio.volume == 0.5


def test_a_folder_that_cannot_be_written_only_warns(home):
    home.write_text("a file")
    with pytest.warns(ep.EcsphysWarning, match="Cannot keep"):
        choose("place_x")


@pytest.mark.parametrize("value", [ep.Vec2(1, 2), {1: 2}, float("nan"), {3}])
def test_a_playtest_finds_a_preference_that_cannot_be_kept(value):
    play = ep.Playtest(create())
    play.game.preferences["odd"] = value
    with pytest.raises(ep.EcsphysError, match=r"preferences\['odd'\]"):
        play.close()


def test_a_replay_has_its_own_bindings_and_leaves_the_viewers_alone(home):
    choose("place_x")
    with Session(game := create(), isolated=True, own_options=True, record=True) as session:
        for key in ("space", "x", "c"):
            game.input.tap(key)
        for _ in range(6):
            session.tick()
        recording, jumps = session.recording, game.scene.state
    assert jumps == [2]
    choose("place_c")
    viewers = (home / FILE).read_bytes()
    with Session(game := create(), replay=recording) as session:
        while not session.over:
            session.tick()
        assert game.scene.state == jumps
        game.input.rebind("jump", "place_q")
    assert (home / FILE).read_bytes() == viewers
    with ep.Playtest(create()) as play:
        assert play.game.input.keys("jump")[0] == "space"


def test_the_command_records_the_players_own_options(home, tmp_path):
    choose("place_x")
    how = {"headless": True, "autoplay": False, "frames": 2, "replay": None, "screenshot": None}
    assert runner.play(create(), record=tmp_path / "run.json", **how)
    with ep.Playtest(create(), replay=tmp_path / "run.json") as play:
        assert play.game.input.keys("jump")[0] == "place_x"


def test_input_is_not_kept_unless_it_is_wanted(home):
    with Session(game := create()) as session:
        for x in range(50):
            game.input.move_mouse((x, 0))
            session.tick()
        assert not session._recorder._changes
        with pytest.raises(ep.errors.StateError, match="keeps no input"):
            _ = session.recording


def test_a_recording_of_version_2_replays():
    lobby = runpy.run_path(RECORDINGS / "lobby.py")
    with ep.Playtest(lobby["create"](), replay=lobby["FILE"]) as play:
        assert (play.game.preferences, play.game.audio.music_volume) == ({"name": "Zoë"}, 0.25)
        assert play.scene.state == [
            *[(1, "joined", 1, None), (1, "z"), (1, "place_w"), (3, "fire", 1)],
            *[(5, "joined", 2, 2), (5, "fire", 2), (7, "typed", "Жé"), (7, "aim", 0, 0.25)],
            *[(8, "joined", 3, None), (8, "left", 2), (8, "fire", 3)],
        ]
