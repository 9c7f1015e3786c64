"""The tables as named columns, which is how files and pickles hold them.

A column's stored name is part of the format, and never changes. It is the dotted name of its field
unless `STORED_AS` says otherwise, so renaming a field takes one entry there. The scalars of `State`
are the one row of the table "world".
"""

from collections.abc import Iterator
from typing import Any, get_origin

import numpy as np
from numpy.typing import NDArray

from ecsphys.jit import Table
from ecsphys.jit.rows import dtype_of
from ecsphys.storage.state import State
from ecsphys.world.invariants.rules import require
from ecsphys.world.saving.tables import SCRATCH

STORED_AS: dict[str, str] = {}
"""For a field's dotted name, the last part of its stored name. What is nested in it follows."""

ADDED_IN: dict[str, int] = {}
"""The version of the format that brought a column, if not the first. Older worlds get zeros."""

REBUILT = frozenset({
    "buckets", "contacts.chain", "geometry", "static_tree", "kinematic_tree", "dynamic_tree",
    "bodies.options", "fixtures.material", "fixtures.geometry", "fixtures.marks", "fixtures.queued",
    "active.watched", "joints.frame", "joints.bearings", "joints.padding", "joints.load.padding",
})  # fmt: skip
"""What a new world works out from its components and listeners, so no file is trusted for it."""

# These tables run on to the spare rows of the table that they follow.
_LEADERS = {"boxes": "fixtures", "old_boxes": "fixtures", "traces": "bodies"}

Columns = dict[str, NDArray[Any]]


def stored_tables(state: State) -> dict[str, Table[Any]]:
    """By their stored names."""
    return {STORED_AS.get(name, name): getattr(state, name) for name in _table_fields()}


def columns_of(state: State) -> Columns:
    """Views of all that is stored, by stored name."""
    scalars = np.frombuffer(state, dtype_of(State))  # type: ignore[call-overload]
    kept = [name for name in scalars.dtype.names if name not in SCRATCH]
    columns = dict(_leaves("world", "world", scalars[kept]))
    for name in _table_fields():
        rows = getattr(state, name).array[: getattr(state, _LEADERS.get(name, name)).count]
        columns.update(_leaves(name, STORED_AS.get(name, name), rows))
    return columns


def fill_columns(state: State, columns: Columns, version: int) -> None:
    """Copy stored columns into tables that have the right counts already."""
    targets = columns_of(state)
    for name in columns:
        require(name in targets, f"it has an unknown column, {name}")
    for name, target in targets.items():
        source = columns.get(name)
        if source is None:
            require(version < ADDED_IN.get(name, 1), f"it lacks the column {name}")
            target[...] = 0
        else:
            fits = source.shape == target.shape and source.dtype.kind == target.dtype.kind
            require(fits and source.itemsize <= target.itemsize, f"{name} has the wrong form")
            target[...] = source


def _table_fields() -> list[str]:
    unsaved = SCRATCH | REBUILT
    fields = State.FIELDS.items()
    return [name for name, kind in fields if get_origin(kind) is Table and name not in unsaved]


def _leaves(name: str, stored: str, rows: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    if name in REBUILT:
        return
    if rows.dtype.names is None:
        yield stored, rows
    for field in rows.dtype.names or ():
        inner = f"{name}.{field}"
        yield from _leaves(inner, f"{stored}.{STORED_AS.get(inner, field)}", rows[field])
