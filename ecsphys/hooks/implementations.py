"""A plugin's `@hookimpl` members: found by pluggy, and checked against the specifications."""

import inspect
from collections import ChainMap
from collections.abc import Callable
from types import ModuleType
from typing import Any, NamedTuple

import pluggy

from ecsphys.errors import InvalidTypeError, PluginError, unknown_name
from ecsphys.hooks import specs

ARGUMENTS = {name: hook.arguments for name, hook in specs.HOOKS.items()}
"""Each hook's arguments, in order."""

DECLARED: dict[str, tuple[str, ...]] = {}
"""The same for the hooks that plugins have declared, with `hookspec`."""

_KNOWN = ChainMap(ARGUMENTS, DECLARED)

_manager = pluggy.PluginManager("ecsphys")


class Implementation(NamedTuple):
    hook: str
    function: Callable[..., Any]
    wanted: tuple[int, ...]
    """Which of the hook's arguments `function` takes, in order."""
    rank: int
    """-1 for `tryfirst` and 1 for `trylast`."""
    plugin_name: str

    def call(self, **arguments: Any) -> Any:
        names = _KNOWN[self.hook]
        return self.function(*(arguments[names[index]] for index in self.wanted))


def name_of_plugin(plugin: object) -> str:
    return plugin.__name__ if isinstance(plugin, ModuleType) else type(plugin).__name__


def find_implementations(plugin: Any, name: str) -> list[Implementation]:
    if isinstance(plugin, type):
        raise InvalidTypeError(
            f"The plugin {plugin.__name__} is a class; pass an instance, {plugin.__name__}()."
        )
    if inspect.isroutine(plugin):
        raise InvalidTypeError(
            f"{plugin.__name__} is a function, and a plugin is an object, a module or a name."
            " Pass the module or object that holds it."
        )
    marked = _marked(plugin)
    if not marked:
        unmarked = [member for member in dir(plugin) if member in _KNOWN]
        way_out = f"mark {', '.join(unmarked)}" if unmarked else "a plugin marks its hooks"
        raise PluginError(f"{name} implements no hook; {way_out} with @ecsphys.hookimpl.")
    return [
        _implementation(getattr(plugin, member), member, options, name)
        for member, options in marked.items()
        if not options["optionalhook"] or (options["specname"] or member) in _KNOWN
    ]


def undeclared_hooks(plugin: Any) -> set[str]:
    """The optional hooks that it implements, and that nobody has declared yet."""
    hooks = {options["specname"] or member for member, options in _marked(plugin).items()}
    return hooks - _KNOWN.keys()


def _marked(plugin: Any) -> dict[str, Any]:
    found = {member: _manager.parse_hookimpl_opts(plugin, member) for member in dir(plugin)}
    return {member: options for member, options in found.items() if options is not None}


def _implementation(function: Any, member: str, options: Any, plugin: str) -> Implementation:
    hook, where = options["specname"] or member, f"{plugin}.{member}"
    if hook not in _KNOWN:
        raise PluginError(f"{where}: {unknown_name('hook', hook, _KNOWN)}")
    if options["wrapper"] or options["hookwrapper"]:
        raise PluginError(
            f"{where} is a wrapper, which could hide another plugin's veto or error. To run"
            " around the others, write one hook with tryfirst=True and one with trylast=True."
        )
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise PluginError(f"{where} would never run: a hook cannot yield or be async.")
    known, names, positional = _KNOWN[hook], [], True
    for parameter in inspect.signature(function).parameters.values():
        if parameter.name in known:
            names.append(parameter.name)
            positional &= parameter.kind is not parameter.KEYWORD_ONLY
        elif parameter.default is not parameter.empty:
            positional = False
        elif parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise PluginError(f"{where}: {unknown_name('argument', parameter.name, known)}")
    rank = 1 if options["trylast"] else -1 if options["tryfirst"] else 0
    call = function if positional else _by_keyword(function, names)
    return Implementation(hook, call, tuple(map(known.index, names)), rank, plugin)


def _by_keyword(function: Callable[..., Any], names: list[str]) -> Callable[..., Any]:
    return lambda *values: function(**dict(zip(names, values, strict=True)))
