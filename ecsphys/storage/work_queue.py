"""The loop that the stepping thread is sharing with the workers. `parallel.py` runs it."""

from typing import Annotated

from ecsphys.jit import Array, Row

# The atomic cells. Eight fill a cache line, and each purpose has a line to itself.
UNCLAIMED = 0  # the range of chunks that no thread has taken
FINISHED = 8  # how many chunks the workers have done, ever
RUNNING = 16  # not zero while the workers should keep looking for work
COUNTER = 24  # these two are for the routine's own use
SECOND_COUNTER = 25


class WorkQueue(Row):
    cells: Annotated[Array[int], 32]
    workers: int  # started for this step
    routine: int  # a pointer to a function of (state, task, begin, end)
    task: int
    begin: int
    end: int
    chunk: int  # iterations in each
