"""A convex shape as kernels see it: one record, cut off after its last vertex."""

from typing import Annotated, ClassVar, NamedTuple

from ecsphys.jit import Array, Row, Vec, i32

MOST_VERTICES = 256

# Kinds. A capsule or a segment is a polygon with two vertices.
CIRCLE = 0
POLYGON = 1
ARC = 2
LINK = 3


class Aabb(NamedTuple):
    low: Vec
    high: Vec


class Vertex(Row):
    point: Vec
    normal: Vec  # outward, of the edge from this vertex to the next, anticlockwise


class Geometry(Row):
    """A convex core inflated by `radius`. The header must be a whole number of vertices long.

    Rarer data follows the vertices, in slots of the same size. An `ARC` has two: the arc's centre
    and axis, then its side and the cosine of its spread (see `core.Arc`). A `LINK` has one: the
    unit directions from its two ends to its neighbours' far ends, zero at a free end.
    """

    PACKED: ClassVar[bool] = True

    kind: i32
    count: i32
    radius: float
    centroid: Vec
    area: float  # the mass at density 1, so a length for a bare segment or a link
    inertia: float  # about the centroid, at density 1
    min_extent: float  # from the centroid to the nearest surface
    max_extent: float  # from the centroid to the farthest point of the core, `radius` not included
    vertices: Annotated[Array[Vertex], MOST_VERTICES]
