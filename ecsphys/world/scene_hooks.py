"""How a scene reaches the plugins of its world."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ecsphys.hooks.listeners import Subscription

if TYPE_CHECKING:
    from ecsphys.world.world import World


class SceneHooks:
    def __init__(self, world: World, scene: Any) -> None:
        engine = world._engine  # noqa: SLF001
        self._world, self._scene = world, scene
        self._roster, self._calls = engine.roster, engine.hooks.calls

    def start(self, listeners: Callable[[], list[Subscription]]) -> None:
        self._roster.start_scene(self._scene, listeners)

    def heard(self, hook: str) -> bool:
        return hook in self._calls

    def call(self, hook: str, **arguments: Any) -> None:
        """What a plugin raises comes straight out, as it does from the scene's own systems."""
        for each in self._calls.get(hook, ()):
            if each in self._calls.get(hook, ()):
                each.call(world=self._world, scene=self._scene, **arguments)

    def closings(self) -> list[Callable[[], None]]:
        """What tells each plugin of the end, the last added first."""
        return [partial(self._roster.close_scene, each) for each in self._roster.members[::-1]]
