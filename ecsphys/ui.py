"""Widgets for menus, options and dialogue, which work with the mouse, keyboard and gamepad."""

from ecsphys.app.widgets.base import Button, Label, Widget
from ecsphys.app.widgets.entry import KeyBinding, TextField
from ecsphys.app.widgets.layout import Column, Grid, Row, Scroll
from ecsphys.app.widgets.panel import Panel
from ecsphys.app.widgets.robot import use
from ecsphys.app.widgets.theme import Theme
from ecsphys.app.widgets.values import Choice, Slider, Toggle
from ecsphys.gameplay.dialogue import Dialogue

__all__ = [
    "Button",
    "Choice",
    "Column",
    "Dialogue",
    "Grid",
    "KeyBinding",
    "Label",
    "Panel",
    "Row",
    "Scroll",
    "Slider",
    "TextField",
    "Theme",
    "Toggle",
    "Widget",
    "use",
]
