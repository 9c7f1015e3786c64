import enum
import os
import random
import struct
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, make_dataclass
from typing import Any, NamedTuple

import esper
import numpy as np
import pytest

import ecsphys as ep
from ecsphys.world.saving import file


class Mood(enum.Enum):
    CALM = 1
    CROSS = 2


class Cell(NamedTuple):
    column: int
    row: int


@dataclass(frozen=True, slots=True)
class Sword:
    damage: float


@dataclass
class Knight:
    mood: Mood = Mood.CALM
    swords: list[Sword] = field(default_factory=list)
    home: Cell | None = None


@dataclass
class Holder:
    value: Any


class Score:
    points = 0

    @ep.hookimpl
    def save_state(self):
        return Holder(self.points)

    @ep.hookimpl
    def load_state(self, state):
        self.points = state.value


class Lozenge(ep.ConvexShape):
    def support(self, direction):
        return max([(1, 0), (0, 0.5), (-1, 0), (0, -0.5)], key=direction.dot)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "world.save"


@pytest.fixture
def world():
    world = ep.World()
    world.spawn(ep.Collider(ep.Chain([(-20, 3), (-5, 0), (0, 0), (5, 0), (20, 3)])), "ground")
    return world


@pytest.fixture
def reload(world, path):
    def reload(*components, **keywords):
        world.save(path)
        return ep.World.load(path, components, **keywords)

    return reload


def test_every_kind_of_shape_goes_on_bit_for_bit(world, reload):
    shapes = [
        *(ep.Circle(0.4, offset=(0.1, 0)), ep.Box(1, 0.5, 0.1, angle=0.3), Lozenge()),
        *(ep.Capsule((0, 0), (1, 0), 0.2), ep.RegularPolygon(5, 0.5), ep.Ellipse(1, 0.5)),
        *(ep.HalfEllipse(1, 0.5), ep.Slice(0.7, 1.0), ep.Polygon([(0, 0), (1, 0), (0, 1)], 0.05)),
    ]
    for index, shape in enumerate(shapes):
        collider = ep.Collider(shape, restitution=0.2, density=1 + index)
        world.spawn(ep.Transform((0.2 * index, 1 + 1.3 * index)), ep.RigidBody(), collider)
    world.step(70)
    loaded = reload()
    for _ in range(200):
        world.step(), loaded.step()
        assert loaded.state_hash() == world.state_hash()


def test_options_settings_and_ids_are_kept(world, reload):
    class Ghost(ep.TypeFilter):
        pass

    world.spawn("temporary").despawn()
    fixture = ep.Fixture(ep.Box(1, 1), tag="foot", data=[1], filter=Ghost(category=4, group=-2))
    body = ep.RigidBody(bullet=True, mass=7, center_of_mass=(0.1, 0), velocity=(1, 2))
    hero = world.spawn(body, ep.Collider(fixture, friction=0.1), ep.OneWay((1, 0)), "hero")
    world.settings.substeps, world.bounds, world.broadphase = 7, (-50, -50, 50, 50), "sap"
    world.update(0.5 / 60)
    loaded = reload(Ghost)
    twin = loaded.entity(int(hero))
    (foot,) = twin[ep.Collider].fixtures
    assert (foot.tag, foot.data, foot.filter, foot.entity) == ("foot", [1], fixture.filter, twin)
    assert twin[ep.Collider].add(ep.Circle(1)).friction == 0.1
    assert (twin[ep.RigidBody].mass, twin[ep.RigidBody].bullet) == (7, True)
    assert (twin.tags, twin[ep.OneWay].direction) == ({"hero"}, (1, 0))
    assert (loaded.settings, loaded.bounds, loaded.broadphase) == (
        world.settings,
        world.bounds,
        "sap",
    )
    assert loaded.update(0.5 / 60) == 1
    assert int(loaded.spawn()) == int(world.spawn())


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -(2**70), 0.1 + 0.2, float("inf"), "é\ud800", b"\0\xff", ep.Vec2(1, 2.5)),
        *((1, [2, (3,)]), {(1, 2): "a", 3: {}}, {1, "a"}, frozenset({2}), deque([1], maxlen=3)),
        *(Counter("aab"), defaultdict(list, a=[1]), np.float32(0.1), ep.Circle(2), ep.Filter(2)),
        *(ep.Sprite("hero", 2), ep.Style("red", shapes=[ep.Box(1, 2)])),
    ],
    ids=lambda value: type(value).__name__,
)
def test_plain_data_comes_back_equal_and_of_its_type(world, reload, value):
    world.spawn(Holder(value))
    ((_, holder),) = reload(Holder).query(Holder)
    assert holder.value == value and type(holder.value) is type(value)


def test_arrays_and_generators_carry_on(world, reload):
    dice = random.Random(5)
    world.spawn(Holder((np.arange(6, dtype=np.int16).reshape(2, 3), dice)))
    array, twin = reload(Holder).query(Holder)[0][1].value
    array += 1
    assert array.tolist() == [[1, 2, 3], [4, 5, 6]] and array.dtype == np.int16
    assert twin.random() == dice.random()


def test_classes_in_annotations_need_not_be_listed(world, reload):
    knight = Knight(Mood.CROSS, [Sword(2.5)], Cell(1, 2))
    world.spawn(knight)
    assert reload(Knight).query(Knight)[0][1] == knight


def test_references_keep_their_identity(world, reload):
    gone, shared = world.spawn(), [1]
    gone.despawn()
    first = world.spawn(ep.RigidBody(), Holder(None))
    second = world.spawn(Holder([first, first[Holder], first[ep.RigidBody], gone, shared]))
    first[Holder].value = [second, shared]
    (first, one), (second, two) = reload(Holder).query(Holder)
    assert one.value[0] is second and two.value[0] is first and one.value[1] is two.value[4]
    assert two.value[1] is one and two.value[2] is first[ep.RigidBody]
    assert not two.value[3].alive and int(two.value[3]) == int(gone)


def test_components_added_through_esper_are_kept(world, reload):
    with world:
        bodiless = esper.create_entity(ep.RigidBody(velocity=(3, 0)))
        esper.add_component(bodiless, Sword(1), type_alias=Holder)
    twin = reload(Sword, Holder).entity(int(bodiless))
    twin.add(ep.Transform())
    assert twin[Holder] == Sword(1) and twin[ep.RigidBody].velocity == (3, 0)


def test_waiting_events_reach_handlers_attached_after_loading(world, reload):
    box = world.spawn(ep.Transform((2, 0.5)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)), Holder(4))
    world.on_end()(lambda *_: None)
    world.step(2)
    box.despawn()
    loaded, log = reload(Holder), []
    loaded.on_end(Holder)(lambda thing, _, contact: log.append((thing[Holder], contact.reason)))
    loaded.step()
    assert log == [(Holder(4), "despawned")]


def test_a_new_field_takes_its_default_or_is_named(world, path):
    world.spawn(Holder(1))
    world.save(path)
    newer = make_dataclass("Holder", ["value", ("lives", int, 3)])
    assert ep.World.load(path, [newer]).query(newer)[0][1] == newer(1, 3)
    with pytest.raises(ep.SaveError, match=r"Holder\.lives"):
        ep.World.load(path, [make_dataclass("Holder", ["value", "lives"])])


def test_plugin_state_is_loaded_and_its_plugin_is_required(world, reload):
    world.plugins.add(Score()).points = 9
    score = Score()
    reload(Holder, plugins=[score])
    assert score.points == 9
    with pytest.raises(ep.SaveError, match="plugin Score"):
        reload(Holder)


def test_what_a_plugin_spawns_on_joining_is_not_doubled(world, reload):
    class Floor:
        @ep.hookimpl
        def plugin_added(self, world):
            world.spawn(ep.RigidBody(), ep.Collider(ep.Box(9, 1)), "floor")

    world.plugins.add(Floor())
    loaded = reload(plugins=[Floor()])
    world.step(5), loaded.step(5)
    assert loaded.count("floor") == 1 and loaded.state_hash() == world.state_hash()


def test_a_class_that_was_not_given_is_refused_by_name(world, reload):
    world.spawn(Knight())
    with pytest.raises(ep.SaveError, match=r"Knight.*components"):
        reload(Holder)


def only_boxes(own, other):
    return isinstance(other.shape, ep.Box)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Score(), "Entity 2.*a Score is neither"),
        (lambda: Holder([Holder(object())]), r"Holder\.value > Holder\.value in <Entity 2"),
        (lambda: Holder(ep.World().spawn()), "another world"),
        (lambda: Holder(make_dataclass("Holder", [])()), "two different classes"),
        (lambda: ep.Collider(ep.Circle(1), filter=ep.Filter(predicate=only_boxes)), "only_boxes"),
    ],
)
def test_what_cannot_be_saved_is_named_and_the_old_file_stays(world, path, make, message):
    world.save(path)
    before = path.read_bytes()
    world.spawn(make())
    with pytest.raises(ep.SaveError, match=message):
        world.save(path)
    assert path.read_bytes() == before and os.listdir(path.parent) == [path.name]


def test_a_full_disk_leaves_the_old_file(world, path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ep.SaveError, match="No space"):
        world.save(path)
    assert path.read_bytes() == b"old" and os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"GIF89a" + data, "not an ecsphys save"),
        (lambda data: data[:20], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: data + b"\0", "damaged"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "checksum"),
        (lambda data: data[:8] + struct.pack("<I", 99) + data[12:], "version 99.*Upgrade"),
        (lambda data: data[:28] + struct.pack("<Q", 2**40) + data[36:], "too large"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(world, path, spoil, message):
    world.save(path)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ep.SaveError, match=f"world.save: .*{message}"):
        ep.World.load(path)


def test_a_world_over_the_limit_is_neither_saved_nor_loaded(world, path, monkeypatch):
    world.save(path)
    monkeypatch.setattr(file, "MOST_BYTES", 1000)
    for action in (world.save, ep.World.load):
        with pytest.raises(ep.SaveError, match="too large"):
            action(path)


def test_bad_paths_are_refused(world, path):
    with pytest.raises(FileNotFoundError, match="no such file"):
        ep.World.load(path)
    for action in (world.save, ep.World.load):
        for bad in (path.parent, path / "deeper", "", 3):
            with pytest.raises(ep.EcsphysError):
                action(bad)


def test_an_old_version_is_migrated(world, path, monkeypatch):
    def double_gravity(objects, columns):
        columns["world.gravity"] = 2 * columns["world.gravity"]

    world.save(path)
    monkeypatch.setitem(file.MIGRATIONS, file.VERSION, double_gravity)
    monkeypatch.setattr(file, "VERSION", file.VERSION + 1)
    assert ep.World.load(path).gravity == (0, -19.6)
