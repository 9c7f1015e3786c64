"""The part of `State` that decides the future, as raw bytes or as named columns."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, get_origin

import numpy as np
from numpy.typing import NDArray

from ecsphys.jit import Row, Table
from ecsphys.jit.rows import dtype_of, is_pointer, offset_of, size_of
from ecsphys.storage.state import State

SCRATCH = frozenset(
    {"found", "keyed", "strikes", "reports", "work", "team", "seeds", "audience", "watched_runs"}
)
"""Fields that mean nothing between calls, or that follow the listeners."""

REBUILT = frozenset({
    "buckets", "contacts.chain", "geometry", "static_tree", "kinematic_tree", "dynamic_tree",
    "bodies.options", "fixtures.material", "fixtures.geometry", "fixtures.marks", "fixtures.queued",
    "active.watched", "joints.frame", "joints.bearings", "joints.padding", "joints.load.padding",
})  # fmt: skip
"""What a new world works out from its components and listeners, so no file is trusted for it."""

Columns = dict[str, NDArray[Any]]


class Memory(NamedTuple):
    tables: list[tuple[int, bytes]]
    scalars: list[bytes]


class Tables:
    """Copies one world's memory out and back. Tables never shrink, so it always fits again."""

    def __init__(self, state: State) -> None:
        self._tables: list[tuple[Table[Any], int]] = []
        self._spans: list[memoryview] = []
        self._walk(state)

    def _walk(self, row: Row) -> None:
        memory = np.frombuffer(row, np.uint8).data  # type: ignore[call-overload]
        self._spans += [memory[start:end] for start, end in _scalar_spans(type(row))]
        for name, kind in row.FIELDS.items():
            if name not in SCRATCH and is_pointer(kind):
                inside = getattr(row, name)
                if isinstance(inside, Table):
                    self._tables.append((inside, size_of(inside.item)))
                else:
                    self._walk(inside)

    def read(self) -> Memory:
        return Memory(
            [(t.count, t.buffer[: t.count * size].tobytes()) for t, size in self._tables],
            [span.tobytes() for span in self._spans],
        )

    def write(self, memory: Memory) -> None:
        for (table, size), (count, data) in zip(self._tables, memory.tables, strict=True):
            table.buffer[: len(data)] = data
            if table.count > count:
                # A row that has never been used is expected to be zero.
                table.memory[len(data) : table.count * size] = 0
            table.count = count
        for span, data in zip(self._spans, memory.scalars, strict=True):
            span[:] = data


@cache
def _scalar_spans(row: type[Row]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    adjacent = False
    for name, kind in row.FIELDS.items():
        wanted = name not in SCRATCH and not is_pointer(kind)
        if wanted:
            start = spans.pop()[0] if adjacent else offset_of(row, name)
            spans.append((start, offset_of(row, name) + size_of(kind)))
        adjacent = wanted
    return spans


def stored_tables(state: State) -> dict[str, Table[Any]]:
    return {
        name: getattr(state, name)
        for name, kind in State.FIELDS.items()
        if get_origin(kind) is Table and name not in SCRATCH | REBUILT
    }


def columns_of(state: State) -> Columns:
    """Views of all that is stored, by dotted name. The scalars are the one row of "world"."""
    whole = np.frombuffer(state, dtype_of(State))  # type: ignore[call-overload]
    columns: Columns = {}
    for name in whole.dtype.names:
        if name not in SCRATCH:
            columns.update(leaves(f"world.{name}", whole[name]))
    for name, table in stored_tables(state).items():
        # These tables run on to their leader's spare rows.
        leader: dict[str, Table[Any]] = {
            "boxes": state.fixtures,
            "old_boxes": state.fixtures,
            "traces": state.bodies,
        }
        rows = table.array[: leader[name].count] if name in leader else table.used
        columns.update(leaves(name, rows))
    return columns


def leaves(name: str, rows: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    if name in REBUILT:
        return
    if rows.dtype.names is None:
        yield name, rows
    for field in rows.dtype.names or ():
        yield from leaves(f"{name}.{field}", rows[field])
