"""Widgets that place others. Widths are handed down, and heights come back up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecsphys import checks
from ecsphys.app.widgets.base import Widget
from ecsphys.app.widgets.brush import Box, Brush, Surface
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.vector import Vec2

# The room beside a list for its scroll bar.
GUTTER = 18.0


class Container(Widget):
    def __init__(self, children: Sequence[Widget], gap: float | None) -> None:
        super().__init__()
        self.children = list(children)
        """What it holds. The list may be changed at any time."""
        self._gap = None if gap is None else checks.non_negative(gap, "gap")
        self._shown()

    def _shown(self) -> list[Widget]:
        for child in self.children:
            if not isinstance(child, Widget):
                raise InvalidTypeError(
                    f"Expected a widget such as ui.Label(...), not {child!r}; spread a list with *."
                )
        return [child for child in self.children if child.visible]

    def _shares(self, count: int) -> Sequence[float]:
        """The widths of the columns, in proportion."""
        return (1.0,)

    def _arrange(self, on: Surface, width: float) -> list[tuple[Widget, Box]]:
        """Each child's box, from the top left. They fill the columns in reading order."""
        if (known := on.arranged.get((self, width))) is not None:
            return known
        children, gap = self._shown(), on.theme.gap if self._gap is None else self._gap
        shares = self._shares(len(children))
        unit = max(width - gap * (len(shares) - 1), 1.0) / sum(shares)
        placed, top = [], 0.0
        for first in range(0, len(children), len(shares)):
            row = list(zip(children[first : first + len(shares)], shares, strict=False))
            heights = [child._height(on, share * unit) for child, share in row]
            left, tallest = 0.0, max(heights)
            for (child, share), height in zip(row, heights, strict=True):
                drop = 0.0 if isinstance(child, Container) else (tallest - height) / 2
                placed.append((child, Box(left, top + drop, share * unit, height)))
                left += share * unit + gap
            top += tallest + gap
        on.arranged[self, width] = placed
        return placed

    def _height(self, on: Surface, width: float) -> float:
        return _bottom(self._arrange(on, width))


class Column(Container):
    """Widgets one above another."""

    def __init__(self, *children: Widget, gap: float | None = None) -> None:
        super().__init__(children, gap)


class Row(Container):
    """Widgets side by side. They are equally wide, or in the proportions of `shares`."""

    def __init__(
        self, *children: Widget, shares: Sequence[float] | None = None, gap: float | None = None
    ) -> None:
        super().__init__(children, gap)
        self._weights = [checks.positive(share, "A share") for share in shares or ()]
        if shares is not None and len(shares) != len(children):
            raise InvalidValueError(f"A Row of {len(children)} needs as many shares, not {shares}.")

    def _shares(self, count: int) -> Sequence[float]:
        weights = [*self._weights, *[1.0] * len(self.children)]
        pairs = zip(self.children, weights, strict=False)
        return [weight for child, weight in pairs if child.visible] or [1.0]


class Grid(Container):
    """Widgets in equal columns, in reading order."""

    def __init__(self, *children: Widget, columns: int, gap: float | None = None) -> None:
        super().__init__(children, gap)
        self._columns = checks.integer(columns, "columns", 1, 1000)

    def _shares(self, count: int) -> Sequence[float]:
        return [1.0] * self._columns


class Scroll(Container):
    """A column that is at most `height` high. The wheel, its bar and the focus all scroll it."""

    _gutter = GUTTER

    def __init__(self, *children: Widget, height: float, gap: float | None = None) -> None:
        super().__init__(children, gap)
        self._most = checks.positive(height, "height")
        self._offset = 0.0

    def _arrange(self, on: Surface, width: float) -> list[tuple[Widget, Box]]:
        return super()._arrange(on, max(width - self._gutter, 1.0))

    def _height(self, on: Surface, width: float) -> float:
        return min(super()._height(on, width), self._most)


class Spot(NamedTuple):
    """A widget where it lies now."""

    widget: Widget
    box: Box
    enabled: bool
    windows: tuple[Window, ...]
    """The scrolling lists that it is inside, from the outermost."""

    def shows(self, point: Vec2) -> bool:
        return self.box.holds(point) and all(each.view.holds(point) for each in self.windows)

    @property
    def in_sight(self) -> bool:
        return all(
            self.box.bottom > each.view.top and self.box.top < each.view.bottom
            for each in self.windows
        )


class Window(NamedTuple):
    """A `Scroll` that holds more than it shows."""

    scroll: Scroll
    view: Box
    excess: float
    offset: float

    @property
    def bar(self) -> Box:
        view = self.view
        return Box(view.right - self.scroll._gutter + 2, view.top, GUTTER - 2, view.height)

    @property
    def thumb_height(self) -> float:
        return self.view.height * max(self.view.height / (self.view.height + self.excess), 0.1)

    def move_to(self, offset: float) -> bool:
        """Returns whether that moved it."""
        self.scroll._offset = min(max(offset, 0.0), self.excess)
        return self.scroll._offset != self.offset

    def drag_to(self, y: float) -> None:
        travel = max(self.view.height - self.thumb_height, 1e-9)
        self.move_to((y - self.view.top - self.thumb_height / 2) / travel * self.excess)

    def offset_showing(self, box: Box, margin: float) -> float:
        """The nearest offset that shows a box, and a margin beyond it where there is room."""
        margin = min(margin, max(self.view.height - box.height, 0.0) / 2)
        over, under = self.view.top - box.top + margin, box.bottom + margin - self.view.bottom
        return self.offset + (-over if over > 0 else max(under, 0.0))

    def draw_bar(self, brush: Brush, focused: bool) -> None:
        track, theme = self.bar.inset(5).moved(4, 0), brush.theme
        top = track.top + (track.height - self.thumb_height) * self.offset / self.excess
        brush.rect(track, brush.hollow, theme.radius)
        ink = theme.accent if focused else brush.color(theme.dim_text, 0.6)
        brush.rect(track._replace(top=top, height=self.thumb_height), ink, theme.radius)


class Layout:
    """Where everything inside a widget lies now."""

    def __init__(self, on: Surface, root: Widget, box: Box) -> None:
        self.windows: dict[Widget, Window] = {}
        self.spots = {spot.widget: spot for spot in self._place(on, Spot(root, box, True, ()))}

    def focusable(self) -> list[Spot]:
        """In reading order. A list with nothing else to focus takes the focus, to be scrolled."""
        usable = [spot for spot in self.spots.values() if spot.enabled]
        worked = {window.scroll for s in usable if s.widget._focusable for window in s.windows}
        lists = self.windows.keys() - worked
        return [spot for spot in usable if spot.widget._focusable or spot.widget in lists]

    def _place(self, on: Surface, spot: Spot) -> Iterator[Spot]:
        yield spot
        widget, box, enabled, windows = spot
        if not isinstance(widget, Container):
            return
        placed, offset = widget._arrange(on, box.width), 0.0
        if isinstance(widget, Scroll) and (excess := _bottom(placed) - box.height) > 1e-6:
            excess += on.theme.shadow
            offset = min(widget._offset, excess)
            self.windows[widget] = Window(widget, box, excess, offset)
            windows = (*windows, self.windows[widget])
        for child, place in placed:
            place = place.moved(box.left, box.top - offset)
            yield from self._place(on, Spot(child, place, enabled and child.enabled, windows))


def _bottom(placed: list[tuple[Widget, Box]]) -> float:
    return max([box.bottom for _, box in placed], default=0.0)
