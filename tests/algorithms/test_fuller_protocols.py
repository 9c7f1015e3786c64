"""The fullest protocol of each slot, and wrappers of the built-ins through them."""

import copy
import warnings

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.algorithms import built_in
from ecsphys.algorithms.registry import SLOTS
from ecsphys.components.invariants import check_tables
from ecsphys.errors import EcsphysWarning, PluginError, StateError

SHAPES = [
    ep.Box(0.9, 0.7),
    ep.Circle(0.4),
    ep.RegularPolygon(5, 0.5),
    ep.Capsule((-0.2, 0), (0.2, 0), 0.25),
    ep.Ellipse(0.9, 0.6),
    ep.Box(0.8, 0.8, 0.1),
    ep.RegularPolygon(20, 0.4),
]


def using(slot, factory, **options):
    class Offer:
        @ep.hookimpl
        def register_algorithms(self, registry):
            registry.add(slot, "mine", factory)

    return ep.World((0, -10), plugins=[Offer()], **{slot: "mine"}, **options)


def wrapper(slot, name, methods=None, **own):
    """Passes some methods on to a built-in. One of its `own` is first given what it stands for."""
    inner = built_in(slot, name)

    def method(name):
        sound = getattr(inner, name)
        return lambda self, *given: own[name](sound, *given) if name in own else sound(*given)

    return type("Wrapper", (), {name: method(name) for name in methods or SLOTS[slot][1:]})


def spawn(world, position, shape=SHAPES[0], **options):
    return world.spawn(ep.Transform(position), ep.RigidBody(**options), ep.Collider(shape))


def run_yard(world):
    """A heap on a chain, with a rope under a heavy load, a motor, a lift and a despawn."""
    ground = world.spawn(ep.Collider(ep.Chain([(6, 9), (5, 0), (0, -0.5), (-5, 0), (-6, 9)])))
    bodies = [
        spawn(world, (i % 7 - 3 + 0.1 * (i // 7), 1 + i // 7), SHAPES[i % 7]) for i in range(42)
    ]
    held = ground
    for link in range(5):
        body = spawn(world, (20.5 + link, 9), mass=200 if link == 4 else None)
        world.spawn(ep.RevoluteJoint(held, held := body, (20 + link, 9)))
    wheel = spawn(world, (-20, 0), SHAPES[1])
    world.spawn(ep.RevoluteJoint(ground, wheel, (-20, 0), motor_speed=0.02, max_motor_torque=5))
    spawn(world, (40, 0), kind="kinematic", velocity=(0, 1))
    spawn(world, (40, 0.8))
    world.step(70)
    bodies[3].despawn()
    world.step(50)
    check_tables(world._engine.binding)
    return world.state_hash()


@pytest.mark.parametrize("slot", SLOTS)
def test_each_built_in_has_its_slots_fullest_protocol_and_can_be_copied(slot):
    for name in ep.World().algorithms(slot):
        assert callable(getattr(copy.deepcopy(built_in(slot, name)), SLOTS[slot].fuller))


@pytest.mark.parametrize(
    ("slot", "name", "methods"),
    [
        *(("narrowphase", n, methods) for n in ("sat", "gjk") for methods in (None, ["collide"])),
        ("broadphase", "tree", None),
        ("solver", "soft", None),
    ],
)
def test_a_wrapper_that_passes_everything_on_gives_the_built_ins_results(slot, name, methods):
    plain = ep.World((0, -10), **{slot: name})
    assert run_yard(using(slot, wrapper(slot, name, methods))) == run_yard(plain)


def test_a_wrapped_narrowphases_own_answers_still_count():
    def blind(sound, pairs):
        depths, normals = sound(pairs)
        return 0 * depths, normals

    world = using(
        "narrowphase",
        wrapper("narrowphase", "sat", collide_batch=blind),
        settings=ep.Settings(ccd="off"),
    )
    world.spawn(ep.Collider(ep.Box(9, 2)))
    buried = spawn(world, (0, 0.8))
    world.step(30)
    assert buried[ep.Transform].position.y == pytest.approx(0.8 - 1.25, abs=0.02)


def test_a_wrapper_that_only_forwards_the_fuller_method_is_not_bypassed_by_it():
    class Icy:
        def __getattr__(self, name):
            return getattr(built_in("mixer", "geometric"), name)

        def mix(self, a, b):
            return 0.0, 0.0

    world = using("mixer", Icy)
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(90, 2)))
    puck = spawn(world, (0, 0.35), velocity=(3, 0))
    world.step(60)
    assert puck[ep.RigidBody].velocity.x == pytest.approx(3, abs=1e-3)


def test_a_batch_mixer_is_told_which_fixtures_meet_and_its_values_are_used():
    def second_is_ice(sound, pairs):
        assert (pairs.entities[:, 0] == ground).all()
        return np.where(pairs.fixtures[:, 0] == 1, 0, 0.5), np.zeros(len(pairs.fixtures))

    world = using("mixer", wrapper("mixer", "geometric", mix_batch=second_is_ice))
    ground = world.spawn(ep.Collider(*(ep.Box(20, 2, offset=(x, -1)) for x in (0, 30))))
    pucks = [spawn(world, (x, 0.35), velocity=(3, 0))[ep.RigidBody] for x in (0, 30)]
    world.step(30)
    assert [each.velocity.x for each in pucks] == pytest.approx([0.5, 3], abs=0.02)


@pytest.mark.parametrize("sees", [True, False])
def test_a_batch_of_sweeps_stops_lopsided_bullets_or_lets_them_through(sees):
    sizes = []

    def ask(sound, sweeps):
        fractions, *rest = sound(sweeps)
        sizes.append(len(fractions))
        return np.where(sees, fractions, np.inf), *rest

    world = using("toi", wrapper("toi", "advancement", time_of_impact_batch=ask))
    world.spawn(ep.Transform((5, 0)), ep.Collider(ep.Box(0.1, 90)))
    for y, shape in enumerate([ep.Circle(0.2, offset=(1, 0))] * 3 + [ep.Ellipse(0.4, 0.2)]):
        spawn(world, (0, 2 * y), shape, velocity=(400, 0))
    world.step()
    centers = world.bodies.centers[:, 0]
    assert sizes == [3] and centers[3] == pytest.approx(4.75, abs=0.01)
    assert centers[:3] == pytest.approx(4.75 if sees else 1 + 400 / 60, abs=0.01)


def test_the_least_solver_protocol_warns_once_of_joints_and_gets_back_what_leaves_them():
    sizes = []

    def count(sound, bodies, *rest):
        sizes.append(len(bodies.velocities) - 1)
        return sound(bodies, *rest)

    world = using("solver", wrapper("solver", "soft", ["solve"], solve=count))
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(400, 2)))
    row = [spawn(world, (0.9 * x, 0.35)) for x in range(100)]
    world.step()
    world.spawn(ep.DistanceJoint(row[0], row[1], collide=True))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        world.step(3)
        row[-1][ep.RigidBody].velocity = 5, 0
        world.step(3)
    assert [each.category for each in caught] == [EcsphysWarning]
    assert "solve_all" in str(caught[0].message) and (sizes[0], sizes[-1]) == (100, 1)


def hinged(solve_all):
    world = using("solver", wrapper("solver", "soft", solve_all=solve_all))
    bob = spawn(world, (2, 0), ep.Circle(0.1), mass=3)
    bob[ep.Transform].angle = 0.25
    hinge = ep.RevoluteJoint(world.spawn(ep.Transform()), bob, (0, 0), limits=(-1, 2))
    return world, bob, world.spawn(hinge)


def test_a_problem_has_poses_ids_and_rows_whose_jacobians_match_their_positions():
    def look(sound, problem, settings):
        joints = problem.joints
        assert problem.entities.tolist() == [0, bob] and problem.angles[1] == 0.25
        assert problem.centers[1].tolist() == [2, 0]
        assert problem.joint_entities.tolist() == [hinge] * 3
        assert (joints.low.tolist(), joints.paired.tolist()) == ([-1, 0, 0], [False, True, False])
        before, jacobians = joints.positions.copy(), joints.jacobians.copy()
        for column, motion in enumerate(1e-3 * np.eye(3)):
            problem.measure_joints([(0, 0), motion[:2]], [0, motion[2]])
            assert (joints.positions - before) / 1e-3 == pytest.approx(
                jacobians[:, 3 + column], abs=0.01
            )
        kept.append(problem)
        return sound(problem, settings)

    kept, (world, bob, hinge) = [], hinged(look)
    world.step()
    with pytest.raises(StateError, match="step is over"):
        kept[0].measure_joints(np.zeros((2, 2)), np.zeros(2))


@pytest.mark.parametrize("substeps", [4, 8])
def test_a_wrappers_edits_reach_the_built_in_solver_and_leave_the_world_as_it_was(substeps):
    def lighter(sound, problem, settings):
        problem.bodies.accelerations[:] /= 2
        problem.bodies.linear_damping[:] = 3
        return sound(problem, ep.Settings(substeps=substeps))

    world, bob, hinge = hinged(lighter)
    world.step(120)
    assert bob[ep.Transform].angle == pytest.approx(-0.75, abs=0.01)
    assert hinge[ep.RevoluteJoint].reaction_force == pytest.approx((0, 15), abs=0.3)
    assert (bob[ep.RigidBody].gravity_scale, bob[ep.RigidBody].linear_damping) == (1, 0)


@pytest.mark.parametrize("solver", ["xpbd", "sequential-impulses"])
@pytest.mark.parametrize(("strength", "breaks"), [(29, True), (32, False)])
def test_a_plugins_impulses_break_a_joint_or_let_it_sleep(solver, strength, breaks):
    world = ep.World((0, -10), plugins=[solver], solver=solver)
    bob = spawn(world, (0, -2), mass=3)
    world.spawn(ep.DistanceJoint(world.spawn(ep.Transform()), bob, break_force=strength))
    world.step(60)
    assert (world.stats.joints == 0, bob[ep.RigidBody].asleep) == (breaks, not breaks)


@pytest.mark.parametrize(
    ("solve_all", "message"),
    [
        (lambda sound, *given: sound(*given)[0], "Expected a pair"),
        (lambda sound, *given: (sound(*given)[0], np.zeros((1, 3))), "joint impulses must have"),
        (lambda sound, p, s: (p.bodies.velocities.fill(np.nan), sound(p, s))[1], "must be finite"),
        (lambda sound, p, s: p.joints.low.fill(0), "read-only"),
        (lambda sound, p, s: setattr(p, "bodies", None), "in place"),
    ],
)
def test_the_built_in_solver_stands_in_for_a_faulty_one(solve_all, message):
    world, bob, _ = hinged(solve_all)
    with pytest.raises((PluginError, ValueError, StateError), match=message):
        world.step()
    assert bob[ep.RigidBody].velocity.y == pytest.approx(-1 / 6, rel=0.01)
    check_tables(world._engine.binding)


def test_an_unusable_edit_of_contacts_leaves_nothing_behind():
    def spoil(sound, problem, settings):
        problem.contacts.normal_impulses[:] = np.nan
        return sound(problem, settings)

    world = using("solver", wrapper("solver", "soft", solve_all=spoil))
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(9, 2)))
    crate = spawn(world, (0, 0.35))
    with pytest.raises(ValueError, match="normal_impulses must be finite"):
        world.step()
    assert crate[ep.Transform].position == pytest.approx((0, 0.35), abs=2e-3)


def test_a_solver_may_despawn_a_joint_in_the_middle_of_its_step():
    def despawn(sound, problem, settings):
        for entity in problem.joint_entities[:1].tolist():
            world.entity(entity).despawn()
        problem.measure_joints(np.zeros((2, 2)), np.zeros(2))
        return sound(problem, settings)

    world, bob, _ = hinged(despawn)
    world.step(6)
    assert bob[ep.RigidBody].velocity == pytest.approx((0, -1), abs=1e-5)
    check_tables(world._engine.binding)
