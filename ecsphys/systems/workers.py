"""The worker threads, which all worlds share. Between steps they sleep on a queue.

Threads pass data to and fro in every step. Where cores are far apart or busy, that costs more than
sharing the work saves. Results are the same either way, so a world now and then times a few steps
the other way, and keeps to the quicker. It does so at once if its steps come to take longer than
those of the other way did, and otherwise as often as it can afford.
"""

import os
from math import inf
from queue import SimpleQueue
from threading import Thread
from time import perf_counter

from ecsphys.storage.parallel import worker_loop
from ecsphys.storage.state import State
from ecsphys.storage.work_queue import RUNNING

# With less than this awake, a step is over before a worker has woken.
FEWEST_BODIES = 256

# These are empirical. A trial is one step that warms the caches, and then those that are timed.
TIMED_STEPS = 3
SHORTEST_WAIT, LONGEST_WAIT = 8, 256  # in steps, between trials
TRIAL_SHARE = 0.015  # of the time, that trials of the slower way may waste
SMOOTHING = 0.2  # the weight of the last step in the recent time
HANDICAP = 1.05  # on a shared step, which also takes a core, and the GIL for a moment afterwards
CLEAR_GAIN = 0.97  # the other way must take less than this share of the time
_INSTANT = 1e-9

_calls: list[SimpleQueue[State]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_calls.clear)


def _serve(calls: SimpleQueue[State]) -> None:
    while True:
        worker_loop(calls.get())


class Workers:
    """One world's use of the threads."""

    def __init__(self, state: State) -> None:
        self._state, self._start = state, 0.0
        self._they_help = True
        # A trial begins when `_steps` reaches 0, and is compared with the steps just before it.
        self._wait, self._steps = SHORTEST_WAIT, -SHORTEST_WAIT
        self._usual = self._tried = 0.0
        # The seconds of a step: lately, and the other way when that was last timed.
        self._recent, self._rival = 0.0, inf

    @property
    def wanted(self) -> bool:
        """Whether the next step is to be shared."""
        return self._they_help != (self._steps >= 0)

    def start(self, threads: int) -> None:
        state, self._start = self._state, perf_counter()
        if not self.wanted:
            return
        while len(_calls) < threads - 1:
            _calls.append(SimpleQueue())
            Thread(target=_serve, args=(_calls[-1],), name="ecsphys worker", daemon=True).start()
        state.queue.workers = threads - 1
        state.queue.cells[RUNNING] = 1
        for calls in _calls[: threads - 1]:
            if calls.empty():
                calls.put(state)

    def stop(self) -> None:
        queue = self._state.queue
        queue.workers = queue.cells[RUNNING] = 0
        self.note_time(perf_counter() - self._start)

    def note_time(self, seconds: float) -> None:
        """Take in how long a step took, and decide if that ends a trial."""
        if self.wanted:
            seconds *= HANDICAP
        if self._steps > 0:
            self._tried += seconds
        elif -TIMED_STEPS <= self._steps < 0:
            self._usual += seconds
        elif self._steps < 0:
            self._recent += SMOOTHING * (seconds - self._recent)
            if self._recent > self._rival and self._wait + self._steps >= SHORTEST_WAIT:
                self._steps = -TIMED_STEPS - 1
        self._steps += 1
        if self._steps > TIMED_STEPS:
            self._end_trial()

    def _end_trial(self) -> None:
        kept, other = self._usual / TIMED_STEPS, self._tried / TIMED_STEPS
        if other < CLEAR_GAIN * kept:
            # Noise may have decided it, so it is soon checked.
            self._they_help, self._wait = not self._they_help, SHORTEST_WAIT
            kept, other = other, kept
        else:
            wasted_steps = (TIMED_STEPS + 1) * (other - kept) / max(kept, _INSTANT)
            affordable = int(wasted_steps / TRIAL_SHARE)
            self._wait = max(SHORTEST_WAIT, min(affordable, 4 * self._wait, LONGEST_WAIT))
        self._recent, self._rival = kept, other
        self._steps, self._usual, self._tried = -self._wait, 0.0, 0.0
