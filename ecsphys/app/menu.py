"""A panel of buttons, for title, pause, win and lose screens."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ecsphys.components.color import Color, rgba, shaded
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.vector import Vec2, VecLike, vector

if TYPE_CHECKING:
    from ecsphys.app.game import Game
    from ecsphys.hooks.listeners import Subscription
    from ecsphys.render.canvas import Canvas

# Lengths for a picture 720 high.
_WIDTH, _PADDING, _TITLE, _LINE = 460, 34, 74, 30
_BUTTON, _GAP = Vec2(300, 52), 14


class Menu:
    """Made by `scene.menu`. The actions "up", "down" and "confirm" work it, as does the mouse."""

    def __init__(
        self,
        game: Game,
        title: str,
        buttons: Mapping[str, Callable[[], Any]],
        subtitle: str,
        position: VecLike | None,
        accent: Color,
    ) -> None:
        if not isinstance(buttons, Mapping) or not all(map(callable, buttons.values())):
            raise InvalidTypeError(
                f"buttons maps labels to functions, like {{'Quit': game.quit}}, not {buttons!r}."
            )
        if not buttons:
            raise InvalidValueError(f"Menu {title!r} needs at least one button.")
        self.title, self.subtitle = title, subtitle
        self.selected = 0
        """The index of the highlighted button."""
        self._buttons = dict(buttons)
        self._input = game.input
        self._mouse = game.input.mouse
        self._unit = min(game.size.y / 720, game.size.x / 540)
        self._centre = game.size / 2 if position is None else vector(position, "position")
        self._accent = rgba(accent, "accent")
        self._listeners: tuple[Subscription, ...] = ()

    def close(self) -> None:
        """Take it off the screen."""
        for listener in self._listeners:
            listener.cancel()

    def _tick(self) -> None:
        keys, count = self._input, len(self._buttons)
        self.selected = (self.selected + keys.pressed("down") - keys.pressed("up")) % count
        pointed = next((index for index in range(count) if self._covers(index, keys.mouse)), None)
        clicked = pointed is not None and keys.pressed("mouse_left")
        if pointed is not None and (clicked or keys.mouse != self._mouse):
            self.selected = pointed
        self._mouse = keys.mouse
        if clicked or keys.pressed("confirm"):
            list(self._buttons.values())[self.selected]()

    @property
    def _header(self) -> float:
        lines = len(self.subtitle.splitlines())
        return _PADDING + _TITLE * bool(self.title) + _LINE * lines + 14 * bool(lines)

    @property
    def _height(self) -> float:
        return self._header + len(self._buttons) * (_BUTTON.y + _GAP) - _GAP + _PADDING

    def _at(self, across: float, below_top: float) -> Vec2:
        return self._centre + Vec2(across, self._height / 2 - below_top) * self._unit

    def _button(self, index: int) -> tuple[Vec2, Vec2]:
        top = self._header + index * (_BUTTON.y + _GAP)
        return self._at(-_BUTTON.x / 2, top + _BUTTON.y), self._at(_BUTTON.x / 2, top)

    def _covers(self, index: int, point: Vec2) -> bool:
        low, high = self._button(index)
        return low.x <= point.x <= high.x and low.y <= point.y <= high.y

    def _draw(self, canvas: Canvas) -> None:
        unit = self._unit
        widest = max(
            canvas.text_width(self.title, size=54, bold=True),
            canvas.text_width(self.subtitle, size=23),
        )
        half = max(_WIDTH if widest else _BUTTON.x, widest) / 2 + _PADDING
        low, high = self._at(-half, self._height), self._at(half, 0)
        drop = Vec2(0, 8 * unit)
        canvas.rect(low - drop, high - drop, "#00000038", radius=26 * unit)
        canvas.rect(low, high, "#1b2138f0", radius=26 * unit, outline="#ffffff30", width=2 * unit)
        for index in range(len(self._buttons)):
            low, high = self._button(index)
            face = self._accent if index == self.selected else rgba("#3a4568")
            canvas.rect(low - drop / 2, high - drop / 2, shaded(face, 0.62), radius=14 * unit)
            canvas.rect(low, high, face, radius=14 * unit)
        if self.title:
            canvas.text(self.title, self._at(0, _PADDING + 28), size=54 * unit, bold=True)
        if self.subtitle:
            place = self._at(0, _PADDING + _TITLE * bool(self.title))
            canvas.text(self.subtitle, place, size=23 * unit, color="#c9d3f2", anchor="top")
        for index, label in enumerate(self._buttons):
            low, high = self._button(index)
            color = "#241a08" if index == self.selected else "white"
            canvas.text(label, low.lerp(high, 0.5), size=26 * unit, color=color, bold=True)
