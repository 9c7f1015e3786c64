import math

import pytest
from pytest import approx

import ecsphys as ep
from ecsphys import Collider, RigidBody, Transform


@pytest.fixture
def space():
    return ep.World((0, 0))


@pytest.fixture
def earth():
    world = ep.World((0, -10))
    world.spawn(Transform((0, -1)), Collider(ep.Box(200, 2)), "ground")
    return world


def crate(world, position=(0, 0), *arguments, **keywords):
    """2 by 1 m: it weighs 2 kg, and its inertia is 5/6."""
    body = RigidBody(*arguments, **keywords)
    world.spawn(Transform(position), body, Collider(ep.Box(2, 1)))
    return body


def motion(body):
    return (*body.velocity, body.angular_velocity)


def pose(body):
    return body.entity[Transform].pose


class TestForces:
    def test_accumulate_for_one_step_and_can_be_read_after_it(self, space):
        body = crate(space)
        body.apply_force((60, 0))
        body.apply_force((0, 120), (1, 0))
        body.apply_torque(-20)
        assert (body.force, body.torque) == ((60, 120), 100)
        space.step()
        assert (body.force, body.last_force, body.last_torque) == ((0, 0), (60, 120), 100)
        space.step()
        assert (body.last_force, body.last_torque) == ((0, 0), 0)
        assert motion(body) == approx((0.5, 1, 2))

    @pytest.mark.parametrize("duration", [0, 0.004, 0.5, 0.71])
    def test_lasting_force_gives_its_exact_impulse(self, space, duration):
        body = crate(space, can_sleep=False)
        body.apply_force((4, 0), duration=duration)
        body.apply_force((0, 2), duration=2 * duration)
        body.apply_torque(5, duration=duration)
        space.step(120)
        assert motion(body) == approx((2 * duration, 2 * duration, 6 * duration), rel=1e-5)

    def test_point_of_a_lasting_force_turns_with_the_body(self, space):
        body = crate(space, angular_damping=5)
        body.apply_force((0, 5), (1, 0), duration=99)
        space.step(600)
        assert pose(body)[2] == approx(math.pi / 2, abs=1e-3)

    def test_clearing_ends_only_that_body_s_forces(self, space):
        body, other = crate(space), crate(space, (0, 5))
        for each in (body, other):
            each.apply_force((2, 0), duration=1)
        space.step(30)
        body.apply_torque(9)
        body.clear_forces()
        space.step(60)
        assert (*motion(body), other.velocity.x) == approx((0.5, 0, 0, 1), rel=1e-5)

    def test_lasting_force_does_not_pass_to_the_next_body(self, space):
        gone = crate(space)
        gone.apply_force((9, 9), duration=1)
        gone.entity.despawn()
        heir = crate(space)
        space.step(5)
        assert motion(heir) == (0, 0, 0)

    @pytest.mark.parametrize("wake", [True, False])
    def test_lasting_force_keeps_a_body_awake_if_it_wakes(self, earth, wake):
        body = crate(earth, (0, 0.5))
        body.apply_force((1, 0), duration=9, wake=wake)
        earth.step()
        assert body.last_force == (1, 0)
        earth.step(90)
        assert body.asleep != wake

    def test_lasting_forces_and_moves_are_saved(self, space, tmp_path):
        crate(space).apply_force((1, 2), (1, 0), duration=1)
        crate(space, (9, 9), "kinematic").move_to((20, 9), 2, 1)
        space.step(20)
        space.save(tmp_path / "world")
        loaded = ep.World.load(tmp_path / "world")
        for world in (space, loaded):
            world.step(60)
        assert loaded.state_hash() == space.state_hash()

    def test_impulse_at_a_point_acts_at_once(self, space):
        body = crate(space, (5, 5))
        body.apply_impulse((0, 5), (6, 5))
        body.apply_angular_impulse(-2.5)
        assert motion(body) == approx((0, 2.5, 3))
        assert tuple(body.velocity_at((6, 5))) == approx((0, 5.5))

    @pytest.mark.parametrize("kind", ["static", "kinematic"])
    def test_other_kinds_ignore_them(self, earth, kind):
        body = crate(earth, (0, 5), kind)
        body.apply_force((9, 9), duration=1)
        body.apply_impulse((9, 9), (3, 3))
        earth.step(5)
        assert pose(body) == (0, 5, 0)

    def test_bad_calls(self, space):
        with pytest.raises(ep.EcsphysError, match="Spawn"):
            RigidBody().apply_force((1, 0), duration=1)
        with pytest.raises(ep.EcsphysError, match="duration"):
            crate(space).apply_torque(1, duration=-1)
        with pytest.raises(ep.EcsphysError, match="finite"):
            crate(space).apply_force((math.nan, 0))


class TestOptions:
    def test_gravity_scale(self, earth):
        body = crate(earth, (0, 50), gravity_scale=-0.5)
        earth.step(60)
        assert body.velocity.y == approx(5, rel=1e-5)

    def test_damping_decays_at_its_rate(self, space):
        body = crate(space, velocity=(8, 0), angular_velocity=8)
        body.linear_damping, body.angular_damping = 1, 2
        space.step(60)
        assert motion(body) == approx((8 / math.e, 0, 8 / math.e**2), rel=0.01)

    def test_overrides_and_their_undoing(self, space):
        body = crate(space, mass=8)
        assert (body.mass, body.inertia) == approx((8, 10 / 3))
        body.inertia, body.center_of_mass = 2, (1, 0)
        body.apply_impulse((0, 8), (0, 0))
        assert motion(body) == approx((0, 1, -4))
        assert (body.world_center, body.rotation_radius) == ((1, 0), approx(math.hypot(2, 0.5)))
        body.mass = body.inertia = body.center_of_mass = None
        assert (body.mass, body.inertia, *body.center_of_mass) == approx((2, 5 / 6, 0, 0))

    def test_turns_about_its_centre_of_mass(self, space):
        body = crate(space, center_of_mass=(1, 0), angular_velocity=math.pi)
        space.step(60)
        assert pose(body) == approx((2, 0, math.pi), abs=1e-5)

    def test_fixed_rotation_and_translation(self, earth):
        upright = crate(earth, (0, 50), fixed_rotation=True)
        pinned = crate(earth, (9, 50), fixed_translation=True)
        for body in (upright, pinned):
            body.apply_impulse((5, 0), body.world_center - (0, 1))
        earth.step(60)
        assert motion(upright) == approx((2.5, -10, 0), rel=1e-5)
        assert pose(pinned) == approx((9, 50, 6), rel=1e-5)

    def test_disabled_body_drops_its_load_and_comes_back(self, earth):
        base, top = crate(earth, (0, 0.5)), crate(earth, (0, 1.5))
        earth.step(60)
        base.enabled = False
        earth.step(60)
        assert pose(top)[1] == approx(0.5, abs=0.01)
        base.entity[Transform].position, base.enabled = (0, 3), True
        earth.step(90)
        assert pose(base)[1] == approx(1.5, abs=0.01)


class TestTransform:
    def test_conversions(self, space):
        place = space.spawn(Transform((1, 2), math.pi / 2))[Transform]
        assert (*place.to_world((3, 0)), *place.to_local((1, 5))) == approx((1, 5, 3, 0))
        turned = (*place.vector_to_world((3, 0)), *place.vector_to_local((0, 3)))
        assert turned == approx((0, 3, 3, 0))

    def test_previous_pose_and_a_teleport_that_does_not_smear(self, space):
        place = crate(space, velocity=(6, 0), angular_velocity=3).entity[Transform]
        space.step(2)
        assert place.previous == approx((0.1, 0, 0.05))
        place.position = (9, 9)
        assert place.previous == place.pose


class TestMoving:
    @pytest.mark.parametrize(("duration", "steps"), [(None, 1), (0, 1), (0.5, 30), (0.71, 43)])
    def test_arrives_exactly_and_stops(self, space, duration, steps):
        body = crate(space, (0.1, 0.2), "kinematic", center_of_mass=(0.3, 0))
        body.move_to((1.7, -0.3), 1.1, duration)
        space.step(steps - 1)
        assert pose(body) != approx((1.7, -0.3, 1.1))
        for _ in range(3):
            space.step()
            assert pose(body) == (1.7, -0.3, 1.1)
        assert (motion(body), body.asleep) == ((0, 0, 0), True)

    def test_moves_evenly_and_keeps_its_spin_without_an_angle(self, space):
        saw = crate(space, (0, 0), "kinematic", angular_velocity=2)
        saw.move_to((4, 0), duration=2)
        space.step(30)
        assert pose(saw) == approx((1, 0, 1))
        space.step(150)
        assert pose(saw) == approx((4, 0, 6))

    def test_pushes_what_is_in_its_way(self, earth):
        ram, box = crate(earth, (0, 0.6), "kinematic"), crate(earth, (3, 0.5))
        ram.move_to((3, 0.6), duration=6)
        earth.step(420)
        assert pose(box)[0] == approx(5, abs=0.04)

    def test_a_velocity_or_another_move_takes_over(self, space):
        first, second = crate(space, (0, 0), "kinematic"), crate(space, (0, 9), "kinematic")
        first.move_to((6, 0), duration=1)
        second.move_to((6, 9), 2, 1)
        space.step(30)
        first.velocity = (0, 1)
        second.move_to((0, 9), duration=0.5)
        space.step(60)
        assert (*pose(first), *pose(second)) == approx((3, 1, 0, 0, 9, 1))

    def test_target_follows_a_shift_and_a_change_of_step(self, space):
        body = crate(space, (0, 0), "kinematic")
        body.move_to((6, 0), duration=1)
        space.step(30)
        space.shift((0, 100))
        space.settings.dt = 0.1
        space.step(5)
        assert pose(body) == (6, 100, 0)

    def test_needs_a_kinematic_body(self, space):
        with pytest.raises(ep.EcsphysError, match="kinematic"):
            crate(space).move_to((1, 1))


class TestSleep:
    def test_a_body_that_cannot_sleep_keeps_only_its_island_awake(self, earth):
        base, apart = crate(earth, (0, 0.5)), crate(earth, (9, 0.5))
        top = crate(earth, (0, 1.5), can_sleep=False)
        earth.step(90)
        assert (base.asleep, apart.asleep) == (False, True)
        top.can_sleep = True
        earth.step(60)
        assert base.asleep

    def test_sleep_can_be_forced_and_ended(self, earth):
        body = crate(earth, (0, 50))
        body.asleep = True
        earth.step(10)
        assert pose(body) == (0, 50, 0)
        body.asleep = False
        earth.step(6)
        assert body.velocity.y == approx(-1)

    def test_a_stack_streams_in_and_out_without_waking(self, earth):
        earth.step()
        stack = [crate(earth, (0, 0.5 + level), asleep=True) for level in range(3)]
        earth.step(5)
        assert len(earth.contacts(stack[1].entity)) == 2
        stack[0].entity.despawn(wake=False)
        earth.step(5)
        assert (earth.stats.awake_bodies, pose(stack[2])) == (0, (0, 2.5, 0))
        stack[1].entity.despawn()
        earth.step(90)
        assert pose(stack[2])[1] == approx(0.5, abs=0.01)


def test_contacts_point_away_from_the_body(earth):
    base, top = crate(earth, (0, 0.5)), crate(earth, (0, 1.5))
    earth.step(20)
    below, above = earth.contacts(base.entity)
    assert ("ground" in below.b, above.b) == (True, top.entity)
    assert (*below.normal, *above.normal) == approx((0, -1, 0, 1), abs=1e-3)
    assert below.normal_impulse == approx(4 * 10 / 60, rel=0.01)


@pytest.mark.parametrize("events", [True, False])
def test_clearing_with_and_without_events(earth, events):
    ends = []
    earth.on_end()(lambda a, b, contact: ends.append(contact))
    crate(earth, (0, 0.5))
    earth.step()
    earth.clear(events=events)
    earth.step()
    assert (len(ends), earth.entities) == (int(events), [])


class TestSurfaces:
    def test_belt_wakes_and_carries_its_load(self, earth):
        body = crate(earth, (0, 0.5))
        earth.step(60)
        earth.entities[0][Collider].tangent_speed = 2
        earth.step(10)
        assert body.velocity.x == approx(0.6 * 10 / 6, rel=0.02)
        earth.step(50)
        assert body.velocity.x == approx(2, rel=1e-3)

    def test_rolling_resistance_slows_a_disc_evenly(self, earth):
        body = RigidBody(velocity=(3, 0), angular_velocity=-6)
        earth.spawn(Transform((0, 0.5)), body, Collider(ep.Circle(0.5), rolling_resistance=0.1))
        earth.step(120)
        assert body.velocity.x == approx(3 - 2 * 0.1 * 10 / 1.5, rel=0.01)

    @pytest.mark.parametrize(("speed", "rest"), [(5, 0.25), (6.2, 0.25), (9, 2.35)])
    def test_one_way_platform_holds_only_what_has_cleared_it(self, earth, speed, rest):
        earth.spawn(Transform((0, 2)), Collider(ep.Box(4, 0.2)), ep.OneWay())
        ball = earth.spawn(Transform((0, 0.25)), RigidBody(), Collider(ep.Circle(0.25)))
        ball[RigidBody].velocity = (0, speed)
        earth.step(180)
        assert ball[Transform].position.y == approx(rest, abs=0.01)

    @pytest.mark.parametrize(("start", "end"), [(-5, 295), (5, 0.35)])
    def test_one_way_platform_agrees_with_ccd(self, space, start, end):
        space.spawn(Transform(), Collider(ep.Box(4, 0.2)), ep.OneWay())
        body = RigidBody(velocity=(0, -60 * start))
        space.spawn(Transform((0, start)), body, Collider(ep.Circle(0.25)))
        space.step(60)
        assert pose(body)[1] == approx(end, abs=0.02)
