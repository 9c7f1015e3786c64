"""A grid of tiles that is drawn, collides, and can be edited and searched."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import index
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecsphys import checks
from ecsphys.components.base import Option, PhysicsComponent
from ecsphys.components.blend import BLENDS, Blend
from ecsphys.components.color import WHITE, Color, Rgba, rgba
from ecsphys.components.tiles.grid import Area, ByChunk, Chunk, Codes, Grid, replaced
from ecsphys.components.tiles.outlines import APRON, Outliner
from ecsphys.components.tiles.palette import Palette, read_cells
from ecsphys.components.tiles.pieces import find_pieces, refit, usable
from ecsphys.components.tiles.routes import FlowField, Lattice, Router
from ecsphys.components.tiles.tile import (
    FLIP_BITS,
    FLIP_DIAGONAL,
    FLIP_X,
    FLIP_Y,
    FLIPS,
    Tile,
    read_size,
)
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.errors import InvalidTypeError, InvalidValueError, NotFoundError
from ecsphys.geometry.base import Bounds, Pose
from ecsphys.geometry.vector import Vec2, VecLike, vector

if TYPE_CHECKING:
    from ecsphys.components.binding import TableBinding
    from ecsphys.world.world import World

Cell = tuple[int, int]

# A piece that is this near its place, in metres and radians, is not moved, so nothing wakes.
_IN_PLACE = 1e-9


class Look(NamedTuple):
    layer: float
    tint: Rgba
    opacity: float
    parallax: Vec2
    blend: Blend
    visible: bool


def checked_look(
    layer: Any, tint: Any, opacity: Any, parallax: Any, blend: Any, visible: Any
) -> Look:
    checks.choice(blend, "blend mode", BLENDS)
    return Look(
        checks.number(layer, "TileMap.layer"),
        rgba(tint, "TileMap.tint"),
        min(max(checks.number(opacity, "TileMap.opacity"), 0.0), 1.0),
        vector(parallax, "TileMap.parallax"),
        blend,
        checks.flag(visible, "TileMap.visible"),
    )


class TileMap(PhysicsComponent):
    """A grid of tiles, with its bottom left corner at the entity's `Transform`.

    `cells` is rows of text or a 2D array, top row first, and `tiles` gives the `Tile` of each
    character or number. A space, a full stop and 0 are empty unless it says otherwise. `size` is a
    cell's, in metres. `map[column, row]` reads or writes a cell's key, and slices do so for many.

    >>> level = TileMap(["#..", "###"], {"#": Tile(color="grey", solid=True)})
    >>> level[1, 0] = "#"
    >>> level[level.cell_at((1.5, 1.5))]
    '#'
    """

    # Each attribute is replaced and never changed, or is a cache that checks itself. So a snapshot
    # needs only to note them.
    __slots__ = (
        "_grid",
        "_options",
        "_outliner",
        "_palette",
        "_pieces",
        "_placed",
        "_router",
        "_size",
    )

    layer = Option[float]("Within a layer, tiles are drawn first.")
    tint = Option[Color]("Multiplies the colours of all its tiles.")
    opacity = Option[float]("From 0 to 1.")
    parallax = Option[VecLike]("How far its picture moves with the world. Colliders ignore it.")
    blend = Option[Blend]("How it is mixed with what is behind it.")
    visible = Option[bool]("A hidden map still collides.")

    def __init__(
        self,
        cells: str | Sequence[str] | ArrayLike,
        tiles: Mapping[str, Tile] | Mapping[int, Tile],
        size: float | VecLike = 1.0,
        *,
        layer: float = 0.0,
        tint: Color = WHITE,
        opacity: float = 1.0,
        parallax: VecLike = (1.0, 1.0),
        blend: Blend = "normal",
        visible: bool = True,
    ) -> None:
        keys = read_cells(cells)
        palette = Palette(tiles, keys.dtype.kind == "U")
        look = checked_look(layer, tint, opacity, parallax, blend, visible)
        self._start(palette.encode(keys), palette, size, look)

    def _start(self, codes: Codes, palette: Palette, size: Any, look: Look) -> None:
        self._entity, self._row = None, -1
        self._grid, self._palette, self._options = Grid.of(codes), palette, look
        self._size = read_size(size, "TileMap size")
        self._outliner = Outliner(palette.tiles, self._size)
        self._router: Router | None = None
        self._pieces: ByChunk[tuple[Entity, ...]] | None = None  # after a load, found on first use
        self._placed: Pose | None = None  # where the map was when its pieces last followed it

    @property
    def columns(self) -> int:
        """Counted from the left."""
        return self._grid.columns

    @property
    def rows(self) -> int:
        """Counted from the top."""
        return self._grid.rows

    @property
    def size(self) -> Vec2:
        """The width and height of a cell, in metres."""
        return self._size

    @property
    def tiles(self) -> Mapping[Any, Tile]:
        """The tile of each key, those of empty cells included."""
        return self._palette.by_key

    @property
    def bounds(self) -> Bounds:
        """The box around all its cells in the world, as for `camera.bounds`."""
        point = self._lattice.point
        corners = [point(column, row) for column in (0, self.columns) for row in (0, self.rows)]
        xs, ys = zip(*corners, strict=True)
        return Bounds(Vec2(min(xs), min(ys)), Vec2(max(xs), max(ys)))

    def cell_at(self, point: VecLike) -> Cell:
        """The (column, row) at a point of the world. `cell in map` tells if the map has it."""
        column, row = self._lattice.cell_at(*checks.pair(point, "point"))
        return int(column), int(row)

    def center(self, cell: Cell) -> Vec2:
        """The middle of a cell, in the world."""
        return Vec2(*self._lattice.centre(*_read_cell(cell)))

    def find(self, key: str | int) -> list[Cell]:
        """The cells that hold a key, in reading order."""
        keys = self._palette.keys
        wanted = keys[self._palette.code(key) >> FLIP_BITS]
        rows, columns = np.nonzero(self[:, :] == wanted)
        return list(zip(columns.tolist(), rows.tolist(), strict=True))

    def flip(self, cell: Cell, *, x: bool = False, y: bool = False, diagonal: bool = False) -> None:
        """Mirror a cell's tile and its shape, until it is next written. The diagonal goes first."""
        column, row = self._own(cell)
        flips = FLIP_X * checks.flag(x, "x") | FLIP_Y * checks.flag(y, "y")
        flips |= FLIP_DIAGONAL * checks.flag(diagonal, "diagonal")
        self._write_cell(column, row, self._grid.code(row, column) & ~FLIPS | flips)

    def path(
        self, start: VecLike, goal: VecLike, *, diagonal: bool = True, reach: float | None = None
    ) -> list[Vec2] | None:
        """The cheapest way between two points of the world, or None if there is none in `reach`.

        It lists the centre of each cell in between, and then `goal`. It never cuts a corner.
        """
        ends = vector(start, "start"), vector(goal, "goal")
        return self._routes().path(self._lattice, *ends, *_search_options(diagonal, reach))

    def flow_field(
        self, goals: VecLike | ArrayLike, *, diagonal: bool = True, reach: float | None = None
    ) -> FlowField:
        """The way to a point of the world, or to the nearest of several, from all cells at once.

        One field serves any number of agents. It covers the cells whose way costs `reach` at most.
        """
        given: Any = goals
        one = isinstance(given, Iterable) and any(np.isscalar(each) for each in given)
        points = checks.array([vector(given, "goals")] if one else given, "goals", -1, 2)
        return self._routes().flow_field(self._lattice, points, *_search_options(diagonal, reach))

    def __contains__(self, cell: object) -> bool:
        column, row = _read_cell(cell)
        return 0 <= column < self.columns and 0 <= row < self.rows

    # Without this, Python would iterate by asking for the cells 0, 1, 2 and so on.
    __iter__ = None

    @overload
    def __getitem__(self, where: Cell) -> Any: ...
    @overload
    def __getitem__(self, where: tuple[int | slice, int | slice]) -> NDArray[Any]: ...
    def __getitem__(self, where: Any) -> Any:
        if (area := self._area(where)) is not None:
            return self._palette.decode(self._grid.read(self._grid.clipped(area)))
        column, row = self._own(where)
        return self._palette.keys[self._grid.code(row, column) >> FLIP_BITS]

    def __setitem__(self, where: tuple[int | slice, int | slice], value: Any) -> None:
        if (area := self._area(where)) is None:
            self._write_cell(*self._own(where), self._palette.code(value))
            return
        inside = self._grid.clipped(area)
        height, width = inside.bottom - inside.top, inside.right - inside.left
        if value is None or (np.isscalar(value) and "\n" not in str(value)):
            self._write(inside, np.full((height, width), self._palette.code(value), np.uint32))
            return
        codes = self._palette.encode(read_cells(value))
        if codes.shape != (area.bottom - area.top, area.right - area.left):
            raise InvalidValueError(
                f"{codes.shape[1]} by {codes.shape[0]} keys do not fit an area of "
                f"{area.right - area.left} by {area.bottom - area.top} cells."
            )
        self._write(inside, codes[inside.top - area.top :, inside.left - area.left :])

    def __repr__(self) -> str:
        return f"<TileMap of {self.columns} by {self.rows} cells>"

    def __reduce__(self) -> tuple[Any, ...]:
        return tile_map_of, arguments_of(self)

    @staticmethod
    def __system__(world: World, dt: float) -> None:
        for _, tile_map in world.query(TileMap):
            tile_map._follow()

    @property
    def _lattice(self) -> Lattice:
        entity = self._entity
        transform = entity.get(Transform) if entity is not None and entity.alive else None
        return Lattice(transform.pose if transform else Pose(), self._size, self.rows)

    def _routes(self) -> Router:
        if self._router is None:
            if self._entity is not None and self._entity.alive:
                self._editable()  # so that restoring a later snapshot keeps the router
            self._router = Router(self._grid, self._palette.tiles, self._size)
        self._router.follow(self._grid)
        return self._router

    def _own(self, cell: Any) -> Cell:
        if cell not in self:
            raise NotFoundError(
                f"The cell {_read_cell(cell)} is outside this map of {self.columns} by "
                f"{self.rows}; test `cell in map` first."
            )
        return _read_cell(cell)

    def _area(self, where: Any) -> Area | None:
        """The area of an index that has a slice in it. It may reach beyond the map."""
        if type(where) is not tuple or len(where) != 2 or slice not in map(type, where):
            return None
        (left, right), (top, bottom) = _span(where[0], self.columns), _span(where[1], self.rows)
        return Area(top, left, bottom, right)

    def _edit(self, **changes: Any) -> None:
        look = checked_look(*self._options._replace(**changes))
        self._editable()
        self._options = look

    def _write_cell(self, column: int, row: int, code: int) -> None:
        self._write(Area(row, column, row + 1, column + 1), np.full((1, 1), code, np.uint32))

    def _write(self, area: Area, codes: Codes) -> None:
        self._editable()
        old, forms = self._grid, self._outliner.forms
        new = old.written(area, codes)
        if self._entity is None or not self._entity.alive:
            self._grid = new
            return
        stale: set[Chunk] = set()
        for chunk in new.touching(area):
            cells = np.argwhere(forms(old.square(chunk)) != forms(new.square(chunk)))
            if len(cells):
                cells += Area.of(chunk)[:2]
                changed = Area(*cells.min(axis=0).tolist(), *(cells.max(axis=0) + 1).tolist())
                stale.update(new.touching(changed.grown(1)))
        self._follow()
        self._rebuild(self._entity, new, sorted(stale))

    def _rebuild(self, entity: Entity, grid: Grid, chunks: Iterable[Chunk]) -> None:
        shapes = {
            chunk: self._outliner.shapes(grid.read(Area.of(chunk).grown(APRON))) for chunk in chunks
        }
        pieces, lattice, made = self._all_pieces(entity), self._lattice, {}
        self._grid = grid
        try:
            for chunk, new in shapes.items():
                if (old := pieces[chunk[0]][chunk[1]]) or new:
                    pose = _pose_of(chunk, lattice)
                    made[chunk] = refit(entity, chunk, pose, old, new, self._palette.tiles)
        finally:
            self._pieces = replaced(pieces, made)

    def _all_pieces(self, entity: Entity) -> ByChunk[tuple[Entity, ...]]:
        if self._pieces is None:
            found, bands = find_pieces(self._binding.database, entity), self._grid.chunks
            self._pieces = tuple(
                tuple(found.get((row, column), ()) for column in range(len(band)))
                for row, band in enumerate(bands)
            )
        return self._pieces

    def _follow(self) -> None:
        """Move the colliders to where the entity is now."""
        lattice = self._lattice
        if lattice.pose == self._placed or self._entity is None or not self._entity.alive:
            return
        self._editable()
        pieces = self._all_pieces(self._entity)
        for row, column in self._grid.touching(self._grid.area):
            for piece in usable(pieces[row][column]):
                transform, pose = piece[Transform], _pose_of((row, column), lattice)
                if max(abs(a - b) for a, b in zip(transform.pose, pose, strict=True)) > _IN_PLACE:
                    transform.position, transform.angle = pose.position, pose.angle
        self._placed = lattice.pose

    def _attach(self, binding: TableBinding, entity: Entity) -> None:
        # The pieces of a map that this one replaces are still waiting to go.
        binding.database.apply_deferred_edits()
        if Transform not in entity:
            entity.add(Transform())
        self._pieces = tuple(((),) * len(band) for band in self._grid.chunks)
        self._placed, self._router = self._lattice.pose, None
        self._rebuild(entity, self._grid, self._grid.touching(self._grid.area))

    def _detach(self, binding: TableBinding, entity: Entity, wake: bool) -> None:
        binding.database.deferred_edits += [
            partial(piece.despawn, wake=wake)
            for band in self._all_pieces(entity)
            for pieces in band
            for piece in pieces
        ]


def contents_of(tile_map: TileMap) -> tuple[Grid, Palette, Look]:
    """What a renderer draws."""
    return tile_map._grid, tile_map._palette, tile_map._options


def arguments_of(tile_map: TileMap) -> tuple[Any, ...]:
    """The plain data from which `tile_map_of` makes a map again."""
    grid, palette, look = contents_of(tile_map)
    codes = grid.read(grid.area)
    narrow = codes.astype(np.min_scalar_type(int(codes.max())))
    return narrow, dict(palette.given), palette.text, tile_map.size, look._asdict()


def tile_map_of(codes: Any, tiles: Any, text: Any, size: Any, look: Any) -> TileMap:
    """They may come from a file, so all of them are checked."""
    palette = Palette({key: replace(tile) for key, tile in dict(tiles).items()}, bool(text))
    numbers = read_cells(codes)
    if not 0 <= numbers.min() <= numbers.max() < len(palette.tiles) << FLIP_BITS:
        raise InvalidValueError("a cell of a TileMap has no tile")
    tile_map = object.__new__(TileMap)
    tile_map._start(numbers.astype(np.uint32), palette, size, checked_look(**look))
    return tile_map


def _pose_of(chunk: Chunk, lattice: Lattice) -> Pose:
    area = Area.of(chunk)
    return Pose(*lattice.point(area.left, area.bottom), lattice.pose.angle)


def _read_cell(cell: Any) -> Cell:
    try:
        column, row = cell
        return index(column), index(row)
    except (TypeError, ValueError):
        raise InvalidTypeError(
            f"A cell is two whole numbers, (column, row), not {brief(cell)}; "
            "`cell_at(point)` gives the cell at a point of the world."
        ) from None


def _span(given: Any, count: int) -> tuple[int, int]:
    """Unlike a list's, a slice below 0 lies outside the map, so an area can overhang any side."""
    if not isinstance(given, slice):
        given = slice(given, checks.integer(given, "A column or row", -(2**62)) + 1)
    if given.step is not None:
        raise InvalidValueError(f"A slice of a TileMap takes no step, but has {given.step!r}.")
    start, stop = (
        usual if edge is None else checks.integer(edge, "A slice's end", -(2**62))
        for edge, usual in ((given.start, 0), (given.stop, count))
    )
    return start, max(start, stop)


def _search_options(diagonal: Any, reach: Any) -> tuple[bool, float]:
    limit = math.inf if reach is None else checks.non_negative(reach, "reach")
    return checks.flag(diagonal, "diagonal"), limit
