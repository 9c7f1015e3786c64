"""Every public entry of a world refuses nonsense with an `EcsphysError`, and changes nothing."""

import inspect
import math

import esper
import numpy as np
import pytest

import ecsphys as ep
from ecsphys.components.invariants import check_tables
from ecsphys.storage import store

NONSENSE = (
    *(math.nan, math.inf, -math.inf, 1e300, 10**400, -1, 1j, None, "ab", b"ab", object(), int),
    *((), (1,), (1, 2, 3, 4, 5), (math.nan, 0), ("a", "b"), (None, None), [[1, 2], [3]], {1: 2}),
    *(np.full(2, np.inf), np.zeros((2, 2, 2))),
)

# A good value for each argument that is required, by name.
GOOD = {
    **dict.fromkeys(("start", "low", "point", "position", "offset", "vector", "anchor"), (0, 0)),
    **dict.fromkeys(("end", "high", "direction", "axis", "ground_a", "ground_b"), (1, 1)),
    **dict.fromkeys(("starts", "ends", "positions"), ((0, 1), (2, 3))),
    **dict.fromkeys(("elapsed", "torque", "impulse"), 0.0),
    **dict.fromkeys(("type_or_tag", "key", "kind"), ep.Transform),
    "shape": ep.Circle(1),
    "pose": (0, 0, 0),
    "entities": (),
    "slot": "broadphase",
}


class Scene:
    def __init__(self):
        self.world = world = ep.World()
        self.a = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(20, 2)))
        self.b = world.spawn(ep.Transform((0, 0.5)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
        self.lift = world.spawn(ep.Transform((5, 5)), ep.RigidBody("kinematic"), ep.OneWay())
        self.joint = ep.WheelJoint(self.a, self.b, (0, 0), collide=True)
        world.spawn(self.joint)
        world.step(2)
        collider = self.b[ep.Collider]
        self.things = {
            "world": world,
            "settings": world.settings,
            "plugins": world.plugins,
            "entity": self.b,
            "transform": self.b[ep.Transform],
            "body": self.b[ep.RigidBody],
            "kinematic": self.lift[ep.RigidBody],
            "one-way": self.lift[ep.OneWay],
            "collider": collider,
            "fixture": collider.fixtures[0],
            "joint": self.joint,
            "group": world.group([self.b, self.lift]),
        }
        self.good = GOOD | dict.fromkeys(("entity", "body", "b", "wheel"), self.b)
        self.good |= dict.fromkeys(("a", "chassis"), self.a)

    def fingerprint(self):
        tables = self.world._engine.tables.read()
        return tables, [(each, each.components) for each in self.world.entities]

    def uses(self, thing):
        """Each way of passing one value to a thing's attributes and methods."""
        for name in dir(thing):
            member = inspect.getattr_static(type(thing), name, None)
            if name.startswith("_") or hasattr(int, name) or name in ("save", "load"):
                continue
            if inspect.isfunction(member):
                yield from self.calls(name, getattr(thing, name))
            elif not (isinstance(member, property) and member.fset is None):
                yield name, lambda value, name=name: setattr(thing, name, value)

    def calls(self, name, function):
        parameters = inspect.signature(function).parameters.values()
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        usual = {p.name: self.good.get(p.name) for p in named if p.default is p.empty}
        options = [p.name for p in named]
        for parameter in parameters:
            if parameter.kind is parameter.VAR_POSITIONAL:
                yield f"{name}(*)", lambda value: function(*usual.values(), value)
            elif parameter.name == "options":
                options += ["filter", "ignore", "sensors", "where"]
        for option in options:
            yield f"{name}({option}=)", lambda value, key=option: function(**usual | {key: value})


def outcome(use, value):
    try:
        result = use(value)
        if inspect.isgenerator(result) or isinstance(result, map):
            list(result)
    except Exception as error:
        return error
    return None


@pytest.mark.parametrize("name", Scene().things)
def test_nonsense_is_refused_without_a_trace_or_does_no_harm(name):
    scene, problems = Scene(), {}
    world, snapshot = scene.world, scene.world.snapshot()
    for label, use in list(scene.uses(scene.things[name])):
        for value in NONSENSE:
            world.restore(snapshot)
            world.raycast((0, 9), (0, -9))
            before = scene.fingerprint()
            error = outcome(use, value)
            if error is None:
                world.step()
                check_tables(world._engine.binding)
            elif not isinstance(error, ep.EcsphysError):
                problems.setdefault(label, f"{value!r:.30}: {error!r:.90}")
            elif scene.fingerprint() != before:
                problems.setdefault(label, f"{value!r:.30} changed the world")
    assert not problems, "\n".join(f"{label} {text}" for label, text in problems.items())


MADE = [ep.World, ep.Settings, ep.Transform, ep.RigidBody, ep.Collider, ep.Fixture, ep.Filter]
MADE += [ep.OneWay, *(getattr(ep, name) for name in ep.__all__ if name.endswith("Joint"))]


@pytest.mark.parametrize("kind", MADE)
def test_constructors_refuse_nonsense_or_make_something_sound(kind):
    scene, problems = Scene(), {}
    scene.good = scene.good | {"kind": "dynamic"}

    def make(*arguments, **keywords):
        made = kind(*arguments, **keywords)
        if isinstance(made, ep.Transform | ep.RigidBody | ep.Collider | ep.Joint):
            entity = scene.world.spawn(made)
            scene.world.step()
            check_tables(scene.world._engine.binding)
            entity.despawn()

    make.__signature__ = inspect.signature(kind)
    for label, use in scene.calls(kind.__name__, make):
        for value in NONSENSE:
            if not isinstance(error := outcome(use, value), ep.EcsphysError | None):
                problems.setdefault(label, f"{value!r:.30}: {error!r:.90}")
    assert not problems, "\n".join(f"{label} {text}" for label, text in problems.items())


@pytest.mark.parametrize("ending", ["despawn", "close", "restore"])
def test_nothing_that_is_gone_can_reach_the_tables(ending):
    scene = Scene()
    world = scene.world
    if ending == "restore":
        world.clear()
        empty = world.snapshot()
        scene.b = world.spawn(ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
        scene.things = dict(enumerate((scene.b, *scene.b.components, world.group([scene.b]))))
        world.restore(empty)
    elif ending == "close":
        world.close()
    else:
        world.clear()
    if ending != "close":
        # These take over the rows.
        for _ in range(3):
            world.spawn(ep.RigidBody(), ep.Collider(ep.Circle(1)))
        scene.things.pop("world", None), scene.things.pop("bodies", None)
    before, problems = scene.fingerprint(), {}
    for thing in scene.things.values():
        for label, use in scene.uses(thing):
            for value in (1.0, (1, 1), True, ep.Circle(1), "static"):
                if not isinstance(error := outcome(use, value), ep.EcsphysError | None):
                    problems[label] = repr(error)
                elif scene.fingerprint() != before:
                    problems[label], before = "changed the world", scene.fingerprint()
    assert not problems


@pytest.mark.parametrize("kind", ["list", "tuple", "array", "float32", "pyglet"])
def test_any_pair_serves_as_a_vector(kind):
    from pyglet.math import Vec2

    makers = {"list": list, "tuple": tuple, "array": np.array, "float32": np.float32}
    vector = makers.get(kind, lambda pair: Vec2(*pair))
    world = ep.World(vector((0, -2)))
    body = ep.RigidBody(velocity=vector((1, 0)))
    box = world.spawn(ep.Transform(vector((3, 4))), body, ep.Collider(ep.Box(1, 1)))
    body.apply_impulse(vector((1, 0)), vector((3, 4)))
    assert (world.gravity, body.velocity) == ((0, -2), (2, 0))
    assert world.raycast(vector((0, 4)), vector((9, 4))).entity is box


def test_a_shared_or_subclassed_component_is_refused_through_esper_too():
    class Heavy(ep.RigidBody):
        pass

    scene = Scene()
    before = scene.fingerprint()
    for part, message in ((scene.b[ep.RigidBody], "belongs to"), (Heavy(), "separate component")):
        for add in (
            scene.world.spawn,
            scene.a.add,
            lambda part: esper.add_component(scene.a, part),
        ):
            with scene.world, pytest.raises(ep.EcsphysError, match=message):
                add(part)
    assert scene.fingerprint() == before
    assert scene.world.count(Heavy) == 0 and scene.world.count(ep.RigidBody) == 2


@pytest.mark.parametrize("name", ["step", "snapshot", "close"])
def test_what_needs_a_whole_step_is_refused_inside_one(name):
    world = Scene().world
    world.add_system(lambda world, dt: getattr(world, name)())
    with pytest.raises(ep.EcsphysError, match="inside a step"):
        world.step()
    assert world.step_count == 3


@pytest.mark.parametrize("table", ["bodies", "fixtures", "joints"])
def test_a_full_table_refuses_more(table):
    scene = Scene()
    rows = getattr(scene.world._engine.binding.store, table)
    rows.limit, before = len(rows), scene.fingerprint()
    with pytest.raises(ep.EcsphysError, match=f"at most {rows.limit} {table}"):
        scene.world.spawn(ep.Collider(ep.Circle(1)), ep.WeldJoint(scene.a, scene.b))
    assert scene.fingerprint() == before


def test_too_many_pairs_are_refused_until_the_crowd_is_thinned(monkeypatch):
    monkeypatch.setattr(store, "MOST_CONTACTS", 1000)
    world = ep.World()
    crowd = [world.spawn(ep.RigidBody(), ep.Collider(ep.Circle(1))) for _ in range(100)]
    with pytest.raises(ep.EcsphysError, match=r"1,0\d\d pairs.*at most 1,000"):
        world.step()
    check_tables(world._engine.binding)
    for entity in crowd[3:]:
        entity.despawn()
    world.step()
    assert world.stats.contacts == 3
