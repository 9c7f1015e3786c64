"""Where everything is on the table. The colliders and the painting are both made from this."""

import math

import ecsphys as ep
from ecsphys import Vec2

SIDES = (-1, 1)
BALL_RADIUS = 0.27
RAIL_RADIUS = 0.09

LOW, HIGH = Vec2(-5.5, -0.6), Vec2(6.5, 18.5)
"""The corners of the cabinet."""


def mirrored(side: int, *points: tuple[float, float]) -> list[Vec2]:
    """Points of the right half, on either side."""
    return [Vec2(side * x, y) for x, y in points]


_DOME = [Vec2(0.5, 12.5) + Vec2(5.5, 0).rotated(math.pi * step / 48) for step in range(49)]
WALL = [Vec2(6, -1.5), *_DOME, Vec2(-5, -1.5)]

LANE_X = 5.6
DIVIDER = [Vec2(5.1, -1.5), Vec2(5.1, 12)]
GATE = [Vec2(5.1, 12.08), Vec2(5.95, 13.2)]
PLUNGER = Vec2(LANE_X, 1.5)

TOP_LANES = [Vec2(x, 15.55) for x in (-1.2, 0, 1.2)]
RAILS = [
    DIVIDER,
    *(mirrored(side, (4.1, 5.7), (4.1, 3.85), (2.2, 2.63)) for side in SIDES),
    *(mirrored(side, (3.95, 9.5), (3.9, 10.3), (2.95, 11.45)) for side in SIDES),
    *([Vec2(x, 15.1), Vec2(x, 16)] for x in (-1.8, -0.6, 0.6, 1.8)),
]
DEFLECTORS = [mirrored(side, (5.05, 8.4), (4.3, 7.55), (5.05, 6.5)) for side in SIDES]
SLINGS = {side: mirrored(side, (3.25, 5.9), (2.3, 3.8), (3.25, 4.4)) for side in SIDES}
KICKBACKS = {side: Vec2(side * 4.6, 2.9) for side in SIDES}

BUMPER_RADIUS = 0.68
BUMPERS = [Vec2(-1.55, 13.3), Vec2(1.55, 13.3), Vec2(0, 11.4)]

TARGETS = [
    (Vec2(side * (3.62 - 0.4 * index), 9.65 + 0.62 * index), -side * 0.997)
    for side in SIDES
    for index in range(3)
]
"""Centres and angles."""

WORMHOLE = Vec2(0, 8.2)
MULTIPLIER_LAMPS = [Vec2(x, 5.6 - 0.3 * abs(x)) for x in (-1.0, 0, 1.0)]
SAVE_LAMP = Vec2(0, 3.7)

PIVOTS = {side: Vec2(side * 2.05, 2.3) for side in SIDES}
FLIPPER_LENGTH = 1.68
FLIPPER_DROOP = 0.5
FLIPPER_SWING = 0.98
FLIPPER = ep.convex_hull(
    [
        Vec2(x, 0) + Vec2(radius, 0).rotated(math.tau * step / 16)
        for x, radius in ((0, 0.26), (FLIPPER_LENGTH, 0.13))
        for step in range(16)
    ]
)
