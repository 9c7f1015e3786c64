"""A pluggable entity-component-system framework for 2D games."""

from ecsphys import tiled
from ecsphys.errors import EcsphysError, EcsphysWarning
from ecsphys.geometry.vector import Vec2
from ecsphys.tiled.reader import load_map

__all__ = [
    "EcsphysError",
    "EcsphysWarning",
    "Vec2",
    "load_map",
    "tiled",
]
