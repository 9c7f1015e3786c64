import pytest

import ecsphys as ep


def test_single_finds_the_only_one_and_names_what_is_wrong_otherwise():
    world = ep.World()
    hero, _ = world.spawn(ep.Transform(), ep.RigidBody(), "hero"), world.spawn(ep.Transform())
    assert world.single("hero") is hero is world.single(ep.RigidBody)
    with pytest.raises(ep.EcsphysError, match="2 entities have Transform"):
        world.single(ep.Transform)
    hero.despawn()
    with pytest.raises(KeyError, match="No entity has the tag 'hero'"):
        world.single("hero")
