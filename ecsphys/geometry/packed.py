"""A convex shape as kernels see it: one record, cut off after its last vertex."""

from typing import Annotated, ClassVar, NamedTuple

from ecsphys.jit import Array, Row, Vec, i32

MOST_VERTICES = 256

# Kinds. A capsule or a segment is a polygon with two vertices.
CIRCLE = 0
POLYGON = 1
ARC = 2  # a polygon with an elliptical arc for one edge
LINK = 3  # a segment of a chain


class Aabb(NamedTuple):
    """An axis-aligned bounding box."""

    low: Vec
    high: Vec


class Vertex(Row):
    point: Vec
    normal: Vec  # outward, of the edge from this vertex to the next, anticlockwise


class Geometry(Row):
    """A convex core inflated by `radius`. The header must be a whole number of vertices long.

    Rarer data follows the vertices, in cells of the same size. An `ARC` has two: the arc's centre
    and axis, then its side and the cosine of its spread (see `core.Arc`). A `LINK` has one, for its
    ghost vertices: the unit directions to them from its two ends, zero at a free end.
    """

    PACKED: ClassVar[bool] = True

    kind: i32
    count: i32  # of vertices
    radius: float
    centroid: Vec
    area: float  # the mass at density 1, so a length for a bare segment or a link
    inertia: float  # about the centroid, at density 1
    min_extent: float  # from the centroid to the nearest surface
    max_extent: float  # from the centroid to the farthest point of the core, `radius` not included
    vertices: Annotated[Array[Vertex], MOST_VERTICES]
