"""What compiled code runs in place of `math`, whose last bits differ between platforms.

These use only the four operations and the square root, which IEEE 754 fixes to the bit. Each agrees
with `math` to about 1e-15 of its size, and raises where `math` does.
"""

import math
import struct
from collections.abc import Callable
from typing import Any

from ecsphys import maths
from ecsphys.jit.maths import PI, QUARTER_HIGH, QUARTER_LOW

# The logarithm of 2 in two parts, so that whole multiples of the first are exact.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_WHOLE = 2.0**52
"""Every float from here on is a whole number."""
_MOST_SQUARINGS = 64


def bits_of(x: float) -> int:
    return int(struct.unpack("q", struct.pack("d", x))[0])


def from_bits(bits: int) -> float:
    return float(struct.unpack("d", struct.pack("q", bits))[0])


def floor(x: float) -> int:
    whole = int(x)
    return whole - (whole > x)


def ceil(x: float) -> int:
    whole = int(x)
    return whole + (whole < x)


def nearest(x: float) -> int:
    """Halves go to the even neighbour, as `round` has it."""
    below = floor(x)
    return below + (x - below > 0.5 or (x - below == 0.5 and below & 1 == 1))


def floordiv(x: float, y: float) -> float:
    quotient = x / y
    return float(floor(quotient)) if abs(quotient) < _WHOLE else quotient


def mod(x: float, y: float) -> float:
    rest = x - y * floordiv(x, y)
    return rest + y if rest != 0.0 and (rest < 0.0) != (y < 0.0) else rest


def isfinite(x: float) -> bool:
    return abs(x) < math.inf


def isinf(x: float) -> bool:
    return abs(x) == math.inf


def isnan(x: float) -> bool:
    return x != x


def copysign(x: float, y: float) -> float:
    return -abs(float(x)) if bits_of(y) < 0 else abs(float(x))


def hypot(x: float, y: float) -> float:
    return math.sqrt(float(x) * x + float(y) * y)


def radians(x: float) -> float:
    return x * (PI / 180.0)


def degrees(x: float) -> float:
    return x * (180.0 / PI)


def _cos_and_sin(angle: float) -> tuple[float, float]:
    """By Taylor series about the nearest quarter turn."""
    quarters = floor(angle * (2.0 / PI) + 0.5)
    x = (angle - quarters * QUARTER_HIGH) - quarters * QUARTER_LOW
    u = x * x
    odd = 1 / 362880 - u * (1 / 39916800 - u * (1 / 6227020800 - u * (1 / 1307674368000)))
    even = 1 / 3628800 - u * (1 / 479001600 - u * (1 / 87178291200 - u * (1 / 20922789888000)))
    sine = x * (1.0 - u * (1 / 6 - u * (1 / 120 - u * (1 / 5040 - u * odd))))
    cosine = 1.0 - u * (0.5 - u * (1 / 24 - u * (1 / 720 - u * (1 / 40320 - u * even))))
    if quarters & 1:
        cosine, sine = -sine, cosine
    return (-cosine, -sine) if quarters & 2 else (cosine, sine)


def cos(angle: float) -> float:
    return _cos_and_sin(angle)[0]


def sin(angle: float) -> float:
    return _cos_and_sin(angle)[1]


def tan(angle: float) -> float:
    cosine, sine = _cos_and_sin(angle)
    return sine / cosine


def atan2(y: float, x: float) -> float:
    angle = copysign(PI, y) if bits_of(x) < 0 else 0.0
    largest = max(abs(x), abs(y))
    if largest != 0.0:
        across, up = x / largest, y / largest
        size = hypot(across, up)
        # Adding the sine of what is left cubes the error each time.
        for _ in range(5):
            cosine, sine = _cos_and_sin(angle)
            angle += (cosine * up - sine * across) / size
    return angle


def atan(x: float) -> float:
    return atan2(x, 1.0)


def asin(x: float) -> float:
    return atan2(x, math.sqrt((1.0 - x) * (1.0 + x)))


def acos(x: float) -> float:
    return atan2(math.sqrt((1.0 - x) * (1.0 + x)), x)


def exp(x: float) -> float:
    """2 ** twos, times the series for what is left."""
    if x > 709.78:
        raise OverflowError("math range error")
    if x < -708.0:
        return 0.0
    twos = floor(x * (1.0 / _LN2_HIGH) + 0.5)
    rest, total = (x - twos * _LN2_HIGH) - twos * _LN2_LOW, 1.0
    for term in range(13, 0, -1):
        total = 1.0 + total * rest * (1.0 / term)
    return total * from_bits(1023 + twos // 2 << 52) * from_bits(1023 + twos - twos // 2 << 52)


def log(x: float) -> float:
    """With x = m 2 ** twos and m near 1, log m = 2 artanh((m - 1) / (m + 1))."""
    if x <= 0.0:
        raise ValueError("math domain error")
    if not isfinite(x):
        return float(x)
    raised = 54 if x < 1e-300 else 0
    bits = bits_of(x * (1 << raised) if raised else float(x))
    twos = bits - bits_of(math.sqrt(0.5)) >> 52
    near_one = from_bits(bits - (twos << 52))
    ratio, total = (near_one - 1.0) / (near_one + 1.0), 0.0
    for term in range(21, 0, -2):
        total = 1.0 / term + total * (ratio * ratio)
    return (twos - raised) * _LN2_HIGH + (2.0 * ratio * total + (twos - raised) * _LN2_LOW)


def whole_power(base: Any, exponent: int) -> Any:
    if exponent < 0:
        raise ValueError("An int to a negative power is not an int; make the base a float.")
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        base, exponent = base * base, exponent >> 1
    return result


def power(base: float, exponent: float) -> float:
    x = float(base)
    if abs(exponent) <= _MOST_SQUARINGS and exponent == int(exponent):
        size: float = whole_power(x, abs(int(exponent)))
        return size if exponent >= 0 else 1.0 / size
    if x == 0.0:
        return 0.0 if exponent > 0 else 1.0 / x
    if x < 0.0 and mod(exponent, 1.0) != 0.0:
        raise ValueError("A negative number has no real power but a whole one.")
    size = exp(exponent * log(abs(x)))
    return -size if x < 0.0 and mod(exponent, 2.0) != 0.0 else size


_SAME_NAME = (
    *(floor, ceil, isfinite, isinf, isnan, copysign, hypot, radians, degrees),
    *(cos, sin, tan, atan2, atan, asin, acos, exp, log),
)
STAND_INS: dict[Any, Callable[..., Any]] = {
    **{getattr(math, each.__name__): each for each in _SAME_NAME},
    **{
        getattr(maths, each.__name__): each for each in _SAME_NAME if each.__name__ in maths.__all__
    },
    maths.cos_sin: _cos_and_sin,
    maths.pow: power,
    math.pow: power,
    round: nearest,
}
