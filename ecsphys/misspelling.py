"""A warning for `world.gravty = ...`, which Python takes for a new attribute."""

import sys
import warnings
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from ecsphys.errors import EcsphysWarning


class SpellChecked:
    """Takes any new attribute, but warns of one that is nearly the name of a real one."""

    # Type checkers should go on saying that there is no such attribute.
    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if name[:1] != "_" and not hasattr(type(self), name) and not hasattr(self, name):
                _check_new(self, name)
            super().__setattr__(name, value)


def _check_new(owner: object, name: str) -> None:
    if sys._getframe(2).f_globals.get("__name__", "").startswith("ecsphys."):  # noqa: SLF001
        # The owner's own attribute. Those that a game adds are nothing to compare with.
        _DECLARED.setdefault(type(owner), set()).add(name)
        return
    for real in sorted(_assignable(type(owner))):
        if _is_slip(name, real):
            warnings.warn(
                f"{type(owner).__name__} has no attribute {name!r}, so assigning to it has no"
                f" effect. Did you mean {real!r}?",
                EcsphysWarning,
                stacklevel=3,
            )
            return


_DECLARED: dict[type, set[str]] = {}


def _assignable(kind: type) -> set[str]:
    members = {name: getattr(kind, name) for name in dir(kind) if name[0] != "_"}
    return _DECLARED.get(kind, set()) | {
        name
        for name, member in members.items()
        if hasattr(member, "__set__") and getattr(member, "fset", True)
    }


def _is_slip(name: str, real: str) -> bool:
    """Short names get little leeway: `speed` is no slip for `seed`."""
    given, wanted = (each.lower().replace("_", "") for each in (name, real))
    return (
        given == wanted
        or (len(wanted) >= 5 and sorted(given) == sorted(wanted))
        or (len(wanted) >= 6 and SequenceMatcher(None, given, wanted).ratio() > 0.83)
    )
