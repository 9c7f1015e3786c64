"""Constants and tables, worked out in integers so that no system has a say in them."""

import math
from collections.abc import Callable

Row = tuple[float, ...]

_BITS = 160
_ONE = 1 << _BITS


class Table(dict[int, Row]):
    """Rows of floats that are worked out when first read. Compiled code can index one too."""

    def __init__(self, make: Callable[[], list[Row]]) -> None:
        self._make = make

    def __missing__(self, index: int) -> Row:
        return self.rows()[index]

    def rows(self) -> list[Row]:
        if not self:
            self.update(dict(enumerate(self._make())))
        return list(self.values())


def _arctangent(top: int, bottom: int) -> int:
    """Of a fraction, by Euler's series."""
    norm = top * top + bottom * bottom
    term, total, n = (top * bottom << _BITS) // norm, 0, 0
    while term:
        total, n = total + term, n + 2
        term = term * n * top * top // ((n + 1) * norm)
    return total


def _split(value: int) -> tuple[float, float]:
    """A scaled integer as the nearest float, and what that leaves."""
    high = value / _ONE
    return high, (value - int(math.ldexp(high, _BITS))) / _ONE


_TAU = 32 * _arctangent(1, 5) - 8 * _arctangent(1, 239)  # Machin's formula
TAU, TAU_LOW = _split(_TAU)

STEPS = 1024
STEPS_A_RADIAN = STEPS / TAU
NEAR = 4e5
"""Up to this many radians, whole multiples of the first two parts of a step are exact."""
_STEP = _TAU // STEPS
STEP_1, STEP_2, STEP_3 = (
    part / _ONE for part in (_STEP >> 126 << 126, _STEP % 2**126 >> 100 << 100, _STEP % 2**100)
)

# ln 2 in two parts, so that whole multiples of the first are exact.
_LN2 = sum(_ONE // (n << n) for n in range(1, _BITS))
LN2_HIGH, LN2_LOW = (_LN2 >> 120 << 120) / _ONE, _LN2 % 2**120 / _ONE


@Table
def ROTATIONS() -> list[Row]:
    """For each step of a turn, its cosine and its sine, each in two parts."""
    cos_step, sin_step, term = _ONE, 0, _ONE
    for n in range(1, 17, 2):
        sin_step += (term := term * _STEP // (n << _BITS))
        cos_step += (term := -term * _STEP // ((n + 1) << _BITS))
    x, y, quarter = _ONE, 0, []
    for _ in range(STEPS // 4):
        quarter.append(_split(y))
        x, y = x * cos_step - y * sin_step >> _BITS, x * sin_step + y * cos_step >> _BITS
    half = [*quarter, (1.0, 0.0), *quarter[:0:-1]]
    sines = [*half, *((0.0 - high, -low) for high, low in half)]
    return [(*sines[(k + STEPS // 4) % STEPS], *sines[k]) for k in range(STEPS)]


SLOPES = 64


@Table
def SLOPE_ANGLES() -> list[Row]:
    """For each slope from 0 to 1, its angle in two parts: plain, steep, backwards, and both."""
    angles = (_arctangent(index, SLOPES) for index in range(SLOPES + 1))
    quarter = _TAU // 4
    return [_split(b) for a in angles for b in (a, quarter - a, 2 * quarter - a, quarter + a)]
