import numpy as np
import pytest
from PIL import Image, ImageSequence

from ecsphys.cli import main

GAME = """
import ecsphys as ep

def level(scene):
    scene.background, scene.game.time_scale = "#204060", {time_scale}

    @scene.system
    def crash(scene, dt):
        assert scene.time < {crash_at}

    @scene.hud
    def square(canvas):
        x = 400 * min(scene.time, 1)
        canvas.rect((x, 100), (x + 100, 200), "red")

async def autoplay(game):
    await ep.wait.seconds(2)
    game.won = True

def create():
    return ep.Game(level, size=(1280, 320), rate={rate}, autoplay=autoplay)
"""


@pytest.fixture
def film(tmp_path, monkeypatch, opengl):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)

    def film(*arguments, rate=60, time_scale=1, crash_at=9):
        source = GAME.format(rate=rate, time_scale=time_scale, crash_at=crash_at)
        (tmp_path / "slide.py").write_text(source)
        return main(["play", "slide.py", "--headless", "--gif", "a.gif", *arguments])

    return film


def frames():
    """When each begins, the square's left edge in HUD units, and when the last ends."""
    time, found = 0, []
    with Image.open("a.gif") as gif:
        assert gif.size == (640, 160) and gif.info["loop"] == 0
        for frame in ImageSequence.Iterator(gif):
            pixels = np.asarray(frame.convert("RGB"))
            red = np.flatnonzero(pixels[85, :, 0] > 150)
            assert abs(len(red) - 50) <= 1 and tuple(pixels[5, 5]) == (0x20, 0x40, 0x60)
            found.append((time / 1000, 2 * red[0]))
            time += frame.info["duration"]
    return found, time / 1000


@pytest.mark.parametrize(("rate", "time_scale"), [(60, 1), (144, 1), (10, 1), (60, 2)])
def test_it_shows_what_the_player_saw_at_the_speed_of_play(film, rate, time_scale):
    assert film("--autoplay", rate=rate, time_scale=time_scale) == 0
    found, length = frames()
    assert length == pytest.approx(2 / time_scale, abs=0.06)
    for time, left in found:
        assert left == pytest.approx(400 * min(time * time_scale + 1 / rate, 1), abs=6)
    # While nothing moves, one frame stays.
    assert len(found) == pytest.approx(min(20 / time_scale, rate), abs=2)


def test_a_replay_makes_the_same_film(film, tmp_path):
    film("--autoplay", "--frames", "20", "--record", "a.json")
    first = (tmp_path / "a.gif").read_bytes()
    (tmp_path / "a.gif").unlink()
    assert film("--replay", "a.json") == 0 and (tmp_path / "a.gif").read_bytes() == first


def test_a_crash_is_on_film(film):
    with pytest.raises(AssertionError):
        film("--autoplay", crash_at=0.5)
    assert frames()[1] == pytest.approx(0.5, abs=0.05)


def test_no_ticks_make_a_still_and_a_missing_folder_is_refused_at_once(film, capsys):
    assert film("--frames", "0") == 0 and frames()[0] == [(0, 0)]
    assert film("--gif", "no/such.gif") == 2 and "no folder" in capsys.readouterr().err
