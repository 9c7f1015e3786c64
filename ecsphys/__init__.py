"""A pluggable entity-component-system framework for 2D games."""

from ecsphys import tiled
from ecsphys.collision.pairwise import (
    Distance,
    Impact,
    Manifold,
    ManifoldPoint,
    Penetration,
    distance,
    manifold,
    penetration,
    time_of_impact,
)
from ecsphys.components.appearance import Animation, Particles, Sprite, Style, Text
from ecsphys.errors import EcsphysError, EcsphysWarning
from ecsphys.geometry import units
from ecsphys.geometry.arcs import Ellipse, HalfEllipse, Slice
from ecsphys.geometry.base import ConvexShape, Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.outlines.decomposition import decompose
from ecsphys.geometry.outlines.hull import convex_hull
from ecsphys.geometry.outlines.simplification import simplify
from ecsphys.geometry.outlines.tracing import Outline, trace_image
from ecsphys.geometry.shapes import Box, Capsule, Circle, Polygon, RegularPolygon, Segment
from ecsphys.geometry.vector import Vec2
from ecsphys.tiled.reader import load_map

__all__ = [
    "Animation",
    "Box",
    "Capsule",
    "Chain",
    "Circle",
    "ConvexShape",
    "Distance",
    "EcsphysError",
    "EcsphysWarning",
    "Ellipse",
    "HalfEllipse",
    "Impact",
    "Manifold",
    "ManifoldPoint",
    "Outline",
    "Particles",
    "Penetration",
    "Polygon",
    "RegularPolygon",
    "Segment",
    "Shape",
    "Slice",
    "Sprite",
    "Style",
    "Text",
    "Vec2",
    "convex_hull",
    "decompose",
    "distance",
    "load_map",
    "manifold",
    "penetration",
    "simplify",
    "tiled",
    "time_of_impact",
    "trace_image",
    "units",
]
