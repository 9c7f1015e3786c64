"""A release's recording opens whole, and its input reaches the game at the same ticks.

This holds whatever is corrected in the physics. `test_tripwires.py` has the bit-exact replay.
"""

import json
import random
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import ecsphys as ep

HERE = Path(__file__).parent
recorded = SimpleNamespace(**runpy.run_path(HERE / "recorded.py"))


@pytest.fixture(params=sorted(each.name for each in HERE.glob("[0-9]*")))
def path(request):
    return HERE / request.param / recorded.FILE


def test_a_recording_opens_whole(path, tmp_path):
    recording = ep.Recording.load(path)
    assert (recording.title, recording.seed, recording.ticks) == ("Recorded", recorded.SEED, 120)
    assert recording.state_hash == json.loads(path.read_text("utf-8"))["state_hash"]
    recording.save(tmp_path / "again")
    assert ep.Recording.load(tmp_path / "again") == recording


def test_the_input_of_a_recording_arrives(path):
    with ep.Playtest(recorded.create(), replay=path) as play:
        seen = play.scene.state
        assert play.game.input.tick == 120
        assert seen.luck == random.Random(recorded.SEED).random()
        early = [(1, "right"), (31, "mouse_left"), (33, "mouse_left")]
        assert seen.presses == early + [(44, key) for key in recorded.KEYS]
        assert seen.clicks == [(31, (320, 128)), (33, (352, 256)), (44, (640.5, 64.25))]
        assert seen.scrolls == [(41, 3), (42, -0.5)]
        assert seen.tilts == [(43, 0.25)]
        assert not any(map(play.game.input.held, recorded.KEYS))

        assert play.world.count("crate") == 3
        # 4 N for 0.5 s on a disc of 0.79 kg, which rolls: 1.7 m/s, for the last 1.5 s and more.
        assert seen.ball[ep.Transform].position.x == pytest.approx(3, abs=0.3)
