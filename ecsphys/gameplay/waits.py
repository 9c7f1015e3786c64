"""The kinds of `Wait` that the functions of `ecsphys.wait` return."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from ecsphys.errors import InvalidTypeError
from ecsphys.gameplay.scripts import EPSILON, Script, ScriptContext, Wait
from ecsphys.hooks.listeners import Subscription

T = TypeVar("T")


class Delay(Wait[None]):
    def __init__(self, delay: float) -> None:
        self._delay = delay

    def _begin(self, context: ScriptContext) -> None:
        self._context = context
        self._deadline = context.time + max(self._delay - EPSILON, EPSILON)

    def _over(self) -> bool:
        return self._context.time >= self._deadline


class Until(Wait[T]):
    def __init__(self, condition: Callable[[], T]) -> None:
        self._condition = condition

    def _over(self) -> bool:
        self.result = self._condition()
        return bool(self.result)


class NextPress(Wait[None]):
    def __init__(self, name: str) -> None:
        self._name = name

    def _begin(self, context: ScriptContext) -> None:
        context.input.keys(self._name)
        self._input, self._since = context.input, context.input.tick

    def _over(self) -> bool:
        # The press that started the script is not the next one.
        return self._input.tick > self._since and self._input.pressed(self._name)


class _Callback(Wait[Any]):
    """Waits for the first call of a listener."""

    def _subscribe(self, context: ScriptContext) -> Subscription:
        raise NotImplementedError

    def _begin(self, context: ScriptContext) -> None:
        self._heard = False
        self._subscription = self._subscribe(context)

    def _hear(self, value: Any) -> None:
        if not self._heard:
            self._heard, self.result = True, value

    def _over(self) -> bool:
        return self._heard

    def _end(self) -> None:
        self._subscription.cancel()


class NextEvent(_Callback):
    def __init__(self, kind: type) -> None:
        self._kind = kind

    def _subscribe(self, context: ScriptContext) -> Subscription:
        return context._events.listen(self._kind, self._hear)


class NextContact(_Callback):
    def __init__(self, filters: tuple[Any, ...]) -> None:
        self._filters = filters

    def _subscribe(self, context: ScriptContext) -> Subscription:
        return context.world.on_begin(*self._filters)(lambda *found: self._hear(found))


class First(Wait[tuple[str, Any]]):
    def __init__(self, options: dict[str, Awaitable[Any]]) -> None:
        self._options = options

    def _begin(self, context: ScriptContext) -> None:
        self._racers: dict[str, Script] = {}
        try:
            for name, option in self._options.items():
                self._racers[name] = Script(_outcome(option), context, None)
                self._racers[name]._advance()
        except BaseException:
            self._end()
            raise

    def _over(self) -> bool:
        for name, racer in self._racers.items():
            racer._advance()
            if racer.done:
                self.result = name, racer.result
                return True
        return False

    def _end(self) -> None:
        for racer in self._racers.values():
            racer.cancel()


async def _outcome(option: Awaitable[T]) -> T:
    if not isinstance(option, Awaitable):
        raise InvalidTypeError(f"first() takes things that can be awaited, not {option!r}.")
    return await option
