"""The keys by which a game names its tiles, and the codes that stand for them in a grid."""

from collections.abc import Mapping
from functools import cached_property
from reprlib import repr as brief
from textwrap import dedent
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecsphys.components.tiles.grid import Codes
from ecsphys.components.tiles.tile import FLIP_BITS, Tile
from ecsphys.errors import InvalidTypeError, InvalidValueError, LimitError

Key: TypeAlias = str | int

MOST_CELLS = 2**24


class Palette:
    """A map's tiles, in order. The first is that of an empty cell, and has the key " " or 0."""

    def __init__(self, tiles: Any, text: bool) -> None:
        if not isinstance(tiles, Mapping) or not all(type(t) is Tile for t in tiles.values()):
            raise InvalidTypeError(
                "tiles must map each key to a Tile, as in "
                f'{{"#": Tile("wall", solid=True)}}, not {brief(tiles)}.'
            )
        self.text = text
        self.given = {self._checked(key): tile for key, tile in tiles.items()}
        self.keys: list[Key] = [" " if text else 0, *self.given]
        self.tiles = [Tile(), *self.given.values()]
        if text and "." not in self.given:
            self.keys.append(".")
            self.tiles.append(Tile())
        self._by_key = dict(zip(self.keys, self.tiles, strict=True))
        self._codes = {key: place << FLIP_BITS for place, key in enumerate(self.keys)}

    @property
    def by_key(self) -> Mapping[Any, Tile]:
        return MappingProxyType(self._by_key)

    def code(self, key: Any) -> int:
        """None stands for an empty cell."""
        if key is None:
            return 0
        if (code := self._codes.get(self._checked(key))) is None:
            raise self._unknown(key, "")
        return code

    def encode(self, cells: NDArray[Any]) -> Codes:
        if (cells.dtype.kind == "U") != self.text:
            self._checked(cells.flat[0].item())
        distinct, which = np.unique(cells, return_inverse=True)
        codes: NDArray[np.int64] = np.take(
            [self._codes.get(key, -1) for key in distinct.tolist()], which
        )
        if codes.min() < 0:
            row, column = np.argwhere(codes < 0)[0].tolist()
            raise self._unknown(cells[row, column].item(), f" at column {column}, row {row}")
        return np.array(codes, np.uint32)

    def decode(self, codes: Codes) -> NDArray[Any]:
        return self._key_array.take(codes >> FLIP_BITS)

    @cached_property
    def _key_array(self) -> NDArray[Any]:
        return np.array(self.keys)

    def _checked(self, key: Any) -> Key:
        if self.text and isinstance(key, str):
            return str(key)
        if not self.text and isinstance(key, int | np.integer | np.bool_):
            return int(key)
        kind = "strings" if self.text else "whole numbers"
        raise InvalidTypeError(f"This map's cells are {kind}, so a key cannot be {brief(key)}.")

    def _unknown(self, key: Any, place: str) -> InvalidValueError:
        return InvalidValueError(
            f"The key {key!r}{place} has no tile; give it one in `tiles`, "
            f"which has {brief(list(self.given))}. Tile() is one that shows nothing."
        )


def read_cells(cells: Any) -> NDArray[Any]:
    """Strings or whole numbers by row and column, from an array, rows of text or one text."""
    if isinstance(cells, str):
        cells = dedent(cells.replace("\r\n", "\n")).strip("\n").split("\n")
    if isinstance(cells, list | tuple) and all(isinstance(row, str) for row in cells):
        # Editors strip the spaces at the end of a line.
        width = max(map(len, cells), default=0)
        _check_size(len(cells), width)
        rows = np.array([row.ljust(width) for row in cells])
        return rows.view("U1").reshape(len(cells), width)
    try:
        array = np.asarray(cells)
    except ValueError:
        raise InvalidValueError(f"The rows of {brief(cells)} must all have one length.") from None
    if array.ndim != 2 or (array.size and array.dtype.kind not in "Ubiuf"):
        raise InvalidTypeError(
            f"cells must be rows of text, or a 2D array of numbers or strings, not {brief(cells)}."
        )
    _check_size(*array.shape)
    if array.dtype.kind == "f" and not ((np.abs(array) < 2**53) & (array == array.round())).all():
        raise InvalidValueError("The numbers in cells must be whole; round them first.")
    return array if array.dtype.kind == "U" else array.astype(np.int64)


def _check_size(rows: int, columns: int) -> None:
    if not rows * columns:
        raise InvalidValueError(f"cells needs a row and a column, but is {columns} by {rows}.")
    if rows * columns > MOST_CELLS:
        raise LimitError(
            f"The map is {columns:,} by {rows:,}, and a TileMap holds at most {MOST_CELLS:,} cells."
        )
