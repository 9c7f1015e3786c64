"""The two bundled solvers, against mechanics."""

import copy
import math

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.bench.rigs.base import Options
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.speed import net, pile, pyramid
from ecsphys.compiled import Constraint, JointRow


@pytest.fixture(params=["xpbd", "sequential-impulses"])
def rig(request):
    rig = EcsphysRig(Options(sleep=True), plugins=[request.param], solver=request.param)
    rig.world.gravity = 0, -10
    return rig


def test_a_pyramid_of_20_stands_and_falls_asleep(rig):
    top = pyramid(rig, 20)[-1]
    rig.step(400)
    assert top[ep.Transform].position == pytest.approx((0, 19.5), abs=0.06)
    assert rig.world.stats.awake_bodies == 0


@pytest.mark.parametrize("length", [0.5, 2, 5])
def test_a_pendulum_has_its_period(rig, length):
    bob = rig.add(ep.Vec2(0, -length).rotated(0.1), ep.Circle(0.02))
    bob[ep.RigidBody].can_sleep = False
    rig.world.spawn(ep.RevoluteJoint(rig.world.spawn(ep.Transform()), bob, (0, 0)))
    crossings, before = [], 1
    while len(crossings) < 3:
        rig.step()
        if (x := bob[ep.Transform].position.x) * before < 0:
            crossings.append(rig.world.time)
        before = x
    assert crossings[2] - crossings[0] == pytest.approx(math.tau * (length / 10) ** 0.5, abs=0.03)


def test_gears_and_a_pulley_keep_their_ratios(rig):
    world, ground = rig.world, rig.world.spawn(ep.Transform())
    gears = [rig.add((x, 9), ep.Circle(0.4)) for x in (0, 1)]
    world.spawn(ep.RevoluteJoint(ground, gears[0], (0, 9), motor_speed=2, max_motor_torque=99))
    world.spawn(ep.RevoluteJoint(ground, gears[1], (1, 9)))
    world.spawn(ep.AngleJoint(*gears, ratio=-3))
    light, heavy = (rig.add((x, 0), ep.Box(1, 1), density=d) for x, d in ((5, 1), (8, 3)))
    world.spawn(ep.PulleyJoint(light, heavy, (5, 6), (8, 6)))
    world.step(30)
    assert gears[1][ep.RigidBody].angular_velocity == pytest.approx(-6, rel=0.01)
    assert light[ep.RigidBody].velocity.y == pytest.approx(0.5 * 10 * (3 - 1) / (3 + 1), rel=0.01)


def test_a_pin_drags_a_body_to_its_target(rig):
    rig.world.gravity, crate = (0, 0), rig.add((0, 0), ep.Box(1, 1))
    rig.world.spawn(pin := ep.PinJoint(crate, (0, 0)))
    pin.target = 3, 4
    rig.step(120)
    assert crate[ep.Transform].position == pytest.approx((3, 4), abs=0.01)


def test_the_future_is_the_same_from_a_snapshot_a_copy_a_save_and_on_threads(rig, tmp_path):
    pile(rig, 30, 12)
    net(rig, 6)
    world = rig.world
    world.step(30)
    snapshot, twin = world.snapshot(), copy.deepcopy(world)
    world.save(tmp_path / "save")
    twin.settings.threads = 2
    hashes = []
    for each in (world, twin, ep.World.load(tmp_path / "save", plugins=[world.solver]), world):
        each.step(30)
        hashes.append(each.state_hash())
        world.restore(snapshot)
    assert len(set(hashes)) == 1 and np.isfinite(world.bodies.poses).all()


class Hinge(Constraint, locked=2, driven=True):
    def rows(self, a, b):
        gap, x, y = b.anchor - a.anchor, ep.Vec2(1, 0), ep.Vec2(0, 1)
        return (
            JointRow(gap.x, -x, -a.arm.cross(x), x, b.arm.cross(x)),
            JointRow(gap.y, -y, -a.arm.cross(y), y, b.arm.cross(y)),
            JointRow(b.angle - a.angle, angular_a=-1, angular_b=1),
        )


def test_a_plugins_hinges_swing_and_bear_as_the_built_in_ones_do(rig):
    world, ends, firsts = rig.world, [], []
    for y, kind in ((0, Hinge), (20, ep.RevoluteJoint)):
        held = world.spawn(ep.Transform((0, y)))
        for link in range(3):
            body = rig.add((link + 0.5, y), ep.Box(1, 0.1))
            world.spawn(joint := kind(held, held := body, (link, y), limits=(-0.5, 0.5)))
            firsts += [joint] * (link == 0)
        ends.append(held)
    world.step(100)
    assert ends[0][ep.Transform].position == pytest.approx(
        ends[1][ep.Transform].position - (0, 20), abs=0.01
    )
    assert firsts[0].reaction_force == pytest.approx(firsts[1].reaction_force, abs=0.05)
    assert ends[0][ep.Transform].angle == pytest.approx(-1.5, abs=0.15)
