"""`on_enter`, `on_exit` and `touching`, which are of whole entities."""

from random import Random

import pytest

import ecsphys as ep


def heard(world, *filters):
    log = []
    world.on_enter(*filters)(lambda a, b, contact: log.append(("enter", a, b)))
    world.on_exit(*filters)(lambda a, b, contact: log.append(("exit", a, b)))
    return log


def zone(world, *offsets):
    boxes = [ep.Box(1, 4, offset=(x, 0)) for x in offsets]
    return world.spawn(ep.Transform((0, 0)), ep.Collider(*boxes, sensor=True), "zone")


def walker(world, x, speed=0):
    head = ep.Fixture(ep.Circle(0.2, offset=(0.5, 0)), tag="head")
    body = ep.RigidBody(velocity=(speed, 0))
    return world.spawn(ep.Transform((x, 0)), body, ep.Collider(ep.Circle(0.2), head), "walker")


@pytest.mark.parametrize("speed", [2, 9, 40])
def test_many_fixtures_make_one_entry_and_one_exit(space, speed):
    world = space.world
    room, visitor = zone(world, 0, 1, 2), walker(world, -3, speed)
    log = heard(world, "zone", "walker")
    world.step(round(60 * 8 / speed))
    assert log == [("enter", room, visitor), ("exit", room, visitor)]
    assert space.kinds().count("begin") > 2


def test_a_jump_from_one_fixture_to_another_is_no_exit(space):
    world = space.world
    room, visitor = zone(world, 0, 10), walker(world, 0)
    log = heard(world, visitor, None)
    world.step(2)
    visitor[ep.Transform].position = 10, 0
    world.step(2)
    assert log == [("enter", visitor, room)] and "end" in space.kinds()


def test_a_fixtures_tag_counts_only_those_fixtures(space):
    world = space.world
    room, visitor = zone(world, 0), walker(world, 0.5)
    log = heard(world, "head", "zone")
    for x, expected, inside in ((0.5, 0, []), (0, 1, [visitor]), (-1, 1, [visitor]), (0.5, 2, [])):
        visitor[ep.Transform].position = x, 0
        world.step()
        assert len(log) == expected and world.touching(room, "head") == inside
        assert world.touching(room) == [visitor]


@pytest.mark.parametrize("who", [0, 1])
def test_a_despawn_is_one_exit(space, who):
    world = space.world
    pair = zone(world, 0, 0.5), walker(world, 0)
    world.step()
    log = heard(world, *pair)
    pair[who].despawn()
    world.step(2)
    assert log == [("exit", *pair)] and world.touching(pair[1 - who]) == []


def test_an_entry_alone_may_be_listened_to_once(space):
    world, log = space.world, []
    zone(world, 0, 1)
    first, _ = walker(world, -2, 3), walker(world, -5, 3)
    listener = world.on_enter("walker", "zone", once=True)(lambda a, b, contact: log.append(a))
    world.step(150)
    assert log == [first] and not listener.active


def test_sliding_over_a_floor_of_many_parts_never_leaves_it(make_lab):
    lab = make_lab(ground=False)
    links = ep.Chain([(x, 0) for x in range(10, -3, -1)])
    slabs = [ep.Circle(0.01, offset=(x, -0.01)) for x in range(9)]
    floor = lab.world.spawn(ep.Collider(links, *slabs, friction=0))
    crate = lab.box(0, 0.5, ep.RigidBody(velocity=(3, 0), fixed_rotation=True))
    log = heard(lab.world, crate, floor)
    lab.world.step(120)
    assert log == [("enter", crate, floor)] and crate[ep.Transform].position.x > 5


@pytest.mark.parametrize("seed", range(6))
def test_entries_and_exits_follow_the_geometry_through_restores(space, seed):
    world, dice = space.world, Random(seed)
    offsets = [dice.uniform(-3, 3) for _ in range(4)]
    room, visitor = zone(world, *offsets), walker(world, 20)
    log, inside, moments = heard(world, "zone", "walker"), False, []
    for _ in range(80):
        moments.append((world.snapshot(), inside))
        if dice.random() < 0.2:
            snapshot, inside = dice.choice(moments)
            world.restore(snapshot)
        x = dice.uniform(-5, 5)
        gap = min(abs(x + part - offset) - 0.7 for part in (0, 0.5) for offset in offsets)
        if abs(gap) > 0.02:
            visitor[ep.Transform].position = x, 0
            log.clear()
            world.step()
            was, inside = inside, gap < 0
            assert log == [("enter" if inside else "exit", room, visitor)] * (was != inside)
            assert world.touching(room, "walker") == [visitor] * inside


def test_a_bad_filter_is_explained(space):
    with pytest.raises(ep.EcsphysError, match="A filter is"):
        space.world.touching(zone(space.world, 0), 3)
