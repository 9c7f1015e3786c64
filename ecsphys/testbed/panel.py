"""What the testbed shows around a scene: its panel of controls, and the list of scenes."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from ecsphys.app.scene import Scene, every_tick
from ecsphys.geometry.vector import Vec2
from ecsphys.render.canvas import Canvas

PANEL_WIDTH = 270
SCENE_TOP = 640
ROW, GAP = 25, 14
PAPER, HOVER, DIM, ACCENT = "#0b0f1ee8", "#ffffff20", "#b8c4ea", "#ffb63d"
_KEY_CAPS = {"bracketleft": "[", "bracketright": "]", "period": ".", "comma": ","}


class Button(NamedTuple):
    key: str
    label: str
    press: Callable[[], object]
    value: Callable[[], str] = str


class Panel:
    """A column of buttons, each of which answers to its key and to a click."""

    def __init__(
        self,
        scene: Scene,
        title: str,
        caption: str,
        groups: list[list[Button]],
        status: Callable[[], str],
    ) -> None:
        self.input, self.title, self.caption, self.status = scene.input, title, caption, status
        self.visible = True
        self.rows: list[tuple[float, Button]] = []
        y = scene.game.size.y - 28
        for group in [*groups, [Button("h", "hide this panel", self._toggle)]]:
            for button in group:
                self.rows.append((y, button))
                y -= ROW
            y -= GAP
        every_tick(scene, self._tick)
        scene.hud(self._draw)

    def covers(self, point: Vec2) -> bool:
        return self.visible and point.x < PANEL_WIDTH

    def _toggle(self) -> None:
        self.visible = not self.visible

    def _hovered(self, y: float) -> bool:
        return self.covers(self.input.mouse) and 0 <= self.input.mouse.y - y + ROW / 2 < ROW

    def _tick(self) -> None:
        clicked = self.input.pressed("mouse_left")
        for y, button in self.rows:
            if self.input.pressed(button.key) or (clicked and self._hovered(y)):
                button.press()

    def _draw(self, canvas: Canvas) -> None:
        if not self.visible:
            return
        width, height = canvas.size
        canvas.rect((0, 0), (PANEL_WIDTH, height), PAPER)
        canvas.rect((PANEL_WIDTH, SCENE_TOP), (width, height), "#0b0f1eb0")
        left = PANEL_WIDTH + 20
        canvas.text(self.title, (left, height - 26), size=26, anchor="left", bold=True)
        canvas.text(self.caption, (left, height - 58), size=18, color=DIM, anchor="left")
        canvas.text(self.status(), (width - 20, height - 26), size=16, color=DIM, anchor="right")
        for y, button in self.rows:
            if self._hovered(y):
                canvas.rect((6, y - ROW / 2), (PANEL_WIDTH - 6, y + ROW / 2), HOVER, radius=6)
            cap = _KEY_CAPS.get(button.key, button.key.capitalize())
            canvas.text(cap, (32, y), size=15, color=ACCENT, bold=True)
            canvas.text(button.label, (62, y), size=15, color=DIM, anchor="left")
            if value := button.value():
                size = 15 if len(value) < 14 else 13
                canvas.text(value, (PANEL_WIDTH - 14, y), size=size, anchor="right")
        hint = "Left button drags, right pans, wheel zooms"
        canvas.text(hint, (PANEL_WIDTH / 2, 20), size=12, color=DIM)


def choose_scene(
    scene: Scene, groups: dict[str, str], current: str, chosen: Callable[[str], None]
) -> None:
    """Every scene in columns, for the mouse or the arrows. `groups` gives each name's heading."""
    keys, (width, height) = scene.input, scene.game.size
    scene.background = "#0b0f1ef4"
    lines: list[tuple[str, bool]] = []
    for heading, members in groupby(groups, groups.get):
        lines += [(str(heading), False), *((name, True) for name in members)]
    rows = int(height - 100) // ROW
    step = (width - 80) / -(-len(lines) // rows)
    places = [
        Vec2(40 + step * (i // rows), height - 84 - ROW * (i % rows)) for i in range(len(lines))
    ]
    selected, pointer = lines.index((current, True)), keys.mouse

    def tick() -> None:
        nonlocal selected, pointer
        for key, by in (("up", -1), ("down", 1), ("left", -rows), ("right", rows)):
            if keys.pressed(key):
                selected = (selected + by) % len(lines)
                while not lines[selected][1]:
                    selected = (selected + (-1 if by == -1 else 1)) % len(lines)
        clicked = False
        for index, place in enumerate(places):
            x, y = keys.mouse - place
            if lines[index][1] and 0 <= x < step and abs(y) < ROW / 2:
                clicked = keys.pressed("mouse_left")
                selected = index if clicked or keys.mouse != pointer else selected
        pointer = keys.mouse
        if clicked or keys.pressed("enter"):
            chosen(lines[selected][0])
        elif keys.pressed("tab") or keys.pressed("escape"):
            scene.game.pop()

    every_tick(scene, tick)

    @scene.hud
    def draw(canvas: Canvas) -> None:
        canvas.text("Choose a scene", (52, height - 38), size=28, anchor="left", bold=True)
        x, y = places[selected]
        canvas.rect((x, y - ROW / 2), (x + step - 20, y + ROW / 2), HOVER, radius=6)
        for (text, is_scene), (x, y) in zip(lines, places, strict=True):
            color, indent = ("white", 26) if is_scene else (ACCENT, 12)
            canvas.text(
                text, (x + indent, y), size=17, color=color, anchor="left", bold=not is_scene
            )
