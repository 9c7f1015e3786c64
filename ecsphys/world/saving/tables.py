"""The part of `State` that decides the future, as raw bytes."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ecsphys.jit import Row, Table
from ecsphys.jit.rows import is_pointer, offset_of, size_of
from ecsphys.storage.state import State

SCRATCH = frozenset(
    {
        "index_buffer",
        "sort_buffer",
        "toi_pairs",
        "event_buffer",
        "work",
        "queue",
        "build_items",
        "listener_masks",
        "watched_runs",
    }
)
"""Fields that mean nothing between calls, or that follow the listeners."""


class RawTables(NamedTuple):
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

    def read(self) -> RawTables:
        return RawTables(
            [(t.count, t.buffer[: t.count * size].tobytes()) for t, size in self._tables],
            [span.tobytes() for span in self._spans],
        )

    def write(self, memory: RawTables) -> None:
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
