"""Each joint against its closed form."""

import math

import pytest
from pytest import approx

import ecsphys as ep
from ecsphys import RigidBody, Transform


def position(entity):
    return tuple(entity[Transform].position)


class TestRevolute:
    def test_compound_pendulum_has_its_period(self, earth):
        bob = earth.body((2 * math.sin(0.05), -2 * math.cos(0.05)), mass=3, inertia=5)
        earth.join(ep.RevoluteJoint(earth.frame, bob, (0, 0)))
        period = math.tau * math.sqrt((5 + 3 * 2**2) / (3 * 10 * 2))
        assert earth.period(lambda: position(bob)[0], 600) == approx(period, rel=1e-3)

    def test_reaction_is_weight_and_centripetal_force(self, earth):
        bob = earth.body((0, -2), mass=3, velocity=(4, 0), angular_velocity=2)
        joint = earth.join(ep.RevoluteJoint(earth.frame, bob, (0, 0)))
        earth.step(3)
        assert joint.reaction_force.length == approx(3 * 10 + 3 * 4**2 / 2, rel=0.02)
        assert joint.reaction_torque == approx(0, abs=1e-4)

    def test_motor_holds_its_speed_and_gives_the_torque_of_the_load(self, earth):
        arm = earth.body((2, 0))
        joint = earth.join(ep.RevoluteJoint(earth.frame, arm, (0, 0), motor_speed=0.5))
        earth.step(120)
        assert (joint.speed, joint.angle) == approx((0.5, 1.0), rel=1e-3)
        assert joint.motor_torque == approx(20 * math.cos(1), rel=0.01)

    def test_motor_stalls_at_its_torque(self, earth):
        arm = earth.body((0, -2), angular_damping=10, linear_damping=3)
        joint = ep.RevoluteJoint(earth.frame, arm, (0, 0), motor_speed=1, max_motor_torque=10)
        earth.join(joint)
        earth.step(600)
        assert joint.angle == approx(math.asin(10 / 20), abs=1e-3)
        assert joint.motor_torque == approx(10)

    def test_limit_carries_the_load(self, earth):
        joint = earth.join(ep.RevoluteJoint(earth.frame, earth.body((2, 0)), (0, 0)))
        joint.limits = (-0.5, math.inf)
        assert min(earth.watch(lambda: joint.angle, 120)) > -0.502
        assert joint.angle == approx(-0.5, abs=1e-3)
        assert joint.reaction_torque == approx(20 * math.cos(0.5), rel=1e-2)
        assert tuple(joint.reaction_force) == approx((0, 10), abs=0.02)

    def test_unlimited_motor_does_not_force_a_limit(self, space):
        wheel = space.body((1, 0))
        joint = space.join(ep.RevoluteJoint(space.frame, wheel, (0, 0), motor_speed=9))
        joint.limits = (-1, 1)
        space.step(300)
        assert joint.angle == approx(1, abs=1e-4)

    def test_spring_has_its_frequency_about_the_hinge(self, space):
        arm = space.body((2, 0))
        joint = space.join(ep.RevoluteJoint(space.frame, arm, (0, 0), hertz=1.5, target_angle=0.2))
        assert space.period(lambda: joint.angle - 0.2) == approx(1 / 1.5, rel=5e-3)

    @pytest.mark.parametrize("degrees", [270, -270, 1000])
    def test_angles_do_not_wrap(self, space, degrees):
        goal = math.radians(degrees)
        wheels = [space.body((0, 0), angle=3) for _ in range(3)]
        limits = (-abs(goal), abs(goal))
        joints = [
            ep.RevoluteJoint(space.frame, wheels[0], (0, 0), limits=limits, motor_speed=goal),
            ep.RevoluteJoint(
                space.frame, wheels[1], (0, 0), hertz=2, damping_ratio=1, target_angle=goal
            ),
            ep.MotorJoint(space.frame, wheels[2], target_angle=goal, hertz=2),
        ]
        for joint in joints:
            space.join(joint)
        space.step(180)
        assert [joint.angle for joint in joints] == approx([goal] * 3, abs=1e-3)
        assert [wheel[Transform].angle for wheel in wheels] == approx([3 + goal] * 3, abs=1e-3)

    def test_free_pair_keeps_both_momenta_under_its_motor(self, space):
        a, b = space.body((-1, 0), mass=2, inertia=0.5), space.body((1, 0), inertia=0.3)
        space.join(ep.RevoluteJoint(a, b, (0, 0), motor_speed=2, max_motor_torque=3))
        space.step(120)
        bodies = [a[RigidBody], b[RigidBody]]
        linear = sum((body.velocity * body.mass for body in bodies), ep.Vec2(0, 0))
        angular = sum(
            body.inertia * body.angular_velocity
            + body.mass * body.world_center.cross(body.velocity)
            for body in bodies
        )
        assert b[RigidBody].angular_velocity - a[RigidBody].angular_velocity == approx(2, rel=0.01)
        assert (*linear, angular) == approx((0, 0, 0), abs=5e-3)

    @pytest.mark.parametrize("spin", [10, 100, 190])
    def test_anchor_follows_a_fast_carrier(self, space, spin):
        # Stiff enough that what is left is the error in following a turn of up to 3 radians.
        space.world.settings.substeps, space.world.settings.joint_hertz = 128, 2000
        carrier = space.body((0, 0), kind="kinematic", angular_velocity=spin)
        wheel = space.body((0, 0.1), angular_velocity=0)
        joint = space.join(ep.RevoluteJoint(carrier, wheel, (0, 0.1)))
        space.step(20)
        assert (joint.anchor_a - joint.anchor_b).length < 2e-4

    def test_hinge_on_a_body_that_only_turns_stays_finite(self, earth):
        wheel = earth.body((1, 0), fixed_translation=True, angular_velocity=1)
        joint = earth.join(ep.RevoluteJoint(earth.frame, wheel, (0, 0), motor_speed=1))
        joint.max_motor_torque = 1
        earth.step(60)
        assert joint.angle == approx(0, abs=1e-2)


class TestPrismatic:
    def test_slides_down_an_incline_without_turning(self, earth):
        axis = ep.Vec2(1, 0).rotated(-0.5)
        block = earth.body((0, 0.5), mass=2)
        joint = earth.join(ep.PrismaticJoint(earth.frame, block, (1, 0), axis * 7))
        earth.step(60)
        assert joint.speed == approx(10 * math.sin(0.5), rel=1e-3)
        assert joint.translation == approx(5 * math.sin(0.5), rel=1e-2)
        assert block[Transform].angle == approx(0, abs=1e-3)
        assert joint.reaction_force.dot(axis.perpendicular()) == approx(20 * math.cos(0.5), 1e-3)

    @pytest.mark.parametrize(("force", "speed"), [(25, 1), (19, -0.5)])
    def test_motor_lifts_only_what_it_can(self, earth, force, speed):
        joint = ep.PrismaticJoint(earth.frame, earth.body((0, 0), mass=2), (0, 0), (0, 1))
        joint.motor_speed, joint.max_motor_force = 1, force
        earth.join(joint)
        earth.step(60)
        assert (joint.speed, joint.motor_force) == approx((speed, min(force, 20)), rel=1e-3)

    def test_limit_holds_an_overhanging_load(self, earth):
        block = earth.body((3, 0), mass=2, inertia=0.1)
        joint = earth.join(ep.PrismaticJoint(earth.frame, block, (0, 0), (0, 1), limits=(-1, 2)))
        earth.step(120)
        assert joint.translation == approx(-1, abs=1e-3)
        assert (*joint.reaction_force, joint.reaction_torque) == approx((0, 20, 60), abs=0.1)

    def test_spring_has_its_frequency(self, space):
        joint = ep.PrismaticJoint(space.frame, space.body((0, 1)), (0, 0), (1, 0), hertz=2)
        space.join(joint).target_translation = 1
        assert space.period(lambda: joint.translation - 1) == approx(0.5, rel=2e-3)

    def test_bead_flies_out_along_a_turning_rod(self, space):
        rod = space.body((0, 0), kind="kinematic", angular_velocity=2)
        bead = space.body((1, 0), velocity=(0, 2), angular_velocity=2)
        joint = space.join(ep.PrismaticJoint(rod, bead, (1, 0), (1, 0)))
        space.step(60)
        assert 1 + joint.translation == approx(math.cosh(2), rel=1e-2)
        assert tuple(joint.axis) == approx((math.cos(2), math.sin(2)))


class TestWheel:
    def test_suspension_sags_and_swings_by_its_frequency(self, earth):
        wheel = earth.body((0, 0), mass=5, angular_velocity=3)
        joint = earth.join(ep.WheelJoint(earth.frame, wheel, (0, 0), hertz=2, damping_ratio=0))
        sag = 10 / (2 * math.tau) ** 2
        assert earth.period(lambda: joint.translation + sag) == approx(0.5, rel=2e-3)
        joint.damping_ratio = 1
        earth.step(120)
        assert (joint.translation, joint.speed) == approx((-sag, 3), rel=1e-3)
        joint.limits = (-0.02, 0.02)
        earth.step(60)
        assert joint.translation == approx(-0.02, abs=5e-4)

    def test_motor_accelerates_at_its_torque(self, space):
        wheel = space.body((0, 0), inertia=2)
        joint = ep.WheelJoint(space.frame, wheel, (0, 0), motor_speed=-50, max_motor_torque=6)
        space.join(joint)
        space.step(60)
        assert (joint.speed, joint.motor_torque) == approx((-3, -6), rel=1e-4)

    def test_car_drives_at_the_rim_speed(self, earth):
        world = earth.world
        world.spawn(Transform((0, -1)), ep.Collider(ep.Box(200, 2)))
        car = world.spawn(Transform((0, 1)), RigidBody(), ep.Collider(ep.Box(3, 0.5)))
        for x in (-1, 1):
            wheel = world.spawn(Transform((x, 0.5)), RigidBody(), ep.Collider(ep.Circle(0.5)))
            world.spawn(ep.WheelJoint(car, wheel, (x, 0.5), motor_speed=-10, max_motor_torque=3))
        world.step(240)
        assert tuple(car[RigidBody].velocity) == approx((5, 0), abs=0.02)


class TestDistance:
    def test_rod_swings_like_a_simple_pendulum(self, earth):
        bob = earth.body((2 * math.sin(0.05), -2 * math.cos(0.05)))
        joint = earth.join(ep.DistanceJoint(earth.frame, bob))
        assert earth.period(lambda: position(bob)[0], 600) == approx(math.tau * 0.2**0.5, rel=1e-3)
        assert joint.distance == approx(2, abs=2e-4)

    def test_rod_pushes_too_and_follows_its_length(self, earth):
        joint = earth.join(ep.DistanceJoint(earth.frame, earth.body((0, 2), mass=4)))
        joint.length = 3
        earth.step(60)
        assert (joint.distance, *joint.reaction_force) == approx((3, 0, 40), abs=1e-2)

    def test_spring_between_free_bodies_decays_by_its_damping_ratio(self, space):
        a, b = space.body((0, 0), mass=3), space.body((3, 0))
        joint = space.join(ep.DistanceJoint(a, b, length=2, hertz=1, damping_ratio=0.1))
        peak = max(space.watch(lambda: joint.distance - 2, 90)[30:])
        assert peak == approx(math.exp(-math.tau * 0.1 / math.sqrt(1 - 0.1**2)), rel=0.01)

    @pytest.mark.parametrize("hertz", [5, 20, 60, 1000, 1e6])
    def test_undamped_springs_round_a_hub_never_gain_energy(self, space, hertz):
        hub = space.body((0, 0), velocity=(1, 0.5))
        for spoke in range(24):
            rim = ep.Vec2(2, 0).rotated(spoke * math.tau / 24)
            space.join(ep.DistanceJoint(space.frame, hub, rim, hertz=hertz))
        assert max(space.watch(lambda: hub[RigidBody].velocity.length, 300)[150:]) < 1.2

    def test_rope_lets_a_body_fall_until_it_is_taut(self, earth):
        lamp = earth.body((0, 1), mass=2)
        joint = earth.join(ep.DistanceJoint(earth.frame, lamp, limits=(0, 3)))
        earth.step(48)
        assert lamp[RigidBody].velocity.y == approx(-8, rel=1e-5)
        assert tuple(joint.reaction_force) == (0, 0)
        earth.step(60)
        assert (*position(lamp), joint.reaction_force.y) == approx((0, -3, 20), abs=2e-3)

    def test_winch_reels_in_at_its_speed(self, earth):
        joint = ep.DistanceJoint(earth.frame, earth.body((0, -5), mass=2), motor_speed=-1)
        earth.join(joint)
        earth.step(120)
        assert (joint.distance, joint.speed, joint.motor_force) == approx((3, -1, -20), rel=1e-3)


class TestWeld:
    def test_cantilever_carries_force_and_moment(self, earth):
        beam = earth.body((2, 0), mass=3, inertia=0.05)
        joint = earth.join(ep.WeldJoint(earth.frame, beam, (0, 0)))
        earth.step(60)
        assert position(beam) == approx((2, 0), abs=5e-4)
        assert (*joint.reaction_force, joint.reaction_torque) == approx((0, 30, 60), abs=0.02)

    def test_welded_pair_turns_as_one_body(self, space):
        a, b = space.body((-1, 0)), space.body((1, 0))
        space.join(ep.WeldJoint(a, b))
        a[RigidBody].apply_torque(8, duration=0.5)
        space.step(60)
        spins = (a[RigidBody].angular_velocity, b[RigidBody].angular_velocity)
        assert spins == approx((1, 1), rel=2e-3)

    def test_soft_welds_have_their_frequencies(self, space):
        bent = space.body((1, 0), velocity=(0, 0.2), angular_velocity=0.2)
        shaken = space.body((0, 0), velocity=(1, 0))
        bend = space.join(ep.WeldJoint(space.frame, bent, (0, 0), angular_hertz=2, damping_ratio=0))
        space.join(ep.WeldJoint(space.frame, shaken, hertz=3, damping_ratio=0))
        assert space.period(lambda: bend.angle) == approx(1 / 2, rel=5e-3)
        assert space.period(lambda: position(shaken)[0]) == approx(1 / 3, rel=5e-3)


class TestMotor:
    def test_reaches_a_pose_in_the_frame_of_a(self, space):
        base, hand = space.body((1, 1), math.pi / 2, kind="static"), space.body((0, 0))
        joint = space.join(ep.MotorJoint(base, hand))
        space.step(10)
        assert position(hand) == approx((0, 0), abs=1e-6)
        joint.target, joint.target_angle = (2, 0), 1
        space.step(60)
        assert hand[Transform].pose == approx((1, 3, 1), abs=1e-4)

    def test_uses_no_more_than_its_strength(self, space):
        hand = space.body((0, 0), mass=2, inertia=4)
        limits = {"max_force": 10, "max_torque": 2}
        space.join(ep.MotorJoint(space.frame, hand, target=(30, 40), target_angle=9, **limits))
        space.step(60)
        body = hand[RigidBody]
        assert (*body.velocity, body.angular_velocity) == approx((3, 4, 0.5), rel=1e-3)


class TestPin:
    def test_body_hangs_below_the_target_by_the_spring(self, earth):
        crate = earth.body((0, 0), mass=7, angular_damping=30)
        joint = earth.join(ep.PinJoint(crate, (0.5, 0), hertz=2))
        joint.target = (3, 4)
        earth.step(600)
        sag = 10 / (2 * math.tau) ** 2
        assert position(crate) == approx((3, 4 - sag - 0.5), abs=1e-3)
        assert (*joint.anchor_a, *joint.reaction_force) == approx((3, 4, 0, 70), abs=0.02)

    def test_pulls_no_harder_than_its_force(self, space):
        crate = space.body((0, 0), mass=2)
        space.join(ep.PinJoint(crate, (0, 0), target=(100, 0), max_force=6))
        space.step(60)
        assert tuple(crate[RigidBody].velocity) == approx((3, 0), rel=1e-4)


class TestPulley:
    @pytest.mark.parametrize("ratio", [1, 2])
    def test_atwood_machine(self, earth, ratio):
        a, b = earth.body((-1, 0), mass=3), earth.body((1, 0), mass=2)
        joint = earth.join(ep.PulleyJoint(a, b, (-1, 9), (1, 9), ratio=ratio))
        earth.step(60)
        rise = 10 * (3 * ratio - 2) / (3 * ratio**2 + 2)
        speeds = (a[RigidBody].velocity.y, b[RigidBody].velocity.y)
        assert speeds == approx((-ratio * rise, rise), rel=1e-3)
        assert joint.reaction_force.y == approx(2 * (10 + rise), rel=1e-3)
        assert joint.length_a + ratio * joint.length_b == approx(joint.length, abs=1e-3)

    @pytest.mark.parametrize(("slack", "speeds"), [(True, (2, 0)), (False, (1, -1))])
    def test_only_a_stiff_rope_pushes(self, space, slack, speeds):
        a, b = space.body((-1, 0), velocity=(0, 2)), space.body((1, 0))
        space.join(ep.PulleyJoint(a, b, (-1, 9), (1, 9), slack=slack))
        space.step(30)
        assert (a[RigidBody].velocity.y, b[RigidBody].velocity.y) == approx(speeds, abs=1e-4)


def test_friction_slows_evenly_in_any_direction_and_then_holds(space):
    puck = space.body((0, 0), mass=2, velocity=(3, 4), angular_velocity=-4)
    space.join(ep.FrictionJoint(space.frame, puck, max_force=5, max_torque=1))
    space.step(60)
    body = puck[RigidBody]
    assert (*body.velocity, body.angular_velocity) == approx((1.5, 2, -3), rel=1e-4)
    space.step(90)
    body.apply_force((4, 0), duration=1)
    space.step(60)
    assert position(puck) == approx((3, 4), abs=0.02)


class TestAngle:
    def test_gears_share_a_torque_by_their_ratio(self, space):
        large, small = space.body((0, 0), 2, inertia=3), space.body((5, 0), -1, inertia=1)
        joint = space.join(ep.AngleJoint(large, small, ratio=-3))
        large[RigidBody].apply_torque(24, duration=9)
        space.step(60)
        spins = (large[RigidBody].angular_velocity, small[RigidBody].angular_velocity)
        assert spins == approx((2, -6), rel=1e-3)
        assert (joint.angle, joint.reaction_torque) == approx((0, -6), abs=1e-2)

    def test_changing_gear_does_not_jerk(self, space):
        engine, wheel = space.body((0, 0), kind="kinematic", angular_velocity=6), space.body((1, 0))
        joint = space.join(ep.AngleJoint(engine, wheel, ratio=0.5))
        space.step(60)
        joint.ratio = 2
        space.step(60)
        assert wheel[Transform].angle == approx(3 + 12, abs=1e-3)

    def test_limits_give_play(self, space):
        a, b = space.body((0, 0)), space.body((1, 0), angular_velocity=2)
        joint = space.join(ep.AngleJoint(a, b, limits=(-1, 1)))
        space.step(24)
        assert a[RigidBody].angular_velocity == 0
        space.step(60)
        assert (joint.angle, a[RigidBody].angular_velocity) == approx((1, 1), abs=0.02)

    @pytest.mark.parametrize("sign", [1, -1])
    def test_ratchet_falls_back_to_the_last_tooth(self, space, sign):
        wheel = space.body((0, 0), angular_velocity=4 * sign)
        joint = space.join(ep.AngleJoint(space.frame, wheel, ratchet=0.75 * sign))
        wheel[RigidBody].apply_torque(-2 * sign, duration=99)
        assert max(space.watch(lambda: joint.angle * sign, 300)) == approx(4, abs=0.02)
        assert joint.angle == approx(3.75 * sign, abs=1e-3)
        joint.ratchet = 0.5 * sign
        space.step(120)
        assert joint.angle == approx(3.5 * sign, abs=1e-3)
