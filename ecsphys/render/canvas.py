"""Drawing by command, for whatever is not an entity: a HUD, an aiming arc, a rope."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from ecsphys import checks
from ecsphys.components.appearance import ALIGNMENTS, ANCHORS, Alignment, Anchor, extent
from ecsphys.components.color import CLEAR, Color, faded, rgba
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.base import PoseLike, Shape, read_pose
from ecsphys.geometry.vector import Vec2, VecLike
from ecsphys.render import quads
from ecsphys.render.quads import Doubles, DrawCall, Family, Floats, Rank, Row, View
from ecsphys.render.shapes import Paint, box_about, polygon_row, shape_rows
from ecsphys.render.sprites import image_size

if TYPE_CHECKING:
    from ecsphys.render.atlas import Atlas
    from ecsphys.render.text.typesetter import Typesetter

# The default line width and text size, as shares of the picture's height.
LINE = 2 / 720
TEXT = 28 / 720


class Canvas:
    """Collects one frame's drawing, back to front.

    Units are metres in `@scene.draw` and HUD units in `@scene.hud`; y points up in both. Widths and
    text sizes that are left out look the same at any zoom.
    """

    def __init__(self, view: View, atlas: Atlas, typesetter: Typesetter) -> None:
        self._texts: list[str] = []
        self._view = view
        self._atlas = atlas
        self._typesetter = typesetter
        self._rows: list[Floats] = []
        self._poses: list[Row] = []
        # For pieces whose rows each have a pose of their own, by the piece's number.
        self._many_poses: dict[int, Doubles] = {}
        self._outlines: list[Floats] = []
        # Each box that clips, and how many pieces had been added when it came into force.
        self._clips: list[tuple[int, Row | None]] = [(0, None)]

    @property
    def size(self) -> Vec2:
        """The width and height of the picture, in this canvas's units."""
        return Vec2(self._view.width, self._view.height)

    @contextmanager
    def clip(self, low: VecLike, high: VecLike) -> Iterator[None]:
        """Inside `with canvas.clip(low, high):`, only what lies between the corners shows.

        Clips nest: what shows is inside all of them.
        """
        view, outer = self._view, self._clips[-1][1]
        corners = np.array([checks.pair(low, "low"), checks.pair(high, "high")]) - (view.x, view.y)
        start, end = corners.min(axis=0), corners.max(axis=0)
        if outer is not None:
            start, end = np.maximum(start, outer[:2]), np.minimum(end, outer[2:])
        self._clips.append((len(self._rows), (*start.tolist(), *end.tolist())))
        try:
            yield
        finally:
            self._clips.append((len(self._rows), outer))

    def line(
        self, a: VecLike, b: VecLike, color: Color = "white", *, width: float | None = None
    ) -> None:
        """A line with round ends."""
        self.lines([checks.pair(a, "a"), checks.pair(b, "b")], color, width=width)

    def lines(self, points: Any, color: Color = "white", *, width: float | None = None) -> None:
        """A line through (n, 2) points."""
        path = checks.array(points, "points", -1, 2)
        self.segments(path[:-1], path[1:], color, width=width)

    def segments(
        self, starts: Any, ends: Any, color: Color = "white", *, width: float | None = None
    ) -> None:
        """Many separate lines at once, from two (n, 2) arrays."""
        starts = checks.array(starts, "starts", -1, 2)
        steps = checks.array(ends, "ends", len(starts), 2) - starts
        radius = self._width(width) / 2
        row = Paint(rgba(color), flags=quads.STROKE).row(
            box_about((0, 0), radius, radius), 0, radius
        )
        rows = _copies(row, len(starts))
        rows[:, 2] += np.hypot(steps[:, 0], steps[:, 1])
        self._add_many(rows, starts, np.arctan2(steps[:, 1], steps[:, 0]))

    def circle(
        self,
        center: VecLike,
        radius: float,
        fill: Color | None = "white",
        *,
        outline: Color | None = None,
        width: float | None = None,
    ) -> None:
        """A disc, or a ring if `fill` is None."""
        radius = checks.non_negative(radius, "radius")
        row = self._paint(fill, outline, width).row(box_about((0, 0), radius, radius), 0, radius)
        self._add(quads.table([row]), checks.pair(center, "center"))

    def circles(self, centers: Any, radii: Any, fill: Color = "white") -> None:
        """Many discs at once, from (n, 2) centres and one radius or n of them."""
        centers = checks.array(centers, "centers", -1, 2)
        if isinstance(radii, Real):
            radii = np.full(len(centers), radii)
        radii = np.maximum(checks.array(radii, "radii", len(centers)), 0)
        rows = _copies(Paint(rgba(fill, "fill")).row((-1, -1, 1, 1)), len(centers))
        rows[:, quads.BOX] *= radii[:, None]
        rows[:, quads.RADIUS] = radii
        self._add_many(rows, centers)

    def rect(
        self,
        low: VecLike,
        high: VecLike,
        fill: Color | None = "white",
        *,
        radius: float = 0.0,
        outline: Color | None = None,
        width: float | None = None,
    ) -> None:
        """A rectangle between two corners, which `radius` rounds."""
        (left, bottom), (right, top) = checks.pair(low, "low"), checks.pair(high, "high")
        across, up = abs(right - left), abs(top - bottom)
        radius = min(checks.non_negative(radius, "radius"), across / 2, up / 2)
        if across and up:
            row = self._paint(fill, outline, width).row((0, 0, across, up), 0, radius)
            self._add(quads.table([row]), (min(left, right), min(bottom, top)))

    def polygon(
        self,
        points: Any,
        fill: Color | None = "white",
        *,
        outline: Color | None = None,
        width: float | None = None,
    ) -> None:
        """A polygon, which may be concave. Its cost is its area times its number of corners."""
        points = checks.array(points, "points", -1, 2)
        if len(points) < 3:
            raise InvalidValueError(f"A polygon needs at least 3 points, not {len(points)}.")
        corners = (points - points[0]).astype(np.float32)
        self._add(quads.table([polygon_row(corners, self._paint(fill, outline, width))]), points[0])
        self._outlines.append(corners)

    def shape(
        self,
        shape: Shape,
        pose: PoseLike = (0, 0, 0),
        fill: Color | None = "white",
        *,
        outline: Color | None = None,
        width: float | None = None,
    ) -> None:
        """Any collider shape at a pose `(x, y, angle)`."""
        if not isinstance(shape, Shape):
            raise InvalidTypeError(f"shape must be a shape such as ecsphys.Box, not {shape!r}.")
        x, y, angle = read_pose(pose, "pose")
        rows, corners = shape_rows(shape, self._paint(fill, outline, width), self._width(width))
        self._add(quads.table(rows), (x, y), angle)
        if corners is not None:
            self._outlines.append(corners)

    def image(
        self,
        name: str,
        center: VecLike,
        size: Iterable[float] | float,
        *,
        angle: float = 0.0,
        tint: Color = "white",
        opacity: float = 1.0,
    ) -> None:
        """An image. `size` is (width, height), or the height alone."""
        # The drawing may itself have just updated the image.
        self._atlas.catch_up()
        region = self._atlas.region(name)
        width, height = image_size(region, extent(size, "size"))
        color = faded(rgba(tint, "tint"), min(max(checks.number(opacity, "opacity"), 0), 1))
        box = box_about((0, 0), width / 2, height / 2)
        rows = quads.table([quads.quad(Family.IMAGE, box, color, region=region)])
        self._add(rows, checks.pair(center, "center"), checks.number(angle, "angle"))

    def text(
        self,
        text: object,
        position: VecLike,
        *,
        size: float | None = None,
        color: Color = "white",
        anchor: Anchor = "center",
        outline: Color | None = None,
        bold: bool = False,
        font: str | None = None,
        width: float | None = None,
        align: Alignment | None = None,
        reveal: float = 1.0,
    ) -> None:
        """Text, `size` to the em. `anchor` says which part of it is at `position`.

        Lines wrap at `width`, and `align` follows the anchor unless it is given. `reveal` is the
        share of the characters that show.
        """
        rows = self._typesetter.rows(
            str(text),
            self._text_size(size),
            rgba(color),
            None if outline is None else rgba(outline, "outline"),
            checks.choice(anchor, "anchor", ANCHORS),
            font,
            bold,
            None if width is None else checks.non_negative(width, "width"),
            None if align is None else checks.choice(align, "align", ALIGNMENTS),
            checks.number(reveal, "reveal"),
        )
        self._add(rows, checks.pair(position, "position"))
        self._texts.append(str(text))

    def text_width(
        self, text: str, *, size: float | None = None, bold: bool = False, font: str | None = None
    ) -> float:
        """How wide `text` would draw."""
        return self._typesetter.width(str(text), self._text_size(size), font, bold)

    def _add(self, rows: Floats, position: Iterable[float], angle: float = 0.0) -> None:
        self._rows.append(rows)
        self._poses.append((*position, angle))

    def _add_many(self, rows: Floats, positions: Doubles, angles: Any = 0.0) -> None:
        poses = np.empty((len(rows), 3))
        poses[:, :2], poses[:, 2] = positions, angles
        self._many_poses[len(self._rows)] = poses
        self._add(rows, (0.0, 0.0))

    def _width(self, width: float | None) -> float:
        return LINE * self._view.height if width is None else checks.non_negative(width, "width")

    def _text_size(self, size: float | None) -> float:
        return TEXT * self._view.height if size is None else checks.non_negative(size, "size")

    def _paint(self, fill: Color | None, outline: Color | None, width: float | None) -> Paint:
        inside = CLEAR if fill is None else rgba(fill, "fill")
        if outline is None:
            return Paint(inside)
        return Paint(inside, rgba(outline, "outline"), self._width(width))


def finish(canvas: Canvas, layer: float) -> tuple[list[DrawCall], list[str]]:
    """The draw calls of all that was drawn on a canvas, and the strings that they show."""
    if not canvas._rows:
        return [], []
    counts = list(map(len, canvas._rows))
    starts = [0, *accumulate(counts)]
    absolute = np.repeat(np.array(canvas._poses), counts, axis=0)
    for piece, many in canvas._many_poses.items():
        absolute[starts[piece] : starts[piece + 1]] = many
    rows, poses = np.concatenate(canvas._rows), canvas._view.relative(absolute)
    points = quads.gather_points(rows, canvas._outlines)
    calls = []
    for (first, clip), (last, _) in pairwise([*canvas._clips, (len(canvas._rows), None)]):
        part, places = rows[starts[first] : starts[last]], poses[starts[first] : starts[last]]
        calls += [
            DrawCall((layer, Rank.CANVAS), page, part[a:b], places[a:b], points, clip)
            for a, b, page in quads.spans(part)
        ]
    return calls, canvas._texts


def _copies(row: Row, count: int) -> Floats:
    rows = np.empty((count, quads.WIDTH), np.float32)
    rows[:] = row
    return rows
