"""A release's examples, games, plugins and new projects run, unchanged, on this engine."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RELEASES = sorted(each.name for each in HERE.glob("[0-9]*"))

# Starting Python takes longer than most pages, so they share a process.
RUN_PAGES = """
import contextlib, pathlib, runpy, sys

for page in map(pathlib.Path, sys.argv[1:]):
    pathlib.Path(page.stem).mkdir()
    with contextlib.chdir(page.stem), contextlib.redirect_stdout(None):
        runpy.run_path(str(page), run_name="__main__")
    print(page.stem)
"""

PLAY = """
import inspect, json, sys
from importlib.metadata import entry_points
import ecsphys as ep

create = entry_points(group="ecsphys.games")[sys.argv[1]].load()
game, scenes, texts = create(), set(), set()
autoplay = game.autoplay

async def watch():
    for _ in range(24):
        scenes.add(game.scene.name)
        texts.update(play.texts)  # This draws a frame, with no OpenGL.
        await ep.wait.seconds(5)

async def watched(game):
    await ep.wait.first(ended=autoplay(game), late=watch())

game.autoplay = watched
with ep.Playtest(game) as play:
    play.autoplay()
    seen = {"scenes": len(scenes), "texts": len(texts), "sounds": len(set(play.sounds))}
    print(json.dumps({"file": inspect.getfile(create), "seconds": game.time, **seen}))
"""

PLAY_RECIPES = """
import runpy, sys
import ecsphys as ep

for recipe in sys.argv[1:]:
    with ep.Playtest(runpy.run_path(recipe)["create"]()) as play:
        play.hold("right", seconds=0.5)
        play.click((640, 200))
        play.run(1)
        print(play.world.step_count)
"""

SHOW_PLUGINS = """
from importlib.metadata import entry_points
import inspect
from ecsphys.cli import main

for point in entry_points(group="ecsphys.testbed"):
    print("file", inspect.getfile(point.load()))
    assert main(["testbed", point.name, "--headless", "--frames", "120"]) == 0
"""


def games():
    """Each release with each of its games."""
    found = []
    for release in RELEASES:
        with zipfile.ZipFile(HERE / release / "programs.zip") as archive:
            listed = "\n".join(archive.namelist())
        found += [(release, name) for name in re.findall(r"games/([a-z]+)/__init__.py", listed)]
    return found


@pytest.fixture(scope="module", params=RELEASES)
def frozen(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("frozen")
    with zipfile.ZipFile(HERE / request.param / "programs.zip") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def python(tmp_path):
    def run(*arguments, first=()):
        """What it prints. The folders in `first` hide what is installed."""
        environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
        path = [*map(str, first), *filter(None, [os.environ.get("PYTHONPATH")])]
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=environment | {"PYTHONPATH": os.pathsep.join(path)},
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_examples_of_the_docs_run(frozen, python):
    """They check their own results. Like a user's programs, they get today's bundled plugins."""
    pages = sorted((frozen / "docs").iterdir())
    assert len(pages) >= 20
    assert python("-W", "error", "-c", RUN_PAGES, *pages).split() == [page.stem for page in pages]


@pytest.mark.parametrize("frozen", [each for each in RELEASES if each != "1"], indirect=True)
def test_the_recipes_play(frozen, python):
    recipes = sorted((frozen / "recipes").iterdir())
    steps = python("-c", PLAY_RECIPES, *recipes).split()
    assert len(steps) == len(recipes) >= 15 and all(int(each) > 30 for each in steps)


@pytest.mark.parametrize(("frozen", "name"), games(), indirect=["frozen"])
def test_a_game_plays_itself(frozen, python, name):
    """It need not win, since that may hang on physics that has been corrected since."""
    seen = json.loads(python("-c", PLAY, name, first=[frozen / "bundled"]))
    assert Path(seen["file"]).is_relative_to(frozen)
    assert seen["seconds"] > 10
    assert seen["scenes"] >= 2 and seen["texts"] >= 5 and seen["sounds"] >= 3


def test_each_bundled_plugin_runs_its_testbed_scene(frozen, python):
    lines = python("-c", SHOW_PLUGINS, first=[frozen / "bundled"]).splitlines()
    files = [Path(line.removeprefix("file ")) for line in lines if line.startswith("file ")]
    assert len(files) >= 8 and all(file.is_relative_to(frozen) for file in files)


def test_new_projects_pass_their_own_tests(frozen, python):
    projects = sorted((frozen / "projects").iterdir())
    assert " passed" in python("-m", "pytest", "-q", *projects, first=projects)


def test_a_new_game_is_found_and_played_with_a_new_plugin(frozen, python):
    command = ["play", "new-game", "--headless", "--autoplay", "--broadphase", "new-plugin"]
    printed = python("-m", "ecsphys", *command, first=(frozen / "projects").iterdir())
    assert "The autoplay won New Game" in printed
