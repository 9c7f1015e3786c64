"""Game code around a stage, or in its place."""

from collections.abc import Callable
from typing import Any

from ecsphys.bridge.own_solver import Start, count_as_motion, note_starts
from ecsphys.errors import StateError
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.hooks.listeners import Subscription
from ecsphys.jit import Table

Wrapper = Callable[[Any, float, Callable[[], None]], object]


class Wrappers:
    """Those of one stage. The last added is outermost."""

    def __init__(self, hooks: Dispatcher, stage: str) -> None:
        self._hooks, self._stage = hooks, stage
        self._starts: Table[Start] | None = None
        self.layers: tuple[Subscription, ...] = ()
        self.replaced = False
        """Whether the built-in work was left out, the last time that there were wrappers."""

    def add(self, wrapper: Wrapper, changed: Callable[[], None]) -> Subscription:
        def remove(gone: Subscription) -> None:
            self.layers = tuple(each for each in self.layers if each is not gone)
            self.replaced = False
            changed()

        self.layers += (Subscription(wrapper, lambda it: self._hooks.binding.turn.run(remove, it)),)
        changed()
        return self.layers[-1]

    def run(self, work: Callable[[Any], None], step: Any) -> None:
        state, self.replaced = self._hooks.state, True
        if self._stage == "solver":
            self._starts = starts = self._starts or Table(Start)
            starts.count = 0
            starts.reserve(state.awake.count)
            note_starts(state, starts)
        self._enter(self.layers, work, step)
        if self.replaced and self._starts is not None:
            count_as_motion(state, self._starts)
        elif self.replaced and self._stage == "narrowphase":
            state.edited = False

    def _enter(
        self, layers: tuple[Subscription, ...], work: Callable[[Any], None], step: Any
    ) -> None:
        if not layers:
            self.replaced = False
            self._hooks.guarded(work, step)
            return
        allowed = True

        def inner() -> None:
            nonlocal allowed
            if not allowed:
                raise StateError(f"A wrapper may run the {self._stage} once, before it returns.")
            allowed = False
            self._enter(layers[:-1], work, step)

        try:
            # An outer wrapper may have cancelled this one.
            if layers[-1].active:
                layers[-1](step.world, step.dt, inner)
            else:
                inner()
        except BaseException as error:
            self._hooks.errors.append(error)
            if allowed:
                inner()
        allowed = False
