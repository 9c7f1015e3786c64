"""Games that are shipped for this machine, and played as someone with no Python would."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

HERE = Path(__file__).parent


@pytest.fixture
def player(tmp_path):
    """The options of a process with an empty home folder, and nothing on its path."""
    (home := tmp_path / "home").mkdir()
    return {"env": {"HOME": str(home), "PATH": str(home)}, "cwd": home}


@pytest.fixture(scope="module")
def platformer(ship):
    return ship("platformer", "linux")


@pytest.fixture(scope="module")
def orchard(ship):
    return ship(HERE / "orchard" / "orchard.py", "linux")


def test_every_bundled_game_ships_and_wins(bundled_game, platformer, ship, run, player):
    bundle = platformer if bundled_game == "platformer" else ship(bundled_game, "linux")
    assert "The autoplay won" in run(bundle.executable, "--headless", "--autoplay", **player)
    assert not list(player["cwd"].rglob("*.kernels"))


def test_the_platformer_is_small_and_whole(platformer):
    unpacked, zipped = platformer.sizes
    assert unpacked <= 100e6 and zipped <= 40e6
    names = {path.name for path in platformer.folder.rglob("*")}
    assert not names & {"numba", "llvmlite", "slingshot", "fracture.py"}
    assert any(name.startswith("functions-linux") for name in names)  # Its water is compiled.
    licensed = {path.name.partition("-")[0] for path in (platformer.folder / "licenses").iterdir()}
    assert licensed >= {"python", "ecsphys", "numpy", "pyglet", "shapely", "fontpkg_inter"}


def test_the_platformer_draws_in_a_window_through_a_link(platformer, run, player, display):
    player["env"]["DISPLAY"] = display["DISPLAY"]
    (link := player["cwd"] / "fox").symlink_to(platformer.executable)
    run(link, "--frames", 5, "--screenshot", "seen.png", **player)
    with Image.open(player["cwd"] / "seen.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 1000


def test_an_authors_game_has_its_assets_packages_and_compiled_code(orchard, run, player):
    player["env"] |= {"PYTHONHOME": "/nowhere", "NUMBA_BOUNDSCHECK": "1"}
    output = run(orchard.executable, "--headless", "--autoplay", **player)
    assert "defined early: native; defined late: Python" in output and "won" in output
    own = {path.name for path in (orchard.folder / "game-files" / "game").glob("*")}
    assert own == {"orchard.py", "weather.py", "apple.json", "__pycache__"}
    assert next(orchard.folder.glob("licenses/iniconfig-*/LICENSE*"))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_a_crash_leaves_a_log_and_a_message(orchard, run, player, display):
    player["env"]["ORCHARD_CRASH"] = "1"
    output = run(orchard.executable, "--headless", "--autoplay", code=2, **player)
    (log,) = player["cwd"].rglob("orchard.log")
    assert "Orchard has stopped" in output and str(log) in output
    assert 'raise RuntimeError("A worm!")' in log.read_text()

    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env=display).returncode == 0

    player["env"]["DISPLAY"] = display["DISPLAY"]
    with subprocess.Popen([orchard.executable], stderr=subprocess.DEVNULL, **player) as game:
        try:
            # The game's window is gone when the log is written, and the message's then opens.
            until(lambda: log.read_text().count("RuntimeError: A worm!") == 2)
            until(lambda: xdotool("search", "--onlyvisible", "--name", "Orchard"))
            until(lambda: xdotool("mousemove", "99", "99", "key", "Return") and game.poll())
        finally:
            game.kill()
    assert game.returncode == 2


def test_a_new_project_ships_from_its_own_folder_again_and_again(run, tmp_path, player):
    run(sys.executable, "-m", "ecsphys", "new", "game", cwd=tmp_path)
    (stale := tmp_path / "game/dist/game-linux/game-files").mkdir(parents=True)
    (stale / "game.json").touch()
    (stale / "old").touch()
    run(sys.executable, "-m", "ecsphys", "ship", "game.py", cwd=tmp_path / "game")
    assert sorted(os.listdir(tmp_path / "game/dist")) == ["game-linux", "game-linux.zip"]
    assert not (stale / "old").exists()
    assert "won" in run(stale.parent / "game", "--headless", "--autoplay", **player)


def test_plain_pyinstaller_works(run, tmp_path, player):
    run(sys.executable, "-m", "PyInstaller", HERE / "orchard" / "orchard.py", cwd=tmp_path)
    folder = tmp_path / "dist" / "orchard"
    assert "defined early: native" in run(folder / "orchard", **player)
    assert not list(folder.rglob("llvmlite*"))

    # It must not start itself as a compiler.
    for library in list(folder.rglob("engine-*")):
        library.unlink()
    assert "packaged without compiled code" in run(folder / "orchard", code=1, **player)
