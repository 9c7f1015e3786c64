"""Pictures of all that moves, painted when they are first drawn."""

import math
from collections.abc import Callable
from functools import partial

from PIL.Image import Image

from ecsphys_games.easel import Easel, Point

INK = "#150f22"
DETAIL = 88


def _frames(name: str, count: int) -> list[str]:
    return [f"{name}{index}" for index in range(count)]


STANDING, RUNNING = _frames("hero", 2), _frames("running", 6)
MOTH, BLOB, SKULL = _frames("moth", 4), _frames("blob", 4), _frames("skull", 4)
TOADSTOOL, WICK, QUEEN = _frames("toadstool", 4), _frames("wick", 4), _frames("queen", 4)


def sheet(half: float) -> Easel:
    return Easel((-half, -half), (half, half), DETAIL)


def standing(figure: Easel, half: float, feet: float, across: float) -> Image:
    """A figure with an outline, over its shadow."""
    ground = sheet(half)
    ground.oval((0, feet), across, across * 0.36, "#00000060")
    picture = ground.done()
    picture.alpha_composite(figure.done(outline=(0.035, INK)))
    return picture


def _hero(stride: float, turn: float) -> Image:
    art, swing = sheet(0.8), stride * math.sin(turn)
    up = 0.05 * abs(swing) + 0.018 * (1 - stride) * math.cos(turn)
    for side in (-1, 1):
        lift = max(side * stride * math.cos(turn), 0) * 0.08
        art.oval((side * (0.1 + 0.1 * swing) + 0.02, -0.56 + lift), 0.11, 0.075, "#4a2f2a")
    hem = -0.46 + up
    cloak = [(-0.15, up), (0.15, up), (0.26, hem), (-0.27 - 0.09 * stride, hem + 0.04 * swing)]
    art.polygon(cloak, "#b32f45", 0.04)
    art.polygon([(0, up), (0.15, up), (0.25, hem), (0, hem)], "#de4a52", 0.03)
    art.line([(-0.2, up - 0.3), (0.22, up - 0.3)], 0.06, "#4a2f2a")
    art.disc((0.08, up - 0.3), 0.05, "#ffd27a")
    art.polygon(
        [(-0.24, 0.3 + up), (-0.5, 0.5 + up - 0.06 * swing), (0, 0.5 + up)], "#b32f45", 0.03
    )
    art.oval((0, 0.2 + up), 0.37, 0.35, "#b32f45")
    art.oval((0.03, 0.23 + up), 0.34, 0.32, "#de4a52")
    art.oval((0.08, 0.16 + up), 0.26, 0.23, "#6b1d33")
    art.oval((0.09, 0.13 + up), 0.23, 0.19, "#ffe0bd")
    art.oval((0.05, 0.29 + up), 0.17, 0.06, "#7a4326")
    for x in (0.01, 0.2):
        art.oval((x, 0.14 + up), 0.035, 0.06, INK)
        art.disc((x + 0.01, 0.165 + up), 0.014, "white")
        art.oval((1.35 * x - 0.045, 0.05 + up), 0.04, 0.022, "#ffa896")
    art.line([(-0.17, up - 0.1), (0.19, up - 0.1)], 0.1, "#ffc44d")
    art.line([(-0.17, up - 0.1), (-0.33 - 0.1 * stride, up - 0.2 + 0.08 * swing)], 0.08, "#e8a233")
    return standing(art, 0.8, -0.6, 0.36)


def _staff() -> Image:
    art = Easel((-0.7, -0.3), (0.7, 0.3), DETAIL)
    art.line([(-0.3, 0), (0.2, 0)], 0.07, "#9c6a3d")
    art.disc((-0.14, 0), 0.07, "#ffe0bd")
    art.polygon(
        [(0.14, 0), (0.23, 0.12), (0.4, 0.12), (0.49, 0), (0.4, -0.12), (0.23, -0.12)], "#d9a13b"
    )
    art.oval((0.315, 0), 0.1, 0.085, "#fff6cf")
    return art.done(outline=(0.03, INK))


def _wings(art: Easel, size: float, spread: float, colors: tuple[str, str, str], y: float) -> None:
    """A moth's two pairs, each with an eye spot."""
    rim, fill, spot = colors
    for side in (-1, 1):

        def at(x: float, up: float, side: int = side) -> Point:
            return side * x * size * spread, y + (up + 0.35 * x * (1 - spread)) * size

        hind = [at(0.1, -0.05), at(0.62, -0.12), at(0.58, -0.42), at(0.34, -0.62), at(0.12, -0.3)]
        fore = [at(0.1, 0.1), at(0.5, 0.44), at(0.92, 0.52), at(0.86, 0.16), at(0.62, -0.04)]
        for wing, eye, radius in ((hind, (0.38, -0.3), 0.1), (fore, (0.62, 0.25), 0.15)):
            art.polygon(wing, rim, 0.085 * size)
            art.polygon(wing, fill, 0.025 * size)
            for corner in wing[1:4]:
                art.line([wing[0], corner], 0.014 * size, rim)
            for share, color in ((1, spot), (0.68, INK), (0.3, "#fff6cf")):
                across = radius * size * share
                art.oval(at(*eye), across * spread, across, color)


def _moth(turn: float) -> Image:
    art, y = sheet(0.6), 0.06 + 0.03 * math.sin(turn)
    _wings(art, 0.5, 0.78 + 0.22 * math.cos(turn), ("#7a5bb5", "#c3a8f0", "#ffb63d"), y)
    art.oval((0, y - 0.08), 0.085, 0.19, "#efe3ff")
    art.disc((0, y + 0.1), 0.115, "#efe3ff")
    for side in (-1, 1):
        art.line([(side * 0.04, y + 0.2), (side * 0.12, y + 0.34)], 0.025, "#efe3ff")
        art.disc((side * 0.055, y + 0.1), 0.04, "#e0264f")
    return standing(art, 0.6, -0.48, 0.22)


def _glare(art: Easel, y: float, apart: float, size: float) -> None:
    for side in (-1, 1):
        art.oval((side * apart, y), size, size * 1.15, "white")
        art.disc((side * apart * 0.9, y - size / 5), size * 0.55, INK)
        brow = (side * (apart - size), y + size * 0.7), (side * (apart + size), y + size * 1.5)
        art.line(brow, size * 0.55, INK)


def _blob(turn: float) -> Image:
    art, squash = sheet(0.7), 0.05 * math.sin(turn)
    across, up = 0.5 + squash, 0.42 - squash
    art.oval((0, -0.42), across + 0.05, 0.14, "#2f9e5b")
    art.oval((0, up - 0.54), across, up, "#2f9e5b")
    art.oval((-0.02, up - 0.49), across - 0.05, up - 0.06, "#62d67a")
    art.oval((-0.22, 2 * up - 0.72), 0.11, 0.06, "#d6ffd0")
    _glare(art, up - 0.53, 0.17, 0.085)
    art.oval((0, up - 0.73), 0.1, 0.04 - squash / 3, "#17532f")
    return standing(art, 0.7, -0.48, 0.6)


def _skull(turn: float) -> Image:
    art, y = sheet(0.7), 0.04 * math.sin(turn)
    for x, height in ((-0.22, 0.5), (0.22, 0.5), (0, 0.6)):
        tip = x * 1.3 + 0.06 * math.sin(turn + 9 * x), y + height
        art.polygon([(x - 0.14, y + 0.15), tip, (x + 0.14, y + 0.15)], "#ff5fb8", 0.02)
    art.box((-0.16, y - 0.33), (0.16, y - 0.1), "#cfc4b4", 0.05)
    art.oval((0, y + 0.03), 0.38, 0.32, "#cfc4b4")
    art.oval((-0.02, y + 0.06), 0.35, 0.29, "#f7f0e0")
    for side in (-1, 1):
        art.oval((side * 0.155, y), 0.11, 0.115, INK)
        art.disc((side * 0.145, y - 0.01), 0.05, "#ff7ac8")
        art.line([(side * 0.07, y - 0.27), (side * 0.07, y - 0.37)], 0.025, INK)
    art.polygon([(0, y - 0.1), (0.045, y - 0.19), (-0.045, y - 0.19)], INK)
    return standing(art, 0.7, -0.56, 0.28)


def _toadstool(turn: float) -> Image:
    art, y = sheet(0.8), 0.025 * math.sin(turn)
    art.polygon([(-0.2, 0), (0.2, 0), (0.26, -0.5), (-0.26, -0.5)], "#eadfc8", 0.07)
    _glare(art, -0.3, 0.13, 0.065)
    art.oval((0, 0.03 + y), 0.6 + y, 0.16, "#1f4f96")
    art.oval((0, 0.14 + y), 0.62 + y, 0.2, "#2f86d9")
    art.oval((0, 0.25 + y), 0.5 + y, 0.3, "#2f86d9")
    for x, up, radius in (
        (-0.32, 0.22, 0.11),
        (0.03, 0.38, 0.12),
        (0.36, 0.18, 0.1),
        (0, 0.1, 0.07),
    ):
        art.oval((x, up + y), radius, radius * 0.72, "#b8f4ff")
    return standing(art, 0.8, -0.56, 0.5)


def _wick(turn: float) -> Image:
    art, sway = sheet(1.1), 0.04 * math.sin(turn)
    art.oval((0, -0.8), 0.52, 0.18, "#a8741f")
    art.oval((0, -0.76), 0.5, 0.15, "#e0a93f")
    art.box((-0.24, -0.72), (0.24, 0.1), "#e8d3a8", 0.07)
    art.box((-0.24, -0.72), (0.14, 0.1), "#fff1d0", 0.06)
    for x, length in ((-0.29, 0.35), (-0.1, 0.1), (0.14, 0.14), (0.3, 0.5)):
        art.line([(x, 0.14), (x, 0.14 - length)], 0.11, "#fffaf0")
    art.oval((0, 0.16), 0.32, 0.09, "#fffaf0")
    for side in (-1, 1):
        art.oval((side * 0.12, -0.2), 0.035, 0.055, INK)
        art.line([(side * 0.06, -0.08), (side * 0.19, -0.11)], 0.04, "#b8a88f")
        art.line([(side * 0.03, -0.35), (side * 0.13, -0.4), (side * 0.21, -0.36)], 0.07, "#b8a88f")
    art.line([(0, 0.16), (0, 0.3)], 0.04, INK)
    for size, color in ((1.0, "#ff8a2b"), (0.62, "#ffe27a")):
        art.disc((0, 0.3 + 0.17 * size), 0.17 * size, color)
        base = 0.3 + 0.23 * size
        art.polygon(
            [(-0.16 * size, base), (2 * sway, 0.3 + 0.62 * size), (0.16 * size, base)], color
        )
    return standing(art, 1.1, -0.86, 0.6)


def _queen(turn: float) -> Image:
    art, y = sheet(2.1), 0.1 + 0.05 * math.sin(turn)
    _wings(art, 1.95, 0.88 + 0.12 * math.cos(turn), ("#4a2580", "#9a5fd9", "#ff7ac8"), y)
    for ring in range(5, -1, -1):
        color = "#d9c2ff" if ring % 2 else "#6b3fa8"
        art.oval((0, y - 0.2 - 0.17 * ring), 0.38 - 0.045 * ring, 0.24, color)
    for step in range(11):
        angle = step * math.tau / 11
        art.disc((0.4 * math.cos(angle), y + 0.17 + 0.24 * math.sin(angle)), 0.19, "#f7efff")
    art.oval((0, y + 0.48), 0.38, 0.35, "#4a2580")
    for side in (-1, 1):
        stem = [
            (side * (0.2 + 0.02 * i * i), y + 0.75 + 0.17 * i - 0.008 * i * i) for i in range(7)
        ]
        art.line(stem, 0.04, "#ffe9b8")
        for x, up in stem[2:]:
            art.line(
                [(x - side * 0.08, up + 0.12), (x, up), (x + side * 0.13, up - 0.05)],
                0.03,
                "#ffe9b8",
            )
        eye = [(side * 0.08, y + 0.43), (side * 0.3, y + 0.58), (side * 0.25, y + 0.39)]
        art.polygon(eye, "#ff4f8b", 0.035)
        art.disc((side * 0.21, y + 0.47), 0.035, "white")
        art.polygon(
            [(side * 0.04, y + 0.27), (side * 0.13, y + 0.29), (side * 0.08, y + 0.16)], "white"
        )
    points = [
        (-0.22, 0),
        (-0.28, 0.32),
        (-0.12, 0.17),
        (0, 0.42),
        (0.12, 0.17),
        (0.28, 0.32),
        (0.22, 0),
    ]
    art.polygon([(x, y + 0.74 + up) for x, up in points], "#ffc44d", 0.015)
    art.disc((0, y + 0.85), 0.055, "#e0264f")
    return standing(art, 2.1, -1.7, 0.95)


def _portrait(paint: Callable[[float], Image], middle: float, half: float) -> Image:
    """A square of a figure's first frame, in shares of its height from the top."""
    picture = paint(0)
    box = (0.5 - half, middle - half, 0.5 + half, middle + half)
    left, top, right, bottom = (round(share * picture.height) for share in box)
    return picture.crop((left, top, right, bottom))


def _cycle(names: list[str], paint: Callable[[float], Image]) -> dict[str, Callable[[], Image]]:
    return {name: partial(paint, math.tau * i / len(names)) for i, name in enumerate(names)}


RECIPES: dict[str, Callable[[], Image]] = {
    **_cycle(STANDING, partial(_hero, 0)),
    **_cycle(RUNNING, partial(_hero, 1)),
    **_cycle(MOTH, _moth),
    **_cycle(BLOB, _blob),
    **_cycle(SKULL, _skull),
    **_cycle(TOADSTOOL, _toadstool),
    **_cycle(WICK, _wick),
    **_cycle(QUEEN, _queen),
    "staff": _staff,
    "wick portrait": partial(_portrait, _wick, 0.42, 0.36),
    "queen portrait": partial(_portrait, _queen, 0.32, 0.22),
}
