import pytest
from pytest import approx

import ecsphys as ep


def widest_gap(world):
    hinges = [joint for _, joint in world.query(ep.RevoluteJoint)]
    return max((hinge.anchor_a - hinge.anchor_b).length for hinge in hinges)


def test_rope_hangs_at_its_length_with_its_weight_on_the_hook():
    world = ep.World((0, -10))
    rope = ep.spawn_rope(world, (0, 0), (3, -4), a=world.spawn(ep.Transform()), links=8)
    for link in rope.links:
        link[ep.RigidBody].linear_damping = 3
    world.settings.sleep = False
    world.step(600)
    assert (len(rope.links), len(rope.joints)) == (8, 8)
    assert tuple(rope.links[-1][ep.Transform].to_world((5 / 16, 0))) == approx((0, -5), abs=0.01)
    weight = 10 * world.group(rope.links).masses.sum()
    assert rope.joints[0][ep.RevoluteJoint].reaction_force.y == approx(weight, rel=1e-3)
    rope.despawn()
    assert len(world.entities) == 1


def test_rope_of_links_shorter_than_they_are_thick_lies_still():
    world = ep.World((0, 0))
    links = world.group(ep.spawn_rope(world, (0, 0), (1, 0), links=20, radius=0.1).links)
    before = links.poses
    world.step(30)
    assert links.poses == approx(before, abs=1e-6)


def test_tether_carries_a_load_that_would_stretch_the_links():
    world = ep.World()
    hook = world.spawn(ep.Transform())
    ball = world.spawn(ep.Transform((4, 0)), ep.RigidBody(mass=1000), ep.Collider(ep.Circle(0.2)))
    ep.spawn_rope(world, (0, 0), (4, 0), a=hook, b=ball, tether=True)
    for _ in range(30):
        world.step(10)
        assert ball[ep.Transform].position.length < 4.01
        assert widest_gap(world) < 0.02


def test_ragdoll_has_its_height_and_falls_asleep_in_one_piece():
    world = ep.World()
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)))
    doll = ep.spawn_ragdoll(world, (2, 0), height=2)
    hit = world.raycast((2, 5), (2, 0))
    assert (hit.entity, hit.point.y) == (doll.parts["head"], approx(2))
    doll.parts["head"][ep.RigidBody].velocity = (8, 0)
    world.step(600)
    assert all(part[ep.RigidBody].asleep for part in doll.parts.values())
    assert doll.parts["head"][ep.Transform].position.y < 0.5
    assert widest_gap(world) < 0.005
    for entity in doll.joints.values():
        joint = entity[ep.RevoluteJoint]
        assert joint.limits[0] - 0.02 < joint.angle < joint.limits[1] + 0.02
    doll.despawn()
    assert len(world.entities) == 1


def test_ragdolls_meet_each_other_but_not_themselves():
    world = ep.World((0, 0))
    first = ep.spawn_ragdoll(world, (0, 0))
    world.step()
    assert world.stats.contacts == 0
    second = ep.spawn_ragdoll(world, (0.25, 0))
    world.step()
    assert second.parts["head"] in [contact.b for contact in world.contacts(first.parts["head"])]


@pytest.mark.parametrize(
    "build",
    [
        lambda world: ep.spawn_rope(world, (0, 0), (0, 0)),
        lambda world: ep.spawn_rope(world, (0, 0), (1, 0), links=0),
        lambda world: ep.spawn_rope(world, (0, 0), (1, 0), radius=-1),
        lambda world: ep.spawn_rope(world, (0, 0), (1, 0), tether=True),
        lambda world: ep.spawn_rope(world, (0, 0), (1, 0), b=world.entities[0]),
        lambda world: ep.spawn_ragdoll(world, (0, 0), height=0),
        lambda world: ep.spawn_ragdoll(world, (0, 0), filter=3),
        lambda world: ep.spawn_ragdoll(None, (0, 0)),
    ],
)
def test_bad_arguments_spawn_nothing(build):
    world = ep.World()
    world.spawn("placeless")
    with pytest.raises(ep.EcsphysError):
        build(world)
    assert len(world.entities) == 1
