import copy

import ecsphys as ep
from ecsphys_plugins.buoyancy import Water
from ecsphys_plugins.explosions import Explosive
from ecsphys_plugins.fields import Attractor, UniformField, Wind
from ecsphys_plugins.fracture import Breakable

PLUGINS = ["buoyancy", "fields", "explosions", "fracture"]
COMPONENTS = [Water, Wind, UniformField, Attractor, Explosive, Breakable]


def test_world_with_every_game_plugin_carries_on_identically_from_a_save_or_snapshot(tmp_path):
    world = ep.World(plugins=PLUGINS)
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(200, 2)))
    world.spawn(ep.Transform((20, 1)), ep.Collider(ep.Box(8, 2), sensor=True), Water(drag=8))
    world.spawn(ep.Transform((9, 9)), Wind((0.1, 0)), UniformField((0, 1)), Attractor(1))
    world.spawn(ep.Transform((-2, 0.2)), Explosive(fuse=1.5, impulse=20))
    crates = [
        world.spawn(ep.Transform(at), ep.RigidBody(), ep.Collider(ep.Box(1, 1)), Breakable())
        for at in [(0, 0.5), (20, 2), (40, 9)]
    ]
    world.step(60)
    assert crates[0][ep.RigidBody].asleep
    snapshot = world.snapshot()
    world.save(tmp_path / "world")
    worlds = [world, copy.deepcopy(world), ep.World.load(tmp_path / "world", COMPONENTS, PLUGINS)]
    hashes = []
    for each in (*worlds, world):
        each.step(5)
        early = each.state_hash()
        each.step(175)
        hashes.append((early, each.state_hash(), each.count("debris")))
        if each is world:
            world.restore(snapshot)
    assert len(set(hashes)) == 1
    assert hashes[0][2] == 8
