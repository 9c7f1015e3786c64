"""Timers: an event and the time left until it is emitted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ecsphys.gameplay.scripts import EPSILON

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.gameplay.events import Events


@dataclass(eq=False)
class Timer:
    """Emits `event` in `remaining` seconds, and then every `period` if it has one."""

    remaining: float
    event: object
    period: float | None = None
    owner: Entity | None = None
    done: bool = False

    def cancel(self) -> None:
        """Stop it. Safe twice."""
        self.done = True

    def advance(self, dt: float, events: Events) -> None:
        self.remaining -= dt
        while self.remaining <= EPSILON and self.live:
            if self.period is None:
                self.remaining, self.done = 0.0, True
            else:
                self.remaining += self.period
            events.emit(self.event)

    @property
    def live(self) -> bool:
        """Whether it will still fire."""
        return not self.done and (self.owner is None or self.owner.alive)
