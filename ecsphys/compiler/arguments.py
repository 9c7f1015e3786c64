"""Python's values as a program's cells, and as what the same function is given in Python."""

import ctypes
import operator
import struct
from collections.abc import Callable, Iterator
from copy import copy
from functools import cache, cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from ecsphys.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NUMBERS,
    VEC,
    Kind,
    Memory,
    Number,
    Record,
    Run,
    name_of,
    parts_of,
)
from ecsphys.errors import InvalidTypeError
from ecsphys.geometry.vector import Vec2
from ecsphys.jit.allocation import address_of

Packer = Callable[[Any, list[Any], list[Any]], None]
"""Adds a value's parts to the first list, and what must outlive the call to the second."""

_DTYPES = {
    BOOL: np.dtype(bool),
    INT: np.dtype(np.int64),
    FLOAT: np.dtype(float),
    VEC: np.dtype(float),
}


def codes_of(kind: Kind) -> str:
    """The `struct` format of a value's cells."""
    return "".join("d" if part == "double" else "q" for part in parts_of(kind))


def _mismatch(name: str, kind: Kind, value: Any) -> InvalidTypeError:
    given = type(value).__name__
    if isinstance(value, np.ndarray):
        given = f"an array of {value.dtype} with the shape {value.shape}"
    return InvalidTypeError(f"{name} must be {name_of(kind)}, not {given}.")


def as_number(kind: Number, value: Any, name: str) -> Any:
    try:
        if kind is FLOAT and not isinstance(value, str | bytes):
            return float(value)
        if kind is INT and -(2**63) <= (whole := operator.index(value)) < 2**63:
            return whole
        if kind is BOOL and value in (0, 1):
            return bool(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise _mismatch(name, kind, value)


def expect(cls: type, result: Any) -> Any:
    """What an author's function has returned, which must be a number of some type."""
    return as_number(NUMBERS[cls], result, "Its result")


def as_array(kind: Run, value: Any, name: str) -> NDArray[Any]:
    """The array itself if compiled code can use it, and otherwise a read-only copy."""
    dtype, last = _DTYPES[kind.item], (2,) if kind.item == VEC else ()
    array = value
    if type(value) is not np.ndarray or value.dtype != dtype or not value.flags.c_contiguous:
        try:
            array = np.asarray(value)
            array = array.astype(dtype, order="C", casting="same_kind" if array.size else "unsafe")
        except (TypeError, ValueError):
            raise _mismatch(name, kind, value) from None
        if array.shape == (0,):
            array = array.reshape((0,) * kind.dimensions + last)
        array.flags.writeable = False
    if array.ndim != kind.dimensions + len(last) or array.shape[kind.dimensions :] != last:
        raise _mismatch(name, kind, array)
    return array  # type: ignore[no-any-return]


def _items(kind: Record, value: Any, name: str) -> Any:
    if not issubclass(kind.cls, tuple):
        if isinstance(value, kind.cls):
            return [getattr(value, field) for field in kind.names]
    elif hasattr(value, "__len__") and len(value) == len(kind.items):
        return value
    raise _mismatch(name, kind, value)


def _names(kind: Record, name: str) -> list[str]:
    if kind.cls is tuple and kind.names:
        return list(kind.names)  # an author's parameters, which a loop takes as one
    fields = [f"{name}.{field}" for field in kind.names]
    return fields or [f"{name}[{index}]" for index in range(len(kind.items))]


@cache
def packer_of(kind: Kind, name: str) -> Packer:
    if isinstance(kind, Number):
        return lambda value, cells, _: cells.append(as_number(kind, value, name))
    if isinstance(kind, Memory):
        return lambda value, cells, _: cells.append(ctypes.addressof(_row(kind, value, name)))
    if isinstance(kind, Run):
        dtype, dimensions = _DTYPES[kind.item], kind.dimensions
        last = (2,) if kind.item == VEC else ()

        def pack_array(array: Any, cells: list[Any], kept: list[Any]) -> None:
            # A solver passes hundreds a step, so one that is right already skips `as_array`.
            is_right = (
                type(array) is np.ndarray and array.dtype is dtype and array.ndim >= dimensions
            )
            if not (is_right and array.shape[dimensions:] == last and array.flags.c_contiguous):
                array = as_array(kind, array, name)
            kept.append(array)
            address = address_of(array) if array.size else 0
            cells += address, array.flags.writeable, *array.shape[:dimensions]

        return pack_array
    if not isinstance(kind, Record):
        return lambda *_: None
    packers = list(map(packer_of, kind.items, _names(kind, name)))

    def pack_record(value: Any, cells: list[Any], kept: list[Any]) -> None:
        for pack, item in zip(packers, _items(kind, value, name), strict=True):
            pack(item, cells, kept)

    return pack_record


def _row(kind: Memory, value: Any, name: str) -> Any:
    if not isinstance(value, kind.layout):
        raise _mismatch(name, kind, value)
    return value


def unpacked(kind: Kind, cells: Iterator[Any]) -> Any:
    """A result, from its cells."""
    if isinstance(kind, Record):
        items = [unpacked(item, cells) for item in kind.items]
        return tuple(items) if kind.cls is tuple else kind.cls(*items)
    if isinstance(kind, Number):
        return bool(next(cells) & 1) if kind is BOOL else next(cells)
    return None


def for_python(kind: Kind, value: Any, name: str) -> Any:
    """An argument that behaves in Python as it does in compiled code."""
    if isinstance(kind, Number):
        return as_number(kind, value, name)
    if isinstance(kind, Run):
        return value if isinstance(value, Elements) else Elements(as_array(kind, value, name), kind)
    if not isinstance(kind, Record):
        return value
    items = map(for_python, kind.items, _items(kind, value, name), _names(kind, name))
    if issubclass(kind.cls, tuple):
        return tuple.__new__(kind.cls, items)
    stand_in = copy(value)
    for field, item in zip(kind.names, items, strict=True):
        object.__setattr__(stand_in, field, item)
    return stand_in


class Stored:
    """A value, laid out where compiled code can `fetch` it for as long as this lives."""

    def __init__(self, kind: Kind, value: Any) -> None:
        parts: list[Any] = []
        self.kind, self.value = kind, value
        self._kept: list[Any] = []
        packer_of(kind, name_of(kind))(value, parts, self._kept)
        self.cells = ctypes.create_string_buffer(struct.pack(f"={codes_of(kind)}", *parts))
        self.address = ctypes.addressof(self.cells)
        _STORED[self.address] = self

    @cached_property
    def in_python(self) -> Any:
        return for_python(self.kind, self.value, name_of(self.kind))


_STORED: WeakValueDictionary[int, Stored] = WeakValueDictionary()


def fetch(cls: type, address: int) -> Any:
    """The value of a class that is `Stored` at an address. For the engine's own loops."""
    return _STORED[address].in_python


class Elements:
    """An array that gives Python's own numbers and vectors, not numpy's."""

    def __init__(self, array: NDArray[Any], kind: Run) -> None:
        self._array, self._kind = array, kind

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        found, kind = self._array[index], self._kind
        if (dimensions := found.ndim - (kind.item == VEC)) > 0:
            return Elements(found, Run(kind.item, dimensions))
        return Vec2(*found.tolist()) if found.ndim else found.item()

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = value

    def __repr__(self) -> str:
        return repr(self._array)
