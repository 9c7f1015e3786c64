"""Every picture in the game, painted with Pillow when it is first drawn."""

import math
import random
from collections.abc import Callable, Iterable
from functools import partial

from PIL import Image, ImageDraw, ImageFilter, ImageFont

import ecsphys as ep

Point = tuple[float, float]
INK = "#2b1b2e"


class Sheet:
    """A picture that is drawn on at a multiple of its size, since Pillow does not anti-alias."""

    def __init__(self, width: int, height: int, paper: str = "#00000000", scale: int = 3) -> None:
        self.scale = scale
        self.image = Image.new("RGBA", (width * scale, height * scale), paper)
        self.pen = ImageDraw.Draw(self.image)

    def oval(
        self, x: float, y: float, across: float, down: float, fill: str, outline: float = 0
    ) -> None:
        if outline:
            self.oval(x, y, across + outline, down + outline, INK)
        self.pen.ellipse(self._scaled([(x - across, y - down), (x + across, y + down)]), fill)

    def line(self, points: Iterable[Point], width: float, fill: str) -> None:
        points = list(points)
        self.pen.line(self._scaled(points), fill, round(width * self.scale))
        for x, y in points:
            self.oval(x, y, width / 2, width / 2, fill)

    def polygon(self, points: Iterable[Point], fill: str) -> None:
        self.pen.polygon(self._scaled(points), fill)

    def box(self, left: float, top: float, right: float, bottom: float, fill: str) -> None:
        self.polygon([(left, top), (right, top), (right, bottom), (left, bottom)], fill)

    def ball(self, x: float, y: float, radius: float, shade: str, body: str, shine: str) -> None:
        self.oval(x, y, radius - 4, radius - 4, shade, outline=4)
        self.oval(x - 3, y - 5, radius - 10, radius - 10, body)
        self.oval(x - radius * 0.36, y - radius * 0.58, radius * 0.2, radius * 0.11, shine)

    def eye(self, x: float, y: float, radius: float, look: Point) -> None:
        self.oval(x, y, radius, radius * 1.1, "white", outline=2.5)
        self.oval(x + look[0], y + look[1], radius * 0.46, radius * 0.52, INK)
        self.oval(x + look[0] - 1.5, y + look[1] - 2, 1.8, 1.8, "white")

    def done(self) -> Image.Image:
        return self.image.reduce(self.scale)

    def _scaled(self, points: Iterable[Point]) -> list[Point]:
        return [(x * self.scale, y * self.scale) for x, y in points]


def _arc(x: float, y: float, across: float, down: float) -> list[Point]:
    """A smile, or a frown if `down` is negative."""
    return [(x + across * t / 4, y + down * (1 - t * t / 16)) for t in range(-4, 5)]


# A creature's body has a radius of 50 in a sheet of 128, which leaves room for ears and fuses.
CREATURE_SCALE = 128 / 50


def shot(kind: str, shade: str, body: str, shine: str) -> Image.Image:
    sheet = Sheet(128, 128)
    if kind == "berry":
        for tip, radius in (((48, 10), 7), ((66, 9), 6)):
            sheet.line([(60, 22), tip], 2 * radius + 5, INK)
            sheet.line([(60, 22), tip], 2 * radius - 2, "#6fcf4a")
    elif kind == "bomb":
        sheet.line([(58, 20), (52, 9), (42, 7)], 6, "#e8c98a")
        sheet.oval(40, 8, 7, 7, "#ff8a1f")
        sheet.oval(40, 8, 3.5, 3.5, "#fff3a8")
    sheet.ball(64, 64, 51, shade, body, shine)
    if kind == "boulder":
        for x, y, radius in ((32, 66, 7), (44, 88, 5), (40, 46, 4)):
            sheet.oval(x, y, radius, radius, shade)
    sheet.eye(63, 60, 12, (4, 1))
    sheet.eye(91, 60, 11, (4, 1))
    brow = "#ff7a45" if kind == "bomb" else INK
    sheet.line([(50, 42), (74, 50)], 6, brow)
    sheet.line([(82, 50), (101, 43)], 6, brow)
    sheet.line(_arc(77, 83, 13, 6), 4.5, "white" if kind == "bomb" else INK)
    return sheet.done()


def grump(mood: str) -> Image.Image:
    sheet = Sheet(128, 128)
    for side in (-1, 1):
        horn = [(64 + side * 18, 24), (64 + side * 42, 6), (64 + side * 40, 38)]
        sheet.line([*horn, horn[0]], 7, INK)
        sheet.polygon(horn, "#fff0c9")
    sheet.ball(64, 64, 51, "#7a45c2", "#a56bf0", "#dcc2ff")
    for x in (44, 78):
        if mood == "blink":
            sheet.line(_arc(x, 58, 11, 4), 4.5, INK)
        elif mood == "hurt":
            sheet.eye(x, 57, 13 if x < 64 else 9, (0, 0))
        else:
            sheet.eye(x, 58, 12, (-4, 1))
    if mood == "hurt":
        sheet.oval(61, 90, 11, 9, INK)
        sheet.line([(76, 30), (100, 44)], 11, "#ffe2b8")
        sheet.line([(82, 48), (94, 26)], 11, "#f7cf9a")
    else:
        sheet.line([(30, 40), (57, 48)], 6, INK)
        sheet.line([(66, 48), (93, 40)], 6, INK)
        for x in (50, 72):
            sheet.polygon([(x - 5, 90), (x, 77), (x + 5, 90)], "white")
        sheet.line(_arc(61, 93, 20, -5), 5, INK)
    return sheet.done()


def material(name: str, cracked: bool) -> Image.Image:
    """A texture that repeats."""
    dice = random.Random(name)
    paper, crack = {
        "wood": ("#dda05a", "#5e3415"),
        "stone": ("#a4aebd", "#414a5c"),
        "glass": ("#a8e4fbd0", "#ffffff"),
    }[name]
    sheet = Sheet(128, 128, paper)
    if name == "wood":
        for row in range(12):
            phase, color = dice.uniform(0, math.tau), dice.choice(["#c98843", "#e8b270"])
            wave = [
                (x, 5 + row * 10.6 + 2 * math.sin(phase + x * math.tau / 128))
                for x in range(0, 129, 8)
            ]
            sheet.line(wave, dice.uniform(1.5, 3.5), color)
    elif name == "stone":
        for _ in range(46):
            x, y, size = dice.uniform(8, 120), dice.uniform(8, 120), dice.uniform(2, 7)
            sheet.oval(x, y, size, size * 0.7, dice.choice(["#939eb0", "#b7c0cd"]))
    else:
        for start, width in ((0, 16), (22, 5), (64, 10)):
            for x in (start - 128, start, start + 128):
                stripe = [(x, 128), (x + width, 128), (x + width + 128, 0), (x + 128, 0)]
                sheet.polygon(stripe, "#e2f7ffe0")
    for index in range(7 if cracked else 0):
        x, y = dice.uniform(0, 128), index * 18.0
        path = [(x + step * 11, y + step * 7 + dice.uniform(-9, 9)) for step in range(6)]
        for across in (-128, 0):
            for down in (-128, 0):
                sheet.line([(x + across, y + down) for x, y in path], 2.6, crack)
    return sheet.done()


def tnt() -> Image.Image:
    sheet = Sheet(96, 96, "#6b1a18")
    for left in (4, 34, 64):
        sheet.box(left, 4, left + 28, 92, "#e2452f")
        sheet.box(left + 4, 4, left + 9, 92, "#f57a5a")
    sheet.box(4, 29, 92, 67, "#ffe7ae")
    font = ImageFont.load_default(34 * sheet.scale)
    sheet.pen.text((48 * sheet.scale,) * 2, "TNT", INK, font, "mm", stroke_width=4)
    return sheet.done()


def fork(front: bool) -> Image.Image:
    """The slingshot in two halves, since the shot passes between them."""
    sheet = Sheet(96, 224)
    arm: list[Point] = [(48, 216), (49, 160), (47, 112), (26, 82), (17, 48), (18, 14)]
    if not front:
        arm = [(47, 116), (69, 84), (78, 48), (77, 12)]
    sheet.line(arm, 23, "#4a2a14")
    sheet.line(arm, 16, "#a8672f" if front else "#8a5226")
    sheet.line([(x - 3, y) for x, y in arm], 4, "#c98a4b" if front else "#a2652f")
    x, y = arm[-1]
    for wrap in (12, 19):
        sheet.line([(x - 10, y + wrap), (x + 10, y + wrap + 1)], 6, "#5b2333")
    return sheet.done()


def _ridge(width: int, base: float, waves: Iterable[tuple[int, float, float]]) -> list[Point]:
    """A skyline that repeats, from (cycles, height, phase) waves."""
    waves = list(waves)
    return [
        (x, base + sum(h * math.sin(n * x * math.tau / width + p) for n, h, p in waves))
        for x in range(0, width + 1, 4)
    ]


def mountains() -> Image.Image:
    """Grey, like the hills, so that each level can tint it for its time of day."""
    sheet = Sheet(1280, 340, scale=2)
    peaks = [(90, 110), (420, 70), (800, 130), (1130, 90), (250, 20), (620, 150), (960, 40)]
    for centre, top in peaks:
        for x in (centre - 1280, centre, centre + 1280):
            reach = (340 - top) * 1.05
            sheet.polygon([(x - reach, 340), (x, top), (x + reach, 340)], "#d9d9e0")
            shadow = [(x, top), (x - 10, top + 60), (x + 26, top + 120), (x + 10, 340)]
            sheet.polygon([*shadow, (x + reach, 340)], "#c6c6d4")
            if top < 100:
                rim = [(-50, 48), (-26, 42), (-14, 62), (4, 44), (24, 58), (32, 44), (50, 48)]
                sheet.polygon([(x, top), *((x + a, top + b) for a, b in rim)], "white")
    return sheet.done()


def hills(seed: int, tree: float) -> Image.Image:
    sheet, dice = Sheet(1280, 220, scale=2), random.Random(seed)
    ridge = _ridge(1280, 125, [(2, 26, seed), (3, 14, 2 * seed), (7, 4, 0)])
    for x, y in dice.sample(ridge[10:-10], 30):
        size = tree * dice.uniform(0.7, 1.25)
        sheet.box(x - size / 14, y - size / 3, x + size / 14, y + 6, "#c4c4c4")
        for tier in range(3):
            low, half = y - size * (0.15 + tier * 0.25), size * (0.34 - tier * 0.075)
            sheet.polygon([(x - half, low), (x, low - size * 0.5), (x + half, low)], "#d8d8d8")
    sheet.polygon([(0, 220), *ridge, (1280, 220)], "white")
    sheet.polygon([(0, 220), *((x, y + 7) for x, y in ridge), (1280, 220)], "#ececec")
    return sheet.done()


def clouds() -> Image.Image:
    sheet = Sheet(1280, 220, scale=2)
    for x, y, size in ((130, 90, 1.0), (430, 180, 0.6), (720, 80, 0.8), (1060, 160, 1.15)):
        for across, up, radius in ((-42, 20, 26), (-4, 34, 36), (38, 20, 25)):
            sheet.oval(x + across * size, y - up * size, radius * size, radius * size, "white")
        sheet.line(
            [(x - 70 * size, y - 4 * size), (x + 70 * size, y - 4 * size)], 30 * size, "white"
        )
    return sheet.done()


def soil() -> Image.Image:
    sheet, dice = Sheet(256, 128, "#7c5136"), random.Random(3)
    for _ in range(40):
        x, y, size = dice.uniform(10, 246), dice.uniform(8, 120), dice.uniform(2, 7)
        sheet.oval(x, y, size, size * 0.65, dice.choice(["#6a422c", "#906246"]))
    return sheet.done()


def grass() -> Image.Image:
    sheet, dice = Sheet(256, 64), random.Random(5)
    for _ in range(26):
        x = dice.uniform(8, 248)
        tip = x + dice.uniform(-5, 5), dice.uniform(4, 13)
        sheet.polygon([(x - 3, 22), tip, (x + 3, 22)], "#6cc247")
    for drop, color in ((7, "#5a3824"), (0, "#4fa83a")):
        for x in range(0, 257, 32):
            sheet.oval(x, 38 + drop, 18, 15, color)
    sheet.box(0, 20, 256, 36, "#4fa83a")
    sheet.box(0, 20, 256, 29, "#7fd650")
    return sheet.done()


def glow() -> Image.Image:
    mask = Image.new("L", (128, 128))
    ImageDraw.Draw(mask).ellipse((30, 30, 98, 98), 255)
    image = Image.new("RGBA", mask.size, "white")
    image.putalpha(mask.filter(ImageFilter.GaussianBlur(12)))
    return image


def star() -> Image.Image:
    sheet = Sheet(128, 128)
    points = [
        (64 + r * math.sin(i * math.tau / 10), 68 - r * math.cos(i * math.tau / 10))
        for i, r in enumerate([54, 27] * 5)
    ]
    sheet.line([*points, points[0]], 14, "#9a6a30")
    sheet.line([*points, points[0]], 4, "white")
    sheet.polygon(points, "white")
    return sheet.done()


PICTURES: dict[str, Callable[[], Image.Image]] = {
    "berry": partial(shot, "berry", "#c9302f", "#f4523f", "#ffb3a0"),
    "boulder": partial(shot, "boulder", "#c98a1c", "#f7bc37", "#fff0b3"),
    "bomb": partial(shot, "bomb", "#262a3d", "#454c69", "#9aa3c7"),
    **{f"grump {mood}": partial(grump, mood) for mood in ("calm", "blink", "hurt")},
    **{
        f"{name} {state}": partial(material, name, state == "cracked")
        for name in ("wood", "stone", "glass")
        for state in ("whole", "cracked")
    },
    "fork front": partial(fork, True),
    "fork back": partial(fork, False),
    "far hills": partial(hills, 1, 38),
    "near hills": partial(hills, 4, 62),
    **{make.__name__: make for make in (tnt, mountains, clouds, soil, grass, glow, star)},
}


def add_to(assets: ep.Assets) -> None:
    for name, paint in PICTURES.items():
        assets.add(name, paint)
