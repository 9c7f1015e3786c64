"""Every query and broadphase, against looking at each fixture or pair in turn."""

import math
import random
from itertools import combinations, islice, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ecsphys as ep
from ecsphys.algorithms.builtin import BruteBroadphase, SweepBroadphase, TreeBroadphase
from ecsphys.collision.convex import entries

BROADPHASES = ("tree", "sap", "brute")
SIDE = 12
FILTERS = (ep.Filter(), ep.Filter(2), ep.Filter(1, mask=1), ep.Filter(4, group=-1))
EDITS = ("spawn", "move", "despawn", "reshape", "kind", "toggle", "swap", "step", "shift")

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=25)
histories = st.tuples(
    st.integers(0, 2**32),
    st.sampled_from([(0, 0), (1e6, -1e6), (-3e4, 7)]),
    st.integers(0, 90),
    st.lists(st.sampled_from(EDITS), max_size=12),
)


class Muddle:
    """A random world, and random edits and questions for it."""

    def __init__(self, seed, origin, count, edits):
        self.chance, self.origin = random.Random(seed), ep.Vec2(*origin)
        self.world = ep.World(broadphase=self.chance.choice(BROADPHASES))
        for _ in range(count):
            self.spawn()
        for edit in edits:
            self.edit(edit)

    def point(self):
        return self.origin + ep.Vec2(self.chance.uniform(0, SIDE), self.chance.uniform(0, SIDE))

    def shape(self):
        a, b = self.chance.uniform(0.1, 1), self.chance.uniform(0.1, 1)
        makers = [
            lambda: ep.Circle(a, offset=(b, 0)),
            lambda: ep.Box(a, 2 * b),
            lambda: ep.Box(1, 1 + a, radius=0.3 * b),
            lambda: ep.RegularPolygon(7, a),
            lambda: ep.Capsule((0, 0), (a, b), 0.2),
            lambda: ep.Segment((-a, 0), (b, 1)),
            lambda: ep.Ellipse(2 * a, b),
            lambda: ep.Slice(a, 2 * b),
            lambda: ep.Chain([(-1, 0), (0, a), (1, -b), (2, 0)]),
        ]
        return self.chance.choice(makers)()

    def spawn(self):
        chance = self.chance
        fixtures = [
            ep.Fixture(self.shape(), sensor=chance.random() < 0.2, filter=chance.choice(FILTERS))
            for _ in range(chance.choice((1, 1, 2)))
        ]
        kind = chance.choice(("static", "kinematic", "dynamic", "dynamic"))
        body = ep.RigidBody(kind, velocity=(0, 0) if kind == "static" else (chance.gauss(0, 5), 1))
        self.world.spawn(
            ep.Transform(self.point(), chance.uniform(-4, 4)), body, ep.Collider(*fixtures)
        )

    def edit(self, edit):
        chance, world = self.chance, self.world
        some = chance.sample(world.entities, min(len(world.entities), chance.choice((1, 8))))
        if edit == "swap":
            world.broadphase = chance.choice(BROADPHASES)
        elif edit == "step":
            world.step(3)
        elif edit == "shift":
            world.shift((100.3, -7))
            self.origin += (100.3, -7)
        for entity in some:
            if edit == "spawn":
                self.spawn()
            elif edit == "move":
                entity[ep.Transform].position = self.point()
            elif edit == "despawn":
                entity.despawn()
            elif edit == "reshape":
                entity[ep.Collider].fixtures[0].shape = self.shape()
            elif edit == "kind":
                entity[ep.RigidBody].kind = chance.choice(("static", "kinematic", "dynamic"))
            elif edit == "toggle":
                entity[ep.RigidBody].enabled ^= True

    def fixtures(self):
        return [
            fixture
            for _, body, collider in self.world.query(ep.RigidBody, ep.Collider)
            if body.enabled
            for fixture in collider.fixtures
        ]

    def options(self):
        """Random keywords for a query, and the fixtures that they let it see."""
        chance, entities = self.chance, self.world.entities
        ignore = chance.sample(entities, min(len(entities), chance.choice((0, 1, 20))))
        rule, sensors = chance.choice((None, None, *FILTERS)), chance.random() < 0.5
        where = chance.choice((None, lambda fixture: fixture.entity % 3))
        seen = [
            fixture
            for fixture in self.fixtures()
            if fixture.entity not in ignore
            and (sensors or not fixture.sensor)
            and (rule is None or collide(rule, fixture.filter))
            and (where is None or where(fixture))
        ]
        return {"filter": rule, "ignore": ignore, "sensors": sensors, "where": where}, seen


def collide(a, b):
    if a.group == b.group != 0:
        return a.group > 0
    return bool(a.category & b.mask and b.category & a.mask)


def pose_of(fixture):
    transform = fixture.entity[ep.Transform]
    return (*transform.position, transform.angle)


def gap(fixture, shape, pose):
    return ep.distance(fixture.shape, pose_of(fixture), shape, pose).distance


def cast_at_each(fixtures, shape, start, end, angle):
    """(fraction, fixture) for every convex part that is struck."""
    struck, question = [], entries.PairQuery()
    for fixture in fixtures:
        x, y, turn = pose_of(fixture)
        question.pose.position = (start - (x, y)).rotated(-turn)
        question.pose.rotation = math.cos(angle - turn), math.sin(angle - turn)
        question.direction = (end - start).rotated(-turn)
        for part in fixture.shape._parts:
            if shape is None:
                fractions = [question.impact.fraction] if entries.find_ray(part, question) else []
            else:
                fractions = [
                    question.impact.fraction
                    for own in shape._parts
                    if entries.find_cast(part, own, question)
                ]
            if fractions:
                struck.append((min(fractions), fixture))
    return struck


def assert_same_hits(hits, expected):
    assert all(a.fraction <= b.fraction for a, b in pairwise(hits))
    got = sorted((id(hit.fixture), hit.fraction) for hit in hits)
    wanted = sorted((id(fixture), fraction) for fraction, fixture in expected)
    assert [each[0] for each in got] == [each[0] for each in wanted]
    assert [each[1] for each in got] == pytest.approx([each[1] for each in wanted], abs=1e-7)
    assert all(hit.entity is hit.fixture.entity for hit in hits)
    assert all(hit.normal.length == pytest.approx(1) for hit in hits)


@seeded
@given(histories)
def test_rays_strike_what_brute_force_does(history):
    muddle = Muddle(*history)
    world = muddle.world
    options, seen = muddle.options()
    rays = [(muddle.point(), muddle.point()) for _ in range(6)]
    start = muddle.point()
    rays += [(start, start + way) for way in ((SIDE, 0), (0, -SIDE), (0, 0), (-1e7, 3e6))]
    batch = world.raycast_batch(*zip(*rays, strict=True), **options)
    for index, (start, end) in enumerate(rays):
        hits = world.raycast_all(start, end, **options)
        assert_same_hits(hits, cast_at_each(seen, None, start, end, 0))
        assert list(world.iter_raycast(start, end, **options)) == hits
        first = world.raycast(start, end, **options)
        assert first == (hits[0] if hits else None)
        row = [column[index].tolist() for column in batch]
        if first is None:
            assert row == [False, 0, list(end), [0, 0], 1]
        else:
            assert row == [
                True,
                first.entity,
                list(first.point),
                list(first.normal),
                first.fraction,
            ]
            assert first.point == pytest.approx(start.lerp(end, first.fraction), abs=1e-6, rel=0)


@seeded
@given(histories, st.sampled_from([63, 64, 65, 200]))
def test_a_batch_of_any_length_matches_its_rays_one_by_one(history, count):
    muddle = Muddle(*history)
    rays = [(muddle.point(), muddle.point()) for _ in range(count)]
    singles = [muddle.world.raycast(*ray) for ray in rays]
    batch = muddle.world.raycast_batch(*zip(*rays, strict=True))
    assert batch.entities.tolist() == [hit.entity if hit else 0 for hit in singles]
    assert batch.fractions.tolist() == [hit.fraction if hit else 1 for hit in singles]


@seeded
@given(histories)
def test_shape_casts_strike_what_brute_force_does(history):
    muddle = Muddle(*history)
    world = muddle.world
    for _ in range(3):
        options, seen = muddle.options()
        cast = muddle.shape(), muddle.point(), muddle.point(), muddle.chance.uniform(-4, 4)
        hits = world.shape_cast_all(*cast, **options)
        assert_same_hits(hits, cast_at_each(seen, *cast))
        assert list(world.iter_shape_cast(*cast, **options)) == hits
        assert world.shape_cast(*cast, **options) == (hits[0] if hits else None)
        shape, start, end, angle = cast
        for hit in hits[:3]:
            assert gap(hit.fixture, shape, (*start.lerp(end, hit.fraction), angle)) < 1e-6


@seeded
@given(histories)
def test_overlaps_are_the_fixtures_at_no_distance(history):
    muddle = Muddle(*history)
    world, (options, seen) = muddle.world, muddle.options()
    shape, point, corner = muddle.shape(), muddle.point(), muddle.point()
    low, high = ep.Vec2(*map(min, point, corner)), ep.Vec2(*map(max, point, corner))
    for name, arguments, probe, pose in (
        ("overlap_shape", (shape, (*point, 1)), shape, (*point, 1)),
        ("overlap_box", (low, high), ep.Box(*(high - low)), (*low.lerp(high, 0.5), 0)),
        ("overlap_point", (point,), ep.Circle(1e-8), (*point, 0)),
    ):
        found = getattr(world, name)(*arguments, **options)
        expected = {(each.entity, each) for each in seen if gap(each, probe, pose) == 0}
        assert set(found) == expected
        assert len(found) == len(expected)
        assert list(getattr(world, f"iter_{name}")(*arguments, **options)) == found


@seeded
@given(histories, st.sampled_from([None, 0, 1.5]))
def test_nearest_goes_through_the_fixtures_by_distance(history, within):
    muddle = Muddle(*history)
    world, (options, seen), point = muddle.world, muddle.options(), muddle.point()
    gaps = {fixture: gap(fixture, ep.Circle(1e-8), (*point, 0)) for fixture in seen}
    gaps = {key: value for key, value in gaps.items() if within is None or value <= within}
    found = list(world.iter_nearest(point, within, **options))
    assert [each.distance for each in found] == pytest.approx(sorted(gaps.values()), abs=1e-6)
    assert {each.fixture: each.distance for each in found} == pytest.approx(gaps, abs=1e-6)
    assert world.nearest(point, within, **options) == (found[0] if found else None)
    for each in islice((each for each in found if each.distance > 0), 5):
        assert each.point + each.normal * each.distance == pytest.approx(point, abs=1e-6, rel=0)


def overlapping(boxes):
    below = (boxes[:, None, :2] <= boxes[None, :, 2:]).all(axis=2)
    return list(zip(*np.nonzero(np.triu(below & below.T, 1)), strict=True))


@pytest.mark.parametrize("kind", [TreeBroadphase, SweepBroadphase, BruteBroadphase])
@seeded
@given(st.integers(0, 2**32), st.integers(0, 150), st.sampled_from([0, 1e6]), st.booleans())
def test_a_broadphase_gives_each_overlapping_pair_once(kind, seed, count, origin, on_grid):
    chance, broadphase = np.random.default_rng(seed), kind()
    for _ in range(2):
        lows, sizes = chance.uniform(0, 10, (count, 2)), chance.exponential(0.7, (count, 2))
        boxes = np.hstack([lows, lows + sizes]) + origin
        # On a grid, boxes touch exactly, coincide and have no area.
        boxes = boxes.round() if on_grid else boxes
        assert sorted(map(tuple, np.sort(broadphase.pairs(boxes)))) == overlapping(boxes)


def may_meet(a, b):
    kinds = {fixture.entity[ep.RigidBody].kind for fixture in (a, b)}
    moving = "dynamic" in kinds or ((a.sensor or b.sensor) and kinds != {"static"})
    return moving and a.entity is not b.entity and collide(a.filter, b.filter)


@seeded
@given(histories)
def test_the_pair_table_follows_every_edit(history):
    *start, edits = history
    muddle = Muddle(*start, ())
    world, state = muddle.world, muddle.world._engine.state
    for edit in ("step", *edits):
        muddle.edit(edit)
        world.step()
        contacts = state.contacts.used
        table = [tuple(sorted(pair)) for pair in contacts["fixtures"][contacts["key"] != 0]]
        owners = {row: fixture for fixture in muddle.fixtures() for row in fixture._rows}
        rows = sorted(owners)
        boxes = state.fat_boxes.array.view(np.float64).reshape(-1, 4)[rows]
        near = ((rows[i], rows[j]) for i, j in overlapping(boxes))
        assert len(set(table)) == len(table)
        assert all(may_meet(owners[i], owners[j]) for i, j in table)
        expected = {(i, j) for i, j in near if may_meet(owners[i], owners[j])}
        assert expected <= set(table)
        # A pair whose boxes have parted stays only until its manifold is next computed.
        for i, j in set(table) - expected:
            both = boxes[[rows.index(i), rows.index(j)]]
            assert (both[:, :2].max(axis=0) - both[:, 2:].min(axis=0)).max() < 2.0
    paired = {frozenset((owners[i], owners[j])) for i, j in table}
    bounds = {each: each.shape.bounds(pose_of(each)) for each in muddle.fixtures()}
    for a, b in combinations(bounds, 2):
        close = all(
            bounds[p].low[i] <= bounds[q].high[i] for p, q in ((a, b), (b, a)) for i in (0, 1)
        )
        if close and may_meet(a, b) and gap(a, b.shape, pose_of(b)) == 0:
            assert frozenset((a, b)) in paired
