"""Operations that the backend turns straight into machine instructions. Only kernels call them."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from ecsphys.jit.rows import Array, Table

T = TypeVar("T")


def _only_in_kernels() -> NoReturn:
    raise TypeError("This operation exists only inside kernels.")


def sqrt(value: float) -> float:
    """The square root of a float, or of each lane."""
    _only_in_kernels()


def select(condition: bool, chosen: T, otherwise: T) -> T:
    """Choose between numbers, vectors or lanes without a branch."""
    _only_in_kernels()


def wide(value: T) -> T:
    """A float or a vector, in every lane."""
    _only_in_kernels()


def any_lane(mask: bool) -> bool:
    """Whether a comparison held in some lane."""
    _only_in_kernels()


def lane_bits(mask: bool) -> int:
    """A comparison as an integer, with bit i for lane i."""
    _only_in_kernels()


def lane_of(lanes: T, lane: int) -> T:
    """One lane of a `Wide` or a `WideVec`."""
    _only_in_kernels()


def with_lane(lanes: T, lane: int, value: T) -> T:
    """A copy of a `Wide` or a `WideVec`, with one lane replaced."""
    _only_in_kernels()


def lowest_bit(bits: int) -> int:
    """The position of the lowest set bit; 64 for zero."""
    _only_in_kernels()


def local(row: type[T]) -> T:
    """An uninitialised row on the stack."""
    _only_in_kernels()


def view(row: type[T], memory: Any) -> T:
    """See a row's memory as another kind of row. A view of lanes is lanes."""
    _only_in_kernels()


def prefetch(row: Any) -> None:
    """Start loading a row's first cache line."""
    _only_in_kernels()


def gather(table: Table[T], rows: Array[int]) -> T:
    """Eight rows as lanes, on the stack. A row must be a whole number of four 32-bit fields."""
    _only_in_kernels()


def gather_field(table: Table[Any], rows: Array[int], field: str) -> Any:
    """Like `gather`, for a row nested in the table's rows."""
    _only_in_kernels()


def scatter(table: Table[T], rows: Array[int], lanes: T) -> None:
    """Write lanes back to eight rows."""
    _only_in_kernels()


def scatter_field(table: Table[Any], rows: Array[int], field: str, lanes: Any) -> None:
    """Like `scatter`, for a row nested in the table's rows."""
    _only_in_kernels()


def pointer_to(routine: Callable[[T, int, int, int], None], row: T) -> int:
    """The address of an `@inner` function that takes such a row and three integers."""
    _only_in_kernels()


def call(pointer: int, row: Any, first: int, second: int, third: int) -> None:
    """Call what `pointer_to` gave."""
    _only_in_kernels()


def atomic_read(cells: Array[int], index: int) -> int:
    """Read a cell, and see all that its last writer did before writing it."""
    _only_in_kernels()


def atomic_add(cells: Array[int], index: int, amount: int) -> int:
    """Add to a cell, and return what it held."""
    _only_in_kernels()


def atomic_swap_if(cells: Array[int], index: int, expected: int, value: int) -> bool:
    """Write a cell only if it holds `expected`."""
    _only_in_kernels()


def pause() -> None:
    """Tell the processor that this loop is waiting for another thread."""
    _only_in_kernels()
