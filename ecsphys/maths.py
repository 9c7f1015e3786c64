"""Maths that gives the same bits on every system, for whatever decides a game's future.

`math.sin`, `numpy.exp` and `**` call the system's library, whose last bit varies. These functions
use only `+ - * /` and `sqrt`, which are exact everywhere. Each takes numbers or numpy arrays.

>>> from ecsphys import maths
>>> maths.atan2(1, 1), maths.pow(2.0, 10), round(maths.sin(maths.asin(0.5)), 15)
(0.7853981633974483, 1024.0, 0.5)
"""

import math
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import cache
from math import inf, sqrt
from typing import Any, TypeVar

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from ecsphys.errors import InvalidValueError

__all__ = ["acos", "asin", "atan2", "cos", "dist", "exp", "hypot", "log", "pow", "sin", "tan"]

N = TypeVar("N", float, NDArray[Any])

# Constants and tables are worked out in integers, scaled by this many bits.
_BITS = 160
_ONE = 1 << _BITS


def _arctangent(top: int, bottom: int, bits: int = _BITS) -> int:
    """Of a fraction, by Euler's series."""
    norm = top * top + bottom * bottom
    term, total, n = (top * bottom << bits) // norm, 0, 0
    while term:
        total, n = total + term, n + 2
        term = term * n * top * top // ((n + 1) * norm)
    return total


@cache
def _tau(bits: int = _BITS) -> int:
    """Machin's formula."""
    return 32 * _arctangent(1, 5, bits) - 8 * _arctangent(1, 239, bits)


def _split(value: int) -> tuple[float, float]:
    """A scaled integer as the nearest float, and what that leaves."""
    high = value / _ONE
    return high, (value - int(math.ldexp(high, _BITS))) / _ONE


def _each(function: Callable[..., float], *arguments: Any) -> Any:
    arrays = [np.asarray(each, np.float64) for each in arguments]
    with np.errstate(all="ignore"):
        return np.vectorize(function, [np.float64])(*arrays)


def _any(flags: Any) -> bool:
    return flags if type(flags) is bool else bool(flags.any())


def _root(x: Any) -> Any:
    return sqrt(x) if type(x) is float else np.sqrt(x)


# The sine and cosine start from a table of angles, a step apart, and add a short Taylor series.

_STEPS = 1024
_STEPS_A_RADIAN = _STEPS / math.tau
# The step in three parts. Up to `_NEAR` radians, whole multiples of the first two are exact.
_NEAR = 4e5
_STEP = _tau() // _STEPS
_STEP_1, _STEP_2, _STEP_3 = (
    part / _ONE for part in (_STEP >> 126 << 126, _STEP % 2**126 >> 100 << 100, _STEP % 2**100)
)


def _sines() -> list[tuple[float, float, float]]:
    """For each step of a turn and a quarter: its sine in two parts, and its cosine."""
    cos_step, sin_step, term = _ONE, 0, _ONE
    for n in range(1, 17, 2):
        sin_step += (term := term * _STEP // (n << _BITS))
        cos_step += (term := -term * _STEP // ((n + 1) << _BITS))
    x, y, quarter = _ONE, 0, []
    for _ in range(_STEPS // 4):
        quarter.append(_split(y))
        x, y = x * cos_step - y * sin_step >> _BITS, x * sin_step + y * cos_step >> _BITS
    half = [*quarter, (1.0, 0.0), *quarter[:0:-1]]
    sines = [*half, *((0.0 - high, -low) for high, low in half), *half]
    return [(*sine, cosine[0]) for sine, cosine in zip(sines, sines[_STEPS // 4 :], strict=False)]


_SINES = _sines()


@cache
def _sine_columns() -> NDArray[np.float64]:
    return np.array(_SINES).T


def _sine(x: Any, quarters: int) -> Any:
    if isinstance(x, ndarray):
        x = x.astype(np.float64)
        if not (abs(x) < _NEAR).all():
            return _each(lambda each: _sine(each, quarters), x)
        k = np.rint(x * _STEPS_A_RADIAN)
        high, low, slope = _sine_columns()[:, (k.astype(np.int64) + 256 * quarters) % _STEPS]
        r = x - k * _STEP_1 - k * _STEP_2 - k * _STEP_3
    elif -_NEAR < (x := float(x)) < _NEAR:
        k = round(x * _STEPS_A_RADIAN)
        high, low, slope = _SINES[(k + 256 * quarters) % _STEPS]
        r = x - k * _STEP_1 - k * _STEP_2 - k * _STEP_3
    elif math.isfinite(x):
        top, bottom = x.as_integer_ratio()
        step = _tau(1280) // _STEPS
        k, rest = divmod((top << 1280) // bottom + step // 2, step)
        high, low, slope = _SINES[(k + 256 * quarters) % _STEPS]
        r = (rest - step // 2) / (1 << 1280)
    else:
        return math.nan
    u = r * r
    tail = u * (slope * r * (u * (1 / 120) - 1 / 6) + high * (u * (1 / 24) - 0.5))
    return high + (slope * r + (low + tail))


def sin(x: N) -> N:
    """The sine of an angle in radians."""
    result: N = _sine(x, 0)
    return result


def cos(x: N) -> N:
    """The cosine of an angle in radians."""
    result: N = _sine(x, 1)
    return result


def tan(x: N) -> N:
    """The tangent of an angle in radians."""
    return sin(x) / cos(x)


def cos_sin(x: float) -> tuple[float, float]:
    """`cos(x), sin(x)` to the bit, in half the time."""
    if not -_NEAR < (x := float(x)) < _NEAR:
        return cos(x), sin(x)
    k = round(x * _STEPS_A_RADIAN)
    r = x - k * _STEP_1 - k * _STEP_2 - k * _STEP_3
    u = r * r
    odd, even = u * (1 / 120) - 1 / 6, u * (1 / 24) - 0.5
    k %= _STEPS
    s, s_low, c = _SINES[k]
    _, c_low, minus_s = _SINES[k + 256]
    return (
        c + (minus_s * r + (c_low + u * (minus_s * r * odd + c * even))),
        s + (c * r + (s_low + u * (c * r * odd + s * even))),
    )


@cache
def _slope_angle(index: int, steep: bool, backwards: bool) -> tuple[float, float]:
    """The angle of a slope of `index / 64`, reflected into its octant."""
    angle = _arctangent(index, 64)
    angle = _tau() // 4 - angle if steep else angle
    return _split(_tau() // 2 - angle if backwards else angle)


def atan2(y: N, x: N) -> N:
    """The angle of the vector `(x, y)`, from -pi to pi."""
    if isinstance(x, ndarray) or isinstance(y, ndarray):
        result: N = _each(atan2, y, x)
        return result
    across, up = abs(float(x)), abs(float(y))
    if across != across or up != up:
        return math.nan
    steep, backwards = up > across, math.copysign(1.0, x) < 0
    t = across / up if steep else up / across if up != across else float(up > 0)
    index = round(t * 64)
    high, low = _slope_angle(index, steep, backwards)
    r = (t - index / 64) / (1 + t * (index / 64))
    u = r * r
    r += r * u * (u * (1 / 5 - u * (1 / 7)) - 1 / 3)
    return math.copysign(high + (low + (r if steep == backwards else -r)), y)


def _other_side(x: Any, name: str) -> Any:
    x = x.astype(np.float64) if isinstance(x, ndarray) else float(x)
    if _any(abs(x) > 1):
        raise InvalidValueError(f"{name} needs a number from -1 to 1, not {x}.")
    return _root((1 - x) * (1 + x))


def asin(x: N) -> N:
    """The angle from -pi/2 to pi/2 whose sine is `x`."""
    return atan2(x, _other_side(x, "asin"))


def acos(x: N) -> N:
    """The angle from 0 to pi whose cosine is `x`."""
    return atan2(_other_side(x, "acos"), x)


def hypot(x: N, y: N) -> N:
    """The length of the vector `(x, y)`."""
    if type(x) is not float or type(y) is not float:
        if isinstance(x, ndarray) or isinstance(y, ndarray):
            return _lengths(x, y)  # type: ignore[no-any-return]
        x, y = float(x), float(y)
    if 1e-290 < (square := x * x + y * y) < inf:
        return sqrt(square)
    if math.isinf(x) or math.isinf(y):
        return inf
    # The square has left the range of floats. Scaling by a power of two is exact.
    scale = _LARGE if square > 1 else 1 / _LARGE
    x, y = x / scale, y / scale
    return sqrt(x * x + y * y) * scale


_LARGE = math.ldexp(1.0, 600)


def _lengths(x: Any, y: Any) -> Any:
    x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
    with np.errstate(all="ignore"):
        squares = x * x + y * y
        ordinary = (squares > 1e-290) & (squares < inf) | (x == 0) & (y == 0)
        return np.sqrt(squares) if ordinary.all() else _each(hypot, x, y)


def dist(a: Iterable[float], b: Iterable[float]) -> float:
    """The distance between two points."""
    (ax, ay), (bx, by) = a, b
    return hypot(bx - ax, by - ay)


# ln 2 in two parts, so that whole multiples of the first are exact.
_LN2 = sum(_ONE // (n << n) for n in range(1, _BITS))
_LN2_1, _LN2_2 = (_LN2 >> 120 << 120) / _ONE, _LN2 % 2**120 / _ONE
_EXP_SERIES = [1 / math.factorial(n) for n in range(13, 1, -1)]
_LOG_SERIES = [2 / n for n in range(21, 1, -2)]
_MOST_MULTIPLIED = 64


def _series(coefficients: list[float], x: Any) -> Any:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


def exp(x: N) -> N:
    """e to the power of `x`; infinity if that is too large."""
    v: Any = np.clip(np.asarray(x, np.float64), -800, 800) if isinstance(x, ndarray) else float(x)
    if isinstance(x, ndarray):
        k: Any = np.nan_to_num(np.rint(v / (_LN2_1 + _LN2_2))).astype(np.int32)
    elif -800 < v < 800:
        k = round(v / (_LN2_1 + _LN2_2))
    else:
        return 0.0 if v < 0 else v + inf
    r = v - k * _LN2_1 - k * _LN2_2
    mantissa = 1 + (r + r * r * _series(_EXP_SERIES, r))
    # Two exact factors, since a system's `ldexp` may round the tiniest results its own way.
    scale = np.ldexp if isinstance(x, ndarray) else math.ldexp
    with np.errstate(over="ignore") if isinstance(x, ndarray) else nullcontext():
        result: N = mantissa * scale(1.0, k // 2) * scale(1.0, k - k // 2)
    return result


def log(x: N) -> N:
    """The natural logarithm of a positive number."""
    v: Any = x.astype(np.float64) if isinstance(x, ndarray) else float(x)
    if _any(v <= 0):
        raise InvalidValueError(f"log needs a positive number, not {x}.")
    if isinstance(x, ndarray) and not np.isfinite(v).all():
        v = _each(log, v)
    elif isinstance(x, ndarray) or math.isfinite(v):
        mantissa, k = np.frexp(v) if isinstance(x, ndarray) else math.frexp(v)
        small = mantissa < sqrt(0.5)
        f, k = mantissa * (1 + small) - 1, k - small
        # ln(1 + f) = 2 artanh(s), and 2s = f - s f.
        s = f / (2 + f)
        v = k * _LN2_1 + (f - (s * (f - s * s * _series(_LOG_SERIES, s * s)) - k * _LN2_2))
    result: N = v
    return result


def pow(x: N, y: float) -> N:
    """`x` to the power of the number `y`. A negative `x` needs a whole `y`."""
    v: Any = x.astype(np.float64) if isinstance(x, ndarray) else float(x)
    y = float(y)
    if (y < 0 and _any(v == 0)) or (not y.is_integer() and _any(v < 0)):
        raise InvalidValueError(f"{x} to the power of {y} is not a real number.")
    if abs(y) <= _MOST_MULTIPLIED and (2 * y).is_integer():
        v, halves = 1 / v if y < 0 else v, int(abs(2 * y))
        power: Any = _root(v) if halves & 1 else 1.0 if type(v) is float else np.ones_like(v)
        while halves := halves >> 1:
            power = power * v if halves & 1 else power
            v = v * v if halves > 1 else v
    else:
        # A base of zero is swapped for one, and its power for zero.
        power = exp(y * log(abs(v) + (v == 0))) * (v != 0)
        power = power * (1 - 2 * (v < 0)) if y % 2 == 1 else power
    result: N = power
    return result
