"""The board on which the stepping thread posts work for other threads."""

from typing import Annotated

from ecsphys.jit import Array, Row

# Cells, on a cache line for each purpose.
UNCLAIMED = 0
FINISHED = 8
ON_DUTY = 16
TALLY = 24
SECOND_TALLY = 25


class Team(Row):
    cells: Annotated[Array[int], 32]
    helpers: int  # called for this step
    routine: int  # a pointer to a function of (state, task, begin, end)
    task: int
    begin: int
    end: int
    chunk: int
