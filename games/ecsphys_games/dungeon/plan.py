"""Makes up a dungeon: a tree of rooms on a grid of plots, with a few loops added."""

from dataclasses import dataclass, field
from random import Random
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Pair = tuple[int, int]
Area = tuple[slice, slice]
"""Columns and then rows, as a `TileMap` takes them."""

PLOTS, PLOT = (4, 3), (25, 19)
FIGHTS, SHRINES = 5, 2
WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1))


@dataclass
class Room:
    kind: Literal["start", "fight", "shrine", "lair"]
    cell: Pair
    """Its middle."""
    reach: Pair
    """How many cells lie between the middle and the walls, across and down."""
    doors: list[Pair] = field(default_factory=list)
    state: Literal["unknown", "glimpsed", "entered", "lit"] = "unknown"

    @property
    def area(self) -> Area:
        (x, y), (across, down) = self.cell, self.reach
        return slice(x - across, x + across + 1), slice(y - down, y + down + 1)

    def doorway(self, way: Pair, *, whole: bool = False) -> Area:
        """The gap in a wall, or the `whole` corridor from there to the edge of the plot."""
        spans = []
        for middle, reach, plot, sign in zip(self.cell, self.reach, PLOT, way, strict=True):
            near, far = reach + 1, plot // 2 if whole else reach + 1
            low, high = sorted((sign * near, sign * far)) if sign else (-1, 1)
            spans.append(slice(middle + low, middle + high + 1))
        return spans[0], spans[1]

    def beyond(self, way: Pair) -> Pair:
        """The middle of the room that a door leads to."""
        return self.cell[0] + way[0] * PLOT[0], self.cell[1] + way[1] * PLOT[1]


def rooms(chance: Random) -> list[Room]:
    """The start comes first. The lair is a dead end, as far from it as any."""
    depths = {(chance.randrange(PLOTS[0]), chance.randrange(PLOTS[1])): 0}
    links: list[tuple[Pair, Pair]] = []
    while len(depths) < FIGHTS + SHRINES + 2:
        frontier = [(a, b) for a in depths for b in _beside(a) if b not in depths]
        # Favouring the newest rooms makes the tree long rather than bushy.
        old, new = chance.choice(frontier[-5:])
        depths[new] = depths[old] + 1
        links.append((old, new))
    start, *others, lair = sorted(depths, key=depths.__getitem__)
    others.sort(key=lambda plot: (depths[plot] == 1, sum(plot in link for link in links)))
    for a in depths:
        for b in _beside(a):
            if a < b and b in depths and lair not in (a, b) and chance.random() < 0.4:
                links.append((a, b))

    found = {start: Room("start", _middle(start), (6, 4))}
    for plot in others[:SHRINES]:
        found[plot] = Room("shrine", _middle(plot), (5, 4))
    for plot in others[SHRINES:]:
        found[plot] = Room("fight", _middle(plot), (chance.randint(7, 9), chance.randint(5, 6)))
    found[lair] = Room("lair", _middle(lair), (10, 7))
    for (x, y), room in found.items():
        joined = {b if a == (x, y) else a for a, b in links if (x, y) in (a, b)}
        room.doors = [way for way in WAYS if (x + way[0], y + way[1]) in joined]
    return list(found.values())


def floor(plan: list[Room], chance: Random) -> NDArray[np.bool_]:
    """Where one can walk, by column and then row."""
    open_ = np.zeros((PLOTS[0] * PLOT[0], PLOTS[1] * PLOT[1] + 2), bool)
    for room in plan:
        open_[room.area] = _shape(room, chance)
        for way in room.doors:
            open_[room.doorway(way, whole=True)] = True
    return open_


def _shape(room: Room, chance: Random) -> NDArray[np.bool_]:
    """A room's floor is the same in each quarter, and clear from door to door."""
    across, down = room.reach
    x, y = np.abs(np.mgrid[-across : across + 1, -down : down + 1])
    blocked = (x == across) & (y == down)
    if room.kind == "lair":
        blocked = x + y > across + down - 3
    elif room.kind == "fight":
        # A wall shows its face and its top, so none is less than two cells deep.
        left, width = chance.randint(3, across - 4), chance.randint(1, 2)
        blocked |= (left <= x) & (x < left + width) & (y >= 2) & (y <= 3)
    return ~np.asarray(blocked, bool)


def _beside(plot: Pair) -> list[Pair]:
    near = ((plot[0] + x, plot[1] + y) for x, y in WAYS)
    return [(x, y) for x, y in near if 0 <= x < PLOTS[0] and 0 <= y < PLOTS[1]]


def _middle(plot: Pair) -> Pair:
    return plot[0] * PLOT[0] + PLOT[0] // 2, plot[1] * PLOT[1] + PLOT[1] // 2 + 1
