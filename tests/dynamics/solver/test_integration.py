import pytest
from pytest import approx

import ecsphys as ep


@pytest.mark.parametrize("substeps", [1, 4])
@pytest.mark.parametrize("damping", [30, 100, 300, 1e4])
def test_damping_of_any_strength_slows_a_body_and_never_turns_it_back(damping, substeps):
    world = ep.World((0, 0), settings=ep.Settings(substeps=substeps, sleep=False))
    body = ep.RigidBody(
        velocity=(5, 0), angular_velocity=5, linear_damping=damping, angular_damping=damping
    )
    place = ep.Transform()
    world.spawn(place, body, ep.Collider(ep.Box(1, 1)))
    for _ in range(60):
        speed, spin = body.velocity.x, body.angular_velocity
        world.step()
        assert 0 <= body.velocity.x <= speed and 0 <= body.angular_velocity <= spin
    # The integral of 5 exp(-damping t).
    assert place.pose == approx((5 / damping, 0, 5 / damping), rel=1e-3)
