"""A game's input, tick by tick, for replaying it exactly."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from ecsphys import checks
from ecsphys.errors import InvalidValueError
from ecsphys.gameplay.input import Change, Input, feed
from ecsphys.gameplay.keys import KEYS

FORMAT = "ecsphys recording 1"
_CONTROLS = KEYS | {"mouse", "scroll"}


@dataclass
class Recording:
    """Everything that a player did, with the seed, and a hash of the worlds at the end."""

    title: str
    seed: int
    ticks: int = 0
    _changes: dict[int, list[Change]] = field(default_factory=dict, repr=False)
    state_hash: str = ""

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON."""
        fields = {name.lstrip("_"): value for name, value in vars(self).items()}
        try:
            Path(path).write_text(json.dumps({"format": FORMAT, **fields}), encoding="utf-8")
        except OSError as error:
            raise InvalidValueError(f"Cannot write the recording {path}: {error}.") from error

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Recording:
        """Read what `save` wrote."""
        try:
            data = json.loads(Path(path).read_text(encoding="utf-8"))
            if data["format"] != FORMAT:
                raise ValueError(f"its format is {data['format']!r}, not {FORMAT!r}")
            changes = {
                int(tick): [
                    Change(checks.choice(control, "key", _CONTROLS), *checks.pair(value, control))
                    for control, *value in taken
                ]
                for tick, taken in data["changes"].items()
            }
            seed, ticks = (checks.integer(data[name], name) for name in ("seed", "ticks"))
            return cls(str(data["title"]), seed, ticks, changes, str(data["state_hash"]))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InvalidValueError(
                f"Cannot read {path} as a recording ({error}); "
                "make one with `ecsphys play --record FILE`."
            ) from error


class Recorder:
    """Begins each tick of a game's input, and keeps the changes that the tick took."""

    def __init__(self, title: str, seed: int, replay: Recording | None) -> None:
        """The changes of `replay` are fed in, each at the tick that first took it."""
        self._title, self._seed, self._replay = title, seed, replay
        self._changes: dict[int, list[Change]] = {}

    def begin_tick(self, keys: Input) -> None:
        if self._replay is not None:
            feed(keys, self._replay._changes.get(keys.tick + 1, ()))
        if taken := keys._advance():
            self._changes[keys.tick] = taken

    def recording(self, ticks: int, state_hash: str) -> Recording:
        """The input so far."""
        return Recording(self._title, self._seed, ticks, dict(self._changes), state_hash)
