"""`Joint` stands for each kind of joint."""

import pytest

import ecsphys as ep


@pytest.fixture
def world():
    world = ep.World()
    a, b = (world.spawn(ep.Transform((x, 0)), ep.RigidBody()) for x in (0, 1))
    world.spawn(ep.WeldJoint(a, b, (0, 0)), "glue")
    world.spawn(ep.DistanceJoint(a, b))
    world.spawn(ep.AngleJoint(a, b), ep.FrictionJoint(a, b, max_force=1, max_torque=1), "glue")
    return world


def test_a_query_has_a_row_for_each_joint_oldest_first(world):
    assert world.query(ep.Joint) == [(joint.entity, joint) for joint in world.joints()]
    assert world.count(ep.Joint) == 4
    kinds = [type(joint) for _, joint in world.query("glue", ep.Joint)]
    assert kinds == [ep.WeldJoint, ep.AngleJoint, ep.FrictionJoint]


def test_a_query_follows_the_world(world):
    (entity, _), *rest = world.query(ep.Joint)
    entity.despawn()
    assert world.query(ep.Joint) == rest and world.count(ep.Joint) == 3


def test_an_entity_finds_and_removes_its_joint(world):
    joint, body = world.joints()[0], world.entities[0]
    entity = joint.entity
    assert ep.Joint in entity and entity[ep.Joint] is entity.get(ep.Joint) is joint
    assert ep.Joint not in body and body.get(ep.Joint) is None
    with pytest.raises(ep.errors.NotFoundError, match="has no Joint"):
        body[ep.Joint]
    assert entity.remove(ep.Joint) is joint and joint not in world.joints()


def test_an_observer_hears_of_every_kind_until_cancelled(world):
    joints, came, went = world.joints(), [], []
    watch = world.observe(
        ep.Joint, added=lambda _, joint: came.append(joint), removed=lambda _, j: went.append(j)
    )
    joints[1].entity.despawn()
    watch.cancel()
    world.clear()
    assert (came, went) == (joints, [joints[1]])
