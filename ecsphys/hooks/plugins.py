"""A world's plugins, and the calling of their hooks."""

from collections.abc import Callable, Iterator
from typing import Any

import pluggy

from ecsphys.errors import NotFoundError, PluginError
from ecsphys.hooks import builtin, specs
from ecsphys.hooks.registry import Registry

HOOKS = tuple(name for name, value in vars(specs).items() if hasattr(value, "ecsphys_spec"))

Call = tuple[Callable[..., Any], tuple[int, ...]]


class Plugins:
    """`world.plugins`: add and remove at any time, even from a hook."""

    def __init__(self, world: Any, changed: Callable[[], None]) -> None:
        self._world, self._changed = world, changed
        self._manager = pluggy.PluginManager("ecsphys")
        self._manager.add_hookspecs(specs)
        self._plugins: list[Any] = []
        # pluggy's own call stops at a listener that raises, and costs time with none.
        self._calls: dict[str, tuple[Call, ...]] = {}
        self._registry = Registry()
        builtin.register_algorithms(self._registry)

    def add(self, plugin: Any) -> Any:
        """Add an object or a module with `@hookimpl` members, and return it."""
        try:
            self._manager.register(plugin)
            self._manager.check_pending()
        except (ValueError, pluggy.PluginValidationError) as error:
            raise PluginError(str(error)) from None
        self._plugins.append(plugin)
        self._call_one(plugin, "register_algorithms", registry=self._registry)
        self._reindex()
        self._call_one(plugin, "plugin_added", world=self._world)
        return plugin

    def remove(self, plugin: Any) -> None:
        if not any(plugin is each for each in self._plugins):
            raise NotFoundError(f"{plugin!r} is not one of this world's plugins.")
        self._call_one(plugin, "plugin_removed", world=self._world)
        self._manager.unregister(plugin)
        self._plugins = [each for each in self._plugins if each is not plugin]
        self._reindex()

    def __iter__(self) -> Iterator[Any]:
        return iter(tuple(self._plugins))

    def __len__(self) -> int:
        return len(self._plugins)

    def _call_one(self, plugin: Any, hook: str, **arguments: Any) -> Any:
        for each in getattr(self._manager.hook, hook).get_hookimpls():
            if each.plugin is plugin:
                return each.function(*(arguments[name] for name in each.argnames))
        return None

    def _reindex(self) -> None:
        self._calls.clear()
        for hook in HOOKS:
            caller = getattr(self._manager.hook, hook)
            if implementations := caller.get_hookimpls():
                self._calls[hook] = tuple(
                    (each.function, tuple(map(caller.spec.argnames.index, each.argnames)))
                    for each in reversed(implementations)
                )
        self._changed()
