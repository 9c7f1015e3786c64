"""Every picture in the game, painted when it is first drawn."""

import math
import random
from collections.abc import Callable
from functools import partial

from PIL import Image

from ecsphys import Vec2
from ecsphys_games.easel import Easel, Point, distances, glow, veil

INK = "#3a1f18"
RED, CREAM, WOOD, STEEL = "#e8402e", "#fff4dc", "#b9773c", "#c9d1dc"
ROCK_SIZE = 16
SKYLINE = 48


def _inked(easel: Easel, points: list[Point], fill: str, rounding: float = 0.02) -> None:
    easel.polygon(points, INK, rounding + 0.05)
    easel.polygon(points, fill, rounding)


def _tube(easel: Easel, points: list[Point], width: float, fill: str) -> None:
    easel.line(points, width + 0.09, INK)
    easel.line(points, width, fill)


def chassis() -> Image.Image:
    easel = Easel((-2, -0.8), (2, 1.8), 80)
    easel.line([(-1.4, 0.4), (-1.5, 1.1), (-1.66, 1.7)], 0.035, INK)
    _inked(easel, [(-1.64, 1.68), (-1.93, 1.48), (-1.56, 1.36)], "#ffd23f", 0)
    _tube(easel, [(-1.2, 0.5), (-1.55, 0.62), (-1.8, 0.8)], 0.11, STEEL)
    _inked(easel, [(-1.35, 0.3), (-0.8, 0.3), (-0.8, 0.62), (-1.3, 0.62)], "#77808f")
    _tube(easel, [(-1.2, 0.4), (-0.78, 1.08), (-0.62, 1.08), (-0.62, 0.3)], 0.07, CREAM)
    _inked(easel, [(-0.38, 0.2), (0.08, 0.2), (0.02, 0.58), (-0.34, 0.58)], "#2f7fd0", 0.05)
    _tube(easel, [(0.62, 0.3), (0.42, 0.68)], 0.03, INK)
    _tube(easel, [(-0.1, 0.48), (0.18, 0.42), (0.44, 0.56)], 0.12, "#2f7fd0")
    _inked(easel, [(0.95, 0.35), (0.66, 0.8), (0.7, 0.35)], "#bfeaff", 0)
    hull: list[Point] = [(-1.5, -0.05), (-0.85, -0.27), (0.9, -0.27), (1.7, 0), (1.6, 0.18)]
    hull += [(0.55, 0.42), (0.3, 0.2), (-0.5, 0.2), (-0.72, 0.42), (-1.5, 0.38)]
    _inked(easel, hull, RED, 0.04)
    easel.polygon([(-1.5, -0.05), (-0.85, -0.27), (0.9, -0.27), (1.6, -0.03)], "#b02a22", 0.03)
    easel.line([(0.65, 0.27), (1.4, 0.11)], 0.08, CREAM)
    easel.line([(-1.4, 0.24), (-0.8, 0.27)], 0.08, CREAM)
    easel.disc((-0.05, -0.04), 0.2, CREAM)
    easel.text("7", (-0.05, -0.04), 0.32, INK)
    easel.disc((1.6, 0.24), 0.15, INK)
    easel.disc((1.61, 0.24), 0.1, "#ffe98a")
    return easel.done()


def wheel() -> Image.Image:
    easel, hub = Easel((-1.1, -1.1), (1.1, 1.1), 56), (0, 0)
    for step in range(14):
        easel.disc(Vec2(0.9, 0).rotated(math.tau * step / 14), 0.15, "#231a1c")
    for radius, color in ((0.95, "#231a1c"), (0.8, "#40353a"), (0.57, INK), (0.5, "#ffd23f")):
        easel.disc(hub, radius, color)
    for step in range(5):
        easel.disc(Vec2(0.32, 0).rotated(math.tau * step / 5), 0.1, "#8a5a14")
    easel.disc(hub, 0.14, CREAM)
    return easel.done()


def helmet() -> Image.Image:
    easel = Easel((-0.5, -0.5), (0.5, 0.5), 96)
    easel.disc((0, 0), 0.43, INK)
    easel.disc((0, 0), 0.38, CREAM)
    easel.line([Vec2(0.3, 0).rotated(1.1 + 0.3 * step) for step in range(8)], 0.1, RED)
    _inked(easel, [(0.06, 0.08), (0.36, 0.1), (0.36, -0.08), (0.1, -0.06)], "#4fc3f0", 0.04)
    easel.line([(0.14, 0.07), (0.26, 0.08)], 0.04, "white")
    return easel.done()


def rock() -> Image.Image:
    """Strata that repeat both ways."""
    easel, dice = Easel((0, 0), (ROCK_SIZE, ROCK_SIZE), 32, "#c2603a"), random.Random(3)
    shades = ("#b85533", "#cf7042", "#c2603a", "#a94b2f", "#d47c4a")
    for band in range(14):
        y, phase = ROCK_SIZE - 0.6 - 1.1 * band, dice.uniform(0, math.tau)
        turns = [math.tau * step / 64 for step in range(65)]
        edge = [
            (
                ROCK_SIZE * t / math.tau,
                y + 0.25 * math.sin(t + phase) + 0.1 * math.sin(3 * t - phase),
            )
            for t in turns
        ]
        shade = "#c2603a" if band == 13 else shades[band % 5]
        easel.polygon([*edge, (ROCK_SIZE, 0), (0, 0)], shade)
    for _ in range(90):
        x, y = (dice.uniform(0.5, ROCK_SIZE - 0.5) for _ in "xy")
        size = dice.uniform(0.07, 0.26)
        easel.oval((x, y - 0.05), size, size * 0.62, "#8f3d27")
        easel.oval((x, y), size * 0.95, size * 0.55, dice.choice(("#e0915c", "#b0502f")))
    return easel.done()


def mesas(seed: int, lit: str, shaded: str, haze: str) -> Image.Image:
    easel, dice = Easel((0, 0), (SKYLINE, 12), 24, f"{lit}00"), random.Random(seed)
    x = 2.5
    while x < SKYLINE - 6:
        width, top = dice.choice((0.7, 1.2, 2.5, 4)), dice.uniform(8.2, 11.3)
        left, right, foot = x, x + width, 6.4 + (top - 6.4) * 0.35
        flank = [(right, top - 0.15), (right + 0.3, foot), (right + 2, 6)]
        easel.polygon(
            [(left - 2, 6), (left - 0.3, foot), (left, top), (right - 0.2, top), *flank], lit
        )
        easel.polygon(
            [
                (left - 2, 6),
                (left - 0.3, foot),
                (left, top),
                (left + width * 0.3, top),
                (left + width * 0.2, foot),
                (left, 6),
            ],
            shaded,
        )
        for share in (0.35, 0.7):
            y = foot + (top - foot) * share
            easel.line([(left + width * 0.3, y), (right, y)], 0.06, shaded)
        x = right + dice.uniform(2, 6)
    easel.box((0, 0), (SKYLINE, 6.2), lit)
    image = easel.done()
    # Distance pales their feet.
    mist = (
        Image.linear_gradient("L").resize(image.size).point(lambda v: min(2 * max(v - 50, 0), 255))
    )
    paled = Image.composite(Image.new("RGBA", image.size, haze), image, mist)
    paled.putalpha(image.getchannel("A"))
    return paled


def dunes() -> Image.Image:
    easel = Easel((0, 0), (SKYLINE, 14), 24, "#dd925800")
    for base, phase, color in (
        (12.4, 0, "#dd9258"),
        (10.6, 2, "#c4784c"),
        (8.4, 4, "#9e5a40"),
        (6, 1, "#743f34"),
    ):
        turns = [math.tau * step / 128 for step in range(129)]
        crest = [
            (SKYLINE * t / math.tau, base + 0.7 * math.sin(3 * t + phase) + 0.3 * math.sin(7 * t))
            for t in turns
        ]
        easel.polygon([*crest, (SKYLINE, 0), (0, 0)], color)
    return easel.done()


def clouds() -> Image.Image:
    easel, dice = Easel((0, 0), (SKYLINE, 5), 24, "#ffffff00"), random.Random(2)
    for x in range(3, SKYLINE - 6, 9):
        y, width = dice.uniform(0.6, 3.6), dice.uniform(2, 4)
        easel.line([(x, y), (x + width, y)], 0.55, "#ffffffb8")
        easel.line([(x + 0.6, y + 0.35), (x + width * 0.6, y + 0.35)], 0.7, "#ffffffb8")
    return easel.done()


def sun() -> Image.Image:
    away = distances(384)
    return veil("#fff6d0", 0.75 * (1 - away).clip(0) ** 2 + ((0.22 - away) * 150).clip(0, 1))


def cactus() -> Image.Image:
    easel = Easel((-1, 0), (1, 3), 56)
    limbs: list[list[Point]] = [
        [(0, 0), (0, 2.65)],
        [(0, 1.1), (-0.5, 1.15), (-0.62, 1.35), (-0.62, 1.95)],
        [(0, 1.5), (0.48, 1.55), (0.6, 1.75), (0.6, 2.25)],
    ]
    for extra, color, aside in ((0.1, INK, 0), (0, "#3f9b54", 0), (-0.26, "#79c96a", 0.06)):
        for limb, width in zip(limbs, (0.46, 0.32, 0.32), strict=True):
            easel.line([(x + aside, y) for x, y in limb], width + extra, color)
    easel.disc((0.05, 2.87), 0.11, "#ff7fae")
    return easel.done()


def boulder() -> Image.Image:
    easel = Easel((-1, 0), (1, 1.2), 56)
    _inked(easel, [(-0.85, 0), (-0.7, 0.7), (-0.1, 1.05), (0.55, 0.8), (0.85, 0)], "#a8705a")
    easel.polygon([(-0.1, 1.05), (0.55, 0.8), (0.85, 0), (0.2, 0), (0.1, 0.6)], "#cf9878")
    return easel.done()


def bush() -> Image.Image:
    easel = Easel((-1, 0), (1, 1.2), 56)
    for step in (0, 6, 1, 5, 2, 4, 3):
        tip = Vec2(1.05, 0).rotated(0.65 + step * 0.307)
        _inked(easel, [(-0.14, 0), tip, (0.14, 0)], ("#6fae62", "#93c76f")[step % 2], 0)
    return easel.done()


def coin() -> Image.Image:
    easel = Easel((-0.5, -0.5), (0.5, 0.5), 80)
    for radius, color in ((0.49, INK), (0.43, "#ffd23f"), (0.32, "#f0a020")):
        easel.disc((0, 0), radius, color)
    star = [Vec2(0, 0.27 - 0.15 * (i % 2)).rotated(math.tau * i / 10) for i in range(10)]
    easel.polygon(star, "#fff3a0")
    return easel.done()


def fuel() -> Image.Image:
    easel = Easel((-0.55, -0.65), (0.55, 0.65), 80)
    _tube(easel, [(-0.3, 0.3), (-0.28, 0.53), (0.08, 0.53), (0.12, 0.3)], 0.06, RED)
    _tube(easel, [(0.27, 0.3), (0.39, 0.47)], 0.15, "#ffd23f")
    _inked(
        easel, [(-0.36, -0.52), (0.36, -0.52), (0.36, 0.2), (0.2, 0.32), (-0.36, 0.32)], RED, 0.06
    )
    easel.polygon([(-0.15, -0.12), (0, 0.17), (0.15, -0.12)], CREAM)
    easel.disc((0, -0.19), 0.17, CREAM)
    return easel.done()


def crate() -> Image.Image:
    easel = Easel((-0.5, -0.5), (0.5, 0.5), 64, INK)
    for half, color in ((0.45, "#e0a860"), (0.33, INK), (0.3, WOOD)):
        easel.box((-half, -half), (half, half), color)
    easel.line([(-0.32, -0.32), (0.32, 0.32)], 0.14, "#e0a860")
    return easel.done()


def plank() -> Image.Image:
    easel = Easel((-0.4, -0.15), (0.4, 0.15), 100)
    _inked(easel, [(-0.31, -0.07), (0.31, -0.07), (0.31, 0.07), (-0.31, 0.07)], WOOD)
    easel.line([(-0.27, 0.05), (0.27, 0.05)], 0.05, "#e0a860")
    return easel.done()


def post() -> Image.Image:
    easel = Easel((-0.4, 0), (0.4, 2.6), 56)
    _tube(easel, [(0, 0), (0, 2.35)], 0.3, WOOD)
    for y in (1.95, 2.1):
        _tube(easel, [(-0.17, y), (0.17, y + 0.04)], 0.07, "#e8c98a")
    return easel.done()


def ramp_sign() -> Image.Image:
    easel = Easel((-1, 0), (1, 2.6), 56)
    _tube(easel, [(0, 0), (0, 1.5)], 0.12, STEEL)
    _inked(easel, [(0, 0.85), (0.8, 1.65), (0, 2.45), (-0.8, 1.65)], "#ffd23f", 0.06)
    easel.text("JUMP", (0, 1.65), 0.42, INK)
    return easel.done()


def start() -> Image.Image:
    easel = Easel((-1.6, 0), (1.6, 4.2), 56)
    _tube(easel, [(0, 0), (0, 3.9)], 0.22, WOOD)
    _inked(easel, [(-1.3, 2.7), (0.9, 2.7), (1.45, 3.2), (0.9, 3.7), (-1.3, 3.7)], "#e0a860")
    easel.text("1 km", (-0.1, 3.2), 0.7, INK)
    return easel.done()


def finish() -> Image.Image:
    easel = Easel((-2.8, 0), (2.8, 6), 48)
    for column in range(6):
        for row in range(4):
            corners = [(column + i, row + j) for i, j in ((0, 0), (1, 0), (1, 1), (0, 1))]
            cell = [(0.45 * i, 3.9 + 0.45 * j + 0.12 * math.sin(1.2 * i)) for i, j in corners]
            easel.polygon(cell, ("white", "#231a1c")[(column + row) % 2])
    _tube(easel, [(0, 0), (0, 5.8)], 0.16, CREAM)
    return easel.done()


_PLAIN = (chassis, wheel, helmet, rock, dunes, clouds, sun, cactus, boulder, bush, coin, fuel)
PICTURES: dict[str, Callable[[], Image.Image]] = {
    **{paint.__name__: paint for paint in (*_PLAIN, crate, plank, post, start, finish, glow)},
    "ramp sign": ramp_sign,
    "far mesas": partial(mesas, 1, "#d9a3a8", "#c493a8", "#f6cfa8"),
    "near mesas": partial(mesas, 5, "#de8460", "#b8634f", "#efb37c"),
}
