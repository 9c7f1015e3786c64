"""What a script and the things that it awaits know of each other."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

if TYPE_CHECKING:
    from ecsphys.gameplay.director import Director
    from ecsphys.gameplay.events import Events
    from ecsphys.gameplay.input import Input
    from ecsphys.hooks.listeners import Subscription
    from ecsphys.world.world import World

T = TypeVar("T")

# Sums of 1/60 miss whole seconds by rounding.
EPSILON = 1e-7


class ScriptContext(Protocol):
    """What a script can wait on: a scene, or for an autoplay whichever is on top."""

    @property
    def time(self) -> float: ...
    @property
    def input(self) -> Input: ...
    @property
    def _scene(self) -> Any: ...
    @property
    def _events(self) -> Events: ...
    @property
    def world(self) -> World: ...


class Waitable(Generic[T]):
    """Something that a script can await. It is asked once a tick whether it is over.

    Its attributes are all of its state, and are data, so that it is rewound and saved.
    """

    result: T = None  # type: ignore[assignment]
    """What awaiting it gives, once it is done."""

    def _begin(self, director: Director) -> None:
        """A script has begun to wait."""

    def _over(self, director: Director) -> bool:
        raise NotImplementedError

    def _end(self, director: Director) -> None:
        """The script has stopped waiting, whether or not this is over."""

    def __await__(self) -> Generator[Waitable[T], None, T]:
        yield self
        return self.result


class Watcher(Waitable[T]):
    """A wait that listens to something. It is told to listen again after a restore or a load."""

    def _watch(self, director: Director) -> Subscription:
        raise NotImplementedError

    def _begin(self, director: Director) -> None:
        director.watch(self)

    def _end(self, director: Director) -> None:
        director.unwatch(self)


def run_all(actions: Iterable[Callable[[], object]]) -> None:
    """Do every one, though some raise. The first error then comes out, with notes of the others."""
    errors: list[BaseException] = []
    for action in actions:
        try:
            action()
        except BaseException as error:
            errors.append(error)
    for other in errors[1:6]:
        errors[0].add_note(f"Also raised: {other!r}")
    if errors:
        raise errors[0]
