"""What a release pickled opens whole, and can be used."""

import dataclasses
import lzma
import pickle
import pkgutil
import random
import runpy
import sys
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace

import pytest

import ecsphys as ep

HERE = Path(__file__).parent
RELEASES = sorted(each.name for each in HERE.glob("[0-9]*"))
pickles = SimpleNamespace(**runpy.run_path(HERE / "pickles.py"))
releases = pytest.mark.parametrize("release", RELEASES)


def unpickled(release, name):
    return pickle.loads(lzma.decompress((HERE / release / name).read_bytes()))


@cache
def cases(release):
    """Each value's pickle and portrait. Opening this imports nothing of ecsphys."""
    return unpickled(release, pickles.VALUES)


def opened(release, name):
    return pickle.loads(cases(release)[name][0])


def each_value(prefix):
    found = [(r, name) for r in RELEASES for name in cases(r) if name.startswith(prefix)]
    assert found
    return pytest.mark.parametrize(("release", "name"), found)


@pytest.fixture
def collapse(monkeypatch):
    """The module that the world's own classes were pickled under."""
    spec = spec_from_file_location("collapse", pickles.COLLAPSE)
    monkeypatch.setitem(sys.modules, "collapse", module := module_from_spec(spec))
    spec.loader.exec_module(module)
    return module


@releases
def test_every_name_in_the_pickles_can_be_imported(release):
    names, missing = (HERE / release / pickles.NAMES).read_text("utf-8").split(), []
    for name in names:
        try:
            pkgutil.resolve_name(name)
        except (ImportError, AttributeError):
            missing.append(name)
    assert names and not missing, f"Pickles of release {release} need {', '.join(missing)}."


@releases
def test_a_pickled_world_opens_whole(release, collapse, check_collapse):
    world = unpickled(release, pickles.WORLD)
    check_collapse(world, collapse)


@pytest.mark.parametrize(
    ("release", "name"), [(r, name) for r in RELEASES for name in cases(r) if cases(r)[name][1]]
)
def test_a_pickled_value_shows_all_that_it_did(release, name):
    value = opened(release, name)
    assert list(pickles.differences(value, cases(release)[name][1], name)) == []
    # Unpickling skips `__init__`, so a field that was added since needs a default on the class.
    if dataclasses.is_dataclass(value):
        assert [f.name for f in dataclasses.fields(value) if not hasattr(value, f.name)] == []


@each_value("World with")
def test_a_pickled_world_steps_on_with_its_plugins_and_algorithms(release, name):
    world = opened(release, name)
    ((crate,),), start = world.query("crate"), world.step_count
    world.step(30)
    assert world.step_count == start + 30
    assert [each for each in world.contacts(crate) if "ground" in each.b] or "buoyancy" in name


@releases
def test_the_bundled_plugins_of_pickled_worlds_act(release):
    def later(plugin, steps):
        world = opened(release, f"World with {plugin}")
        world.step(steps)
        return world, world.query(ep.Transform, "crate")[0][1].position

    assert later("buoyancy", 120)[1].y > 1
    assert later("explosions", 150)[1].x < -0.5
    assert later("fields", 120)[1].x > 0.1
    assert later("fracture", 120)[0].count("debris") == 6


@each_value("unspawned")
def test_a_pickled_joint_can_be_spawned(release, name):
    joint = opened(release, name)
    world = joint.b.world
    world.spawn(joint)
    world.step(10)
    assert world.joints(joint.b) == [joint]


@releases
def test_pickled_components_can_be_spawned(release):
    world = ep.World()
    place, body, collider = (opened(release, n) for n in ("Transform", "RigidBody", "Collider"))
    collider.add(opened(release, "Fixture"))
    world.spawn(place, body, collider, opened(release, "OneWay"))
    hero = world.spawn(
        ep.Transform((9, 0)), ep.Collider(ep.Box(1, 1)), opened(release, "Character")
    )
    lift = world.spawn(ep.RigidBody("kinematic"), path := opened(release, "Path"))
    world.step(30)
    assert body.mass == 3 and place.position.x > 1.4
    assert hero[ep.Transform].position.x > 10
    assert path.distance == pytest.approx(2)
    assert lift[ep.Transform].position == pytest.approx((1.2, 1.6))


@releases
def test_a_pickled_game_can_be_played(release):
    with ep.Playtest(opened(release, "Game")) as play:
        play.game.audio.play("beep")
        play.run(1)
        assert (play.game.input.tick, play.sounds) == (30, ["beep"])
        assert play.game.random.random() == random.Random(3).random()


@each_value("built-in")
def test_a_pickled_built_in_algorithm_passes_its_check(release, name):
    check = getattr(ep.testing, f"check_{name.split()[1]}")
    check(opened(release, name), cases=10)  # It raises if not.


@releases
def test_a_pickled_recording_replays(release):
    presses = []

    def level(scene):
        for key in ("mouse_left", "space"):
            scene.on_press(key)(lambda key=key: presses.append((key, scene.input.mouse)))

    with ep.Playtest(ep.Game(level, title="Pickled"), replay=opened(release, "Recording")):
        assert presses == [("mouse_left", (10, 20)), ("space", (10, 20))]


def test_a_portrait_tells_a_changed_value():
    world, _, crate, _ = pickles.yard()
    then = pickles.portrait(world)
    assert list(pickles.differences(world, then, "world")) == []
    crate[ep.Collider].fixtures[0].friction = 0.25
    found = list(pickles.differences(world, then, "world"))
    assert "world.entity 2.2.fixtures.0.friction was 0.6, and is 0.25" in found
