"""The world's convex parts, placed, for code that collides or draws them itself."""

from ecsphys.collision.broadphase.aabb import overlaps
from ecsphys.collision.convex import bounds
from ecsphys.collision.poses import pose_of
from ecsphys.geometry.packed import ARC, Aabb, Geometry
from ecsphys.jit import Row, Table, Vec, arctangent, inner, kernel, rotate, rotation_of, sqrt
from ecsphys.storage.bodies import NONE, Body
from ecsphys.storage.sorting import add_sort_item, sort_by_key
from ecsphys.storage.state import State, geometry_of

CHORDS = 32
"""How many stand for the arc of an ellipse, a half ellipse or a slice."""


class PlacedPart(Row):
    fixture: int
    entity: int
    start: int  # of its vertices
    count: int
    radius: float
    box: Aabb
    category: int
    friction: float
    sensor: bool


@inner
def _vertex_count(shape: Geometry) -> int:
    return shape.count + (CHORDS - 1) * int(shape.kind == ARC)


@kernel
def list_parts(s: State, left: float, bottom: float, right: float, top: float) -> int:
    """Fill `sort_buffer` with the parts that reach a box, oldest first. Returns their vertices.

    `sort_buffer` needs room for twice the fixtures.
    """
    box, total = Aabb(Vec(left, bottom), Vec(right, top)), 0
    s.sort_buffer.count = 0
    for row in range(s.fixtures.count):
        fixture = s.fixtures[row]
        if fixture.body == NONE or fixture.tree == NONE:
            continue
        if s.boxes_stale or overlaps(s.fat_boxes[row], box):
            shape = geometry_of(s, fixture)
            if overlaps(bounds(shape, pose_of(s.bodies[fixture.body])), box):
                add_sort_item(s.sort_buffer, fixture.serial, row, 0)
                total += _vertex_count(shape)
    sort_by_key(s.sort_buffer)
    return total


@inner
def _place_vertices(shape: Geometry, body: Body, out: Table[Vec], start: int) -> None:
    for index in range(shape.count):
        out[start + index] = body.position + rotate(body.rotation, shape.vertices[index].point)
    if shape.kind == ARC:
        ellipse, more = shape.vertices[shape.count], shape.vertices[shape.count + 1]
        cosine = more.normal.x
        spread = arctangent(Vec(cosine, sqrt(max(1.0 - cosine * cosine, 0.0))))
        for index in range(1, CHORDS):
            at = rotation_of(spread * (2.0 * index / CHORDS - 1.0))
            point = ellipse.point + ellipse.normal * at.x + more.point * at.y
            out[start + shape.count + index - 1] = body.position + rotate(body.rotation, point)


@kernel
def read_parts(s: State, parts: Table[PlacedPart], vertices: Table[Vec]) -> None:
    """Copy what `list_parts` found."""
    start = 0
    for index in range(parts.count):
        part, row = parts[index], s.sort_buffer[index].first
        fixture = s.fixtures[row]
        body, shape = s.bodies[fixture.body], geometry_of(s, fixture)
        part.fixture, part.entity, part.radius = row, body.entity, shape.radius
        part.start, part.count, part.box = start, _vertex_count(shape), bounds(shape, pose_of(body))
        part.category, part.friction = fixture.material.category, fixture.material.friction
        part.sensor = fixture.material.sensor
        _place_vertices(shape, body, vertices, start)
        start += part.count
