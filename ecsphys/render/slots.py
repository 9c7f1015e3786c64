"""One image's place in the atlas, with its pixels and a log of the parts that have changed."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecsphys.render.packing import Packer
from ecsphys.render.quads import Region

# Each image is framed by copies of its edge, wide enough that no mipmap mixes in a neighbour.
MIP_LEVELS = 4
MARGIN = 1 << (MIP_LEVELS - 1)
# A painter that has missed more changes than this is sent the whole image.
LOGGED_CHANGES = 64

Pixels: TypeAlias = NDArray[np.uint8]
"""Rows of RGBA from the top, with premultiplied alpha."""

Box: TypeAlias = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels from the top left."""


class Patch(NamedTuple):
    """Pixels that belong at a place on a page."""

    page: int
    x: int
    y: int
    pixels: Pixels


class Slot:
    """`stamp`s count the atlas's changes, so a painter can ask for those it has not seen."""

    def __init__(
        self,
        pixels: Pixels,
        offset: tuple[float, float],
        repeating: bool,
        packer: Packer,
        stamp: int,
    ) -> None:
        height, width = pixels.shape[:2]
        self._repeating = repeating
        self._framed = self._frame(pixels)
        self._page, self._x, self._y = packer.place(*self._framed.shape[1::-1])
        self.region = Region(self._x + MARGIN, self._y + MARGIN, width, height, self._page)
        self.offset = offset
        """An image's pivot, or a glyph's left and top."""
        self.area: int = self._framed.shape[0] * self._framed.shape[1]
        self.last_asked = 0
        self.stamp = self._whole_stamp = stamp
        self._changes: deque[tuple[int, Box]] = deque()

    def free(self, packer: Packer) -> None:
        packer.free(self._page, self._x, self._y, self._framed.shape[1])

    def paste(self, pixels: Pixels, x: int, y: int, stamp: int) -> None:
        width, height = self.region.width, self.region.height
        inside = self._framed[MARGIN : MARGIN + height, MARGIN : MARGIN + width]
        right, bottom = x + pixels.shape[1], y + pixels.shape[0]
        inside[y:bottom, x:right] = pixels
        self.stamp = stamp
        if self._repeating:
            self._framed, self._whole_stamp = self._frame(inside), stamp
            self._changes.clear()
            return
        left, right = _spread(
            self._framed[y + MARGIN : bottom + MARGIN].swapaxes(0, 1), x, right, width
        )
        top, bottom = _spread(self._framed[:, left:right], y, bottom, height)
        # Whole blocks, since each becomes one texel of the last mipmap.
        box = _down(left), _down(top), -_down(-right), -_down(-bottom)
        self._changes.append((stamp, box))
        if len(self._changes) > LOGGED_CHANGES:
            self._whole_stamp = self._changes.popleft()[0]

    def patches(self, since: int) -> Iterator[Patch]:
        if since < self._whole_stamp:
            yield Patch(self._page, self._x, self._y, self._framed)
            return
        for left, top, right, bottom in {box for stamp, box in self._changes if stamp > since}:
            pixels = self._framed[top:bottom, left:right]
            yield Patch(self._page, self._x + left, self._y + top, pixels)

    def _frame(self, pixels: Pixels) -> Pixels:
        frame = [(MARGIN, MARGIN + -size % MARGIN) for size in pixels.shape[:2]]
        return np.pad(pixels, [*frame, (0, 0)], "wrap" if self._repeating else "edge")


def _spread(framed: Pixels, start: int, stop: int, size: int) -> tuple[int, int]:
    """Copy changed rows at an image's edges into its frame. Gives all the rows that changed."""
    if start == 0:
        framed[:MARGIN] = framed[MARGIN]
    if stop == size:
        framed[MARGIN + size :] = framed[MARGIN + size - 1]
    return 0 if start == 0 else MARGIN + start, len(framed) if stop == size else MARGIN + stop


def _down(place: int) -> int:
    return place - place % MARGIN
