"""Sprites as quads."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ecsphys.components.appearance import Sprite
from ecsphys.components.color import faded
from ecsphys.geometry.base import Shape
from ecsphys.geometry.vector import Vec2
from ecsphys.render import quads
from ecsphys.render.atlas import NO_PIVOT, Atlas
from ecsphys.render.quads import DrawCall, Family, Floats, Rank, Region, Row, View
from ecsphys.render.shapes import box_about

# Zoomed far out, a repeating image stops at this many copies along an axis.
MOST_COPIES = 256


def image_size(region: Region, size: tuple[float, float] | float) -> tuple[float, float]:
    """A (width, height), from one or from a height alone."""
    return size if isinstance(size, tuple) else (size * region.width / region.height, size)


def sprite_row(sprite: Sprite, atlas: Atlas, shapes: Sequence[Shape] = ()) -> Row:
    """The quad of a sprite. Without a size of its own it covers `shapes`."""
    region = atlas.region(sprite.image)
    centre, (across, up) = Vec2(*sprite.offset), NO_PIVOT
    if sprite.size is None and shapes:
        xs, ys = zip(*(corner for shape in shapes for corner in shape.bounds()), strict=True)
        width, height = max(xs) - min(xs), max(ys) - min(ys)
        centre += (min(xs) + width / 2, min(ys) + height / 2)
    else:
        width, height = image_size(region, sprite.size or 1.0)
        across, up = atlas.pivot(sprite.image)
    scale = max(sprite.scale, 0.0)
    width, height, centre = width * scale, height * scale, centre.rotated(-sprite.angle)
    if across or up:
        across, up = -across if sprite.flip_x else across, -up if sprite.flip_y else up
        centre += (across * width, up * height)
    return quads.quad(
        Family.IMAGE,
        box_about(centre, width / 2, height / 2),
        faded(sprite.tint, sprite.opacity),  # type: ignore[arg-type]
        angle=sprite.angle,
        region=region,
        flash=faded(sprite.flash_color, sprite.flash),  # type: ignore[arg-type]
        flags=quads.FLIP_X * sprite.flip_x
        | quads.FLIP_Y * sprite.flip_y
        | quads.blend_flags("add" if sprite.additive else sprite.blend),
    )


class Backdrop(NamedTuple):
    """A quad that repeats across the view. How many copies that takes is worked out each frame."""

    row: Row
    layer: float
    parallax: tuple[float, float]
    repeat: tuple[bool, bool]

    def draw_call(self, x: float, y: float, view: View) -> DrawCall:
        """The copies, for an entity at (x, y)."""
        at = x - view.x * self.parallax[0], y - view.y * self.parallax[1]
        rows, poses = _repeated(self.row, at, view, self.repeat)
        page = int(self.row[quads.PAGE])
        return DrawCall((self.layer, Rank.BACKDROP), page, rows, poses, quads.NO_POINTS)


def _repeated(
    row: Row, at: Sequence[float], view: View, repeat: tuple[bool, bool]
) -> tuple[Floats, Floats]:
    """Rows and poses for as many copies of a quad as cover the view. `at` is about its centre."""
    box, origin, counts = row[quads.BOX], [*at, 0.0], [1, 1]
    for axis, reach in enumerate((view.width / 2, view.height / 2)):
        low, size = box[axis], box[axis + 2] - box[axis]
        if repeat[axis] and size > 0:
            origin[axis] = (origin[axis] + low + reach) % size - size - reach - low
            counts[axis] = min(math.ceil(2 * reach / size) + 1, MOST_COPIES)
    few = counts[0] * counts[1] <= MOST_COPIES
    rows = (_kept_copies if few else _copies)(row, *counts)
    poses = np.empty((len(rows), 3), np.float32)
    poses[:] = origin
    return rows, poses


def _copies(row: Row, across: int, up: int) -> Floats:
    left, bottom, right, top = row[quads.BOX]
    xs = left + (right - left) * np.arange(across + 1)
    ys = bottom + (top - bottom) * np.arange(up + 1)
    rows = np.tile(np.array(row, np.float32), (up, across, 1))
    rows[..., 0], rows[..., 2] = xs[:-1], xs[1:]
    rows[..., 1], rows[..., 3] = ys[:-1, None], ys[1:, None]
    return rows.reshape(-1, quads.WIDTH)


# As a camera moves, only their pose changes.
_kept_copies = lru_cache(maxsize=32)(_copies)
