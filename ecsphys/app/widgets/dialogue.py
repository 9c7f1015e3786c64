"""The box that shows a `Dialogue`. All that it knows is in the dialogue, which is what is saved."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ecsphys.app.widgets.base import Button
from ecsphys.app.widgets.brush import Box, Brush, Surface
from ecsphys.app.widgets.panel import MARGIN, Panel
from ecsphys.gameplay.dialogue import Dialogue, Reading, reading
from ecsphys.geometry.vector import Vec2, VecLike, vector

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene

LINES = 3
WIDEST = 980


class DialogueBox(Panel):
    """The text lies along the bottom, and the choices are a panel above it."""

    def __init__(self, scene: Scene, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        buttons = [Button(each, partial(self._finish, each)) for each in dialogue.choices]
        super().__init__(scene, *buttons)
        self._keys.repeats = False  # A snapshot does not know how long a key has been down.
        if dialogue.portrait is not None:
            scene.game.assets.image(dialogue.portrait)
        if buttons:
            self.focus = buttons[self._read.selected % len(buttons)]

    @property
    def _read(self) -> Reading:
        return reading(self.dialogue)

    @property
    def _audible(self) -> tuple[str, ...]:
        return ("pause",)

    @property
    def _unread(self) -> bool:
        return not self._offering(self._surface())

    def _box(self, on: Surface) -> Box:
        width = min(WIDEST, on.screen.width - 2 * MARGIN)
        height = on.theme.text_size * (1.3 * LINES - 0.6) + 2.2 * on.theme.padding
        return Box(
            on.screen.at().x - width / 2, on.screen.bottom - 1.5 * MARGIN - height, width, height
        )

    def _text_box(self, on: Surface) -> Box:
        box = self._box(on)
        if self.dialogue.portrait is not None:
            box = box.split(box.height - on.theme.padding / 2)[1]
        return box.inset(on.theme.padding, 1.2 * on.theme.padding)

    def _pages(self, on: Surface) -> list[str]:
        text, width = self.dialogue.text, max(self._text_box(on).width, 1.0)
        lines = on.game.assets.measure(text, on.theme.text_size, width=width).lines
        if len(lines) <= LINES:
            return [text]
        return ["\n".join(lines[first : first + LINES]) for first in range(0, len(lines), LINES)]

    def _page(self, on: Surface) -> tuple[str, bool]:
        """The present page, and whether it is the last."""
        pages = self._pages(on)
        return pages[min(self._read.page, len(pages) - 1)], self._read.page >= len(pages) - 1

    def _offering(self, on: Surface) -> bool:
        page, last = self._page(on)
        return bool(self.children) and last and self._read.shown >= len(page)

    def _widths(self, on: Surface) -> tuple[float, float]:
        widths = [on.width_of(each, on.theme.text_size, True) for each in self.dialogue.choices]
        inner = min(max([200, *widths]) + on.theme.row_height, self._box(on).width - 2 * MARGIN)
        return inner + 2 * on.theme.padding, inner

    def _room(self, on: Surface, height: float) -> float:
        return min(height, self._box(on).top - 2 * MARGIN)

    def _place(self, on: Surface, width: float, height: float) -> Box:
        box = self._box(on)
        return Box(box.right - width, box.top - MARGIN - height, width, height)

    def covers(self, point: VecLike) -> bool:
        on = self._surface()
        return self._box(on).holds(on.from_hud(vector(point, "point"))) or (
            self._offering(on) and super().covers(point)
        )

    def _finish(self, choice: str | None) -> None:
        self._read.answer, self._read.answered = choice, True

    def _work(self, on: Surface) -> None:
        dialogue, keys = self.dialogue, on.input
        if self._read.answered:
            return
        page, last = self._page(on)
        if self._offering(on):
            # Whether the pointer has moved must come from this tick alone.
            moved = any(control == "mouse" for control, _, _ in keys.changes)
            self._mouse = keys.mouse + Vec2(1, 0) if moved else keys.mouse
            super()._work(on)
            self._read.selected = self.children.index(self._focus or self.children[0])
        elif not (self._keys.confirmed() or self._pointer.pressed("mouse_left")):
            self._read.shown = min(self._read.shown + dialogue.speed * on.game.dt, len(page))
        elif self._read.shown < len(page):
            self._read.shown = len(page)
        else:
            on.sound(on.theme.press_sound)
            if last:
                self._finish(None)
            else:
                self._read.page, self._read.shown = self._read.page + 1, 0.0

    def _paint(self, brush: Brush) -> None:
        boxes = [each for each in self._scene._panels.open if isinstance(each, DialogueBox)]
        if boxes[-1] is not self:
            return
        dialogue, theme, box = self.dialogue, brush.theme, self._box(brush)
        page, inner = self._page(brush)[0], self._text_box(brush)
        brush.plate(box)
        if dialogue.portrait is not None:
            frame = box.split(box.height)[0].inset(theme.padding / 2, theme.padding / 2)
            brush.well(frame)
            brush.image(dialogue.portrait, frame.inset(6, 6))
        if dialogue.speaker:
            size = theme.text_size * 0.85
            width = min(brush.width_of(dialogue.speaker, size, True) + 1.4 * size, inner.width)
            tab = Box(inner.left - 0.2 * size, box.top - 0.85 * size, width, 1.7 * size)
            brush.raised(tab, theme.accent)
            brush.line(dialogue.speaker, tab.inset(8), size, theme.accent_text, "center", True)
        share = self._read.shown / max(len(page), 1)
        # The lines are already broken to fit, and a little slack keeps them so at any scale.
        options = {"anchor": "top left", "width": inner.width + 1e-3, "reveal": share}
        brush.text(page, inner.at(0, 0), theme.text_size, theme.text, **options)
        if self._offering(brush):
            super()._paint(brush)
        elif self._read.shown >= len(page):
            bob = 10 * abs(brush.game.time * 1.5 % 1 - 0.5)
            brush.arrow(box.at(1, 1) - (theme.padding, 22 + bob), 0, 8, theme.accent)
