"""The pool of packed shapes. Equal shapes share one record, which also keeps it in the cache."""

from ecsphys.geometry.packed import Vertex
from ecsphys.jit import Table
from ecsphys.jit.rows import size_of

CELL = size_of(Vertex)


class ShapePool:
    def __init__(self, table: Table[Vertex]) -> None:
        self.table = table
        self.cells: dict[bytes, int] = {}  # where each record starts
        self.users: dict[int, int] = {}  # a reference count, by first cell
        self.free: dict[int, list[int]] = {}  # by length in bytes

    def take(self, part: bytes, users: int = 1) -> int:
        """The first cell of a shape's record."""
        cell = self.cells.get(part)
        if cell is not None:
            self.users[cell] += users
            return cell
        table = self.table
        if spare := self.free.get(len(part)):
            cell = spare.pop()
        else:
            cell = table.count
            table.reserve(cell + len(part) // CELL)
            table.count += len(part) // CELL
        table.buffer[cell * CELL : cell * CELL + len(part)] = part
        self.cells[part], self.users[cell] = cell, users
        return cell

    def release(self, parts: tuple[bytes, ...]) -> None:
        for part in parts:
            cell = self.cells[part]
            if users := self.users[cell] - 1:
                self.users[cell] = users
            else:
                del self.cells[part], self.users[cell]
                self.free.setdefault(len(part), []).append(cell)
