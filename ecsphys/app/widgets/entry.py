"""Widgets that take the input for themselves for a while: text fields and key bindings."""

from __future__ import annotations

import string
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ecsphys import checks
from ecsphys.app.widgets.base import SMALL, Widget, handler
from ecsphys.app.widgets.brush import Box, Brush, Surface
from ecsphys.app.widgets.values import Link, Valued
from ecsphys.errors import InvalidTypeError
from ecsphys.gameplay.controls import Controls, captions, chosen, declared, device_of, overlaid
from ecsphys.gameplay.keys import control_of
from ecsphys.gameplay.players import Player
from ecsphys.geometry.vector import Vec2

if TYPE_CHECKING:
    from ecsphys.app.widgets.navigation import Navigator
    from ecsphys.render.text.layout import TextLayout

# What a gamepad's up and down turn through.
WHEEL = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-. "
# Seconds. A gamepad has no key to spare for giving up, so a binding stops waiting by itself.
PATIENCE = 5.0


class TextField(Valued[str]):
    """A line of text. Enter calls `on_submit(text)`, and Escape brings the old text back.

    It is edited once it is clicked or confirmed, or from the start with `editing`.
    """

    def __init__(
        self,
        label: str,
        value: str = "",
        *,
        max_length: int = 24,
        placeholder: str = "",
        editing: bool = False,
        link: Link | None = None,
        on_change: Callable[[str], Any] | None = None,
        on_submit: Callable[[str], Any] | None = None,
    ) -> None:
        super().__init__(label, value, link, on_change)
        self.on_submit = handler(on_submit, "on_submit", "text")
        self._most = checks.integer(max_length, "max_length", 1, 10_000)
        self._placeholder = str(placeholder)
        self._busy = checks.flag(editing, "editing")
        self._before, self._caret = self.value, len(self.value)

    def _checked(self, value: Any) -> str:
        if not isinstance(value, str):
            raise InvalidTypeError(f"{self.label} holds a string, not {value!r}.")
        return value

    def _press(self, on: Surface) -> None:
        self._busy, self._before, self._caret = True, self.value, len(self.value)

    def _click(self, on: Surface, box: Box) -> None:
        left = self._origin(on, box).x
        if not self._busy:
            self._press(on)
        if self._control(on, box).holds(on.mouse):
            self._caret = self._layout(on).index_at((on.mouse.x - left, 0))

    def _take(self, on: Surface, box: Box, keys: Navigator, others: list[Widget]) -> bool:
        self._caret = min(self._caret, len(self.value))
        room = max(self._most - len(self.value), 0)
        self._replace(self._caret, self._caret, on.input.text[:room])
        self._edit(on, keys)
        if keys.pressed("escape", "pad_b"):
            self._busy = False
            self._change(self._before)
        elif keys.pressed("enter", "pad_a", "pad_start"):
            self._busy = False
            if self.on_submit is not None:
                self.on_submit(self.value)
        elif keys.pressed("mouse_left") and box.holds(on.mouse):
            self._click(on, box)
        elif keys.pressed("mouse_left", "tab", "up", "down"):
            self._busy = False
            return False
        return True

    def _edit(self, on: Surface, keys: Navigator) -> None:
        # The caret moves by what a reader takes for one character, such as a letter and its accent.
        stops, caret = list(self._layout(on).stops), self._caret
        before = stops[max(bisect_left(stops, caret) - 1, 0)]
        after = stops[min(bisect_right(stops, caret), len(stops) - 1)]
        turn = keys.repeated("pad_up", "stick_up") - keys.repeated("pad_down", "stick_down")
        if keys.repeated("backspace", "pad_x"):
            self._replace(before, caret, "")
        elif keys.repeated("delete"):
            self._replace(caret, after, "")
        elif keys.repeated("left", "pad_left", "stick_left"):
            self._caret = before
        elif keys.repeated("right"):
            self._caret = after
        elif keys.pressed("home", "end"):
            self._caret = len(self.value) if keys.pressed("end") else 0
        elif keys.repeated("pad_right", "stick_right") or (turn and caret == 0):
            self._caret = after
            if caret == len(self.value) < self._most:
                self._replace(caret, caret, "a" if caret else "A")
        elif turn:
            letter = WHEEL.find(self.value[before:caret])
            self._replace(before, caret, WHEEL[(letter + turn) % len(WHEEL)])

    def _replace(self, start: int, stop: int, text: str) -> None:
        self._caret = start + len(text)
        self._change(self.value[:start] + text + self.value[stop:])
        # `on_change` may have put something else there.
        self._caret = min(self._caret, len(self.value))

    def _layout(self, on: Surface) -> TextLayout:
        return on.game.assets.measure(self.value, on.theme.text_size * SMALL)

    def _caret_x(self, on: Surface) -> float:
        return self._layout(on).caret(min(self._caret, len(self.value))).x

    def _origin(self, on: Surface, box: Box) -> Vec2:
        """Where the text starts. It slides left to keep the caret in sight."""
        inner = self._control(on, box).inset(12)
        hidden = max(self._caret_x(on) - inner.width, 0.0) if self._busy else 0.0
        return inner.at(0) - (hidden, 0)

    def _draw(self, brush: Brush, box: Box, focused: bool) -> None:
        theme, size = brush.theme, brush.theme.text_size * SMALL
        well = self._row(brush, box, focused).band(theme.row_height * 0.72)
        brush.well(well, theme.accent if self._busy else None)
        origin = self._origin(brush, box)
        ink = theme.text if self.value else brush.color(theme.dim_text, 0.45)
        with brush.clip(well.inset(6)):
            brush.text(self.value or self._placeholder, origin, size, ink, anchor="left")
        if self._busy and brush.game.time % 1 < 0.65:
            caret = Box(origin.x + self._caret_x(brush) - 1, well.top, 2, well.height)
            brush.rect(caret.band(size * 1.1), theme.accent, 1)


class KeyBinding(Widget):
    """Shows an action's keys. Once it is pressed, the next key or button is bound by `rebind`.

    If another row of the panel had that key, the two swap. Escape gives up, as do five seconds.
    """

    _focusable = True

    def __init__(self, label: str, action: str, *, player: Player | None = None) -> None:
        super().__init__(label)
        if player is not None and not isinstance(player, Player):
            raise InvalidTypeError(f"player is one of input.players, not {player!r}.")
        self._action, self._player = action, player
        self._waited = 0.0

    def _controls(self, on: Surface) -> Controls:
        return self._player or on.controls

    def _height(self, on: Surface, width: float) -> float:
        declared(self._controls(on), self._action)
        return super()._height(on, width)

    def _press(self, on: Surface) -> None:
        self._busy, self._waited = True, 0.0

    def _take(self, on: Surface, box: Box, keys: Navigator, others: list[Widget]) -> bool:
        key = on.input.pressed_key
        self._waited += on.game.dt
        self._busy = key is None and self._waited < PATIENCE
        if key is not None and key != "escape":
            self._bind(on, key, [each for each in others if isinstance(each, KeyBinding)])
        return True

    def _bind(self, on: Surface, key: str, rows: list[KeyBinding]) -> None:
        controls, device = self._controls(on), device_of(key)
        spare = tuple(
            old
            for old in controls.keys(self._action)
            if device_of(old) == device and control_of(old) != control_of(key)
        )
        for row in rows:
            theirs = row._controls(on)
            # Players share the keyboard, but each has a gamepad of their own.
            rivals = theirs is controls or device == "keyboard"
            had = theirs.keys(row._action)
            kept = tuple(each for each in had if control_of(each) != control_of(key))
            if rivals and kept != had and (theirs, row._action) != (controls, self._action):
                chosen(theirs)[row._action] = overlaid((), (*spare[:1], *kept))
        controls.rebind(self._action, key)

    def _draw(self, brush: Brush, box: Box, focused: bool) -> None:
        theme, size = brush.theme, brush.theme.text_size * 0.72
        control = self._row(brush, box, focused).band(theme.row_height * 0.68)
        if self._busy:
            brush.well(control, theme.accent)
            brush.line("Press a key…", control.inset(8), size, theme.accent, "center", bold=True)
            return
        typed, pad = control.split(control.width * 0.54)
        typed_names = captions(self._controls(brush), self._action, "keyboard")
        pad_names = captions(self._controls(brush), self._action, "gamepad")
        for cell, names, ink in (
            (typed, typed_names[:2], theme.text),
            (pad.split(8)[1], pad_names[:1], theme.dim_text),
        ):
            brush.well(cell)
            brush.line("  /  ".join(names) or "—", cell.inset(8), size, ink, "center", bold=True)
