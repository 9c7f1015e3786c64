"""What all shapes have in common, and the base for shapes of your own."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ecsphys import checks, maths
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.core import ORIGIN, Core, Point
from ecsphys.geometry.mass import MassProperties, combine, is_thin, measure
from ecsphys.geometry.packed import MOST_VERTICES
from ecsphys.geometry.packing import pack
from ecsphys.geometry.sampling import sample
from ecsphys.geometry.vector import Vec2, VecLike
from ecsphys.saved_classes import saved_by_name

if TYPE_CHECKING:
    from ecsphys.geometry.shapes import Polygon


@saved_by_name
class Pose(NamedTuple):
    """A position and an angle. Wherever one is taken, any three numbers or a `Transform` will do.

    >>> Pose(1, 2).position
    Vec2(x=1, y=2)
    """

    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0

    @property
    def position(self) -> Vec2:
        """`x` and `y` as a vector."""
        return Vec2(self.x, self.y)


class _Posed(Protocol):
    @property
    def pose(self) -> Pose: ...


PoseLike = Iterable[float] | _Posed
"""Three numbers, x, y and an angle, or a `Transform`."""


@saved_by_name
class Bounds(NamedTuple):
    """The lower left and upper right corners of an axis-aligned box."""

    low: Vec2
    high: Vec2


def read_pose(pose: Any, name: str, *, or_point: bool = False) -> tuple[float, float, float]:
    """Check a public `(x, y, angle)` argument. With `or_point`, the angle may be left out."""
    try:
        if isinstance(pose, str | bytes | set | frozenset | dict):
            raise TypeError
        # One more than fits is enough to refuse it, and an endless iterator too.
        numbers = tuple(islice(getattr(pose, "pose", pose), 4))
        x, y, angle = (*numbers, 0.0) if or_point and len(numbers) == 2 else numbers
    except (TypeError, ValueError) as error:
        kind = InvalidTypeError if isinstance(error, TypeError) else InvalidValueError
        forms = f"{'(x, y), ' * or_point}(x, y, angle) or a Transform"
        raise kind(f"{name} must be {forms}, not {brief(pose)}.") from None
    return checks.number(x, name), checks.number(y, name), checks.number(angle, name)


class Shape:
    """The base of every shape. A shape is an immutable value, so bodies can share it."""

    @property
    def _cores(self) -> tuple[Core, ...]:
        """The convex parts."""
        raise self._incomplete()

    @cached_property
    def _parts(self) -> tuple[bytes, ...]:
        """A packed `Geometry` record for each convex part."""
        return tuple([pack(core) for core in self._cores])

    def _incomplete(self) -> InvalidTypeError:
        return InvalidTypeError(
            f"{type(self).__name__} has no form; to define a shape, subclass "
            "ecsphys.ConvexShape and give it a support(direction) method."
        )

    def mass_properties(self, density: float = 1.0) -> MassProperties:
        """The exact mass, centroid, and inertia about the centroid.

        Density is per square metre, or per metre for segments and chains.
        """
        density = checks.non_negative(density, "density")
        mass, x, y, inertia = combine(map(measure, self._cores))
        return MassProperties(mass * density, Vec2(x, y), inertia * density)

    @property
    def centroid(self) -> Vec2:
        """The centre of mass."""
        return self.mass_properties().centroid

    def bounds(self, pose: PoseLike = (0, 0, 0)) -> Bounds:
        """The tightest axis-aligned box around the shape at a pose `(x, y, angle)`."""
        x, y, angle = read_pose(pose, "pose")
        cores = [core.placed((x, y), angle) for core in self._cores]
        left, bottom = (min(c.support(i - 1, -i)[i] for c in cores) for i in (0, 1))
        right, top = (max(c.support(1 - i, i)[i] for c in cores) for i in (0, 1))
        return Bounds(Vec2(left, bottom), Vec2(right, top))

    def outline(self, tolerance: float = 0.005) -> tuple[Vec2, ...]:
        """Points to draw the shape by, within `tolerance` metres of its curves."""
        raise self._incomplete()

    def moved(self, offset: VecLike = ORIGIN, angle: float = 0.0) -> Shape:
        """A copy that is turned about the origin by `angle`, then shifted by `offset`."""
        raise self._incomplete()


class ConvexShape(Shape):
    """A shape without dents. Subclass it with a `support` method to define your own.

    >>> class Lozenge(ConvexShape):
    ...     def support(self, direction):
    ...         return max([(2, 0), (0, 1), (-2, 0), (0, -1)], key=direction.dot)
    >>> Lozenge().area
    4.0

    Your method is sampled once, at first use, into a polygon of up to 256 vertices (within 0.1 mm
    where that fits), so the shape must not change afterwards.
    """

    def support(self, direction: Vec2) -> VecLike:
        """The point of the shape that is farthest along `direction`.

        An override is always given a unit `Vec2`.
        """
        raise self._incomplete()

    @cached_property
    def _core(self) -> Core:
        return Core(sample(self.support, type(self).__name__))

    @property
    def _cores(self) -> tuple[Core, ...]:
        return (self._core,)

    @property
    def area(self) -> float:
        """The exact area."""
        return 0.0 if is_thin(self._core) else measure(self._core)[0]

    def outline(self, tolerance: float = 0.005) -> tuple[Vec2, ...]:
        """Anticlockwise points to draw the shape by, within `tolerance` metres of its curves."""
        return vectors(self._core.outline(checks.positive(tolerance, "tolerance")))

    def to_polygon(self, tolerance: float = 0.005) -> Polygon:
        """A sharp polygon inside the shape, within `tolerance` of it if 256 vertices allow."""
        from ecsphys.geometry.shapes import Polygon

        tolerance = checks.positive(tolerance, "tolerance")
        points = self._core.outline(tolerance)
        while len(points) > MOST_VERTICES and tolerance < self._core.radius + self._arc_reach:
            tolerance *= max(1.02, maths.pow(len(points) / MOST_VERTICES, 1.5))
            points = self._core.outline(tolerance)
        # Only a rounded polygon with very many corners has too many points at any tolerance.
        return Polygon(points[:: math.ceil(len(points) / MOST_VERTICES)])

    @property
    def _arc_reach(self) -> float:
        return self._core.arc.reach if self._core.arc else 0.0

    def moved(self, offset: VecLike = ORIGIN, angle: float = 0.0) -> ConvexShape:
        """A copy that is turned about the origin by `angle`, then shifted by `offset`.

        For a shape of your own, the copy is its sampled polygon.
        """
        return self.to_polygon().moved(offset, angle)


def vectors(points: Iterable[Point]) -> tuple[Vec2, ...]:
    return tuple([tuple.__new__(Vec2, point) for point in points])
