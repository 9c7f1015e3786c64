"""A world's time: fixed steps, and the accumulator that fits them to frames of any length."""

from dataclasses import dataclass

# Sixty frames of 1/60 must make sixty steps, however the sum rounds.
_NEARLY = 1.0 - 1e-9


@dataclass(slots=True)
class Clock:
    time: float = 0.0
    """The seconds simulated so far."""
    accumulator: float = 0.0
    """The seconds that have passed, and are not simulated yet."""
    alpha: float = 1.0
    """How far through the last step to draw."""

    def is_due(self, dt: float) -> bool:
        return self.accumulator >= dt * _NEARLY

    def spend(self, dt: float) -> None:
        self.accumulator = max(self.accumulator - dt, 0.0)

    def drop_backlog(self, dt: float) -> None:
        """Give up the whole steps that are due, and keep the part of one."""
        self.accumulator = self.accumulator % dt if self.accumulator >= dt else 0.0
