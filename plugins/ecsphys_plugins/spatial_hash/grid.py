"""The kernels of the spatial hash.

A box is filed once: under the cell of its lower left corner, at the level whose cells are about
its size. So a search looks, at each level in use, in the cells that its own box covers and in
those just left of and below them. The boxes that hash to one bucket form a linked list.
"""

from math import floor, frexp, ldexp
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecsphys_plugins._compiling import helper, kernel

Array = NDArray[Any]

NONE = -1
# Cells are 2 ** (level - FINEST) metres wide.
LEVELS, FINEST = 80, 10
# The size, in cells, of the largest box that a level takes.
LARGEST = 1.0
# A search gives up past this. It may find a pair twice, and a world holds 4,000,000.
MOST_FOUND = 10_000_000

# A box is in two lists: its bucket's, and its level's.
LINK = np.dtype([(name, np.int32) for name in ("next", "previous", "head")])
LEVEL = np.dtype([("count", np.int64), ("width", np.float64), ("height", np.float64)])


class Grid(NamedTuple):
    buckets: Array
    """The first box of each bucket."""
    links: Array
    firsts: Array
    """The first box of each level."""
    level_links: Array
    levels: Array
    """How many boxes each level has, and the largest that it has had since it was empty."""


def empty(capacity: int) -> Grid:
    buckets = np.full(1 << (2 * capacity).bit_length(), NONE, np.int32)
    links, firsts = np.full(capacity, NONE, LINK), np.full(LEVELS, NONE, np.int32)
    return Grid(buckets, links, firsts, links.copy(), np.zeros(LEVELS, LEVEL))


_BOXES, _ROWS = np.zeros((0, 4)), np.zeros(0, np.int64)
_BOXES.flags.writeable = False


@helper
def _cell(position: float, scale: float) -> int:
    return floor(min(max(position * scale, -1e18), 1e18))


@helper
def _bucket(heads: Array, level: int, x: int, y: int) -> int:
    # Neighbours along x stay neighbours in memory.
    return (x + y * 1_640_531_513 + level * 668_265_263) & (len(heads) - 1)


@helper
def _overlap(boxes: Array, a: int, b: int) -> int:
    across = (boxes[a, 0] <= boxes[b, 2]) & (boxes[b, 0] <= boxes[a, 2])
    return int(across & (boxes[a, 1] <= boxes[b, 3]) & (boxes[b, 1] <= boxes[a, 3]))


@helper
def _unlink(heads: Array, links: Array, row: int) -> None:
    link = links[row]
    if link.previous == NONE:
        heads[link.head] = link.next
    else:
        links[link.previous].next = link.next
    if link.next != NONE:
        links[link.next].previous = link.previous
    link.head = NONE


@helper
def _link(heads: Array, links: Array, row: int, head: int) -> None:
    link = links[row]
    link.head, link.previous, link.next = head, NONE, heads[head]
    if link.next != NONE:
        links[link.next].previous = row
    heads[head] = row


@helper
def _try_list(links: Array, other: int, boxes: Array, row: int, found: Array, count: int) -> int:
    """Each candidate is written, and kept by counting it, which spares a branch."""
    while other != NONE:
        place = min(count, len(found) - 1)
        found[place, 0], found[place, 1] = row, other
        count += _overlap(boxes, row, other) & (other != row)
        other = links[other].next
    return count


@kernel(empty(0), _BOXES, _ROWS)
def refile(grid: Grid, boxes: Array, changed: Array) -> None:
    buckets, links, firsts, level_links, levels = grid
    for row in changed:
        if links[row].head != NONE:
            levels[level_links[row].head].count -= 1
            _unlink(buckets, links, row)
            _unlink(firsts, level_links, row)
        width, height = boxes[row, 2] - boxes[row, 0], boxes[row, 3] - boxes[row, 1]
        if width < 0.0:
            continue
        index = min(max(frexp(max(width, height, 1e-9) / LARGEST)[1] + FINEST, 0), LEVELS - 1)
        level, scale = levels[index], ldexp(1.0, FINEST - index)
        level.width = max(level.width, width) if level.count else width
        level.height = max(level.height, height) if level.count else height
        level.count += 1
        x, y = _cell(boxes[row, 0], scale), _cell(boxes[row, 1], scale)
        _link(buckets, links, row, _bucket(buckets, index, x, y))
        _link(firsts, level_links, row, index)


@kernel(empty(0), _BOXES, _ROWS, np.zeros((0, 2), np.int64))
def search(grid: Grid, boxes: Array, changed: Array, found: Array) -> int:
    """Find the pairs of the changed boxes. Returns how many there are, even if they do not fit."""
    buckets, links, firsts, level_links, levels = grid
    count = 0
    for index in range(LEVELS):
        level, scale = levels[index], ldexp(1.0, FINEST - index)
        if level.count == 0:
            continue
        # The extra covers the rounding in a box's width.
        width, height = 1.000001 * level.width, 1.000001 * level.height
        for row in changed:
            if count > MOST_FOUND:
                return count
            if links[row].head == NONE:
                continue
            left, right = _cell(boxes[row, 0] - width, scale), _cell(boxes[row, 2], scale)
            bottom, top = _cell(boxes[row, 1] - height, scale), _cell(boxes[row, 3], scale)
            if (right - left + 1.0) * (top - bottom + 1.0) >= level.count:
                count = _try_list(level_links, firsts[index], boxes, row, found, count)
                continue
            for y in range(bottom, top + 1):
                for x in range(left, right + 1):
                    first = buckets[_bucket(buckets, index, x, y)]
                    count = _try_list(links, first, boxes, row, found, count)
    return count
