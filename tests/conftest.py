import os
import shutil
import subprocess

import pytest


def _missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def opengl():
    """For tests that draw. Without OpenGL they skip, except in CI."""
    from ecsphys.render.context import DisplayError, offscreen

    try:
        offscreen()
    except DisplayError as error:
        _missing(str(error))


@pytest.fixture
def display(opengl):
    """The environment for a subprocess that is to open a window, on an X server of its own."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        _missing("A test in a real window needs Xvfb and xdotool.")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()
