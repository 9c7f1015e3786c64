import pytest

import ecsphys as ep
from ecsphys_plugins.explosions import Explosions, Explosive, detonate, explode


def crate(world, at, *more, size=(1, 1), **options):
    return world.spawn(ep.Transform(at), ep.RigidBody(**options), ep.Collider(ep.Box(*size)), *more)


def test_blast_pushes_by_width_and_fades_with_distance():
    world = ep.World((0, 0))
    wide, near = crate(world, (2.5, 0), size=(1, 2)), crate(world, (0, -1.5), asleep=True)
    far = crate(world, (-4.6, 0))
    blast = explode(world, (0, 0), radius=4, impulse=10)
    assert [(hit.entity, hit.share) for hit in blast.hits] == [
        (near, pytest.approx(0.75, abs=1e-5)),
        (wide, pytest.approx(0.5, abs=1e-5)),
    ]
    assert near[ep.RigidBody].velocity == pytest.approx((0, -7.5), abs=1e-4)
    assert wide[ep.RigidBody].velocity == pytest.approx((10 * 0.5 * 2 / 2, 0), abs=1e-4)
    assert far[ep.RigidBody].velocity == (0, 0)


@pytest.mark.parametrize("shielded", [True, False])
def test_wall_shields_but_the_floor_under_the_blast_does_not(shielded):
    world = ep.World()
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)))
    world.spawn(ep.Transform((1, 2)), ep.Collider(ep.Box(0.2, 4)))
    hidden, exposed = crate(world, (2, 0.5)), crate(world, (-2, 0.5))
    explode(world, (0, 0), shielded=shielded)
    assert exposed[ep.RigidBody].velocity.x < -1
    assert (hidden[ep.RigidBody].velocity == (0, 0)) == shielded


def test_fuse_burns_down_and_lights_the_next_charge():
    heard = []
    plugin = Explosions(lambda blast: heard.append((world.step_count, blast.source.tags)))
    world = ep.World((0, 0), plugins=[plugin])
    first = crate(world, (0, 0), Explosive(impulse=0, fuse=0.5), "first")
    second = crate(world, (3, 0), Explosive(impulse=0, chain_delay=0.25), "second")
    deaf = crate(world, (-3, 0), Explosive(chain_delay=None))
    world.step(60)
    assert heard == [(30, {"first"}), (45, {"second"})]
    assert (first.alive, second.alive, deaf.alive) == (False, False, True)


@pytest.mark.parametrize(("speed", "survivors"), [(2, 2), (4, 0)])
def test_both_charges_go_off_at_a_hard_enough_hit(speed, survivors):
    world = ep.World((0, 0), plugins=["explosions"])
    crate(world, (0, 0), Explosive(trigger_speed=3, chain_delay=None), velocity=(speed, 0))
    crate(world, (1.2, 0), Explosive(trigger_speed=3, chain_delay=None))
    world.step(20)
    assert world.count(Explosive) == survivors


def test_detonating_inside_a_body_and_a_bad_radius_are_handled():
    world = ep.World((0, 0))
    around = crate(world, (0, 0))
    assert detonate(world.spawn(ep.Transform(), Explosive())).hits[0].share == 1
    assert around[ep.RigidBody].velocity == (0, 0)
    with pytest.raises(ValueError, match="radius must be positive"):
        explode(world, (0, 0), radius=0)
