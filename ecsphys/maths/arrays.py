"""The portable functions for arrays. Where an element is unusual, `scalars.py` does them all."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.maths import scalars, tables

Floats = NDArray[np.float64]


def each(function: Callable[..., float], *arguments: Any) -> Floats:
    arrays = [np.asarray(argument, np.float64) for argument in arguments]
    with np.errstate(all="ignore"):
        results: Floats = np.vectorize(function, [np.float64])(*arrays)
    return results


@cache
def _rotations() -> Floats:
    return np.array(tables.ROTATIONS.rows()).T


def cos_sin(x: Any) -> tuple[Floats, Floats]:
    x = np.asarray(x, np.float64)
    if not (abs(x) < tables.NEAR).all():
        return each(scalars.cos, x), each(scalars.sin, x)
    steps = np.rint(x * tables.STEPS_A_RADIAN) + 0.0  # as an int, it has no negative zero
    return scalars.turned(_rotations()[:, steps.astype(np.int64) % tables.STEPS], x, steps)


def tan(x: Any) -> Floats:
    cosine, sine = cos_sin(x)
    return sine / cosine


def hypot(x: Any, y: Any) -> Floats:
    x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
    with np.errstate(all="ignore"):
        squares = x * x + y * y
    usual = (squares > scalars.LEAST_SQUARE) & (squares < np.inf) | (x == 0) & (y == 0)
    return np.sqrt(squares) if usual.all() else each(scalars.hypot, x, y)


def exp(x: Any) -> Floats:
    x = np.clip(np.asarray(x, np.float64), -scalars.LARGEST_EXPONENT, scalars.LARGEST_EXPONENT)
    twos = np.nan_to_num(np.rint(x / (tables.LN2_HIGH + tables.LN2_LOW))).astype(np.int32)
    scaled = scalars.exp_over_twos(x, twos) * np.ldexp(1.0, twos // 2)
    with np.errstate(over="ignore"):
        results: Floats = scaled * np.ldexp(1.0, twos - twos // 2)
    return results


def log(x: Any) -> Floats:
    x = np.asarray(x, np.float64)
    usual = ((x > 0) & (x < np.inf)).all()
    return scalars.log_of_parts(*np.frexp(x)) if usual else each(scalars.log, x)


def pow(x: Any, y: float) -> Floats:
    x, y = np.asarray(x, np.float64), float(y)
    if not ((x > 0) | (y >= 0 and y.is_integer() and scalars.is_multiplied(y))).all():
        return each(scalars.pow, x, y)
    if not scalars.is_multiplied(y):
        return exp(y * log(x))
    with np.errstate(over="ignore"):
        base, halves = 1 / x if y < 0 else x, int(abs(2 * y))
        first = np.sqrt(base) if halves & 1 else np.ones_like(base)
        results: Floats = scalars.multiplied(first, base, halves >> 1)
    return results
