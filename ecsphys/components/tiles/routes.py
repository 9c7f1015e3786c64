"""Paths and flow fields over a map's cells. The search itself is in `geometry/grid_search.py`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecsphys import checks
from ecsphys.components.tiles.grid import Area, Grid
from ecsphys.components.tiles.tile import FLIP_BITS, Tile, collides
from ecsphys.geometry.base import Pose
from ecsphys.geometry.grid_search import NO_CELL, OBSTACLE, WALL, Search, Visit, spread
from ecsphys.geometry.vector import Vec2, VecLike
from ecsphys.jit import Table, i32
from ecsphys.jit.rows import dtype_of
from ecsphys.saved_classes import saved_by_name

Doubles = NDArray[np.float64]


@saved_by_name
class Lattice(NamedTuple):
    """Where a map's cells lie in the world. Its methods take numbers or arrays alike."""

    pose: Pose
    size: Vec2
    rows: int

    def cell_at(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The column and row, as whole floats."""
        cos, sin = Vec2(1.0, 0.0).rotated(self.pose.angle)
        x, y = x - self.pose.x, y - self.pose.y
        across, up = (x * cos + y * sin) / self.size.x, (y * cos - x * sin) / self.size.y
        return across // 1, self.rows - 1 - up // 1

    def point(self, column: Any, row: Any) -> tuple[Any, Any]:
        """Whole columns and rows give the top left corners of cells."""
        cos, sin = Vec2(1.0, 0.0).rotated(self.pose.angle)
        x, y = column * self.size.x, (self.rows - row) * self.size.y
        return self.pose.x + (x * cos - y * sin), self.pose.y + (x * sin + y * cos)

    def centre(self, column: Any, row: Any) -> tuple[Any, Any]:
        return self.point(column + 0.5, row + 0.5)


@saved_by_name
@dataclass(frozen=True, eq=False)
class FlowField:
    """The way to the nearest goal from every cell, as the map was when `flow_field` made it."""

    _lattice: Lattice
    _corner: tuple[int, int]
    """The column and row at which the arrays start. They cover only the cells that were reached."""
    _distances: Doubles = field(repr=False)
    _targets: Doubles = field(repr=False)
    """The point to head for: the centre of the next cell, or the goal itself."""

    def direction(self, point: VecLike) -> Vec2:
        """The unit vector to move along. It is (0, 0) at a goal, and where there is no way."""
        x, y = checks.pair(point, "point")
        if (place := self._place(x, y)) is None:
            return Vec2(0.0, 0.0)
        to_x, to_y = self._targets[place].tolist()
        to_x, to_y = to_x - x, to_y - y
        length = math.sqrt(to_x * to_x + to_y * to_y) or 1.0
        return Vec2(to_x / length, to_y / length)

    def directions(self, points: ArrayLike) -> Doubles:
        """`direction` for each row of an array of points, such as a group's positions."""
        given = checks.array(points, "points", -1, 2)
        columns, rows, inside = self._locate(*given.T)
        near = np.flatnonzero(inside)
        places = rows[near].astype(np.intp), columns[near].astype(np.intp)
        ways, reached = np.zeros_like(given), self._distances[places] < math.inf
        ways[near[reached]] = (self._targets[places] - given[near])[reached]
        lengths = np.sqrt(ways[:, :1] * ways[:, :1] + ways[:, 1:] * ways[:, 1:])
        return ways / np.where(lengths > 0, lengths, 1.0)

    def distance(self, point: VecLike) -> float:
        """The cost of the way from a point's cell: metres, at a cost of 1. Infinite with no way."""
        place = self._place(*checks.pair(point, "point"))
        return math.inf if place is None else float(self._distances[place])

    def path(self, point: VecLike) -> list[Vec2] | None:
        """The way that `direction` leads from a point, in the form of `TileMap.path`."""
        place, way = self._place(*checks.pair(point, "point")), list[Vec2]()
        # A field from a damaged save could lead round in a circle.
        while place is not None and len(way) <= self._distances.size:
            target = Vec2(*self._targets[place].tolist())
            last, place = place, self._place(*target)
            if place == last:
                return [*way[:-1], target]
            way.append(target)
        return None

    def _place(self, x: float, y: float) -> tuple[int, int] | None:
        column, row, inside = self._locate(x, y)
        place = int(row), int(column)
        return place if inside and self._distances[place] < math.inf else None

    def _locate(self, x: Any, y: Any) -> tuple[Any, Any, Any]:
        """The column and row in the arrays, and whether the arrays reach that far."""
        column, row = self._lattice.cell_at(x, y)
        column, row = column - self._corner[0], row - self._corner[1]
        height, width = self._distances.shape
        return column, row, (column >= 0) & (column < width) & (row >= 0) & (row < height)


class Router:
    """A map's costs, with a border of walls, and the room that a search needs."""

    def __init__(self, grid: Grid, palette: Sequence[Tile], size: Vec2) -> None:
        self._of_tile = np.array([_cost(tile) for tile in palette])
        self._grid = grid
        self._costs = np.full((grid.rows + 2, grid.columns + 2), WALL)
        self._read(grid.area)
        self._search = search = Search()
        search.columns, (search.width, search.height) = grid.columns + 2, size
        search.least_cost = self._of_tile[self._of_tile > 0].min()
        self._visits = np.zeros(self._costs.size, dtype_of(Visit))
        self._closed: Table[i32] = Table(i32, self._costs.size)
        self._heap: Table[i32] = Table(i32, self._costs.size)

    def follow(self, grid: Grid) -> None:
        """Catch up with edits, or with a snapshot that was restored."""
        seen, self._grid = self._grid, grid
        for chunk in () if grid is seen else grid.changed_since(seen):
            self._read(grid.clipped(Area.of(chunk)))

    def path(
        self, lattice: Lattice, start: Vec2, goal: Vec2, diagonal: bool, reach: float
    ) -> list[Vec2] | None:
        cell, last = self._number(lattice, start), self._number(lattice, goal)
        if NO_CELL in (cell, last):
            return None
        closed = self._spread([last], cell, diagonal, reach)
        if not len(closed) or closed[-1] != cell:
            return None
        cells, onward = [], self._visits["onward"]
        while (cell := onward.item(cell)) != last:
            cells.append(cell)
        xs, ys = self._centres(lattice, np.array(cells))
        return [*map(Vec2, xs.tolist(), ys.tolist()), goal]

    def flow_field(
        self, lattice: Lattice, goals: Doubles, diagonal: bool, reach: float
    ) -> FlowField:
        points = {self._number(lattice, goal): goal for goal in goals[::-1].tolist()}
        points.pop(NO_CELL, None)
        closed = self._spread(sorted(points), NO_CELL, diagonal, reach)
        rows, columns = np.divmod(closed, self._search.columns)
        inside = (rows % (self._grid.rows + 1) > 0) & (columns % (self._grid.columns + 1) > 0)
        closed, rows, columns = closed[inside], rows[inside], columns[inside]
        if not len(closed):
            return FlowField(lattice, (0, 0), np.zeros((0, 0)), np.zeros((0, 0, 2)))
        top, left, onward = int(rows.min()), int(columns.min()), self._visits["onward"][closed]
        aims = np.column_stack(self._centres(lattice, onward))
        arrived = np.flatnonzero(onward == closed)
        aims[arrived] = [points[cell] for cell in closed[arrived].tolist()]
        distances = np.full((rows.max() - top + 1, columns.max() - left + 1), math.inf)
        targets = np.zeros((*distances.shape, 2))
        distances[rows - top, columns - left] = self._visits["distance"][closed]
        targets[rows - top, columns - left] = aims
        # A snapshot does not copy an array that cannot change.
        distances.flags.writeable = targets.flags.writeable = False
        return FlowField(lattice, (left - 1, top - 1), distances, targets)

    def _spread(self, goals: list[int], start: int, diagonal: bool, reach: float) -> NDArray[Any]:
        search = self._search
        search.start, search.diagonal, search.reach = start, diagonal, reach
        spread(
            search,
            Table.wrap(float, self._costs),
            Table.wrap(int, np.array(goals, np.int64)),
            Table.wrap(Visit, self._visits),
            self._heap,
            self._closed,
        )
        return self._closed.used

    def _read(self, area: Area) -> None:
        costs = self._of_tile[self._grid.read(area) >> FLIP_BITS]
        self._costs[area.top + 1 : area.bottom + 1, area.left + 1 : area.right + 1] = costs

    def _number(self, lattice: Lattice, point: VecLike) -> int:
        column, row = lattice.cell_at(*point)
        if not (0 <= column < self._grid.columns and 0 <= row < self._grid.rows):
            return NO_CELL
        return (int(row) + 1) * self._search.columns + int(column) + 1

    def _centres(self, lattice: Lattice, cells: NDArray[Any]) -> tuple[Doubles, Doubles]:
        rows, columns = np.divmod(cells, self._search.columns)
        return lattice.centre(columns - 1, rows - 1)


def _cost(tile: Tile) -> float:
    if tile.cost is not None:
        return WALL if tile.cost == math.inf else tile.cost
    if not collides(tile) or tile.sensor or tile.one_way:
        return 1.0
    return WALL if tile.shape is None else OBSTACLE
