"""A body's path depends only on the bodies that it meets."""

import random
import threading

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.bench.rigs.base import Options
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes import speed as benchmarks
from ecsphys.components.invariants import check_tables

SHAPES = (ep.Circle(0.3), ep.Box(0.7, 0.4), ep.RegularPolygon(5, 0.4), ep.Ellipse(0.8, 0.5))


def busy(world, x=0, seed=1, count=60, between=lambda: None):
    """A bin with a paddle, a heavy plank, bouncy bodies and a bullet."""
    chance = random.Random(seed)
    walls = ep.Chain([(-5, 30), (-5, 0), (0, -1), (5, 0), (5, 30)])
    world.spawn(ep.Transform((x, 0)), ep.Collider(walls))
    paddle = ep.RigidBody("kinematic", angular_velocity=2)
    world.spawn(ep.Transform((x, 2)), paddle, ep.Collider(ep.Box(4, 0.3)))
    bodies = []
    for index in range(count):
        between()
        place = ep.Transform((x + index % 8 - 3.5, 5 + index // 8), chance.random())
        body = ep.RigidBody(bullet=index == 9, velocity=(0, -80 if index == 9 else 0))
        collider = ep.Collider(chance.choice(SHAPES), restitution=chance.choice((0, 0, 0.6)))
        bodies.append(world.spawn(place, body, collider))
    return world.group(bodies)


def alone(steps=300, **arguments):
    world = ep.World(settings=ep.Settings(sleep=False), **arguments)
    group = busy(world)
    world.step(steps)
    return group.poses


def test_broadphases_give_the_same_hash_even_when_swapped():
    worlds = [ep.World(broadphase=name) for name in ("tree", "sap", "brute", "tree")]
    groups = [busy(world) for world in worlds]
    for step in range(600):
        worlds[-1].broadphase = ("tree", "sap", "brute")[step // 7 % 3]
        for world, group in zip(worlds, groups, strict=True):
            world.step()
            if step == 200:
                group.entities[5].despawn()
    assert len({world.state_hash() for world in worlds}) == 1
    assert worlds[0].stats.contacts > 40


def test_hash_tells_different_worlds_apart():
    worlds = [ep.World(), ep.World()]
    bodies = [busy(world).entities[0] for world in worlds]
    bodies[0][ep.RigidBody].angular_velocity = 1e-9
    assert worlds[0].state_hash() != worlds[1].state_hash()


def test_path_does_not_depend_on_bodies_elsewhere_or_on_reused_rows():
    world = ep.World(settings=ep.Settings(sleep=False))
    earlier = busy(world, x=100, seed=2)
    world.step(100)
    doomed = list(earlier.entities)
    random.Random(3).shuffle(doomed)
    group = busy(world, between=lambda: doomed.pop().despawn())
    busy(world, x=-100, seed=4)
    other = ep.World()
    busy(other, seed=5)
    for _ in range(300):
        world.step()
        other.step()
    assert np.array_equal(group.poses, alone())


@pytest.mark.parametrize("threads", [2, 5])
def test_threads_give_the_same_bits(threads):
    hashes = set()
    for count in (1, threads):
        rig = EcsphysRig(Options(sleep=True))
        benchmarks.pile(rig, 60, 20)
        rig.world.shift((500, 0))
        benchmarks.net(rig, 30)
        rig.world.settings.threads = count
        rig.step(60)
        hashes.add(rig.world.state_hash())
    assert len(hashes) == 1
    assert sum(thread.name == "ecsphys worker" for thread in threading.enumerate()) >= threads - 1


def test_shift_moves_everything_and_changes_nothing_else(lab):
    stack = [lab.box(0, level + 0.5) for level in range(3)]
    ball = lab.ball((5, 20))
    lab.world.bounds = ((-100, -100), (100, 100))
    lab.world.step(60)
    group = lab.world.group([*stack, ball])
    before, events = group.positions, len(lab.log)
    lab.world.shift((-5000, 7))
    assert group.positions == pytest.approx(before + np.array([-5000, 7]))
    assert lab.world.bounds == ((-5100, -93), (-4900, 107))
    lab.world.step()
    assert all(box[ep.RigidBody].asleep for box in stack)
    assert len(lab.log) == events
    lab.world.step(120)
    assert ball[ep.Transform].position == pytest.approx((-4995, 7.15), abs=0.005)


def test_body_is_disabled_only_once_all_its_fixtures_are_out_of_bounds(space):
    space.world.bounds = ((-5, -5), (5, 5))
    collider = ep.Collider(ep.Circle(0.5), ep.Circle(0.5, offset=(-3, 0)))
    body = space.world.spawn(ep.RigidBody(velocity=(6, 0)), collider)
    space.world.step(200)
    assert not body[ep.RigidBody].enabled
    assert body[ep.Transform].position.x == pytest.approx(8.55, abs=0.06)


def test_recycling_keeps_manifolds_of_bodies_that_move_together(make_lab):
    for distance, recycled in ((0.05, 1), (0, 0)):
        lab = make_lab(ground=False, recycle_distance=distance)
        lab.fixed((0, -0.5), ep.Box(6, 1), ep.RigidBody("kinematic", velocity=(7.3, 0)))
        box = lab.box(0, 0.5, ep.RigidBody(velocity=(7.3, 0)))
        lab.world.step()
        for _ in range(300):
            lab.world.step()
            assert lab.world.stats.recycled_contacts == recycled
        assert box[ep.Transform].position == pytest.approx((7.3 * 301 / 60, 0.5), abs=0.001)


def test_plank_under_more_boxes_than_there_are_colours_holds_them(lab):
    plank = lab.fixed((0, 0.5), ep.Box(150, 1), ep.RigidBody())
    boxes = [lab.box(1.5 * index - 74.25, 1.5) for index in range(100)]
    lab.world.step(25)
    (support,) = (c for c in lab.world.contacts(plank) if c.b is lab.ground)
    assert support.normal_impulse == pytest.approx(250 * 10 / 60, rel=0.01)
    assert lab.world.group(boxes).positions[:, 1] == pytest.approx(1.5, abs=0.005)


def test_a_world_that_has_made_a_billion_fixtures_goes_on_as_a_new_one():
    def run(serial):
        world = ep.World()
        floor = world.spawn(ep.Collider(ep.Chain([(-9, 0), (-1, 0), (1, 0), (9, 0)])))
        world._engine.state.serial += serial
        for index in range(40):
            place = ep.Transform((index % 5 - 2.1, 3))
            box = world.spawn(place, ep.RigidBody(), ep.Collider(ep.Box(0.9, 0.5)))
            if index % 7 == 0:
                world.spawn(ep.DistanceJoint(floor, box, limits=(0, 9)))
            world.step(5)
        check_tables(world._engine.binding)
        return world.state_hash(), world._engine.state.serial

    assert run(2**30 - 30) == run(0)
