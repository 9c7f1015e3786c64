"""What compiled code runs in place of `math`, whose last bits differ between platforms.

The elementary functions are those of `ecsphys.maths`, so Python and compiled code agree to the bit.
"""

import math
import struct
from collections.abc import Callable
from typing import Any

from ecsphys import maths
from ecsphys.maths import scalars

_WHOLE = 2.0**52
"""Every float from here on is a whole number."""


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


def radians(x: float) -> float:
    return x * (math.pi / 180.0)


def degrees(x: float) -> float:
    return x * (180.0 / math.pi)


def ldexp(x: float, twos: int) -> float:
    """For the powers of two that a float holds in full."""
    return x * from_bits(1023 + twos << 52)


def frexp(x: float) -> tuple[float, int]:
    """For a positive, finite number."""
    raised = 54 if x < 1e-300 else 0
    bits = bits_of(x * (1 << raised))
    twos = (bits >> 52) - 1022
    return from_bits(bits - (twos << 52)), twos - raised


def atan(x: float) -> float:
    return scalars.atan2(x, 1.0)


def exp(x: float) -> float:
    result = scalars.exp(x)
    if isinf(result) and isfinite(x):
        raise OverflowError("math range error")
    return result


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
    if base == 0 and exponent < 0:
        raise ZeroDivisionError("Zero has no negative power.")
    result = scalars.pow(base, exponent)
    if isinf(result) and isfinite(base) and isfinite(exponent):
        raise OverflowError("math range error")
    return result


_ELEMENTARY = set(maths.__all__) - {"dist"}
_HERE = (floor, ceil, isfinite, isinf, isnan, copysign, radians, degrees, atan, exp)
STAND_INS: dict[Any, Callable[..., Any]] = {
    **{
        getattr(each, name): getattr(scalars, name)
        for each in (math, maths)
        for name in _ELEMENTARY
    },
    **{getattr(math, each.__name__): each for each in _HERE},
    math.pow: power,
    math.dist: maths.dist,
    round: nearest,
}
PARTIAL_STAND_INS: dict[Any, Callable[..., Any]] = {math.ldexp: ldexp, math.frexp: frexp}
"""These do only as much as the engine's own functions ask of them."""
