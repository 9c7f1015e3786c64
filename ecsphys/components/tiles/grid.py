"""A map's cells, in square chunks.

Nothing here is ever changed. An edit makes a new grid that shares all its other chunks with the old
one, so a snapshot keeps a single reference, and a cache finds what is new by comparing identities.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

Codes: TypeAlias = NDArray[np.uint32]
"""By row and column: a tile's place in the palette, above its flip bits. 0 is an empty cell."""
Chunk: TypeAlias = tuple[int, int]
"""A chunk's row and column."""
ByChunk: TypeAlias = tuple[tuple[T, ...], ...]

# Smaller chunks make an edit cheaper, but need more entities and split more chains.
SIDE = 16
_EMPTY = bytes(4 * SIDE * SIDE)


class Area(NamedTuple):
    """A rectangle of cells. Rows count down, and `bottom` and `right` lie just outside it."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def of(cls, chunk: Chunk) -> Area:
        top, left = chunk[0] * SIDE, chunk[1] * SIDE
        return cls(top, left, top + SIDE, left + SIDE)

    def grown(self, cells: int) -> Area:
        return Area(self.top - cells, self.left - cells, self.bottom + cells, self.right + cells)

    def overlaps(self, other: Area) -> bool:
        in_rows = self.top < other.bottom and other.top < self.bottom
        return in_rows and self.left < other.right and other.left < self.right


class Grid(NamedTuple):
    rows: int
    columns: int
    chunks: ByChunk[bytes]

    @classmethod
    def of(cls, codes: Codes) -> Grid:
        rows, columns = codes.shape
        padded = np.pad(codes, ((0, -rows % SIDE), (0, -columns % SIDE)))
        squares = padded.reshape(len(padded) // SIDE, SIDE, -1, SIDE).swapaxes(1, 2)
        return cls(rows, columns, tuple(tuple(map(_packed, band)) for band in squares))

    @property
    def area(self) -> Area:
        return Area(0, 0, self.rows, self.columns)

    def clipped(self, area: Area) -> Area:
        limits = (self.rows, self.columns) * 2
        return Area(*(min(max(edge, 0), most) for edge, most in zip(area, limits, strict=True)))

    def code(self, row: int, column: int) -> int:
        return int(self.square((row // SIDE, column // SIDE))[row % SIDE, column % SIDE])

    def square(self, chunk: Chunk) -> Codes:
        return np.frombuffer(self.chunks[chunk[0]][chunk[1]], np.uint32).reshape(SIDE, SIDE)

    def touching(self, area: Area) -> Iterator[Chunk]:
        """The chunks that hold some of an area."""
        return product(
            range(max(area.top, 0) // SIDE, -(-min(area.bottom, self.rows) // SIDE)),
            range(max(area.left, 0) // SIDE, -(-min(area.right, self.columns) // SIDE)),
        )

    def read(self, area: Area) -> Codes:
        """What lies outside the map is empty."""
        codes = np.zeros((area.bottom - area.top, area.right - area.left), np.uint32)
        for chunk in self.touching(area):
            in_area, in_chunk = _overlap(area, chunk)
            codes[in_area] = self.square(chunk)[in_chunk]
        return codes

    def written(self, area: Area, codes: Codes) -> Grid:
        """The grid with other codes in an area that lies within it."""
        changes = {}
        for chunk in self.touching(area):
            in_area, in_chunk = _overlap(area, chunk)
            square = self.square(chunk).copy()
            square[in_chunk] = codes[in_area]
            if (packed := _packed(square)) != self.chunks[chunk[0]][chunk[1]]:
                changes[chunk] = packed
        return self._replace(chunks=replaced(self.chunks, changes))

    def changed_since(self, other: Grid) -> Iterator[Chunk]:
        for row, (new, old) in enumerate(zip(self.chunks, other.chunks, strict=True)):
            if new is not old:
                yield from ((row, column) for column, each in enumerate(new) if each != old[column])


def replaced(table: ByChunk[T], changes: Mapping[Chunk, T]) -> ByChunk[T]:
    """A table with some entries changed. It shares the rows that have none."""
    edited = {row: list(table[row]) for row in {row for row, _ in changes}}
    for (row, column), value in changes.items():
        edited[row][column] = value
    bands = list(table)
    for row, band in edited.items():
        bands[row] = tuple(band)
    return tuple(bands)


def _packed(square: Codes) -> bytes:
    packed = square.tobytes()
    return _EMPTY if packed == _EMPTY else packed


def _overlap(area: Area, chunk: Chunk) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """What an area and a chunk share, as an index into each."""
    own = Area.of(chunk)
    top, bottom = max(area.top, own.top), min(area.bottom, own.bottom)
    left, right = max(area.left, own.left), min(area.right, own.right)
    first, second = (
        (slice(top - each.top, bottom - each.top), slice(left - each.left, right - each.left))
        for each in (area, own)
    )
    return first, second
