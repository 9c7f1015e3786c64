"""The 2D vector that the public API returns."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from ecsphys import checks
from ecsphys.maths import scalars

VecLike: TypeAlias = Iterable[float]
"""Any two numbers: a tuple, a list, a numpy array, a pyglet vector or a `Vec2`."""


class Vec2(NamedTuple):
    """An immutable vector that unpacks and compares like a tuple.

    >>> Vec2(3, 0) + (0, 4)
    Vec2(x=3, y=4)
    >>> Vec2(3, 4).length
    5.0
    """

    x: float
    y: float

    def __add__(self, other: VecLike) -> Vec2:  # type: ignore[override]
        x, y = other
        return Vec2(self.x + x, self.y + y)

    def __radd__(self, other: VecLike) -> Vec2:
        return self + other

    def __sub__(self, other: VecLike) -> Vec2:
        x, y = other
        return Vec2(self.x - x, self.y - y)

    def __rsub__(self, other: VecLike) -> Vec2:
        x, y = other
        return Vec2(x - self.x, y - self.y)

    def __mul__(self, factor: float) -> Vec2:  # type: ignore[override]
        return Vec2(self.x * factor, self.y * factor)

    def __rmul__(self, factor: float) -> Vec2:  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> Vec2:
        return Vec2(self.x / divisor, self.y / divisor)

    def __neg__(self) -> Vec2:
        return Vec2(-self.x, -self.y)

    def __abs__(self) -> float:
        return self.length

    @property
    def length(self) -> float:
        return scalars.hypot(self.x, self.y)

    @property
    def angle(self) -> float:
        """The direction in radians, anticlockwise from the x axis."""
        return scalars.atan2(self.y, self.x)

    def dot(self, other: VecLike) -> float:
        x, y = other
        return self.x * x + self.y * y

    def cross(self, other: VecLike) -> float:
        """Positive if `other` lies anticlockwise of this."""
        x, y = other
        return self.x * y - self.y * x

    def normalized(self) -> Vec2:
        """The unit vector in this direction; zero stays zero."""
        length = self.length
        return self / length if length else self

    def perpendicular(self) -> Vec2:
        """This vector turned a quarter anticlockwise."""
        return Vec2(-self.y, self.x)

    def rotated(self, angle: float) -> Vec2:
        """This vector turned anticlockwise by an angle."""
        cos, sin = scalars.cos_sin(angle)
        return Vec2(cos * self.x - sin * self.y, sin * self.x + cos * self.y)

    def lerp(self, other: VecLike, fraction: float) -> Vec2:
        """The point `fraction` of the way to `other`."""
        return self - (self - other) * fraction


def vector(value: Any, name: str) -> Vec2:
    """Check a public argument and make it a `Vec2`."""
    return tuple.__new__(Vec2, checks.pair(value, name))
