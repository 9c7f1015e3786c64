"""What the testbed shows around a scene: its panel of controls, and the list of scenes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby

from ecsphys import ui
from ecsphys.app.scene import Scene, every_tick
from ecsphys.geometry.vector import Vec2
from ecsphys.render.canvas import Canvas

PANEL_WIDTH = 270
SCENE_TOP = 640

# Flat and dense. The paper is drawn here, so the panels have none of their own.
THEME = ui.Theme(
    panel="#00000000",
    border="#00000000",
    face="#00000000",
    dim_text="#b8c4ea",
    text_size=16.5,
    row_height=24,
    gap=0,
    padding=8,
    radius=6,
    shadow=0,
)


class Panel:
    """A column of buttons, each of which answers to its key and to a click."""

    def __init__(
        self,
        scene: Scene,
        title: str,
        caption: str,
        groups: list[list[ui.Button]],
        status: Callable[[], str],
    ) -> None:
        self.input, self.title, self.caption, self.status = scene.input, title, caption, status
        self.groups = [*groups, [ui.Button("hide this panel", self._toggle, key="h")]]
        scene.hud(self._draw)
        every_tick(scene, self._answer_while_hidden)
        # A scene may add overlays, each with a button.
        rows, room = sum(map(len, self.groups)), scene.game.size.y - 12 * len(self.groups) - 30
        self.buttons = ui.Panel(
            scene,
            ui.Column(*(ui.Column(*group) for group in self.groups), gap=10),
            position=(0, scene.game.size.y - 4),
            anchor="top left",
            width=PANEL_WIDTH,
            modal=False,
            theme=replace(THEME, row_height=min(THEME.row_height, room / rows)),
        )

    def covers(self, point: Vec2) -> bool:
        return self.buttons.visible and point.x < PANEL_WIDTH

    def _toggle(self) -> None:
        self.buttons.visible = not self.buttons.visible

    def _answer_while_hidden(self) -> None:
        for group in () if self.buttons.visible else self.groups:
            for button in group:
                if button.key is not None and self.input.pressed(button.key):
                    button.on_press()

    def _draw(self, canvas: Canvas) -> None:
        if not self.buttons.visible:
            return
        (width, height), left, dim = canvas.size, PANEL_WIDTH + 20, THEME.dim_text
        canvas.rect((0, 0), (PANEL_WIDTH, height), "#0b0f1ee8")
        canvas.rect((PANEL_WIDTH, SCENE_TOP), (width, height), "#0b0f1eb0")
        canvas.text(self.title, (left, height - 26), size=26, anchor="left", bold=True)
        canvas.text(self.caption, (left, height - 58), size=18, color=dim, anchor="left")
        canvas.text(self.status(), (width - 20, height - 26), size=16, color=dim, anchor="right")
        hint = "Left button drags, right pans, wheel zooms"
        canvas.text(hint, (width - 20, 14), size=13, color=dim, anchor="right")


def choose_scene(
    scene: Scene, groups: dict[str, str], current: str, chosen: Callable[[str], None]
) -> None:
    """Every scene in columns, for the mouse or the arrows. `groups` gives each name's heading."""
    scene.background = "#0b0f1ef4"
    buttons = {name: ui.Button(name, partial(chosen, name), detail="") for name in groups}
    lines: list[ui.Widget] = []
    for heading, members in groupby(groups, groups.get):
        lines.append(ui.Label(str(heading), color=THEME.accent, align="left", bold=True))
        lines += [buttons[name] for name in members]
    rows = int((scene.game.size.y - 120) // THEME.row_height)
    panel = ui.Panel(
        scene,
        ui.Row(*(ui.Column(*lines[i : i + rows]) for i in range(0, len(lines), rows)), gap=20),
        title="Choose a scene",
        anchor="top",
        width=scene.game.size.x,
        on_back=scene.game.pop,
        theme=replace(THEME, text_size=19, padding=24),
    )
    panel.focus = buttons[current]
    scene.on_press("tab")(scene.game.pop)
