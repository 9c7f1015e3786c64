"""Every picture in the game, painted when it is first drawn."""

import math
import random
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from ecsphys import Vec2
from ecsphys_games.easel import Easel, distances, glow, veil
from ecsphys_games.pinball import layout

CYAN, PINK, GOLD, GREEN = "#3fe0ff", "#ff3d9a", "#ffcf4a", "#5dff9d"
UNLIT = "#2b2166"
DETAIL = 60


def _nebula(size: tuple[int, int], seed: int, strength: float) -> Image.Image:
    chance, image = np.random.default_rng(seed), Image.new("RGBA", size, "#0b0826")
    for color in ("#5526c9", "#c22b8f", "#1673c9"):
        cloud = np.zeros((size[1] // 4, size[0] // 4))
        for octave in range(5):
            cell = 160 >> octave
            grain = chance.uniform(-1, 1, (size[1] // cell + 2, size[0] // cell + 2))
            smooth = Image.fromarray(grain.astype(np.float32))
            smooth = smooth.resize((size[0] // 4, size[1] // 4), Image.Resampling.BICUBIC)
            cloud += np.asarray(smooth) * 0.5**octave
        haze = veil(color, strength * (0.5 + 0.4 * cloud).clip(0) ** 2)
        image.alpha_composite(haze.resize(size, Image.Resampling.BILINEAR))
    return image


def _stars(easel: Easel, low: Vec2, high: Vec2, count: int) -> None:
    dice = random.Random(count)
    for _ in range(count):
        place = dice.uniform(low.x, high.x), dice.uniform(low.y, high.y)
        easel.disc(
            place, 0.015 + 0.04 * dice.random() ** 4, dice.choice(["#ffffffb0", "#9fc4ff90"])
        )


def _ring(centre: Vec2, radius: float) -> list[Vec2]:
    return [centre + Vec2(radius, 0).rotated(math.tau * step / 64) for step in range(65)]


def space() -> Image.Image:
    easel = Easel((0, 0), (32, 18), 30)
    _stars(easel, Vec2(0, 0), Vec2(32, 18), 420)
    return Image.alpha_composite(_nebula((960, 540), 4, 0.3), easel.done())


def _markings() -> Image.Image:
    """What is printed on the playfield."""
    easel = Easel(layout.LOW, layout.HIGH, DETAIL)
    _stars(easel, layout.LOW, layout.HIGH, 260)
    for radius in (1.9, 2.9, 4.1):
        easel.line(_ring(layout.WORMHOLE, radius), 0.03, "#9c8cff48")
    for radius, turn, size, color in ((1.9, 2.6, 0.16, "#58b7ff"), (2.9, -0.45, 0.24, "#ff9b62")):
        planet = layout.WORMHOLE + Vec2(radius, 0).rotated(turn)
        easel.disc(planet, size, f"{color}a0")
    for side in layout.SIDES:
        for step in range(3):
            tip = Vec2(side * (1.75 + 0.36 * step), 8.75 + 0.42 * step)
            barbs = [tip + Vec2(0, -0.36).rotated(-side * 0.7 + turn) for turn in (-0.8, 0.8)]
            easel.line([barbs[0], tip, barbs[1]], 0.09, f"{GOLD}{70 + 60 * step:02x}")
    for step in range(7):
        x, y = layout.LANE_X, 4 + 1.1 * step
        easel.line([(x - 0.2, y), (x, y + 0.22), (x + 0.2, y)], 0.07, f"{CYAN}80")
    sockets = [(at, letter) for at, letter in zip(layout.TOP_LANES, "SUN", strict=True)]
    sockets += [(at, f"x{index + 2}") for index, at in enumerate(layout.MULTIPLIER_LAMPS)]
    sockets += [(at, "") for at in (*layout.KICKBACKS.values(), layout.SAVE_LAMP)]
    for at, label in sockets:
        easel.disc(at, 0.34, "#7566d6")
        easel.disc(at, 0.3, UNLIT)
        easel.text(label, at, 0.32, "#c9c0ff")
    easel.text("BALL SAVE", layout.SAVE_LAMP + Vec2(0, 0.6), 0.24, "#a79fe0")
    easel.disc(layout.WORMHOLE, 0.95, "#05030f")
    return easel.done()


def _neon() -> Image.Image:
    easel = Easel(layout.LOW, layout.HIGH, DETAIL)
    easel.line(_ring(layout.WORMHOLE, 0.97), 0.06, "#9d6bff")
    for color, corners in (
        *((CYAN, each) for each in layout.DEFLECTORS),
        *((GREEN, each) for each in layout.SLINGS.values()),
    ):
        grown = 0.1 if color == GREEN else 0.02
        easel.polygon(corners, color, grown)
        middle = sum(corners, Vec2(0, 0)) / 3
        easel.polygon([middle.lerp(corner, 0.8) for corner in corners], "#1c1552", grown / 2)
    # The wall's tube lies outside the line that the ball meets.
    tube = [point + (point - (0.5, min(point.y, 12.5))) * 0.016 for point in layout.WALL]
    for width, shade in ((2 * layout.RAIL_RADIUS, None), (0.06, "#ffffff")):
        easel.line(tube, width, shade or CYAN)
        for rail in layout.RAILS:
            easel.line(rail, width, shade or (CYAN if rail is layout.DIVIDER else PINK))
    return easel.done(glow=0.2)


def table() -> Image.Image:
    cabinet = Easel(layout.LOW, layout.HIGH, DETAIL)
    corners = layout.LOW + Vec2(0.4, -1), layout.HIGH - Vec2(0.4, 0.4)
    cabinet.box(*corners, "#6a58d0", 0.4)
    cabinet.box(*corners, "#1a1346", 0.35)
    opening = Easel(layout.LOW, layout.HIGH, DETAIL)
    opening.polygon(layout.WALL, "white")
    image = cabinet.done()
    field = Image.alpha_composite(_nebula(image.size, 9, 0.62), _markings())
    image.paste(field, mask=opening.done())
    return Image.alpha_composite(image, _neon())


def apron() -> Image.Image:
    """The plate that hides the drain."""
    easel = Easel((-5.1, -0.6), (5.1, 1.6), DETAIL)
    edge = [(-5, 1.45), (-3.4, 1.45), (-1, 0.45), (1, 0.45), (3.4, 1.45), (5, 1.45)]
    easel.polygon([*edge, (5, -0.6), (-5, -0.6)], "#1a1346")
    easel.line(edge, 0.08, "#9d6bff")
    for side in layout.SIDES:
        for step in range(4):
            x = side * (3.2 + 0.42 * step)
            easel.line([(x, 0.85), (x - side * 0.4, 0.1)], 0.14, (PINK, GOLD, GREEN, CYAN)[step])
    return easel.done()


def ball() -> Image.Image:
    easel = Easel((-1.1, -1.1), (1.1, 1.1), 32)
    for step in range(13):
        grey = 105 + 12 * step
        shade = f"#{grey:02x}{grey + 4:02x}{min(grey + 30, 255):02x}"
        easel.disc((-0.026 * step, 0.03 * step), 1 - 0.06 * step, shade)
    easel.line([Vec2(0.8, 0).rotated(-0.2 * step) for step in range(8)], 0.12, "#ff9fd0")
    return easel.done()


def flipper() -> Image.Image:
    easel = Easel((-0.6, -0.6), (2.2, 0.6), 90)
    easel.polygon(layout.FLIPPER.vertices, GOLD)
    easel.polygon([(0, 0.1), (0, -0.1), (1.66, -0.005), (1.66, 0.005)], "#fffaf0", 0.07)
    easel.disc((0, 0), 0.11, "#6a58d0")
    return easel.done(glow=0.1)


def bumper() -> Image.Image:
    easel, centre = Easel((-1.1, -1.1), (1.1, 1.1), 80), Vec2(0, 0)
    for radius, color in ((layout.BUMPER_RADIUS, PINK), (0.6, "#ffd0ea"), (0.55, "#59156b")):
        easel.disc(centre, radius, color)
    for size, color in ((0.5, GOLD), (0.28, "#fffaf0")):
        star = [Vec2(0, size / (1 + i % 2)).rotated(math.tau * i / 16) for i in range(16)]
        easel.polygon(star, color)
    return easel.done(glow=0.16)


def target() -> Image.Image:
    easel = Easel((-0.55, -0.35), (0.55, 0.35), 90)
    easel.box((-0.25, -0.05), (0.25, 0.05), GOLD, 0.08)
    easel.line([(-0.18, 0), (0.18, 0)], 0.07, "#fffaf0")
    return easel.done(glow=0.08)


def vortex() -> Image.Image:
    easel = Easel((-1.15, -1.15), (1.15, 1.15), 80)
    for arm, color in enumerate((CYAN, PINK, "#9d6bff") * 2):
        for step in range(60):
            along = step / 60
            place = Vec2(0.1 + 0.78 * along, 0).rotated(arm * math.tau / 6 + 3 * along)
            easel.disc(place, 0.012 + 0.06 * math.sin(math.pi * along), color)
    return easel.done(glow=0.1)


def lamp() -> Image.Image:
    away = distances(96)
    return veil("white", 0.6 * (1 - away).clip(0) ** 1.5 + 0.4 * ((0.42 - away) * 30).clip(0, 1))


def logo() -> Image.Image:
    easel = Easel((-4, -2), (4, 2), 70)
    easel.text("SUPERNOVA", (0, 0.45), 1.22, PINK)
    easel.text("P I N B A L L", (0, -0.75), 0.72, CYAN)
    for side in layout.SIDES:
        easel.line([(side * 2.45, -0.75), (side * 3.4, -0.75)], 0.07, GOLD)
    image = easel.done(glow=0.16)
    # The middle of a neon tube is nearly white.
    core = easel.done().getchannel("A").filter(ImageFilter.MinFilter(5))
    image.paste("#fff0fa", mask=ImageChops.multiply(core, core))
    return image


PICTURES: dict[str, Callable[[], Image.Image]] = {
    paint.__name__: paint
    for paint in (space, table, apron, ball, flipper, bumper, target, vortex, lamp, logo, glow)
}
