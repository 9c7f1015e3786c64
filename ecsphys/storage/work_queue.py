"""The board on which the stepping thread posts work for other threads."""

from typing import Annotated

from ecsphys.jit import Array, Row

# Cells, on a cache line for each purpose.
UNCLAIMED = 0
FINISHED = 8
RUNNING = 16
COUNTER = 24
SECOND_COUNTER = 25


class WorkQueue(Row):
    cells: Annotated[Array[int], 32]
    workers: int  # called for this step
    routine: int  # a pointer to a function of (state, task, begin, end)
    task: int
    begin: int
    end: int
    chunk: int
