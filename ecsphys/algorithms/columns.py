"""The solver slot's arrays: making them, and lending them to kernels."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ecsphys.algorithms.protocols import Solution, SolverBodies, SolverContacts, SolverJoints
from ecsphys.jit import Row
from ecsphys.jit.allocation import address_of
from ecsphys.jit.rows import size_of

R = TypeVar("R", bound=Row)
Columns = SolverBodies | SolverContacts | SolverJoints | Solution

# The shape of one row, where that is not a single number.
_SHAPES = {
    **dict.fromkeys(("velocities", "accelerations", "offsets", "bodies", "normals"), (2,)),
    **dict.fromkeys(("separations", "normal_impulses"), (2,)),
    **dict.fromkeys(("anchors_a", "anchors_b"), (2, 2)),
    "jacobians": (6,),
    "impulses": (3,),
}
_DTYPES = {"bodies": np.int64, "counts": np.int64, "paired": np.bool_}


def shape_of(name: str, count: int) -> tuple[int, ...]:
    return (count, *_SHAPES.get(name, ()))


def empty(kind: Any, count: int) -> Any:
    return kind._make(np.empty(shape_of(n, count), _DTYPES.get(n, float)) for n in kind._fields)


def no_solution(bodies: int, contacts: int) -> Solution:
    counts = (bodies,) * 4 + (contacts,) * 2
    return Solution._make(map(np.zeros, map(shape_of, Solution._fields, counts)))


def lend(columns: R, arrays: Columns) -> R:
    """Point a row's tables at contiguous arrays of the right types."""
    array: NDArray[Any]
    for name, array in zip(arrays._fields, arrays, strict=True):
        table = getattr(columns, name)
        table.array, table.address = array, address_of(array)
        table.capacity = table.count = array.nbytes // size_of(table.item)
    return columns
