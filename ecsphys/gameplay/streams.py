"""Every event of a class, for `async for`."""

from __future__ import annotations

from collections import deque
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from ecsphys.gameplay.waitable import Waitable
from ecsphys.saved_classes import saved_by_name

if TYPE_CHECKING:
    from ecsphys.gameplay.director import Director

T = TypeVar("T")


@saved_by_name
@dataclass(eq=False)
class Stream(Generic[T]):
    """Gathers events for as long as anything refers to it."""

    kind: type[T]
    queue: deque[T] = field(default_factory=deque)

    def open(self, director: Director) -> None:
        director.context._events.streams.add(self)

    def __aiter__(self) -> Self:
        return self

    def __anext__(self) -> Awaitable[T]:
        # Those of one tick are all heard in that tick.
        return self._oldest() if self.queue else NextInStream(self)

    async def _oldest(self) -> T:
        return self.queue.popleft()


@saved_by_name
@dataclass(eq=False)
class NextInStream(Waitable[T]):
    stream: Stream[T]

    def _begin(self, director: Director) -> None:
        self.stream.open(director)

    def _over(self, director: Director) -> bool:
        if not self.stream.queue:
            return False
        self.result = self.stream.queue.popleft()
        return True
