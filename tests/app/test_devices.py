import math
from types import SimpleNamespace

import pytest

import ecsphys as ep
from ecsphys.app import keyboards
from ecsphys.app.devices import Devices, key_name
from ecsphys.app.window import letterbox
from ecsphys.gameplay.input import Input, catch_up, feed, held_state, restore_held
from ecsphys.gameplay.keys import PLACES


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


@pytest.fixture
def keys():
    return Input()


@pytest.fixture
def devices(keys):
    return Devices(lambda change: feed(keys, [change]), ep.Vec2)


def test_an_idle_gamepad_does_not_reset_a_held_stick(keys, devices):
    devices.on_connect(busy := Pad())
    devices.on_connect(idle := Pad())
    devices.on_stick_motion(busy, "leftstick", (1, 0))
    for jitter in (0.02, -0.3, 0.3, 0):
        devices.on_stick_motion(idle, "leftstick", (jitter, 0))
        keys._advance()
        assert keys.value("right") == 1
    devices.on_disconnect(idle)
    keys._advance()
    assert keys.held("right")
    devices.on_disconnect(busy)
    keys._advance()
    assert keys.released("right")


@pytest.mark.parametrize("degrees", range(3, 360, 31))
def test_the_right_stick_keeps_its_angle(keys, devices, degrees):
    direction = ep.Vec2(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    devices.on_connect(pad := Pad())
    devices.on_stick_motion(pad, "rightstick", direction * 0.6)
    keys._advance()
    assert keys.stick("aim") == pytest.approx(direction * 0.5)


def test_a_second_game_has_its_gamepads(keys, devices):
    first, pad = Devices(lambda change: None, ep.Vec2), Pad()
    first.on_connect(pad)
    first.close()
    devices.on_connect(pad)
    assert pad.handlers == [devices]
    devices.on_button_press(pad, "a")
    keys._advance()
    assert keys.pressed("jump")


@pytest.mark.parametrize(
    ("name", "place", "expected"),
    [
        ("w", "w", {"w", "place_w"}),
        ("z", "w", {"z", "place_w"}),  # AZERTY
        (None, "w", {"w", "place_w"}),  # Russian
        (None, "1", {"1", "place_1"}),  # with Shift
        ("apostrophe", "4", {"apostrophe", "4", "place_4"}),  # AZERTY
    ],
)
def test_a_key_answers_to_its_symbol_and_its_place(keys, devices, name, place, expected):
    devices.key_down(17, name, place)
    keys._advance()
    assert {each for each in (*PLACES, *PLACES.values()) if keys.pressed(each)} == expected
    assert keys.held("up") == (place == "w") and keys.pressed_key == f"place_{place}"
    assert devices.key_down(17, "q", place) is None
    devices.key_up(17)
    keys._advance()
    assert all(map(keys.released, expected))


def test_each_system_numbers_every_place_once():
    for names in (keyboards.PC, keyboards.MAC):
        assert sorted(name for name in names.values() if name in PLACES) == sorted(PLACES)
    # From Linux's input-event-codes.h and macOS's Events.h.
    assert [keyboards.PC[code] for code in (17, 30, 31, 32, 11, 53)] == [*"wasd0", "slash"]
    assert [keyboards.MAC[code] for code in (13, 0, 1, 2, 29, 44)] == [*"wasd0", "slash"]


def test_windows_gives_the_scan_code_of_the_message_in_hand():
    seen = []
    handlers = dict.fromkeys((0x100, 0x101, 0x104, 0x105), lambda *_: seen.append(board.code()))
    board = keyboards.WindowsKeyboard(SimpleNamespace(_event_handlers=handlers))
    handlers[0x100](0x100, ord("Z"), 0x0011_0001)
    handlers[0x101](0x101, ord("Z"), 0xC011_0001)
    handlers[0x100](0x100, 0x6F, 0x0135_0001)  # the number pad's slash
    assert [board.names.get(code) for code in seen] == ["w", "w", None] and board.code() is None


def test_no_key_sticks_after_a_restore(keys, devices):
    devices.key_down(30, "a", "a")
    keys._advance()
    then = held_state(keys)
    devices.key_up(30)
    devices.key_down(32, "d", "d")
    keys._advance()
    restore_held(keys, then)
    assert keys.axis("left", "right") == -1
    catch_up(keys, devices.pushed, devices.mouse)
    keys._advance()
    assert keys.axis("left", "right") == 1


def test_the_picture_is_centred_in_any_window():
    assert letterbox(ep.Vec2(1280, 720), 2560, 1440) == (0, 0, 2560, 1440)
    assert letterbox(ep.Vec2(1280, 720), 640, 640) == (0, 140, 640, 360)
    assert letterbox(ep.Vec2(1280, 720), 1000, 360) == (180, 0, 640, 360)
