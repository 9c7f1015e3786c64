"""Reading all the attributes of a component of any class."""

from collections.abc import Callable
from copyreg import _slotnames  # type: ignore[attr-defined]
from functools import lru_cache
from typing import Any

slots_of: Callable[[type], list[str]] = lru_cache(maxsize=1024)(_slotnames)


def attributes_of(thing: object) -> dict[str, Any]:
    """An object's attributes, whether they live in slots or in its dict."""
    attributes: dict[str, Any] = getattr(thing, "__dict__", {}).copy()
    for name in slots_of(type(thing)):
        if hasattr(thing, name):
            attributes[name] = getattr(thing, name)
    return attributes
