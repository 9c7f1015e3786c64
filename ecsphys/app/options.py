"""What the player has set, kept between runs: bindings, volumes and `game.preferences`."""

from __future__ import annotations

import json
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecsphys import checks
from ecsphys.errors import EcsphysWarning, InvalidTypeError, InvalidValueError
from ecsphys.files import replace_file
from ecsphys.gameplay.controls import checked_keys, chosen

if TYPE_CHECKING:
    from ecsphys.app.game import Game

# Not "options.json", which a game may well have written for itself.
FILE = "ecsphys-options.json"
VOLUMES = "volume", "music_volume", "effects_volume"


def gather(game: Game) -> dict[str, Any]:
    """The options as JSON data. The bindings are the whole input's, then each player's."""
    for name, value in game.preferences.items():
        try:
            faithful = json.loads(json.dumps({name: value}, allow_nan=False)) == {name: value}
        except (TypeError, ValueError):
            faithful = False
        if not faithful:
            raise InvalidTypeError(
                f"game.preferences[{name!r}] is {value!r}, which a file would not give back; "
                "use strings, numbers, booleans, None, lists, and dicts with string keys."
            )
    return {
        "bindings": [chosen(each) for each in (game.input, *game.input.players)],
        "volumes": {name: getattr(game.audio, name) for name in VOLUMES},
        "preferences": game.preferences,
    }


def apply(game: Game, data: Any, source: str) -> None:
    """Set all that `gather` gave, or else nothing."""
    try:
        bindings = [
            {action: checked_keys(action, keys) if keys else () for action, keys in each.items()}
            for each in data["bindings"]
        ]
        volumes = {
            name: min(checks.non_negative(value, name), 1.0)
            for name, value in data["volumes"].items()
            if name in VOLUMES
        }
        preferences = json.loads(json.dumps({**data["preferences"]}, allow_nan=False))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InvalidValueError(f"The options in {source} are damaged ({error}).") from error
    for controls, own in zip((game.input, *game.input.players), bindings, strict=False):
        chosen(controls).update(own)
    for name, value in volumes.items():
        setattr(game.audio, name, value)
    game.preferences.update(preferences)


class OptionsFile:
    """Loads a game's options from a folder, and writes them back when they have changed."""

    def __init__(self, game: Game, folder: Path) -> None:
        self._game, self._path = game, folder / FILE
        self._damaged = False
        try:
            apply(game, json.loads(self._path.read_bytes()), "it")
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError, RecursionError) as error:
            self._damaged = True
            _warn(f"Cannot read {self._path}, so the game starts with its default options: {error}")
        self._written = self._text()

    def save(self) -> None:
        """A game goes on even if its options cannot be kept."""
        if (text := self._text()) == self._written:
            return
        self._written = text
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._damaged:
                self._path.replace(self._path.with_suffix(".damaged"))
                self._damaged = False
            replace_file(self._path, text.encode())
        except OSError as error:
            _warn(f"Cannot keep the options in {self._path}: {error}.")

    def _text(self) -> str:
        return json.dumps(gather(self._game), indent=1)


def _warn(message: str) -> None:
    warnings.warn(message, EcsphysWarning, stacklevel=3)
