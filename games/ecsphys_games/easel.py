"""Painting with Pillow in metres, y up, so that a picture can share its numbers with a collider."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageFont

Point = tuple[float, float]

# Pillow does not anti-alias, so everything is painted larger and then reduced.
OVERSIZE = 2


class Easel:
    """A picture of the box from `low` to `high`, with `detail` pixels to the metre."""

    def __init__(self, low: Point, high: Point, detail: float, paper: str = "#00000000") -> None:
        self.left, self.top, self.scale = low[0], high[1], detail * OVERSIZE
        width, height = (round((high[i] - low[i]) * detail) * OVERSIZE for i in (0, 1))
        self.image = Image.new("RGBA", (width, height), paper)
        self.pen = ImageDraw.Draw(self.image)

    def oval(self, centre: Point, across: float, up: float, fill: str) -> None:
        x, y = centre
        self.pen.ellipse(self._pixels([(x - across, y + up), (x + across, y - up)]), fill)

    def disc(self, centre: Point, radius: float, fill: str) -> None:
        self.oval(centre, radius, radius, fill)

    def line(self, points: Sequence[Point], width: float, fill: str) -> None:
        self.pen.line(self._pixels(points), fill, max(round(width * self.scale), 1))
        for point in points:
            self.disc(point, width / 2, fill)

    def polygon(self, points: Sequence[Point], fill: str, rounding: float = 0.0) -> None:
        """`rounding` grows it outwards, with round corners."""
        self.pen.polygon(self._pixels(points), fill)
        if rounding:
            self.line([*points, points[0]], 2 * rounding, fill)

    def box(self, low: Point, high: Point, fill: str, rounding: float = 0.0) -> None:
        self.polygon([low, (high[0], low[1]), high, (low[0], high[1])], fill, rounding)

    def text(self, text: str, centre: Point, size: float, fill: str) -> None:
        font, weight = ImageFont.load_default(size * self.scale), round(size * self.scale / 40)
        place = self._pixels([centre])[0]
        self.pen.text(place, text, fill, font, "mm", stroke_width=weight, stroke_fill=fill)

    def done(self, glow: float = 0.0, outline: tuple[float, str] | None = None) -> Image.Image:
        """The picture, with a halo of its own colours if `glow` is some metres.

        `outline` is the width and the colour of a line round all of it.
        """
        image = self.image.reduce(OVERSIZE)
        if outline is not None:
            # One radius out, a blur has a sixth of its strength left.
            blur = ImageFilter.GaussianBlur(outline[0] * self.scale / OVERSIZE)
            spread = np.asarray(image.getchannel("A").filter(blur)) / 255
            image = Image.alpha_composite(veil(outline[1], 7 * spread - 0.6), image)
        if not glow:
            return image
        blur = ImageFilter.GaussianBlur(glow * self.scale / OVERSIZE)
        return Image.alpha_composite(image.convert("RGBa").filter(blur).convert("RGBA"), image)

    def _pixels(self, points: Iterable[Point]) -> list[Point]:
        return [((x - self.left) * self.scale, (self.top - y) * self.scale) for x, y in points]


def distances(size: int) -> NDArray[np.float64]:
    """How far each pixel of a square is from its middle, with 1 at the middle of a side."""
    line = (np.arange(size) + 0.5) * 2 / size - 1
    return np.hypot(line, line[:, None])


def veil(color: str, opacity: NDArray[np.float64]) -> Image.Image:
    """One colour, with an opacity from 0 to 1 for each pixel."""
    pixels = np.empty((*opacity.shape, 4), np.uint8)
    pixels[..., :3], pixels[..., 3] = ImageColor.getrgb(color)[:3], opacity.clip(0, 1) * 255
    return Image.fromarray(pixels)


def glow() -> Image.Image:
    """A soft white spot, to be tinted."""
    return veil("white", (1 - distances(96)).clip(0) ** 2)
