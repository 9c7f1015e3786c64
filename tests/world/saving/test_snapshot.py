import copy
import random
from dataclasses import dataclass, field

import esper
import numpy as np
import pytest

import ecsphys as ep
from ecsphys.components.invariants import check_tables


@dataclass
class Health:
    points: int
    wounds: list = field(default_factory=list)
    foe: ep.Entity | None = None


def crate(world, x=0.0, y=0.5, *extras):
    return world.spawn(ep.Transform((x, y)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)), *extras)


@pytest.fixture
def world():
    world = ep.World()
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(200, 2)), "ground")
    yield world
    check_tables(world._engine.binding)


def hashes(world, steps):
    return [(world.step(), world.state_hash()) for _ in range(steps)]


def test_a_collapse_replays_bit_for_bit_after_anything(world):
    crates = [
        crate(world, 0.3 * row + column * 1.1, 0.5 + row) for row in range(8) for column in range(4)
    ]
    world.step(30)
    snapshot = world.snapshot()
    first = hashes(world, 100)
    crates[3].despawn()
    crates[5][ep.Collider].friction = 0
    crates[6][ep.RigidBody].kind = "static"
    world.gravity, world.settings.substeps, world.narrowphase = (3, 0), 2, "gjk"
    for index in range(200):
        crate(world, index, 20)
    world.shift((100, 5))
    world.step(5)
    for _ in range(2):
        world.restore(snapshot)
        assert (world.gravity, world.settings.substeps, world.narrowphase) == ((0, -9.8), 4, "sat")
        assert hashes(world, 100) == first


def test_snapshots_restore_in_any_order(world):
    moments = []
    for index in range(5):
        crate(world, index * 0.4, 3)
        world.step(20)
        moments.append((world.snapshot(), world.state_hash(), world.entities))
    for index in (0, 4, 2, 3, 1, 4):
        snapshot, digest, entities = moments[index]
        world.restore(snapshot)
        assert (world.state_hash(), world.entities) == (digest, entities)
        assert world.step_count == snapshot.step_count == 20 * (index + 1)
        assert world.time == snapshot.time == pytest.approx((index + 1) / 3)


def test_a_despawned_entity_comes_back_with_the_same_objects(world):
    box = crate(world, 0, 5, Health(3), "box")
    parts, fixture = box.components, box[ep.Collider].fixtures[0]
    snapshot = world.snapshot()
    world.step(10)
    box.despawn()
    world.restore(snapshot)
    assert box.alive and box.tags == {"box"} and fixture.entity is box
    assert all(a is b for a, b in zip(box.components, parts, strict=True))
    assert parts[0].position == (0, 5)
    assert world.query(Health) == [(box, Health(3))]


def test_ids_replay_while_a_stale_handle_stays_dead(world):
    snapshot = world.snapshot()
    stale = crate(world)
    body = stale[ep.RigidBody]
    world.restore(snapshot)
    fresh = crate(world)
    assert int(fresh) == int(stale) and fresh != stale
    assert fresh.alive and not stale.alive
    stale.despawn()
    assert fresh.alive
    for misuse in (lambda: body.apply_impulse((1, 0)), lambda: world.contacts(stale)):
        with pytest.raises(ep.EcsphysError):
            misuse()
    assert fresh[ep.RigidBody].velocity == (0, 0)


def test_the_contents_of_components_are_rewound_in_place(world):
    class Brain:
        def __init__(self):
            self.dice, self.weights, self.seen = random.Random(1), np.zeros(2), {"a": [1]}

    @dataclass(slots=True)
    class Ammo:
        rounds: int

    foe = crate(world, 3)
    health, brain, ammo = Health(3, ["cut"], foe), Brain(), Ammo(6)
    hero = crate(world, 0, 0.5, health, brain, ammo, ep.Style("red"))
    hero[ep.Collider].fixtures[0].data = {"hits": 0}
    snapshot, wounds = world.snapshot(), health.wounds
    for _ in range(2):
        health.points, health.foe, ammo.rounds, brain.extra = 0, None, 0, 1
        health.wounds.append("burn")
        brain.dice.random(), brain.seen["a"].clear(), brain.weights.fill(1)
        hero[ep.Style].fill = "blue"
        hero[ep.Collider].fixtures[0].data["hits"] += 1
        world.restore(snapshot)
        assert health == Health(3, ["cut"], foe) and health.wounds is wounds and ammo.rounds == 6
        assert brain.dice.random() == random.Random(1).random() and brain.seen == {"a": [1]}
        assert not brain.weights.any() and not hasattr(brain, "extra")
        assert hero[ep.Style].fill == (1, 0, 0, 1)
        assert hero[ep.Collider].fixtures[0].data == {"hits": 0}


def test_edits_of_fixtures_are_undone_and_revisions_only_rise(world):
    box = crate(world)
    collider = box[ep.Collider]
    (fixture,) = collider.fixtures
    snapshot = world.snapshot()
    added = collider.add(ep.Circle(2))
    fixture.shape, fixture.density = ep.Circle(1), 5
    box.add(ep.OneWay())
    revisions = collider.revision, world.shape_revision
    world.restore(snapshot)
    assert collider.fixtures == (fixture,) and added.entity is None and ep.OneWay not in box
    assert (fixture.shape, fixture.density, box[ep.RigidBody].mass) == (ep.Box(1, 1), 1, 1)
    assert collider.revision > revisions[0] and world.shape_revision > revisions[1]


def test_observers_hear_only_of_what_came_and_went(world):
    _, lost = crate(world, 0, 1, Health(1)), crate(world, 2, 1, Health(2))
    snapshot = world.snapshot()
    lost.despawn()
    crate(world, 4, 1, Health(3))
    log = []
    world.observe(
        Health,
        added=lambda entity, health: log.append(health.points),
        removed=lambda entity, health: log.append(-health.points),
    )
    log.clear()
    world.restore(snapshot)
    assert log == [-3, 2]


def test_handlers_stay_attached_even_if_added_after_the_snapshot(world):
    box = crate(world, 0, 1, "box")
    snapshot, log = world.snapshot(), []
    world.on_begin("box", "ground")(lambda *_: log.append("tags"))
    world.on_hit(box)(lambda *_: log.append("entity"))
    for _ in range(3):
        world.step(40)
        assert sorted(log) == ["entity", "tags"]
        log.clear()
        box.despawn()
        world.restore(snapshot)


def test_events_that_were_waiting_are_delivered_again(world):
    box, log = crate(world, 0, 0.5, Health(7)), []
    world.on_end(Health)(
        lambda thing, _, contact: log.append((thing[Health].points, contact.reason))
    )
    world.step(2)
    box.despawn()
    snapshot = world.snapshot()
    world.step()
    crate(world, 9, 9)
    world.restore(snapshot)
    world.step()
    assert log == [(7, "despawned")] * 2


def test_the_accumulator_and_deferred_deletes_are_restored(world):
    box = crate(world)
    world.update(0.75 / 60)
    with world:
        esper.delete_entity(box)
        snapshot = world.snapshot()
        world.update(0.3 / 60)
        assert len(esper.get_component(ep.RigidBody)) == 0
        world.restore(snapshot)
        assert len(esper.get_component(ep.RigidBody)) == 1
    assert world.alpha == pytest.approx(0.75)
    assert world.update(0.3 / 60) == 1 and world.count(ep.RigidBody) == 0


def test_a_plugins_state_is_copied_both_ways(world):
    class Log:
        def __init__(self):
            self.steps = []

        @ep.hookimpl
        def step_end(self, world):
            self.steps.append(world.step_count)

        @ep.hookimpl
        def save_state(self):
            return self.steps

        @ep.hookimpl
        def load_state(self, state):
            self.steps = state

    log = world.plugins.add(Log())
    world.step(2)
    snapshot = world.snapshot()
    for _ in range(2):
        world.step(3)
        world.restore(snapshot)
        assert log.steps == [1, 2]


def test_misuse_is_refused_and_changes_nothing(world):
    box = crate(world)
    snapshot, parts = world.snapshot(), box.components
    with pytest.raises(ep.EcsphysError, match="another world"):
        copy.deepcopy(world).restore(snapshot)
    with pytest.raises(TypeError, match="snapshot"):
        world.restore(None)
    box.despawn()
    other = ep.World()
    other.spawn(*parts)
    with pytest.raises(ep.EcsphysError, match="spawned in another world"):
        world.restore(snapshot)
    assert not box.alive
    other.close()
    world.restore(snapshot)
    world.add_system(lambda world, dt: world.restore(snapshot))
    with pytest.raises(ep.EcsphysError, match="inside a step"):
        world.step()
