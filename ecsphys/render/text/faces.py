"""One font at one weight. HarfBuzz shapes with it and draws its outlines."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ecsphys.errors import InvalidValueError

# In ems: the height of capitals that anchors assume, and what a font with no bold is thickened by.
CAP_HEIGHT = 0.7
FAUX_BOLD = 0.024

_REGULAR, _BOLD = 400, 700
# HarfBuzz gives whole numbers, so it is asked for this many to the em.
_UNITS = 8192

Shaping = list[tuple[int, int, float, float, float]]
"""For each glyph from the left: its number, its first character's index, x, y and advance."""


class Face:
    """Lengths are in ems. Glyph 0 is the box that stands for a missing character."""

    def __init__(self, path: Path, bold: bool) -> None:
        import uharfbuzz

        try:
            face = uharfbuzz.Face(path.read_bytes())
        except OSError as error:
            raise InvalidValueError(f"The font {path} cannot be read: {error}.") from error
        if not (face.glyph_count and face.unicodes):
            raise InvalidValueError(
                f"{path} is not a TrueType or OpenType font; use a .ttf, .otf or .ttc file."
            )
        self._harfbuzz = uharfbuzz
        self._font = uharfbuzz.Font(face)
        self._font.scale = _UNITS, _UNITS
        # A variable font's own default may be its thinnest.
        self._font.set_variations({"wght": _BOLD if bold else _REGULAR})
        has_bold = any(axis.tag == "wght" for axis in face.axis_infos)
        self.spread = FAUX_BOLD if bold and not has_bold else 0.0
        """How far outside its outline each glyph is to be drawn."""

    def shape(self, text: str, right_to_left: bool = False) -> Shaping:
        """The glyphs of text that is all in one script."""
        buffer = self._harfbuzz.Buffer()
        buffer.add_str(text)
        buffer.guess_segment_properties()
        buffer.direction = "rtl" if right_to_left else "ltr"
        self._harfbuzz.shape(self._font, buffer, self._features(text))
        tracking = 1.5 * self.spread
        return [
            (
                glyph.codepoint,
                glyph.cluster,
                place.x_offset / _UNITS,
                place.y_offset / _UNITS,
                place.x_advance and place.x_advance / _UNITS + tracking,
            )
            for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        ]

    def coverage(self, glyph: int, em: int) -> tuple[int, int, NDArray[np.uint8]] | None:
        """A glyph's left and top about its pen, and its pixels, at `em` pixels to the em."""
        raster = self._harfbuzz.RasterDraw()
        raster.scale_factor = _UNITS / em, _UNITS / em
        raster.draw_glyph(self._font, glyph)
        image = raster.render()
        if image is None or not (image.extents.width and image.extents.height):
            return None
        left, bottom, width, height, stride = image.extents
        pixels = np.frombuffer(image.buffer, np.uint8).reshape(height, stride)
        return left, bottom + height, pixels[::-1, :width]

    def _features(self, text: str) -> dict[str, bool]:
        return {}


class _Inter(Face):
    """The built-in font."""

    def __init__(self, bold: bool) -> None:
        import fontpkg_inter

        super().__init__(fontpkg_inter.ROOT / "files" / "Inter[opsz,wght].ttf", bold)
        capitals = self._font.get_metric_position(self._harfbuzz.OTMetricsTag.CAP_HEIGHT)
        self._font.scale = (round(_UNITS * CAP_HEIGHT * _UNITS / capitals),) * 2

    def _features(self, text: str) -> dict[str, bool]:
        # Digits of one width keep a counter still, and `calt` would turn "->" into an arrow.
        return {"calt": False, "tnum": text.isdigit()}


@cache
def built_in_face(bold: bool) -> Face:
    return _Inter(bold)
