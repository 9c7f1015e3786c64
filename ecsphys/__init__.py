"""A pluggable entity-component-system framework for 2D games."""

from ecsphys.errors import EcsphysError, EcsphysWarning
from ecsphys.geometry.vector import Vec2

__all__ = [
    "EcsphysError",
    "EcsphysWarning",
    "Vec2",
]
