"""Two threads in one world are served in turn, or refused."""

import copy
import inspect
import pickle
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import esper
import pytest

import ecsphys as ep
from ecsphys.components.base import Option
from ecsphys.components.invariants import check_tables
from ecsphys.ecs import turns
from ecsphys.ecs.interrupts import GUARD_FILE
from ecsphys.errors import StateError


@dataclass
class Mark:
    number: int = 0


@pytest.fixture(autouse=True)
def restless():
    """Python switches threads far more often than it usually would."""
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def together(*jobs):
    with ThreadPoolExecutor(len(jobs) - 1) as pool:
        others = [pool.submit(job) for job in jobs[1:]]
        return [jobs[0](), *(each.result(60) for each in others)]


@contextmanager
def busy(world, monkeypatch):
    """Another thread is in the middle of a step, and this one has no patience."""
    inside, done = threading.Event(), threading.Event()
    world.add_system(lambda world, dt: (inside.set(), done.wait(60)))
    with ThreadPoolExecutor(1) as pool, monkeypatch.context() as patch:
        patch.setattr(turns, "PATIENCE", 0)
        stepping = pool.submit(world.step)
        inside.wait(60)
        try:
            yield
        finally:
            done.set()
    stepping.result()


# These read the tables only when a step calls them, or through an object that takes turns.
STAGES = (esper.Processor, ep.ContactBatch, ep.Snapshot)
TOUCHES = re.compile(r"\b_(binding|engine|database|store)\.(?!turn\b|world\b)")

# What needs no turn, or takes it further in. `test_no_way_into_a_busy_world...` tries those.
OUT_OF_TURN = {
    "World": {"query", "step", "count"},
    "Entity": {"__getitem__", "__contains__", "get", "alive", "despawn"},
    "Transform": {"position", "angle", "pose", "position=", "angle="},
    "RigidBody": {
        *("velocity", "angular_velocity", "asleep", "mass", "velocity=", "angular_velocity="),
        *("apply_force", "apply_torque", "apply_impulse", "apply_angular_impulse"),
    },
    "Group": {"__len__", "__iter__", "interpolated_poses"},
    "Plugins": {"__len__", "__iter__"},
}


def public_classes():
    return [kind for name in ep.__all__ if isinstance(kind := getattr(ep, name), type)]


def is_guarded(function):
    return function.__code__.co_filename == GUARD_FILE


def entries(kind):
    """Each function that a public member runs, with the member's name."""
    for name in dir(kind):
        member = inspect.getattr_static(kind, name)
        if name[0] == "_" and name not in turns._ALSO_GUARDED:
            continue
        if isinstance(member, property):
            if member.fset:
                yield f"{name}=", member.fset
            if is_guarded(member.fget) or turns._makes_calls(member.fget):
                yield name, member.fget
        elif isinstance(member, Option):
            yield f"{name}=", kind._edit
        elif inspect.isfunction(member):
            yield name, member
        elif hasattr(kind, name) and inspect.isfunction(getattr(type(member), "__set__", None)):
            yield f"{name}=", type(member).__set__


def unguarded(kind):
    found = {name: each for name, each in entries(kind) if not is_guarded(each)}
    if not issubclass(kind, turns.TakesTurns):
        ours = {name: each for name, each in found.items() if each.__code__.co_filename[0] != "<"}
        return {name for name, each in ours.items() if TOUCHES.search(inspect.getsource(each))}
    return found.keys() - OUT_OF_TURN.get(kind.__name__, set())


def test_every_public_entry_that_touches_a_world_takes_its_turn():
    kinds = [kind for kind in public_classes() if not issubclass(kind, STAGES)]
    lacking = {f"{kind.__name__}.{name}" for kind in kinds for name in unguarded(kind)}
    assert not lacking, "Extend TakesTurns, or do the work in `turn.run`; see ecs/turns.py."


def test_that_search_finds_an_entry_that_takes_none():
    class Careless:
        def peek(self):
            return self._binding.state.step

    class Exempt(turns.TakesTurns, turn="self._turn"):
        def poke(self): ...

    assert (unguarded(Careless), unguarded(Exempt)) == ({"peek"}, {"poke"})


def test_no_way_into_a_busy_world_gets_through(lab, monkeypatch, tmp_path):
    world, box, gone = lab.world, lab.box(0, 0.5), lab.box(5, 0.5)
    place, body, collider = box[ep.Transform], box[ep.RigidBody], box[ep.Collider]
    world.spawn(joint := ep.RevoluteJoint(lab.ground, box, (0, 0)))
    group, hits = world.group([box]), world.iter_nearest((0, 0))
    listen, listener = world.on_begin(box), world.on_sleep()(lambda entity: None)
    observer = world.observe(Mark)
    gone.despawn()
    names = locals() | {"ep": ep, "esper": esper, "copy": copy, "pickle": pickle, "Mark": Mark}
    calls = """
        world.step(); world.query(Mark); world.count(Mark); world.spawn()
        world.save(tmp_path / "slot")
        world.gravity = 0, 0; world.broadphase = "sap"; world.plugins.add("fields")
        world.raycast((0, 5), (0, 0)); next(hits); pickle.dumps(world); copy.deepcopy(world)
        box.despawn(); box.add("tag"); box[Mark]; gone.alive; "tag" in gone; gone.get(Mark)
        place.position; place.angle; place.pose; place.angle = 1; body.velocity; body.asleep
        body.angular_velocity; body.mass; body.bullet = True; collider.friction = 0
        collider.fixtures[0].density = 2; joint.motor_speed = 1; joint.angle; group.positions
        group.angles = 0; group.interpolated_poses(); len(world.bodies); list(world.bodies)
        place.position = 0.0, 1.0; body.velocity = 1.0, 0.0; body.angular_velocity = 1.0
        body.apply_force((1.0, 0.0)); body.apply_force((1.0, 0.0), (0.0, 0.0), wake=False)
        body.apply_impulse((1.0, 0.0)); body.apply_impulse((1.0, 0.0), (0.0, 0.0))
        body.apply_torque(1.0); body.apply_angular_impulse(1.0); joint.hertz = joint.hertz
        joint.target_angle = 0.0; joint.target_angle = 1.0; body.bullet = False
        listen(print); listener.cancel(); observer.cancel(); esper.create_entity(Mark())
        esper.add_component(box, Mark()); esper.remove_component(box, ep.Collider)
        esper.delete_entity(box); esper.delete_entity(box, True); esper.get_component(Mark)
    """
    with busy(world, monkeypatch), world:
        for call in re.split(r"; |\n +", calls.strip()):
            with pytest.raises(StateError, match="Another thread"):
                exec(call, names)
    check_tables(world._engine.binding)
    assert box.alive and ep.Collider in box and not world.count(Mark)
    assert listener.active and observer.active


def test_a_system_that_waits_for_a_thread_that_waits_for_it_is_no_hang(lab, monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE", 0.1)
    with ThreadPoolExecutor(1) as pool:

        def system(world, dt):
            # Only the first waits, or 1,000 would take 100 seconds.
            asked = [pool.submit(world.nearest, (0, 0)) for _ in range(1000)]
            assert all(isinstance(each.exception(30), StateError) for each in asked)

        lab.world.add_system(system)
        lab.world.step()
        assert pool.submit(lab.world.nearest, (0, 0)).result().entity is lab.ground


def test_a_thread_that_never_pauses_does_not_starve_another(lab):
    started, done = threading.Event(), threading.Event()

    def step():
        while not done.is_set():
            lab.world.step()
            started.set()

    def spawn():
        started.wait(60)
        try:
            return [lab.box(index, 9) for index in range(100)]
        finally:
            done.set()

    _, boxes = together(step, spawn)
    check_tables(lab.world._engine.binding)
    assert list(lab.world.bodies) == boxes


def test_rays_from_two_threads_each_find_their_own_entity(space):
    def cast(x):
        target = space.fixed((x, 0), ep.Circle(1))
        return lambda: all(
            space.world.raycast((x, 5), (x, -5)).entity is target for _ in range(1500)
        )

    assert together(cast(0), cast(10)) == [True, True]


@pytest.mark.parametrize("way", ["save", "pickle", "deepcopy"])
def test_a_copy_made_while_another_thread_steps_is_of_one_moment(make_lab, tmp_path, way):
    def churn(lab, hashes):
        for index in range(60):
            box = lab.box(index % 5, 3)
            hashes.add(lab.world.state_hash())
            lab.world.step()
            hashes.add(lab.world.state_hash())
            if index % 3:
                box.despawn()
                hashes.add(lab.world.state_hash())

    def copied():
        if way == "save":
            lab.world.save(tmp_path / "slot")
            return ep.World.load(tmp_path / "slot")
        return (
            pickle.loads(pickle.dumps(lab.world)) if way == "pickle" else copy.deepcopy(lab.world)
        )

    lab = make_lab()
    hashes = {lab.world.state_hash()}
    _, copies = together(lambda: churn(lab, hashes), lambda: [copied() for _ in range(6)])
    assert {each.state_hash() for each in copies} <= hashes


def test_a_pickle_that_fails_lets_go_of_the_world(space, monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE", 0)
    space.world.spawn(Mark(threading.Lock()))
    for attempt in (pickle.dumps, copy.deepcopy):
        with pytest.raises(TypeError) as kept:
            attempt(space.world)
        assert together(int, lambda: len(space.world.entities))[1] == 1 and kept


def test_at_every_line_of_a_restore_another_thread_waits_or_sees_what_is_true(space, monkeypatch):
    world, box = space.world, space.box(1, 2)
    box[ep.RigidBody].velocity, box[ep.Transform].angle = (3, 4), 0.5
    sleeper = world.spawn(
        ep.Transform((9, 9)), ep.RigidBody(asleep=True), ep.Collider(ep.Box(1, 1))
    )
    parts = [*box.components, *sleeper.components, *box[ep.Collider].fixtures]
    readings = [
        (part, name)
        for part in parts
        for name in dir(type(part))
        if name[0] != "_" and isinstance(inspect.getattr_static(part, name), property)
    ]
    before, snapshot = [getattr(*each) for each in readings], world.snapshot()
    turn, wrong, waits = world._engine.turn, set(), []

    def wait(self, me):
        waits.append(me)
        raise BlockingIOError

    def as_another_thread(frame, event, argument):
        holder, turn.holder = turn.holder, turn.holder and -1
        for (part, name), value in zip(readings, before, strict=True):
            with suppress(BlockingIOError):
                if getattr(part, name) != value:
                    wrong.add(name)
        turn.holder = holder
        return as_another_thread

    monkeypatch.setattr(turns.Turn, "wait", wait)
    box.add("changed")
    sleeper.add("changed")
    tracer = sys.gettrace()
    sys.settrace(as_another_thread)
    try:
        world.restore(snapshot)
    finally:
        sys.settrace(tracer)
    assert len(waits) > 1000 and not wrong


def test_an_entity_is_never_seen_missing_while_another_thread_restores(space):
    box = space.box(1, 2)
    snapshot, done = space.world.snapshot(), threading.Event()

    def restore():
        for _ in range(300):
            box.add("changed")
            space.world.restore(snapshot)
        done.set()

    def look():
        while not done.is_set():
            assert box.alive and ep.RigidBody in box and box[ep.Transform].position == (1, 2)
            assert box.get(ep.RigidBody).world_center == (1, 2)

    together(look, restore)


def test_a_world_can_be_handed_from_thread_to_thread(make_lab):
    handed, kept = make_lab(), make_lab()
    with handed.world:
        for lab in (handed, kept):
            lab.box(0, 1), lab.box(0.3, 2.2)
        for _ in range(5):
            together(int, lambda: handed.world.step(10))
            handed.world.step(2)
        assert len(esper.get_component(ep.RigidBody)) == 2
    kept.world.step(60)
    assert handed.world.state_hash() == kept.world.state_hash()


def test_separate_worlds_step_at_once_and_each_thread_has_its_own_esper():
    meeting, before = threading.Barrier(3, timeout=60), esper.current_world

    def play(number):
        def system(world, dt):
            meeting.wait()
            esper.create_entity(Mark(number))
            marks = [mark.number for _, mark in esper.get_component(Mark)]
            assert marks == [number] * world.step_count

        world = ep.World()
        world.add_system(system)
        world.step(30)
        return world.count(Mark)

    assert together(lambda: play(0), lambda: play(1), lambda: play(2)) == [30, 30, 30]
    assert esper.current_world == before and not esper.get_component(Mark)
    assert not [name for name in esper.list_worlds() if name.startswith("ecsphys")]


def test_plain_esper_on_the_main_thread_stays_out_of_a_world_that_another_steps(space, monkeypatch):
    assert not esper.get_component(Mark)
    with busy(space.world, monkeypatch):
        plain = esper.create_entity(Mark(1))
        assert esper.get_component(Mark) == [(plain, Mark(1))]
    assert esper.get_component(Mark) == [(plain, Mark(1))] and not space.world.entities
    esper.delete_entity(plain, immediate=True)


def test_plain_esper_from_two_threads_keeps_one_world_sound(space, tmp_path):
    def create():
        with space.world:
            for _ in range(300):
                esper.add_component(esper.create_entity(Mark()), ep.Transform())
                assert all(ep.Transform in each for each, _ in esper.get_component(ep.Transform))

    together(create, create)
    space.world.save(tmp_path / "slot")
    assert ep.World.load(tmp_path / "slot", [Mark]).count(ep.Transform) == 600
