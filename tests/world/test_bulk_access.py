import math

import numpy as np
import pytest
import shapely

import ecsphys as ep


def crates(*places):
    world = ep.World()
    world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(40, 2)))
    for place in places:
        world.spawn(ep.Transform(place), ep.RigidBody(), ep.Collider(ep.Box(2, 1)))
    return world


def test_columns_agree_with_the_bodies():
    world = crates((0, 0.5), (0, 1.5), (5, 0.5))
    world.spawn(ep.RigidBody(kind="kinematic"), ep.Transform((9, 9)), ep.Collider(ep.Circle(1)))
    lopsided = ep.Collider(ep.Circle(1, offset=(2, 0)))
    world.spawn(ep.RigidBody(fixed_rotation=True), ep.Transform((-9, 9), math.pi / 2), lopsided)
    bodies = world.bodies
    assert bodies.ids.tolist() == list(map(int, bodies))
    assert bodies.inertias[0] == pytest.approx(2 * (4 + 1) / 12)
    assert bodies.inverse_masses == pytest.approx([0.5, 0.5, 0.5, 0, 1 / math.pi])
    assert bodies.inverse_inertias == pytest.approx([1.2, 1.2, 1.2, 0, 0])
    assert bodies.centers[-1] == pytest.approx((-9, 11))
    world.step(60)
    low, high, apart, kinematic, _ = bodies.islands
    assert low == high != apart and kinematic == -1
    assert bodies.asleep.tolist() == [each[ep.RigidBody].asleep for each in bodies]
    assert bodies.asleep[:3].all() and not bodies.asleep[-1]


def test_assigning_sleep_changes_only_the_islands_of_rows_that_differ():
    world = crates((0, 0.5), (0, 1.5), (5, 0.5))
    world.step(20)
    world.bodies.asleep = [True, False, False]
    assert world.bodies.asleep.tolist() == [True, True, False]
    world.bodies.asleep = False
    world.step(15)
    assert world.bodies.asleep.tolist() == [False, False, True]
    with pytest.raises(ValueError, match="one bool or 3"):
        world.bodies.asleep = [1, 2]


@pytest.mark.parametrize("wake", [False, True])
def test_forces_that_do_not_wake_push_the_awake_and_let_the_rest_sleep(wake):
    world = crates((0, 0.5), (0, 500))
    for _ in range(120):
        world.bodies.apply_forces((0.1, 0), [0, 5 / 6], wake=wake)
        world.step()
    assert world.bodies.asleep.tolist() == [not wake, False]
    assert world.bodies.velocities[1, 0] == pytest.approx(0.1, rel=1e-4)
    assert world.bodies.angular_velocities[1] == pytest.approx(2, rel=1e-4)
    with pytest.raises(ValueError, match="forces"):
        world.bodies.apply_forces((math.nan, 0))


def test_a_group_is_narrowed_by_a_mask_indices_or_a_slice():
    bodies = crates((0, 1), (3, 1), (6, 1)).bodies
    for chosen in (bodies.positions[:, 0] > 1, [1, 2], slice(1, None)):
        assert bodies[chosen].entities == bodies.entities[1:]
    bodies[[2]].velocities = (4, 0)
    assert bodies.velocities[:, 0].tolist() == [0, 0, 4]
    with pytest.raises(ValueError, match="3 rows"):
        bodies[[3]]
    with pytest.raises(TypeError, match="mask"):
        bodies[0]


SHAPES = [
    ep.Circle(0.5, offset=(1, 0)),
    ep.Box(2, 1, 0.1),
    ep.Capsule((0, 0), (1, 1), 0.3),
    ep.RegularPolygon(7, 1),
    ep.Ellipse(3, 1),
    ep.HalfEllipse(2, 1),
    ep.Slice(1, 2),
]


@pytest.mark.parametrize("angle", [0, 0.7, -2.5])
def test_shape_arrays_enclose_each_shapes_area_where_it_is(angle):
    world = ep.World()
    for index, shape in enumerate(SHAPES):
        world.spawn(ep.Transform((10 * index, 3), angle), ep.RigidBody(), ep.Collider(shape))
    found = world.shape_arrays()
    assert found.entities.tolist() == world.bodies.ids.tolist()
    for row, shape in enumerate(SHAPES):
        core = found.vertices[found.starts[row] :][: found.counts[row]]
        assert len(core) < 3 or shapely.LinearRing(core).is_ccw
        whole = shapely.MultiPoint(core).convex_hull.buffer(found.radii[row])
        assert whole.area == pytest.approx(world.bodies.masses[row], rel=0.01)
        assert whole.centroid.coords[0] == pytest.approx(world.bodies.centers[row], abs=0.01)
        box = np.ravel(shape.bounds((10 * row, 3, angle)))
        assert found.boxes[row] == pytest.approx(box, abs=1e-6)


def test_shape_arrays_name_fixtures_and_links_and_keep_to_a_box():
    world = ep.World()
    sensor = ep.Fixture(ep.Circle(1), sensor=True, filter=ep.Filter(category=4), friction=0.25)
    world.spawn(ep.Collider(ep.Chain([(9, 0), (5, 0), (0, 0)]), sensor))
    world.spawn(ep.RigidBody(enabled=False), ep.Collider(ep.Circle(1)))
    assert world.shape_arrays().fixtures.tolist() == [0, 0, 1]
    near = world.shape_arrays(((-2, -2), (2, 2)))
    assert (near.sensors.tolist(), near.categories.tolist()) == ([False, True], [1, 4])
    assert near.friction[1] == 0.25 and ep.World().shape_arrays().vertices.shape == (0, 2)
    with pytest.raises(ValueError, match="low to high"):
        world.shape_arrays(((1, 1), (0, 0)))


@pytest.mark.parametrize("speed", [0, 300])
def test_a_batch_tells_which_fixtures_meet(speed):
    world, seen = ep.World(), set()
    ice = ep.Fixture(ep.Box(4, 0.2, offset=(5, 0)), filter=ep.Filter(category=8))
    world.spawn(ep.Collider(ep.Box(4, 0.2), ice))
    for x in (0, 5):
        body = ep.RigidBody(velocity=(0, -speed))
        world.spawn(ep.Transform((x, 2)), body, ep.Collider(ep.Circle(0.2)))

    class Watch:
        @ep.hookimpl
        def pre_solve_batch(self, contacts):
            names = "fixtures_a", "categories_a", "fixtures_b", "categories_b"
            seen.update(zip(*(getattr(contacts, name).tolist() for name in names), strict=True))

    world.plugins.add(Watch())
    world.step(1 if speed else 60)
    assert seen == {(0, 1, 0, 1), (1, 8, 0, 1)}
