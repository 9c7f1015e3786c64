"""Checks on what algorithms return. Kernels trust their input, so nothing else may reach them."""

from collections.abc import Callable, Iterator
from functools import wraps
from reprlib import repr as brief
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ecsphys import checks, maths
from ecsphys.algorithms.protocols import Floats, Integers, Solution
from ecsphys.collision.pairwise import Impact, Manifold, ManifoldPoint, Penetration
from ecsphys.errors import EcsphysError, InvalidTypeError, InvalidValueError
from ecsphys.geometry.vector import Vec2, vector

P = ParamSpec("P")
T = TypeVar("T")


class BadOutputError(Exception):
    """Says what is wrong. Whoever catches it knows which plugin to name."""


def _output(expected: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    def decorate(check: Callable[P, T]) -> Callable[P, T]:
        @wraps(check)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
            try:
                return check(*arguments, **keywords)
            except EcsphysError as error:
                raise BadOutputError(str(error)) from None
            except (AttributeError, TypeError, ValueError):
                raise BadOutputError(f"Expected {expected}, not {brief(arguments[0])}.") from None

        return checked

    return decorate


def _direction(value: Any) -> Vec2:
    normal = vector(value, "normal")
    if normal.length < 1e-12:
        raise InvalidValueError(f"normal must be a unit vector, not {tuple(normal)}.")
    return normal.normalized()


def _directions(normals: Floats, needed: Any) -> Floats:
    """Unit normals in the rows that need one, and zero in the rest."""
    lengths = maths.hypot(normals[:, 0], normals[:, 1])
    if (short := needed & (lengths < 1e-12)).any():
        row = int(short.argmax())
        raise InvalidValueError(f"normals must be unit vectors, but row {row} is {normals[row]}.")
    result: Floats = normals * (needed / np.maximum(lengths, 1e-12))[:, None]
    return result


def _non_negative(values: Floats, name: str) -> Floats:
    if values.size and values.min() < 0.0:
        row = int(np.argwhere(values < 0.0)[0][0])
        raise InvalidValueError(f"{name} must not be negative, but row {row} is {values[row]}.")
    return values


@_output("an (m, 2) array of row indices")
def pairs(value: Any, count: int) -> Integers:
    given = np.asarray(list(value) if isinstance(value, set | frozenset | Iterator) else value)
    if given.ndim == 0:
        raise TypeError
    if len(given) == 0:
        return np.zeros((0, 2), np.int64)
    if given.ndim != 2 or given.shape[1] != 2:
        raise InvalidValueError(f"pairs must have shape (m, 2), not {given.shape}.")
    if given.dtype.kind not in "iu":
        raise InvalidTypeError(f"pairs must have an integer dtype, not {given.dtype}.")
    if given.min() < 0 or given.max() >= count:
        row = int(((given < 0) | (given >= count)).any(axis=1).argmax())
        raise InvalidValueError(
            f"pairs must be indices from 0 to {count - 1}, but row {row} is {given[row]}."
        )
    return np.ascontiguousarray(given, np.int64)


@_output("a Penetration or None")
def penetration(value: Any) -> Penetration | None:
    if value is None or (depth := checks.number(value.depth, "depth")) <= 0.0:
        return None
    return Penetration(depth, _direction(value.normal))


@_output("a pair (depths, normals)")
def penetrations(value: Any, count: int) -> tuple[Floats, Floats]:
    depths, normals = value
    depths = checks.array(depths, "depths", count)
    return depths, _directions(checks.array(normals, "normals", count, 2), depths > 0.0)


@_output("a Manifold or None")
def manifold(value: Any) -> Manifold | None:
    if value is None or not len(value.points):
        return None
    if len(value.points) > 2:
        raise InvalidValueError(f"A manifold has at most two points, not {len(value.points)}.")
    points = tuple(
        ManifoldPoint(vector(each.point, "point"), checks.number(each.separation, "separation"))
        for each in value.points
    )
    return Manifold(_direction(value.normal), points)


@_output("a pair (points, separations)")
def manifolds(value: Any, count: int) -> tuple[Floats, Floats]:
    points, separations = value
    absent = np.asarray(separations) == np.inf
    present = checks.array(np.where(absent, 0.0, separations), "separations", count, 2)
    return checks.array(points, "points", count, 2, 2), np.where(absent, np.inf, present)


@_output("an (n, 2) array")
def normals(value: Any, count: int) -> Floats:
    return _directions(checks.array(value, "normals", count, 2), np.ones(count, bool))


@_output("an array")
def column(value: Any, name: str, count: int, signed: bool) -> Floats:
    values = checks.array(value, name, count)
    return values if signed else _non_negative(values, name)


@_output("an Impact or None")
def impact(value: Any) -> Impact | None:
    if value is None:
        return None
    if not 0.0 <= (fraction := checks.number(value.fraction, "fraction")) <= 1.0:
        raise InvalidValueError(f"fraction must be from 0 to 1, not {fraction}.")
    return Impact(fraction, vector(value.point, "point"), _direction(value.normal))


@_output("(fractions, points, normals)")
def impacts(value: Any, count: int) -> tuple[Floats, Floats, Floats]:
    fractions, points, normals = value
    missed = np.asarray(fractions) == np.inf
    found = checks.array(np.where(missed, 0.0, fractions), "fractions", count)
    if (outside := (found < 0.0) | (found > 1.0)).any():
        row = int(outside.argmax())
        raise InvalidValueError(f"fractions must be from 0 to 1, but row {row} is {found[row]}.")
    normals = _directions(checks.array(normals, "normals", count, 2), ~missed)
    return np.where(missed, np.inf, found), checks.array(points, "points", count, 2), normals


@_output("a pair (frictions, restitutions)")
def mixtures(value: Any, count: int) -> tuple[Floats, Floats]:
    friction, restitution = value
    return (
        _non_negative(checks.array(friction, "frictions", count), "frictions"),
        _non_negative(checks.array(restitution, "restitutions", count), "restitutions"),
    )


@_output("a pair (friction, restitution)")
def mixture(value: Any) -> tuple[float, float]:
    friction, restitution = value
    return checks.non_negative(friction, "friction"), checks.non_negative(
        restitution, "restitution"
    )


@_output("a Solution")
def solution(value: Any, bodies: int, contacts: int) -> Solution:
    shapes = ((bodies, 2), (bodies,), (bodies, 2), (bodies,), (contacts, 2), (contacts,))
    result = Solution._make(
        checks.array(getattr(value, name), name, *shape)
        for name, shape in zip(Solution._fields, shapes, strict=True)
    )
    _non_negative(result.normal_impulses, "normal_impulses")
    return result


@_output("a pair (solution, joint impulses)")
def whole_solution(value: Any, bodies: int, contacts: int, rows: int) -> tuple[Solution, Floats]:
    found, impulses = value
    return solution(found, bodies, contacts), checks.array(impulses, "joint impulses", rows, 3)
