"""A plugin's joint moves bodies as the built-in joint of the same geometry does."""

import math
import random

import numpy as np
import pytest

import ecsphys as ep
from ecsphys import Vec2
from ecsphys.compiled import interpreted
from tests.compiler.joints import Hinge, Rod, Rope, Slider, Weld

both_solvers = pytest.mark.parametrize("rigid", ["off", "always"])


def body(world, at, density=1.0, **options):
    shape = ep.Collider(
        ep.Box(1, 0.3, offset=(0.1, 0.05)), density=density, filter=ep.Filter(mask=0)
    )
    return world.spawn(ep.Transform(at, 0.3), ep.RigidBody(**options), shape)


def chain(join, rigid, links=4, load=1.0, origin=0.0, steps=90, threads=1, base="static"):
    world = ep.World(settings=ep.Settings(rigid=rigid, sleep=False, threads=threads))
    last = body(world, (origin, 0), kind=base, angular_velocity=1)
    for index in range(1, links + 1):
        link = body(world, (origin + index, 0), load if index == links else 1.0)
        world.spawn(join(last, link, Vec2(origin + index - 0.5, 0)))
        last = link
    world.step(steps)
    return world


def assert_alike(ours, theirs, tolerance):
    assert ours.bodies.poses == pytest.approx(theirs.bodies.poses, abs=tolerance)
    assert np.abs(theirs.bodies.poses[:, 1]).max() > 1e-4


DRIVES = [
    {},
    {"limits": (-0.3, 0.2)},
    {"motor_speed": 0.5},
    {"hertz": 3, "damping_ratio": 0.5},
    {"hertz": 2, "limits": (-0.2, 0.2), "motor_speed": -0.1},
]


@both_solvers
@pytest.mark.parametrize("drive", DRIVES, ids=str)
@pytest.mark.parametrize(("origin", "base"), [(0, "static"), (1e4, "kinematic")])
def test_hinges(rigid, drive, origin, base):
    scene = {"rigid": rigid, "origin": origin, "base": base, "steps": 45}
    ours = chain(lambda *ends: Hinge(*ends, max_motor_force=20, **drive), **scene)
    theirs = chain(lambda *ends: ep.RevoluteJoint(*ends, max_motor_torque=20, **drive), **scene)
    assert_alike(ours, theirs, 2e-3)
    for own, built_in in zip(ours.joints(), theirs.joints(), strict=True):
        assert (own.position, own.speed) == pytest.approx(
            (built_in.angle, built_in.speed), abs=0.02
        )
        assert own.reaction_force == pytest.approx(built_in.reaction_force, rel=0.02, abs=0.05)
        assert own.motor_force == pytest.approx(built_in.motor_torque, rel=0.02, abs=0.05)


@both_solvers
@pytest.mark.parametrize("drive", DRIVES[:4], ids=str)
def test_sliders(rigid, drive):
    axis = Vec2(0.6, 0.8)
    ours = chain(lambda *ends: Slider(*ends, axis=axis.rotated(-0.3), **drive), rigid, 2)
    assert_alike(ours, chain(lambda *ends: ep.PrismaticJoint(*ends, axis, **drive), rigid, 2), 2e-3)


def rod(a, b, anchor):
    return Rod(a, b, length=1)


def rope(a, b, anchor):
    return Rope(a, b, limits=(0, 1.2))


@both_solvers
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Weld, ep.WeldJoint),
        (rod, lambda a, b, _: ep.DistanceJoint(a, b)),
        (rope, lambda a, b, _: ep.DistanceJoint(a, b, limits=(0, 1.2))),
    ],
)
def test_welds_rods_and_ropes(rigid, ours, theirs):
    scene = {"rigid": rigid, "steps": 40, "base": "kinematic"}
    assert_alike(chain(ours, **scene), chain(theirs, **scene), 2e-3)


@pytest.mark.parametrize("join", [Hinge, rod, lambda *ends: Hinge(*ends, scale=1000)])
def test_a_light_chain_under_a_heavy_load_turns_rigid_and_holds(join):
    world = chain(join, "auto", links=12, load=1000, steps=0)
    worst, start = 0.0, world.entities[-2][ep.RigidBody].world_center.y
    for _ in range(40):
        world.step(6)
        unit = getattr(world.joints()[0], "scale", 1)
        worst = max(worst, *(abs(each.measure()[0].position) / unit for each in world.joints()))
    assert world.stats.rigid_islands == 1 and worst < 0.01
    # It has no more energy than it began with.
    load = world.entities[-2][ep.RigidBody]
    assert load.velocity.length**2 / 2 + 9.81 * (load.world_center.y - start) < 0.2


@both_solvers
@pytest.mark.parametrize("scale", [1e-2, 50])
def test_the_unit_of_a_locked_row_does_not_matter(rigid, scale):
    scaled = chain(lambda *ends: Hinge(*ends, scale=scale), rigid, steps=40)
    assert_alike(scaled, chain(Hinge, rigid, steps=40), 2e-3)


@both_solvers
@pytest.mark.parametrize("anchor", [(0, 0), (0.1, 2), (3, 0.05)])
def test_bodies_that_can_only_turn_are_locked_and_do_not_blow_up(rigid, anchor):
    world = ep.World(settings=ep.Settings(rigid=rigid))
    wheel = body(world, (0, 0), fixed_translation=True, angular_velocity=2)
    world.spawn(Hinge(world.spawn(ep.Transform()), wheel, anchor))
    world.step(60)
    assert abs(wheel[ep.RigidBody].angular_velocity) < 0.01


def medley(seed, threads=1, count=40):
    """Several classes in each block."""
    rng = random.Random(seed)
    world = ep.World(settings=ep.Settings(threads=threads))
    ground, kinds = world.spawn(ep.Transform()), [Hinge, Weld, rod, rope, ep.RevoluteJoint]
    for index in range(count):
        a, b = body(world, (5 * index, 0)), body(world, (5 * index + 1, 0))
        world.spawn(Hinge(ground, a, (5 * index - 0.5, 0), limits=rng.choice([None, (-1, 1)])))
        world.spawn(rng.choice(kinds)(a, b, (5 * index + 0.5, 0)))
    return world


def test_a_joint_is_not_affected_by_those_beside_it_nor_by_threads():
    worlds = medley(1, count=400), medley(1, threads=3, count=400), medley(1, count=3)
    for world in worlds:
        world.step(30)
    assert worlds[0].state_hash() == worlds[1].state_hash()
    assert worlds[0].bodies.poses[:6].tolist() == worlds[2].bodies.poses.tolist()


def test_as_python_it_gives_the_same_and_can_change_in_mid_run():
    fast, slow = medley(2, count=6), medley(2, count=6)
    fast.step(9)
    slow.step(3)
    with interpreted():
        slow.step(3)
    slow.step(3)
    assert_alike(slow, fast, 1e-6)


def hung(**options):
    world = ep.World((0, -10))
    weight = world.spawn(ep.Transform((0, -2)), ep.RigidBody(mass=3))
    joint = Rod(world.spawn(ep.Transform()), weight, length=2, **options)
    world.spawn(joint)
    return world, weight, joint


def test_it_bears_the_weight_sleeps_and_wakes_when_a_field_changes():
    world, weight, joint = hung()
    world.step(60)
    assert weight[ep.RigidBody].asleep and joint.reaction_force == pytest.approx((0, 30))
    joint.length = 2
    assert weight[ep.RigidBody].asleep
    joint.length, joint.local_anchor_a = 1.5, (0, 0.25)
    world.step(90)
    assert weight[ep.Transform].position.y == pytest.approx(-1.25, abs=1e-3)


def test_it_makes_one_island_and_is_listed_and_drawn_like_any_joint():
    world = chain(Hinge, "auto", steps=1)
    joints = world.joints()
    assert world.stats.islands == 1 and [joint for _, joint in world.query(ep.Joint)] == joints
    assert world.debug_view().joint_lines[0, 1] == pytest.approx(joints[0].anchor_a)
    joints[1].b.despawn()
    assert world.count(Hinge) == 2


@pytest.mark.parametrize(("strength", "breaks"), [(29, True), (40, False)])
def test_it_breaks(strength, breaks):
    world, weight, joint = hung(break_force=strength)
    broken = []
    world.on_joint_broken(ep.Joint)(broken.append)
    world.step(60)
    assert len(broken) == breaks == (weight[ep.Transform].position.y < -3) != joint.entity.alive


def test_it_is_solved_with_the_contacts():
    world = ep.World((0, -10))
    ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(20, 2), friction=0))
    ball = world.spawn(ep.Transform((1, 2)), ep.RigidBody(mass=1), ep.Collider(ep.Circle(0.5)))
    world.spawn(joint := Rod(ground, ball, (0, 2), (1, 2), length=2, collide=True))
    world.step(300)
    assert ball[ep.Transform].position == pytest.approx((math.sqrt(4 - 1.5**2), 0.5), abs=0.01)
    assert joint.reaction_force.length < 0.1


@pytest.mark.parametrize("drive", DRIVES[:4], ids=str)
@pytest.mark.parametrize("solver", ["xpbd", "sequential-impulses"])
@pytest.mark.filterwarnings("ignore::ecsphys.errors.EcsphysWarning")
def test_under_a_plugins_solver_it_still_moves_as_the_built_in_hinge_does(solver, drive):
    worlds = [
        chain(lambda *ends, kind=kind: kind(*ends, **drive), "off", links=3, steps=0)
        for kind in (Hinge, ep.RevoluteJoint)
    ]
    for world in worlds:
        world.plugins.add(solver)
        world.solver = solver
        world.step(40)
    assert_alike(*worlds, 0.03)
    assert (
        max(abs(row.position) for each in worlds[0].joints() for row in each.measure()[:2]) < 0.01
    )
