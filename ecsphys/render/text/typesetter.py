"""Makes the quads of text."""

from __future__ import annotations

from functools import lru_cache
from struct import Struct
from typing import TYPE_CHECKING, Any

import numpy as np

from ecsphys.components.appearance import ANCHORS
from ecsphys.components.color import CLEAR, Rgba
from ecsphys.render import quads
from ecsphys.render.quads import Family, Floats
from ecsphys.render.text.fields import EM, REACH, distance_field
from ecsphys.render.text.layout import baseline, plain_words

if TYPE_CHECKING:
    from ecsphys.render.atlas import Atlas
    from ecsphys.render.slots import Slot
    from ecsphys.render.text.faces import Face
    from ecsphys.render.text.fonts import Fonts
    from ecsphys.render.text.shaping import Word

# In ems.
OUTLINE = 0.075

_ALIGNMENT_OF_ANCHOR = {0.0: "left", 0.5: "center", 1.0: "right"}
# The columns that grow with the size of the text.
_LENGTHS = np.zeros(quads.WIDTH, bool)
_LENGTHS[quads.BOX] = _LENGTHS[quads.RADIUS] = _LENGTHS[quads.REPEAT] = True
_SHIFT = Struct("4f")


class Typesetter:
    """Remembers each string for as long as it is drawn in every frame, and each word for longer."""

    def __init__(self, atlas: Atlas, fonts: Fonts) -> None:
        self._atlas = atlas
        self._fonts = fonts
        self._seen = atlas.epoch, fonts.revision
        self._this_frame: dict[tuple[Any, ...], Floats] = {}
        self._last_frame: dict[tuple[Any, ...], Floats] = {}
        self._word = lru_cache(maxsize=2048)(self._set_word)
        self._plain_word = lru_cache(maxsize=2048)(self._set_plain_word)

    def begin_frame(self) -> bool:
        """Returns whether all quads made before now are out of date, and must be made again."""
        self._last_frame, self._this_frame = self._this_frame, {}
        seen, self._seen = self._seen, (self._atlas.epoch, self._fonts.revision)
        if seen != self._seen:
            self._last_frame.clear()
            self._word.cache_clear()
            self._plain_word.cache_clear()
        return seen != self._seen

    def rows(
        self,
        text: str,
        size: float,
        color: Rgba,
        outline: Rgba | None,
        anchor: str,
        font: str | None,
        bold: bool,
        width: float | None,
        align: str | None,
        reveal: float,
    ) -> Floats:
        """The quads of a string whose anchor is at the origin. They are shared, so read-only."""
        key = text, size, color, outline, anchor, font, bold, width, align, reveal
        rows = self._this_frame.get(key)
        if rows is None:
            rows = self._last_frame.get(key)
            if rows is None:
                rows = self._set(text, size, anchor, font, bold, width, align, reveal)
                rows = _painted(rows, size, color, outline)
            self._this_frame[key] = rows
        return rows

    def width(self, text: str, size: float, font: str | None, bold: bool) -> float:
        """The width of the longest line."""
        return size * self._fonts.lay_out(text, size, None, "left", font, bold).width

    def _set(
        self,
        text: str,
        size: float,
        anchor: str,
        font: str | None,
        bold: bool,
        width: float | None,
        align: str | None,
        reveal: float,
    ) -> Floats:
        """Colourless quads, in ems."""
        across, up = ANCHORS[anchor]
        if width is None and reveal >= 1 and (words := plain_words(text)):
            return self._set_line(words, across, up, font, bold)
        align = align or _ALIGNMENT_OF_ANCHOR[across]
        block = self._fonts.lay_out(text, size, width, align, font, bold)
        shown = int(reveal * len(text) + 1e-6)
        top = (1 - up) * block.height
        parts, xs = [], []
        ys: list[float] = []
        for number, line in enumerate(block.lines):
            left, y = block.indent(line) - across * block.width, top + baseline(number)
            for word, start, x in line.runs:
                rows, characters = self._word(word)
                if start + len(word.text) > shown:
                    rows = rows[np.less(characters, shown - start)]
                parts.append(rows)
                xs += [left + x] * len(rows)
            ys += [y] * (len(xs) - len(ys))
        if not xs:
            return quads.table([])
        rows = np.concatenate(parts)
        rows[:, quads.BOX] += np.array((xs, ys, xs, ys), np.float32).T
        return rows

    def _set_line(
        self, words: list[str], across: float, up: float, font: str | None, bold: bool
    ) -> Floats:
        """The short way for scores and clocks, which are new in every frame."""
        pieces, counts, advances = zip(
            *[self._plain_word(word, font, bold) for word in words], strict=True
        )
        x, y, shifts = -across * sum(advances), up * baseline(0), []
        for count, advance in zip(counts, advances, strict=True):
            shifts.append(_SHIFT.pack(x, y, x, y) * count)
            x += advance
        rows = np.frombuffer(bytearray().join(pieces), np.float32).reshape(-1, quads.WIDTH)
        rows[:, quads.BOX] += np.frombuffer(b"".join(shifts), np.float32).reshape(-1, 4)
        return rows

    def _set_plain_word(self, text: str, font: str | None, bold: bool) -> tuple[bytes, int, float]:
        """A word's quads, how many they are, and its advance."""
        rows = self._set(text, 1.0, "bottom left", font, bold, 1e6, "left", 1.0)
        return rows.tobytes(), len(rows), self.width(text, 1.0, font, bold)

    def _set_word(self, word: Word) -> tuple[Floats, list[int]]:
        """A word's quads, and the index of the character that each shows."""
        rows, characters = [], []
        for face, number, character, x, y, _ in word.glyphs:
            if slot := self._glyph(face, number):
                left, top, region = x + slot.offset[0], y + slot.offset[1], slot.region
                box = left, top - region.height / EM, left + region.width / EM, top
                rows.append(
                    quads.quad(
                        Family.GLYPH,
                        box,
                        CLEAR,
                        radius=face.spread,
                        region=region,
                        repeat=REACH / EM,
                    )
                )
                characters.append(character)
        return quads.table(rows), characters

    def _glyph(self, face: Face, number: int) -> Slot | None:
        """A glyph's place in the atlas. A space has none."""
        slot = self._atlas.get((face, number))
        if slot is None and (field := distance_field(face, number)):
            left, top, levels = field
            pixels = np.repeat(levels[..., None], 4, axis=2)
            slot = self._atlas.put((face, number), pixels, (left / EM, top / EM))
        return slot


def _painted(rows: Floats, size: float, color: Rgba, outline: Rgba | None) -> Floats:
    np.multiply(rows, size, out=rows, where=_LENGTHS)
    rows[:, quads.FILL] = color
    if outline is not None:
        # All outlines go first, or each would cut into the letter before it.
        count, rows = len(rows), np.concatenate([rows, rows])
        rows[:count, quads.FILL] = outline
        rows[:count, quads.RADIUS] += OUTLINE * size
    rows.flags.writeable = False
    return rows
