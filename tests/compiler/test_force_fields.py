"""A field sees each awake body as the public API does, and changes only what it says."""

import math
import random
from contextlib import nullcontext

import numpy as np
import pytest
import shapely

import ecsphys as ep
from ecsphys import Vec2
from ecsphys.compiled import Array, BodyEdit, force_field, interpreted, wake
from ecsphys.errors import CompileError, InvalidTypeError, PluginError

SHAPES = (
    ep.Box(1.2, 0.5, offset=(0.4, -0.2)),
    ep.Circle(0.5, offset=(0.3, 0)),
    ep.RegularPolygon(7, 0.6),
    ep.Capsule((-0.4, 0), (0.5, 0.3), 0.3),
    ep.Polygon([(0, 0), (1, 0), (0.2, 0.7)], radius=0.2),
    ep.Ellipse(1.4, 0.6),
    ep.HalfEllipse(1.2, 0.7),
    ep.Slice(0.8, 1.1),
)


@pytest.fixture(params=[nullcontext, interpreted], ids=["compiled", "interpreted"])
def world(request):
    with request.param():
        yield ep.World((0, 0))


def ball(world, at=(0, 0), **options):
    return world.spawn(ep.Transform(at), ep.RigidBody(**options), ep.Collider(ep.Circle(0.5)))


@force_field
def tally(body: BodyEdit, parts: Array[int]) -> None:
    parts[body.entity] += 100 + len(body.parts)


def visits(where, size=100):
    parts = np.zeros(size, int)
    tally.apply(where, parts)
    return {entity: count - 100 for entity, count in enumerate(parts.tolist()) if count}


def test_a_field_meets_only_awake_dynamic_bodies_and_their_solid_parts(world):
    awake, bare = ball(world), world.spawn(ep.RigidBody())
    awake[ep.Collider].add(ep.Fixture(ep.Circle(2), sensor=True))
    awake[ep.Collider].add(ep.Fixture(ep.Box(1, 1)))
    ball(world, (9, 0), asleep=True)
    ball(world, (19, 0), kind="kinematic", velocity=(1, 0))
    ball(world, (29, 0), enabled=False)
    world.step()
    assert visits(world) == {awake: 2, bare: 0}


@pytest.mark.parametrize("seed", range(6))
def test_a_region_holds_what_its_contacts_say(world, seed):
    rng = random.Random(seed)
    sensors = [ep.Box(8, 30, offset=(x, 0)) for x in (-3, 3)]
    region = world.spawn(ep.Collider(*sensors, sensor=True))
    for _ in range(60):
        place = ep.Transform((rng.uniform(-12, 12), rng.uniform(-12, 12)), rng.random())
        collider = ep.Collider(*rng.sample(SHAPES, 2), sensor=rng.random() < 0.1)
        world.spawn(place, ep.RigidBody(), collider)
    world.step(2)
    for entity, body in world.query(ep.RigidBody):
        # Many sleepers make it search the other way.
        body.asleep = seed % 2 == 1 and entity % 10 > 0 and not world.contacts(entity)[2:]
    world.step()
    expected = {}
    for contact in world.contacts(region):
        if not (contact.fixture_b.sensor or contact.b[ep.RigidBody].asleep):
            expected[contact.b] = expected.get(contact.b, 0) + 1
    assert expected and visits(region) == expected


@force_field
def describe(body: BodyEdit, way: Vec2, facts: Array[Vec2], outline: Array[Vec2]) -> None:
    part = body.parts[-1]
    facts[0], facts[1] = Vec2(part.outline(outline), part.radius), Vec2(part.area, part.inertia)
    facts[2], facts[3] = part.centroid, part.support(way)
    facts[4], facts[5] = body.velocity_at(way), body.to_world(way)
    facts[6], facts[7] = body.to_local(way), Vec2(body.mass, body.inertia)


@pytest.mark.parametrize("shape", SHAPES, ids=repr)
@pytest.mark.parametrize("angle", [0.0, 0.9, -2.6])
def test_the_views_agree_with_the_components_and_with_shapely(world, shape, angle):
    place, body = ep.Transform((30, -7), angle), ep.RigidBody(velocity=(1, 2), angular_velocity=3)
    world.spawn(place, body, ep.Collider(shape))
    true = shapely.Polygon([place.to_world(point) for point in shape.outline(1e-6)])
    facts, outline = np.zeros((8, 2)), np.zeros((600, 2))
    for turn in range(7):
        way = Vec2(3, 0).rotated(turn)
        describe.apply(world, way, facts, outline)
        farthest = max(np.array(true.exterior.coords) @ way)
        assert facts[3] @ way == pytest.approx(farthest, abs=1e-4)
    drawn = shapely.Polygon(outline[: int(facts[0, 0])])
    assert drawn.is_valid and drawn.exterior.is_ccw
    assert drawn.area == pytest.approx(shape.area) and drawn.hausdorff_distance(true) < 0.006
    assert true.centroid.hausdorff_distance(true) <= facts[0, 1] + 1e-5
    assert facts[1] == pytest.approx((body.mass, body.inertia)) == facts[7]
    assert facts[2] == pytest.approx(body.world_center)
    expected = body.velocity_at(way), place.to_world(way), place.to_local(way)
    assert facts[4:7] == pytest.approx(np.array(expected))


@force_field
def push(body: BodyEdit, force: Vec2, arm: Vec2 = Vec2(0, 0)) -> None:  # noqa: B008
    body.apply_force(force, body.center + arm)


def test_forces_add_up_for_one_step(world):
    body = ball(world)[ep.RigidBody]
    body.apply_force((1, 0))
    push.apply(world, (2, 0))
    push.apply(world, force=(0, 4), arm=(0.5, 0))
    world.step(2)
    assert body.velocity == pytest.approx(Vec2(3, 4) / body.mass / 60)
    assert body.angular_velocity == pytest.approx(2 / body.inertia / 60)


def test_bodies_fall_asleep_in_a_field_and_stay_so_until_woken(world):
    world.gravity = (0, -10)
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 1)))
    region = world.spawn(ep.Collider(ep.Box(4, 4), sensor=True))
    inside, outside = (ball(world, (x, 0))[ep.RigidBody] for x in (0, 9))
    world.add_system(lambda world, dt: push.apply(world, (0, -3)))
    world.step(90)
    assert inside.asleep and outside.asleep
    wake(region)
    assert not inside.asleep and outside.asleep
    wake(world)
    assert not outside.asleep


@force_field
def magnet(body: BodyEdit, turn: float) -> None:
    body.velocity = body.velocity.rotated(turn)
    body.angular_velocity = 2


def test_an_integrator_sets_the_velocities_that_are_free(world):
    free = ball(world, velocity=(3, 0))[ep.RigidBody]
    upright = ball(world, (50, 0), fixed_rotation=True)[ep.RigidBody]
    for _ in range(120):
        magnet.apply(world, math.tau / 120)
        world.step()
    assert free.world_center == pytest.approx((0, 0), abs=1e-4)
    assert (free.angular_velocity, upright.angular_velocity) == (2, 0)


@force_field
def spoil(body: BodyEdit, which: int, value: float) -> None:
    if which == 0:
        body.force = (0, value)
    elif which == 1:
        body.torque = value
    elif which == 2:
        body.velocity = (value, 0)
    else:
        body.angular_velocity = value


@pytest.mark.parametrize("value", [math.nan, -math.inf, 1e20])
@pytest.mark.parametrize("which", range(4))
def test_an_unusable_result_is_refused_and_the_body_is_unharmed(world, which, value):
    entity = ball(world, velocity=(1, 0))
    with pytest.raises(PluginError, match=f"entity {int(entity)} .* not finite"):
        spoil.apply(world, which, value)
    world.step()
    assert entity[ep.RigidBody].velocity == (1, 0)


@pytest.mark.parametrize(
    ("line", "error", "words"),
    [
        ("body.mass = 2", CompileError, "These can be assigned: velocity, angular_velocity, force"),
        ("x = body.centre", CompileError, "Did you mean 'center'"),
        ("x = body._state", CompileError, "private"),
        ("x = body.parts[1].area", IndexError, "no part 1"),
        ("x = body.parts[-2].area", IndexError, "no part -2"),
        ("x = body.parts[0].region", ValueError, "no region"),
        ("x = body.parts[0].outline(room)", IndexError, "outside a length of 3"),
    ],
)
def test_a_mistake_names_its_line(module, line, error, words):
    authored = module(f"@force_field\ndef f(body, room: Array[Vec2]):\n    {line}")
    ball(world := ep.World())
    with pytest.raises(error, match="line 4, in f") as caught:
        authored.f.apply(world, np.zeros((3, 2)))
    assert words in str(caught.value)


def test_wrong_arguments_are_named(world):
    ball(world)
    with pytest.raises(InvalidTypeError, match="force must be Vec2"):
        push.apply(world, 3)
    with pytest.raises(InvalidTypeError, match="Expected a world"):
        push.apply(None, (1, 0))
