"""The portable functions, for single numbers. `ecsphys.compiler` compiles these very lines.

Each reduces its argument exactly, by a table or by a power of two, and adds a short series for what
is left. What is annotated `Any` serves `arrays.py` too.
"""

from math import copysign, factorial, frexp, inf, isfinite, isinf, ldexp, nan, sqrt
from typing import Any

from ecsphys.errors import InvalidValueError
from ecsphys.maths.tables import (
    LN2_HIGH,
    LN2_LOW,
    NEAR,
    ROTATIONS,
    SLOPE_ANGLES,
    SLOPES,
    STEP_1,
    STEP_2,
    STEP_3,
    STEPS,
    STEPS_A_RADIAN,
    TAU,
    TAU_LOW,
)

LEAST_SQUARE = 1e-290
LARGEST_EXPONENT = 800.0
_LARGE = ldexp(1.0, 600)
_MOST_MULTIPLIED = 64
_EXP_SERIES = tuple(1 / factorial(n) for n in range(13, 1, -1))
_LOG_SERIES = tuple(2 / n for n in range(21, 1, -2))


def cos_sin(x: float) -> tuple[float, float]:
    """`cos(x), sin(x)`, in the time of one."""
    x = float(x)
    if not -NEAR < x < NEAR:
        if not isfinite(x):
            return nan, nan
        x = _without_turns(x)
    steps = round(x * STEPS_A_RADIAN)
    return turned(ROTATIONS[steps & STEPS - 1], x, float(steps))


def turned(row: Any, x: Any, steps: Any) -> tuple[Any, Any]:
    """A row of `ROTATIONS`, turned on by what its steps lack of `x`."""
    c, c_low, s, s_low = row
    r = x - steps * STEP_1 - steps * STEP_2 - steps * STEP_3
    u = r * r
    odd, even = u * (1 / 120) - 1 / 6, u * (1 / 24) - 0.5
    return (
        c + ((c_low + u * (c * even - s * r * odd)) - s * r),
        s + ((s_low + u * (s * even + c * r * odd)) + c * r),
    )


def _without_turns(x: float) -> float:
    """Long division, in which every subtraction is exact. Good to 1e-15 up to 1e16 radians."""
    while abs(x) >= NEAR:
        rest, turns = abs(x), TAU
        while turns * 2 <= rest:
            turns *= 2
        while turns >= TAU:
            rest, turns = rest - turns if rest >= turns else rest, turns * 0.5
        x = copysign(1.0, x) * (rest - (abs(x) - rest) / TAU * TAU_LOW)
    return x


def cos(x: float) -> float:
    return cos_sin(x)[0]


def sin(x: float) -> float:
    return cos_sin(x)[1]


def tan(x: float) -> float:
    cosine, sine = cos_sin(x)
    return sine / cosine


def atan2(y: float, x: float) -> float:
    across, up = abs(float(x)), abs(float(y))
    if across != across or up != up:
        return nan
    steep, backwards = up > across, copysign(1.0, x) < 0
    slope = across / up if steep else up / across if up != across else float(up > 0)
    index = round(slope * SLOPES)
    high, low = SLOPE_ANGLES[4 * index + 2 * backwards + steep]
    r = (slope - index / SLOPES) / (1 + slope * (index / SLOPES))
    u = r * r
    r += r * u * (u * (1 / 5 - u * (1 / 7)) - 1 / 3)
    return copysign(high + (low + (r if steep == backwards else -r)), y)


def asin(x: float) -> float:
    return atan2(x, _other_side(float(x)))


def acos(x: float) -> float:
    return atan2(_other_side(float(x)), x)


def _other_side(x: float) -> float:
    if abs(x) > 1:
        raise InvalidValueError(f"asin or acos needs a number from -1 to 1, not {x}.")
    return sqrt((1 - x) * (1 + x)) if x == x else x


def hypot(x: float, y: float) -> float:
    x, y = float(x), float(y)
    square = x * x + y * y
    if LEAST_SQUARE < square < inf:
        return sqrt(square)
    if isinf(x) or isinf(y):
        return inf
    # The square has left the range of floats. Scaling by a power of two is exact.
    scale = _LARGE if square > 1 else 1 / _LARGE
    x, y = x / scale, y / scale
    return sqrt(x * x + y * y) * scale


def _series(coefficients: tuple[float, ...], x: Any) -> Any:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


def exp(x: float) -> float:
    x = float(x)
    if not -LARGEST_EXPONENT < x < LARGEST_EXPONENT:
        return 0.0 if x < 0 else x + inf
    twos = round(x / (LN2_HIGH + LN2_LOW))
    mantissa: float = exp_over_twos(x, twos)
    # Two exact factors, since a system's `ldexp` may round the tiniest results its own way.
    return mantissa * ldexp(1.0, twos // 2) * ldexp(1.0, twos - twos // 2)


def exp_over_twos(x: Any, twos: Any) -> Any:
    r = x - twos * LN2_HIGH - twos * LN2_LOW
    return 1 + (r + r * r * _series(_EXP_SERIES, r))


def log(x: float) -> float:
    x = float(x)
    if x <= 0:
        raise InvalidValueError(f"log needs a positive number, not {x}.")
    return log_of_parts(*frexp(x)) if isfinite(x) else x


def log_of_parts(mantissa: Any, twos: Any) -> Any:
    small = mantissa < sqrt(0.5)
    f, k = mantissa * (1 + small) - 1, twos - small
    # ln(1 + f) = 2 artanh(s), and 2s = f - s f.
    s = f / (2 + f)
    return k * LN2_HIGH + (f - (s * (f - s * s * _series(_LOG_SERIES, s * s)) - k * LN2_LOW))


def pow(x: float, y: float) -> float:
    x, y = float(x), float(y)
    if (x == 0 and y < 0) or (x < 0 and y % 1.0 != 0):
        raise InvalidValueError(f"{x} to the power of {y} is not a real number.")
    if is_multiplied(y):
        base, halves = 1 / x if y < 0 else x, int(abs(2 * y))
        power: float = multiplied(sqrt(base) if halves & 1 else 1.0, base, halves >> 1)
        return power
    size = exp(y * log(abs(x))) if x != 0 else 0.0
    return -size if x < 0 and y % 2.0 == 1 else size


def is_multiplied(exponent: float) -> bool:
    return abs(exponent) <= _MOST_MULTIPLIED and 2 * exponent == int(2 * exponent)


def multiplied(product: Any, base: Any, times: int) -> Any:
    while times:
        product = product * base if times & 1 else product
        base = base * base if times > 1 else base
        times >>= 1
    return product
