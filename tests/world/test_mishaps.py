"""Ordinary mistakes and extreme scenes leave a sound world."""

import math
import signal
import warnings

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.components.invariants import check_tables


def crate(world, x, y, size=1, **options):
    collider = ep.Collider(ep.Box(size, size))
    return world.spawn(ep.Transform((x, y)), ep.RigidBody(**options), collider)


def with_ground(x=0.0, y=0.0):
    world = ep.World()
    world.spawn(ep.Transform((x, y - 1)), ep.Collider(ep.Box(200, 2)))
    return world


def test_sizes_in_pixels_draw_one_warning_at_the_users_line():
    world = with_ground()
    with pytest.warns(ep.EcsphysWarning, match="metres, not pixels") as caught:
        for index in range(3):
            crate(world, 100 * index, 300, 32)
    assert [each.filename for each in caught] == [__file__]


def test_large_scenery_and_vehicles_draw_no_warning():
    world = with_ground()
    with warnings.catch_warnings(action="error"):
        world.spawn(ep.Collider(ep.Circle(500)))
        world.spawn(ep.RigidBody("kinematic"), ep.Collider(ep.Box(100, 100)))
        world.spawn(ep.RigidBody(), ep.Collider(ep.Box(60, 8)))
    assert world.count(ep.Collider) == 4


@pytest.mark.parametrize("joined", [False, True])
def test_a_body_that_blows_up_is_disabled_and_harms_no_other(joined):
    world, calm = with_ground(), with_ground()
    stack, twins = ([crate(each, 0, 0.5 + y) for y in range(3)] for each in (world, calm))
    far, far_twin = (crate(each, 50, 30) for each in (world, calm))
    wild = crate(world, 0, 3.5)
    if joined:
        world.spawn(ep.DistanceJoint(stack[-1], wild, collide=True, break_force=1e6))
    world.step(10)
    wild[ep.Collider].tangent_speed = wild[ep.Collider].friction = 1e15
    with pytest.warns(ep.EcsphysWarning, match=f"Entity {wild}> blew up") as caught:
        world.step(60)
    calm.step(70)
    check_tables(world._engine.binding)
    assert len(caught) == 1 and not wild[ep.RigidBody].enabled
    assert np.isfinite(wild[ep.Transform].pose).all()
    assert far[ep.Transform].pose == far_twin[ep.Transform].pose
    assert world.group(stack).poses == pytest.approx(calm.group(twins).poses, abs=0.005)


@pytest.mark.parametrize("shape", [ep.Circle(0.25), ep.Box(0.5, 0.5)], ids=repr)
def test_500_bodies_at_one_point_come_apart_calmly(shape):
    world = ep.World((0, 0))
    crowd = world.group(
        world.spawn(ep.RigidBody(linear_damping=0.5), ep.Collider(shape)) for _ in range(500)
    )
    fastest = 0.0
    for _ in range(600):
        world.step()
        fastest = max(fastest, np.hypot(*crowd.velocities.T).max())
    # Two overlapping bodies alone would part at `push_speed`.
    assert fastest < 3 * world.settings.push_speed
    gaps = np.linalg.norm(crowd.positions[:, None] - crowd.positions, axis=2) + np.eye(500)
    assert gaps.min() > 0.5 - 4 * world.settings.slop


def test_a_scene_1000_km_out_behaves_as_at_the_origin():
    def run(x, y):
        world = with_ground(x, y)
        things = [
            crate(world, x + column - row / 2, y + 5.5 - row)
            for row in range(6)
            for column in range(row + 1)
        ]
        post = world.spawn(ep.Transform((x + 20, y + 5)))
        things.append(crate(world, x + 22, y + 5))
        world.spawn(ep.RevoluteJoint(post, things[-1], (x + 20, y + 5)))
        ball = ep.Collider(ep.Circle(0.25), restitution=0.5)
        things.append(world.spawn(ep.Transform((x - 20, y + 4)), ep.RigidBody(), ball))
        things.append(crate(world, x + 40, y + 30, 0.25, velocity=(0, -300)))
        world.step(300)
        assert world.raycast((x, y + 20), (x, y)).entity is things[0]
        asleep = [thing[ep.RigidBody].asleep for thing in things]
        return world.group(things).poses - (x, y, 0), asleep

    (near, asleep), (far, asleep_far) = run(0, 0), run(1e6, -1e6)
    assert far == pytest.approx(near, abs=1e-4)
    assert asleep_far == asleep and any(asleep)


@pytest.mark.parametrize("stage", ["solver", "broadphase", "narrowphase"])
def test_ctrl_c_waits_for_the_end_of_the_step(stage):
    world, calm = with_ground(), with_ground()
    for each in (world, calm):
        crate(each, 0, 0.6), crate(each, 0.3, 1.7)

    def press(world, dt):
        if world.step_count == 10:
            signal.raise_signal(signal.SIGINT)

    world.add_system(press, before=stage)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            world.step(100)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert world.step_count == 10
    world.step(50), calm.step(60)
    assert world.state_hash() == calm.state_hash()


def test_a_second_ctrl_c_frees_a_listener_that_is_stuck():
    world, presses = with_ground(), []
    box = crate(world, 0, 0.5)

    @world.on_begin()
    def stuck(first, second, contact):
        for press in range(100):
            presses.append(press)
            signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            world.step(100)
    finally:
        signal.signal(signal.SIGINT, before)
    world.step(60)
    check_tables(world._engine.binding)
    assert len(presses) == 2
    assert math.isclose(box[ep.Transform].position.y, 0.5, abs_tol=0.005)


@pytest.mark.parametrize(("name", "home"), [("position", "Transform"), ("velocity", "RigidBody")])
def test_moving_an_entity_as_in_other_engines_points_to_the_component(name, home):
    box = crate(ep.World(), 0, 0)
    with pytest.raises(ep.EcsphysError, match=rf"entity\[ecsphys.{home}\].{name}"):
        setattr(box, name, (1, 1))
    with pytest.raises(AttributeError, match=home):
        getattr(box, name)
