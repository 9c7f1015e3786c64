import math

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import ecsphys as ep

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)
seeds = st.integers(0, 2**32)
METHODS = ["douglas-peucker", "visvalingam", "cluster"]
SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]
ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]


def star(seed, count=40):
    random = np.random.default_rng(seed)
    angles = (np.arange(count) + random.uniform(0, 0.9, count)) * math.tau / count
    return np.column_stack((np.cos(angles), np.sin(angles))) * random.uniform(0.2, 5, (count, 1))


def circle(count):
    return [ep.Vec2(10, 0).rotated(math.tau * i / count) for i in range(count)]


def spiral(random):
    """A band wound several times, so that no point sees much of it."""
    angles = np.linspace(0, random.uniform(2, 5) * math.tau, 120)
    rays = np.column_stack((np.cos(angles), np.sin(angles)))
    inner = 2 + angles[:, None]
    return np.vstack((rays * (inner + random.uniform(0.5, 4, (120, 1))), (rays * inner)[::-1]))


def comb(random):
    """Teeth down to a thousandth as wide as they are long, with their roots on one line."""
    points = [(30, -1), (0, -1)]
    for x in range(30):
        width, height = 10 ** random.uniform(-2, -0.1), random.uniform(1, 10)
        points += [(x, 0), (x, height), (x + width, height), (x + width, 0)]
    return np.array(points)


def coast(random):
    """The rim of a random walk over a grid: bays within bays, and many corners in line."""
    cells = np.cumsum(np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[random.integers(0, 4, 300)], 0)
    return np.array(shapely.union_all(shapely.box(*cells.T, *(cells + 1).T)).exterior.coords)


def tangle(random):
    """A tight outline through scattered points, full of slivers and narrow necks."""
    points = shapely.multipoints(random.uniform(-5, 5, (150, 2)))
    return np.array(shapely.concave_hull(points).exterior.coords)


def assert_tiles(pieces, area):
    shapes = [shapely.Polygon(piece.vertices) for piece in pieces]
    assert sum(piece.area for piece in pieces) == approx(area.area, rel=1e-7)
    union = shapely.union_all(shapes)
    assert union.symmetric_difference(area).area < 1e-7 * area.area


@seeded
@given(seeds)
def test_hull_is_made_of_the_points_and_holds_them_all(seed):
    points = np.random.default_rng(seed).integers(-6, 6, (30, 2))
    corners = ep.convex_hull(points).vertices
    assert set(corners) <= set(map(tuple, points.tolist()))
    for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
        assert all((b - a).cross(point - np.array(a)) >= 0 for point in points)


@pytest.mark.parametrize("points", [[], [(1, 1)] * 5, [(0, 0), (1, 1), (3, 3)]])
def test_hull_of_points_with_no_area_is_refused(points):
    with pytest.raises(ep.EcsphysError, match="enclose no area"):
        ep.convex_hull(points)


@pytest.mark.parametrize(
    "points",
    [ELL, ELL[::-1], [*ELL, ELL[0]], [ELL[0], (0.5, 0), (0.5, 0), *ELL[1:]], np.array(ELL)],
    ids=["plain", "clockwise", "closed", "repeated and collinear", "array"],
)
def test_untidy_outline_splits_into_the_fewest_pieces(points):
    pieces = ep.decompose(points)
    assert len(pieces) == 2
    assert_tiles(pieces, shapely.Polygon(ELL))


def test_convex_outline_stays_whole_unless_it_has_too_many_corners():
    assert len(ep.decompose(circle(200))) == 1
    assert_tiles(ep.decompose(circle(700)), shapely.Polygon(circle(700)))


def test_frame_splits_into_four():
    pieces = ep.decompose(SQUARE, holes=[[(1, 1), (3, 1), (3, 3), (1, 3)]])
    assert (len(pieces), sum(piece.area for piece in pieces)) == (4, approx(12))


@pytest.mark.parametrize(
    ("points", "area"),
    [
        ([(0, 0), (1, 0), (1, 1), (2, 1), (2, 2), (1, 2), (1, 1), (0, 1)], 2),
        ([(0, 0), (4, 0), (4, 4), (2, 0), (0, 4)], 8),
        ([*SQUARE, (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)], 12),
        ([(0, 0), (4, 0), (9, 0), (4, 0), (4, 4), (0, 4)], 16),
    ],
    ids=["corner to corner", "corner to edge", "keyhole", "spike"],
)
@pytest.mark.parametrize("angle", [0, 0.1, 0.7, 2.3, 4.1])
def test_outline_may_touch_itself(points, area, angle):
    pieces = ep.decompose(ep.Vec2(*point).rotated(angle) for point in points)
    assert sum(piece.area for piece in pieces) == approx(area)


@pytest.mark.parametrize(
    ("points", "place"),
    [
        ([(0, 0), (2, 2), (2, 0), (0, 2)], r"\(1, 1\)"),
        ([(0, 0), (1, 1), (2, 2), (2, 0), (1, 1), (0, 2)], r"\(1, 1\)"),
        ([(0, 0), (6, 0), (6, 5), (2, 5), (2, 2), (4, 2), (4, 6), (0, 6)], r"\(4, 5\)"),
    ],
    ids=["bow tie", "through a corner", "inner loop"],
)
def test_crossing_is_refused_with_its_place(points, place):
    with pytest.raises(ValueError, match=f"crosses itself at {place}"):
        ep.decompose(points)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([(0, 0), (1, 1)],), "at least 3"),
        (([(0, 0), (1, 1), (2, 2)],), "no area"),
        (([(0, 0), (1, math.nan), (2, 0)],), "point 1 must be finite"),
        ((SQUARE, [[(3, 3), (5, 3), (5, 5)]]), "Hole 0 reaches outside"),
        ((SQUARE, [SQUARE]), "holes do not take"),
        ((SQUARE, ELL), "Hole 0 point 0 must be a pair"),
    ],
)
def test_unusable_outline_is_refused(arguments, message):
    with pytest.raises(ep.EcsphysError, match=message):
        ep.decompose(*arguments)


@seeded
@given(seeds, st.sampled_from([0, 1e5]))
def test_pieces_tile_the_outline_and_are_at_most_two_a_dent(seed, offset):
    points = star(seed) + offset
    pieces = ep.decompose(points)
    assert_tiles(pieces, shapely.Polygon(points))
    corners = [ep.Vec2(*point) for point in points]
    dents = sum(
        (corners[i - 1] - corners[i - 2]).cross(corners[i] - corners[i - 1]) < 0 for i in range(40)
    )
    assert len(pieces) <= 2 * dents + 1


@pytest.mark.parametrize("outline", [spiral, comb, coast, tangle])
@pytest.mark.parametrize(("seed", "scale"), [(0, 1), (1, 1), (2, 0.05), (3, 200)])
@pytest.mark.parametrize("angle", [0, 0.7])
def test_intricate_outline_keeps_its_area(outline, seed, scale, angle):
    points = [ep.Vec2(*p).rotated(angle) * scale for p in outline(np.random.default_rng(seed))]
    assert_tiles(ep.decompose(points), shapely.Polygon(points))


@pytest.mark.corpus("polygons/*.dat")
def test_public_polygon_keeps_its_area(corpus_file):
    points = np.loadtxt(corpus_file, skiprows=1)
    assert_tiles(ep.decompose(points), shapely.make_valid(shapely.Polygon(points)))


@pytest.mark.parametrize("method", METHODS)
def test_simplify_removes_jitter_and_keeps_the_corners(method):
    corner = [ep.Vec2(2, 1.999), ep.Vec2(1.998, 2.001)]
    jittery = [point.rotated(turn * math.pi / 2) for turn in range(4) for point in corner]
    kept = ep.simplify(jittery, 0.2, method)
    assert len(kept) == 4
    assert shapely.Polygon(kept).area == approx(16, abs=0.02)


@pytest.mark.parametrize("method", METHODS)
@seeded
@given(seeds, st.floats(0, 20))
def test_simplified_outline_is_a_simple_subsequence(method, seed, tolerance):
    points = list(map(tuple, star(seed).tolist()))
    order = [points.index(point) for point in ep.simplify(points, tolerance, method)]
    assert sum(a > b for a, b in zip(order, order[1:] + order[:1], strict=True)) == 1
    assert shapely.Polygon([points[i] for i in order]).is_valid


@seeded
@given(seeds, st.floats(0, 3))
def test_douglas_peucker_stays_within_the_tolerance(seed, tolerance):
    points = star(seed)
    ring = shapely.LinearRing(ep.simplify(points, tolerance))
    assert shapely.distance(ring, shapely.points(points)).max() <= tolerance + 1e-9


def test_visvalingam_goes_by_area_and_not_by_distance():
    line = [(0, 0), (1, 0), (1.01, 5), (1.02, 0), (2, 0), (12, 0.3), (22, 0)]
    assert ep.simplify(line, 0.5, "visvalingam", closed=False) == [
        (0, 0),
        (2, 0),
        (12, 0.3),
        (22, 0),
    ]


@pytest.mark.parametrize("method", METHODS)
def test_line_keeps_its_ends(method):
    assert ep.simplify([(0, 0), (1, 1), (2, 0)], 9, method, closed=False) == [(0, 0), (2, 0)]


def test_misspelt_method_is_refused():
    with pytest.raises(ep.EcsphysError, match="Did you mean 'visvalingam'"):
        ep.simplify(SQUARE, 1, "visvalingham")


def test_traced_outline_is_centred_scaled_and_has_y_up(tmp_path):
    picture = PIL.Image.new("RGBA", (40, 20))
    picture.paste((9, 9, 9, 255), (0, 0, 10, 5))
    picture.paste((9, 9, 9, 100), (20, 10, 40, 20))
    picture.save(tmp_path / "a.png")
    (outline,) = ep.trace_image(tmp_path / "a.png", 10)
    assert set(outline.points) == {(-2, 1), (-1, 1), (-1, 0.5), (-2, 0.5)}
    assert len(ep.trace_image(picture, threshold=0.3)) == 2


def test_traced_ring_is_smooth_and_has_its_hole():
    picture = PIL.Image.new("RGBA", (101, 101))
    PIL.ImageDraw.Draw(picture).circle((50, 50), 49, outline="red", width=20)
    picture.putpixel((0, 0), (0, 0, 0, 255))
    (ring,) = ep.trace_image(picture, min_area=4)
    assert len(ring.holes) == 1
    assert len(ring.points) < len(ep.trace_image(picture, tolerance=0)[0].points) / 4
    area = sum(piece.area for piece in ep.decompose(*ring))
    assert area == approx(math.pi * (49.5**2 - 29.5**2), rel=0.03)


@seeded
@given(seeds, st.sampled_from([0, 1, 2.5]))
def test_any_mask_traces_into_outlines_that_decompose(seed, tolerance):
    mask = np.random.default_rng(seed).random((12, 12)) < 0.7
    outlines = ep.trace_image(mask, 7, tolerance=tolerance)
    area = sum(piece.area for outline in outlines for piece in ep.decompose(*outline))
    assert area == approx(sum(shapely.Polygon(*outline).area for outline in outlines))
    if tolerance == 0:
        assert area * 49 == approx(mask.sum())


def test_clear_picture_has_no_outline_and_a_missing_one_is_named():
    assert ep.trace_image(np.zeros((4, 4))) == []
    with pytest.raises(ep.EcsphysError, match=r"nowhere\.png"):
        ep.trace_image("nowhere.png")
