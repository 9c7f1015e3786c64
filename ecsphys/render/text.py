"""Text as quads. Glyphs are distance fields, so one bitmap serves every size and gives outlines."""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ecsphys.components.appearance import ANCHORS
from ecsphys.components.color import CLEAR, Rgba
from ecsphys.errors import InvalidValueError
from ecsphys.render import quads
from ecsphys.render.quads import Family, Floats, Region

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ecsphys.render.atlas import Atlas

# Texels to the em, and how far the field reaches from the glyph's edge.
EM = 96
REACH = 14

# In ems.
LINE_HEIGHT = 1.3
CAP_HEIGHT = 0.7
BOLD = 0.024
OUTLINE = 0.075

_STAND_INS = str.maketrans({"\N{MULTIPLICATION SIGN}": "x", "\N{MINUS SIGN}": "-", "ß": "ss"})


class _Glyph(NamedTuple):
    left: float
    top: float
    region: Region


class Typesetter:
    """Lays out strings in the built-in font, or in fonts found among the assets."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self._glyphs: dict[tuple[str | None, str], _Glyph | None] = {}
        self._layout = lru_cache(maxsize=512)(self._lay_out)

    def rows(
        self,
        text: str,
        size: float,
        color: Rgba,
        outline: Rgba | None = None,
        anchor: str = "center",
        font: str | None = None,
        bold: bool = False,
    ) -> Floats:
        """The quads of a string whose anchor is at the origin."""
        rows = self._layout(text, anchor, font, bold).copy()
        rows[:, quads.BOX] *= size
        rows[:, quads.FILL] = color
        rows[:, quads.RADIUS] = BOLD * size if bold else 0.0
        rows[:, quads.REPEAT] = REACH / EM * size
        if outline is None:
            return rows
        # All outlines go first, or each would cut into the letter before it.
        behind = rows.copy()
        behind[:, quads.FILL] = outline
        behind[:, quads.RADIUS] += OUTLINE * size
        return np.concatenate([behind, rows])

    def width(self, text: str, size: float, font: str | None = None, bold: bool = False) -> float:
        """The width of the longest line."""
        lines = _spellable(text, font).split("\n")
        return size * max(self._pens(line, font, bold)[-1] for line in lines)

    def _pens(self, line: str, font: str | None, bold: bool) -> list[float]:
        """Where each character starts, and where the line ends."""
        face, pens = self._face(font), [0.0]
        for index, character in enumerate(line):
            step = _advance(face, character, line[index + 1 : index + 2])
            pens.append(pens[-1] + step + (1.5 * BOLD if bold else 0.0))
        return pens

    def _lay_out(self, text: str, anchor: str, font: str | None, bold: bool) -> Floats:
        across, up = ANCHORS[anchor]
        lines = _spellable(text, font).split("\n")
        # The block runs from the top of the first line's capitals to the last baseline.
        baseline = (1 - up) * (CAP_HEIGHT + (len(lines) - 1) * LINE_HEIGHT) - CAP_HEIGHT
        rows = []
        for line in lines:
            pens = self._pens(line, font, bold)
            for character, pen in zip(line, pens, strict=False):
                if glyph := self._glyph(font, character):
                    left, top = pen - across * pens[-1] + glyph.left, baseline + glyph.top
                    region = glyph.region
                    box = left, top - region.height / EM, left + region.width / EM, top
                    rows.append(quads.quad(Family.GLYPH, box, CLEAR, region=region))
            baseline -= LINE_HEIGHT
        return quads.table(rows)

    def _face(self, font: str | None) -> Any:
        return _open_face(font and str(self._atlas.source.path(font)))

    def _glyph(self, font: str | None, character: str) -> _Glyph | None:
        if (font, character) not in self._glyphs:
            field = _field(self._face(font), character)
            self._glyphs[font, character] = field and _Glyph(
                field[0] / EM, field[1] / EM, self._atlas.add(field[2])
            )
        return self._glyphs[font, character]


def _spellable(text: str, font: str | None) -> str:
    """The built-in font has little beyond ASCII, and a letter without its accent beats a box."""
    if font is not None or text.isascii():
        return text
    parts = unicodedata.normalize("NFKD", text.translate(_STAND_INS))
    return "".join(part for part in parts if not unicodedata.combining(part))


@lru_cache(maxsize=32)
def _open_face(path: str | None) -> Any:
    from PIL import ImageFont

    try:
        return ImageFont.truetype(path, EM) if path else ImageFont.load_default(EM)
    except OSError as error:
        raise InvalidValueError(f"{path} is not a TrueType or OpenType font: {error}.") from error


@lru_cache(maxsize=8192)
def _advance(face: Any, character: str, following: str) -> float:
    """The step to the next character, with kerning and without ligatures."""
    pair = face.getlength(character + following) - face.getlength(following)
    return float(pair) / EM


@lru_cache(maxsize=1024)
def _field(face: Any, character: str) -> tuple[int, int, NDArray[np.uint8]] | None:
    """A glyph's left and top about its pen, and its signed distances: 0.5 on the edge."""
    from PIL import Image, ImageDraw

    left, top, right, bottom = face.getbbox(character, anchor="ls")
    if character.isspace() or right <= left or bottom <= top:
        return None
    image = Image.new("L", (right - left + 2 * REACH, bottom - top + 2 * REACH))
    ImageDraw.Draw(image).text((REACH - left, REACH - top), character, 255, face, anchor="ls")
    cover = np.asarray(image, np.float32) / 255
    # A partly covered pixel tells how far the edge is from its centre.
    outside = _distance(cover > 0, np.maximum(0.5 - cover, 0))
    inside = _distance(cover < 1, np.maximum(cover - 0.5, 0))
    signed = np.where(cover >= 1, inside, np.where(cover <= 0, -outside, cover - 0.5))
    levels = np.clip(127.5 + signed * (127.5 / REACH), 0, 255).round().astype(np.uint8)
    return left - REACH, REACH - top, np.repeat(levels[..., None], 4, axis=2)


def _distance(seeds: NDArray[np.bool_], gaps: NDArray[Any]) -> NDArray[Any]:
    """The distance to the nearest seed pixel plus that pixel's gap, one axis after the other."""
    squares = np.where(seeds, 0, (2 * REACH) ** 2).astype(np.float32)
    gaps = gaps.astype(np.float32)
    for _ in range(2):
        best, best_gaps = squares.copy(), gaps.copy()
        for shift in range(1, REACH + 1):
            for here, there in (np.s_[shift:, :-shift], np.s_[:-shift, shift:]):
                candidate = squares[there] + shift * shift
                nearer = candidate < best[here]
                np.copyto(best[here], candidate, where=nearer)
                np.copyto(best_gaps[here], gaps[there], where=nearer)
        squares, gaps = best.T.copy(), best_gaps.T.copy()
    distances: NDArray[Any] = np.sqrt(squares) + gaps
    return distances
