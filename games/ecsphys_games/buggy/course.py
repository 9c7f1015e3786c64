"""The shape of the land. Distances here count from the start line, whatever the world's origin."""

from typing import NamedTuple

from ecsphys import maths

LENGTH = 1000
FIRST, LAST = -24, LENGTH + 72
"""Where the land begins and ends."""


class Gorge(NamedTuple):
    start: int
    end: int
    bridged: bool
    """If not, it has a ramp to jump from."""


GORGES = (
    Gorge(190, 206, True),
    Gorge(420, 426, False),
    Gorge(640, 660, True),
    Gorge(850, 857, False),
)
FUEL_CANS = (172, 390, 615, 820)
CRATES = (58, 480, 940)
COINS = tuple(start + 2 * step for start in range(24, LENGTH - 20, 44) for step in range(5))

STRETCHES = tuple(
    zip(
        (FIRST, *(gorge.end for gorge in GORGES)),
        (*(gorge.start for gorge in GORGES), LAST),
        strict=True,
    )
)
"""The land between the gorges."""

_LEVEL_PLACES = (
    (FIRST, 10),
    (LENGTH - 8, LAST),
    *((gorge.start - (8 if gorge.bridged else 24), gorge.end + 14) for gorge in GORGES),
    *((at - 3, at + 5) for at in CRATES),
)


def _ease(share: float) -> float:
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def height(x: float) -> float:
    """Of the ground, or over a gorge of the line between its edges."""
    hills = 2.6 * maths.sin(x / 13) + 1.55 * maths.sin(x / 4.9 + 1) + 0.36 * maths.sin(x / 2.1)
    hills *= 0.75 + 0.5 * x / LENGTH
    for start, end in _LEVEL_PLACES:
        hills *= _ease(max(start - x, x - end) / 22)
    for start, end, bridged in GORGES:
        if not bridged and start - 10 < x < end:
            ramp = (x - start + 10) / 10
            hills += 1.7 * (ramp * ramp if x <= start else (end - x) / (end - start))
    # A bank at each end keeps the buggy in.
    beyond = max(FIRST + 12 - x, x - LAST + 12, 0)
    return hills + 0.12 * beyond * beyond


def on_land(x: float) -> bool:
    return any(start <= x <= end for start, end in STRETCHES)


def surface(start: int, end: int, step: float = 0.5) -> list[tuple[float, float]]:
    return [(x := start + step * i, height(x)) for i in range(round((end - start) / step) + 1)]
