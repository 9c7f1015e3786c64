"""What is left of a despawned body: it is freed at once, or can be used again."""

import copy
import gc
import weakref

import pytest

import ecsphys as ep
from ecsphys.components.invariants import check_tables
from ecsphys.errors import DespawnedError


class Cargo:
    pass


def crate(world, *fixtures):
    collider = ep.Collider(*(fixtures or [ep.Box(1, 1), ep.Circle(1)]))
    return world.spawn(ep.Transform((0, 5)), ep.RigidBody(), collider), collider


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("listened", [False, True])
def test_it_is_freed_without_the_garbage_collector(space, count, listened):
    world = space.world if listened else ep.World()
    cargo = [Cargo() for _ in range(count)]
    entity, _ = crate(world, *(ep.Fixture(ep.Box(1, 12), data=each) for each in cargo))
    watched = list(map(weakref.ref, cargo))
    world.step()
    gc.disable()
    try:
        entity.despawn()
        world.step()
        del cargo, _
        space.log.clear()
        assert [each() for each in watched] == [None] * count
    finally:
        gc.enable()


def test_a_fixture_still_names_its_entity_and_refuses_edits():
    entity, collider = crate(ep.World())
    fixture = collider.fixtures[0]
    entity.despawn()
    del collider
    assert fixture.entity is entity and fixture.friction == 0.6
    for name, value in (("friction", 0.1), ("shape", ep.Circle(2))):
        with pytest.raises(DespawnedError):
            setattr(fixture, name, value)


@pytest.mark.parametrize("by_add", [False, True])
def test_a_collider_that_is_used_again_has_its_fixtures(by_add):
    world = ep.World()
    old, collider = crate(world)
    old.despawn()
    if by_add:
        (new := world.spawn(ep.RigidBody())).add(collider)
    else:
        new = world.spawn(ep.RigidBody(), collider)
    assert [each.entity for each in collider.fixtures] == [new, new]
    collider.fixtures[1].density = 0
    assert new[ep.RigidBody].mass == pytest.approx(1)
    check_tables(world._engine.binding)


def test_a_fixture_that_has_moved_on_is_not_shared_with_its_old_collider():
    world = ep.World()
    old, collider = crate(world)
    box, circle = collider.fixtures
    old.despawn()
    taker, _ = crate(world, circle)
    again = world.spawn(ep.RigidBody(), collider)
    assert collider.fixtures == (box,) and (box.entity, circle.entity) == (again, taker)
    check_tables(world._engine.binding)


def test_a_copy_of_a_despawned_collider_has_fixtures_of_its_own():
    entity, collider = crate(ep.World())
    entity.despawn()
    assert set(copy.copy(collider).fixtures).isdisjoint(collider.fixtures)


def test_a_restore_brings_back_the_fixtures_that_it_had_and_frees_later_ones():
    world = ep.World()
    entity, collider = crate(world)
    snapshot, fixtures = world.snapshot(), collider.fixtures
    later = collider.add(ep.Box(3, 3))
    entity.despawn()
    world.restore(snapshot)
    assert collider.fixtures == fixtures and later.entity is None
    fixtures[1].density = 0
    assert entity[ep.RigidBody].mass == pytest.approx(1)
    check_tables(world._engine.binding)
