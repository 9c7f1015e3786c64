"""Jobs on a world of n crates, which rest in a row on one ground."""

# A lambda makes several calls by listing them in a tuple.
# mypy: disable-error-code="func-returns-value"

import copy
import pickle
import shutil
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import esper
import numpy as np

import ecsphys as ep
from ecsphys.bench.jobs.base import Job, Work

CRATES = 300
BOX, BALL = ep.Box(1, 1), ep.Circle(0.5)


@dataclass
class Health:
    points: int = 3


def _ignore(*_: object) -> None:
    pass


class Yard:
    def __init__(self, count: int) -> None:
        self.world = world = ep.World(settings=ep.Settings(sleep=False))
        self.far = 2.0 * count
        self.places = np.array([(2.0 * index, 0.5) for index in range(count)])
        self.ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(3 * self.far, 2)))
        self.group = world.spawn_many(self.places, ep.RigidBody(), ep.Collider(BOX), Health())
        self.crates = self.group.entities
        self.kept: Any = None
        world.step()


def _x(crate: ep.Entity) -> float:
    return 2.0 * (crate - 2)


def _once(work: Callable[[Yard], object], first: Callable[[Yard], object] = _ignore) -> Job:
    """One call for the whole yard. What `first` returns is `yard.kept`."""

    def prepare(count: int) -> Work:
        yard = Yard(count)
        yard.kept = first(yard)
        return partial(work, yard)

    return Job(CRATES, prepare)


def _each(work: Callable[[Yard, ep.Entity], object], first: Any = _ignore) -> Job:
    """One call for each crate, and then the step that takes up whatever they put off."""
    return _once(
        lambda y: ([work(y, crate) for crate in y.crates], y.world.step()),
        lambda y: {crate: first(y, crate) for crate in y.crates},
    )


def _set(kind: type, name: str, value: object) -> Job:
    return _each(lambda y, crate: setattr(crate[kind], name, value))


def _fixtures(y: Yard) -> ep.Collider:
    """The ground again, as a fixture under each crate."""
    y.ground.add(collider := ep.Collider(*(BOX.moved((x, 0.5)) for x, _ in y.places)))
    y.world.step()
    return collider


def _saved(y: Yard) -> Path:
    folder = mkdtemp()
    weakref.finalize(y.world, shutil.rmtree, folder)
    y.world.save(path := Path(folder, "slot"))
    return path


def _in_esper(y: Yard, crate: ep.Entity) -> None:
    with y.world:
        esper.add_component(esper.create_entity(Health()), ep.Transform())
        esper.remove_component(crate, Health)
        esper.delete_entity(crate)


def _kinematic(y: Yard, crate: ep.Entity) -> None:
    crate[ep.RigidBody].kind = "kinematic"


def _lasting_force(y: Yard, crate: ep.Entity) -> None:
    crate[ep.RigidBody].apply_force((0, 1), duration=9)


def _pin(y: Yard, crate: ep.Entity) -> ep.Entity:
    return y.world.spawn(ep.RevoluteJoint(y.ground, crate, (_x(crate), 0)))


def _link(y: Yard, crate: ep.Entity) -> object:
    return crate is y.crates[0] or y.world.spawn(ep.DistanceJoint(y.world.entity(crate - 1), crate))


def _lineage(y: Yard) -> ep.Entity:
    eldest = youngest = y.world.spawn(ep.Transform())
    for _ in y.crates:
        youngest = y.world.spawn(ep.Parent(youngest, (1, 0)))
    y.world.step()
    return eldest


def _listen(y: Yard, crate: ep.Entity) -> ep.Subscription:
    return y.world.on_persist(crate, y.ground)(_ignore)


def _stepping(**choices: Any) -> Job:
    def choose(y: Yard) -> None:
        for slot, name in choices.items():
            setattr(y.world, slot, name)

    return _once(lambda y: (y.world.shift((0.5, 0)), y.world.refilter(), y.world.step(3)), choose)


def _crate(y: Yard, crate: ep.Entity) -> ep.Entity:
    return y.world.spawn(ep.Transform((_x(crate), 3)), ep.RigidBody(), ep.Collider(BOX))


def _ray(y: Yard, crate: ep.Entity) -> object:
    return y.world.raycast((_x(crate), 5), (_x(crate), 0))


JOBS = {
    "spawn": _each(_crate),
    "spawn_many": _once(lambda y: y.world.spawn_many(y.places, ep.RigidBody(), ep.Collider(BOX))),
    "despawn": _each(lambda y, crate: crate.despawn()),
    "despawn, from one island": _each(lambda y, crate: crate.despawn(), _link),
    "add and remove": _each(lambda y, crate: (crate.add("red"), crate.remove(ep.Collider))),
    "plain esper": _each(_in_esper),
    "clear": _once(lambda y: y.world.clear()),
    "close": _once(lambda y: y.world.close()),
    "query": _once(lambda y: y.world.query(ep.Transform, Health)),
    "query and count, between spawns": _each(
        lambda y, crate: (y.world.spawn(), y.world.query(Health, "red"), y.world.count(Health))
    ),
    "entities, bodies and stats": _once(
        lambda y: (y.world.entities, [*y.world.bodies], y.world.stats)
    ),
    "group": _once(lambda y: y.world.group(y.crates).interpolated_poses()),
    "Group.positions =": _once(lambda y: setattr(y.group, "positions", y.places * 2)),
    "state_hash and debug_view": _once(lambda y: (y.world.state_hash(), y.world.debug_view())),
    "step, shift and refilter": _stepping(),
    "step, by sweep and prune and GJK": _stepping(broadphase="sap", narrowphase="gjk"),
    "refilter(entity)": _each(lambda y, crate: y.world.refilter(crate)),
    "position =": _each(lambda y, c: setattr(c[ep.Transform], "position", (_x(c), 2))),
    "velocity =": _set(ep.RigidBody, "velocity", (0, 1)),
    "kind =": _set(ep.RigidBody, "kind", "static"),
    "enabled =": _set(ep.RigidBody, "enabled", False),
    "shape =": _each(lambda y, crate: setattr(crate[ep.Collider].fixtures[0], "shape", BALL)),
    "apply_force(duration=)": _each(_lasting_force),
    "clear_forces": _each(lambda y, crate: crate[ep.RigidBody].clear_forces(), _lasting_force),
    "move_to": _each(lambda y, crate: crate[ep.RigidBody].move_to((_x(crate), 1)), _kinematic),
    "Path": _each(lambda y, crate: crate.add(ep.Path([(_x(crate), 1), (0, 9)])), _kinematic),
    "Character": _each(lambda y, crate: crate.add(ep.Character()), _kinematic),
    "Parent, of n children": _each(lambda y, crate: y.world.spawn(ep.Parent(y.crates[0]))),
    "Parent, n deep": _once(_lineage),
    "despawn, with n descendants": _once(lambda y: y.kept.despawn(), _lineage),
    "Collider(*shapes)": _once(_fixtures),
    "Collider.add, to n fixtures": _once(lambda y: y.kept.add(BALL), _fixtures),
    "Collider.remove": _once(lambda y: y.kept.remove(y.kept.fixtures[0]), _fixtures),
    "Collider.friction =": _once(lambda y: setattr(y.kept, "friction", 0.1), _fixtures),
    "Collider.sensor =": _once(lambda y: setattr(y.kept, "sensor", True), _fixtures),
    "Collider.filter =": _once(lambda y: setattr(y.kept, "filter", ep.Filter(2)), _fixtures),
    "remove(Collider)": _once(lambda y: y.ground.remove(ep.Collider), _fixtures),
    "joints, to one ground": _each(_pin),
    "joints, in one chain": _each(_link),
    "joints, despawned": _each(lambda y, crate: y.kept[crate].despawn(), _pin),
    "joints(entity) and contacts": _each(
        lambda y, c: (y.world.joints(c), y.world.contacts(c)), _pin
    ),
    "spawn_rope": _once(lambda y: ep.spawn_rope(y.world, (0, 5), (y.far, 5), links=len(y.crates))),
    "spawn_ragdoll": Job(20, _each(lambda y, c: ep.spawn_ragdoll(y.world, (_x(c), 2))).prepare),
    "raycast": _each(_ray),
    "raycast, between spawns": _each(lambda y, crate: (_crate(y, crate), _ray(y, crate))),
    "raycast, between despawns": _each(lambda y, crate: (crate.despawn(), _ray(y, crate))),
    "raycast_all": _once(lambda y: y.world.raycast_all((-1, 0.5), (y.far, 0.5))),
    "iter_raycast": _once(lambda y: list(y.world.iter_raycast((-1, 0.5), (y.far, 0.5)))),
    "raycast(ignore=)": _once(lambda y: y.world.raycast((-1, 0.5), (y.far, 0.5), ignore=y.crates)),
    "raycast_batch": _once(lambda y: y.world.raycast_batch(y.places * (1, 9), y.places)),
    "raycast_batch(where=)": _once(
        lambda y: y.world.raycast_batch((-1, 0.5), (y.far, 0.5), where=_ignore)
    ),
    "shape_cast": _each(lambda y, crate: y.world.shape_cast(BALL, (_x(crate), 5), (_x(crate), 0))),
    "shape_cast_all": _once(lambda y: y.world.shape_cast_all(BALL, (-2, 1), (y.far, 1))),
    "overlap_point": _each(lambda y, crate: y.world.overlap_point((_x(crate), 0.5))),
    "overlap_box": _once(lambda y: y.world.overlap_box((0, 0), (y.far, 1))),
    "iter_overlap_box": _once(lambda y: list(y.world.iter_overlap_box((0, 0), (y.far, 1)))),
    "overlap_shape(Chain)": _once(lambda y: y.world.overlap_shape(ep.Chain(y.places), (0, 0))),
    "nearest": _each(lambda y, crate: y.world.nearest((_x(crate), 3))),
    "iter_nearest": _once(lambda y: list(y.world.iter_nearest((0, 3)))),
    "on_persist(entity, ground)": _each(_listen),
    "on_begin(tag)": _each(lambda y, crate: y.world.on_begin("red")(_ignore)),
    "on_hit(entity, min_speed=)": _each(lambda y, c: y.world.on_hit(c, min_speed=c)(_ignore)),
    "on_sleep(entity)": _each(lambda y, crate: y.world.on_sleep(crate)(_ignore)),
    "cancel": _each(lambda y, crate: y.kept[crate].cancel(), _listen),
    "observe": _once(lambda y: y.world.observe(Health, added=_ignore).cancel()),
    "snapshot": _once(lambda y: y.world.snapshot()),
    "restore": _once(
        lambda y: y.world.restore(y.kept[0]), lambda y: (y.world.snapshot(), y.world.clear())
    ),
    "save": _once(lambda y: y.world.save(y.kept), _saved),
    "load": _once(lambda y: ep.World.load(y.kept, [Health]), _saved),
    "deepcopy": _once(lambda y: copy.deepcopy(y.world)),
    "pickle": _once(lambda y: pickle.loads(pickle.dumps(y.world))),
}
