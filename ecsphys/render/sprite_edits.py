"""Follows edits of sprites by overwriting what has changed in their quads, many at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, compress
from operator import attrgetter, ne, or_
from typing import TYPE_CHECKING

import numpy as np

from ecsphys.components.appearance import Sprite
from ecsphys.render import quads
from ecsphys.render.atlas import NO_PIVOT
from ecsphys.render.sprites import sprite_row

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.geometry.base import Shape
    from ecsphys.render.atlas import Atlas
    from ecsphys.render.batches import Batcher, Indices
    from ecsphys.render.quads import Floats

# These make a backdrop of a sprite, which has no slot.
RESHAPING = frozenset({"repeat_x", "repeat_y"})

# A colour, the field that multiplies its alpha, and where they go.
_COLORS = ("tint", "opacity", quads.FILL), ("flash_color", "flash", quads.FLASH)
_IN_COLUMNS = frozenset({"tint", "opacity", "flash_color", "flash", "image", "layer", "parallax"})
_HIDDEN = quads.quad(quads.Family.IMAGE, (0, 0, 0, 0), (0, 0, 0, 0))


class SpriteEditor:
    """Knows which slot of a batcher shows each sprite."""

    def __init__(self, batcher: Batcher, atlas: Atlas) -> None:
        self._batcher, self._atlas = batcher, atlas
        self.slots: dict[int, dict[int, None]] = {}
        """By the `id` of a sprite, which entities may share."""
        self._slot_of: dict[Entity, int] = {}
        self._sprites: dict[int, Sprite] = {}
        self._shapes: dict[int, Sequence[Shape]] = {}
        self._hidden: set[int] = set()
        self._pivots: dict[int, tuple[float, float]] = {}

    def add(self, entity: Entity, sprite: Sprite, shapes: Sequence[Shape], slot: int) -> None:
        self._slot_of[entity], self._sprites[slot], self._shapes[slot] = slot, sprite, shapes
        self.slots.setdefault(id(sprite), {})[slot] = None
        self._pivots[slot] = self._atlas.pivot(sprite.image) if sprite.visible else NO_PIVOT

    def remove(self, entity: Entity) -> None:
        if (slot := self._slot_of.pop(entity, None)) is not None:
            key = id(self._sprites.pop(slot))
            del self._shapes[slot], self._pivots[slot], self.slots[key][slot]
            self._hidden.discard(slot)
            if not self.slots[key]:
                del self.slots[key]

    def follow(self, edits: Mapping[str, Collection[int]]) -> None:
        """`edits` holds, for each field, the `id` of each component in which it has changed."""
        whole = set(self._slots_of(edits, edits.keys() - _IN_COLUMNS, hidden_too=True))
        for color, strength, columns in _COLORS:
            if slots := self._slots_of(edits, (color, strength)):
                colors = self._gather(slots, color, 4)
                colors[:, 3] *= self._gather(slots, strength)
                self._batcher.write(np.array(slots), columns, colors)
        if slots := self._slots_of(edits, ("image",)):
            whole.update(self._change_images(slots))
        if slots := self._slots_of(edits, ("layer", "parallax"), hidden_too=True):
            layers = list(map(attrgetter("layer"), map(self._sprites.__getitem__, slots)))
            parallax = None
            if "parallax" in edits:
                parallax = [self._sprites[slot].parallax for slot in slots]
            self._batcher.move(np.array(slots), layers, parallax)
        if whole:
            rows = quads.table(list(map(self._row, whole)))
            self._batcher.write(np.array(list(whole)), slice(None), rows, recut=True)

    def _slots_of(
        self, edits: Mapping[str, Collection[int]], fields: Iterable[str], hidden_too: bool = False
    ) -> list[int]:
        edited = [edits[field] for field in fields if field in edits]
        if not edited:
            return []
        ids = edited[0] if len(edited) == 1 else set().union(*edited)
        slots = list(chain.from_iterable(filter(None, map(self.slots.get, ids))))
        return slots if hidden_too or not self._hidden else list(set(slots) - self._hidden)

    def _gather(self, slots: list[int], field: str, width: int = 1) -> Floats:
        values = map(attrgetter(field), map(self._sprites.__getitem__, slots))
        if width == 1:
            return np.fromiter(values, np.float32, len(slots))
        flat = np.fromiter(chain.from_iterable(values), np.float32, len(slots) * width)
        return flat.reshape(-1, width)

    def _change_images(self, slots: list[int]) -> Iterable[int]:
        """Point quads at their new images. Returns those whose boxes may have to change too."""
        names = list(map(attrgetter("image"), map(self._sprites.__getitem__, slots)))
        numbers = {name: number for number, name in enumerate(set(names))}
        regions = np.array([self._atlas.region(name) for name in numbers], np.float32)
        which: Indices = np.fromiter(map(numbers.__getitem__, names), np.intp, len(names))
        regions, indices = regions[which], np.array(slots)
        resized = self._batcher.read(indices, quads.REGION)[:, 2:] != regions[:, 2:4]
        self._batcher.write(indices, quads.REGION, regions[:, :4])
        if (self._batcher.read(indices, quads.PAGE) != regions[:, 4]).any():
            self._batcher.write(indices, quads.PAGE, regions[:, 4], recut=True)
        pivots = {name: self._atlas.pivot(name) for name in numbers}
        shifted = map(ne, map(pivots.__getitem__, names), map(self._pivots.__getitem__, slots))
        return compress(slots, map(or_, shifted, (resized[:, 0] | resized[:, 1]).tolist()))

    def _row(self, slot: int) -> quads.Row:
        sprite = self._sprites[slot]
        if not sprite.visible:
            self._hidden.add(slot)
            return _HIDDEN
        self._hidden.discard(slot)
        self._pivots[slot] = self._atlas.pivot(sprite.image)
        return sprite_row(sprite, self._atlas, self._shapes[slot])
