"""The worker threads, which all worlds share. Between steps they sleep on a queue."""

import os
from queue import SimpleQueue
from threading import Thread

from ecsphys.storage.parallel import worker_loop
from ecsphys.storage.state import State
from ecsphys.storage.work_queue import RUNNING

# With less than this awake, a step is over before a worker has woken.
FEWEST_BODIES = 256

_calls: list[SimpleQueue[State]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_calls.clear)


def _serve(calls: SimpleQueue[State]) -> None:
    while True:
        worker_loop(calls.get())


def start_workers(state: State, threads: int) -> None:
    if state.awake.count < FEWEST_BODIES:
        return
    while len(_calls) < threads - 1:
        _calls.append(SimpleQueue())
        Thread(target=_serve, args=(_calls[-1],), name="ecsphys worker", daemon=True).start()
    state.queue.workers = threads - 1
    state.queue.cells[RUNNING] = 1
    for calls in _calls[: threads - 1]:
        if calls.empty():
            calls.put(state)


def stop_workers(state: State) -> None:
    state.queue.workers = state.queue.cells[RUNNING] = 0
