"""The helper threads, which all worlds share. Between steps they sleep on a queue."""

import os
from queue import SimpleQueue
from threading import Thread

from ecsphys.storage.parallel import assist
from ecsphys.storage.state import State
from ecsphys.storage.work_queue import ON_DUTY

# With less than this awake, a step is over before a helper has woken.
FEWEST_BODIES = 256

_calls: list[SimpleQueue[State]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_calls.clear)


def _serve(calls: SimpleQueue[State]) -> None:
    while True:
        assist(calls.get())


def call_helpers(state: State, threads: int) -> None:
    if state.awake.count < FEWEST_BODIES:
        return
    while len(_calls) < threads - 1:
        _calls.append(SimpleQueue())
        Thread(target=_serve, args=(_calls[-1],), name="ecsphys helper", daemon=True).start()
    state.team.helpers = threads - 1
    state.team.cells[ON_DUTY] = 1
    for calls in _calls[: threads - 1]:
        if calls.empty():
            calls.put(state)


def dismiss_helpers(state: State) -> None:
    state.team.helpers = state.team.cells[ON_DUTY] = 0
