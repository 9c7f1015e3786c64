"""Holding Ctrl-C back until a step is done, so that it cannot cut an edit of the tables in half."""

# `signal` wraps each call in conversions that take ten times as long as the call.
from _signal import SIGINT, getsignal, signal  # type: ignore[import-not-found]
from collections.abc import Callable
from types import FrameType


class Interrupts:
    def __init__(self) -> None:
        self._held = False

    def shield(self, work: Callable[[], None]) -> None:
        """Do the work, then pass on an interrupt. A second gets through, for code that is stuck."""
        self._handler = handler = getsignal(SIGINT)
        try:
            shielded = callable(handler) and signal(SIGINT, self)
        except ValueError:
            # Only the main thread is ever interrupted.
            shielded = False
        if not shielded:
            return work()
        try:
            work()
        finally:
            if (newer := signal(SIGINT, handler)) is not self:
                signal(SIGINT, newer)
            if self._held:
                self._held = False
                handler(SIGINT, None)

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if self._held:
            self._handler(number, frame)
        self._held = True
