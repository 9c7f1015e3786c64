"""Windows, as Wine plays it."""

import os
import shutil
import subprocess
from pathlib import Path

import pefile
import pytest
from PIL import Image

from ecsphys.app.catalog import create_game
from ecsphys.app.session import Session
from ecsphys.shipping import runtimes
from ecsphys.shipping.systems import SYSTEMS

ROOT = Path(__file__).parents[2]
WINE = Path("/usr/lib/wine")
# Those that give the most for their time. ECSPHYS_WINE_TESTS may name others.
ENGINE_TESTS = os.environ.get("ECSPHYS_WINE_TESTS", "").split() or [
    *("collision/broadphase", "collision/narrowphase", "collision/test_ccd.py"),
    *("collision/test_pairwise.py", "collision/test_sweeps.py", "compiler/test_constraints.py"),
    *("dynamics/islands", "dynamics/joints", "dynamics/solver", "systems", "test_maths.py"),
    *("releases/test_tripwires.py", "releases/test_recordings.py"),
]


@pytest.fixture(scope="module")
def wine(tmp_path_factory, run):
    """Runs a program on a fresh Windows 10, whose screen is 1080p at 150%."""
    prefix = tmp_path_factory.mktemp("wine")
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        environment = {
            **{name: os.environ[name] for name in ("PATH", "HOME")},
            "DISPLAY": f":{int(server.stdout.readline())}",
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        }

        def start(*command, variables=(), **options):
            return run(WINE / "wine64", *command, env=environment | dict(variables), **options)

        def stop():
            subprocess.run([WINE / "wineserver", "-k"], env=environment)
            subprocess.run([WINE / "wineserver", "-w"], env=environment)

        try:
            start("winecfg", "-v", "win10")
            desktop = r"HKCU\Control Panel\Desktop"
            start("reg", "add", desktop, "/v", "LogPixels", "/t", "REG_DWORD", "/d", "144", "/f")
            stop()
            # Windows comes with this C runtime. Wine's own lacks functions that numpy calls.
            ucrt = runtimes.download(SYSTEMS["windows"]) / "ucrtbase.dll"
            (own := prefix / "drive_c/windows/system32/ucrtbase.dll").unlink()
            shutil.copy(ucrt, own)
            environment["WINEDLLOVERRIDES"] += ";ucrtbase=n,b"
            start.prefix, start.environment = prefix, environment
            yield start
        finally:
            stop()
            server.terminate()


@pytest.fixture(scope="module")
def python(wine, python_for):
    prefix = python_for("windows")
    libraries = {"WINEPATH": f"Z:{prefix}/Library/bin".replace("/", "\\")}

    def start(*arguments, variables=(), **options):
        return wine(
            prefix / "python.exe", *arguments, variables=libraries | dict(variables), **options
        )

    return start


@pytest.fixture(scope="module")
def platformer(ship):
    return ship("platformer", "windows")


def test_the_engines_tests_pass_with_no_kernel_compiled(python, wine, tmp_path):
    tests = [f"Z:{ROOT}/tests/{name}" for name in ENGINE_TESTS]
    output = python("-m", "pytest", "-q", "-p", "no:cacheprovider", *tests, cwd=tmp_path)
    assert " passed" in output
    assert all(file.name.startswith("plugin-") for file in wine.prefix.rglob("*.kernels"))


def test_a_linux_recording_replays_exactly(bundled_game, python, tmp_path):
    """The whole of its autoplay, unless ECSPHYS_WINE_TICKS says how much."""
    ticks = float(os.environ.get("ECSPHYS_WINE_TICKS", "inf"))
    with Session(create_game(bundled_game), isolated=True, record=True) as session:
        session.start_autoplay()
        while not session.over and session.ticks < ticks:
            session.tick()
        session.recording.save(tmp_path / "input.json")
    play = "-m", "ecsphys", "play", bundled_game, "--headless", "--replay", "input.json"
    assert "exactly" in python(*play, cwd=tmp_path)


def test_a_save_waits_for_a_scanner_to_let_go(python, tmp_path):
    program = """
import threading
import ecsphys as ep
ep.World().save("world.save")
scanner = open("world.save")
threading.Timer(0.3, scanner.close).start()
ep.World(gravity=(0, -3)).save("world.save")
print(ep.World.load("world.save").gravity.y)
"""
    assert python("-c", program, cwd=tmp_path).strip() == "-3.0"


WINDOW = """
from ecsphys.render.context import open_window
window = open_window(1280, 720, resizable=True)
print(window.scale, *window.get_framebuffer_size())
"""


def test_a_window_fits_a_scaled_screen(python, tmp_path):
    scale, width, height = map(float, python("-c", WINDOW, cwd=tmp_path).split()[-3:])
    # Windows 11's task bar and title bar take 48 and 31 points.
    assert scale == 1.5 and 800 < height <= 1080 - (48 + 31) * scale
    assert width / height == pytest.approx(16 / 9, 0.01)


def test_an_old_driver_gets_advice_that_fits(python, tmp_path):
    old = {"MESA_GL_VERSION_OVERRIDE": "2.1", "MESA_GLSL_VERSION_OVERRIDE": "120"}
    output = python("-c", WINDOW, variables=old, code=1, cwd=tmp_path)
    assert "DisplayError" in output and "maker of your graphics card" in output


def test_the_shipped_platformer_wins_and_draws(platformer, wine, tmp_path):
    assert "The autoplay won" in wine(platformer.executable, "--headless", "--autoplay")
    wine(platformer.executable, "--frames", 5, "--screenshot", "a b.png", cwd=tmp_path)
    with Image.open(tmp_path / "a b.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 1000


def test_the_shipped_platformer_is_small_and_has_its_icon_and_name(platformer):
    unpacked, zipped = platformer.sizes
    assert unpacked <= 100e6 and zipped <= 40e6
    program = pefile.PE(data=platformer.executable.read_bytes())
    kinds = {pefile.RESOURCE_TYPE[each.id] for each in program.DIRECTORY_ENTRY_RESOURCE.entries}
    assert kinds == {"RT_ICON", "RT_GROUP_ICON", "RT_VERSION", "RT_MANIFEST"}
    assert program.FileInfo[0][0].StringTable[0].entries[b"FileDescription"] == b"Fox Trot"


def test_a_broken_install_leaves_a_log(platformer, wine, tmp_path):
    folder = shutil.copytree(platformer.folder, tmp_path / "game", copy_function=os.link)
    shutil.rmtree(folder / "game-files/packages/numpy.libs")
    assert "Fox Trot has stopped" in wine(folder / "platformer.exe", "--headless", code=2)
    (log,) = (wine.prefix / "drive_c/users").rglob("platformer.log")
    assert "ImportError" in log.read_text()
