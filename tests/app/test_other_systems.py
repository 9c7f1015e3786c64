"""What Cocoa and old drivers do to a window, mimicked on X11."""

import subprocess
import sys

from ecsphys.gameplay.recording import Recording

# As on Apple silicon, where Cocoa's timer calls pyglet through ctypes.
COCOA = """
import ctypes, sys, types
import ecsphys as ep
from ecsphys.app import quit_command, runner
from ecsphys.render.context import prepare
prepare()
import pyglet.app

loop, methods = pyglet.app.event_loop, {}
loop.idle = ctypes.CFUNCTYPE(None)(lambda idle=loop.idle: idle() and None)
pyglet.app.platform_event_loop.step = lambda timeout: None
def add_method(owner, selector, function, encoding):
    methods[owner, selector] = function
runtime = types.SimpleNamespace(get_class=str, add_method=add_method)
sys.modules["pyglet.libs.darwin.cocoapy"] = types.SimpleNamespace(runtime=runtime)
quit_command.sys = types.SimpleNamespace(platform="darwin")

def level(scene):
    scene.system(lambda scene, dt: scene.time > 0.1 and {action})
def command_q():
    if methods["_AppDelegate", "applicationShouldTerminate:"](None, None, None):
        import os; os._exit(0)

options = dict(headless=False, autoplay=False, frames=None, replay=None, screenshot=None)
runner.play(ep.Game(level, size=(64, 64)), record="input.json", **options)
"""


def run(program, folder, environment):
    environment = environment | {"XDG_DATA_HOME": str(folder)}
    command = [sys.executable, "-c", program]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120
    )


def test_an_error_comes_out_of_a_loop_that_ticks_in_a_callback(display, tmp_path):
    done = run(COCOA.replace("{action}", "1 / 0"), tmp_path, display)
    assert done.returncode == 1 and "ZeroDivisionError" in done.stderr.splitlines()[-1]
    assert "ignored" not in done.stderr


def test_command_q_still_writes_the_recording(display, tmp_path):
    done = run(COCOA.replace("{action}", "command_q()"), tmp_path, display)
    assert done.returncode == 0, done.stderr
    assert Recording.load(tmp_path / "input.json").ticks >= 6


def test_a_window_shrinks_to_the_screen_and_keeps_its_shape(display, tmp_path):
    program = "from ecsphys.render.context import fitted; print(fitted(2000, 2000), fitted(64, 48))"
    assert run(program, tmp_path, display).stdout.strip() == "(720, 720) (64, 48)"


def test_an_old_driver_is_a_display_error(display, tmp_path):
    old = {"MESA_GL_VERSION_OVERRIDE": "2.1", "MESA_GLSL_VERSION_OVERRIDE": "120"}
    done = run("import ecsphys as ep; ep.Game(print).run()", tmp_path, display | old)
    assert "DisplayError: Cannot get an OpenGL 3.3" in done.stderr
