"""Every convex routine, on every pair of shapes, against shapely and brute force.

Set ECSPHYS_EXAMPLES to try more cases.
"""

import math
import os
from random import Random

import numpy as np
import pytest
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ecsphys as ep
from ecsphys.collision.convex import GJK, SAT, entries
from ecsphys.collision.convex.types import SLOP

EXAMPLES = int(os.environ.get("ECSPHYS_EXAMPLES", "8"))
SAG = 1e-4  # of the polygons that stand in for curves
ORIGIN = (0, 0, 0)


def seeded(times=1):
    return settings(
        max_examples=EXAMPLES * times,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


class Dice(Random):
    """Half of all scenes lie on a coarse grid, which is where touches are exact."""

    def __init__(self, seed):
        super().__init__(seed)
        self.grid = self.random() < 0.5

    def size(self):
        return self.choice([0.5, 1, 2]) if self.grid else 2.5 * self.random() ** 2 + 0.02

    def point(self, reach=1.5):
        x, y = self.uniform(-reach, reach), self.uniform(-reach, reach)
        return ep.Vec2(round(2 * x) / 2, round(2 * y) / 2) if self.grid else ep.Vec2(x, y)

    def angle(self):
        return (
            self.choice([0, 0, 0, 1, 2, 4, 6]) * math.pi / 4 if self.grid else self.uniform(-4, 4)
        )

    def pose(self, reach=1.5):
        return (*self.point(reach), self.angle())

    def ring(self, count):
        width, height = self.size(), self.size()
        turns = sorted(self.sample(range(400), count))
        return [(width * math.cos(t / 64), height * math.sin(t / 64)) for t in turns]

    def shape(self, kind):
        shape = KINDS[kind](self)
        return shape.moved(self.point(0.5), self.angle()) if self.random() < 0.3 else shape


KINDS = {
    "circle": lambda d: ep.Circle(d.size() / 2),
    "box": lambda d: ep.Box(d.size(), d.size()),
    "polygon": lambda d: ep.Polygon(d.ring(d.randint(3, 9))),
    "many-sided": lambda d: ep.Polygon(d.ring(d.choice([17, 40, 65, 256]))),
    "rounded": lambda d: ep.Polygon(d.ring(d.randint(3, 6)), radius=d.size() / 4),
    "capsule": lambda d: ep.Capsule((-d.size(), 0), (0, 0), d.size() / 2),
    "segment": lambda d: ep.Segment((-d.size(), 0), (d.size(), 0)),
    "ellipse": lambda d: ep.Ellipse(d.size(), d.size()),
    "half-ellipse": lambda d: ep.HalfEllipse(d.size(), d.size()),
    "slice": lambda d: ep.Slice(d.size(), min(math.pi, d.size() * math.pi / 2)),
}
dice = st.integers(0, 2**48).map(Dice)
kinds = st.sampled_from(list(KINDS))
every_kind = pytest.mark.parametrize("kind", KINDS)


def scenes(d, kind):
    """A shape of one kind against one of each kind."""
    for other in KINDS:
        yield d.shape(kind), d.pose(0.5), d.shape(other), d.pose()


def points_of(shape, pose):
    x, y, angle = pose
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array(shape.outline(SAG)) @ [[cos, sin], [-sin, cos]] + (x, y)


def figure(shape, pose):
    return shapely.multipoints(points_of(shape, pose)).convex_hull


def gap_along(a, pose_a, b, pose_b, normal):
    """The exact gap on one axis, from the support functions written in Python."""

    def reach(shape, pose, direction):
        local = direction.rotated(-pose[2])
        return shape.support(local).dot(local) + direction.dot(pose[:2])

    return -reach(b, pose_b, -normal) - reach(a, pose_a, normal)


def signed_distance(*scene):
    overlap = ep.penetration(*scene, algorithm="gjk")
    return -overlap.depth if overlap else ep.distance(*scene).distance


def shifted(pose, offset):
    return (pose[0] + offset[0], pose[1] + offset[1], pose[2])


def question(pose, direction=(0, 0)):
    q = entries.PairQuery()
    q.pose.position, q.pose.rotation = pose[:2], (math.cos(pose[2]), math.sin(pose[2]))
    q.direction = direction
    return q


def at_gap(a, pose_a, b, pose_b, gap):
    """The same scene with B slid along the normal until the gap is as asked."""
    normal = ep.distance(a, pose_a, b, pose_b).normal
    slide = gap - signed_distance(a, pose_a, b, pose_b)
    return a, pose_a, b, shifted(pose_b, normal * slide)


@every_kind
@seeded()
@given(dice)
def test_distance_and_overlap_match_shapely(kind, d):
    for scene in scenes(d, kind):
        found = ep.distance(*scene)
        first, second = figure(*scene[:2]), figure(*scene[2:])
        assert found.distance == pytest.approx(first.distance(second), abs=2 * SAG)
        assert found.normal.length == pytest.approx(1)
        assert first.distance(shapely.Point(found.point_a)) <= 2 * SAG
        assert second.distance(shapely.Point(found.point_b)) <= 2 * SAG
        if first.buffer(-1e-6).intersects(second):
            assert ep.penetration(*scene)


@every_kind
@seeded()
@given(dice)
def test_no_axis_has_a_wider_gap_than_the_normal(kind, d):
    turns = np.linspace(0, math.tau, 361)
    axes = np.array([np.cos(turns), np.sin(turns)])
    for scene in scenes(d, kind):
        gap = signed_distance(*scene)
        assert gap_along(*scene, ep.distance(*scene).normal) == pytest.approx(gap, abs=1e-8)
        gaps = (points_of(*scene[2:]) @ axes).min(0) - (points_of(*scene[:2]) @ axes).max(0)
        assert gaps.max() <= gap + 2 * SAG


@every_kind
@seeded(2)
@given(dice)
def test_sat_and_gjk_agree_on_depth_in_both_orders(kind, d):
    for scene in scenes(d, kind):
        depth = max(0, -signed_distance(*scene))
        for order in scene, (*scene[2:], *scene[:2]):
            for algorithm in "sat", "gjk":
                found = ep.penetration(*order, algorithm=algorithm)
                assert (found.depth if found else 0) == pytest.approx(depth, abs=1e-7)
                if found:
                    assert gap_along(*order, found.normal) == pytest.approx(-depth, abs=1e-7)


@every_kind
@seeded()
@given(dice, st.sampled_from([-0.01, -0.001, 0, 0.001, 0.015]))
def test_manifold_points_lie_midway_between_the_surfaces(kind, d, wanted):
    for scene in scenes(d, kind):
        scene = at_gap(*scene, wanted)
        gap, figures = signed_distance(*scene), (figure(*scene[:2]), figure(*scene[2:]))
        for algorithm in "sat", "gjk":
            found = ep.manifold(*scene, margin=0.02, algorithm=algorithm)
            assert found.normal.length == pytest.approx(1)
            # A's face may be preferred by a tenth of the slop.
            assert found.points[0].separation == pytest.approx(gap, abs=0.11 * SLOP)
            assert gap_along(*scene, found.normal) == pytest.approx(gap, abs=SLOP)
            assert len({point.id for point in found.points}) == len(found.points)
            point, separation, _ = found.points[0]
            half = found.normal * (separation / 2)
            assert figures[0].distance(shapely.Point(point - half)) < 0.2 * SLOP
            assert figures[1].distance(shapely.Point(point + half)) < 0.2 * SLOP
            # A second point is measured across the face, even beside a corner's normal.
            for point, separation, _ in found.points[1:]:
                away = shapely.distance(figures, shapely.Point(point))
                assert away.max() < abs(separation) / 2 + 2 * SAG


@every_kind
@seeded()
@given(dice)
def test_gap_of_an_empty_manifold_is_a_lower_bound(kind, d):
    for a, _, b, pose in scenes(d, kind):
        gap = signed_distance(a, ORIGIN, b, pose)
        for method in SAT, GJK:
            q = question(pose)
            if entries.find_manifold(*a._parts, *b._parts, q, 0.02, method):
                assert gap <= 0.02 + 1e-9
            else:
                assert gap > 0.019
                assert q.manifold.gap <= gap + 1e-9


@every_kind
@seeded()
@given(dice)
def test_answers_are_the_same_1000_km_away(kind, d):
    far = ep.Vec2(1e6, -1e6)
    for a, pose_a, b, pose_b in scenes(d, kind):
        gap = pytest.approx(signed_distance(a, pose_a, b, pose_b), abs=1e-7)
        assert signed_distance(a, shifted(pose_a, far), b, shifted(pose_b, far)) == gap
        moved = [s.moved(far + pose[:2], pose[2]) for s, pose in ((a, pose_a), (b, pose_b))]
        assert signed_distance(moved[0], ORIGIN, moved[1], ORIGIN) == gap


@every_kind
@seeded(10)
@given(dice)
def test_bounds_and_containment_match_shapely(kind, d):
    shape, pose, point = d.shape(kind), d.pose(), d.point(1)
    q = question(pose)
    entries.find_bounds(*shape._parts, q)
    assert (*q.box.low, *q.box.high) == pytest.approx(figure(shape, pose).bounds, abs=SAG)
    away = figure(shape, ORIGIN).distance(shapely.Point(point))
    if not 0 < away <= SAG:
        assert entries.find_inside(*shape._parts, question((*point, 0))) == (away == 0)


def check_cast(hit, impact, obstacle, start, delta):
    """Check a moving point against the figure that it may not enter."""
    path = shapely.LineString([start, start + delta])
    solid = obstacle.buffer(-1e-6)
    if solid.contains(shapely.Point(start)):
        assert (hit, impact.fraction, tuple(impact.point)) == (True, 0, start)
    if not hit:
        # Only what starts on the surface may touch it and still miss.
        leaves = obstacle.distance(shapely.Point(start)) < 1e-6
        assert not path.intersects(solid if leaves else obstacle) or (
            not path.intersects(solid) and obstacle.area > 0
        )
        return
    assert math.hypot(*impact.normal) == pytest.approx(1)
    end = start + delta * impact.fraction
    assert obstacle.distance(shapely.Point(end)) <= 2 * SAG
    if impact.fraction > 0:
        assert not shapely.LineString([start, end]).intersects(solid)
        assert delta.dot(impact.normal) <= 1e-4
        heights = (shapely.get_coordinates(obstacle) - end) @ tuple(impact.normal)
        assert heights.max() <= 1e-5


@every_kind
@seeded(20)
@given(dice)
def test_rays_match_shapely(kind, d):
    shape, start = d.shape(kind), d.point(2)
    delta = (d.point(0.7) - start) * d.choice([0, 1, 2, 2, 1000])
    q = question((*start, 0), delta)
    hit = entries.find_ray(*shape._parts, q)
    check_cast(hit, q.impact, figure(shape, ORIGIN), start, delta)
    if hit:
        assert tuple(q.impact.point) == pytest.approx(start + delta * q.impact.fraction, abs=1e-4)


@every_kind
@seeded()
@given(dice)
def test_shape_casts_match_a_ray_at_the_minkowski_difference(kind, d):
    for a, _, b, (_, _, angle) in scenes(d, kind):
        start = d.point(3)
        delta = (d.point(1) - start) * d.choice([0, 1, 2, 2])
        q = question((*start, angle), delta)
        hit = entries.find_cast(*a._parts, *b._parts, q)
        difference = minkowski_sum(points_of(a, ORIGIN), -points_of(b, (0, 0, angle)))
        check_cast(hit, q.impact, difference, start, delta)
        if hit and q.impact.fraction > 0:
            touch = shapely.Point(*q.impact.point)
            assert figure(a, ORIGIN).distance(touch) <= SAG
            assert figure(b, (*start + delta * q.impact.fraction, angle)).distance(touch) <= SAG


def minkowski_sum(first, second):
    """Each corner of the sum joins the two corners that are farthest in some direction."""
    edges = np.concatenate([np.roll(ring, -1, 0) - ring for ring in (first, second)])
    turns = np.arctan2(-edges[:, 0], edges[:, 1]) + 1e-6
    axes = np.array([np.cos(turns), np.sin(turns)])
    corners = first[(first @ axes).argmax(0)] + second[(second @ axes).argmax(0)]
    return shapely.multipoints(corners).convex_hull


@seeded(15)
@given(dice, kinds, kinds)
def test_time_of_impact_matches_dense_sampling(d, kind_a, kind_b):
    a, b = d.shape(kind_a), d.shape(kind_b)
    path_a, path_b = np.array([d.pose(1), d.pose(1)]), np.array([d.pose(4), d.pose(2)])

    def scene(t):
        return a, (1 - t, t) @ path_a, b, (1 - t, t) @ path_b

    impact = ep.time_of_impact(a, *path_a, b, *path_b)
    if impact:
        assert signed_distance(*scene(impact.fraction)) <= 1.001e-6
        assert impact.normal.length == pytest.approx(1)
    if not impact or impact.fraction > 0:
        for t in np.linspace(0, impact.fraction if impact else 1, 100):
            assert ep.distance(*scene(t)).distance > 0
    if impact and impact.fraction > 0:
        touch = scene(impact.fraction)
        assert figure(*touch[:2]).distance(shapely.Point(impact.point)) <= 2 * SAG
        assert gap_along(*touch, impact.normal) == pytest.approx(0, abs=1e-5)


def link_contacts(chain, shape, pose, method, link_first):
    """Each link's normal (away from the chain) and least separation, where it has points."""
    back = (*-ep.Vec2(*pose[:2]).rotated(-pose[2]), -pose[2])
    for link in chain._parts:
        q = question(pose if link_first else back)
        parts = (link, *shape._parts) if link_first else (*shape._parts, link)
        if entries.find_manifold(*parts, q, 0.02, method):
            normal = ep.Vec2(*q.manifold.normal)
            normal = normal if link_first else -normal.rotated(pose[2])
            yield normal, q.manifold.points[0].separation, q.manifold.grazing


@every_kind
@seeded(10)
@given(dice, st.sampled_from([SAT, GJK]), st.booleans())
def test_straight_chain_pushes_only_along_its_face(kind, d, method, link_first):
    shape, (x, _, angle) = d.shape(kind), d.pose(1)
    chain = ep.Chain([(-20, 0), *((i * 0.25, 0) for i in range(-24, 25)), (20, 0)])
    low, high = shape.bounds((0, 0, angle))
    depth = min(d.choice([0, 0.002, 0.03]), (high.y - low.y) / 8) - 1e-6
    side = d.choice([1, -1])
    pose = (x, -low.y - depth if side > 0 else depth - high.y, angle)
    contacts = list(link_contacts(chain, shape, pose, method, link_first))
    for normal, _, _ in contacts:
        assert normal == pytest.approx((0, side), abs=1e-6)
    solved = [separation for _, separation, grazing in contacts if not grazing]
    if depth < SLOP:
        assert min(solved) == pytest.approx(-depth, abs=1e-5)
    else:
        # A slanted needle is held where it crosses the chain, which is above its tip.
        assert -depth - 1e-5 <= min(solved) < 0


@every_kind
@seeded(10)
@given(dice, st.sampled_from([SAT, GJK]), st.booleans())
def test_bent_chain_has_no_holes_and_no_false_depths(kind, d, method, link_first):
    points, heading, bend = [ep.Vec2(-2, 0)], 0, d.choice([0.01, 0.3, 2])
    for _ in range(8):
        points.append(points[-1] + ep.Vec2(d.size(), 0).rotated(heading))
        heading += d.uniform(-bend, bend)
    chain, shape, angle = ep.Chain(points), d.shape(kind), d.uniform(-4, 4)
    aim = d.choice(points) + d.point(0.1)
    start = aim + ep.Vec2(40, 0).rotated(d.uniform(-4, 4))
    impact = ep.time_of_impact(chain, ORIGIN, ORIGIN, shape, (*start, angle), (*aim, angle))
    pose = impact and (*start.lerp(aim, impact.fraction) - impact.normal * 0.001, angle)
    if pose and ep.penetration(chain, ORIGIN, shape, pose):
        contacts = list(link_contacts(chain, shape, pose, method, link_first))
        assert -2 * SLOP < min(separation for _, separation, _ in contacts) < 0
