"""Maths that gives the same bits on every system, for whatever decides a game's future.

`math.sin`, `numpy.exp` and `**` call the system's library, whose last bit varies. These functions
use only `+ - * /` and `sqrt`, which are exact everywhere. Each takes numbers or numpy arrays, and
gives the same bits in compiled code.

>>> from ecsphys import maths
>>> maths.atan2(1, 1), maths.pow(2.0, 10), round(maths.sin(maths.asin(0.5)), 15)
(0.7853981633974483, 1024.0, 0.5)
"""

from collections.abc import Iterable
from typing import Any, TypeVar

from numpy import ndarray
from numpy.typing import NDArray

from ecsphys.maths import arrays, scalars
from ecsphys.maths.scalars import cos_sin as cos_sin

__all__ = ["acos", "asin", "atan2", "cos", "dist", "exp", "hypot", "log", "pow", "sin", "tan"]

N = TypeVar("N", float, NDArray[Any])


def sin(x: N) -> N:
    """The sine of an angle in radians."""
    return arrays.cos_sin(x)[1] if isinstance(x, ndarray) else cos_sin(x)[1]


def cos(x: N) -> N:
    """The cosine of an angle in radians."""
    return arrays.cos_sin(x)[0] if isinstance(x, ndarray) else cos_sin(x)[0]


def tan(x: N) -> N:
    """The tangent of an angle in radians."""
    return arrays.tan(x) if isinstance(x, ndarray) else scalars.tan(x)


def asin(x: N) -> N:
    """The angle from -pi/2 to pi/2 whose sine is `x`."""
    return arrays.each(scalars.asin, x) if isinstance(x, ndarray) else scalars.asin(x)


def acos(x: N) -> N:
    """The angle from 0 to pi whose cosine is `x`."""
    return arrays.each(scalars.acos, x) if isinstance(x, ndarray) else scalars.acos(x)


def atan2(y: N, x: N) -> N:
    """The angle of the vector `(x, y)`, from -pi to pi."""
    if isinstance(x, ndarray) or isinstance(y, ndarray):
        return arrays.each(scalars.atan2, y, x)
    return scalars.atan2(y, x)


def hypot(x: N, y: N) -> N:
    """The length of the vector `(x, y)`."""
    if isinstance(x, ndarray) or isinstance(y, ndarray):
        return arrays.hypot(x, y)
    return scalars.hypot(x, y)


def dist(a: Iterable[float], b: Iterable[float]) -> float:
    """The distance between two points."""
    (ax, ay), (bx, by) = a, b
    return scalars.hypot(bx - ax, by - ay)


def exp(x: N) -> N:
    """e to the power of `x`; infinity if that is too large."""
    return arrays.exp(x) if isinstance(x, ndarray) else scalars.exp(x)


def log(x: N) -> N:
    """The natural logarithm of a positive number."""
    return arrays.log(x) if isinstance(x, ndarray) else scalars.log(x)


def pow(x: N, y: float) -> N:
    """`x` to the power of the number `y`. A negative `x` needs a whole `y`."""
    return arrays.pow(x, y) if isinstance(x, ndarray) else scalars.pow(x, y)
