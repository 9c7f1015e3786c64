"""Installed plugins, found through their entry points. Installing one never activates it."""

from importlib import metadata
from typing import Any

from ecsphys.algorithms.registry import Registry, collecting
from ecsphys.errors import PluginError, unknown_name
from ecsphys.hooks.implementations import find_implementations

GROUP = "ecsphys.plugins"


def installed() -> dict[str, metadata.EntryPoint]:
    points = metadata.entry_points(group=GROUP)
    return {point.name: point for point in sorted(points, key=lambda point: point.name)}


def target(name: str) -> Any:
    """The module, object or class that an entry point names."""
    points = installed()
    if name not in points:
        raise unknown_name("plugin", name, points)
    try:
        return points[name].load()
    except Exception as error:
        raise PluginError(
            f"The plugin {name!r} ({points[name].value}) cannot be imported: {error!r}."
        ) from error


def load(name: str) -> Any:
    """An installed plugin. A class is made anew each time, so that worlds share no state."""
    found = target(name)
    if not isinstance(found, type):
        return found
    try:
        return found()
    except Exception as error:
        raise PluginError(
            f"The plugin {name!r} cannot be made as {found.__name__}(): {error!r}."
        ) from error


def offers(name: str) -> list[tuple[str, str]]:
    """The slot and name of each algorithm of an installed plugin. None of them is made."""
    registry = Registry()
    found: list[tuple[str, str]] = []
    with collecting(registry, name, found):
        for each in find_implementations(load(name), name):
            if each.hook == "register_algorithms":
                each.call(registry=registry)
    return found


def providers(slot: str, algorithm: str) -> list[str]:
    """The installed plugins that offer an algorithm."""
    found = []
    for name in installed():
        try:
            if (slot, algorithm) in offers(name):
                found.append(name)
        except Exception:
            continue  # Somebody else's broken plugin must not hide the answer.
    return found
