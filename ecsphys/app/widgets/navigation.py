"""Keys as a panel reads them, and which widget lies in a direction."""

from __future__ import annotations

from ecsphys.app.widgets.brush import Box
from ecsphys.app.widgets.layout import Spot
from ecsphys.gameplay.controls import Controls, Keys, declared, device_of, sense
from ecsphys.gameplay.players import Player

# Seconds before a held key repeats, and between repeats.
DELAY, INTERVAL = 0.4, 0.07

# These work a panel whatever the game has done with its actions.
_FIXED = {
    **{name: (name, f"pad_{name}", f"stick_{name}") for name in ("left", "right", "up", "down")},
    "confirm": ("enter", "pad_a"),
}


class Navigator:
    """Reads keys even while the game is deaf to them, and repeats those that are held."""

    def __init__(self, controls: Controls, dt: float) -> None:
        self.repeats = True
        self.fixed_keys = True
        self._controls = controls
        self._delay, self._interval = (max(round(each / dt), 1) for each in (DELAY, INTERVAL))
        self._since: dict[tuple[Keys, str], int] = {}
        self._now = 0

    def begin_tick(self) -> None:
        self._now += 1

    def pressed(self, *keys: str) -> bool:
        return sense(self._controls, keys)[0]

    def held(self, *keys: str) -> bool:
        return sense(self._controls, keys)[1]

    def repeated(self, *keys: str, action: str = "") -> bool:
        """Whether it went down, or has been held long enough to count again."""
        pressed, held = sense(self._controls, keys, action)
        if pressed:
            self._since[keys, action] = self._now
        elif not held:
            self._since.pop((keys, action), None)
        late = self._now - self._since.get((keys, action), self._now) - self._delay
        return pressed or (self.repeats and late >= 0 and late % self._interval == 0)

    def forget(self) -> None:
        """Let nothing repeat until it is pressed again."""
        self._since.clear()

    def confirmed(self) -> bool:
        return sense(self._controls, self._keys("confirm"), "confirm")[0]

    def direction(self, less: str, more: str) -> int:
        return self._going(more) - self._going(less)

    def _going(self, action: str) -> bool:
        return self.repeated(*self._keys(action), action=action)

    def _keys(self, action: str) -> Keys:
        """Rebinding only adds keys here, so that no choice can lock a player out of the options."""
        controls = self._controls
        given = {key for name in _FIXED for key in declared(controls, name)}
        fixed = _FIXED[action] if self.fixed_keys else ()
        if isinstance(controls, Player):  # The arrows and Enter may be another player's.
            fixed = tuple(key for key in fixed if device_of(key) == "gamepad")
        added = (key for key in (*controls.keys(action), *fixed) if key not in given)
        return *declared(controls, action), *added


def neighbour(spots: list[Spot], start: Spot, x: int, y: int) -> Spot:
    """The nearest widget in a direction, or else the furthest the other way. y is down."""
    ahead, behind = [], []
    for index, spot in enumerate(spots):
        if spot.widget is start.widget:
            continue
        here, there = _as_seen(start, spot), _as_seen(spot, start)
        if x:
            here, there = (Box(box.top, box.left, box.height, box.width) for box in (here, there))
        gap = there.top - here.bottom if x + y > 0 else here.top - there.bottom
        aside = max(there.left - here.right, here.left - there.right, 0.0)
        # Among equals, such as the items of a list that is entered, go in reading order.
        rank = round(abs(there.left - here.left), 6), index * (x + y) if y else index
        if gap > -1e-6:
            ahead.append((aside > 0 if x else 0, round(gap + 3 * aside, 6), rank, spot))
        elif not aside and gap < -here.height - there.height + 1e-6:
            behind.append((0, round(gap, 6), rank, spot))
    return min(ahead or behind or [(0, 0.0, (0.0, 0), start)], key=lambda each: each[:3])[3]


def _as_seen(spot: Spot, other: Spot) -> Box:
    """From outside a scrolling list, all that is in it lies within its window."""
    box = spot.box
    for window in reversed(spot.windows):
        if window not in other.windows:
            top = max(min(box.top, window.view.bottom - box.height), window.view.top)
            box = box._replace(top=top, height=min(box.height, window.view.height))
    return box
