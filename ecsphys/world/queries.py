"""Asking a world what is where: rays, shape casts, overlaps and the nearest fixture."""

import math
from collections.abc import Iterator
from reprlib import repr as brief
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecsphys import checks, maths
from ecsphys.collision.queries.probes import BOX, CAST, NEAREST, POINT, RAY, SHAPE
from ecsphys.components.fixture import Fixture, check_shape
from ecsphys.ecs.entity import Entity
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.base import PoseLike, Shape, read_pose
from ecsphys.geometry.vector import Vec2, VecLike
from ecsphys.world.core import WorldCore
from ecsphys.world.search import QueryOptions, Result, Search

_new = tuple.__new__
_ANY_DISTANCE = 1e18


class _HitFields(NamedTuple):
    entity: Entity
    fixture: Fixture
    point: Vec2
    normal: Vec2
    fraction: float


class Hit(_HitFields):
    """Where a ray or a cast shape, `fraction` of the way along, meets a fixture.

    `normal` points out of the fixture.
    """

    distance: float = math.nan
    """How far the ray or the shape travelled. It is no field, so a hit unpacks into five."""

    def _replace(self, /, **changes: Any) -> Self:
        """A copy with some fields changed, or its `distance`."""
        distance = changes.pop("distance", self.distance)
        hit = super()._replace(**changes)
        hit.distance = distance
        return hit

    __replace__ = _replace


class Overlap(NamedTuple):
    """A fixture that overlaps or touches what was asked about."""

    entity: Entity
    fixture: Fixture


class Nearest(NamedTuple):
    """The nearest `point` of a fixture's surface, and its outward `normal` there.

    `distance` is 0 from inside.
    """

    entity: Entity
    fixture: Fixture
    point: Vec2
    normal: Vec2
    distance: float


class RayHits(NamedTuple):
    """The nearest hit of each ray in a batch.

    A miss has entity 0, fraction 1, the ray's end as its point, and a zero normal.
    """

    hit: NDArray[np.bool_]
    entities: NDArray[np.int64]
    """Ids, for `World.entity`."""
    points: NDArray[np.float64]
    normals: NDArray[np.float64]
    fractions: NDArray[np.float64]


def _nearest(result: Result) -> Nearest:
    entity, fixture, (measure, _, _, x, y, normal_x, normal_y) = result
    point, normal = _new(Vec2, (x, y)), _new(Vec2, (normal_x, normal_y))
    return _new(Nearest, (entity, fixture, point, normal, measure))


def _hit(result: Result, ask: tuple[Any, ...]) -> Hit:
    entity, fixture, (fraction, _, _, x, y, normal_x, normal_y) = result
    point, normal = _new(Vec2, (x, y)), _new(Vec2, (normal_x, normal_y))
    hit = _new(Hit, (entity, fixture, point, normal, fraction))
    hit.distance = fraction * maths.hypot(ask[3] - ask[1], ask[4] - ask[2])
    return hit


def _overlap(result: Result) -> Overlap:
    return _new(Overlap, result[:2])


class Queries(WorldCore, brief=True):
    """Every query sees the world as it is now, and takes the keywords of `QueryOptions`.

    Results come nearest first, and of equals the older fixture comes first. The `iter_` forms
    search only as far as they are read, and the loop over them may edit the world.
    """

    def raycast(self, start: VecLike, end: VecLike, **options: Unpack[QueryOptions]) -> Hit | None:
        """The first fixture on the line from `start` to `end`, or None.

        A ray that starts inside a shape hits it at fraction 0. Like every query, it takes
        `filter=` (a `Filter`), `ignore=` (entities), `sensors=True` and `where=fn(fixture)`.
        """
        search = self._along(None, start, end, 0.0, options)
        return None if (result := search.first()) is None else _hit(result, search.ask)

    def raycast_all(
        self, start: VecLike, end: VecLike, **options: Unpack[QueryOptions]
    ) -> list[Hit]:
        """Where a ray enters each fixture, and each link of a chain, nearest first."""
        search = self._along(None, start, end, 0.0, options)
        return [_hit(each, search.ask) for each in search.all()]

    def iter_raycast(
        self, start: VecLike, end: VecLike, **options: Unpack[QueryOptions]
    ) -> Iterator[Hit]:
        """`raycast_all`, searching only as far as it is read."""
        search = self._along(None, start, end, 0.0, options)
        return (_hit(each, search.ask) for each in search.stream(retest=True))

    def raycast_batch(
        self, starts: ArrayLike, ends: ArrayLike, **options: Unpack[QueryOptions]
    ) -> RayHits:
        """`raycast` for (n, 2) arrays of starts and ends. Either may be one point, for all."""
        first, last = _points(starts, "starts"), _points(ends, "ends")
        if first.ndim == last.ndim == 2 and len(first) != len(last):
            raise InvalidValueError(
                f"There are {len(first)} starts and {len(last)} ends; give one of each for a ray."
            )
        first, last = (
            np.ascontiguousarray(np.atleast_2d(each)) for each in np.broadcast_arrays(first, last)
        )
        hits = self._search((RAY, 0, 0, 0, 0, 0, 1.0), None, options).rays(first, last)
        return RayHits(*(hits[name] for name in ("hit", "entity", "point", "normal", "fraction")))

    def shape_cast(
        self,
        shape: Shape,
        start: VecLike,
        end: VecLike,
        angle: float = 0.0,
        **options: Unpack[QueryOptions],
    ) -> Hit | None:
        """The first fixture that a shape, turned by `angle`, touches on its way, or None.

        A shape that starts overlapping a fixture hits it at fraction 0, with `start` as the point
        and the shortest way out as the normal. One that only touches hits if it heads inwards.
        """
        search = self._along(check_shape(shape), start, end, angle, options)
        return None if (result := search.first()) is None else _hit(result, search.ask)

    def shape_cast_all(
        self,
        shape: Shape,
        start: VecLike,
        end: VecLike,
        angle: float = 0.0,
        **options: Unpack[QueryOptions],
    ) -> list[Hit]:
        """Where a moving shape first touches each fixture, and each link of a chain."""
        search = self._along(check_shape(shape), start, end, angle, options)
        return [_hit(each, search.ask) for each in search.all()]

    def iter_shape_cast(
        self,
        shape: Shape,
        start: VecLike,
        end: VecLike,
        angle: float = 0.0,
        **options: Unpack[QueryOptions],
    ) -> Iterator[Hit]:
        """`shape_cast_all`, searching only as far as it is read."""
        search = self._along(check_shape(shape), start, end, angle, options)
        return (_hit(each, search.ask) for each in search.stream(retest=True))

    def overlap_shape(
        self, shape: Shape, pose: PoseLike, **options: Unpack[QueryOptions]
    ) -> list[Overlap]:
        """The fixtures that a shape at a pose or a point overlaps or touches, oldest first."""
        return list(map(_overlap, self._in_shape(shape, pose, options).all()))

    def iter_overlap_shape(
        self, shape: Shape, pose: PoseLike, **options: Unpack[QueryOptions]
    ) -> Iterator[Overlap]:
        """`overlap_shape`, searching only as far as it is read."""
        return map(_overlap, self._in_shape(shape, pose, options).stream(retest=True))

    def overlap_box(
        self, low: VecLike, high: VecLike, **options: Unpack[QueryOptions]
    ) -> list[Overlap]:
        """The fixtures whose shapes overlap or touch an axis-aligned box, oldest first."""
        return list(map(_overlap, self._in_box(low, high, options).all()))

    def iter_overlap_box(
        self, low: VecLike, high: VecLike, **options: Unpack[QueryOptions]
    ) -> Iterator[Overlap]:
        """`overlap_box`, searching only as far as it is read."""
        return map(_overlap, self._in_box(low, high, options).stream(retest=True))

    def overlap_point(self, point: VecLike, **options: Unpack[QueryOptions]) -> list[Overlap]:
        """The fixtures that hold a point, inside or on their surface, oldest first."""
        return list(map(_overlap, self._around(POINT, point, 0.0, options).all()))

    def iter_overlap_point(
        self, point: VecLike, **options: Unpack[QueryOptions]
    ) -> Iterator[Overlap]:
        """`overlap_point`, searching only as far as it is read."""
        return map(_overlap, self._around(POINT, point, 0.0, options).stream(retest=True))

    def nearest(
        self, point: VecLike, within: float | None = None, **options: Unpack[QueryOptions]
    ) -> Nearest | None:
        """The fixture nearest to a point, or None if there is none `within` a distance."""
        result = self._around(NEAREST, point, within, options).first()
        return result and _nearest(result)

    def iter_nearest(
        self, point: VecLike, within: float | None = None, **options: Unpack[QueryOptions]
    ) -> Iterator[Nearest]:
        """The fixtures in order of distance from a point, searching only as far as it is read."""
        search = self._around(NEAREST, point, within, options)
        return map(_nearest, search.stream(retest=True))

    def _search(self, ask: tuple[Any, ...], shape: Shape | None, options: QueryOptions) -> Search:
        engine = self._engine
        if engine.database.closed:
            engine.database.check_open()
        return Search(engine.binding, engine.findings, ask, shape, options)

    def _along(
        self, shape: Shape | None, start: VecLike, end: VecLike, angle: float, options: QueryOptions
    ) -> Search:
        (x, y), (end_x, end_y) = checks.pair(start, "start"), checks.pair(end, "end")
        if shape is None:
            return self._search((RAY, x, y, end_x, end_y, 0.0, 1.0), None, options)
        ask = CAST, x, y, end_x, end_y, checks.number(angle, "angle"), 1.0
        return self._search(ask, shape, options)

    def _in_shape(self, shape: Shape, pose: PoseLike, options: QueryOptions) -> Search:
        x, y, angle = read_pose(pose, "pose", or_point=True)
        return self._search((SHAPE, x, y, x, y, angle, 0.0), check_shape(shape), options)

    def _in_box(self, low: VecLike, high: VecLike, options: QueryOptions) -> Search:
        (left, bottom), (right, top) = checks.pair(low, "low"), checks.pair(high, "high")
        if left > right or bottom > top:
            raise InvalidValueError(
                f"low must be the lower left corner and high the upper right, not {brief(low)} and"
                f" {brief(high)}."
            )
        return self._search((BOX, left, bottom, right, top, 0.0, 0.0), None, options)

    def _around(
        self, kind: int, point: VecLike, within: float | None, options: QueryOptions
    ) -> Search:
        x, y = checks.pair(point, "point")
        unlimited = within is None or (type(within) is float and within == np.inf)
        limit = _ANY_DISTANCE if unlimited else checks.non_negative(within, "within")
        return self._search((kind, x, y, x, y, 0.0, limit), None, options)


def _points(value: Any, name: str) -> NDArray[np.float64]:
    """An (n, 2) array, or a single point."""
    try:
        single = np.shape(value) == (2,)
    except ValueError:
        single = False
    return checks.array(value, name, 2) if single else checks.array(value, name, -1, 2)
