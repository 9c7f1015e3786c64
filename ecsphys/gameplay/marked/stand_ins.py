"""What a file holds in place of a script's calls, lambdas and other things that are not data.

None of them can name code freely. A script is picked from those that are marked, and a global or a
method from those that a script's own source mentions.
"""

from dataclasses import dataclass
from typing import Any

from ecsphys.saved_classes import saved_by_name


@saved_by_name
@dataclass(eq=False)
class SavedScript:
    """A marked function."""

    module: str
    name: str
    fingerprint: str
    shared: dict[str, Any]
    """The cells of an enclosing function that are saved with it."""


@saved_by_name
@dataclass(eq=False)
class SavedCall:
    script: Any
    point: int
    cells: dict[str, Any]
    awaiting: Any


@saved_by_name
@dataclass(eq=False)
class SavedCell:
    contents: tuple[Any, ...]
    """One value, or none."""


@saved_by_name
@dataclass(eq=False)
class SavedFunction:
    """A lambda or a function inside a script."""

    script: Any
    index: int
    cells: dict[str, Any]
    defaults: Any
    keyword_defaults: Any


@saved_by_name
@dataclass(eq=False)
class SavedName:
    """What a name that a script mentions stands for: a function, a class or a module, say."""

    script: Any
    name: str


@saved_by_name
@dataclass(eq=False)
class SavedMethod:
    script: Any
    """One that mentions it."""
    owner: Any
    name: str


@saved_by_name
@dataclass(eq=False)
class SavedPart:
    """The scene, its camera or another of its parts."""

    name: str
    contents: Any = None
    """Those of `scene.state`, if it is data."""


@saved_by_name
@dataclass(eq=False)
class SavedError:
    kind: Any
    """A class, or the name of a built-in one."""
    arguments: tuple[Any, ...]
    attributes: dict[str, Any]
    cause: Any


@saved_by_name
@dataclass(eq=False)
class SavedValue:
    """A `range` or the like."""

    maker: str
    arguments: tuple[Any, ...]
