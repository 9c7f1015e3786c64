"""What the renderer reads from the tables: poses between two steps, and edges that cast shadows."""

from ecsphys.collision.broadphase.aabb import empty_box, inflated, overlaps, union
from ecsphys.dynamics.hierarchy import Frame, Link, within
from ecsphys.geometry.packed import ARC, LINK, Aabb, Geometry
from ecsphys.jit import (
    TAU,
    Row,
    Table,
    Vec,
    Vec32,
    arctangent,
    cross,
    dot,
    f32,
    inner,
    kernel,
    lerp,
    rotate,
    rotation_of,
    sqrt,
)
from ecsphys.storage.bodies import NONE, STATIC, Body, Fixture
from ecsphys.storage.state import State, geometry_of

CHORDS = 20
"""How many stand for a whole circle or for an arc, in a shadow."""


class Lamp(Row):
    """A light that casts shadows."""

    position: Vec
    radius: float
    static_only: bool
    mask: int
    entity: int
    carrier: int  # its topmost ancestor
    stop: int  # the end of its edges, which begin where the last lamp's end


class Edge(Row):
    """A side of a convex part, anticlockwise and about its lamp."""

    a: Vec32
    b: Vec32
    inside: Vec32  # a point within the part
    is_link: f32  # 1 for a link of a chain, whose inside is not known


@inner
def _interpolated(body: Body, alpha: float) -> Frame:
    """The pose `alpha` of the way through the last step. It turns about its centre of mass."""
    angle = body.angle - (body.angle - body.previous_angle) * (1.0 - alpha)
    if body.local_center.x == 0.0 and body.local_center.y == 0.0:
        return Frame(body.position + (body.previous_center - body.center) * (1.0 - alpha), angle)
    center = lerp(body.previous_center, body.center, alpha)
    return Frame(center - rotate(rotation_of(angle), body.local_center), angle)


@inner
def _own_pose(s: State, links: Table[Link], row: int, alpha: float) -> Frame:
    """The pose to draw, in the parent's frame if there is one."""
    link = links[row]
    pose = link.reached
    if link.depth == 0:
        pose = _interpolated(s.bodies[row], alpha)
    rest = 1.0 - alpha
    return Frame(pose.position - link.glide.position * rest, pose.angle - link.glide.angle * rest)


@inner
def _drawn_pose(s: State, links: Table[Link], row: int, alpha: float) -> Frame:
    if row >= links.count or alpha == 1.0:
        return _interpolated(s.bodies[row], alpha)
    pose = _own_pose(s, links, row, alpha)
    while links[row].depth > 0:
        row = links[row].parent
        pose = within(_own_pose(s, links, row, alpha), pose)
    return pose


@kernel
def read_drawn_poses(
    s: State, links: Table[Link], rows: Table[int], alpha: float, out: Table[Frame]
) -> None:
    for index in range(rows.count):
        out[index] = _drawn_pose(s, links, rows[index], alpha)


@inner
def _add_corner(edges: Table[Edge], point: Vec) -> None:
    edges[edges.count].a = point
    edges.count += 1


@inner
def _add_outline(edges: Table[Edge], shape: Geometry) -> None:
    """Add an edge for each corner of a part, with only its start set, in the part's own frame."""
    count = shape.count
    for index in range(count):
        vertex = shape.vertices[index]
        if shape.radius == 0.0:
            _add_corner(edges, vertex.point)
            continue
        # The normal swings round a rounded corner, from one side's to the next's.
        normal, turn = Vec(1.0, 0.0), TAU * (1.0 - 1.0 / CHORDS)
        if count > 1:
            normal = shape.vertices[(index + count - 1) % count].normal
            turn = arctangent(Vec(dot(normal, vertex.normal), abs(cross(normal, vertex.normal))))
        chords = int(turn * CHORDS / TAU + 0.5) + (1 if count > 1 else 0)
        step = rotation_of(turn / chords)
        for _ in range(chords + 1):
            _add_corner(edges, vertex.point + normal * shape.radius)
            normal = rotate(step, normal)
    if shape.kind == ARC:
        ellipse, more = shape.vertices[count], shape.vertices[count + 1]
        cosine = more.normal.x
        spread = arctangent(Vec(cosine, sqrt(max(1.0 - cosine * cosine, 0.0))))
        for index in range(1, CHORDS):
            at = rotation_of(spread * (2.0 * index / CHORDS - 1.0))
            _add_corner(edges, ellipse.point + ellipse.normal * at.x + more.point * at.y)


@inner
def _add_part(edges: Table[Edge], shape: Geometry, origin: Vec, rotation: Vec) -> None:
    """Add the edges of a part, unless the lamp is inside it."""
    first, encloses = edges.count, True
    _add_outline(edges, shape)
    for index in range(first, edges.count):
        edges[index].a = origin + rotate(rotation, edges[index].a)
    for index in range(first, edges.count):
        edge = edges[index]
        edge.b = edges[index + 1 if index + 1 < edges.count else first].a
        edge.inside = origin + rotate(rotation, shape.centroid)
        edge.is_link = 1.0 if shape.kind == LINK else 0.0
        encloses = encloses and cross(edge.a, edge.b) >= 0.0
    if encloses:
        edges.count = first


@inner
def _reach(lamp: Lamp) -> Aabb:
    return inflated(Aabb(lamp.position, lamp.position), lamp.radius)


@inner
def _shades(s: State, fixture: Fixture, lamp: Lamp) -> bool:
    entity = s.bodies[fixture.body].entity
    if entity == lamp.entity or fixture.material.category & lamp.mask == 0:
        return False
    # A torch is not hidden by the hero who holds it, but it is by the wall that does.
    return fixture.tree == STATIC or not (lamp.static_only or entity == lamp.carrier)


@kernel
def list_edges(
    s: State,
    links: Table[Link],
    alpha: float,
    lamps: Table[Lamp],
    near: Table[int],
    edges: Table[Edge],
) -> bool:
    """Returns whether there was room in `edges`. `near` needs room for every fixture."""
    lit = empty_box()
    for index in range(lamps.count):
        lit = union(lit, _reach(lamps[index]))
    near.count = edges.count = 0
    for row in range(s.fixtures.count):
        if overlaps(s.fat_boxes[row], lit):
            fixture = s.fixtures[row]
            if fixture.body != NONE and fixture.tree != NONE and not fixture.material.sensor:
                near.append(row)
    for index in range(lamps.count):
        lamp = lamps[index]
        for place in range(near.count):
            fixture = s.fixtures[near[place]]
            if overlaps(s.fat_boxes[near[place]], _reach(lamp)) and _shades(s, fixture, lamp):
                shape = geometry_of(s, fixture)
                if edges.count + 3 * shape.count + 2 * CHORDS > edges.capacity:
                    return False
                position, angle = _drawn_pose(s, links, fixture.body, alpha)
                _add_part(edges, shape, position - lamp.position, rotation_of(angle))
        lamp.stop = edges.count
    return True
