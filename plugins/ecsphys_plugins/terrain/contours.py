"""Marching squares: the lines along which a picture is half opaque.

Four neighbouring pixel centres make a square. The line crosses each side of it that has one solid
end, at the share

    t = (HALF - alpha_0) / (alpha_1 - alpha_0)

of the way along, so soft edges give smooth outlines. Two squares find the very same point on the
side that they share, even in different chunks, and that is how the pieces are joined.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

# Between two whole numbers, so a line never runs through a pixel's centre.
HALF = 127.5

Point = tuple[float, float]


def _pairs(case: int) -> list[tuple[int, int]]:
    """The sides that a square's links join, if bit n of `case` says that corner n is solid.

    Corners go clockwise from the top left, and side n leaves corner n.
    """
    sides = [side for side in range(4) if case >> side & 1 != case >> (side + 1) % 4 & 1]
    # Each link runs from where the solid ends to where it next begins.
    if not case & 1:
        sides = sides[1:] + sides[:1]
    return list(zip(sides[::2], sides[1::2], strict=True))


_PAIRS = [_pairs(case) for case in range(16)]


def trace(alpha: NDArray[np.uint8], top: int, left: int) -> Iterator[list[Point]]:
    """Lines of (row, column), given those of the first pixel. A loop ends where it began."""
    onward = dict(_links(alpha, top, left))
    ends = set(onward.values())
    # Open lines are taken from their heads. The links that are then left form loops.
    for start in [point for point in onward if point not in ends] + list(onward):
        line = [start]
        while line[-1] in onward:
            line.append(onward.pop(line[-1]))
        if len(line) > 1:
            yield line


def _links(alpha: NDArray[np.uint8], top: int, left: int) -> Iterator[tuple[Point, Point]]:
    solid = (alpha > HALF).view(np.uint8)
    if solid.all():
        return
    cases = solid[:-1, :-1] + 2 * solid[:-1, 1:] + 4 * solid[1:, 1:] + 8 * solid[1:, :-1]
    rows, columns = np.nonzero(cases % 15)
    if not len(rows):
        return
    # For each side, in turn: the steps down and across to its first pixel, and on to its second.
    down, across = rows[:, None] + (0, 0, 1, 0), columns[:, None] + (0, 1, 0, 0)
    lower, further = np.array([0, 1, 0, 1]), np.array([1, 0, 1, 0])
    first = alpha[down, across].astype(np.float64)
    rise = alpha[down + lower, across + further] - first
    t = (HALF - first) / np.where(rise, rise, 1)
    ys, xs = (top + down + t * lower).tolist(), (left + across + t * further).tolist()
    for case, y, x in zip(cases[rows, columns].tolist(), ys, xs, strict=True):
        for start, end in _PAIRS[case]:
            yield (y[start], x[start]), (y[end], x[end])
