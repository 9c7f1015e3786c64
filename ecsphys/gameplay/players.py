"""Players: seats with their own bindings, which people take by pressing something."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ecsphys import checks
from ecsphys.errors import InvalidTypeError
from ecsphys.gameplay.controls import (
    THRESHOLD,
    Board,
    Change,
    Controls,
    Keys,
    checked_keys,
    device_of,
    overlaid,
)
from ecsphys.gameplay.keys import GAMEPAD, MOST_PADS, MOST_PLAYERS, control_of, names_of, pad_of

Actions = Mapping[str, Iterable[str]]

_ARROWS = {name: (name,) for name in ("left", "right", "up", "down")}
_AIMS = {f"aim_{name}": (f"aim_{name}",) for name in _ARROWS}


class Player(Controls):
    """One of `input.players`. It answers as the input does, but for one person's devices."""

    def __init__(self, seats: Seats, number: int, own: dict[str, Keys]) -> None:
        super().__init__(seats.board)
        self.number = number
        """From 1."""
        self.joined = False
        """Whether somebody has this seat. If not, nothing reads as pushed."""
        self.pad: int | None = None
        """The number of this player's gamepad, from 1."""
        self._seats, self._own = seats, own
        self._typed = False  # has used the keyboard, and so stays if the gamepad goes
        self._unplugged = False
        self._was_joined = False
        self._levels: dict[str, float] = {}
        self._last_levels: dict[str, float] = {}

    def __repr__(self) -> str:
        return f"<Player {self.number}>"

    def bind(self, action: str, *keys: str) -> None:
        """Give this player's `action` its own keyboard keys, gamepad keys, or both."""
        self._own[action] = overlaid(self._own.get(action, ()), checked_keys(action, keys))
        self._seats.share_out()

    def join(self, pad: int | None = None) -> None:
        """Take the seat without a press. A `pad` is taken from whoever had it."""
        if pad is not None:
            self._seats.disconnect(checks.integer(pad, "pad", 1, MOST_PADS), but=self)
            self.pad, self._unplugged = pad, False
        self.joined = True

    def leave(self) -> None:
        """Give up the seat and its gamepad."""
        self.joined = self._typed = self._unplugged = False
        self.pad = None

    def press(self, name: str, amount: float = 1.0) -> None:
        """Push one of this player's actions from the next tick on, with no device. It joins."""
        self.keys(name)
        self._queue(f"{self.number}:{name}", amount)

    def release(self, name: str) -> None:
        """Let go of what `press` pushed."""
        self.press(name, 0.0)

    def tap(self, name: str) -> None:
        """Press for one tick."""
        self.press(name)
        self.release(name)

    @property
    def changes(self) -> tuple[tuple[str, float, float], ...]:
        """How this tick moved the player's actions, free of devices: what to send to a peer."""
        now, before = self._levels, self._last_levels
        moved = sorted(name for name in {*now, *before} if now.get(name) != before.get(name))
        return tuple(Change(f"{self.number}:{name}", now.get(name, 0.0)) for name in moved)

    def _sources(self, name: str, keys: Keys) -> Keys:
        return _sources(self.number, self.pad, name, keys) if self.joined else ("",)

    # An action's edges come from its level alone, so a peer that is sent levels sees the same.

    def _went_down(self, name: str) -> bool:
        if name not in self._actions:
            return super()._went_down(name)
        return self._levels.get(name, 0.0) >= THRESHOLD > self._last_levels.get(name, 0.0)

    def _came_up(self, name: str) -> bool:
        if name not in self._actions:
            return super()._came_up(name)
        return self._levels.get(name, 0.0) < THRESHOLD <= self._last_levels.get(name, 0.0)

    def _owns(self, control: str) -> bool:
        """Whether a control that is on no gamepad is one of this player's."""
        names = names_of(control)
        return control.startswith(f"{self.number}:") or any(
            key in names for action in self._actions for key in self.keys(action)
        )


# What a snapshot keeps of a player.
_STATE = (
    *("joined", "pad", "device", "_typed", "_unplugged", "_was_joined", "_levels", "_last_levels"),
)


class Seats:
    """Shares the game's actions and the gamepads out among the players."""

    def __init__(
        self, board: Board, actions: dict[str, Keys], players: int | Sequence[Actions]
    ) -> None:
        if isinstance(players, int):
            players = [{}] * checks.integer(players, "players", 0, MOST_PLAYERS)
        if not isinstance(players, list | tuple) or not all(
            isinstance(own, Mapping) for own in players
        ):
            raise InvalidTypeError(
                "players is a number, or a list of each player's own actions, like "
                f"[{{'fire': ['space']}}, {{'fire': ['enter']}}], not {players!r}."
            )
        checks.integer(len(players), "the number of players", 0, MOST_PLAYERS)
        self.board, self._actions = board, actions
        self.players = tuple(
            Player(self, number, {name: checked_keys(name, keys) for name, keys in own.items()})
            for number, own in enumerate(players, 1)
        )
        self.arrivals: tuple[Player, ...] = ()
        self.departures: tuple[Player, ...] = ()
        self.share_out()

    def share_out(self) -> None:
        """Each gets the game's gamepad keys, and the first the keyboard that the others leave."""
        names = {name: () for player in self.players for name in player._own}
        common: dict[str, Keys] = {**names, **_AIMS, **self._actions}
        owns = [dict(player._own) for player in self.players]
        if len(owns) > 1 and any(map(_typed_keys, owns[1].values())):
            # The second player at the keyboard moves with the arrows, unless they are spoken for.
            spoken_for = {key for own in owns for keys in own.values() for key in keys}
            for name in _ARROWS if spoken_for.isdisjoint(_ARROWS) else ():
                owns[1][name] = overlaid(_ARROWS[name], owns[1].get(name, ()))
        taken = {control_of(k) for own in owns[1:] for ks in own.values() for k in _typed_keys(ks)}
        for player, own in zip(self.players, owns, strict=True):
            first = player.number == 1
            player._actions = {
                name: overlaid(
                    tuple(
                        k for k in keys if k in GAMEPAD or (first and control_of(k) not in taken)
                    ),
                    own.get(name, ()),
                )
                for name, keys in common.items()
            }

    def begin_tick(self, joining: bool) -> None:
        """Seat whoever pressed something, and read each player's actions."""
        for control in self.board.presses():
            self._seat(control, joining)
        self.arrivals = tuple(p for p in self.players if p.joined and not p._was_joined)
        self.departures = tuple(p for p in self.players if p._was_joined and not p.joined)
        for player in self.players:
            player._was_joined, player._last_levels = player.joined, player._levels
            names = player._actions if player.joined and self.board.values else ()
            player._levels = {name: level for name in names if (level := player._level(name))}

    def disconnect(self, pad: int, but: Player | None = None) -> None:
        for player in self.players:
            if player.pad == pad and player is not but:
                player.pad, player._unplugged, player.joined = None, True, player._typed

    def state(self) -> tuple[Any, ...]:
        seats = tuple(tuple(getattr(player, name) for name in _STATE) for player in self.players)
        return seats, *(tuple(p.number for p in each) for each in (self.arrivals, self.departures))

    def restore(self, state: tuple[Any, ...]) -> None:
        seats, *moves = state
        for player, values in zip(self.players, seats, strict=True):
            vars(player).update(zip(_STATE, values, strict=True))
        self.arrivals, self.departures = (tuple(self.players[n - 1] for n in ns) for ns in moves)

    def _seat(self, control: str, joining: bool) -> None:
        if (pad := pad_of(control)) is None:
            for player in self.players:
                if (joining or player.joined or player._unplugged) and player._owns(control):
                    player.joined = True
                    if ":" not in control:
                        player._typed, player.device = True, "keyboard"
            return
        free = [player for player in self.players if player.pad is None]
        in_line = [
            *(player for player in self.players if player.pad == pad),
            *(player for player in free if player._unplugged),
            *(player for player in free if joining and not player.joined),
            *(player for player in free if player.joined),
        ]
        if in_line:
            in_line[0].join(pad)
            in_line[0].device = "gamepad"


@lru_cache(maxsize=1024)
def _sources(player: int, pad: int | None, name: str, keys: Keys) -> Keys:
    return *(f"{key}#{pad}" if key in GAMEPAD else key for key in keys), f"{player}:{name}"


def _typed_keys(keys: Keys) -> Keys:
    return tuple(key for key in keys if device_of(key) == "keyboard")
