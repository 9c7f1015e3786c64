"""The particles, sorted by the cells of a hashed grid. A row of cells is a run of buckets."""

from math import floor, isqrt
from typing import NamedTuple

import numpy as np

from ecsphys import Vec2
from ecsphys.compiled import Array

FARTHEST_CELL = 1e9


class Grid(NamedTuple):
    scale: float
    """Cells to a metre."""
    stride: int
    """Buckets from a cell to the one above it."""
    mask: int
    starts: Array[int]
    """Each bucket's first place in `order`. The last is its end."""
    order: Array[int]
    buckets: Array[int]
    """Of each particle."""
    points: Array[Vec2]
    """The positions, in `order`."""

    def cell(self, coordinate: float) -> int:
        return floor(min(max(coordinate * self.scale, -FARTHEST_CELL), FARTHEST_CELL))

    def file(self, positions: Array[Vec2]) -> None:
        """A counting sort, which keeps the particles' order within a bucket."""
        starts = self.starts
        for bucket in range(len(starts)):
            starts[bucket] = 0
        for particle in range(len(positions)):
            x, y = positions[particle]
            self.buckets[particle] = bucket = (
                self.cell(x) + self.cell(y) * self.stride
            ) & self.mask
            starts[bucket] += 1
        for bucket in range(1, len(starts)):
            starts[bucket] += starts[bucket - 1]
        for particle in range(len(positions) - 1, -1, -1):
            place = starts[self.buckets[particle]] - 1
            starts[self.buckets[particle]] = place
            self.order[place], self.points[place] = particle, positions[particle]

    def run(self, first: int, length: int) -> tuple[int, int]:
        """The places of some buckets in a row. Past the last place they go on from the first."""
        first &= self.mask
        if first + length <= self.mask + 1:
            return self.starts[first], self.starts[first + length]
        return self.starts[first], len(self.order) + self.starts[(first + length) & self.mask]


def grid_for(count: int, cell_size: float) -> Grid:
    size = 1 << max(count.bit_length(), 8)
    lists = np.empty(size + 1, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    stride = (3 * isqrt(size) // 2) | 1
    return Grid(1 / cell_size, stride, size - 1, *lists, np.empty((count, 2)))
