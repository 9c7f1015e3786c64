"""The options with which `play` and `bench` choose algorithms and plugins."""

import argparse
from typing import Any

from ecsphys.errors import UnknownNameError


def add_algorithm_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--broadphase", metavar="NAME", help="the broadphase of every world")
    add("--narrowphase", metavar="NAME", help="the narrowphase of every world")
    add("--plugin", metavar="NAME", action="append", help="add a plugin to every world; repeatable")


def world_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """An algorithm's name is enough: the installed plugin that offers it comes along."""
    from ecsphys.hooks.discovery import providers
    from ecsphys.world.world import World

    plugins = list(dict.fromkeys(arguments.plugin or ()))
    options: dict[str, Any] = {"plugins": plugins}
    # Trying them here reports a wrong name before a window opens, even if the title has no world.
    trial = World(plugins=plugins)
    try:
        for slot in ("broadphase", "narrowphase"):
            if name := getattr(arguments, slot):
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
