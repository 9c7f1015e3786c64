"""Turns pyglet's keyboard, mouse and gamepad events into a game's input."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ecsphys.gameplay.input import Change, is_typable
from ecsphys.gameplay.keys import KEYS, MOST_PADS, PLACES, control_of, pad_of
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


def key_control(name: str | None, place: str | None) -> str | None:
    """The control of a key that the layout calls `name` and a US keyboard calls `place`.

    A symbol that has no name, such as a Cyrillic letter or Shift and 1, leaves the US name. The top
    row always gives its digits, which AZERTY keeps behind Shift.
    """
    if name is None or name == place:
        return place
    if place is None or place not in PLACES or name not in PLACES:
        return name
    return "+".join([name, *[place] * place.isdigit(), PLACES[place]])


class Devices:
    """Handlers for the events of a window and of gamepads. It imports nothing of pyglet's."""

    def __init__(self, feed: Callable[[Change], None], to_hud: Callable[[float, float], Vec2]):
        self.pushed: dict[str, float] = {}
        """The controls that are not at rest now."""
        self.mouse = Vec2(0.0, 0.0)
        self._feed = feed
        self._to_hud = to_hud
        self._keys: dict[object, str] = {}
        self._pads: dict[Any, int] = {}

    def key_down(self, code: object, name: str | None, place: str | None) -> str | None:
        """`code` tells keys apart, whatever Shift does. Returns the control, unless a repeat."""
        if code in self._keys or (control := key_control(name, place)) is None:
            return None
        self._keys[code] = control
        self._set(control, 1.0)
        return control

    def key_up(self, code: object) -> None:
        control = self._keys.pop(code, None)
        if control not in self._keys.values():
            self._set(control, 0.0)

    def release_all(self) -> None:
        """Let go of everything, as when the window loses the focus."""
        self._keys.clear()
        for control in sorted(self.pushed):
            self._set(control, 0.0)

    def on_text(self, text: str) -> None:
        for character in filter(is_typable, text):
            self._feed(Change("text", ord(character)))

    def on_mouse_motion(self, x: float, y: float, *rest: Any) -> None:
        self.mouse = self._to_hud(x, y)
        self._feed(Change("mouse", *self.mouse))

    on_mouse_drag = on_mouse_motion

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._set(_MOUSE_BUTTONS.get(button), 1.0)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self.on_mouse_motion(x, y)
        self._set(_MOUSE_BUTTONS.get(button), 0.0)

    def on_mouse_scroll(self, x: float, y: float, across: float, along: float) -> None:
        self._feed(Change("scroll", float(along)))

    def on_connect(self, pad: Any) -> None:
        """Open a gamepad, and give it the lowest free number."""
        free = set(range(1, MOST_PADS + 1)) - {*self._pads.values()}
        if pad in self._pads or not free:
            return
        # One that cannot be opened is no error, and each platform reports it in its own way.
        with suppress(Exception):
            pad.open()
            pad.push_handlers(self)
            self._pads[pad] = min(free)

    def on_disconnect(self, pad: Any) -> None:
        if (number := self._pads.pop(pad, None)) is None:
            return
        for control in [each for each in self.pushed if pad_of(each) == number]:
            self._set(control, 0.0)
        self._feed(Change("disconnect", number))
        pad.remove_handlers(self)
        with suppress(Exception):  # It may have gone already.
            pad.close()

    def close(self) -> None:
        """Close the gamepads, or the next game in this process could not open them."""
        for pad in tuple(self._pads):
            self.on_disconnect(pad)

    def on_button_press(self, pad: object, button: str) -> None:
        self.on_trigger_motion(pad, button, 1.0)

    def on_button_release(self, pad: object, button: str) -> None:
        self.on_trigger_motion(pad, button, 0.0)

    def on_trigger_motion(self, pad: object, trigger: str, value: float) -> None:
        self._set_on(pad, f"pad_{_PAD_NAMES.get(trigger, trigger)}", value)

    def on_dpad_motion(self, pad: object, direction: Any) -> None:
        self._directions(pad, "pad", *direction)

    def on_stick_motion(self, pad: object, stick: str, direction: Any) -> None:
        x, y = direction
        if stick == "leftstick":
            # A dead zone on each axis makes it easy to walk straight.
            self._directions(pad, "stick", *(math.copysign(_live(abs(v)), v) for v in (x, y)))
        else:
            # A round one keeps the angle, which is what aims.
            length = max(math.sqrt(x * x + y * y), DEAD_ZONE)
            self._directions(pad, "aim", *(v * _live(length) / length for v in (x, y)))

    def _directions(self, pad: object, control: str, x: float, y: float) -> None:
        for name, amount in (("left", -x), ("right", x), ("down", -y), ("up", y)):
            self._set_on(pad, f"{control}_{name}", amount)

    def _set_on(self, pad: object, key: str, value: float) -> None:
        if key in KEYS and pad in self._pads:
            self._set(control_of(key, self._pads[pad]), value)

    def _set(self, control: str | None, value: float) -> None:
        value = min(max(float(value), 0.0), 1.0)
        if control is not None and value != self.pushed.get(control, 0.0):
            self.pushed[control] = value
            if not value:
                del self.pushed[control]
            self._feed(Change(control, value))


def _live(tilt: float) -> float:
    """The share of a stick's travel beyond the dead zone."""
    return min(max(tilt - DEAD_ZONE, 0.0) / (1 - DEAD_ZONE), 1.0)
