import math

import pytest

import ecsphys as ep
from ecsphys.collision.convex import GJK, SAT, entries

ORIGIN = (0, 0, 0)
BOX = ep.Box(1, 1)
algorithms = pytest.mark.parametrize("algorithm", ["sat", "gjk"])
methods = pytest.mark.parametrize("method", [SAT, GJK])


def test_distance_gives_the_nearest_points():
    found = ep.distance(ep.Box(2, 2), (10, 0, math.pi / 2), ep.Circle(1), (14, 5, 0))
    assert found.distance == pytest.approx(4)
    assert found.normal == pytest.approx((0.6, 0.8))
    assert (*found.point_a, *found.point_b) == pytest.approx((11, 1, 13.4, 4.2))


def test_ellipse_is_a_true_curve():
    # A tilted ellipse reaches down by the root of (a sin t)^2 + (b cos t)^2.
    found = ep.distance(ep.Box(200, 2), (0, -1, 0), ep.Ellipse(6, 2), (3, 5, 0.4))
    assert found.distance == pytest.approx(5 - math.hypot(3 * math.sin(0.4), math.cos(0.4)), 1e-10)


@algorithms
@pytest.mark.parametrize("pose", [(1, 0, 0), (1, 1, 0), (0.3, -1, 0)])
def test_exact_touch_has_a_point_but_no_depth(pose, algorithm):
    assert ep.distance(BOX, ORIGIN, BOX, pose).distance == 0
    assert ep.penetration(BOX, ORIGIN, BOX, pose, algorithm) is None
    assert ep.manifold(BOX, ORIGIN, BOX, pose, algorithm=algorithm).points[0].separation == 0


@algorithms
@pytest.mark.parametrize(
    ("shape", "depth"),
    [
        (ep.Circle(1), 2),
        (ep.Box(3, 1), 1),
        (ep.Capsule((-1, 0), (1, 0), 0.25), 0.5),
        (ep.Ellipse(4, 1), 1),
        (ep.Ellipse(1, 1), 1),
        (ep.RegularPolygon(256, 1), 2 * math.cos(math.pi / 256)),
    ],
)
def test_coincident_shapes_overlap_by_their_least_width(shape, depth, algorithm):
    found = ep.penetration(shape, (3, 4, 1), shape, (3, 4, 1), algorithm)
    assert found.depth == pytest.approx(depth)
    assert found.normal.length == pytest.approx(1)


@algorithms
def test_collinear_capsules_meet_end_to_end(algorithm):
    capsule = ep.Capsule((-1, 0), (1, 0), 0.5)
    normal, (point,) = ep.manifold(capsule, ORIGIN, capsule, (2.9, 0, 0), algorithm=algorithm)
    assert (*normal, *point.point, point.separation) == pytest.approx((1, 0, 1.45, 0, -0.1))


@algorithms
@pytest.mark.parametrize(
    ("shape", "ends"),
    [
        (ep.Box(1, 1, offset=(0, 0.5)), [-0.5, 0.5]),
        (ep.Box(1, 1, radius=0.1, offset=(0, 0.5)), [-0.4, 0.4]),
        (ep.Capsule((-1, 0.2), (1, 0.2), 0.2), [-1, 1]),
        (ep.HalfEllipse(2, 1), [-1, 1]),
        (ep.Slice(2, 1, angle=0.5), [0, 2]),
    ],
)
def test_flat_side_rests_on_both_ends(shape, ends, algorithm):
    ground = (ep.Box(20, 2), (0, -1, 0))
    for scene in (*ground, shape, (0, -0.01, 0)), (shape, (0, -0.01, 0), *ground):
        points = sorted(ep.manifold(*scene, algorithm=algorithm).points)
        assert [p.point.x for p in points] == pytest.approx(ends, abs=1e-9)
        assert [p.point.y for p in points] == pytest.approx([-0.005, -0.005])


@algorithms
def test_ids_survive_a_change_of_reference_face(algorithm):
    def ids(angle):
        found = ep.manifold(BOX, ORIGIN, BOX, (0.4, 0.95, angle), algorithm=algorithm)
        return [point.id for point in sorted(found.points)]

    assert ids(0.02) == ids(0) == ids(-0.02)


def test_manifold_follows_a_given_normal():
    found = ep.manifold(BOX, (0, 0, math.pi), BOX, (0.8, 0.9, 0), normal=(3, 0))
    assert found.normal == pytest.approx((1, 0))
    assert [point.separation for point in found.points] == pytest.approx([-0.2, -0.2])


def test_margin_admits_near_points():
    assert ep.manifold(BOX, ORIGIN, BOX, (0, 1.1, 0)) is None
    assert len(ep.manifold(BOX, ORIGIN, BOX, (0, 1.1, 0), margin=0.2).points) == 2


@methods
@pytest.mark.parametrize(
    ("shape", "position", "grazing"),
    [
        (BOX, (1.01, 0.999), True),
        (BOX, (1.01, 1.001), True),
        (BOX, (1, 1), True),
        (BOX, (1.01, 0.98), False),
        (ep.Segment((0, 0), (0, 1)), (0.2, 0.5), False),
        (ep.RegularPolygon(3, 1, angle=-math.pi / 2), (0, 1.5), False),
    ],
)
def test_only_corner_to_corner_contact_is_grazing(shape, position, grazing, method):
    q = entries.PairQuery()
    q.pose.position, q.pose.rotation = position, (1, 0)
    assert entries.find_manifold(*BOX._parts, *shape._parts, q, 0.02, method)
    assert q.manifold.grazing == grazing


def test_chain_answers_as_its_nearest_link():
    chain, ball = ep.Chain([(0, 0), (4, 0), (4, 4)]), ep.Circle(1)
    assert ep.distance(chain, ORIGIN, ball, (2.5, 3, 0)).distance == pytest.approx(0.5)
    assert ep.penetration(ball, (3.4, 0.9, 0), chain, ORIGIN) == (pytest.approx(0.4), (1, 0))
    assert ep.manifold(chain, ORIGIN, ball, (3.4, 0.9, 0)).normal == (-1, 0)
    impact = ep.time_of_impact(chain, ORIGIN, ORIGIN, ball, (0, 3, 0), (10, 3, 0))
    assert impact.fraction == pytest.approx(0.3)


def test_time_of_impact_sees_rotation():
    # A rod that turns about its end touches a ball at (0, 2) when 2 cos t is the ball's radius.
    rod, ball = ep.Segment((0, 0), (3, 0)), (ep.Circle(1), (0, 2, 0), (0, 2, 0))
    impact = ep.time_of_impact(rod, ORIGIN, (0, 0, math.tau), *ball)
    assert impact.fraction == pytest.approx(1 / 6, abs=1e-6)


def test_fast_spin_that_just_misses_is_no_impact():
    wall = (ep.Box(2, 10), (2.001, 0, 0), (2.001, 0, 0))
    assert ep.time_of_impact(ep.RegularPolygon(64, 1), ORIGIN, (0, 0, 50), *wall) is None


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: ep.distance(BOX, (0, 0), BOX, ORIGIN), r"pose_a must be \(x, y, angle\)"),
        (lambda: ep.distance(BOX, ORIGIN, ep.Box, ORIGIN), "shape_b must be a shape"),
        (lambda: ep.penetration(BOX, ORIGIN, BOX, (0, math.nan, 0)), "pose_b must be finite"),
        (lambda: ep.penetration(BOX, ORIGIN, BOX, ORIGIN, "gkj"), "Did you mean 'gjk'"),
        (lambda: ep.manifold(BOX, ORIGIN, BOX, ORIGIN, normal=(0, 0)), "normal"),
        (lambda: ep.manifold(BOX, ORIGIN, BOX, ORIGIN, margin=-1), "margin"),
        (lambda: ep.time_of_impact(BOX, ORIGIN, None, BOX, ORIGIN, ORIGIN), "end_a"),
    ],
)
def test_bad_input_gets_a_clear_error(ask, message):
    with pytest.raises(ep.EcsphysError, match=message):
        ask()
