import copy
from dataclasses import dataclass, field

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ecsphys as ep
from ecsphys import Collider, RigidBody, Transform
from ecsphys.components.invariants import check_tables

PLACES = np.array([(3.0 * index, 1.0) for index in range(5)])


@dataclass
class Bag:
    items: list = field(default_factory=list)


@dataclass(slots=True)
class Health:
    points: int = 3


@pytest.fixture
def world():
    return ep.World((0, 0))


@pytest.fixture
def group(world):
    return world.spawn_many(PLACES, RigidBody(), Collider(ep.Box(1, 2)))


def test_arrays_agree_with_the_components(group):
    poses, motion = np.arange(15.0).reshape(5, 3), np.arange(10.0).reshape(5, 2)
    group.poses, group.velocities, group.angular_velocities = poses, motion, -poses[:, 0]
    assert [entity[Transform].pose for entity in group] == list(map(tuple, poses))
    assert [entity[RigidBody].velocity for entity in group] == list(map(tuple, motion))
    assert [entity[RigidBody].angular_velocity for entity in group] == list(-poses[:, 0])
    assert_array_equal(np.column_stack([group.positions, group.angles]), poses)
    assert_allclose(group.masses, 2)


def test_one_row_stands_for_all_and_other_columns_stay(group):
    group.angles = 2
    group.positions += (0, 1)
    group.velocities = ep.Vec2(1, 2)
    assert_array_equal(group.poses, [(x, 2, 2) for x, _ in PLACES])
    assert_array_equal(group.velocities, [(1, 2)] * 5)


def test_forces_act_for_one_step(world, group):
    group.forces, group.torques = PLACES * 120, 50
    group.forces += (0, 120)
    assert_array_equal(group.forces, PLACES * 120 + (0, 120))
    world.step(2)
    assert_allclose(group.velocities, PLACES + np.array((0, 1)), rtol=1e-6)
    assert_allclose(group.angular_velocities, 50 / 60 / (2 * 5 / 12), rtol=1e-6)
    assert not group.forces.any()


def test_writing_wakes_and_reading_does_not(world, group):
    world.step(60)
    group.poses[:] = 7
    assert_array_equal(group.positions, PLACES)
    assert world.stats.awake_bodies == 0
    group.velocities = [(1, 0)] + [(0, 0)] * 4
    assert world.stats.awake_bodies == 1


def test_interpolated_poses_lie_within_the_last_step(world, group):
    group.velocities = (60, 0)
    world.update(1.25 / 60)
    assert_allclose(group.interpolated_poses()[:, 0], PLACES[:, 0] + 0.25, atol=1e-6)


def test_group_outlives_growth_but_not_a_member(world, group):
    world.spawn_many(np.zeros((500, 2))).entities[0].despawn()
    assert_array_equal(group.positions, PLACES)
    group.entities[2].despawn()
    world.spawn(Transform())
    with pytest.raises(ep.EcsphysError, match="despawned"):
        group.positions = (0, 0)


@pytest.mark.parametrize(
    "value", [np.zeros((4, 2)), [(0, 0)] * 4 + [(np.nan, 0)], "far", 3, None, [(1, 2), (3,)], []]
)
def test_bad_array_writes_nothing(group, value):
    with pytest.raises(ep.EcsphysError, match="positions"):
        group.positions = value
    assert_array_equal(group.positions, PLACES)


def test_empty_group(world):
    group = world.spawn_many([], RigidBody(), velocities=(1, 0))
    group.velocities, group.angles = (1, 1), []
    assert (len(group), group.poses.shape, world.entities) == (0, (0, 3), [])


class TestSpawnMany:
    @staticmethod
    def design():
        tip = ep.Fixture(ep.Chain([(0, 0), (0.3, 0.3), (0.6, 0)]), tag="tip")
        ball = ep.Fixture(ep.Circle(0.3), density=4, restitution=0.5)
        return RigidBody(linear_damping=0.1), Collider(ep.Box(0.8, 0.2), tip, ball), "part"

    def test_gives_the_world_that_a_loop_would(self):
        chance = np.random.default_rng(0)
        places = np.array([(1.3 * (n % 10), 1 + 1.3 * (n // 10)) for n in range(100)])
        angles, velocities = chance.normal(size=100), chance.normal(size=(100, 2))
        results = []
        for bulk in (True, False):
            world, begins = ep.World(), []
            world.spawn(Transform((0, -1)), Collider(ep.Box(99, 2)))
            for gone in [world.spawn(*self.design()) for _ in range(7)]:
                gone.despawn()
            for key in ("part", "tip"):
                world.on_begin(key)(lambda a, b, contact, log=begins: log.append((int(a), int(b))))
            if bulk:
                world.spawn_many(places, *self.design(), angles=angles, velocities=velocities)
            for place, angle, velocity in (
                () if bulk else zip(places, angles, velocities, strict=True)
            ):
                world.spawn(Transform(place, angle), *self.design())[RigidBody].velocity = velocity
            world.step(60)
            world.entities[40].despawn()
            world.step(30)
            check_tables(world._engine.binding)
            results.append((world.state_hash(), begins))
        assert results[0] == results[1]
        assert len(results[0][1]) > 100

    def test_each_entity_has_its_own_components(self, world):
        given = (*self.design(), Bag(), Health())
        first, second = world.spawn_many(PLACES[:2], *given)
        first[Bag].items.append("key")
        first[Health].points = 0
        first[Collider].friction, first[RigidBody].bullet = 0, True
        assert (second[Bag], second[Health]) == (Bag(), Health())
        assert (second[Collider].friction, second[RigidBody].bullet) == (0.6, False)
        assert {fixture.entity for fixture in second[Collider].fixtures} == {second}
        assert world.query(Health, "part") == [(first, Health(0)), (second, Health(3))]
        assert world.spawn(*given).alive

    def test_velocities_default_to_the_body_s(self, world):
        body = RigidBody(velocity=(1, 2), angular_velocity=3)
        group = world.spawn_many(PLACES, body, angular_velocities=range(5))
        assert_array_equal(group.velocities, [(1, 2)] * 5)
        assert_array_equal(group.angular_velocities, range(5))

    def test_static_one_way_platforms_are_found_at_once(self, world):
        group = world.spawn_many(PLACES, Collider(ep.Box(2, 0.2)), ep.OneWay())
        assert world.raycast((6, 5), (6, 0)).entity is group.entities[2]
        ball = world.spawn(Transform((6, 0)), RigidBody(velocity=(0, 3)), Collider(ep.Circle(0.2)))
        world.step(60)
        assert ball[Transform].position.y == pytest.approx(3, abs=1e-4)

    def test_observers_see_each_in_its_place(self, world):
        seen = []
        world.observe(Health, added=lambda entity, _: seen.append(entity[Transform].position))
        world.spawn_many(PLACES, Health())
        assert_array_equal(seen, PLACES)

    def test_spawns_asleep(self):
        world = ep.World()
        group = world.spawn_many(PLACES, RigidBody(asleep=True), Collider(ep.Circle(1)))
        world.step(5)
        assert_array_equal(group.positions, PLACES)

    @pytest.mark.parametrize(
        ("arguments", "keywords", "message"),
        [
            (([1, 2, 3],), {}, "positions"),
            ((PLACES, Transform()), {}, "makes the Transforms"),
            ((PLACES, ep.Box(1, 1)), {}, "Collider"),
            ((PLACES, RigidBody), {}, "instance"),
            ((PLACES,), {"angles": [1, 2]}, "angles"),
            ((PLACES,), {"velocities": (1, 0)}, "RigidBody"),
            ((np.zeros((1_000_001, 2)),), {}, "at most"),
        ],
    )
    def test_bad_arguments_spawn_nothing(self, world, arguments, keywords, message):
        with pytest.raises(ep.EcsphysError, match=message):
            world.spawn_many(*arguments, **keywords)
        assert not world.entities


def test_world_bodies_is_always_every_moving_body_oldest_first():
    world = ep.World()
    group = world.bodies
    assert group.poses.shape == (0, 3)
    kinds = ["dynamic", "static", "kinematic", "dynamic", "dynamic"] * 9
    made = [world.spawn(ep.Transform((x, 0)), ep.RigidBody(kind)) for x, kind in enumerate(kinds)]
    for index in (0, 7, 20):
        made[index].despawn()
        made.append(world.spawn(ep.Transform((100 + index, 0)), ep.RigidBody(asleep=True)))
    world.spawn(ep.Transform())
    expected = [each for each in made if each.alive and each[ep.RigidBody].kind != "static"]
    assert list(group) == expected and len(group.masses) == len(expected)
    assert group.positions.tolist() == [list(each[ep.Transform].position) for each in expected]
    for entity in expected[1:]:
        entity.despawn()
    group.velocities = (1, 2)
    assert group.entities == (expected[0],) and expected[0][ep.RigidBody].velocity == (1, 2)
    twin, twins = copy.deepcopy((world, group))
    assert twins is twin.bodies and len(twins) == 1
