"""The algorithms and settings that the testbed can switch on a running world."""

from collections.abc import Sequence
from functools import cache
from typing import Any, cast

from ecsphys.algorithms.registry import SlotName
from ecsphys.hooks import discovery
from ecsphys.settings import CCD_MODES, RIGID_MODES, Settings
from ecsphys.world.world import World

KEYS = {
    "broadphase": "b",
    "narrowphase": "n",
    "solver": "v",
    "rigid": "g",
    "ccd": "c",
    "recycling": "x",
    "substeps": "u",
    "sleep": "z",
}

_SETTINGS: dict[str, tuple[str, Sequence[Any]]] = {
    "rigid": ("rigid", RIGID_MODES),
    "ccd": ("ccd", CCD_MODES),
    "recycling": ("recycle_distance", (0.0, Settings().recycle_distance)),
    "substeps": ("substeps", (1, 2, 4, 8, 16)),
    "sleep": ("sleep", (False, True)),
}


@cache
def _on_offer(slot: str) -> dict[str, str]:
    """The algorithms of installed plugins, each with its plugin's name."""
    found = {}
    for plugin in discovery.installed():
        try:
            found.update({name: plugin for kind, name in discovery.offers(plugin) if kind == slot})
        except Exception:
            continue  # Somebody else's broken plugin must not close the testbed.
    return found


class Dials:
    """Remembers what was turned, so that it outlasts a rewind or a restart."""

    def __init__(self, world: World, turned: dict[str, Any]) -> None:
        self.world, self.turned = world, dict(turned)
        self.reapply()

    def reapply(self) -> None:
        for name, value in self.turned.items():
            if value == self._value(name):
                continue
            if name in _SETTINGS:
                setattr(self.world.settings, _SETTINGS[name][0], value)
            else:
                if value not in self.world.algorithms(cast(SlotName, name)):
                    self.world.plugins.add(_on_offer(name)[value])
                setattr(self.world, name, value)

    def turn(self, name: str) -> None:
        """Go on to the next choice."""
        if name in _SETTINGS:
            choices = list(_SETTINGS[name][1])
        else:
            choices = sorted({*self.world.algorithms(cast(SlotName, name)), *_on_offer(name)})
        now = self._value(name)
        self.turned[name] = choices[
            (choices.index(now) + 1) % len(choices) if now in choices else 0
        ]
        self.reapply()

    def show(self, name: str) -> str:
        value = self._value(name)
        return ("on" if value else "off") if name in ("recycling", "sleep") else str(value)

    def _value(self, name: str) -> Any:
        if name in _SETTINGS:
            return getattr(self.world.settings, _SETTINGS[name][0])
        return getattr(self.world, name)
