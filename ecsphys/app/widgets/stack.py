"""Which of a scene's panels has the input."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ecsphys.gameplay.input import Input, deafen

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene
    from ecsphys.app.widgets.panel import Panel
    from ecsphys.gameplay.dialogue import Dialogue
    from ecsphys.geometry.vector import Vec2


class Panels:
    """A scene's open panels, from the oldest. The newest modal one blocks the older modal ones."""

    def __init__(self) -> None:
        self.open: list[Panel] = []
        self._live: list[Panel] = []
        self._pointed: Panel | None = None

    def add(self, panel: Panel) -> None:
        self.open.append(panel)

    def remove(self, panel: Panel) -> None:
        self.open = [each for each in self.open if each is not panel]

    def unblocked(self) -> list[Panel]:
        """Those that the next tick's input would reach, from the newest."""
        shown = [panel for panel in reversed(self.open) if panel.visible]
        return [
            panel
            for index, panel in enumerate(shown)
            if not any(_blocks(newer, panel) for newer in shown[:index])
        ]

    def begin_tick(self, keys: Input) -> None:
        """Settled before anything runs, so a press that closes one panel reaches no other."""
        self._live = self.unblocked() if self.open else []
        for panel in reversed(self._live):
            if panel._audible is not None:
                deafen(keys, panel._audible)
        self._pointed = self._top_at(keys.mouse)

    def is_live(self, panel: Panel) -> bool:
        return panel in self._live

    def has_mouse(self, panel: Panel) -> bool:
        """Whether no newer panel lies between it and the pointer."""
        return self._pointed in (None, panel)

    def reaches(self, panel: Panel, point: Vec2) -> bool:
        """Whether the pointer would reach a panel at this point."""
        return self._top_at(point) in (None, panel)

    def _top_at(self, point: Vec2) -> Panel | None:
        if len(self.open) < 2 or not any(panel._exclusive for panel in self.open):
            return None
        return next((panel for panel in reversed(self.open) if panel.covers(point)), None)

    def show_dialogue(self, scene: Scene, dialogue: Dialogue) -> None:
        from ecsphys.app.widgets.dialogue import DialogueBox

        self.hide_dialogue(dialogue)
        DialogueBox(scene, dialogue)

    def hide_dialogue(self, dialogue: Dialogue) -> None:
        for panel in self.open:
            if getattr(panel, "dialogue", None) is dialogue:
                panel.close()


def _blocks(newer: Panel, older: Panel) -> bool:
    if newer._audible == ():
        return True  # What is being typed is no shortcut.
    # Menus of `scene.menu` all answer together, and so do different players' panels.
    rivals = None in (newer._player, older._player) or newer._player is older._player
    return newer._modal and older._modal and rivals and (newer._exclusive or older._exclusive)
