"""Real key events, in a real window, on an X server of the test's own."""

import json
import shutil
import subprocess
import sys

import pytest

# It answers each press of F1 with a line: what happened since the last.
GAME = """
import json
from PIL import Image
import ecsphys as ep

NAMES = "up left down right w z a q 1 tab place_w place_1".split()

def level(scene):
    keys, seen = scene.input, {"pressed": [], "text": ""}

    @scene.system
    def note(scene, dt):
        seen["pressed"] += [name for name in NAMES if keys.pressed(name)]
        seen["text"] += keys.text
        if keys.tick == 1 or keys.released("f1"):
            seen["held"], seen["caption"] = list(filter(keys.held, NAMES)), keys.caption("place_w")
            print(json.dumps(seen), flush=True)
            seen.update(pressed=[], text="")
        scene.game.cursor = ("default", "hidden", "crosshair", "dot")[min(keys.tick, 3)]
        if keys.pressed("f2") or scene.time > 60:
            scene.game.quit()

game = ep.Game(level, size=(64, 64), icon="dot")
game.assets.add("dot", Image.new("RGBA", (16, 16), "red"))
game.run()
"""
W, A, S, D, ONE, TAB, SHIFT, F1, F2 = "25", "38", "39", "40", "010", "23", "50", "67", "68"


@pytest.fixture
def server(display, tmp_path):
    if not shutil.which("setxkbmap"):
        pytest.skip("Another layout needs setxkbmap.")
    return display | {"XDG_DATA_HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}


@pytest.mark.parametrize(
    ("layout", "symbols", "text", "caption"),
    [("fr", "zq", "zqsd", "Z"), ("ru", "wa", "цфыв", "W")],
)
def test_keys_are_known_by_place_and_by_symbol(server, layout, symbols, text, caption):
    def run(*command):
        subprocess.run(command, env=server, check=True, timeout=30)

    def after(*events):
        run("xdotool", *events, "key", F1)
        return json.loads(game.stdout.readline())

    # The server takes up the layout of xdotool's keyboard at its first key.
    run("xdotool", "mousemove", "32", "32", "key", SHIFT)
    run("setxkbmap", layout)
    command = [sys.executable, "-c", GAME]
    with subprocess.Popen(command, env=server, stdout=subprocess.PIPE) as game:
        try:
            assert json.loads(game.stdout.readline())["caption"] == caption
            seen = after("key", W, A, S, D)
            assert sorted(seen["pressed"]) == sorted(
                [*symbols, "place_w", "up", "left", "down", "right"]
            )
            assert (seen["text"], seen["held"]) == (text, [])
            for _ in range(2):
                seen = after("keydown", ONE, SHIFT, "keyup", ONE, "key", TAB, "keyup", SHIFT)
                assert (seen["pressed"], seen["held"]) == (["1", "place_1", "tab"], [])
            run("xdotool", "key", F2)
            assert game.wait(30) == 0
        finally:
            game.kill()
