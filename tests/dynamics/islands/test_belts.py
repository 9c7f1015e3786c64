"""A conveyor belt keeps awake what it carries, however slowly, and nothing else."""

import pytest
from pytest import approx

import ecsphys as ep


def loaded_belt(make_lab, speed, crates=1):
    lab = make_lab(ground=False)
    belt = lab.fixed((0, -1), ep.Box(20, 2), tangent_speed=speed)
    return lab, belt, [lab.box(0, 0.5 + level) for level in range(crates)]


@pytest.mark.parametrize("crates", [1, 3])
@pytest.mark.parametrize("speed", [0.002, 0.04, -0.04, 0.3])
def test_a_slow_belt_carries_its_crates(make_lab, speed, crates):
    lab, _, stack = loaded_belt(make_lab, speed, crates)
    lab.world.step(600)
    assert stack[0][ep.Transform].position.x == approx(10 * speed, rel=0.02)


def test_a_crate_sleeps_once_its_belt_stops(make_lab):
    lab, belt, (crate,) = loaded_belt(make_lab, 0.04)
    lab.world.step(100)
    belt[ep.Collider].tangent_speed = 0
    lab.world.step(60)
    assert crate[ep.RigidBody].asleep


@pytest.mark.parametrize("speed", [0.04, 2])
def test_a_crate_sleeps_where_a_wall_holds_it_against_the_belt(make_lab, speed):
    lab, _, (crate,) = loaded_belt(make_lab, speed)
    lab.fixed((1.1, 0.6), ep.Box(1, 1), friction=0)
    lab.world.step(400)
    assert crate[ep.Transform].position.x == approx(0.1, abs=0.005)
    assert crate[ep.RigidBody].asleep
