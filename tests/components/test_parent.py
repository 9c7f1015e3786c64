import copy
import math
import pickle
import random

import numpy as np
import pytest

import ecsphys as ep
from ecsphys import Parent, Transform
from ecsphys.components.invariants import check_tables


def within(pose, offset, angle):
    x, y, turn = pose
    cos, sin = math.cos(turn), math.sin(turn)
    return (
        x + cos * offset[0] - sin * offset[1],
        y + sin * offset[0] + cos * offset[1],
        turn + angle,
    )


def assert_in_place(world, which="pose"):
    for child, link in world.query(Parent):
        expected = within(getattr(link.entity[Transform], which), link.offset, link.angle)
        assert getattr(child[Transform], which) == pytest.approx(expected, abs=1e-9)


def spinner(world):
    body = ep.RigidBody(velocity=(3, 4), angular_velocity=9)
    return world.spawn(Transform((1, 2)), body, ep.Collider(ep.Circle(0.2, offset=(0.3, 0))))


def family(world, seed, size=12):
    """A spinning body, and a random tree of plain, static and kinematic descendants."""
    chance, members = random.Random(seed), [spinner(world)]
    for _ in range(size):
        sensor = ep.Collider(ep.Box(0.4, 0.2, offset=(0.1, 0.1)), sensor=True)
        parts = chance.choice([(), (sensor,), (sensor, ep.RigidBody("kinematic"))])
        offset = chance.uniform(-1, 1), chance.uniform(-1, 1)
        members.append(world.spawn(Parent(chance.choice(members), offset, chance.random()), *parts))
    return members


@pytest.mark.parametrize("seed", range(5))
def test_children_keep_their_places_at_each_step_and_between_steps(seed):
    world = ep.World()
    members = family(world, seed)
    assert_in_place(world)
    for _ in range(10):
        world.step()
        assert_in_place(world)
        world.alpha = 0.3
        assert_in_place(world, "interpolated")
    drawn = [each[Transform].interpolated for each in members]
    assert world.group(members).interpolated_poses() == pytest.approx(np.array(drawn))
    check_tables(world._engine.binding)


@pytest.mark.parametrize("seed", range(8))
def test_any_edits_leave_children_in_place(seed):
    world, chance = ep.World(), random.Random(seed)
    family(world, seed, 25)
    snapshot = world.snapshot()
    for _ in range(60):
        one, other = (chance.choice(world.entities or [spinner(world)]) for _ in range(2))
        match chance.randrange(8):
            case 0:
                one[Transform].position = chance.random(), chance.random()
            case 1 if Parent in one:
                one.remove(Parent)
            case 2 if Parent in one:
                one[Parent].angle += 1
            case 3 if Parent in one and other < one:
                one[Parent].entity = other
            case 4:
                one.despawn()
            case 5:
                world.spawn(Parent(one, (1, 0)))
            case 6:
                world.group([one]).angles += 1
            case 7 if chance.random() < 0.3:
                world.restore(snapshot)
        world.step()
        assert_in_place(world)
    check_tables(world._engine.binding)


def test_a_teleport_takes_the_children_at_once_and_is_not_interpolated():
    world = ep.World()
    root = family(world, 1)[0]
    world.step()
    root[Transform].position = (100, 0)
    world.alpha = 0.5
    assert_in_place(world)
    assert all(each[Transform].interpolated.x > 90 for each in world.entities)


def test_teleporting_a_group_moves_each_child_once():
    world = ep.World()
    members = family(world, 2)
    group = world.group(members[::-1])
    before = group.positions
    group.positions += (5, 0)
    assert group.positions == pytest.approx(before + np.array([5, 0]))
    assert_in_place(world)


def test_a_gun_is_aimed_in_world_terms_without_moving_on_its_owner():
    world = ep.World()
    gun = world.spawn(Parent(hero := spinner(world), (0.3, 0.1)))
    for tick in range(50):
        world.step()
        gun[Transform].angle = tick
        assert gun[Parent].angle == pytest.approx(tick - hero[Transform].angle)
    assert gun[Parent].offset == (0.3, 0.1)


def test_a_chain_may_be_deeper_than_pythons_stack():
    world = ep.World()
    last = root = world.spawn(Transform(), ep.RigidBody("kinematic", velocity=(0, 60)))
    for _ in range(2000):
        last = world.spawn(Parent(last, (1, 0)))
    world.step()
    assert last[Transform].position == pytest.approx((2000, 1))
    root.despawn()
    assert world.entities == []


def test_a_cycle_is_refused_and_nothing_changes():
    world = ep.World()
    a = world.spawn(Transform())
    b = world.spawn(Parent(a, (1, 0)))
    c = world.spawn(Parent(b, (1, 0)))
    for attempt in (
        lambda: a.add(Parent(c)),
        lambda: a.add(Parent(a)),
        lambda: setattr(b[Parent], "entity", c),
    ):
        with pytest.raises(ep.EcsphysError, match="own ancestor"):
            attempt()
    assert Parent not in a and b[Parent].entity is a and c[Transform].position == (2, 0)


def test_what_cannot_follow_or_be_followed_is_refused():
    world = ep.World()
    root, gone = world.spawn(Transform()), world.spawn(Transform())
    child = world.spawn(Parent(root), ep.RigidBody("kinematic"))
    gone.despawn()
    for attempt, message in (
        (lambda: Parent(3), "takes an entity"),
        (lambda: world.spawn(Parent(gone)), "no entity"),
        (lambda: ep.World().spawn(Parent(root)), "another world"),
        (lambda: world.spawn(Parent(world.spawn("tag"))), "without a Transform"),
        (lambda: world.spawn("tag").add(Parent(root)), "needs a Transform"),
        (lambda: world.spawn(Parent(root), ep.RigidBody()), "WeldJoint"),
        (lambda: child.add(ep.RigidBody()), "WeldJoint"),
        (lambda: setattr(child[ep.RigidBody], "kind", "dynamic"), "WeldJoint"),
    ):
        with pytest.raises(ep.EcsphysError, match=message):
            attempt()
    assert child[ep.RigidBody].kind == "kinematic"


def test_a_child_that_is_let_go_stays_where_it_is_with_its_own_children():
    world = ep.World()
    root = spinner(world)
    child = world.spawn(Parent(root, (1, 0)))
    grandchild = world.spawn(Parent(child, (1, 0)))
    child.remove(Parent)
    world.step(3)
    root.despawn()
    assert grandchild[Transform].position == (3, 2)
    child.remove(Transform)
    assert grandchild.alive and Parent not in grandchild


@pytest.mark.parametrize("body", [(), (ep.RigidBody("kinematic"),)], ids=["static", "kinematic"])
def test_a_hitbox_senses_in_the_step_in_which_it_arrives(body):
    world, hits = ep.World(gravity=(0, 0)), []
    hero = world.spawn(Transform(), ep.RigidBody("kinematic", velocity=(60, 0)))
    world.spawn(Parent(hero, (1, 0)), ep.Collider(ep.Circle(0.2), sensor=True), *body, "sword")
    world.spawn(Transform((5, 0)), ep.RigidBody(), ep.Collider(ep.Circle(0.2)))
    world.on_begin("sword")(lambda *_: hits.append(hero[Transform].position.x))
    world.step(8)
    assert hits == pytest.approx([4])


def test_a_kinematic_child_carries_a_crate_and_sleeps_with_its_parent():
    world = ep.World()
    cart = world.spawn(Transform(), ep.RigidBody("kinematic", velocity=(1, 0)))
    world.spawn(Parent(cart, (0, 1)), ep.RigidBody("kinematic"), ep.Collider(ep.Box(8, 1)))
    crate = world.spawn(Transform((0, 2)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)))
    world.step(60)
    assert crate[ep.RigidBody].velocity == pytest.approx((1, 0), abs=1e-3)
    cart[ep.RigidBody].velocity = (0, 0)
    world.step(120)
    assert crate[ep.RigidBody].asleep and world.stats.awake_bodies == 0


def test_a_kinematic_child_sweeps_to_a_new_offset():
    world = ep.World()
    bat = world.spawn(Parent(world.spawn(Transform())), ep.RigidBody("kinematic"))
    bat[Parent].offset = (0.5, 0)
    world.step()
    world.alpha = 0.5
    assert bat[ep.RigidBody].velocity == pytest.approx((30, 0))
    assert bat[Transform].interpolated == pytest.approx((0.25, 0, 0))


@pytest.mark.parametrize("how", ["save", "pickle", "deepcopy", "restore"])
def test_a_family_has_the_same_future_after_a_copy(how, tmp_path):
    world = ep.World()
    members = family(world, 3)
    members[2].add(Parent(members[-1 if members[-1][Parent].entity is members[0] else 0]))
    world.step(5)
    members[-1][Parent].offset = (2, 2)
    snapshot = world.snapshot()
    world.save(tmp_path / "slot")
    other = {
        "save": lambda: ep.World.load(tmp_path / "slot"),
        "pickle": lambda: pickle.loads(pickle.dumps(world)),
        "deepcopy": lambda: copy.deepcopy(world),
        "restore": lambda: world,
    }[how]()
    world.step(20)
    expected = world.state_hash()
    members[3][Parent].angle = 5
    members[0].despawn()
    if how == "restore":
        world.restore(snapshot)
    other.step(20)
    assert other.state_hash() == expected
    assert_in_place(other)
    other.entities[0].despawn()
    assert other.entities == []


def test_children_are_cloned_and_shifted():
    world = ep.World()
    root = spinner(world)
    clones = world.spawn_many([(0, 0)] * 3, Parent(root, (1, 0)))
    clones.entities[0][Parent].offset = (0, 1)
    world.shift((1000, 0))
    assert clones.positions.tolist() == [[1001, 3], [1002, 2], [1002, 2]]
    world.step()
    assert_in_place(world)


@pytest.mark.parametrize("top_down", [False, True])
def test_a_characters_sword_keeps_up_and_senses_another_character(top_down):
    world, hits = ep.World(), []
    world.spawn(Transform((0, -1.5)), ep.Collider(ep.Box(99, 2)))
    hero, foe = (
        world.spawn(
            Transform((x, 0.01)), ep.Collider(ep.Circle(0.5)), ep.Character(top_down=top_down)
        )
        for x in (0, 4)
    )
    world.spawn(Parent(hero, (1, 0)), ep.Collider(ep.Circle(0.2), sensor=True), "sword")
    world.on_begin("sword")(lambda sword, other, contact: hits.append(other))
    for _ in range(60):
        hero[ep.Character].control((1, 0) if top_down else 1)
        world.step()
        assert_in_place(world)
    assert hits == [foe]


def test_a_listener_may_attach_and_despawn_families():
    world = ep.World(gravity=(0, 0))
    target = world.spawn(Transform((2, 0)), ep.RigidBody(), ep.Collider(ep.Circle(0.5)))
    arrow = world.spawn(ep.RigidBody(velocity=(9, 0)), ep.Collider(ep.Circle(0.1)), "arrow")
    trail = world.spawn(Parent(arrow, (-0.5, 0)), ep.Collider(ep.Circle(0.1), sensor=True))

    @world.on_begin("arrow")
    def stick(arrow, other, contact):
        world.spawn(Parent(other, (-0.5, 0)), "stuck")
        arrow.despawn()

    world.step(30)
    [(_, link)] = world.query(Parent)
    assert link.entity is target and not trail.alive
    assert_in_place(world)
    check_tables(world._engine.binding)


def test_a_tile_map_on_a_parent_takes_its_colliders_along():
    world = ep.World()
    ship = world.spawn(Transform(), ep.RigidBody("kinematic", velocity=(6, 0)))
    world.spawn(Parent(ship, (0, 1)), ep.TileMap(["##"], {"#": ep.Tile(solid=True)}))
    world.step(60)
    assert world.raycast((7, 9), (7, 0)).point == pytest.approx((7, 2))
