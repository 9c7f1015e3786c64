"""Piles come to rest, and what is balanced stays so."""

import pytest

import ecsphys as ep
from ecsphys.bench.rigs.base import Options
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.quality_rest import house_of_cards, pit


@pytest.mark.parametrize("substeps", [1, 2, 3, 4, 8])
def test_a_pit_of_balls_falls_asleep_at_any_number_of_sub_steps(substeps):
    (seconds,) = pit(EcsphysRig(Options(sleep=True, substeps=substeps)), seed=substeps)()
    assert seconds < 10


@pytest.mark.parametrize(("storeys", "height"), [(3, 0.4), (4, 0.3), (5, 0.33), (5, 0.4), (5, 0.7)])
@pytest.mark.parametrize("substeps", [4, 8])
def test_a_house_of_cards_stands(substeps, storeys, height):
    # The cards begin about 3% of their height apart, and settle by that much in each storey.
    (moved,) = house_of_cards(EcsphysRig(Options(substeps=substeps)), storeys, height)()
    assert moved < 30 * height * storeys


@pytest.mark.parametrize("radius", [0.3, 0.5, 1])
@pytest.mark.parametrize("width", [1, 1.5, 3])
def test_a_crate_stops_rocking_on_a_ball_in_a_heap(lab, radius, width):
    for side in (-1, 1):
        lab.fixed((side * 1.5 * radius, 0), ep.Box(radius, 2 * radius))
    lab.ball((0, radius), radius=radius, density=10)
    crate = ep.Box(width * radius, 0.6 * radius)
    lab.fixed((0, 2.3 * radius), crate, ep.RigidBody(angular_velocity=0.5))
    lab.world.step(900)
    assert lab.world.stats.awake_bodies == 0
    assert lab.world.bodies.positions[1, 1] == pytest.approx(2.3 * radius, rel=0.01)


def test_a_ball_rolls_freely_along_a_loose_plank(lab):
    lab.fixed((0, 0.25), ep.Box(40, 0.5), ep.RigidBody())
    ball = lab.ball((-15, 1), (3, 0), radius=0.5)
    ball[ep.RigidBody].angular_velocity = -6
    lab.world.step(300)
    assert ball[ep.RigidBody].velocity.x == pytest.approx(3, rel=0.005)
