import pytest

import ecsphys as ep
from ecsphys_plugins.fracture import Breakable, Fracture, shatter

SHAPES = [ep.Box(2, 1), ep.Circle(0.7, offset=(1, 0)), ep.Capsule((0, 0), (2, 1), 0.3)]


def totals(entities):
    """Mass, momentum, and angular momentum about the origin."""
    bodies = [entity[ep.RigidBody] for entity in entities]
    return (
        sum(body.mass for body in bodies),
        *sum((body.velocity * body.mass for body in bodies), ep.Vec2(0, 0)),
        sum(
            body.inertia * body.angular_velocity
            + body.mass * body.world_center.cross(body.velocity)
            for body in bodies
        ),
    )


@pytest.mark.parametrize("shape", SHAPES, ids=repr)
@pytest.mark.parametrize("mass", [None, 40.0])
def test_pieces_keep_the_mass_momentum_and_material(shape, mass):
    world = ep.World((0, 0))
    body = ep.RigidBody(velocity=(3, -1), angular_velocity=2, mass=mass)
    vase = world.spawn(ep.Transform((5, 2), 0.4), body, ep.Collider(shape, density=3, friction=0.1))
    vase.add(ep.Style("gold"))
    before = totals([vase])
    pieces = shatter(vase, (5, 2.5), pieces=7)
    assert len(pieces) == 7
    assert pieces[0] is vase
    assert totals(pieces) == pytest.approx(before, rel=2e-3)
    assert all(piece[ep.Collider].friction == 0.1 and "debris" in piece for piece in pieces)
    assert all(piece[ep.Style] == vase[ep.Style] for piece in pieces)
    areas = [piece[ep.Collider].fixtures[0].shape.area for piece in pieces]
    assert sum(areas) == pytest.approx(shape.area)
    assert areas == sorted(areas, reverse=True)


def fall(height, rule):
    breaks = []
    world = ep.World((0, -10), plugins=[Fracture(lambda entity, pieces: breaks.append(pieces))])
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(200, 2)))
    world.spawn(ep.Transform((0, height + 0.5)), ep.RigidBody(), ep.Collider(ep.Box(1, 1)), rule)
    world.step(120)
    return world, breaks


@pytest.mark.parametrize(
    ("height", "rule", "bodies"),
    [
        (0.6, Breakable(speed=4), 1),  # It lands at 3.5 m/s.
        (1.0, Breakable(speed=4), 4),  # 4.5 m/s
        (1.0, Breakable(speed=4, impulse=6), 1),
        (1.0, Breakable(speed=4, min_area=0.6), 1),
    ],
)
def test_crate_breaks_only_when_it_lands_hard_enough(height, rule, bodies):
    world, breaks = fall(height, rule)
    assert world.count(ep.RigidBody) == bodies
    assert [len(pieces) for pieces in breaks] == [bodies] * (bodies > 1)


def test_same_fall_breaks_in_the_same_way():
    assert fall(3, Breakable())[0].state_hash() == fall(3, Breakable())[0].state_hash()


def test_static_compound_comes_apart_into_its_fixtures_for_one_more_generation():
    world = ep.World()
    shapes = ep.Box(2, 1), ep.Circle(0.5, offset=(0, 1))
    statue = world.spawn(ep.Collider(*shapes), Breakable(pieces=2, generations=2))
    pieces = shatter(statue)
    assert tuple(piece[ep.Collider].fixtures[0].shape for piece in pieces) == shapes
    assert [piece[ep.RigidBody].mass for piece in pieces] == pytest.approx([s.area for s in shapes])
    assert [piece[Breakable].generations for piece in pieces] == [1, 1]
    assert not any(Breakable in piece for piece in shatter(pieces[1]))
