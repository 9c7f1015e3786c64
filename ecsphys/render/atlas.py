"""Packs every image that is drawn into a few large pages, so that few draw calls are needed."""

from __future__ import annotations

from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ecsphys.render.quads import Region

if TYPE_CHECKING:
    from pathlib import Path

    from PIL.Image import Image

PAGE_SIZE = 2048
# Every desktop GPU takes textures of 8192; larger images are scaled down to fit.
LARGEST_IMAGE = 8000
# Each image is framed by copies of its edge, wide enough that no mipmap mixes in a neighbour.
MIP_LEVELS = 4
MARGIN = 1 << (MIP_LEVELS - 1)


class Source(Protocol):
    """Where images and fonts come from."""

    def image(self, name: str) -> Image: ...
    def path(self, name: str) -> Path: ...


class Patch(NamedTuple):
    """Pixels, with premultiplied alpha, that belong at a place on a page."""

    page: int
    x: int
    y: int
    pixels: NDArray[np.uint8]


class Atlas:
    """The layout of the pages. The painter copies `patches` to the GPU as they appear."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.pages: list[tuple[int, int]] = []
        self.patches: list[Patch] = []
        self._named: dict[tuple[str, bool], Region] = {}
        self._by_content: dict[tuple[bytes, tuple[int, ...], bool], Region] = {}
        self._shelves: list[_Shelf] = []
        self._open_page = -1
        self._used_height = PAGE_SIZE

    def region(self, name: str, repeating: bool = False) -> Region:
        """Where a named image is; it is loaded the first time."""
        region = self._named.get((name, repeating))
        if region is None:
            image = self.source.image(name)
            if max(image.size) > LARGEST_IMAGE:
                image = image.reduce(-(-max(image.size) // LARGEST_IMAGE))
            region = self.add(np.asarray(image.convert("RGBa")), repeating)
            self._named[name, repeating] = region
        return region

    def forget_names(self) -> None:
        """Look each name up again, because some now stand for other images."""
        self._named.clear()

    def add(self, pixels: NDArray[np.uint8], repeating: bool = False) -> Region:
        """Find room for pixels. Equal images share it, so reloading a level adds nothing."""
        key = blake2b(pixels.tobytes(), digest_size=16).digest(), pixels.shape, repeating
        if key not in self._by_content:
            height, width = pixels.shape[:2]
            frame = [(MARGIN, MARGIN + -size % MARGIN) for size in (height, width)]
            framed = np.pad(pixels, [*frame, (0, 0)], "wrap" if repeating else "edge")
            page, x, y = self._place(framed.shape[1], framed.shape[0])
            self.patches.append(Patch(page, x, y, framed))
            self._by_content[key] = Region(x + MARGIN, y + MARGIN, width, height, page)
        return self._by_content[key]

    def _place(self, width: int, height: int) -> tuple[int, int, int]:
        if max(width, height) > PAGE_SIZE:
            self.pages.append((width, height))
            return len(self.pages) - 1, 0, 0
        for shelf in self._shelves:
            if height <= shelf.height < 2 * height and shelf.used + width <= PAGE_SIZE:
                break
        else:
            if self._used_height + height > PAGE_SIZE:
                self.pages.append((PAGE_SIZE, PAGE_SIZE))
                self._open_page, self._used_height = len(self.pages) - 1, 0
            shelf = _Shelf(self._open_page, self._used_height, height)
            self._shelves.append(shelf)
            self._used_height += height
        shelf.used += width
        return shelf.page, shelf.used - width, shelf.y


class _Shelf:
    def __init__(self, page: int, y: int, height: int) -> None:
        self.page, self.y, self.height, self.used = page, y, height, 0
