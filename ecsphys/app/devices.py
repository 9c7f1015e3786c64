"""Turns pyglet's keyboard, mouse and gamepad events into a game's input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ecsphys.gameplay.input import Change
from ecsphys.gameplay.keys import KEYS
from ecsphys.geometry.vector import Vec2

# A stick at rest reads a little off centre.
DEAD_ZONE = 0.2

_KEY_NAMES = {
    "return": "enter",
    "quoteleft": "grave",
    "lshift": "left_shift",
    "rshift": "right_shift",
    "lctrl": "left_ctrl",
    "rctrl": "right_ctrl",
    "lalt": "left_alt",
    "ralt": "right_alt",
    "loption": "left_alt",
    "roption": "right_alt",
}
_MOUSE_BUTTONS = {1: "mouse_left", 2: "mouse_middle", 4: "mouse_right"}
_PAD_NAMES = {
    "leftshoulder": "lb",
    "rightshoulder": "rb",
    "lefttrigger": "lt",
    "righttrigger": "rt",
}


def key_name(symbol: str) -> str | None:
    """Our name for one of pyglet's, such as "_1", "NUM_1" or "RETURN"."""
    name = symbol.lower().removeprefix("num_").removeprefix("_")
    name = _KEY_NAMES.get(name, name)
    return name if name in KEYS else None


class Devices:
    """Handlers for the events of a window and of gamepads. It imports nothing of pyglet's."""

    def __init__(self, feed: Callable[[Change], None], to_hud: Callable[[float, float], Vec2]):
        self._feed = feed
        self._to_hud = to_hud

    def on_mouse_motion(self, x: float, y: float, *rest: Any) -> None:
        self._feed(Change("mouse", *self._to_hud(x, y)))

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._set(_MOUSE_BUTTONS.get(button), 1.0)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._set(_MOUSE_BUTTONS.get(button), 0.0)

    def on_mouse_scroll(self, x: float, y: float, across: float, along: float) -> None:
        self._feed(Change("scroll", float(along)))

    def on_button_press(self, pad: object, button: str) -> None:
        self.on_trigger_motion(pad, button, 1.0)

    def on_button_release(self, pad: object, button: str) -> None:
        self.on_trigger_motion(pad, button, 0.0)

    def on_trigger_motion(self, pad: object, trigger: str, value: float) -> None:
        self._set(f"pad_{_PAD_NAMES.get(trigger, trigger)}", value)

    def on_dpad_motion(self, pad: object, direction: Any) -> None:
        self._directions("pad", direction, 0.0)

    def on_stick_motion(self, pad: object, stick: str, direction: Any) -> None:
        self._directions("stick" if stick == "leftstick" else "aim", direction, DEAD_ZONE)

    def _directions(self, control: str, direction: Any, dead_zone: float) -> None:
        x, y = direction
        for name, amount in (("left", -x), ("right", x), ("down", -y), ("up", y)):
            self._set(f"{control}_{name}", (amount - dead_zone) / (1 - dead_zone))

    def _set(self, key: str | None, value: float) -> None:
        if key is not None and key in KEYS:
            self._feed(Change(key, min(max(float(value), 0.0), 1.0)))
