"""Timers: an event and the time left until it is emitted."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ecsphys.gameplay.waitable import EPSILON
from ecsphys.saved_classes import saved_by_name

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.gameplay.events import Events


@saved_by_name
@dataclass(eq=False)
class Timer:
    """Emits `event` in `remaining` seconds, and then every `period` if it has one."""

    remaining: float
    event: object
    period: float | None = None
    owner: Entity | None = None
    _stopped: bool = field(default=False, init=False, repr=False)

    def cancel(self) -> None:
        """Stop it. Safe twice."""
        self._stopped = True

    def _advance(self, dt: float, events: Events) -> None:
        self.remaining -= dt
        while self.remaining <= EPSILON and not self.done:
            if self.period is None:
                self.remaining, self._stopped = 0.0, True
            else:
                self.remaining += self.period
            events.emit(self.event)

    @property
    def done(self) -> bool:
        """Whether it will fire no more: it has run out, was cancelled or has lost its owner."""
        return self._stopped or (self.owner is not None and not self.owner.alive)
