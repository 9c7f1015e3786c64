"""Glyphs as distance fields, so that one bitmap serves every size and gives outlines."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ecsphys.render.text.faces import Face

# Texels to the em, and how far the field reaches from the glyph's edge.
EM = 96
REACH = 14


@lru_cache(maxsize=512)
def distance_field(face: Face, glyph: int) -> tuple[int, int, NDArray[np.uint8]] | None:
    """The field's left and top about the pen, and its signed distances: 0.5 on the edge."""
    drawn = face.coverage(glyph, EM)
    if drawn is None:
        return None
    left, top, pixels = drawn
    cover = np.pad(pixels, REACH).astype(np.float32) / 255
    # A partly covered pixel tells how far the edge is from its centre.
    outside = _distance(cover > 0, np.maximum(0.5 - cover, 0))
    inside = _distance(cover < 1, np.maximum(cover - 0.5, 0))
    signed = np.where(cover >= 1, inside, np.where(cover <= 0, -outside, cover - 0.5))
    levels = np.clip(127.5 + signed * (127.5 / REACH), 0, 255).round().astype(np.uint8)
    return left - REACH, top + REACH, levels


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
