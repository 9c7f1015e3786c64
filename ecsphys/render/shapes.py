"""Collider shapes as quads."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ecsphys.components.color import CLEAR, Rgba
from ecsphys.geometry.base import Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.shapes import Box, Capsule, Circle, Polygon, Segment
from ecsphys.geometry.vector import Vec2
from ecsphys.render import quads
from ecsphys.render.quads import NOWHERE, Family, Floats, Region, Row, quad

# How closely ellipses and other curves are followed, as a share of their size.
CURVE_TOLERANCE = 1 / 1500


class Paint(NamedTuple):
    """How to colour a shape. The outline lies inside it, so the picture agrees with the physics."""

    fill: Rgba
    edge: Rgba = CLEAR
    outline: float = 0.0
    flags: int = 0
    texture: Region = NOWHERE
    texture_size: float = 1.0

    def row(
        self, box: Sequence[float], angle: float = 0.0, radius: float = 0.0, corners: int = 0
    ) -> Row:
        return quad(
            Family.SHAPE,
            box,
            self.fill,
            edge=self.edge,
            angle=angle,
            radius=radius,
            outline=self.outline,
            flags=self.flags,
            region=self.texture,
            corners=corners,
            repeat=self.texture_size,
        )


def shape_rows(shape: Shape, paint: Paint, line_width: float) -> tuple[list[Row], Floats | None]:
    """The quads of a shape about its body's origin, and its corners if it is drawn as a polygon."""
    if not isinstance(shape, Circle):
        paint = paint._replace(flags=paint.flags & ~quads.SPOKE)
    if isinstance(shape, Circle):
        size = shape.radius
        return [paint.row(box_about(shape.offset, size, size), radius=size)], None
    if isinstance(shape, Box):
        centre = shape.offset.rotated(-shape.angle)
        box = box_about(centre, shape.width / 2, shape.height / 2)
        return [paint.row(box, shape.angle, shape.radius)], None
    if isinstance(shape, Capsule):
        return [_between(shape.a, shape.b, shape.radius, paint)], None
    if isinstance(shape, Segment | Chain):
        points = [shape.a, shape.b] if isinstance(shape, Segment) else list(shape.points)
        if isinstance(shape, Chain) and shape.loop:
            points.append(points[0])
        stroke = Paint(paint.fill if paint.fill[3] else paint.edge, flags=quads.STROKE)
        return [_between(a, b, line_width / 2, stroke) for a, b in pairwise(points)], None
    if isinstance(shape, Polygon):
        corners = np.array(shape.vertices, np.float32)
        return [polygon_row(corners, paint, shape.radius)], corners
    corners = _curve(shape) if isinstance(shape, Hashable) else _curve.__wrapped__(shape)
    return [polygon_row(corners, paint)], corners


def polygon_row(corners: Floats, paint: Paint, radius: float = 0.0) -> Row:
    """The quad of any simple polygon, convex or not."""
    box = [*(corners.min(axis=0) - radius).tolist(), *(corners.max(axis=0) + radius).tolist()]
    return paint.row(box, radius=radius, corners=len(corners))


def box_about(centre: Sequence[float], half_width: float, half_height: float) -> Row:
    x, y = centre
    return x - half_width, y - half_height, x + half_width, y + half_height


def _between(a: Vec2, b: Vec2, radius: float, paint: Paint) -> Row:
    angle = (b - a).angle
    centre = a.lerp(b, 0.5).rotated(-angle)
    return paint.row(box_about(centre, math.dist(a, b) / 2 + radius, radius), angle, radius)


@lru_cache(maxsize=256)
def _curve(shape: Shape) -> Floats:
    size = math.dist(*shape.bounds())
    return np.array(shape.outline(size * CURVE_TOLERANCE), np.float32)
