"""A game's fonts, in the order in which they are asked for a character."""

from __future__ import annotations

import unicodedata
import warnings
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from ecsphys.errors import EcsphysWarning
from ecsphys.render.text.faces import Face, built_in_face
from ecsphys.render.text.layout import Block, Shaper, lay_out
from ecsphys.render.text.shaping import Word

_NAMED_IN_A_WARNING = 5


class Fonts:
    """Lays out text in the font that it names, then the game's own, then the built-in one."""

    def __init__(self, find: Callable[[str], Path]) -> None:
        self.names: tuple[str, ...] = ()
        self.revision = 0
        """Goes up when text that was laid out before would now look different."""
        self._find = find
        self._warned: set[str] = set()
        self._missing: list[str] = []
        self._face = lru_cache(maxsize=32)(Face)
        self._shaper = lru_cache(maxsize=32)(self._new_shaper)
        self._block = lru_cache(maxsize=1024)(lay_out)

    def use(self, names: tuple[str, ...]) -> None:
        """Set the game's fonts. A bad one is refused now, and not when text is first drawn."""
        for name in names:
            self._face(self._find(name), False)
        self.names = names
        self._shaper.cache_clear()
        self._block.cache_clear()
        self.revision += 1

    def lay_out(
        self, text: str, size: float, width: float | None, align: str, font: str | None, bold: bool
    ) -> Block:
        """The lines in ems, where `width` is in the units of `size`."""
        ems = width / size if width is not None and size else None
        block = self._block(text, self._shaper(font, bold), ems, align)
        if self._missing:
            self._warn()
        return block

    def _new_shaper(self, font: str | None, bold: bool) -> Shaper:
        names = (font, *self.names) if font else self.names
        faces = (*(self._face(self._find(name), bold) for name in names), built_in_face(bold))

        @lru_cache(maxsize=2048)
        def shape(text: str, right_to_left: bool) -> Word:
            word = Word(text, faces, right_to_left)
            self._missing += word.missing
            return word

        return shape

    def _warn(self) -> None:
        new = [letter for letter in dict.fromkeys(self._missing) if letter not in self._warned]
        self._warned.update(new)
        self._missing.clear()
        if new:
            named = ", ".join(map(_described, new[:_NAMED_IN_A_WARNING]))
            more = len(new) - _NAMED_IN_A_WARNING
            warnings.warn(
                f"No font has {named}{f' and {more} more' if more > 0 else ''}, so a box is drawn."
                ' Add a font that does, as in game.assets.fonts = ["my-font.ttf"].',
                EcsphysWarning,
                stacklevel=4,
            )


def _described(letter: str) -> str:
    codes = (f"U+{ord(each):04X} {unicodedata.name(each, '')}".strip() for each in letter)
    return f"{letter!r} ({', '.join(codes)})"
