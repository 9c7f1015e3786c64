"""Hooks that a plugin declares, for other plugins to implement."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec

from ecsphys.errors import InvalidTypeError, PluginError
from ecsphys.hooks.implementations import ARGUMENTS, DECLARED
from ecsphys.world.core import WorldCore

if TYPE_CHECKING:
    from ecsphys.world.engine import Engine

P = ParamSpec("P")

_MODULES: dict[str, str] = {}
"""Where each was declared. That module may declare it again, as it does when it is reloaded."""


def hookspec(function: Callable[P, Any]) -> Callable[P, list[Any]]:
    """Declare a hook of your own: a function whose first argument is `world`, with no body.

    Calling it tells each of that world's plugins that implements it, and gives their answers other
    than None. Inside a step, what they raise comes out of `step()`.
    """
    if not inspect.isfunction(function):
        raise InvalidTypeError(f"hookspec marks a function, not {function!r}.")
    name, signature = function.__name__, inspect.signature(function)
    parameters = signature.parameters
    starred = any(
        each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters.values()
    )
    if starred or list(parameters)[:1] != ["world"]:
        raise PluginError(f"The hook {name} must take `world` first, and have no * or **.")
    owner = "ecsphys" if name in ARGUMENTS else _MODULES.setdefault(name, function.__module__)
    if owner != function.__module__:
        raise PluginError(f"{owner} has a hook called {name} already; give this one another name.")
    DECLARED[name] = tuple(parameters)

    @wraps(function)
    def call(*args: P.args, **keywords: P.kwargs) -> list[Any]:
        given = signature.bind(*args, **keywords)
        given.apply_defaults()
        if not isinstance(world := given.arguments["world"], WorldCore):
            raise InvalidTypeError(f"{name} takes a world first, not {world!r}.")
        engine = world._engine  # noqa: SLF001
        answers: list[Any] = engine.turn.run(_tell, engine, name, given.arguments)
        return answers

    return call


def _tell(engine: Engine, name: str, arguments: dict[str, Any]) -> list[Any]:
    hooks, answers = engine.hooks, []
    engine.roster.follow_declaration(name)
    errors = hooks.errors if engine.database.stepping else []
    for each in hooks.calls.get(name, ()):
        # An earlier listener may have removed this one's plugin.
        if each in hooks.calls.get(name, ()):
            try:
                answers.append(each.call(**arguments))
            except Exception as error:
                errors.append(error)
    if errors and not engine.database.stepping:
        raise errors[0]
    return [answer for answer in answers if answer is not None]
