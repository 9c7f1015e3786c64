from random import Random

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.components.invariants import check_tables

STAGES = ["solver", "sleep", "ccd", "broadphase", "narrowphase"]


def yard(count=12, **options):
    world = ep.World(**options)
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)))
    for index in range(count):
        place = ep.Transform((0.7 * (index % 4), 0.6 + 1.1 * (index // 4)))
        world.spawn(place, ep.RigidBody(), ep.Collider(ep.Box(0.6, 1)))
    return world


def ball(world, position, velocity=(0, 0), **options):
    body = ep.RigidBody(velocity=velocity, **options)
    return world.spawn(ep.Transform(position), body, ep.Collider(ep.Circle(0.1)))


def nothing(world, dt, run):
    pass


def euler(world, dt, run):
    awake = world.bodies[~world.bodies.asleep & (world.bodies.islands >= 0)]
    awake.velocities += dt * (awake.forces * awake.inverse_masses[:, None] + world.gravity)
    awake.positions += dt * awake.velocities


@pytest.mark.parametrize("stage", STAGES)
def test_a_wrapper_that_runs_its_stage_changes_nothing_and_the_last_added_is_outermost(stage):
    plain, wrapped, log = yard(), yard(), []
    for name in "ab":
        wrapped.wrap_stage(stage, lambda w, dt, run, n=name: (log.append(n), run(), log.append(n)))
    for world in (plain, wrapped):
        ball(world, (9, 5), (0, -200))
        world.step(90)
    assert wrapped.state_hash() == plain.state_hash()
    assert "".join(log) == "baab" * (90 + stage.endswith("phase"))


def test_a_replaced_solver_integrates_and_its_motion_is_drawn_and_swept_and_may_sleep():
    world = yard(0, gravity=(0, 0))
    world.wrap_stage(ep.SolverSystem, euler)
    pushed, still, shot = ball(world, (0, 5)), ball(world, (3, 5)), ball(world, (6, 1), (0, -300))
    lift = ball(world, (9, 5), (0, 6), kind="kinematic")
    pushed[ep.RigidBody].apply_force((60 * pushed[ep.RigidBody].mass, 0))
    world.step()
    assert 0.05 < shot[ep.Transform].position.y < 0.15
    shot.despawn()
    world.step(59)
    assert pushed[ep.Transform].position == pytest.approx((1, 5), abs=1e-5)
    assert lift[ep.Transform].position == pytest.approx((9, 11))
    assert still[ep.RigidBody].asleep
    world.alpha = 0.5
    assert world.group([pushed]).interpolated_poses()[0, 0] == pytest.approx(1 - 1 / 120, abs=1e-5)


def test_a_replaced_sleep_stage_decides_who_sleeps():
    world = yard(4)

    def left_half_only(world, dt, run):
        world.bodies.asleep = (world.bodies.positions[:, 0] < 1) & (world.time > 1.5)

    world.wrap_stage("sleep", left_half_only)
    world.step(80)
    assert not world.bodies.asleep.any()
    world.step(20)
    assert world.bodies.asleep.tolist() == [True, True, False, False]


@pytest.mark.parametrize("stage", ["broadphase", "narrowphase", "ccd"])
def test_without_a_stage_of_detection_a_ball_passes_the_floor_until_it_is_back(stage):
    world = yard(0, settings=ep.Settings(ccd="static" if stage == "ccd" else "off"))
    speed, calls = (300 if stage == "ccd" else 1), []
    wrapper = world.wrap_stage(stage, lambda world, dt, run: calls.append(world.step_count))
    lost = ball(world, (0, 2), (0, -speed))
    world.step(90)
    assert lost[ep.Transform].position.y < -2 and len(calls) <= 91
    assert [each.entity for each in world.overlap_point(lost[ep.Transform].position)] == [lost]
    wrapper.cancel()
    caught = ball(world, (0, 2), (0, -speed))
    world.step(90)
    assert caught[ep.Transform].position.y == pytest.approx(0.1, abs=0.01)


@pytest.mark.filterwarnings("ignore:.*speed limit")
@pytest.mark.parametrize("seed", range(6))
def test_stages_left_out_at_random_among_edits_keep_the_tables_sound(seed):
    random, world = Random(seed), yard()

    def fickle(world, dt, run):
        if random.random() < 0.1:
            random.choice(world.bodies.entities).despawn()
            ball(world, (random.uniform(0, 2), 3), (0, -random.choice([1, 90])))
        if random.random() < 0.1:
            world.bodies.asleep = np.array([random.random() < 0.3 for _ in world.bodies])
        random.choice([lambda: None, run, run])()

    for stage in STAGES:
        world.wrap_stage(stage, fickle)
    for _ in range(80):
        world.step()
        check_tables(world._engine.binding)
    assert np.isfinite(world.bodies.poses).all()


def test_the_stage_stands_in_for_a_wrapper_that_raises_and_runs_only_once():
    plain, world, kept = yard(), yard(), []
    wrapper = world.wrap_stage("solver", lambda world, dt, run: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        world.step()
    wrapper.cancel()
    world.wrap_stage("solver", lambda world, dt, run: (kept.append(run), run(), run()))
    for call in (world.step, lambda: kept[0]()):
        with pytest.raises(ep.errors.StateError, match="once, before it returns"):
            call()
    plain.step(2)
    assert world.state_hash() == plain.state_hash()


def test_a_plugins_wrapper_leaves_with_it_and_mistakes_are_refused():
    class Freeze:
        @ep.hookimpl
        def plugin_added(self, world):
            world.wrap_stage("solver", nothing)

    world = ep.World(plugins=[freeze := Freeze()])
    falling = ball(world, (0, 0))
    world.step()
    assert falling[ep.RigidBody].velocity == (0, 0)
    world.plugins.remove(freeze)
    world.step(6)
    assert falling[ep.RigidBody].velocity.y == pytest.approx(0.1 * world.gravity.y)
    with pytest.raises(LookupError, match="solver"):
        world.wrap_stage("solvr", nothing)
    with pytest.raises(TypeError, match="run"):
        world.wrap_stage("solver", lambda world, dt: None)
