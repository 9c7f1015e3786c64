"""Pictures of the dungeon itself, of fire and shots, and of the HUD's signs."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from random import Random

import numpy as np
from PIL.Image import Image

from ecsphys_games.dungeon.creatures import DETAIL, INK, sheet, standing
from ecsphys_games.easel import Easel, Point, distances, veil

FLAGSTONES = ["slab", "halves", "quarters", "cracked", "mossy", "bones", "shaded"]
SEAL = [f"seal{index}" for index in range(4)]
FIRE, COLD_FIRE = ([f"{name}{index}" for index in range(4)] for name in ("fire", "cold fire"))


def _tile(paper: str) -> Easel:
    return Easel((0, 0), (1, 1), DETAIL, paper)


def _grey(level: float) -> str:
    """The stone's own colour, at a brightness."""
    return "#" + bytes(round(level * channel) for channel in (226, 222, 236)).hex()


def _stone(art: Easel, low: Point, high: Point, level: float, bevel: float = 0.03) -> None:
    (left, bottom), (right, top) = low, high
    left, bottom, right, top = left + 0.06, bottom + 0.06, right - 0.06, top - 0.06
    art.box((left, bottom), (right, top), _grey(level * 0.84), 0.04)
    art.box((left, bottom + bevel), (right, top), _grey(level * 1.1), 0.04)
    art.box((left, bottom + bevel), (right, top - bevel * 0.7), _grey(level), 0.04)


def _flagstone(name: str) -> Image:
    art, chance = _tile(_grey(0.43)), Random(name)
    columns, rows = {"halves": (1, 2), "quarters": (2, 2), "mossy": (2, 1)}.get(name, (1, 1))
    for x in range(columns):
        for y in range(rows):
            corners = (x / columns, y / rows), ((x + 1) / columns, (y + 1) / rows)
            _stone(art, *corners, chance.uniform(0.53, 0.58))
    for _ in range(5):
        art.oval((chance.uniform(0.15, 0.85), chance.uniform(0.15, 0.85)), 0.03, 0.018, _grey(0.5))
    if name == "cracked":
        art.line([(0.3, 0.96), (0.42, 0.66), (0.36, 0.5), (0.58, 0.28)], 0.022, _grey(0.4))
        art.line([(0.42, 0.66), (0.66, 0.6)], 0.018, _grey(0.4))
    elif name == "mossy":
        _moss(art, chance, 0.5, 0.4)
    elif name == "bones":
        for ends in (((0.3, 0.35), (0.66, 0.55)), ((0.4, 0.68), (0.6, 0.3))):
            art.line(ends, 0.05, "#c9c2b4")
            for end in ends:
                art.disc(end, 0.05, "#c9c2b4")
    picture = art.done()
    if name == "shaded":
        rows_down = np.linspace(0, 1, DETAIL)[:, None].repeat(DETAIL, axis=1)
        picture.alpha_composite(veil("#0b0816", 0.6 * (1 - 1.4 * rows_down)))
    return picture


def _moss(art: Easel, chance: Random, x: float, y: float) -> None:
    for color in ["#4f7d58"] * 9 + ["#6b9c66"] * 5:
        middle = x + chance.uniform(-0.2, 0.2), y + chance.uniform(-0.14, 0.14)
        art.disc(middle, chance.uniform(0.035, 0.075), color)


def _cap() -> Image:
    art = _tile("#3a3340")
    art.box((0.07, 0.07), (0.93, 0.93), "#70646f", 0.05)
    art.box((0.07, 0.13), (0.93, 0.93), "#d1c0c2", 0.05)
    art.box((0.11, 0.15), (0.89, 0.88), "#b3a2a8", 0.04)
    return art.done()


def _bedrock() -> Image:
    """Boulders, which repeat without a seam."""
    art, chance = Easel((0, 0), (6, 6), DETAIL / 2, "#211c2b"), Random(1)
    for x, y in product(range(5), repeat=2):
        middle = 1.2 * x + 0.6 * (y % 2) + chance.uniform(-0.1, 0.1), 1.2 * y
        corners = _around(middle, chance.uniform(0.36, 0.48), chance.randint(5, 6), chance.random())
        color = chance.choice(("#352d40", "#3b3246", "#302939"))
        for across, up in product((-6, 0, 6), repeat=2):
            art.polygon([(a + across, b + up) for a, b in corners], color, 0.12)
    return art.done()


def _face(dressing: str) -> Image:
    art, chance = _tile("#2b2233"), Random(dressing)
    for row, colors in enumerate(
        (("#6b5560", "#735a63"), ("#866a70", "#7d636b"), ("#997b7d",) * 2)
    ):
        for column in range(-1, 3):
            left, bottom = column / 2 + row % 2 / 4, row / 3
            corners = (left + 0.04, bottom + 0.04), (left + 0.46, bottom + 0.293)
            art.box(*corners, colors[column % 2], 0.02)
    if dressing == "moss":
        _moss(art, chance, 0.5, 0.22)
    elif dressing == "banner":
        cloth = [(0.22, 0.93), (0.78, 0.93), (0.78, 0.25), (0.5, 0.08), (0.22, 0.25)]
        art.polygon(cloth, "#e0a93f", 0.03)
        art.polygon(cloth, "#8f2440")
        art.line([(0.14, 0.93), (0.86, 0.93)], 0.06, "#4a2f2a")
        art.disc((0.5, 0.46), 0.11, "#ffc44d")
        art.polygon([(0.4, 0.5), (0.5, 0.76), (0.6, 0.5)], "#ffc44d")
    return art.done()


def _around(middle: Point, radius: float, count: int, turn: float = 0.0) -> list[Point]:
    angles = (turn + math.tau * step / count for step in range(count))
    return [(middle[0] + radius * math.cos(a), middle[1] + radius * math.sin(a)) for a in angles]


def _loop(art: Easel, points: list[Point], width: float, color: str) -> None:
    art.line([*points, points[0]], width, color)


def _web() -> Image:
    art = _tile("#2a2044")
    for end in _around((0.5, 0.5), 0.75, 8):
        art.line([(0.5, 0.5), end], 0.035, "#f2ebff")
    for radius in (0.16, 0.33, 0.5):
        _loop(art, _around((0.5, 0.5), radius, 8), 0.028, "#d9ccf5")
    return art.done()


def _seal(frame: int) -> Image:
    art, color = _tile("#3d1456"), ("#e07aff", "#f0a8ff", "#ffdcff", "#f0a8ff")[frame]
    _loop(art, _around((0.5, 0.5), 0.42, 24), 0.04, color)
    for turn in (0, math.pi):
        _loop(art, _around((0.5, 0.5), 0.4, 3, turn + frame * math.pi / 12), 0.035, color)
    return art.done()


def _rune() -> Image:
    art = sheet(0.65)
    _loop(art, _around((0, 0), 0.48, 28), 0.04, "white")
    star = _around((0, 0), 0.46, 5)
    _loop(art, star[::2] + star[1::2], 0.03, "white")
    return art.done(glow=0.06)


def _inlay(radius: float, points: int, gilt: str) -> Image:
    """A round pavement with a sun in it."""
    art = Easel((-radius, -radius), (radius, radius), DETAIL * 0.7)
    for share, color in ((1, _grey(0.4)), (0.97, _grey(0.62)), (0.84, gilt), (0.82, _grey(0.46))):
        art.disc((0, 0), radius * share, color)
    joints = (_around((0, 0), radius * share, 2 * points) for share in (0.86, 0.97))
    for ends in zip(*joints, strict=True):
        art.line(ends, 0.035, _grey(0.4))
    tips = _around((0, 0), 0.76 * radius, points)
    dips = _around((0, 0), 0.42 * radius, points, math.pi / points)
    sun = [point for pair in zip(tips, dips, strict=True) for point in pair]
    art.polygon(sun, _grey(0.55))
    _loop(art, sun, 0.04, gilt)
    return art.done()


def _brazier() -> Image:
    art = sheet(0.75)
    art.oval((0, -0.48), 0.34, 0.12, "#4d4763")
    art.box((-0.09, -0.45), (0.09, 0), "#6a6385")
    art.polygon([(-0.48, 0.24), (0.48, 0.24), (0.26, -0.12), (-0.26, -0.12)], "#7d7699", 0.03)
    art.line([(-0.36, 0.04), (0.36, 0.04)], 0.05, "#e0a93f")
    art.oval((0, 0.26), 0.53, 0.17, "#a59ec2")
    art.oval((0, 0.27), 0.43, 0.11, "#2b1d24")
    return standing(art, 0.75, -0.52, 0.5)


def _sconce() -> Image:
    art = sheet(0.4)
    art.line([(0, -0.25), (0, 0.05)], 0.09, "#7a4f2e")
    art.polygon([(-0.15, 0.16), (0.15, 0.16), (0.08, 0), (-0.08, 0)], "#8d86a8")
    return art.done(outline=(0.03, INK))


def _pot() -> Image:
    art = sheet(0.55)
    art.oval((0, -0.08), 0.33, 0.31, "#a3552f")
    art.oval((-0.04, -0.04), 0.27, 0.26, "#cf7c47")
    art.line([(-0.29, -0.04), (-0.1, -0.11), (0.1, -0.11), (0.29, -0.04)], 0.05, "#f2d19b")
    art.oval((0, 0.24), 0.21, 0.1, "#e0955c")
    art.oval((0, 0.25), 0.14, 0.055, "#3d1f1a")
    return standing(art, 0.55, -0.36, 0.36)


def _fire(colors: tuple[str, ...], frame: int, glow: float = 0.06) -> Image:
    art, turn = sheet(0.5), frame * math.pi / 2
    for size, color in zip((1, 0.7, 0.4), colors, strict=False):
        radius, y = 0.21 * size, -0.36 + 0.21 * size
        art.disc((0, y), radius, color)
        for x, height in ((-0.6, 0.36), (0, 0.56), (0.6, 0.32)):
            sway = math.sin(turn + 4 * x)
            tip = (
                (x * 1.2 + 0.25 * sway) * radius,
                y + size * (height + 0.05 * math.cos(turn + 5 * x)),
            )
            half = (1 - abs(x)) * radius
            art.polygon([(x * radius - half, y), tip, (x * radius + half, y)], color)
    return art.done(glow=glow)


def _orb(color: str) -> Image:
    art = sheet(0.4)
    for radius, fill in ((0.2, INK), (0.175, color), (0.1, "white")):
        art.disc((0, 0), radius, fill)
    picture = veil(color, 1.3 * (1 - distances(art.done().width)).clip(0) ** 1.6)
    picture.alpha_composite(art.done())
    return picture


def _bolt() -> Image:
    art = Easel((-0.65, -0.325), (0.65, 0.325), DETAIL)
    for size, color in ((0.14, "#ff9a2e"), (0.09, "#fff6cf")):
        art.disc((0.25, 0), size, color)
        art.polygon([(0.25, size), (0.25 - 5 * size, 0), (0.25, -size)], color)
    return art.done(glow=0.07)


def _heart(color: str, shine: str) -> Image:
    art = sheet(0.5)
    for side in (-1, 1):
        art.disc((side * 0.19, 0.14), 0.22, color)
    art.polygon([(-0.36, 0.02), (0.36, 0.02), (0, -0.36)], color, 0.02)
    art.oval((-0.22, 0.2), 0.08, 0.06, shine)
    return art.done(outline=(0.06, INK))


def _marker() -> Image:
    art = sheet(0.3)
    art.disc((0, 0), 0.2, "white")
    return art.done(outline=(0.07, INK))


def _sights() -> Image:
    art = sheet(0.2)
    for inner, outer in zip(_around((0, 0), 0.08, 4), _around((0, 0), 0.15, 4), strict=True):
        art.line([inner, outer], 0.03, "#fff6cf")
    art.disc((0, 0), 0.018, "#fff6cf")
    return art.done(outline=(0.02, INK))


RECIPES: dict[str, Callable[[], Image]] = {
    **{name: partial(_flagstone, name) for name in FLAGSTONES},
    **{name: partial(_seal, frame) for frame, name in enumerate(SEAL)},
    **{name: partial(_fire, ("#ff6a24", "#ffb63d", "#fff6cf"), i) for i, name in enumerate(FIRE)},
    **{n: partial(_fire, ("#3d5bff", "#6bb5ff", "#e0f7ff"), i) for i, n in enumerate(COLD_FIRE)},
    "no fire": partial(_fire, ("#463e63",), 0, 0),
    "bedrock": _bedrock,
    "cap": _cap,
    "face": partial(_face, ""),
    "mossy face": partial(_face, "moss"),
    "banner": partial(_face, "banner"),
    "web": _web,
    "rune": _rune,
    "dais": partial(_inlay, 1.8, 8, "#b8935a"),
    "mosaic": partial(_inlay, 5, 14, "#9a6bc9"),
    "brazier": _brazier,
    "sconce": _sconce,
    "pot": _pot,
    "pink orb": partial(_orb, "#ff4fb0"),
    "blue orb": partial(_orb, "#3dc8ff"),
    "green orb": partial(_orb, "#6bf06b"),
    "bolt": _bolt,
    "heart": partial(_heart, "#ff4f66", "#ffc2c9"),
    "no heart": partial(_heart, "#463e63", "#574e78"),
    "marker": _marker,
    "sights": _sights,
}
