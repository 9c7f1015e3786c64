"""Plain esper calls drive the physics."""

import gc
import weakref
from dataclasses import dataclass

import esper
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ecsphys as ep


@dataclass
class Health:
    points: int = 3


MAKERS = {
    ep.Transform: lambda: ep.Transform((0, 5)),
    ep.RigidBody: ep.RigidBody,
    ep.Collider: lambda: ep.Collider(ep.Circle(0.1), ep.Box(1, 1), sensor=True),
    Health: Health,
}
KINDS = st.sampled_from(list(MAKERS))
MOVES = st.tuples(
    st.sampled_from(["create"] * 3 + ["add", "remove"] * 3 + ["delete", "doom", "step", "clear"]),
    st.integers(0, 50),
    st.lists(KINDS, unique=True, min_size=1),
)


@given(st.lists(MOVES, max_size=30))
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
def test_tables_agree_with_a_full_scan(moves):
    with ep.World() as world:
        for move, pick, kinds in moves:
            entities = list(esper.get_entities())
            entity = entities[pick % len(entities)] if entities else None
            if move == "create":
                esper.create_entity(*(MAKERS[kind]() for kind in kinds))
            elif move == "step":
                world.step()
            elif move == "clear":
                esper.clear_database()
            elif entity and move == "add":
                esper.add_component(entity, MAKERS[kinds[0]]())
            elif entity and move == "remove":
                esper.try_remove_component(entity, kinds[0])
            elif entity:
                esper.delete_entity(entity, immediate=move == "delete")
            scan = [set(map(type, esper.components_for_entity(e))) for e in esper.get_entities()]
            placed = [kinds for kinds in scan if ep.Transform in kinds]
            stats = world.stats
            assert (stats.entities, stats.bodies) == (len(scan), len(placed))
            assert stats.fixtures == 2 * sum(ep.Collider in kinds for kinds in placed)
            assert stats.awake_bodies == sum(ep.RigidBody in kinds for kinds in placed)
            for kind in MAKERS:
                count = sum(kind in kinds for kinds in scan)
                assert len(esper.get_component(kind)) == world.count(kind) == count
                assert len(world.query(kind)) == count


def test_entity_built_in_any_order_falls():
    with ep.World(gravity=(0, -10)) as world:
        entity = esper.create_entity()
        for component in (ep.Collider(ep.Circle(1)), ep.RigidBody(), ep.Transform((0, 5))):
            esper.add_component(entity, component)
        world.step(6)
        assert esper.component_for_entity(entity, ep.RigidBody).velocity.y == pytest.approx(-1)


def test_replacing_a_component_takes_its_values_and_frees_the_old_one():
    with ep.World(gravity=(0, 0)) as world:
        entity = world.spawn(ep.Transform((1, 1)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
        old = entity[ep.Transform]
        esper.add_component(entity, ep.Transform((9, 9)))
        esper.add_component(entity, ep.RigidBody(velocity=(60, 0)))
        esper.add_component(entity, ep.Collider(ep.Box(2, 3)))
        world.step()
    assert entity[ep.Transform].position == pytest.approx((10, 9))
    assert entity[ep.RigidBody].mass == 6
    assert (old.position, old.entity) == ((1, 1), None)


def test_deleting_twice_is_harmless():
    with ep.World() as world:
        entity = world.spawn(Health())
        esper.delete_entity(entity)
        assert not entity.alive
        world.step()
        esper.delete_entity(entity)
        esper.process()
        entity.despawn()
    assert world.count(Health) == 0


def test_handle_kept_across_a_clear_never_aliases():
    with ep.World() as world:
        old = world.spawn(Health())
        esper.clear_database()
        new = esper.create_entity(Health())
        old.despawn()
    assert new != old
    assert world.entity(new).alive
    with pytest.raises(ep.EcsphysError, match="despawned"):
        old[Health]


def test_worlds_nest_and_leave_the_outer_context_alone():
    before, outer, inner = esper.current_world, ep.World(), ep.World()
    with outer:
        esper.create_entity(Health(1))
        with inner, pytest.raises(ZeroDivisionError), outer, inner:
            esper.create_entity(Health(2), "tagged")
            raise ZeroDivisionError
        outer.spawn(Health(3))
        assert sorted(health.points for _, health in esper.get_component(Health)) == [1, 3]
    assert esper.current_world == before
    assert [health.points for _, health in inner.query(Health, "tagged")] == [2]


def test_refused_esper_call_leaves_no_trace():
    with ep.World() as world:
        shared = ep.RigidBody()
        world.spawn(shared)
        other = world.spawn()
        for call in (esper.create_entity, lambda part: esper.add_component(other, part)):
            with pytest.raises(ep.EcsphysError, match="belongs to"):
                call(shared)
        assert len(esper.get_component(ep.RigidBody)) == 1


def test_forgotten_world_is_collected():
    world = ep.World()
    world.spawn(ep.RigidBody(), ep.Collider(ep.Circle(1)))
    world.step()
    reference = weakref.ref(world)
    del world
    gc.collect()
    assert reference() is None


def test_adding_a_tag_again_is_no_change_even_as_another_string_object():
    world, news = ep.World(), []
    entity = world.spawn("red")
    world.observe("red", removed=lambda *pair: news.append(pair))
    entity.add("RED".lower())
    assert entity.tags == {"red"} and not news
