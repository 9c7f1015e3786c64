"""Outlines from the opaque pixels of a picture."""

from __future__ import annotations

import os
from pathlib import Path
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecsphys import checks
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.outlines.regions import polygons
from ecsphys.geometry.vector import Vec2
from ecsphys.image_files import read_image, to_rgba

if TYPE_CHECKING:
    import PIL.Image
    import shapely


class Outline(NamedTuple):
    """An anticlockwise outline and its clockwise holes: `decompose(*outline)` splits it."""

    points: tuple[Vec2, ...]
    holes: tuple[tuple[Vec2, ...], ...]


def trace_image(
    image: str | os.PathLike[str] | PIL.Image.Image | NDArray[Any],
    pixels_per_metre: float = 1.0,
    *,
    threshold: float = 0.5,
    tolerance: float = 1.0,
    min_area: float = 0.0,
) -> list[Outline]:
    """An outline for each opaque island of a picture, largest first, about the picture's centre.

    `image` is a file, a Pillow image, or an array with its top row first: RGBA, or alpha alone as
    booleans, floats up to 1 or integers up to 255. A pixel counts if its alpha reaches
    `threshold`. The outlines stay within `tolerance` pixels of the pixels' edges. Islands and
    holes of under `min_area` pixels are left out.
    """
    import shapely

    scale = checks.positive(pixels_per_metre, "pixels_per_metre")
    tolerance = checks.non_negative(tolerance, "tolerance")
    min_area = checks.non_negative(min_area, "min_area")
    if checks.positive(threshold, "threshold") > 1:
        raise InvalidValueError(f"threshold is a fraction of full opacity, so not {threshold}.")
    mask = _alpha(image) >= threshold
    islands = [
        shapely.Polygon(
            island.exterior,
            [hole for hole in island.interiors if shapely.Polygon(hole).area >= min_area],
        )
        for island in _islands(mask)
        if island.area >= min_area
    ]
    # Simplified together, neighbouring islands cannot come to overlap.
    smooth = shapely.MultiPolygon(islands).normalize().simplify(0).simplify(tolerance)
    centre = np.array(mask.shape[::-1]) / 2

    def in_metres(ring: shapely.LinearRing) -> tuple[Vec2, ...]:
        points = (shapely.get_coordinates(ring)[:-1] - centre) / scale
        return tuple(Vec2(x, y) for x, y in points.tolist())

    return [
        Outline(in_metres(island.exterior), tuple(map(in_metres, island.interiors)))
        for island in sorted(polygons(shapely.orient_polygons(smooth)), key=lambda p: -p.area)
    ]


def _islands(mask: NDArray[np.bool_]) -> list[shapely.Polygon]:
    """The union of each row's runs of pixels, with y up."""
    import shapely

    rows, columns = np.nonzero(np.diff(mask[::-1], axis=1, prepend=False, append=False))
    runs = shapely.box(columns[::2], rows[::2], columns[1::2], rows[::2] + 1)
    return polygons(shapely.union_all(runs))


def _alpha(image: Any) -> NDArray[Any]:
    import PIL.Image

    if isinstance(image, str | os.PathLike):
        image = read_image(Path(image))
    if isinstance(image, PIL.Image.Image):
        image = to_rgba(image)
    try:
        pixels = np.asarray(image)
    except ValueError:
        pixels = np.asarray(None)
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        pixels = pixels[..., 3]
    if pixels.ndim != 2 or pixels.dtype.kind not in "biuf":
        given = f"shape {image.shape}" if isinstance(image, np.ndarray) else brief(image)
        raise InvalidTypeError(
            f"image must be a file, a Pillow image, or an array of alpha or RGBA, not {given}."
        )
    # Whole numbers that never pass 1 are a mask.
    return pixels / 255 if pixels.dtype.kind in "iu" and pixels.max(initial=0) > 1 else pixels
