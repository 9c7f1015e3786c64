"""The kinds of wait that the functions of `ecsphys.wait` return, and the base of a game's own."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, TypeVar

from ecsphys.errors import InvalidTypeError
from ecsphys.gameplay.marked.calls import driver_of
from ecsphys.gameplay.scripts import Script
from ecsphys.gameplay.waitable import EPSILON, Waitable, Watcher, run_all
from ecsphys.hooks.listeners import Subscription
from ecsphys.saved_classes import UNSAVED, saved_by_name

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene
    from ecsphys.gameplay.director import Director

T = TypeVar("T")


class Wait(Watcher[T]):
    """The base of a wait of your own. Make it a dataclass, and it is rewound and saved.

    Awaiting it gives its `result`.
    """

    def begin(self, scene: Scene) -> None:
        """Start to show or to listen. A restore or a load calls this again, so reset nothing."""

    def over(self, scene: Scene) -> bool:
        """Whether the script can go on. It is asked once a tick."""
        raise NotImplementedError(f"{type(self).__name__} needs a method over(self, scene).")

    def end(self, scene: Scene) -> None:
        """Undo `begin`. The wait is over, was cancelled, or has been rewound away."""

    def _watch(self, director: Director) -> Subscription:
        scene = director.scene
        self.begin(scene)
        return Subscription(None, lambda _: self.end(scene))

    def _over(self, director: Director) -> bool:
        return self.over(director.scene)


@saved_by_name
@dataclass(eq=False)
class Delay(Waitable[None]):
    seconds: float
    left: float = 0.0
    _began_at: float | None = field(default=None, metadata=UNSAVED)

    def _begin(self, director: Director) -> None:
        self.left, self._began_at = self.seconds, director.context.time

    def _over(self, director: Director) -> bool:
        # Begun by a system or a listener, it is first asked within the same tick.
        began_at, self._began_at = self._began_at, None
        if began_at == director.context.time:
            return False
        self.left -= director.dt
        return self.left <= EPSILON


@saved_by_name
@dataclass(eq=False)
class Until(Waitable[T]):
    condition: Callable[[], T]

    def _over(self, director: Director) -> bool:
        self.result = self.condition()
        return bool(self.result)


@saved_by_name
@dataclass(eq=False)
class NextPress(Waitable[None]):
    name: str
    _since: int = field(default=-1, metadata=UNSAVED)

    def _begin(self, director: Director) -> None:
        director.context.input.keys(self.name)
        self._since = director.context.input.tick

    def _over(self, director: Director) -> bool:
        # The press that started the script is not the next one.
        keys = director.context.input
        return keys.tick > self._since and keys.pressed(self.name)


class _Callback(Watcher[Any]):
    """Waits for the first call of a listener."""

    heard = False

    def _begin(self, director: Director) -> None:
        self.heard = False
        super()._begin(director)

    def _hear(self, *values: Any) -> None:
        if not self.heard:
            self.heard, self.result = True, values if values[1:] else values[0]

    def _over(self, director: Director) -> bool:
        return self.heard


@saved_by_name
@dataclass(eq=False)
class NextEvent(_Callback):
    kind: type

    def _watch(self, director: Director) -> Subscription:
        return director.context._events.listen(self.kind, self._hear)


_LISTENERS: dict[str, Callable[..., Any]] = {
    "begin": lambda world, filters, speed: world.on_begin(*filters),
    "end": lambda world, filters, speed: world.on_end(*filters),
    "hit": lambda world, filters, speed: world.on_hit(*filters, min_speed=speed),
    "joint_broken": lambda world, filters, speed: world.on_joint_broken(*filters),
}


@saved_by_name
@dataclass(eq=False)
class NextInWorld(_Callback):
    """Waits for one of a world's filtered listeners."""

    event: str
    filters: tuple[Any, ...]
    min_speed: float = 0.0

    def _watch(self, director: Director) -> Subscription:
        listen = _LISTENERS[self.event](director.context.world, self.filters, self.min_speed)
        return listen(self._hear)  # type: ignore[no-any-return]


@dataclass(eq=False)
class _Several(Waitable[T]):
    """Runs some awaitables side by side, each as a script of its own."""

    options: dict[Any, Awaitable[Any]]
    racers: dict[Any, Script] = field(default_factory=dict)

    def _begin(self, director: Director) -> None:
        self.racers = {}
        try:
            for key, option in self.options.items():
                self.racers[key] = Script(str(key), driver_of(option), director, None)
                self.racers[key]._advance()
        except BaseException:
            self._end(director)
            raise

    def _end(self, director: Director) -> None:
        unstarted = (option for key, option in self.options.items() if key not in self.racers)
        close_coroutines(*unstarted)
        run_all(racer.cancel for racer in self.racers.values())


@saved_by_name
@dataclass(eq=False)
class First(_Several[tuple[str, Any]]):
    def _over(self, director: Director) -> bool:
        for name, racer in self.racers.items():
            racer._advance()
            if racer.done:
                self.result = name, racer.result
                return True
        return False


@saved_by_name
@dataclass(eq=False)
class All(_Several[tuple[Any, ...]]):
    def _over(self, director: Director) -> bool:
        for racer in self.racers.values():
            racer._advance()
        if not all(racer.done for racer in self.racers.values()):
            return False
        self.result = tuple(racer.result for racer in self.racers.values())
        return True


def check_awaitables(function: str, *options: Any) -> None:
    for option in options:
        if not isawaitable(option):
            close_coroutines(*options)
            hint = " Put a * before a list." if function == "all" and type(option) is list else ""
            raise InvalidTypeError(
                f"{function}() takes things that can be awaited, not {option!r}.{hint}"
            )


def close_coroutines(*options: Any) -> None:
    """So that Python does not warn that they were never awaited."""
    for option in options:
        if isinstance(option, Coroutine):
            option.close()
