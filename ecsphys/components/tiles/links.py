"""Joins the edges of tiles into chains.

Each tile brings the edges of its own outline, with the solid on their left. Where two tiles meet,
their edges run opposite ways and cancel. What remains is joined end to end, into chains:

    +--<--+--<--+        +-----<-----+
    v     ^v    ^   =>   v           ^
    +-->--+-->--+        +----->-----+

A chain stops at the chunk's border, and where the surface changes. It then takes the next link's
direction as a ghost vertex, so bodies slide on as if it had not stopped. Corners lie on a grid of
whole numbers, which makes all of this exact.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ecsphys.geometry.chain import Chain
from ecsphys.geometry.core import Point
from ecsphys.geometry.vector import Vec2

# The steps of the grid along a cell's side. Every usual fraction of a cell is a whole number.
UNIT = 256 * 9 * 5 * 7

Corner: TypeAlias = tuple[int, int]
Edge: TypeAlias = tuple[Corner, Corner]


class Link(NamedTuple):
    start: Corner
    end: Corner
    surface: int
    """Below 0, it belongs to another chunk, and serves only for ghost vertices."""


def without(edge: Edge, cover: Edge) -> list[Edge]:
    """What is left of an edge, if another runs the same way along some of it."""
    (start, end), (first, last) = edge, cover
    way = _step(start, end)
    low, high = _dot(way, _step(start, first)), _dot(way, _step(start, last))
    on_line = _cross(way, _step(start, first)) == 0 == _cross(way, _step(start, last))
    if not on_line or max(low, 0) >= min(high, _dot(way, way)):
        return [edge]
    return [(start, first)] * (low > 0) + [(last, end)] * (high < _dot(way, way))


def chains(links: Sequence[Link], cell: Vec2) -> Iterator[tuple[int, Chain]]:
    """Each run of links that have one surface, with that surface."""
    leaving, arriving = defaultdict(list), defaultdict(list)
    for link in links:
        leaving[link.start].append(link)
        arriving[link.end].append(link)
    own = [link for link in links if link.surface >= 0]
    before = {link: _neighbour(link.start, link.end, arriving[link.start], 0) for link in own}
    after = {link: _neighbour(link.end, link.start, leaving[link.end], 1) for link in own}

    def runs_on(link: Link | None, following: Link | None) -> bool:
        if link is None or following is None or link.surface != following.surface:
            return False
        return after[link] is following and before[following] is link

    taken: set[Link] = set()
    # Open chains are taken from their heads. The links that are then left form loops.
    for first in [link for link in own if not runs_on(before[link], link)] + own:
        if first in taken:
            continue
        run = [first]
        while runs_on(run[-1], following := after[run[-1]]) and following is not first:
            assert following is not None
            run.append(following)
        taken.update(run)
        if runs_on(run[-1], first):
            yield first.surface, Chain(in_metres(_bends([run[-1], *run]), cell), loop=True)
            continue
        # A chain whose ends met would be taken for a loop.
        for part in (run[:1], run[1:]) if first.start == run[-1].end else (run,):
            head, tail = part[0], part[-1]
            previous, onward = before[head], after[tail]
            chain = Chain(
                in_metres([head.start, *_bends(part), tail.end], cell),
                before=previous and _ghost(head.start, previous.start, cell),
                after=onward and _ghost(tail.end, onward.end, cell),
            )
            yield first.surface, chain


def in_metres(corners: Iterable[Point], cell: Vec2) -> list[Point]:
    width, height = cell
    return [(x / UNIT * width, y / UNIT * height) for x, y in corners]


def _neighbour(corner: Corner, far: Corner, candidates: list[Link], end: int) -> Link | None:
    """The link that meets another at a corner, across the empty space to their right.

    Where two tiles touch at just a corner, that leaves no point for a body to catch on.
    """
    if len(candidates) < 2:
        return candidates[0] if candidates else None
    back = _step(corner, far)

    def turn(link: Link) -> float:
        """Rises with the angle from `back`, from 0 to 4, with no trigonometry."""
        way = _step(corner, link.end if end else link.start)
        along, across = _dot(back, way), _cross(back, way) * (1 if end else -1)
        share = along / (abs(along) + abs(across))
        return 1 - share if across > 0 else 3 + share

    return min(candidates, key=turn)


def _bends(run: Sequence[Link]) -> list[Corner]:
    """The corners between links, without those where the line goes straight on."""
    ways = [_step(link.start, link.end) for link in run]
    return [
        link.end
        for link, way, onward in zip(run, ways, ways[1:], strict=False)
        if _cross(way, onward) or _dot(way, onward) < 0
    ]


def _ghost(corner: Corner, towards: Corner, cell: Vec2) -> Point:
    """A cell away, so that it does not depend on the length of the next link."""
    x, y = _step(corner, towards)
    longest = max(abs(x), abs(y))
    return in_metres([(corner[0] + x * UNIT / longest, corner[1] + y * UNIT / longest)], cell)[0]


def _step(a: Corner, b: Corner) -> Corner:
    return b[0] - a[0], b[1] - a[1]


def _dot(a: Corner, b: Corner) -> int:
    return a[0] * b[0] + a[1] * b[1]


def _cross(a: Corner, b: Corner) -> int:
    return a[0] * b[1] - a[1] * b[0]
