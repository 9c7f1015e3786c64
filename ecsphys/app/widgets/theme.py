"""The colours and sizes of widgets."""

from __future__ import annotations

from dataclasses import dataclass

from ecsphys import checks
from ecsphys.components.color import Color, rgba


@dataclass(frozen=True, kw_only=True)
class Theme:
    """How widgets look and sound. Lengths are for a picture 720 high, and scale with it."""

    panel: Color = "#1b2138f0"
    border: Color = "#ffffff30"
    face: Color = "#3a4568"
    """Buttons and rows."""
    accent: Color = "#ffb63d"
    """Whatever has the focus, or is switched on."""
    text: Color = "white"
    dim_text: Color = "#c9d3f2"
    accent_text: Color = "#241a08"
    """Text that lies on the accent."""
    text_size: float = 26
    row_height: float = 52
    gap: float = 14
    padding: float = 34
    radius: float = 14
    shadow: float = 4
    """How far buttons stand out; 0 is flat."""
    move_sound: str | None = None
    """The name of the sound for moving the focus."""
    press_sound: str | None = None
    """The name of the sound for working a widget."""

    def __post_init__(self) -> None:
        for name in ("panel", "border", "face", "accent", "text", "dim_text", "accent_text"):
            rgba(getattr(self, name), name)
        for name in ("text_size", "row_height"):
            checks.positive(getattr(self, name), name)
        for name in ("gap", "padding", "radius", "shadow"):
            checks.non_negative(getattr(self, name), name)
