"""Turns a word into placed glyphs, taking each character from the first font that has it.

Words are shaped one by one and remembered, so a line that changes costs only its new words.
"""

from __future__ import annotations

import unicodedata
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from unicode_segmentation_rs import graphemes

from ecsphys.render.text.faces import Face, Shaping


class Glyph(NamedTuple):
    face: Face
    number: int
    character: int
    """The index of the first character that it shows."""
    x: float
    y: float
    advance: float


class Word:
    """Glyphs from the left, in ems from the left end of their baseline."""

    def __init__(self, text: str, faces: tuple[Face, ...], right_to_left: bool) -> None:
        self.text = text
        self.right_to_left = right_to_left
        self.glyphs: list[Glyph] = []
        self.missing: list[str] = []
        """The characters that no font has."""
        pen = 0.0
        runs = _runs(text, faces, right_to_left)
        for start, face, shaping in reversed(runs) if right_to_left else runs:
            for number, character, x, y, advance in shaping:
                self.glyphs.append(Glyph(face, number, start + character, pen + x, y, advance))
                pen += advance
                if number == 0:
                    self.missing.append(graphemes(text[start + character :], True)[0])
        self.advance = pen

    @cached_property
    def carets(self) -> list[float]:
        """The x before each character, and after the last. A ligature is shared out evenly."""
        widths: dict[int, float] = {}
        for glyph in self.glyphs:
            widths[glyph.character] = widths.get(glyph.character, 0.0) + glyph.advance
        carets, pen = [], 0.0
        for start, stop in pairwise([*sorted(widths), len(self.text)]):
            letters = graphemes(self.text[start:stop], True)
            for letter in letters:
                carets += [pen] * len(letter)
                pen += widths[start] / len(letters)
        carets.append(pen)
        return [self.advance - x for x in carets] if self.right_to_left else carets


def _runs(
    text: str, faces: tuple[Face, ...], right_to_left: bool
) -> list[tuple[int, Face, Shaping]]:
    """The stretches that are shaped at once: each is of one font and one script."""
    if text.isascii() and _whole(shaping := faces[0].shape(text, right_to_left)):
        return [(0, faces[0], shaping)]
    script = ""

    def kind(letter: str) -> tuple[Face, str]:
        nonlocal script
        if letter[0].isalpha():
            # A letter's name begins with its script. Punctuation stays with what precedes it.
            script = unicodedata.name(letter[0], "").partition(" ")[0]
        face = next((face for face in faces if _whole(face.shape(letter))), faces[-1])
        return face, script

    runs, start = [], 0
    for (face, _), letters in groupby(graphemes(text, True), kind):
        run = "".join(letters)
        runs.append((start, face, face.shape(run, right_to_left)))
        start += len(run)
    return runs


def _whole(shaping: Shaping) -> bool:
    return all(glyph[0] for glyph in shaping)
