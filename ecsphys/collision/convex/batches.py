"""Entry points for many pairs of shapes at once, given as arrays of vertices, with no world.

Shape `2 * index` is the A of pair `index`, and the next is its B. Python has checked the spans.
"""

from ecsphys.collision.convex.advancement import advance
from ecsphys.collision.convex.clipping import manifold_along
from ecsphys.collision.convex.entries import PATIENT_STEPS
from ecsphys.collision.convex.gjk import separation
from ecsphys.collision.convex.sat import collide_by_sat, suits_sat
from ecsphys.collision.convex.types import SAT, Impact, Manifold, Pose, Sweep
from ecsphys.geometry.packed import CIRCLE, POLYGON, Geometry
from ecsphys.jit import Row, Table, Vec, inner, kernel, length, local, normalized, right


class Span(Row):
    """A shape: its vertices, and its radius."""

    start: int
    count: int
    radius: float


class Place(Row):
    position: Vec
    angle: float


class _Pair(Row):
    a: Geometry
    b: Geometry
    manifold: Manifold


@inner
def _pack(vertices: Table[Vec], span: Span, out: Geometry) -> None:
    """The mean of the vertices serves for the centroid, since any point inside would."""
    out.kind, out.count, out.radius = (
        CIRCLE if span.count == 1 else POLYGON,
        span.count,
        span.radius,
    )
    total = Vec(0.0, 0.0)
    for index in range(span.count):
        point = vertices[span.start + index]
        following = vertices[span.start + (index + 1 if index + 1 < span.count else 0)]
        out.vertices[index].point = point
        out.vertices[index].normal = right(normalized(following - point))
        total += point
    out.centroid, out.max_extent = total / span.count, 0.0
    for index in range(span.count):
        out.max_extent = max(out.max_extent, length(out.vertices[index].point - out.centroid))


@inner
def _pack_pair(vertices: Table[Vec], spans: Table[Span], index: int, out: _Pair) -> None:
    _pack(vertices, spans[2 * index], out.a)
    _pack(vertices, spans[2 * index + 1], out.b)


@inner
def _same_frame() -> Pose:
    return Pose(Vec(0.0, 0.0), Vec(1.0, 0.0))


@kernel
def find_overlaps(
    vertices: Table[Vec], spans: Table[Span], method: int, depths: Table[float], normals: Table[Vec]
) -> None:
    pair = local(_Pair)
    for index in range(depths.count):
        _pack_pair(vertices, spans, index, pair)
        if method == SAT and suits_sat(pair.a, pair.b):
            collide_by_sat(pair.a, pair.b, _same_frame(), 0.0, 0.0, pair.manifold)
            if pair.manifold.count > 0:
                depths[index] = -pair.manifold.points[0].separation
                normals[index] = pair.manifold.normal
        else:
            found = separation(pair.a, pair.b, _same_frame())
            depths[index], normals[index] = max(-found.distance, 0.0), found.normal


@kernel
def find_manifolds(
    vertices: Table[Vec],
    spans: Table[Span],
    normals: Table[Vec],
    margins: Table[float],
    points: Table[Vec],
    separations: Table[float],
) -> None:
    """Only the points that there are get written."""
    pair = local(_Pair)
    for index in range(normals.count):
        _pack_pair(vertices, spans, index, pair)
        manifold_along(pair.a, pair.b, _same_frame(), normals[index], margins[index], pair.manifold)
        for k in range(pair.manifold.count):
            found = pair.manifold.points[k]
            if found.separation <= margins[index]:
                points[2 * index + k], separations[2 * index + k] = found.point, found.separation


@inner
def _sweep(start: Place, end: Place, origin: Vec) -> Sweep:
    return Sweep(
        Vec(0.0, 0.0), start.position - origin, end.position - origin, start.angle, end.angle
    )


@kernel
def find_impacts(
    vertices: Table[Vec],
    spans: Table[Span],
    starts: Table[Place],
    ends: Table[Place],
    tolerance: float,
    impacts: Table[Impact],
) -> None:
    pair = local(_Pair)
    for index in range(impacts.count):
        _pack_pair(vertices, spans, index, pair)
        origin = starts[2 * index].position
        a = _sweep(starts[2 * index], ends[2 * index], origin)
        b = _sweep(starts[2 * index + 1], ends[2 * index + 1], origin)
        found = advance(pair.a, a, pair.b, b, 0.0, tolerance, PATIENT_STEPS)
        impacts[index] = Impact(found.hit, found.fraction, found.point + origin, found.normal)
