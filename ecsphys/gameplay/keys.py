"""The names of keys, mouse buttons and gamepad controls."""

from string import ascii_lowercase, digits

KEYBOARD = (
    *ascii_lowercase,
    *digits,
    *(f"f{number}" for number in range(1, 13)),
    *("space", "enter", "escape", "tab", "backspace", "delete", "insert"),
    *("left", "right", "up", "down", "home", "end", "pageup", "pagedown"),
    *("shift", "ctrl", "alt", "left_shift", "right_shift", "left_ctrl", "right_ctrl"),
    *("left_alt", "right_alt", "minus", "equal", "comma", "period", "slash", "backslash"),
    *("semicolon", "apostrophe", "grave", "bracketleft", "bracketright"),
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
    "left": ("left", "a", "pad_left", "stick_left"),
    "right": ("right", "d", "pad_right", "stick_right"),
    "up": ("up", "w", "pad_up", "stick_up"),
    "down": ("down", "s", "pad_down", "stick_down"),
    "jump": ("space", "pad_a"),
    "confirm": ("enter", "space", "pad_a"),
    "pause": ("escape", "p", "pad_start"),
}

# Names that stand for the key on either side of the keyboard.
EITHER_SIDE = {name: (f"left_{name}", f"right_{name}") for name in ("shift", "ctrl", "alt")}
