"""The base of every error that ecsphys raises, its common kinds, and the warning."""

from collections.abc import Iterable
from difflib import get_close_matches


class EcsphysError(Exception):
    """The base of every ecsphys error."""


class InvalidValueError(EcsphysError, ValueError):
    """An argument has the right type and a value that cannot be used."""


class InvalidTypeError(EcsphysError, TypeError):
    """An argument has the wrong type."""


class NotFoundError(EcsphysError, KeyError):
    """A component, an entity or a name is not there."""

    def __str__(self) -> str:
        # KeyError would put the message in quotes.
        return Exception.__str__(self)


class UnknownNameError(NotFoundError, InvalidValueError):
    """A name is none of the known ones."""


class DespawnedError(NotFoundError):
    """An entity was used after it was despawned."""


class StateError(EcsphysError, RuntimeError):
    """The call is not allowed now, such as `step()` inside a listener or on a closed world."""


class LimitError(InvalidValueError):
    """A documented limit would be passed."""


class PluginError(EcsphysError, ValueError):
    """A plugin is malformed, or returned something that the engine cannot use."""


class SaveError(InvalidValueError):
    """A world cannot be saved, or a file cannot be loaded."""


class MissingSaveError(SaveError, FileNotFoundError):
    """There is no file to load."""


class CompileError(EcsphysError):
    """The kernels, or a plugin's function, could not be compiled."""


class EcsphysWarning(UserWarning):
    """The simulation goes on, but probably not as intended."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> UnknownNameError:
    """Make the error for a misspelt name, with the nearest right one."""
    names = sorted(known)
    nearest = get_close_matches(str(name), names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(names)}." if names else ""
    return UnknownNameError(f"Unknown {kind} {name!r}.{hint}{choices}")
