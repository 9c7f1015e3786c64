"""Named actions over what is pushed: the part that the whole input and each player share."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ecsphys import checks
from ecsphys.errors import InvalidValueError, unknown_name
from ecsphys.gameplay.keys import EITHER_SIDE, GAMEPAD, KEYS, caption, names_of
from ecsphys.geometry.vector import Vec2, VecLike

# An analogue control counts as held from here up.
THRESHOLD = 0.5

Device = Literal["keyboard", "gamepad"]
Stick = Literal["move", "aim"]
Keys = tuple[str, ...]


class Change(NamedTuple):
    """A control's new value, or one of `keys.SIGNALS` with its numbers."""

    control: str
    x: float
    y: float = 0.0


@dataclass
class Board:
    """What is pushed during this tick, and the changes that wait for later ones."""

    queue: deque[Change] = field(default_factory=deque)
    controls: dict[str, float] = field(default_factory=dict)
    """How far each control is pushed. Those at rest are left out."""
    values: dict[str, float] = field(default_factory=dict)
    """The same by name: the furthest of the controls that answer to it."""
    edges: list[str] = field(default_factory=list)
    """The controls that went down or came up this tick."""
    pressed: set[str] = field(default_factory=set)
    released: set[str] = field(default_factory=set)
    audible: tuple[str, ...] | None = None
    """While a widget has the input to itself, the only actions that the game still hears."""
    legends: dict[str, str] = field(default_factory=dict)
    """What the keyboard's layout prints at each place, where that is known."""

    def push(self, control: str, value: float) -> bool:
        """Move a control, unless that would hide its earlier edge from this tick."""
        down = value >= THRESHOLD
        if down != (self.controls.get(control, 0.0) >= THRESHOLD):
            if control in self.edges:
                return False
            self.edges.append(control)
            (self.pressed if down else self.released).update(names_of(control))
        if value:
            self.controls[control] = value
        else:
            self.controls.pop(control, None)
        self.name_values()
        return True

    def name_values(self) -> None:
        self.values = {}
        for control, value in self.controls.items():
            for name in names_of(control):
                self.values[name] = max(self.values.get(name, 0.0), value)

    def presses(self) -> list[str]:
        """The controls that went down this tick."""
        return [each for each in self.edges if self.controls.get(each, 0.0) >= THRESHOLD]


class Controls:
    """Wherever a name is asked for, it is an action or else a key."""

    def __init__(self, board: Board) -> None:
        self.device: Device = "keyboard"
        """What was last pressed: "keyboard", which includes the mouse, or "gamepad"."""
        self._board = board
        self._actions: dict[str, Keys] = {}
        self._chosen: dict[str, Keys] = {}

    def keys(self, name: str) -> tuple[str, ...]:
        """The keys that a name stands for."""
        if isinstance(name, str):
            if name in self._actions:
                return self._chosen.get(name, self._actions[name])
            if name in KEYS:
                return EITHER_SIDE.get(name, (name,))
        raise unknown_name("action or key", name, KEYS | self._actions.keys())

    def rebind(self, action: str, *keys: str) -> None:
        """Bind as the player's own choice, which wins over `bind` and is kept between runs.

        Keyboard and mouse keys replace those of the action, and gamepad keys replace its own.
        """
        checks.choice(action, "action", self._actions)
        self._chosen[action] = overlaid(self.keys(action), checked_keys(action, keys))

    def reset_bindings(self) -> None:
        """Forget every `rebind`."""
        self._chosen.clear()

    def caption(self, name: str, device: Device | None = None) -> str:
        """What to call it in a prompt, such as "Z" for `place_w` on AZERTY. For drawing only.

        It is the first of its keys on `device`, by default the one last used, or else "".
        """
        device = device or self.device
        checks.choice(device, "device", ("keyboard", "gamepad"))
        return next(iter(captions(self, name, device)), "")

    def value(self, name: str) -> float:
        """How far it is pushed, from 0 to 1."""
        return self._level(name) if self._hears(name) else 0.0

    def held(self, name: str) -> bool:
        """Whether it is down."""
        return self.value(name) >= THRESHOLD

    def pressed(self, name: str) -> bool:
        """Whether it went down this tick."""
        return self._hears(name) and self._went_down(name)

    def released(self, name: str) -> bool:
        """Whether the last of its keys came up this tick."""
        return self._hears(name) and self._came_up(name)

    def axis(self, negative: str, positive: str) -> float:
        """Two opposed controls as one number from -1 to 1."""
        return self.value(positive) - self.value(negative)

    def stick(self, which: Stick = "move") -> Vec2:
        """`left`, `right`, `down` and `up`, or `aim_left` and so on, as a vector at most 1 long."""
        prefix = _prefix(which)
        x = self.axis(f"{prefix}left", f"{prefix}right")
        y = self.axis(f"{prefix}down", f"{prefix}up")
        length = max(math.sqrt(x * x + y * y), 1.0)
        return Vec2(x / length, y / length)

    def move_stick(self, vector: VecLike, which: Stick = "move") -> None:
        """Push the four actions of a `stick` so that it reads as `vector` from the next tick on."""
        (x, y), prefix = checks.pair(vector, "vector"), _prefix(which)
        length, waiting = max(math.sqrt(x * x + y * y), 1.0), bool(self._board.queue)
        for way, amount in (("left", -x), ("right", x), ("down", -y), ("up", y)):
            amount = max(0.0, amount / length)
            if waiting or amount != self._level(prefix + way):
                self.press(prefix + way, amount)

    def press(self, name: str, amount: float = 1.0) -> None:
        raise NotImplementedError

    def _sources(self, name: str, keys: Keys) -> Keys:
        """The board's names that push `name` when it is bound to `keys`."""
        raise NotImplementedError

    def _hears(self, name: str) -> bool:
        if self._board.audible is None or name in self._board.audible:
            return True
        self.keys(name)
        return False

    def _level(self, name: str) -> float:
        values, sources = self._board.values, self._sources(name, self.keys(name))
        if values.keys().isdisjoint(sources):
            return 0.0
        return max([values.get(each, 0.0) for each in sources])

    def _went_down(self, name: str) -> bool:
        return not self._board.pressed.isdisjoint(self._sources(name, self.keys(name)))

    def _came_up(self, name: str) -> bool:
        sources = self._sources(name, self.keys(name))
        return not self._board.released.isdisjoint(sources) and self._level(name) < THRESHOLD

    def _queue(self, control: str, amount: float) -> None:
        self._board.queue.append(Change(control, min(checks.non_negative(amount, "amount"), 1.0)))


def _prefix(stick: Stick) -> str:
    return "aim_" if checks.choice(stick, "stick", ("move", "aim")) == "aim" else ""


def checked_keys(action: str, keys: Iterable[str]) -> Keys:
    """One key or several, with "shift" and its like as both sides."""
    listed = [keys] if isinstance(keys, str) else list(keys)
    if not listed:
        raise InvalidValueError(f"Action {action!r} needs at least one key.")
    for key in listed:
        checks.choice(key, "key", KEYS)
    return tuple(side for key in listed for side in EITHER_SIDE.get(key, (key,)))


def device_of(key: str) -> Device:
    return "gamepad" if key in GAMEPAD else "keyboard"


def overlaid(old: Keys, new: Keys) -> Keys:
    """The new keys, with the old ones of any device that has no new one."""
    devices = {device_of(key) for key in new}
    return tuple(sorted(new + tuple(k for k in old if device_of(k) not in devices), key=_on_pad))


def _on_pad(key: str) -> bool:
    return key in GAMEPAD


def captions(controls: Controls, name: str, device: Device) -> list[str]:
    """What is printed on each of a name's keys on one device."""
    legends = controls._board.legends
    return [legends.get(k) or caption(k) for k in controls.keys(name) if device_of(k) == device]


def declared(controls: Controls, action: str) -> Keys:
    """The keys that the game gave an action, whatever the player has chosen since."""
    return controls._actions[checks.choice(action, "action", controls._actions)]


def chosen(controls: Controls) -> dict[str, Keys]:
    """The player's own bindings, to read or to change."""
    return controls._chosen


def sense(controls: Controls, keys: Keys, action: str = "") -> tuple[bool, bool]:
    """Whether any of some keys went down, and whether any is held, even if the game is deaf."""
    board, sources = controls._board, controls._sources(action, keys)
    held = any(board.values.get(each, 0.0) >= THRESHOLD for each in sources)
    return not board.pressed.isdisjoint(sources), held
