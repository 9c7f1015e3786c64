"""The forms that rules take, each checked for all rows at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.errors import InvalidValueError
from ecsphys.storage.bodies import NONE

Array = NDArray[Any]


class BrokenRule(InvalidValueError):
    """The tables are in a state that the engine never leaves them in."""


def require(holds: Any, otherwise: str) -> None:
    if holds is not True and not np.all(holds):
        raise BrokenRule(otherwise)


def within(values: Any, low: float, high: float, what: str) -> None:
    require((values >= low) & (values <= high), f"{what} is out of range")


def points_at(indices: Array, allowed: Array, what: str) -> None:
    """Each index names a row for which `allowed` is true."""
    within(indices, 0, len(allowed) - 1, what)
    require(allowed[indices], f"{what} names the wrong row")


def finite(rows: Array, what: str, limit: float = np.inf) -> None:
    """Every float in some records is finite, and less than a limit."""
    for name in rows.dtype.names or ():
        finite(rows[name], f"{what}.{name}", limit)
    if rows.dtype.kind == "f":
        require(np.abs(rows) < np.float64(limit), f"{what} is not finite")


def lists_exactly(listed: Array, wanted: Array, what: str) -> None:
    """A list holds each row for which `wanted` is true once, and no other."""
    exact = np.array_equal(np.sort(listed), np.flatnonzero(wanted))
    require(exact, f"{what} has the wrong members")


def linked(heads: Array, following: Array, member: Array, owner: Array, what: str) -> None:
    """Following the links from `heads[n]` visits just the members whose owner is `n`, and ends."""
    rows = np.flatnonzero(member)
    targets = np.concatenate([heads, following[rows]])
    sources = np.concatenate([np.arange(len(heads)), owner[rows]])
    lists_exactly(targets[targets != NONE], member, what)
    require(owner[targets[targets != NONE]] == sources[targets != NONE], f"{what} are crossed")
    ends(np.where(member, following, NONE), what)


def ends(following: Array, what: str) -> None:
    """No run of links is a cycle. Each pass doubles the length of a jump."""
    jumps = np.append(following, NONE)
    for _ in range(len(jumps).bit_length()):
        jumps = jumps[jumps]
    require(jumps == NONE, f"{what} form a cycle")


def free_list(head: int, following: Array, free: Array, what: str) -> None:
    linked(np.array([head]), following, free, np.zeros(len(free), int), what)
