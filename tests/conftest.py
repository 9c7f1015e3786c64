import os
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.components.invariants import check_tables

# Names a folder of other people's maps and polygons, which the repository does not carry.
CORPUS = "ECSPHYS_TEST_DATA"


def pytest_configure(config):
    config.addinivalue_line(
        "markers", f"corpus(*patterns): run for each `corpus_file` that matches under ${CORPUS}"
    )


def pytest_sessionstart(session):
    """Compile before the workers start, or each of them would."""
    if getattr(session.config.option, "numprocesses", None):
        ep.World()


def pytest_generate_tests(metafunc):
    if marker := metafunc.definition.get_closest_marker("corpus"):
        folder = os.environ.get(CORPUS)
        patterns = marker.args if folder else ()
        files = sorted(file for pattern in patterns for file in Path(folder).glob(pattern))
        names = [f"{file.parent.name}/{file.name}" for file in files]
        metafunc.parametrize("corpus_file", files or [None], ids=names or ["none"], indirect=True)


@pytest.fixture
def corpus_file(request):
    """A file of the outside corpus. Naming no folder skips the test, and a wrong one fails it."""
    folder, patterns = os.environ.get(CORPUS), request.node.get_closest_marker("corpus").args
    if not folder:
        pytest.skip(f"Set {CORPUS} to a folder that holds {' or '.join(patterns)}.")
    if request.param is None:
        pytest.fail(f"{CORPUS} is {folder!r}, which holds no {' or '.join(patterns)}.")
    return request.param


@pytest.fixture(params=["meadow.tmx", "heights.tmx"])
def platformer_map(request):
    """The path of each of the platformer's maps."""
    return Path(__file__).parents[1] / "games/ecsphys_games/platformer/assets" / request.param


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
    command.append("-noreset")  # or it would forget a keyboard layout between two clients
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()


def _check_collapse(world, collapse):
    ((_, then),), now = world.query(collapse.Witness), collapse.witness(world)
    assert np.array_equal(now.motion, then.motion)
    assert (now.asleep, now.parts) == (then.asleep, then.parts)
    assert (now.touching, now.time) == (then.touching, then.time)
    assert then.dice.random() == random.Random(7).random()
    assert len({type(joint) for joint in world.joints()}) == 10
    assert next(iter(world.plugins)).begins > 0
    *_, (_, under), (_, top) = world.query(collapse.Crate)
    assert top.below[collapse.Crate] is under and top.side is collapse.Side.RIGHT

    # The collapse runs its course, whatever has been corrected in the physics since.
    reasons = set()
    world.on_end()(lambda first, second, contact: reasons.add(contact.reason))
    world.step(600)
    check_tables(world._engine.binding)
    assert "despawned" in reasons
    heights = [place.position.y for _, place in world.query(ep.Transform, "crate")]
    assert min(heights) > 0.4 and max(heights) < 6


@pytest.fixture
def check_collapse():
    """Checks that a saved or pickled world of `world/saving/collapse.py` has opened whole."""
    return _check_collapse


class Lab:
    """A world with ground at y = 0, and a log of its begins and ends."""

    def __init__(self, gravity=(0, -10), ground=True, world=None, **settings):
        self.world = ep.World(gravity, settings=ep.Settings(**settings), **(world or {}))
        self.log = []
        self.world.on_begin()(lambda a, b, contact: self.log.append(("begin", {a, b}, contact)))
        self.world.on_end()(lambda a, b, contact: self.log.append(("end", {a, b}, contact)))
        self.ground = self.fixed((0, -1), ep.Box(200, 2)) if ground else None

    def fixed(self, position, shape, *more, angle=0, **material):
        collider = ep.Collider(shape, **material)
        return self.world.spawn(ep.Transform(position, angle), collider, *more)

    def box(self, x, y, body=None, **material):
        return self.fixed((x, y), ep.Box(1, 1), body or ep.RigidBody(), **material)

    def ball(self, position, velocity=(0, 0), radius=0.15, bullet=False, **material):
        body = ep.RigidBody(velocity=velocity, bullet=bullet)
        return self.fixed(position, ep.Circle(radius), body, **material)

    def kinds(self, *pair):
        return [kind for kind, entities, _ in self.log if not pair or entities == set(pair)]

    def settle(self):
        self.world.step(90)
        assert self.world.stats.awake_bodies == 0


@pytest.fixture
def make_lab():
    return Lab


@pytest.fixture
def lab():
    return Lab()


@pytest.fixture
def space():
    return Lab(gravity=(0, 0), ground=False)


@pytest.fixture(autouse=True)
def threads_always_share(monkeypatch):
    """On a busy machine a world would stop using its threads, and leave them untested."""
    monkeypatch.setattr("ecsphys.systems.workers.SHORTEST_WAIT", 10**9)
