"""Splitting a loop between threads.

A loop's iterations must be independent, so the result is the same to the bit however it is split.
The stepping thread claims chunks from the front and workers from the back, so each keeps meeting
the data that is in its own cache. Nobody waits for a worker that has not turned up.
"""

from ecsphys.jit import atomic_add, atomic_read, atomic_swap_if, call, inner, kernel, pause
from ecsphys.storage.state import State
from ecsphys.storage.work_queue import FINISHED, RUNNING, UNCLAIMED, WorkQueue

CHUNKS_PER_THREAD = 4  # several, so that a quick thread can take over from a slow one
_HALF = 16  # bits for each end of the range of unclaimed chunks


@inner
def _claim(queue: WorkQueue, from_front: bool) -> int:
    """Take a chunk from one end, and return it, or -1 if none is left."""
    while True:
        span = atomic_read(queue.cells, UNCLAIMED)
        front, back = span >> _HALF, span & ((1 << _HALF) - 1)
        if front >= back:
            return -1
        rest = span + (1 << _HALF) if from_front else span - 1
        if atomic_swap_if(queue.cells, UNCLAIMED, span, rest):
            return front if from_front else back - 1


@inner
def _work(s: State, from_front: bool) -> int:
    """Run chunks until none is left, and return how many.

    The loop's description is read only with a chunk in hand, when it cannot change.
    """
    queue, done = s.queue, 0
    chunk = _claim(queue, from_front)
    while chunk >= 0:
        begin = queue.begin + chunk * queue.chunk
        call(queue.routine, s, queue.task, begin, min(begin + queue.chunk, queue.end))
        done += 1
        chunk = _claim(queue, from_front)
    return done


@inner
def parallel_for(s: State, routine: int, task: int, begin: int, end: int, grain: int) -> None:
    """Run a routine over a range, in chunks of at least `grain`, and return when all are done."""
    queue = s.queue
    if queue.workers == 0 or end - begin < 2 * grain:
        call(routine, s, task, begin, end)
        return
    wanted = CHUNKS_PER_THREAD * (queue.workers + 1)
    queue.routine, queue.task, queue.begin, queue.end = routine, task, begin, end
    queue.chunk = max((end - begin + wanted - 1) // wanted, grain)
    chunks = (end - begin + queue.chunk - 1) // queue.chunk
    finished = atomic_read(queue.cells, FINISHED)
    atomic_add(queue.cells, UNCLAIMED, chunks - atomic_read(queue.cells, UNCLAIMED))
    finished += chunks - _work(s, True)
    while atomic_read(queue.cells, FINISHED) != finished:
        pause()


@kernel
def worker_loop(s: State) -> None:
    """A worker's whole step."""
    while atomic_read(s.queue.cells, RUNNING) != 0:
        done = _work(s, False)
        if done > 0:
            atomic_add(s.queue.cells, FINISHED, done)
        pause()
