"""The loops of the spatial hash.

A box is filed once: under the cell of its lower left corner, at the level whose cells are about
its size. So a search looks, at each level in use, in the cells that its own box covers and in
those just left of and below them. The boxes that hash to one bucket form a linked list.
"""

from math import floor
from typing import NamedTuple

import numpy as np

from ecsphys.compiled import Array, compiled

Boxes = Array[Array[float]]

NONE = -1
# Cells are 2 ** (level - FINEST) metres wide, and a level takes the boxes that are smaller.
LEVELS, FINEST = 80, 10
# A search gives up past this. It may find a pair twice, and a world holds 4,000,000.
MOST_FOUND = 10_000_000

# The columns of a box's link.
NEXT, PREVIOUS, HEAD = range(3)


class Lists(NamedTuple):
    """Doubly linked lists of boxes."""

    heads: Array[int]
    links: Array[Array[int]]

    def unlink(self, row: int) -> None:
        link = self.links[row]
        if link[PREVIOUS] == NONE:
            self.heads[link[HEAD]] = link[NEXT]
        else:
            self.links[link[PREVIOUS]][NEXT] = link[NEXT]
        if link[NEXT] != NONE:
            self.links[link[NEXT]][PREVIOUS] = link[PREVIOUS]
        link[HEAD] = NONE

    def link(self, row: int, head: int) -> None:
        link = self.links[row]
        link[HEAD], link[PREVIOUS], link[NEXT] = head, NONE, self.heads[head]
        if link[NEXT] != NONE:
            self.links[link[NEXT]][PREVIOUS] = row
        self.heads[head] = row


class Grid(NamedTuple):
    """A box is in two lists: its bucket's, and its level's."""

    buckets: Lists
    levels: Lists
    counts: Array[int]
    """How many boxes each level has."""
    widths: Array[float]
    """The greatest that each level has had since it was empty, like `heights`."""
    heights: Array[float]
    scales: Array[float]
    """Each level's cells to a metre."""

    def bucket(self, level: int, x: int, y: int) -> int:
        # Neighbours along x stay neighbours in memory.
        return (x + y * 1_640_531_513 + level * 668_265_263) & (len(self.buckets.heads) - 1)


def empty(capacity: int) -> Grid:
    def lists(count: int) -> Lists:
        return Lists(np.full(count, NONE, np.int64), np.full((capacity, 3), NONE, np.int64))

    buckets, scales = lists(1 << (2 * capacity).bit_length()), 2.0 ** (FINEST - np.arange(LEVELS))
    counts = np.zeros(LEVELS, np.int64)
    return Grid(buckets, lists(LEVELS), counts, np.zeros(LEVELS), np.zeros(LEVELS), scales)


def _cell(position: float, scale: float) -> int:
    return floor(min(max(position * scale, -1e18), 1e18))


def _level(grid: Grid, size: float) -> int:
    level = FINEST
    while level > 0 and size * grid.scales[level - 1] < 1.0:
        level -= 1
    while level < LEVELS - 1 and size * grid.scales[level] >= 1.0:
        level += 1
    return level


def _try_list(
    lists: Lists, head: int, boxes: Boxes, row: int, found: Array[Array[int]], count: int
) -> int:
    """Each candidate is written, and kept by counting it, which spares a branch."""
    own, other = boxes[row], lists.heads[head]
    while other != NONE:
        box, pair = boxes[other], found[min(count, len(found) - 1)]
        pair[0], pair[1] = row, other
        across = (own[0] <= box[2]) & (box[0] <= own[2])
        count += across & (own[1] <= box[3]) & (box[1] <= own[3]) & (other != row)
        other = lists.links[other][NEXT]
    return count


@compiled
def refile(grid: Grid, boxes: Boxes, changed: Array[int]) -> None:
    for index in range(len(changed)):
        row = changed[index]
        if grid.buckets.links[row][HEAD] != NONE:
            grid.counts[grid.levels.links[row][HEAD]] -= 1
            grid.buckets.unlink(row)
            grid.levels.unlink(row)
        box = boxes[row]
        width, height = box[2] - box[0], box[3] - box[1]
        if width < 0.0:
            continue
        level = _level(grid, max(width, height))
        grid.widths[level] = max(grid.widths[level], width) if grid.counts[level] else width
        grid.heights[level] = max(grid.heights[level], height) if grid.counts[level] else height
        grid.counts[level] += 1
        x, y = _cell(box[0], grid.scales[level]), _cell(box[1], grid.scales[level])
        grid.buckets.link(row, grid.bucket(level, x, y))
        grid.levels.link(row, level)


@compiled
def search(grid: Grid, boxes: Boxes, changed: Array[int], found: Array[Array[int]]) -> int:
    """Find the pairs of the changed boxes. Returns how many there are, even if they do not fit."""
    count = 0
    for level in range(LEVELS):
        # The extra covers the rounding in a box's width.
        width, height = 1.000001 * grid.widths[level], 1.000001 * grid.heights[level]
        scale = grid.scales[level]
        for index in range(len(changed) if grid.counts[level] else 0):
            row = changed[index]
            if count > MOST_FOUND:
                return count
            if grid.buckets.links[row][HEAD] == NONE:
                continue
            box = boxes[row]
            left, right = _cell(box[0] - width, scale), _cell(box[2], scale)
            bottom, top = _cell(box[1] - height, scale), _cell(box[3], scale)
            if (right - left + 1.0) * (top - bottom + 1.0) >= grid.counts[level]:
                count = _try_list(grid.levels, level, boxes, row, found, count)
                continue
            for y in range(bottom, top + 1):
                for x in range(left, right + 1):
                    head = grid.bucket(level, x, y)
                    count = _try_list(grid.buckets, head, boxes, row, found, count)
    return count
