import copy
import pickle
from dataclasses import dataclass

import pytest

import ecsphys as ep
from ecsphys_plugins.buoyancy import Water


@dataclass
class Target:
    entity: ep.Entity


class Landings:
    count = 0

    @ep.hookimpl
    def plugin_added(self, world):
        self.listener = world.on_begin("ground")(lambda *_: setattr(self, "count", self.count + 1))


@pytest.fixture(params=["deepcopy", "pickle"])
def clone(request):
    if request.param == "deepcopy":
        return copy.deepcopy
    return lambda thing: pickle.loads(pickle.dumps(thing))


@pytest.fixture
def world():
    world = ep.World()
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(200, 2)), "ground")
    for row in range(6):
        world.spawn(
            ep.Transform((0.4 * row, 1 + 1.1 * row)), ep.RigidBody(), ep.Collider(ep.Box(1, 1))
        )
    return world


def test_a_copy_goes_on_bit_for_bit_and_apart(world, clone):
    world.step(40)
    twin = clone(world)
    for _ in range(100):
        world.step(), twin.step()
        assert twin.state_hash() == world.state_hash()
    digest = world.state_hash()
    twin.entities[1].despawn()
    twin.step(10)
    assert world.state_hash() == digest and len(world.entities) == 7


def test_handles_that_are_copied_with_a_world_belong_to_the_copy(world, clone):
    hero, foe = world.entities[1:3]
    hero.add(Target(foe))
    parts = hero[ep.RigidBody], hero[ep.Collider].fixtures[0], world.group([hero])
    twin, twin_hero, (body, fixture, group) = clone((world, hero, parts))
    assert twin_hero is twin.entity(int(hero)) is body.entity is fixture.entity
    assert twin_hero[Target].entity is twin.entity(int(foe))
    group.velocities = (3, 0)
    assert body.velocity == (3, 0) and hero[ep.RigidBody].velocity == (0, 0)


def test_a_copied_component_still_refers_to_the_same_entity(world):
    assert copy.deepcopy(Target(world.entities[1])).entity is world.entities[1]


def test_a_pickled_entity_brings_its_world(world):
    twin = pickle.loads(pickle.dumps(world.entities[1]))
    assert twin.alive and twin.world.state_hash() == world.state_hash()


def test_plugins_go_along_but_the_games_listeners_do_not(world, clone):
    landings, heard = world.plugins.add(Landings()), []
    world.on_begin()(lambda *_: heard.append(1))
    twin = clone(world)
    twin.step(25)
    assert [plugin.count for plugin in twin.plugins] == [1]
    assert (landings.count, heard) == (0, [])


def test_installed_plugins_keep_their_names_and_effect(world, clone):
    for name in ("buoyancy", "fields", "explosions", "fracture"):
        world.plugins.add(name)
    world.spawn(ep.Collider(ep.Box(20, 8), sensor=True), Water(density=2))
    world.step(20)
    twin = clone(world)
    world.step(60), twin.step(60)
    assert "buoyancy" in twin.plugins and twin.state_hash() == world.state_hash()
