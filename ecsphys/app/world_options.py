"""Turns the names of algorithms and plugins into options for every world of a game or benchmark."""

from collections.abc import Iterable
from typing import Any

from ecsphys.errors import UnknownNameError
from ecsphys.hooks.discovery import providers
from ecsphys.world.world import World


def resolve(plugin_names: Iterable[str], **algorithms: str | None) -> dict[str, Any]:
    """Keywords for `World`, from a name or None for each slot.

    An algorithm's name is enough: the installed plugin that offers it comes along.
    """
    plugins = list(dict.fromkeys(plugin_names))
    options: dict[str, Any] = {"plugins": plugins}
    # Trying them here reports a wrong name before a window opens, even if the game has no world.
    trial = World(plugins=plugins)
    try:
        for slot, name in algorithms.items():
            if name:
                try:
                    setattr(trial, slot, name)
                except UnknownNameError:
                    if not (found := providers(slot, name)):
                        raise
                    plugins.append(found[0])
                options[slot] = name
    finally:
        trial.close()
    return options
