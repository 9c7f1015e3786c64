"""The names of keys, mouse buttons and gamepad controls.

A *control* is one thing that can be pushed, and it answers to one or more names:

    "z+place_w"  the key at W's place, on a layout that prints Z on it
    "w"          short for "w+place_w", as on a US keyboard
    "pad_a#2"    a button of the second gamepad; "pad_a" is short for "pad_a#1"
    "2:jump"     an action of the second player, whatever it is bound to

Recordings hold these strings, so their forms are part of the format.
"""

import re
from functools import lru_cache
from string import ascii_lowercase, digits

from ecsphys.errors import unknown_name

MOST_PADS = MOST_PLAYERS = 16

PUNCTUATION = {
    "minus": "-",
    "equal": "=",
    "comma": ",",
    "period": ".",
    "slash": "/",
    "backslash": "\\",
    "semicolon": ";",
    "apostrophe": "'",
    "grave": "`",
    "bracketleft": "[",
    "bracketright": "]",
}
# The keys that a layout moves about, each with the name of its place on a US keyboard.
PLACES = {name: f"place_{name}" for name in (*ascii_lowercase, *digits, *PUNCTUATION)}

KEYBOARD = (
    *PLACES,
    *PLACES.values(),
    *(f"f{number}" for number in range(1, 13)),
    *("space", "enter", "escape", "tab", "backspace", "delete", "insert"),
    *("left", "right", "up", "down", "home", "end", "pageup", "pagedown"),
    *("shift", "ctrl", "alt", "left_shift", "right_shift", "left_ctrl", "right_ctrl"),
    *("left_alt", "right_alt"),
)
MOUSE = ("mouse_left", "mouse_middle", "mouse_right")
GAMEPAD = (
    *("pad_a", "pad_b", "pad_x", "pad_y", "pad_start", "pad_back"),
    *("pad_lb", "pad_rb", "pad_lt", "pad_rt", "pad_left", "pad_right", "pad_up", "pad_down"),
    *("stick_left", "stick_right", "stick_up", "stick_down"),
    *("aim_left", "aim_right", "aim_up", "aim_down"),
)
KEYS = frozenset(KEYBOARD + MOUSE + GAMEPAD)

DEFAULT_ACTIONS: dict[str, tuple[str, ...]] = {
    "left": ("left", "place_a", "pad_left", "stick_left"),
    "right": ("right", "place_d", "pad_right", "stick_right"),
    "up": ("up", "place_w", "pad_up", "stick_up"),
    "down": ("down", "place_s", "pad_down", "stick_down"),
    "jump": ("space", "pad_a"),
    "confirm": ("enter", "space", "pad_a"),
    "pause": ("escape", "place_p", "pad_start"),
}

# Names that stand for the key on either side of the keyboard.
EITHER_SIDE = {name: (f"left_{name}", f"right_{name}") for name in ("shift", "ctrl", "alt")}

# Changes that are no push: the pointer, the wheel, a typed character, and a gamepad's going.
SIGNALS = frozenset({"mouse", "scroll", "text", "disconnect"})

_CAPTIONS = {
    "left": "←",
    "right": "→",
    "up": "↑",
    "down": "↓",
    "escape": "Esc",
    "pageup": "Page up",
    "pagedown": "Page down",
    "mouse_left": "Left click",
    "mouse_middle": "Middle click",
    "mouse_right": "Right click",
    "pad_lb": "LB",
    "pad_rb": "RB",
    "pad_lt": "LT",
    "pad_rt": "RT",
    **PUNCTUATION,
}
_DIRECTIONAL = {"pad": "D-pad", "stick": "L-stick", "aim": "R-stick"}


def control_of(key: str, pad: int = 1) -> str:
    """The control that pushes a key, on a US keyboard or on one of the gamepads."""
    return f"{key}#{pad}" if pad > 1 and key in GAMEPAD else key.removeprefix("place_")


@lru_cache(maxsize=1024)
def names_of(control: str) -> tuple[str, ...]:
    """What a control answers to, the most particular name last."""
    if match := re.fullmatch(r"([1-9]\d?):(.+)", control, re.DOTALL):
        return f"*:{match[2]}", control
    if (match := re.fullmatch(r"(\w+)(?:#([1-9]\d?))?", control)) and match[1] in GAMEPAD:
        return match[1], f"{match[1]}#{match[2] or 1}"
    if control in PLACES:
        return control, PLACES[control]
    names = tuple(control.split("+"))
    if not KEYS.issuperset(names):
        raise unknown_name("key", control, KEYS)
    return names


def pad_of(control: str) -> int | None:
    """The number of the gamepad that a control is on."""
    names = names_of(control)
    return int(names[-1].partition("#")[2]) if names[0] in GAMEPAD else None


def key_of(control: str) -> str | None:
    """The name to bind a control by: its place, if it has one. A player's action has none."""
    names = names_of(control)
    return None if names[0] not in KEYS else names[0 if names[0] in GAMEPAD else -1]


def caption(key: str) -> str:
    """What is printed on a key of a US keyboard or of a gamepad."""
    key = key.removeprefix("place_")
    group, _, direction = key.partition("_")
    if group in _DIRECTIONAL and direction in ("left", "right", "up", "down"):
        return f"{_DIRECTIONAL[group]} {_CAPTIONS[direction]}"
    return _CAPTIONS.get(key) or key.removeprefix("pad_").replace("_", " ").capitalize()
