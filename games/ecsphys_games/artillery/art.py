"""Every picture in the game but the ground, painted when it is first drawn."""

import math
import random
from collections.abc import Callable
from functools import partial

from PIL import Image, ImageOps

from ecsphys import Vec2
from ecsphys_games.easel import Easel, Point, glow

INK = "#2a1c2c"
CREAM, STEEL, WOOD, GOLD = "#fff4dc", "#aeb9cc", "#c98a48", "#ffd23f"
TEAMS = {"Blue": ("#3fa9ff", "#2470cf"), "Red": ("#ff5f4d", "#c9352f")}
STRIDES = 6


def _inked(easel: Easel, points: list[Point], fill: str, rounding: float = 0.02) -> None:
    easel.polygon(points, INK, rounding + 0.05)
    easel.polygon(points, fill, rounding)


def _oval(easel: Easel, centre: Point, across: float, up: float, fill: str) -> None:
    easel.oval(centre, across + 0.05, up + 0.05, INK)
    easel.oval(centre, across, up, fill)


def _dome(x: float, y: float, across: float, up: float) -> list[Point]:
    turns = [math.pi * step / 16 for step in range(17)]
    return [(x + across * math.cos(turn), y + up * math.sin(turn)) for turn in turns]


def gunner(team: str, pose: str, stride: int = 0) -> Image.Image:
    """A puffin of a sort, in a tin hat. It faces right."""
    easel, (light, dark) = Easel((-1, -1), (1, 1), 96), TEAMS[team]
    swing = Vec2(1, 0).rotated(-math.tau * stride / STRIDES) * (pose == "walk")
    y = 0.08 + 0.05 * abs(swing.y)
    for side in (-1, 1):
        foot = side * (0.16 * (pose != "walk") + 0.26 * swing.x), max(side * 0.16 * swing.y, 0)
        drop = 0.14 * (pose == "fly")
        _oval(easel, (0.05 + foot[0] * (1 + 4 * drop), foot[1] - 0.52 - drop), 0.2, 0.08, "#ffa62b")
    _inked(easel, [(-0.4, y - 0.1), (-0.76, y - 0.08), (-0.4, y - 0.36)], dark)
    _oval(easel, (0, y), 0.54, 0.56, dark)
    easel.oval((0.03, y + 0.06), 0.49, 0.48, light)
    easel.oval((0.17, y - 0.24), 0.28, 0.26, CREAM)
    for x in (0.1, 0.38):
        if pose == "hurt":
            for way in (-1, 1):
                easel.line(
                    [(x - 0.07, y + 0.2 - 0.07 * way), (x + 0.07, y + 0.2 + 0.07 * way)], 0.05, INK
                )
        else:
            _oval(easel, (x, y + 0.2), 0.115, 0.14, "white")
            easel.oval((x + 0.04, y + 0.19), 0.06, 0.08, INK)
    _inked(easel, [(0.34, y + 0.05), (0.76, y - 0.04), (0.36, y - 0.14)], "#ffa62b")
    _inked(easel, _dome(-0.02, y + 0.4, 0.47, 0.33), dark)
    easel.line([(-0.26, y + 0.56), (-0.08, y + 0.65)], 0.07, light)
    easel.disc((0.16, y + 0.55), 0.075, GOLD)
    _inked(easel, [(-0.58, y + 0.36), (0.58, y + 0.42)], dark, 0.035)
    return easel.done()


def badge(team: str) -> Image.Image:
    """Both face the middle of the screen."""
    picture = gunner(team, "stand")
    return ImageOps.mirror(picture) if team == "Red" else picture


def gun() -> Image.Image:
    easel = Easel((-1.5, -0.45), (1.5, 0.45), 64)
    _inked(easel, [(-0.1, -0.16), (1.1, -0.14), (1.1, 0.14), (-0.1, 0.16)], "#59647d")
    easel.line([(0, 0.07), (1, 0.06)], 0.06, STEEL)
    _inked(easel, [(1.05, -0.16), (1.36, -0.25), (1.36, 0.25), (1.05, 0.16)], GOLD)
    return easel.done()


def shell(body: str, band: str, nose: float = 0.42) -> Image.Image:
    easel = Easel((-0.6, -0.6), (0.6, 0.6), 56)
    _inked(easel, [(-0.5, 0.22), (-0.5, -0.22), (-0.1, 0)], band)
    _inked(easel, [(-0.25, 0.1), (0.15, 0.13), (nose, 0), (0.15, -0.13), (-0.25, -0.1)], body, 0.06)
    easel.line([(0.06, 0.14), (0.06, -0.14)], 0.1, band)
    return easel.done()


def bomb() -> Image.Image:
    easel = Easel((-0.6, -0.6), (0.6, 0.6), 56)
    easel.line([(0.2, 0.2), (0.36, 0.42)], 0.16, INK)
    easel.disc((0.42, 0.47), 0.11, GOLD)
    _oval(easel, (-0.03, -0.05), 0.42, 0.42, "#454c66")
    easel.oval((-0.17, 0.12), 0.13, 0.09, STEEL)
    return easel.done()


def cluster() -> Image.Image:
    easel = Easel((-0.6, -0.6), (0.6, 0.6), 56)
    for step in range(5):
        place = Vec2(0.28, 0).rotated(math.tau * step / 5)
        _oval(easel, place, 0.17, 0.17, "#b765f0")
        easel.disc(place + Vec2(-0.05, 0.06), 0.05, "#ecd0ff")
    _oval(easel, (0, 0), 0.12, 0.12, GOLD)
    return easel.done()


def arrowhead() -> Image.Image:
    easel = Easel((-18, -18), (18, 18), 2, "#9be8ff00")
    easel.polygon([(0, 12), (0, -12), (17, 0)], "#9be8ff")
    return easel.done()


def heart() -> Image.Image:
    easel = Easel((-0.6, -0.6), (0.6, 0.6), 56)
    for color, more in ((INK, 0.05), ("#ff5f7e", 0)):
        easel.polygon([(-0.36, 0), (0.36, 0), (0, -0.38)], color, 0.04 + more)
        for x in (-0.2, 0.2):
            easel.disc((x, 0.14), 0.25 + more, color)
    easel.disc((-0.24, 0.22), 0.07, CREAM)
    return easel.done()


def crate() -> Image.Image:
    easel = Easel((-0.6, -0.6), (0.6, 0.6), 56)
    _inked(easel, [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)], WOOD)
    easel.box((-0.36, -0.36), (0.36, 0.36), CREAM, 0.03)
    return easel.done()


def parachute() -> Image.Image:
    easel = Easel((-1.3, -1.3), (1.3, 1.3), 44)
    for x in (-1.1, -0.4, 0.4, 1.1):
        easel.line([(x, 0.2), (x / 4, -1.25)], 0.04, INK)
    _inked(easel, _dome(0, 0.2, 1.15, 0.95), CREAM)
    for across, color in ((0.75, "#ff8a3d"), (0.28, CREAM)):
        easel.polygon(_dome(0, 0.2, across, 0.95), color)
    return easel.done()


def barrel() -> Image.Image:
    easel = Easel((-0.7, -0.7), (0.7, 0.7), 56)
    _inked(easel, [(-0.38, -0.5), (0.38, -0.5), (0.38, 0.5), (-0.38, 0.5)], "#e2452f", 0.05)
    easel.line([(-0.26, -0.44), (-0.26, 0.44)], 0.09, "#ff8a66")
    for y in (-0.34, 0.34):
        easel.line([(-0.42, y), (0.42, y)], 0.06, INK)
    easel.polygon([(-0.2, -0.16), (0.24, -0.16), (0.02, 0.2)], GOLD, 0.02)
    return easel.done()


def tree() -> Image.Image:
    easel = Easel((-2, 0), (2, 4), 36)
    _inked(easel, [(-0.24, 0), (0.24, 0), (0.12, 2), (-0.12, 2)], "#8b5832")
    puffs = (
        (-0.85, 2.15, 0.7),
        (0.85, 2.2, 0.72),
        (0, 2.2, 0.7),
        (-0.3, 2.95, 0.8),
        (0.5, 2.9, 0.65),
    )
    for color, more, rise in ((INK, 0.06, 0), ("#3c9a3f", 0, 0), ("#62c247", -0.16, 0.12)):
        for x, y, radius in puffs:
            easel.disc((x, y + rise), radius + more, color)
    for place in (-0.8, 2.2), (0.2, 3.1), (0.8, 2.3):
        easel.disc(place, 0.11, "#ff6a55")
    return easel.done()


def cactus() -> Image.Image:
    easel = Easel((-2, 0), (2, 4), 36)
    arms: list[list[Point]] = [
        [(0, 1.3), (-0.7, 1.4), (-0.75, 2.2)],
        [(0, 1.8), (0.7, 1.9), (0.72, 2.5)],
    ]
    for color, width in ((INK, 0.54), ("#4c9a55", 0.42), ("#7cc46a", 0.12)):
        for arm in arms:
            easel.line(arm, width, color)
        easel.line([(0, 0), (0, 2.9)], width + 0.1, color)
    _oval(easel, (0.1, 3.2), 0.15, 0.12, "#ff7fb0")
    return easel.done()


def pine() -> Image.Image:
    easel = Easel((-2, 0), (2, 4), 36)
    _inked(easel, [(-0.15, 0), (0.15, 0), (0.15, 1.2), (-0.15, 1.2)], "#5c4038")
    for y, across in ((1, 1.15), (1.8, 0.9), (2.55, 0.62)):
        _inked(easel, [(-across, y), (across, y), (0, y + 1.3)], "#2d7a74", 0.04)
        easel.polygon(
            [(-across * 0.75, y + 0.3), (across * 0.4, y + 0.7), (0, y + 1.3)], "#eaf5ff", 0.03
        )
    return easel.done()


def soil(body: str, band: str, stone: str, detail: int) -> Image.Image:
    """Strata and pebbles that repeat both ways."""
    side, dice = 12, random.Random(2)
    easel = Easel((0, 0), (side, side), detail, body)
    for y in (1.2, 3.6, 6, 8.4, 10.8):
        phase, turns = dice.uniform(0, math.tau), [math.tau * step / 48 for step in range(49)]
        wave = [0.35 * math.sin(t + phase) + 0.14 * math.sin(3 * t - phase) for t in turns]
        line = [(side * t / math.tau, y + up) for t, up in zip(turns, wave, strict=True)]
        easel.line(line, dice.uniform(0.5, 1), band)
    for _ in range(60):
        x, y = (dice.uniform(0.5, side - 0.5) for _ in "xy")
        size = dice.choice((0.08, 0.1, 0.14, 0.2, 0.32))
        easel.oval((x, y - 0.06), size * 1.05, size * 0.72, band)
        easel.oval((x, y), size, size * 0.65, stone)
    return easel.done()


def skyline(seed: int, tallest: float) -> Image.Image:
    """Distant islands, in white to be tinted."""
    easel, dice = Easel((0, 0), (48, 16), 22, "#ffffff00"), random.Random(seed)
    easel.box((0, 0), (48, 4), "white")
    for x in range(0, 48, 8):
        top, lean = 4 + tallest * dice.uniform(0.4, 1), dice.uniform(-1.5, 1.5)
        for middle in (x + 2, x + 50):
            peak, foot = (middle + lean, top), (middle + 7, 3)
            easel.polygon([(middle - 7, 3), (middle - 2, top * 0.78), peak, foot], "white", 0.3)
            easel.polygon([peak, (middle + 0.6, top * 0.6), (middle - 1, 3), foot], "#ebebf2", 0.2)
    return easel.done()


def clouds() -> Image.Image:
    easel, dice = Easel((0, 0), (48, 12), 20, "#ffffff00"), random.Random(4)
    for x, y, size in ((6, 2, 1), (18, 7.5, 0.7), (30, 3.5, 1.2), (42, 8, 0.8)):
        easel.line([(x - 2.6 * size, y), (x + 2.6 * size, y)], 1.1 * size, "white")
        for step in (-1.4, 0, 1.3):
            radius = size * (dice.uniform(1.2, 1.4) - 0.3 * abs(step))
            easel.disc((x + step * size, y + radius - 0.55 * size), radius, "white")
    return easel.done()


def waves(body: str, crest: str) -> Image.Image:
    """The swell is a metre below its top, and the rest is deep enough for the highest tide."""
    easel = Easel((0, 0), (4, 40), 24, f"{crest}00")
    line = [(step / 8, 39 + 0.2 * math.sin(math.tau * step / 32)) for step in range(-2, 35)]
    easel.polygon([*line, (5, 0), (-1, 0)], body)
    easel.line(line, 0.14, crest)
    return easel.done()


PICTURES: dict[str, Callable[[], Image.Image]] = {
    **{make.__name__: make for make in (bomb, cluster, heart, crate, parachute, barrel)},
    **{make.__name__: make for make in (gun, tree, cactus, pine, clouds, glow, arrowhead)},
    "shell": partial(shell, STEEL, "#ff8a3d"),
    "drill": partial(shell, GOLD, "#3c9a3f", 0.48),
    "far islands": partial(skyline, 1, 11),
    "near islands": partial(skyline, 5, 6),
    "waves": partial(waves, "#c8c8c8", "#ffffff"),
}
for _team in TEAMS:
    PICTURES[f"{_team} badge"] = partial(badge, _team)
    PICTURES |= {
        f"{_team} {pose}": partial(gunner, _team, pose) for pose in ("stand", "fly", "hurt")
    }
    PICTURES |= {f"{_team} walk {n}": partial(gunner, _team, "walk", n) for n in range(STRIDES)}
