import pytest

import ecsphys as ep
from ecsphys.app.devices import Devices, key_name
from ecsphys.app.window import letterbox
from ecsphys.gameplay.input import Input, feed


class Pad:
    """As pyglet's: it cannot be opened twice."""

    def __init__(self):
        self.is_open, self.handlers = False, []

    def open(self):
        if self.is_open:
            raise OSError("Device is already open.")
        self.is_open = True

    def close(self):
        self.is_open = False

    def push_handlers(self, handlers):
        self.handlers.append(handlers)

    def remove_handlers(self, handlers):
        self.handlers.remove(handlers)


def test_pyglets_key_names_are_translated():
    symbols = ["A", "_1", "NUM_1", "RETURN", "NUM_ENTER", "LSHIFT", "F3", "CAPSLOCK"]
    expected = ["a", "1", "1", "enter", "enter", "left_shift", "f3", None]
    assert [key_name(symbol) for symbol in symbols] == expected


def test_gamepad_events_drive_actions():
    keys = Input({"fire": ["pad_rt"]})
    devices = Devices(lambda change: feed(keys, [change]), ep.Vec2)
    devices.on_connect(pad := Pad())
    devices.on_stick_motion(pad, "leftstick", (-0.6, 0.1))
    devices.on_button_press(pad, "a")
    devices.on_button_press(pad, "guide")
    devices.on_trigger_motion(pad, "righttrigger", 0.9)
    keys._advance()
    # The dead zone is 0.2, and 0.6 is half of the rest.
    assert (keys.axis("left", "right"), keys.value("up")) == pytest.approx((-0.5, 0))
    assert keys.pressed("jump") and keys.pressed("fire")
    devices.on_dpad_motion(pad, (0, -1))
    keys._advance()
    assert keys.pressed("down")


def test_the_picture_is_centred_in_any_window():
    assert letterbox(ep.Vec2(1280, 720), 2560, 1440) == (0, 0, 2560, 1440)
    assert letterbox(ep.Vec2(1280, 720), 640, 640) == (0, 140, 640, 360)
    assert letterbox(ep.Vec2(1280, 720), 1000, 360) == (180, 0, 640, 360)
