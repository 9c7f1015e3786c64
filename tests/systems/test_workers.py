"""A world shares its steps only while that is quicker."""

import random

import pytest

import ecsphys as ep
from ecsphys.systems import workers


@pytest.fixture(autouse=True)
def threads_always_share():
    """In place of the fixture that turns the trials off for all other tests."""


def mean_time(seconds_of, steps=2000):
    """Of steps that take `seconds_of(step, shared)`."""
    crew, total = workers.Workers(None), 0.0
    for step in range(steps):
        total += (seconds := seconds_of(step, crew.wanted))
        crew.note_time(seconds)
    return total / steps


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shared_time", [0.5, 0.8, 1.0, 1.25, 2.0])
def test_steps_take_little_more_than_the_quicker_way_would(shared_time, seed):
    chance = random.Random(seed)
    mean = mean_time(lambda _, shared: (shared_time if shared else 1) * chance.uniform(0.9, 1.1))
    assert mean < 1.05 * min(shared_time, 1)


@pytest.mark.parametrize("times", [(0.6, 1.5), (1.5, 0.6)])
def test_the_choice_follows_a_change_in_the_machine(times):
    mean = mean_time(lambda step, shared: times[step >= 5000] if shared else 1, 10_000)
    assert mean == pytest.approx((0.6 + 1) / 2, rel=0.05)


@pytest.mark.parametrize("change", range(40, 360, 37))
@pytest.mark.parametrize("slowed", [1.2, 1.5, 3.0])
def test_sharing_that_turns_slow_is_soon_given_up(change, slowed):
    def seconds(step, shared):
        return (0.6 if step < change else slowed) if shared else 1

    after = 400 * mean_time(seconds, 400) - change * mean_time(seconds, change)
    # The steps that notice it, and a few trials.
    assert after - (400 - change) < 35 * (slowed - 1)


@pytest.mark.parametrize("shared_time", [0.6, 1.5])
def test_a_scene_that_grows_keeps_to_the_quicker_way(shared_time):
    alone = mean_time(lambda step, _: 1 + step / 100)
    mean = mean_time(lambda step, shared: (1 + step / 100) * (shared_time if shared else 1))
    assert mean < 1.05 * min(shared_time, 1) * alone


def test_a_world_tries_both_ways_and_its_future_is_the_same():
    def heap(threads):
        world = ep.World(settings=ep.Settings(threads=threads))
        world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(200, 2)))
        places = [(0.9 * (k % 30), 0.5 + 0.9 * (k // 30)) for k in range(600)]
        world.spawn_many(places, ep.RigidBody(), ep.Collider(ep.Circle(0.5), restitution=0.5))
        return world

    alone, shared, helpers = heap(1), heap(2), set()
    shared.add_system(lambda world, dt: helpers.add(world._engine.state.queue.workers))
    alone.step(30)
    shared.step(30)
    assert helpers == {0, 1}
    assert shared.state_hash() == alone.state_hash()
