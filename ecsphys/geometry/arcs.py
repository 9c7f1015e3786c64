"""The built-in shapes that are bounded by an elliptical arc. They collide as true curves."""

import math
from typing import Any, ClassVar

from ecsphys import checks
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.core import ORIGIN, Arc, Core
from ecsphys.geometry.values import Placed, size
from ecsphys.geometry.vector import VecLike


class _Oval(Placed):
    _name: ClassVar[str]

    def __init__(
        self, width: float, height: float, *, offset: VecLike = ORIGIN, angle: float = 0.0
    ) -> None:
        self._width = size(width, f"{self._name} width")
        self._height = size(height, f"{self._name} height")
        self._place(offset, angle, min(self._width, self._height))

    @property
    def width(self) -> float:
        return self._width

    @property
    def height(self) -> float:
        return self._height

    def _arguments(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self._width, self._height), self._placement()


class Ellipse(_Oval):
    """An ellipse about its centre, `width` by `height` overall."""

    _name = "Ellipse"

    def _unplaced(self) -> Core:
        x, y = self._width / 2, self._height / 2
        return Core(((-x, 0.0),), arc=Arc(ORIGIN, (x, 0.0), (0.0, y), math.pi))


class HalfEllipse(_Oval):
    """A dome, `width` by `height` overall, with its origin in the middle of its flat base."""

    _name = "HalfEllipse"

    def _unplaced(self) -> Core:
        x, y = self._width / 2, self._height
        return Core(((-x, 0.0), (x, 0.0)), arc=Arc(ORIGIN, (0.0, y), (-x, 0.0), math.pi / 2))


class Slice(Placed):
    """A slice of a disc with its tip at the origin, opening by `arc` radians about the x axis."""

    def __init__(
        self, radius: float, arc: float, *, offset: VecLike = ORIGIN, angle: float = 0.0
    ) -> None:
        self._radius = size(radius, "Slice radius")
        self._arc = checks.positive(arc, "Slice arc")
        if self._arc > math.pi:
            raise InvalidValueError(
                f"Slice arc must be at most pi radians, not {arc}: a wider slice is concave, "
                "so join two."
            )
        self._place(offset, angle, size(self._radius * self._arc, "The length of a Slice's arc"))

    @property
    def radius(self) -> float:
        return self._radius

    @property
    def arc(self) -> float:
        return self._arc

    def _arguments(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self._radius, self._arc), self._placement()

    def _unplaced(self) -> Core:
        arc = Arc(ORIGIN, (self._radius, 0.0), (0.0, self._radius), self._arc / 2)
        start, end = arc.at(-arc.spread), arc.at(arc.spread)
        half_disc = self._arc > math.pi - 1e-9
        return Core((end, start) if half_disc else (end, ORIGIN, start), arc=arc)
