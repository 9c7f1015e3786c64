"""Algorithms by slot and name."""

from collections.abc import Callable
from typing import Any

from ecsphys.errors import unknown_name

SLOTS = ("broadphase", "narrowphase")


class Registry:
    """The algorithms that one world can choose from."""

    def __init__(self) -> None:
        self._factories: dict[str, dict[str, Callable[[], Any]]] = {slot: {} for slot in SLOTS}

    def add(self, slot: str, name: str, factory: Callable[[], Any]) -> None:
        """Offer an algorithm. `factory()` makes one for each world that chooses it."""
        if slot not in SLOTS:
            raise unknown_name("slot", slot, SLOTS)
        self._factories[slot][name] = factory

    def create(self, slot: str, name: str) -> Any:
        if not isinstance(name, str) or name not in self._factories[slot]:
            raise unknown_name(slot, name, self._factories[slot])
        return self._factories[slot][name]()
