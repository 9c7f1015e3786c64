import math
import random

import pytest
import shapely

import ecsphys as ep
from ecsphys_plugins.buoyancy import Water


def lake(**water):
    world = ep.World((0, -10), plugins=["buoyancy"])
    pool = world.spawn(
        ep.Transform((0, -50)), ep.Collider(ep.Box(400, 100), sensor=True), Water(**water)
    )
    return world, pool


def drop(world, *shapes, at=(0, 0), angle=0.0, density=1.0):
    return world.spawn(
        ep.Transform(at, angle), ep.RigidBody(), ep.Collider(*shapes, density=density)
    )


@pytest.mark.parametrize("density", [0.02, 0.5, 1.0, 1.6])
def test_raft_floats_with_its_share_of_the_waters_density_under(density):
    world, _ = lake(density=2, drag=6)
    raft = drop(world, ep.Box(4, 1), at=(0, 0.6), density=density)
    world.step(900)
    assert raft[ep.Transform].position.y == pytest.approx(0.5 - density / 2, abs=0.01)
    assert raft[ep.RigidBody].asleep


def test_sunk_ball_is_lifted_by_the_weight_of_the_water_it_displaces():
    world, _ = lake(density=3, drag=0)
    ball = drop(world, ep.Circle(0.3), at=(0, -20))
    world.step(2)
    assert ball[ep.RigidBody].last_force == pytest.approx((0, 30 * math.pi * 0.09), abs=1e-5)


def test_stone_sinks_at_its_terminal_speed():
    world, _ = lake(density=2, drag=4)
    stone = drop(world, ep.Box(1, 1), at=(0, -2), density=4)
    world.step(300)
    assert stone[ep.RigidBody].velocity.y == pytest.approx(-(4 - 2) * 10 / (4 * 2), rel=1e-3)


def test_plank_of_two_fixtures_rights_itself_and_drifts_with_the_flow():
    world, _ = lake(flow=(1.5, 0))
    halves = ep.Box(2, 0.4, offset=(-1, 0)), ep.Box(2, 0.4, offset=(1, 0))
    plank = drop(world, *halves, angle=1.0)
    world.step(900)
    assert math.sin(plank[ep.Transform].angle) == pytest.approx(0, abs=0.01)
    assert plank[ep.RigidBody].velocity == pytest.approx((1.5, 0), abs=0.01)


@pytest.mark.parametrize("change", ["despawn", "remove", "thin", "lower"])
def test_sleeping_float_wakes_and_falls_when_its_water_changes(change):
    world, pool = lake()
    raft = drop(world, ep.Box(4, 1))
    world.step(400)
    assert raft[ep.RigidBody].asleep
    if change == "despawn":
        pool.despawn()
    elif change == "remove":
        pool.remove(Water)
    elif change == "thin":
        pool[Water].density = 0.1
    else:
        pool[ep.Transform].position = (0, -50.4)
    world.step(30)
    assert raft[ep.Transform].position.y < -0.2


def test_bad_water_is_refused_by_name():
    with pytest.raises(ValueError, match=r"Water\.density must not be negative"):
        Water(density=-1)
    with pytest.raises(ep.EcsphysError, match="Did you mean 'drag'"):
        Water().drga = 1
    world = ep.World(plugins=["buoyancy"])
    world.spawn(ep.Collider(ep.Box(1, 1)), Water())
    with pytest.raises(ep.EcsphysError, match="sensor=True"):
        world.step()


@pytest.mark.parametrize("seed", range(40))
def test_lift_and_its_moment_are_those_of_the_overlap_that_shapely_finds(seed):
    rng = random.Random(seed)
    shapes = [ep.Box(3, 2), ep.Circle(1.4), ep.Capsule((-1, 0), (1, 0), 0.8), ep.Ellipse(3, 2)]
    world = ep.World((0, -10), plugins=["buoyancy"])
    pools = [rng.choice(shapes), ep.Box(2, 2, offset=(2.9, 0))]
    place = ep.Transform((500, 0), rng.uniform(0, 6))
    world.spawn(place, ep.Collider(*pools, sensor=True), Water(density=1e-6, drag=0))
    parts = [rng.choice(shapes), ep.Box(1, 1, offset=(2.5, 0))]
    at = (500 + rng.uniform(-1, 1), rng.uniform(-1, 1))
    boat = drop(world, *parts, at=at, angle=rng.uniform(0, 6))
    body = boat[ep.RigidBody]
    world.gravity = (0, 0)
    world.step()
    world.gravity, center = (0, -10), body.world_center

    def union(shapes, place):
        rings = ([place.to_world(point) for point in each.outline(1e-5)] for each in shapes)
        return shapely.union_all([shapely.Polygon(ring) for ring in rings])

    wet = union(pools, place) & union(parts, boat[ep.Transform])
    world.step()
    assert body.last_force.y / 1e-5 == pytest.approx(wet.area, abs=0.01)
    assert body.last_torque / 1e-5 == pytest.approx(
        wet.area * (wet.centroid.x - center.x), abs=0.02
    )
