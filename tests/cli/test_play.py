import json
import subprocess
import sys
from importlib.metadata import version

import pytest
from PIL import Image

from ecsphys.cli import main


@pytest.fixture
def game(tmp_path, monkeypatch):
    """The file of a game that `ecsphys new` wrote."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    assert main(["new", str(tmp_path / "Space Cats")]) == 0
    return tmp_path / "Space Cats" / "space_cats.py"


def test_a_new_game_passes_its_own_tests(game):
    command = [sys.executable, "-m", "pytest", "-q"]
    result = subprocess.run(command, cwd=game.parent, capture_output=True, text=True, timeout=300)
    assert "3 passed" in result.stdout, result.stdout


def test_new_overwrites_nothing(game, capsys):
    game.write_text("mine")
    assert main(["new", str(game.parent)]) == 2
    assert "exists already" in capsys.readouterr().err and game.read_text() == "mine"


@pytest.mark.parametrize("name", ["2048", "class", "random", "ecsphys"])
def test_new_refuses_a_name_that_could_not_be_imported(tmp_path, name):
    assert main(["new", str(tmp_path / name)]) == 2
    assert not list(tmp_path.iterdir())


def test_the_autoplay_decides_the_exit_code(game, capsys):
    assert main(["play", str(game), "--headless", "--autoplay"]) == 0
    assert main(["play", str(game), "--headless", "--autoplay", "--frames", "10"]) == 1
    game.write_text(game.read_text().replace('press("right")', 'press("left")'))
    assert main(["play", str(game), "--headless", "--autoplay"]) == 1
    assert "did not win Space Cats in 30.0 s" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so_and_plays_itself(game, capsys, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert main(["play", str(game)]) == 0
    output = capsys.readouterr().out
    assert "no display" in output and "autoplay won" in output


def test_frames_stops_it_and_a_screenshot_needs_no_window(game, opengl, tmp_path):
    files = ["--screenshot", str(tmp_path / "a.png"), "--record", str(tmp_path / "a.json")]
    assert main(["play", str(game), "--headless", "--frames", "7", *files]) == 0
    assert json.loads((tmp_path / "a.json").read_text())["ticks"] == 7
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (1280, 720) and (255, 215, 0) in [c for _, c in image.getcolors(9999)]


def test_a_replay_notices_when_the_game_has_changed(game, tmp_path, capsys):
    recording = str(tmp_path / "run.json")
    assert main(["play", str(game), "--headless", "--autoplay", "--record", recording]) == 0
    assert main(["play", str(game), "--headless", "--replay", recording]) == 0
    assert "exactly" in capsys.readouterr().out
    game.write_text(game.read_text().replace("(8 * ", "(9 * "))
    assert main(["play", str(game), "--headless", "--replay", recording]) == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["slingshto"], "Did you mean 'slingshot'"),
        (["--broadphase", "tre"], "Did you mean 'tree'"),
        (["--narrowphase", "gkj"], "gjk"),
        (["--plugin", "nonesuch"], "nonesuch"),
        (["--frames", "-1"], "--frames must be at least 0"),
        (["--screenshot", "no/such/folder.png"], "there is no folder"),
    ],
)
def test_bad_arguments_are_explained(capsys, arguments, words):
    assert main(["play", "--headless", *arguments]) == 2
    assert words in capsys.readouterr().err


def test_algorithms_and_plugins_reach_the_games_world(game, capsys):
    spy = "    print(world.broadphase, world.narrowphase, 'fields' in world.plugins)\n"
    game.write_text(game.read_text().replace("    return hero\n", spy))
    options = ["--broadphase", "sap", "--narrowphase", "gjk", "--plugin", "fields"]
    assert main(["play", str(game), "--headless", "--frames", "1", *options]) == 0
    assert capsys.readouterr().out == "sap gjk True\n"
    assert main(["play", "--headless", "--frames", "1", "--plugin", "explosions"]) == 0


def test_playing_a_folder_or_a_bare_name_points_to_the_file(game, capsys):
    for name in (game.parent, game.with_suffix("")):
        assert main(["play", str(name)]) == 2
        assert f"name its file, {game}." in capsys.readouterr().err


def test_version_is_that_of_the_package(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"ecsphys {version('ecsphys')}\n"
