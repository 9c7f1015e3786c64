"""A game's input, tick by tick, for replaying it exactly."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from ecsphys import checks
from ecsphys.errors import InvalidValueError
from ecsphys.files import replace_file
from ecsphys.gameplay.input import Change, Input, checked_changes, feed

# Version 2 added keys by place, typed text, several gamepads and players, and the options.
VERSION = 2
_FORMATS = {f"ecsphys recording {version}": version for version in range(1, VERSION + 1)}


@dataclass
class Recording:
    """Everything that the players did, with the seed, and a hash of the worlds at the end."""

    title: str
    seed: int
    ticks: int = 0
    _changes: dict[int, list[Change]] = field(default_factory=dict, repr=False)
    state_hash: str = ""
    # The bindings, volumes and options that the game began with, as JSON. Release 1 had none.
    _options: str | None = field(default=None, repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON."""
        fields = {name.lstrip("_"): value for name, value in vars(self).items()}
        fields["options"] = self._options and json.loads(self._options)
        try:
            text = json.dumps({"format": f"ecsphys recording {VERSION}", **fields})
            replace_file(path, text.encode())
        except OSError as error:
            raise InvalidValueError(f"Cannot write the recording {path}: {error}.") from error

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Recording:
        """Read what `save` wrote, in this release or an earlier one."""
        try:
            data = json.loads(Path(path).read_bytes())
            if data["format"] not in _FORMATS:
                raise ValueError(f"its format is {data['format']!r}, not one of {list(_FORMATS)}")
            changes = {int(tick): checked_changes(taken) for tick, taken in data["changes"].items()}
            seed, ticks = (checks.integer(data[name], name) for name in ("seed", "ticks"))
            options = data["options"] if _FORMATS[data["format"]] > 1 else None
            options = None if options is None else json.dumps(options)
            return cls(str(data["title"]), seed, ticks, changes, str(data["state_hash"]), options)
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InvalidValueError(
                f"Cannot read {path} as a recording ({error}); "
                "make one with `ecsphys play --record FILE`."
            ) from error


def options_of(recording: Recording) -> Any:
    """The options that its game began with, or None if release 1 recorded it."""
    return recording._options and json.loads(recording._options)


def changes_of(recording: Recording, tick: int) -> Sequence[Change]:
    """Those that a tick took. The first is 1."""
    return recording._changes.get(tick, ())


class Recorder:
    """Begins each tick of a game's input, and can keep the changes that the tick took."""

    def __init__(
        self, title: str, seed: int, options: Any, replay: Recording | None, keep: bool
    ) -> None:
        """The changes of `replay` are fed in, each at the tick that first took it."""
        self.ticks = 0
        """The ticks begun here. A game that rolls back runs others of its own."""
        self.keep = keep
        self._title, self._seed, self._replay = title, seed, replay
        self._options = json.dumps(options) if replay is None else replay._options
        self._changes: dict[int, list[Change]] = {}

    def begin_tick(self, keys: Input) -> None:
        self.ticks += 1
        if self._replay is not None:
            feed(keys, changes_of(self._replay, self.ticks))
        if (taken := keys._advance()) and self.keep:
            self._changes[self.ticks] = taken

    def rewind(self, keys: Input, ticks: int) -> None:
        """Forget the ticks after this many, and what waits for the next."""
        self.ticks = ticks
        self._changes = {tick: taken for tick, taken in self._changes.items() if tick <= ticks}
        keys._board.queue.clear()

    def recording(self, state_hash: str) -> Recording:
        """The input so far."""
        changes = dict(self._changes)
        return Recording(self._title, self._seed, self.ticks, changes, state_hash, self._options)
