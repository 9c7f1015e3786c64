import math

import numpy as np
import pytest

import ecsphys as ep
from ecsphys.world import search as queries

BALL = ep.Circle(0.5)


def place(world, position, shape=BALL, *more, **material):
    return world.spawn(ep.Transform(position), ep.Collider(shape, **material), *more)


@pytest.fixture
def world():
    return ep.World(gravity=(0, 0))


@pytest.fixture
def row(world):
    return [place(world, (2 * index, 0), BALL, ep.RigidBody()) for index in range(100)]


LAZY = {
    "ray": lambda world, **more: world.iter_raycast((-5, 0), (500, 0), **more),
    "cast": lambda world, **more: world.iter_shape_cast(BALL, (-5, 0), (500, 0), **more),
    "shape": lambda world, **more: world.iter_overlap_shape(ep.Box(999, 1), (0, 0, 0), **more),
    "box": lambda world, **more: world.iter_overlap_box((-5, -1), (500, 1), **more),
    "nearest": lambda world, **more: world.iter_nearest((-5, 0), 500, **more),
}
each_lazy = pytest.mark.parametrize("lazy", LAZY.values(), ids=LAZY)


def test_a_ray_gives_the_point_and_the_outward_normal(world):
    diamond = world.spawn(ep.Transform((5, 0), math.pi / 4), ep.Collider(ep.Box(2, 2)))
    hit = world.raycast((0, 0.5), (10, 0.5))
    x = 5.5 - math.sqrt(2)
    assert (hit.entity, hit.fixture) == (diamond, diamond[ep.Collider].fixtures[0])
    assert (*hit.point, hit.fraction) == pytest.approx((x, 0.5, x / 10))
    assert hit.normal == pytest.approx((-(0.5**0.5), 0.5**0.5))
    assert world.raycast((0, 0.5), (x - 1e-6, 0.5)) is None


def test_a_shape_cast_stops_with_no_stand_off(world):
    place(world, (0, -1), ep.Box(20, 2))
    hit = world.shape_cast(ep.Box(1, 1), (0, 5), (0, -5), math.pi / 4)
    assert 5 - 10 * hit.fraction == pytest.approx(0.5**0.5, abs=1e-9)
    assert (*hit.point, *hit.normal) == pytest.approx((0, 0, 0, 1), abs=1e-9)


@pytest.mark.parametrize("shape", [BALL, ep.Box(1, 1), ep.Ellipse(2, 1), ep.Slice(1, 2)], ids=repr)
@pytest.mark.parametrize("way", [(3, 1), (0, 0)])
def test_what_starts_inside_hits_at_its_start(world, shape, way):
    world.spawn(ep.Transform((1e6, 3.3), 0.7), ep.Collider(shape))
    for start in (ep.Vec2(1e6, 3.3) + shape.centroid.rotated(0.7), ep.Vec2(1e6 + 0.1, 3.4)):
        for hit in (world.raycast(start, start + way), world.shape_cast(BALL, start, start + way)):
            assert (hit.fraction, hit.point) == (0, start)
            assert hit.normal.length == pytest.approx(1)


@pytest.mark.parametrize("far", [0, 1e6, -1e6, 1e9])
def test_small_things_far_away_are_not_lost_to_float32(world, far):
    centres = [ep.Vec2(far + 0.0137 * index, far - 0.0211 * index) for index in range(200)]
    specks = [place(world, centre, ep.Box(0.004, 0.004)) for centre in centres]
    starts = np.add(centres, (0.0019, 9))
    assert world.raycast_batch(starts, starts - (0, 18)).entities.tolist() == specks
    for centre, speck in zip(centres, specks, strict=True):
        assert world.raycast(centre - (9, 0.0019), centre - (-9, 0.0019)).entity is speck
        assert [each.entity for each in world.overlap_point(centre)] == [speck]
        assert world.nearest(centre - (0.003, 0)).entity is speck


def test_ties_go_to_the_older_fixture_whatever_its_row_or_kind(world):
    for spare in [place(world, (0, 0)) for _ in range(30)]:
        spare.despawn()
    kinds = ("dynamic", "static", "kinematic") * 10
    twins = [place(world, (0, 0), BALL, ep.RigidBody(kind)) for kind in kinds]
    assert world.raycast((-3, 0), (3, 0)).entity is twins[0]
    assert world.shape_cast(BALL, (-3, 0), (3, 0)).entity is twins[0]
    assert world.nearest((3, 3)).entity is twins[0]
    assert world.raycast_batch((-3, 0), (3, 0)).entities.tolist() == twins[:1]
    for found in (world.iter_raycast((-3, 0), (3, 0)), world.iter_overlap_point((0, 0))):
        assert [each.entity for each in found] == twins


def test_a_chain_is_struck_link_by_link_but_overlaps_once(world):
    place(world, (0, 0), ep.Chain([(0, -1), (1, 1), (2, -1), (3, 1)]))
    hits = world.raycast_all((-1, 0), (4, 0))
    assert [hit.point.x for hit in hits] == pytest.approx([0.5, 1.5, 2.5])
    assert len(world.overlap_box((-9, -9), (9, 9))) == len(list(world.iter_nearest((0, 0)))) == 1


def test_a_box_overlaps_shapes_not_their_bounds_and_touching_counts(world):
    place(world, (0, 0))
    assert not world.overlap_box((0.4, 0.4), (1e15, 1e15))
    assert world.overlap_box((0.5, -1e15), (1e15, 1e15))
    assert world.overlap_box((0.1, 0.1), (0.1, 0.1))
    assert world.overlap_box((0, -5), (0, 5))


def test_a_filter_s_predicate_and_class_are_asked(world):
    class Ghost(ep.TypeFilter): ...

    class Beast(ep.TypeFilter): ...

    place(world, (2, 0), filter=Beast())
    ghost = place(world, (4, 0), filter=Ghost())
    assert world.raycast((0, 0), (9, 0), filter=Ghost()).entity is ghost
    picky = ep.Filter(predicate=lambda own, other: other.entity is ghost)
    assert world.raycast((0, 0), (9, 0), filter=picky).entity is ghost


def test_ignore_takes_one_entity_plain_ids_and_the_despawned(world, row):
    row[1].despawn()
    for ignore in (row[0], int(row[0]), {row[1], row[0]}, np.array(row[:2])):
        assert world.raycast((-5, 0), (500, 0), ignore=ignore).entity is row[2]


@each_lazy
def test_a_lazy_query_searches_only_as_far_as_it_is_read(world, row, lazy, monkeypatch):
    found, asked, search = [], [], queries.search
    monkeypatch.setattr(queries, "search", lambda *given: found.append(search(*given)) or found[-1])
    results = lazy(world, where=lambda fixture: not asked.append(fixture))
    assert not found
    assert [next(results).entity for _ in range(3)] == row[:3]
    assert len(asked) == 3
    assert 3 <= sum(found) < 10


@each_lazy
def test_a_lazy_query_skips_what_its_loop_takes_away(world, row, lazy):
    given = []
    for each in lazy(world):
        given.append(each.entity)
        index = row.index(each.entity)
        row[index + 1].despawn()
        row[index + 2][ep.Transform].position = (0, 900)
        row[index + 3][ep.RigidBody].enabled = False
    assert given == row[::4]


@each_lazy
def test_a_lazy_query_ends_though_its_loop_keeps_putting_things_ahead(world, row, lazy):
    given = []
    for each in lazy(world):
        given.append(each.entity)
        each.entity[ep.Transform].position += (201, 0)
        for _ in range(3):
            place(world, (450, 0))
    assert given == row


@each_lazy
def test_a_lazy_query_ends_when_the_world_is_cleared_and_raises_once_closed(world, row, lazy):
    results, late = lazy(world), lazy(world)
    next(results), next(results)
    world.clear()
    place(world, (50, 0))
    assert list(results) == []
    world.close()
    with pytest.raises(ep.EcsphysError, match="closed"):
        next(late)


def test_where_may_query_and_despawn(world, row):
    def where(fixture):
        entity = fixture.entity
        assert world.nearest(entity[ep.Transform].position).entity is entity
        if entity in row[:5]:
            entity.despawn()
        return True

    assert world.raycast((-5, 0), (5, 0), where=where) is None
    assert world.raycast_batch((-5, 0), (500, 0), where=where).entities.tolist() == [row[5]]


@pytest.mark.parametrize("broadphase", ["tree", "sap", "brute"])
def test_queries_in_the_middle_of_a_step_see_bodies_where_they_are_and_change_nothing(broadphase):
    class Watcher:
        looks = 0

        def look(self, world):
            self.looks += 1
            for entity, transform, _ in world.query(ep.Transform, ep.RigidBody):
                assert entity in [each.entity for each in world.overlap_point(transform.position)]

        @ep.hookimpl
        def step_solved(self, world):
            self.look(world)

        @ep.hookimpl
        def time_of_impact(self, world):
            self.look(world)

        @ep.hookimpl
        def contact_begin(self, world):
            self.look(world)

    class Blind(Watcher):
        def look(self, world): ...

    hashes, watcher = [], Watcher()
    for plugin in (watcher, Blind()):
        world = ep.World(broadphase=broadphase, plugins=[plugin])
        place(world, (0, 0), ep.Chain([(-9, -9), (9, -9), (9, 9), (-9, 9)], loop=True))
        for index in range(12):
            body = ep.RigidBody(velocity=ep.Vec2(90, 0).rotated(index))
            place(world, (index - 6, index % 3), ep.Circle(0.3), body, restitution=0.8, friction=0)
        world.step(40)
        hashes.append(world.state_hash())
    assert watcher.looks > 60
    assert hashes[0] == hashes[1]


def test_a_batch_may_share_a_start_or_be_empty(world, row):
    hits = world.raycast_batch((0, 5), [(0, -5), (0, 9)])
    assert hits.hit.tolist() == [True, False]
    assert hits.points == pytest.approx(np.array([(0, 0.5), (0, 9)]))
    assert world.entity(hits.entities[0]) is row[0]
    assert world.raycast_batch([], []).points.shape == (0, 2)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda w: w.raycast((0, math.nan), (1, 1)), "start must be finite"),
        (lambda w: w.iter_raycast((0, 0), 3), "end must be a pair"),
        (lambda w: w.raycast((0, 0), (1, 1), sensor=True), "no keyword 'sensor'"),
        (lambda w: w.raycast((0, 0), (1, 1), filter=bool), "pass a function as `where`"),
        (lambda w: w.raycast((0, 0), (1, 1), where="coin"), "where must be a function"),
        (lambda w: w.raycast((0, 0), (1, 1), ignore="coin"), "ignore takes an entity"),
        (lambda w: w.raycast((0, 0), (1, 1), ignore=ep.World().spawn()), "another world"),
        (lambda w: w.shape_cast(None, (0, 0), (1, 1)), "Expected a shape"),
        (lambda w: w.overlap_shape(BALL, (0,)), r"pose must be .*\(x, y, angle\)"),
        (lambda w: w.overlap_box((1, 1), (0, 2)), "lower left"),
        (lambda w: w.nearest((0, 0), -1), "within must not be negative"),
        (lambda w: w.raycast_batch([(0, 0)] * 2, [(1, 1)] * 3), "2 starts and 3 ends"),
        (lambda w: w.raycast_batch([(0, 0), (1,)], (1, 1)), "starts must be an array"),
        (lambda w: w.raycast_batch((0, 0), [(1, 1), (0, math.inf)]), "row 1"),
    ],
)
def test_bad_input_is_named(world, ask, message):
    with pytest.raises(ep.EcsphysError, match=message):
        ask(world)


def test_a_hit_knows_how_far_it_went_and_still_unpacks_into_five():
    world, start, end, ball = ep.World(), (-3, -4), (6, 8), ep.Circle(0.5)
    world.spawn(ep.Collider(ep.Circle(1)))
    rays = (
        world.raycast(start, end),
        *world.raycast_all(start, end),
        *world.iter_raycast(start, end),
    )
    casts = [world.shape_cast(ball, start, end), *world.shape_cast_all(ball, start, end)]
    casts += world.iter_shape_cast(ball, start, end)
    assert [hit.distance for hit in rays] == pytest.approx([4] * 3)
    assert [hit.distance for hit in casts] == pytest.approx([3.5] * 3, abs=0.01)
    *_, fraction = rays[0]
    assert len(rays[0]) == 5 and fraction == pytest.approx(4 / 15)


def test_a_changed_copy_of_a_hit_keeps_its_distance(world, row):
    hit = world.raycast((-3, 0), (7, 0))
    assert hit._replace(fraction=0.9).distance == hit.distance == 2.5
    assert hit._replace(distance=1.0) == hit and hit._replace(distance=1.0).distance == 1.0


@pytest.mark.parametrize("depth", [3, 15, 16, 17, 70])
def test_a_batch_sees_through_many_fixtures_and_asks_once_of_each_on_the_way(world, row, depth):
    asked = []

    def where(fixture):
        asked.append(fixture.entity)
        return fixture.entity is row[depth]

    starts = [(-5, 0), (-5, 0.2), (2 * depth - 1, 0), (-5, 9)]
    hits = world.raycast_batch(starts, np.add(starts, (500, 0)), where=where, ignore=row[1])
    assert hits.entities.tolist() == [row[depth]] * 3 + [0]
    assert sorted(asked) == [row[0], *row[2 : depth + 1]]
