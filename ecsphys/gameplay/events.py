"""A game's own events: any object, delivered by its type."""

from collections import deque
from collections.abc import Callable
from inspect import iscoroutinefunction, isroutine
from typing import Any
from weakref import WeakSet

from ecsphys.errors import InvalidTypeError
from ecsphys.gameplay.streams import Stream
from ecsphys.hooks.listeners import Subscription, check_handler


class Listener(Subscription):
    """A function of the named `arguments`, which stays `among` others until it is cancelled."""

    def __init__(
        self,
        function: Callable[..., Any],
        among: list["Listener"],
        *arguments: str,
        when: Callable[[], bool] | None = None,
    ) -> None:
        if not callable(function):
            raise InvalidTypeError(f"A handler must be a function, not {function!r}.")
        if iscoroutinefunction(function):
            raise InvalidTypeError(
                f"{function.__name__} is `async def`, and a handler is never awaited; "
                "call scene.start(...) from a plain function."
            )
        check_handler(function, *arguments)
        super().__init__(function, among.remove)
        self._function, self._when = function, when
        among.append(self)


def notify(listeners: list[Listener], *arguments: Any) -> None:
    """Call those who listen now, oldest first."""
    for listener in tuple(listeners):
        if listener.active and (listener._when is None or listener._when()):
            listener._function(*arguments)


class Events:
    """Delivers each event at once to the handlers of its class, then of its base classes."""

    def __init__(self) -> None:
        self.recent: deque[object] = deque(maxlen=12)
        self.streams: WeakSet[Stream[Any]] = WeakSet()
        self._listeners: dict[type, list[Listener]] = {}

    def listen(self, kind: type, function: Callable[[Any], Any]) -> Listener:
        return Listener(function, self._listeners.setdefault(event_type(kind), []), "event")

    def listeners(self) -> list[Listener]:
        return [each for among in self._listeners.values() for each in among]

    def emit(self, event: object) -> None:
        self.recent.append(event_object(event))
        for stream in self.streams or ():
            if isinstance(event, stream.kind):
                stream.queue.append(event)
        for kind in type(event).__mro__:
            if kind in self._listeners:
                notify(self._listeners[kind], event)


def event_type(kind: Any) -> type:
    """Check that a filter for events is a class."""
    if not isinstance(kind, type):
        raise InvalidTypeError(f"Events are chosen by their class, and {kind!r} is not a class.")
    return kind


def event_object(event: object) -> object:
    """Check that an event is not its class, or a callback."""
    if isinstance(event, type):
        raise InvalidTypeError(f"An event is an instance: write {event.__name__}(...).")
    if isroutine(event):
        raise InvalidTypeError(
            f"An event is data, not a function such as {event.__name__}. Handle a dataclass with "
            "@scene.on(...), or use a script and `await ecsphys.wait.seconds(...)`."
        )
    return event
