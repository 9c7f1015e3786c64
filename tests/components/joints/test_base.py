"""What every joint does: its life, its sleep, its errors and its independence."""

import copy
import math

import esper
import numpy as np
import pytest
from pytest import approx

import ecsphys as ep
from ecsphys import RigidBody, Transform
from ecsphys.components.invariants import check_tables

MAKERS = {
    "revolute": lambda a, b, at: ep.RevoluteJoint(a, b, at),
    "driven": lambda a, b, at: ep.RevoluteJoint(
        a, b, at, limits=(-0.4, 0.4), motor_speed=1, max_motor_torque=1, hertz=1
    ),
    "prismatic": lambda a, b, at: ep.PrismaticJoint(a, b, at, (1, 1), limits=(-1, 1)),
    "wheel": lambda a, b, at: ep.WheelJoint(a, b, at, motor_speed=1, max_motor_torque=1),
    "rod": lambda a, b, at: ep.DistanceJoint(a, b, at),
    "spring": lambda a, b, at: ep.DistanceJoint(a, b, at, hertz=2, limits=(0.1, 2)),
    "weld": lambda a, b, at: ep.WeldJoint(a, b, at),
    "soft weld": lambda a, b, at: ep.WeldJoint(a, b, at, hertz=3, angular_hertz=2),
    "motor": lambda a, b, at: ep.MotorJoint(a, b, max_force=30),
    "pin": lambda a, b, at: ep.PinJoint(b, at),
    "pulley": lambda a, b, at: ep.PulleyJoint(a, b, at + UP, at + UP * 2, ratio=2),
    "friction": lambda a, b, at: ep.FrictionJoint(a, b, at, max_force=5, max_torque=1),
    "ratchet": lambda a, b, at: ep.AngleJoint(a, b, ratio=2, ratchet=0.1),
}
UP = ep.Vec2(0, 9)
every_kind = pytest.mark.parametrize("kind", MAKERS)


def machine(bench, kind, at=(0, 0)):
    """A swinging arm, and a body that hangs on it by the joint under test."""
    at = ep.Vec2(*at)
    arm = bench.body(at + ep.Vec2(1, 0), 0.3)
    end = bench.body(at + ep.Vec2(2.5, 0.5), -1, angular_velocity=1)
    bench.join(ep.RevoluteJoint(bench.frame, arm, at))
    return bench.join(MAKERS[kind](arm, end, at + ep.Vec2(2, 0)))


def pose(joint):
    return joint.b[Transform].pose


class Log:
    def __init__(self):
        self.lines = []

    @ep.hookimpl
    def joint_broken(self, entity):
        self.lines.append(("broken", entity, entity[ep.RevoluteJoint].reaction_force.length))

    @ep.hookimpl
    def joint_destroyed(self, entity):
        self.lines.append(("destroyed", entity, entity[ep.RevoluteJoint].b))

    @ep.hookimpl
    def body_destroyed(self, entity):
        self.lines.append(("body", entity))


@every_kind
def test_path_does_not_depend_on_the_joints_that_share_its_lanes(make_bench, kind):
    alone, crowded = make_bench(), make_bench()
    for other in MAKERS:
        machine(crowded, other, (50, 0)).b[RigidBody].angular_velocity = 100
    joints = machine(alone, kind), machine(crowded, kind)
    alone.step(90)
    crowded.step(90)
    assert pose(joints[0]) == pose(joints[1])
    assert joints[0].reaction_force == joints[1].reaction_force
    check_tables(crowded.world._engine.binding)


@every_kind
def test_works_alike_far_from_the_origin_and_across_a_shift(make_bench, kind):
    near, far = make_bench(), make_bench()
    far.frame[Transform].position = (1e7, -1e7)
    joints = machine(near, kind), machine(far, kind, (1e7, -1e7))
    near.step(60)
    far.step(30)
    far.world.shift((-1e7, 1e7))
    far.step(30)
    assert pose(joints[1]) == approx(pose(joints[0]), abs=1e-3)


@every_kind
def test_snapshot_brings_back_a_joint_that_was_edited_and_lost(earth, kind):
    joint = machine(earth, kind)
    world = earth.world
    world.step(20)
    snapshot = world.snapshot()
    world.step(30)
    expected = world.state_hash()
    joint.local_anchor_b = (1, 1)
    world.shift((3, 3))
    joint.b.despawn()
    world.step()
    world.restore(snapshot)
    world.step(30)
    assert world.state_hash() == expected
    assert len(world.joints()) == 2


def test_hinge_far_from_the_centre_of_a_static_body_is_precise(earth):
    bob = earth.body((1e5 + 1, 0))
    joint = earth.join(ep.RevoluteJoint(earth.frame, bob, (1e5, 0)))
    assert max(earth.watch(lambda: (joint.anchor_a - joint.anchor_b).length, 60)) < 5e-4


def test_anchor_stays_when_the_centre_of_mass_moves(earth):
    sign = earth.body((0, 0), angular_damping=5, linear_damping=5)
    joint = earth.join(ep.RevoluteJoint(earth.frame, sign, (0, 1)))
    sign[RigidBody].center_of_mass = (1, 0)
    earth.step(600)
    assert tuple(joint.anchor_b) == approx((0, 1), abs=1e-3)
    assert joint.angle == approx(-math.pi / 4, abs=1e-3)


def test_hub_with_more_joints_than_colours_carries_them_all(earth):
    hub = earth.body((0, 0), mass=100)
    top = earth.join(ep.DistanceJoint(earth.frame, hub, (0, 1)))
    rods = [earth.join(ep.DistanceJoint(hub, earth.body((0, -1)))) for _ in range(100)]
    earth.step(60)
    assert top.reaction_force.y == approx(2000, rel=1e-3)
    assert [rod.reaction_force.y for rod in rods] == approx([10] * 100, rel=1e-3)
    assert earth.world.joints(hub) == [top, *rods] == earth.world.joints()


def test_joined_bodies_collide_only_when_asked(space):
    world = space.world
    a, b = (world.spawn(Transform((x, 0)), RigidBody(), ep.Collider(ep.Box(1, 1))) for x in (0, 1))
    world.step()
    assert world.contacts(a)
    joint = space.join(ep.DistanceJoint(a, b))
    for collide in (False, True, False):
        joint.collide = collide
        world.step()
        assert bool(world.contacts(a)) == collide
    joint.entity.despawn()
    world.step()
    assert world.contacts(a)


class TestEnding:
    def test_breaks_just_above_its_force(self, make_bench):
        log = Log()
        bench = make_bench(plugins=[log])
        weight = bench.body((0, -1), mass=2)
        entity = bench.world.spawn(ep.RevoluteJoint(bench.frame, weight, (0, 0), break_force=21))
        bench.step(60)
        assert not log.lines
        weight[RigidBody].apply_force((0, -2))
        bench.step(31)
        assert log.lines == [("broken", entity, approx(22, rel=0.01))]
        assert not entity.alive
        assert weight[RigidBody].velocity.y == approx(-5, rel=1e-2)

    @pytest.mark.parametrize(("strength", "holds"), [(19, False), (21, True)])
    def test_breaks_above_its_torque(self, earth, strength, holds):
        shelf = earth.body((2, 0))
        entity = earth.world.spawn(ep.WeldJoint(earth.frame, shelf, (0, 0), break_torque=strength))
        earth.step(30)
        assert entity.alive == holds

    def test_a_blow_counts_whichever_sub_step_takes_it(self, space):
        ball = space.body((1, 0), velocity=(3, 0))
        joint = space.join(ep.DistanceJoint(space.frame, ball, break_force=170))
        space.step()
        assert not space.world.joints()
        assert joint.reaction_force.x == approx(-3 * 60, rel=1e-3)

    @pytest.mark.parametrize("how", ["despawn", "esper", "transform", "listener"])
    def test_goes_with_its_body(self, make_bench, how):
        log = Log()
        bench = make_bench(plugins=[log])
        world, middle, last = bench.world, bench.body((0, -1)), bench.body((0, -2))
        upper = world.spawn(ep.RevoluteJoint(bench.frame, middle, (0, 0)))
        lower = world.spawn(ep.RevoluteJoint(middle, last, (0, -1)))
        world.step()
        if how == "esper":
            with world:
                esper.delete_entity(middle)
        elif how == "listener":
            world.add_system(lambda world, dt: middle.despawn(), after="solver")
        else:
            middle.despawn() if how == "despawn" else middle.remove(Transform)
        world.step(2)
        ends = [("destroyed", upper, middle), ("destroyed", lower, last), ("body", middle)]
        assert log.lines == ends
        assert (upper.alive, lower.alive, world.stats.joints) == (False, False, 0)
        assert last[RigidBody].velocity.y < -0.1
        check_tables(world._engine.binding)

    def test_removing_it_yourself_is_no_event_and_it_can_be_spawned_again(self, make_bench):
        log = Log()
        bench = make_bench(plugins=[log])
        joint = bench.join(ep.RevoluteJoint(bench.frame, bench.body((0, -1)), (0, 0)))
        joint.entity.despawn()
        bench.step(10)
        bench.join(joint)
        bench.step(30)
        assert not log.lines
        assert pose(joint) == approx((0, -1, 0), abs=1e-3)

    def test_on_a_body_s_entity_it_goes_alone(self, earth):
        weight = earth.body((0, -1))
        weight.add(ep.DistanceJoint(earth.frame, weight, break_force=1))
        earth.step()
        assert weight.alive
        assert ep.DistanceJoint not in weight
        weight.add(ep.PinJoint(weight, (0, 0)))
        weight.despawn()
        assert earth.world.entities == [earth.frame]
        check_tables(earth.world._engine.binding)

    def test_an_observer_may_despawn_the_body_again(self, earth):
        joint = machine(earth, "weld")
        earth.world.observe(ep.WeldJoint, removed=lambda entity, weld: weld.b.despawn())
        joint.b.despawn()
        earth.world.clear()
        assert earth.world.stats.joints == earth.world.stats.bodies == 0

    def test_rests_while_a_body_is_disabled(self, earth):
        upper, lower = earth.body((0, 0)), earth.body((0, -1))
        earth.join(ep.PinJoint(upper, (0, 0), hertz=30))
        joint = earth.join(ep.DistanceJoint(upper, lower))
        earth.step(10)
        upper[RigidBody].enabled = False
        earth.step(10)
        assert (joint.distance > 1.1, joint.reaction_force) == (True, (0, 0))
        upper[RigidBody].enabled = True
        earth.step(60)
        assert joint.distance == approx(1, abs=1e-3)


class TestSleep:
    @pytest.fixture
    def joint(self, earth):
        earth.world.settings.sleep = True
        upper, lower = earth.body((0, -1)), earth.body((0, -2))
        earth.join(ep.RevoluteJoint(earth.frame, upper, (0, 0)))
        joint = earth.join(ep.RevoluteJoint(upper, lower, (0, -1.5), limits=(-1, 1)))
        earth.step(60)
        assert joint.a[RigidBody].asleep
        return joint

    def test_joined_bodies_wake_together(self, joint):
        joint.b[RigidBody].apply_impulse((1, 0))
        assert not joint.a[RigidBody].asleep

    def test_only_a_real_edit_wakes(self, joint):
        joint.limits, joint.motor_speed, joint.collide = [-1, 1], None, False
        assert joint.a[RigidBody].asleep
        assert joint.reaction_force.y == approx(10, rel=1e-3)
        joint.hertz = 1
        assert not joint.a[RigidBody].asleep

    def test_moving_the_static_end_wakes(self, earth, joint):
        earth.frame[Transform].position = (0, 1)
        earth.step(30)
        assert pose(joint) == approx((0, -1, 0), abs=1e-2)

    def test_removal_wakes_unless_told_not_to(self, earth, joint):
        joint.b.despawn(wake=False)
        assert joint.a[RigidBody].asleep
        earth.frame.despawn()
        assert not joint.a[RigidBody].asleep

    def test_slow_motor_keeps_turning_and_sleeps_at_its_limit(self, earth, joint):
        joint.motor_speed, joint.limits = 0.01, (0, 0.05)
        joint.a[RigidBody].linear_damping = 5
        earth.step(240)
        assert joint.angle == approx(0.04, rel=0.02)
        earth.step(240)
        assert joint.b[RigidBody].asleep

    def test_joining_bodies_spawned_asleep_leaves_them_asleep(self, earth):
        earth.world.settings.sleep = True
        earth.step()
        sign = earth.body((1, 0), asleep=True)
        earth.join(ep.RevoluteJoint(earth.frame, sign, (0, 0)))
        earth.step(5)
        assert sign[Transform].pose == (1, 0, 0)


class TestErrors:
    @pytest.mark.parametrize("kind", [kind for kind in MAKERS if kind != "pin"])
    def test_bad_ends(self, make_bench, kind):
        bench, other = make_bench(), make_bench()
        body, gone = bench.body((0, 0)), bench.body((1, 0))
        gone.despawn()
        for end, message in [
            (body, "to itself"),
            (gone, "despawned"),
            (other.frame, "different worlds"),
            (bench.world.spawn("idea"), "no Transform"),
            (body[RigidBody], "joins entities"),
        ]:
            with pytest.raises(ep.EcsphysError, match=message):
                MAKERS[kind](body, end, UP)

    def test_ends_are_checked_again_at_spawning(self, make_bench):
        bench, other = make_bench(), make_bench()
        joint = ep.WeldJoint(bench.frame, bench.body((0, 0)))
        with pytest.raises(ep.EcsphysError, match="another world"):
            other.world.spawn(joint)
        bench.join(joint)
        with pytest.raises(ep.EcsphysError, match="give each entity its own"):
            bench.join(joint)
        spare = copy.copy(joint)
        joint.b.despawn()
        with pytest.raises(ep.EcsphysError, match="despawned"):
            bench.join(spare)
        assert (len(bench.world.entities), len(other.world.entities)) == (1, 1)

    @pytest.mark.parametrize(
        ("kind", "name", "value", "message"),
        [
            ("revolute", "limits", (1, -1), "reversed"),
            ("revolute", "limits", 3, r"\(low, high\)"),
            ("revolute", "limits", (math.nan, 1), "finite"),
            ("revolute", "motor_speed", math.inf, "finite"),
            ("revolute", "max_motor_torque", -1, "negative"),
            ("revolute", "break_force", None, "math.inf"),
            ("wheel", "hertz", "stiff", "number"),
            ("prismatic", "local_axis", (0, 0), "direction"),
            ("rod", "length", 0, "RevoluteJoint"),
            ("pin", "target", (1, 2, 3), "two numbers"),
            ("pin", "hertz", 0, "positive"),
            ("pulley", "ratio", -1, "positive"),
            ("ratchet", "limits", (0, 1), "not both"),
        ],
    )
    def test_bad_edit_changes_nothing(self, earth, kind, name, value, message):
        joint = machine(earth, kind)
        before = getattr(joint, name)
        with pytest.raises(ep.EcsphysError, match=message):
            setattr(joint, name, value)
        assert getattr(joint, name) == before

    def test_bad_arguments(self, earth):
        a, b = earth.frame, earth.body((0, 0))
        with pytest.raises(ValueError, match="reversed"):
            ep.PrismaticJoint(a, b, (0, 0), (1, 0), limits=(2, 1))
        with pytest.raises(ValueError, match="apart"):
            ep.DistanceJoint(a, b)
        with pytest.raises(TypeError, match="only a base"):
            ep.Joint(a, b, None, None)


def test_debug_view_draws_centres_and_anchors(space):
    a, b = space.body((1, 0), 1), space.body((5, 0), 2)
    space.join(ep.DistanceJoint(a, b, (2, 1), (4, 1)))
    space.join(ep.PinJoint(b, (5, 1), target=(7, 7)))
    expected = [[(1, 0), (2, 1), (4, 1), (5, 0)], [(7, 7), (7, 7), (5, 1), (5, 0)]]
    np.testing.assert_allclose(space.world.debug_view().joint_lines, expected, atol=1e-12)
