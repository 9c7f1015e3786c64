"""What makes the built-in shapes values: equality, hashing, pickling, reprs and placement."""

from __future__ import annotations

from functools import cached_property, lru_cache, partial
from typing import Any, Self

from ecsphys import checks, maths
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.base import ConvexShape, Shape
from ecsphys.geometry.core import ORIGIN, Core, Point, place
from ecsphys.geometry.packing import pack
from ecsphys.geometry.rings import SMALLEST
from ecsphys.geometry.vector import Vec2, VecLike


def size(value: Any, name: str) -> float:
    """Check a length that must be positive."""
    kind = type(value)
    if (kind is float or kind is int) and SMALLEST <= value <= checks.LARGEST:
        return float(value)
    if (result := checks.positive(value, name)) < SMALLEST:
        raise InvalidValueError(f"{name} must be at least {SMALLEST:g} m, not {value}.")
    return result


def read_placement(offset: Any, angle: Any) -> tuple[Point, float]:
    """Check the arguments of `moved`."""
    return checks.pair(offset, "offset"), checks.number(angle, "angle")


class Value(Shape):
    """A shape that is defined by its constructor's arguments."""

    def _arguments(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The positional arguments and the keywords, as plain data, that rebuild this exactly."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value) or type(other) is not type(self):
            return NotImplemented
        return self is other or self._arguments() == other._arguments()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        arguments, keywords = self._arguments()
        return hash((*arguments, *keywords.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        arguments, keywords = self._arguments()
        return partial(type(self), **keywords), arguments

    def __repr__(self) -> str:
        arguments, keywords = self._arguments()
        words = [*map(repr, arguments), *(f"{k}={v!r}" for k, v in keywords.items() if v)]
        return f"{type(self).__name__}({', '.join(words)})"


class ConvexValue(Value, ConvexShape):
    """A built-in convex shape."""

    def support(self, direction: VecLike) -> Vec2:
        """The point of the shape that is farthest along `direction`."""
        x, y = checks.pair(direction, "direction")
        if not (length := maths.hypot(x, y)):
            raise InvalidValueError("direction must not be (0, 0).")
        return Vec2(*self._core.support(x / length, y / length))


class Placed(ConvexValue):
    """A shape that is defined by its sizes, and placed by `offset` and `angle`."""

    _offset: Point = ORIGIN
    _angle: float = 0.0

    def _place(self, offset: Any, angle: Any, thickness: float) -> None:
        (x, y), self._angle = read_placement(offset, angle)
        # Equal shapes share their packed form, so -0.0 must not make it depend on which came first.
        self._offset = x + 0.0, y + 0.0
        if thickness < 1e-13 * maths.hypot(*self._offset):
            raise InvalidValueError(
                f"{type(self).__name__} is too small to keep its form at offset {self._offset}; "
                "move the entity instead."
            )

    def _placement(self) -> dict[str, Any]:
        keywords: dict[str, Any] = {} if self._offset == ORIGIN else {"offset": self._offset}
        return keywords | {"angle": self._angle} if self._angle else keywords

    def _unplaced(self) -> Core:
        raise NotImplementedError

    @cached_property
    def _core(self) -> Core:
        return self._unplaced().placed(self._offset, self._angle)

    @cached_property
    def _parts(self) -> tuple[bytes, ...]:
        return _shared_parts(self)

    @property
    def offset(self) -> Vec2:
        """Where the shape's own origin lies on its body."""
        return Vec2(*self._offset)

    @property
    def angle(self) -> float:
        """How far the shape is turned on its body."""
        return self._angle

    def moved(self, offset: VecLike = ORIGIN, angle: float = 0.0) -> Self:
        """A copy that is turned about the origin by `angle`, then shifted by `offset`."""
        shift, angle = read_placement(offset, angle)
        arguments, keywords = self._arguments()
        keywords.update(offset=place([self._offset], shift, angle)[0], angle=self._angle + angle)
        return type(self)(*arguments, **keywords)


@lru_cache(maxsize=1024)
def _shared_parts(shape: Placed) -> tuple[bytes, ...]:
    return (pack(shape._core),)
