"""Rows as `struct` formats, which are Python's quickest way into them and out."""

import ctypes
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from struct import Struct, calcsize
from typing import Any

from ecsphys.jit.rows import c_type, offset_of, size_of

Leaf = tuple[int, str]
"""An offset, and the `struct` code of what is there."""

_CODES = {ctypes.c_int64: "q", ctypes.c_int32: "i"}


@cache
def layout_of(row: Any, *fields: str, as_bytes: tuple[type, ...] = ()) -> Struct:
    """A row as one flat tuple: all its fields, or the named ones, in the row's own order.

    Nested rows of the classes in `as_bytes` are each one `bytes`, packed beforehand.
    """
    return _format(_field_leaves(row, fields or row.FIELDS, as_bytes), 0, size_of(row))


def split_layout(row: Any, at: str) -> tuple[Struct, Struct]:
    """Unpack a row in two goes: the fields before `at` with the rest as bytes, then those bytes."""
    cut, size = offset_of(row, at), size_of(row)
    leaves = list(_field_leaves(row, row.FIELDS, ()))
    head = [*(leaf for leaf in leaves if leaf[0] < cut), (cut, f"{size - cut}s")]
    return _format(head, 0, size), _format((leaf for leaf in leaves if leaf[0] >= cut), cut, size)


def _format(leaves: Iterable[Leaf], start: int, end: int) -> Struct:
    text = "="
    for offset, code in sorted(leaves):
        text += f"{offset - start}x{code}"
        start = offset + calcsize(f"={code}")
    return Struct(f"{text}{end - start}x")


def _field_leaves(row: Any, fields: Iterable[str], as_bytes: Collection[type]) -> Iterator[Leaf]:
    for name in fields:
        yield from _leaves(c_type(row.FIELDS[name]), offset_of(row, name), as_bytes)


def _leaves(kind: Any, start: int, as_bytes: Collection[type]) -> Iterator[Leaf]:
    if kind in as_bytes:
        yield start, f"{ctypes.sizeof(kind)}s"
    elif issubclass(kind, ctypes.Array):
        for index in range(kind._length_):
            yield from _leaves(kind._type_, start + index * ctypes.sizeof(kind._type_), as_bytes)
    elif issubclass(kind, ctypes.Structure):
        for name, inside, *_ in kind._fields_:
            yield from _leaves(inside, start + getattr(kind, name).offset, as_bytes)
    else:
        yield start, _CODES.get(kind, kind._type_)
