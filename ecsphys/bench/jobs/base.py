"""What a job is."""

from collections.abc import Callable
from typing import NamedTuple

Work = Callable[[], object]


class Job(NamedTuple):
    size: int
    """The usual one."""
    prepare: Callable[[int], Work]
    """Makes the input, which is not timed, and returns the work, which is."""
