import random

import pytest

import ecsphys as ep


@pytest.mark.parametrize("seed", range(6))
def test_a_step_that_does_not_converge_loses_energy(seed):
    """A block of boxes, of masses up to a million to one, all rush at its middle."""
    chance = random.Random(seed)
    world = ep.World((0, 0), settings=ep.Settings(rigid="always", sleep=False, ccd="off"))
    for index in range(144):
        place = ep.Vec2(index % 12 - 5.5, index // 12 - 5.5)
        body = ep.RigidBody(velocity=place * -chance.uniform(0, 1))
        collider = ep.Collider(ep.Box(1, 1), density=10 ** chance.uniform(0, 6))
        world.spawn(ep.Transform(place * 1.002), body, collider)
    work = next(each for each in world.systems if isinstance(each, ep.SolverSystem)).rigid_work
    boxes, kept = world.bodies, []

    def energy():
        return boxes.masses @ ((boxes.velocities**2).sum(axis=1) + boxes.angular_velocities**2 / 6)

    for _ in range(12):
        before, failures = energy(), work.failures
        world.step()
        if work.failures > failures:
            kept.append(energy() / before)
    assert kept and max(kept) <= 1
