"""Input as a game sees it: named actions whose state changes only between ticks."""

from collections import deque
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ecsphys import checks
from ecsphys.errors import InvalidValueError, unknown_name
from ecsphys.gameplay.keys import DEFAULT_ACTIONS, EITHER_SIDE, KEYS, MOUSE
from ecsphys.geometry.vector import Vec2, VecLike

# An analogue control counts as held from here up.
THRESHOLD = 0.5


class Change(NamedTuple):
    """A key's new value, a new "mouse" position, or a "scroll"."""

    control: str
    x: float
    y: float = 0.0


class Input:
    """The state of the keyboard, mouse and gamepad during one tick.

    A window, an autoplay and a test all feed it through `press`, `release` and `move_mouse`.
    Changes queue up, and a tick takes at most one edge of each key, so every press is seen by
    exactly one tick whatever the frame rate.

    Wherever a name is asked for, it is an action or else a key.
    """

    def __init__(self, actions: Mapping[str, Iterable[str]] | None = None) -> None:
        self.mouse = Vec2(0.0, 0.0)
        """The pointer in HUD units, from the bottom left."""
        self.scroll = 0.0
        """Notches that the wheel turned this tick; away from the player is positive."""
        self.tick = 0
        """The number of ticks that the game has run."""
        self._keys: dict[str, tuple[str, ...]] = {key: (key,) for key in KEYS}
        self._keys.update(EITHER_SIDE)
        self._values: dict[str, float] = {}
        self._pressed: set[str] = set()
        self._released: set[str] = set()
        self._queue: deque[Change] = deque()
        for action, keys in {**DEFAULT_ACTIONS, **(actions or {})}.items():
            self.bind(action, *([keys] if isinstance(keys, str) else keys))

    def bind(self, action: str, *keys: str) -> None:
        """Make `action` stand for these keys, in place of any that it had."""
        if not keys:
            raise InvalidValueError(f"Action {action!r} needs at least one key.")
        for key in keys:
            checks.choice(key, "key", KEYS)
        self._keys[action] = tuple(side for key in keys for side in EITHER_SIDE.get(key, (key,)))

    def keys(self, name: str) -> tuple[str, ...]:
        """The keys that a name stands for."""
        try:
            return self._keys[name]
        except (KeyError, TypeError):
            raise unknown_name("action or key", name, self._keys) from None

    def value(self, name: str) -> float:
        """How far it is pushed, from 0 to 1."""
        return max([self._values.get(key, 0.0) for key in self.keys(name)])

    def held(self, name: str) -> bool:
        """Whether it is down."""
        return self.value(name) >= THRESHOLD

    def pressed(self, name: str) -> bool:
        """Whether it went down this tick."""
        return not self._pressed.isdisjoint(self.keys(name))

    def released(self, name: str) -> bool:
        """Whether the last of its keys came up this tick."""
        return not self._released.isdisjoint(self.keys(name)) and not self.held(name)

    def axis(self, negative: str, positive: str) -> float:
        """Two opposed controls as one number from -1 to 1."""
        return self.value(positive) - self.value(negative)

    def press(self, name: str, amount: float = 1.0) -> None:
        """Push a key, or an action's first key, from the next tick on."""
        amount = min(checks.non_negative(amount, "amount"), 1.0)
        self._queue.append(Change(self.keys(name)[0], amount))

    def release(self, name: str) -> None:
        """Let go of what `press` pushed."""
        self.press(name, 0.0)

    def tap(self, name: str) -> None:
        """Press for one tick."""
        self.press(name)
        self.release(name)

    def move_mouse(self, point: VecLike) -> None:
        """Put the pointer at a point in HUD units."""
        self._queue.append(Change("mouse", *checks.pair(point, "point")))

    def turn_wheel(self, notches: float) -> None:
        """Scroll."""
        self._queue.append(Change("scroll", checks.number(notches, "notches")))

    def _advance(self) -> list[Change]:
        """Begin a tick. Returns the changes that it took."""
        self.tick += 1
        self.scroll = 0.0
        self._pressed.clear()
        self._released.clear()
        taken = []
        while self._queue and self._apply(self._queue[0]):
            taken.append(self._queue.popleft())
        return taken

    def _apply(self, change: Change) -> bool:
        """Apply a change, unless it would hide an earlier one from this tick."""
        control = change.control
        if control == "mouse":
            # A click must be seen where it happened.
            if not (self._pressed.isdisjoint(MOUSE) and self._released.isdisjoint(MOUSE)):
                return False
            self.mouse = Vec2(change.x, change.y)
        elif control == "scroll":
            self.scroll += change.x
        else:
            down = change.x >= THRESHOLD
            if down != (self._values.get(control, 0.0) >= THRESHOLD):
                if control in self._pressed or control in self._released:
                    return False
                (self._pressed if down else self._released).add(control)
            self._values[control] = change.x
        return True


def feed(keys: Input, changes: Iterable[Change]) -> None:
    """Queue raw changes, from a device or a recording."""
    keys._queue.extend(changes)


def release_all(keys: Input) -> None:
    """Let go of everything, as when the window loses the focus."""
    touched = {change.control for change in keys._queue} | keys._values.keys()
    feed(keys, [Change(key, 0.0) for key in sorted(touched & KEYS)])
