"""What every widget is, and the two plainest: labels and buttons."""

from __future__ import annotations

from collections.abc import Callable
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, Any, TypeVar

from ecsphys import checks
from ecsphys.app.widgets.brush import SHARES, Align, Box, Brush, Surface
from ecsphys.components.color import Color, rgba
from ecsphys.errors import InvalidTypeError
from ecsphys.gameplay.controls import sense
from ecsphys.hooks.listeners import check_handler
from ecsphys.misspelling import SpellChecked

if TYPE_CHECKING:
    from ecsphys.app.widgets.navigation import Navigator

F = TypeVar("F", bound=Callable[..., Any] | None)

Live = str | Callable[[], object]
"""Text, or a function that gives it afresh each time."""

# The size of the text in rows and labels, as a share of a button's.
SMALL = 0.88


class Widget(SpellChecked):
    """The base of all widgets. It is not for subclassing."""

    _focusable = False
    _sideways = False  # whether left and right work it, and so do not leave it
    _busy = False  # whether it has the input to itself

    def __init__(self, label: str = "") -> None:
        if not isinstance(label, str):
            raise InvalidTypeError(f"A {type(self).__name__}'s label is a string, not {label!r}.")
        self.label = label
        """What it says, and what `Playtest.use` finds it by."""
        self.visible = True
        """If not, it takes no room."""
        self.enabled = True
        """If not, it is dimmed and cannot be worked, nor can anything inside it."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label!r}>"

    def _height(self, on: Surface, width: float) -> float:
        return on.theme.row_height

    def _draw(self, brush: Brush, box: Box, focused: bool) -> None:
        """Draw it, without what it holds."""

    def _press(self, on: Surface) -> None:
        """It was confirmed."""

    def _click(self, on: Surface, box: Box) -> None:
        self._press(on)

    def _drag(self, on: Surface, box: Box) -> None:
        """The button is still down after a click on it."""

    def _step(self, on: Surface, by: int) -> None:
        """Left or right was pressed."""

    def _take(self, on: Surface, box: Box, keys: Navigator, others: list[Widget]) -> bool:
        """Use a tick's input while busy. Returns False to leave it to the panel after all."""
        return False

    def _row(self, brush: Brush, box: Box, focused: bool) -> Box:
        """Draw a row's background and label. Returns `_control`."""
        theme = brush.theme
        face = brush.color(theme.face, 1.0 if focused else 0.5)
        brush.rect(box, face, theme.radius, theme.accent if focused else None)
        control, inner = self._control(brush, box), margined(brush, box)
        room = inner._replace(width=control.left - inner.left - 8)
        brush.line(self.label, room, theme.text_size * SMALL, theme.text, "left")
        return control

    def _control(self, on: Surface, box: Box) -> Box:
        """The part of a row that is not its label."""
        inner = margined(on, box)
        return inner.split(inner.width * 0.42)[1] if self.label else inner


class Label(Widget):
    """Text that wraps. Give a function for text that changes."""

    def __init__(
        self,
        text: Live,
        *,
        size: float | None = None,
        color: Color | None = None,
        align: Align = "center",
        bold: bool = False,
    ) -> None:
        super().__init__()
        self.text = text
        """A string, or a function that gives one."""
        self._size = None if size is None else checks.positive(size, "size")
        self._color = None if color is None else rgba(color)
        checks.choice(align, "align", SHARES)
        self._align, self._bold = align, checks.flag(bold, "bold")

    def _height(self, on: Surface, width: float) -> float:
        size = self._size or on.theme.text_size * SMALL
        text = on.game.assets.measure(read(self.text), size, width=width, bold=self._bold)
        return text.height + 0.6 * size

    def _draw(self, brush: Brush, box: Box, focused: bool) -> None:
        size = self._size or brush.theme.text_size * SMALL
        color = self._color or (brush.theme.text if self._bold else brush.theme.dim_text)
        options = {"width": box.width, "align": self._align, "bold": self._bold}
        brush.text(read(self.text), box.at(), size, color, **options)


class Button(Widget):
    """Calls `on_press()` when it is clicked or confirmed, or when its shortcut `key` is pressed.

    `detail` is shown at its right. An `image` is shown above the label, on a taller button.
    """

    _focusable = True

    def __init__(
        self,
        label: str,
        on_press: Callable[[], Any],
        *,
        key: str | None = None,
        detail: Live | None = None,
        image: str | None = None,
    ) -> None:
        super().__init__(label)
        if on_press is None:
            raise InvalidTypeError(f"Button {label!r} needs a function to call, not None.")
        self.on_press = handler(on_press, "on_press")
        self.key, self.detail, self.image = key, detail, image

    def _height(self, on: Surface, width: float) -> float:
        if self.key is not None:
            on.controls.keys(self.key)
        return on.theme.row_height * (1.0 if self.image is None else 2.25)

    def _press(self, on: Surface) -> None:
        self.on_press()

    def _shortcut_pressed(self, on: Surface) -> bool:
        return self.key is not None and sense(on.controls, on.controls.keys(self.key), self.key)[0]

    def _draw(self, brush: Brush, box: Box, focused: bool) -> None:
        theme, inner = brush.theme, margined(brush, box)
        brush.raised(box, theme.accent if focused else theme.face)
        color = theme.accent_text if focused else theme.text
        size = theme.text_size
        if self.image is not None:
            caption = theme.row_height * 0.7
            picture = box._replace(height=box.height - caption).inset(10, 5).moved(0, 5)
            brush.image(self.image, picture)
            inner = Box(box.left + 8, box.bottom - caption, box.width - 16, caption)
            size *= 0.75
        # On a narrow button, the label matters more than the reminder of its shortcut.
        keyed = self.key is not None and inner.width >= SMALL * (
            3.6 * size + 0.75 * brush.width_of(self.label, size)
        )
        if not keyed and self.detail is None:
            brush.line(self.label, inner, size, color, "center", bold=True)
            return
        size *= SMALL
        if keyed and self.key is not None:
            cap, inner = inner.split(3.1 * size)
            ink = color if focused else theme.accent
            brush.line(brush.controls.caption(self.key), cap, size, ink, "center", bold=True)
            inner = inner.split(0.5 * size)[1]
        if detail := "" if self.detail is None else read(self.detail):
            needed = brush.width_of(self.label, size) + size / 2
            inner, rest = inner.split(min(needed, inner.width * 0.65))
            brush.line(detail, rest, size, color, "right")
        brush.line(self.label, inner, size, color if focused else theme.dim_text, "left")


def margined(on: Surface, box: Box) -> Box:
    return box.inset(min(on.theme.row_height / 3, box.width / 8))


def read(text: Live) -> str:
    return str(text() if callable(text) else text)


def handler(function: F, name: str, *arguments: str) -> F:
    """Check a callback now, and not when a player first reaches it."""
    if function is not None:
        if not callable(function) or iscoroutinefunction(function):
            raise InvalidTypeError(
                f"{name} must be a plain function, not {function!r}; to run a script, give "
                "`lambda: scene.start(...)`."
            )
        check_handler(function, *arguments)
    return function
