"""Packs every image that is drawn into a few large pages, so that few draw calls are needed.

Whoever keeps a `Region` must ask for it again when `epoch` changes. That is how unused images are
found, as in a mark-and-sweep collector: once the atlas has grown enough it begins a new epoch, and
a frame later it frees what nobody asked for. An image that stays never moves.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ecsphys.errors import EcsphysError
from ecsphys.render.packing import PAGE_SIZE, Packer
from ecsphys.render.quads import Region
from ecsphys.render.slots import Box, Patch, Pixels, Slot

if TYPE_CHECKING:
    from PIL.Image import Image

# Every desktop GPU takes textures of 8192; larger images are scaled down to fit.
LARGEST_IMAGE = 8000
# In texels: the least growth between sweeps, and how much that is not showing may outlast one.
GROWTH = PAGE_SIZE**2
SPARE = 2 * PAGE_SIZE**2

NO_PIVOT = (0.0, 0.0)


class Picture(NamedTuple):
    """An image, and what it is made from."""

    image: Image
    origins: Mapping[str, tuple[int, int] | None]
    """The names whose change changes it, each with the x and y at which it is cut from that one."""
    pivot: tuple[float, float] = NO_PIVOT


class Source(Protocol):
    """Where images come from."""

    def picture(self, name: str) -> Picture: ...

    def take_changes(self) -> Mapping[str, Sequence[Box] | None]:
        """The parts of images that changed since the last call; None if one must be loaded anew."""


class Atlas:
    """The layout and the pixels of the pages, of which each painter keeps a copy."""

    def __init__(self, source: Source) -> None:
        self.epoch = 0
        self.stamp = 0
        """Goes up with each change of pixels."""
        self._source = source
        self._packer = Packer()
        self.pages = self._packer.pages
        self._slots: dict[Hashable, Slot] = {}
        # Those replaced, which a frame that is held on to may still show.
        self._retired: list[Slot] = []
        # In the order of their last change.
        self._by_stamp: dict[Slot, None] = {}
        self._origins: dict[Hashable, Mapping[str, tuple[int, int] | None]] = {}
        self._made_from: dict[str, set[tuple[str, bool]]] = {}
        self._frame = self._level_began = self._area = 0
        self._changed: set[str] = set()
        self._kept_frames = 0
        self._held: set[Slot] = set()
        self._sweep_at = GROWTH
        self._marking_since: int | None = None

    def region(self, name: str, repeating: bool = False) -> Region:
        """Where a named image is; it is loaded the first time."""
        return (self.get((name, repeating)) or self._load(name, repeating)).region

    def pivot(self, name: str) -> tuple[float, float]:
        """From an image's pivot to its centre, in shares of its width and height, with y up."""
        return (self.get((name, False)) or self._load(name, False)).offset

    def add(self, pixels: Pixels) -> Region:
        """Where some pixels that have no name are."""
        key = blake2b(pixels.tobytes(), digest_size=16).digest(), pixels.shape
        return (self.get(key) or self.put(key, pixels)).region

    def get(self, key: Hashable) -> Slot | None:
        slot = self._slots.get(key)
        if slot is not None:
            slot.last_asked = self._frame
        return slot

    def put(
        self,
        key: Hashable,
        pixels: Pixels,
        offset: tuple[float, float] = NO_PIVOT,
        repeating: bool = False,
    ) -> Slot:
        self.stamp += 1
        slot = self._slots[key] = Slot(pixels, offset, repeating, self._packer, self.stamp)
        slot.last_asked, self._by_stamp[slot] = self._frame, None
        self._area += slot.area
        return slot

    def patches(self, since: int) -> Iterator[Patch]:
        """What brings a copy of the pages up to date from an earlier `stamp`."""
        for slot in reversed(self._by_stamp):
            if slot.stamp <= since:
                break
            yield from slot.patches(since)

    def begin_level(self) -> None:
        """What was last shown before now is not worth keeping spare."""
        self._level_began = self._frame + 1

    def begin_frame(self, keep: bool = False) -> Collection[str]:
        """Take in the source's changes, and give their names.

        With `keep` nothing is freed or painted over, so old frames stay whole.
        """
        self._frame += 1
        if not keep:
            self._kept_frames, self._held = 0, set()
        elif (count := self._kept_frames + 1) <= 2:
            # The first such frame is the one that is held on to.
            self._kept_frames, self._held = count, set(self._slots.values() if count == 2 else ())
        self.catch_up()
        if not keep:
            self._collect()
        changed, self._changed = self._changed, set()
        return changed

    def catch_up(self) -> None:
        """Take in the source's changes, which may be in the middle of a frame."""
        for name, boxes in self._source.take_changes().items():
            self._changed.add(name)
            for key in tuple(self._made_from.get(name, ())):
                if (
                    boxes is None
                    or self._slots[key] in self._held
                    or not self._update(key, self._origins[key][name], boxes)
                ):
                    self._retire(key)
                    self.epoch += 1

    def _collect(self) -> None:
        marked_since, self._marking_since = self._marking_since, None
        if marked_since is not None:
            self._sweep(marked_since)
        while self._retired:
            slot = self._retired.pop()
            slot.free(self._packer)
            del self._by_stamp[slot]
        if self._area > self._sweep_at:
            self._marking_since = self._frame
            self.epoch += 1

    def _load(self, name: str, repeating: bool) -> Slot:
        picture, key = self._picture(name), (name, repeating)
        slot = self.put(key, _premultiplied(picture.image), picture.pivot, repeating)
        self._origins[key] = picture.origins
        for origin in picture.origins:
            self._made_from.setdefault(origin, set()).add(key)
        return slot

    def _picture(self, name: str) -> Picture:
        picture = self._source.picture(name)
        if max(picture.image.size) <= LARGEST_IMAGE:
            return picture
        image = picture.image.reduce(-(-max(picture.image.size) // LARGEST_IMAGE))
        return Picture(image, dict.fromkeys(picture.origins), picture.pivot)

    def _update(
        self, key: tuple[str, bool], cut_at: tuple[int, int] | None, boxes: Sequence[Box]
    ) -> bool:
        """Copy the changed parts of an image into its slot. False if it no longer fits there."""
        slot = self._slots[key]
        width, height = size = slot.region.width, slot.region.height
        parts = [(0, 0, width, height)]
        if cut_at is not None:
            x, y = cut_at
            moved = (
                (max(left - x, 0), max(top - y, 0), min(right - x, width), min(bottom - y, height))
                for left, top, right, bottom in boxes
            )
            parts = [box for box in moved if box[0] < box[2] and box[1] < box[3]]
        if not parts:
            return True
        try:
            image, origins, pivot = self._picture(key[0])
        except EcsphysError:
            # It is raised again if the image is still wanted.
            return False
        if (image.size, pivot) != (size, slot.offset) or not (
            origins.items() <= self._origins[key].items()
        ):
            return False
        self.stamp += 1
        for box in parts:
            slot.paste(_premultiplied(image.crop(box)), box[0], box[1], self.stamp)
        self._by_stamp[slot] = self._by_stamp.pop(slot)
        return True

    def _sweep(self, marked_since: int) -> None:
        spare = SPARE
        for key, slot in sorted(self._slots.items(), key=lambda item: -item[1].last_asked):
            if slot.last_asked < marked_since:
                spare -= slot.area
                if spare < 0 or slot.last_asked < self._level_began:
                    self._retire(key)
        self._sweep_at = self._area + max(self._area // 4, GROWTH)

    def _retire(self, key: Hashable) -> None:
        self._retired.append(slot := self._slots.pop(key))
        self._area -= slot.area
        for origin in self._origins.pop(key, ()):
            self._made_from[origin].discard(key)
            if not self._made_from[origin]:
                del self._made_from[origin]


def _premultiplied(image: Image) -> Pixels:
    return np.asarray(image.convert("RGBa"))
