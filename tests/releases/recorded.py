"""A small game that notes all its input, and a session of it with every kind of control.

To pin release N, run `python tests/releases/recorded.py tests/releases/N` with that release
installed. Every release's recording is replayed on this game, so leave the game and the session
as they are.
"""

import string
import sys
from pathlib import Path
from types import SimpleNamespace

import ecsphys as ep

FILE = "recording.json"
SEED = 11
NAMED_KEYS = """
    left right up down space enter escape tab backspace delete insert home end pageup pagedown
    minus equal comma period slash backslash semicolon apostrophe grave bracketleft bracketright
    left_shift right_shift left_ctrl right_ctrl left_alt right_alt
    mouse_left mouse_middle mouse_right
    pad_a pad_b pad_x pad_y pad_start pad_back pad_lb pad_rb pad_lt pad_rt
    pad_left pad_right pad_up pad_down
    stick_left stick_right stick_up stick_down aim_left aim_right aim_up aim_down
"""
KEYS = [*string.ascii_lowercase, *string.digits, *(f"f{number}" for number in range(1, 13))]
KEYS += NAMED_KEYS.split()
# Without these the default actions would hide the arrow keys of the same names.
ACTIONS = {name: [name] for name in ("left", "right", "up", "down")}


def level(scene):
    world, controls = scene.world, scene.input
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(80, 2)))
    ball = world.spawn(ep.Transform((0, 0.5)), ep.RigidBody(), ep.Collider(ep.Circle(0.5)))
    seen = SimpleNamespace(ball=ball, presses=[], clicks=[], scrolls=[], tilts=[])
    seen.luck = scene.game.random.random()

    @scene.system
    def play(scene, dt):
        seen.presses += [(controls.tick, key) for key in KEYS if controls.pressed(key)]
        if controls.scroll:
            seen.scrolls.append((controls.tick, controls.scroll))
        if 0 < (tilt := controls.value("stick_right")) < 1:
            seen.tilts.append((controls.tick, tilt))
        if controls.pressed("mouse_left"):
            seen.clicks.append((controls.tick, controls.mouse))
            at = (controls.mouse.x / 64 - 20, controls.mouse.y / 64)
            world.spawn(ep.Transform(at), ep.RigidBody(), ep.Collider(ep.Box(1, 1)), "crate")
        ball[ep.RigidBody].apply_force((4 * controls.axis("left", "right"), 0))
        ball[ep.RigidBody].apply_impulse((0, controls.scroll * seen.luck))

    return seen


def create(seed=0):
    return ep.Game(level, title="Recorded", actions=ACTIONS, seed=seed)


def record():
    with ep.Playtest(create(SEED)) as play:
        controls = play.game.input
        play.hold("right", seconds=0.5)  # ticks 1 to 30
        play.click((320, 128))  # 31 and 32
        play.drag((352, 256), (640.5, 64.25), seconds=0.1)  # 33 to 40
        for notches in (3, -0.5):  # 41 and 42
            controls.turn_wheel(notches)
            play.run(0)
        controls.press("stick_right", 0.25)  # 43
        play.run(0)
        controls.release("stick_right")
        play.hold(*KEYS, seconds=0)  # 44
        play.run(76 / 60)
        return play.recording


if __name__ == "__main__":
    record().save(Path(sys.argv[1], FILE))
