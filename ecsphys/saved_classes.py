"""The classes of ecsphys's own that a save may name. A file can only ever pick from these."""

from typing import TypeVar

C = TypeVar("C", bound=type)

BUILT_IN: dict[str, type] = {}

UNSAVED = {"saved": False}
"""The metadata of a field that a file leaves out. It is loaded as its default."""


def saved_by_name(kind: C) -> C:
    """Let a dataclass or named tuple load without being listed.

    Its name is then part of the format, and `import ecsphys` must import its module.
    """
    BUILT_IN[f"ecsphys.{kind.__name__}"] = kind
    return kind
