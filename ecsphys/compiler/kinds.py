"""The types of compiled code. A value of any of them is a flat tuple of LLVM operands."""

from __future__ import annotations

import ctypes
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeVar, cast, get_args, get_origin, get_type_hints

from ecsphys.geometry.vector import Vec2

T = TypeVar("T", covariant=True)


class Array(Protocol[T]):
    """The annotation of a numpy array of `float`, `int`, `bool`, `Vec2` or further arrays.

    `Array[Vec2]` has the shape (n, 2), and `Array[Array[int]]` the shape (n, m).
    """

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...
    def __getitem__(self, index: Any, /) -> T: ...
    def __setitem__(self, index: Any, value: Any, /) -> None: ...


class Refusal(Exception):
    """Something is outside the dialect. Whoever knows the line adds it."""


@dataclass(frozen=True)
class Number:
    name: str
    llvm: str
    code: str  # for `struct`, as an eight-byte cell


BOOL, INT, FLOAT = (
    Number("bool", "i1", "q"),
    Number("int", "i64", "q"),
    Number("float", "double", "d"),
)
NUMBERS = {bool: BOOL, int: INT, float: FLOAT}


@dataclass(frozen=True)
class Record:
    """A tuple, a NamedTuple, or an object with annotated fields."""

    cls: Any
    names: tuple[str, ...]
    items: tuple[Kind, ...]


@dataclass(frozen=True)
class Run:
    """An array in C order: its address, whether it may be written, and each length."""

    item: Kind
    dimensions: int


@dataclass(frozen=True)
class Cell:
    """A field that may be assigned: an address on the stack for each of its parts."""

    inside: Kind


@dataclass(frozen=True)
class Memory:
    """The address of one of the engine's rows, tables or fixed arrays."""

    layout: Any


@dataclass(frozen=True, eq=False)
class Known:
    """An object that exists only while compiling: a module, a function, a class or None."""

    it: Any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and other.it is self.it

    def __hash__(self) -> int:
        return id(self.it)


Kind = Number | Record | Run | Cell | Memory | Known
VEC = Record(Vec2, ("x", "y"), (FLOAT, FLOAT))


class Value(NamedTuple):
    kind: Kind
    parts: tuple[str, ...] = ()
    constant: Any = None  # of a number that is known while compiling

    @property
    def operand(self) -> str:
        return self.parts[0]


NOTHING = Value(Known(None))


@cache
def parts_of(kind: Kind) -> tuple[str, ...]:
    """The LLVM type of each part."""
    match kind:
        case Number():
            return (kind.llvm,)
        case Record():
            return tuple(part for item in kind.items for part in parts_of(item))
        case Run():
            return ("ptr", "i1", *["i64"] * kind.dimensions)
        case Cell():
            return ("ptr",) * len(parts_of(kind.inside))
    return ("ptr",) if isinstance(kind, Memory) else ()


def items_of(value: Value) -> list[Value]:
    assert isinstance(value.kind, Record)
    items, start = [], 0
    for kind in value.kind.items:
        end = start + len(parts_of(kind))
        items.append(Value(kind, value.parts[start:end]))
        start = end
    return items


def record(items: list[Value], cls: Any = tuple, names: tuple[str, ...] = ()) -> Value:
    kind = Record(cls, names, tuple(item.kind for item in items))
    return Value(kind, tuple(part for item in items for part in item.parts))


def is_tuple(kind: Kind) -> bool:
    return isinstance(kind, Record) and issubclass(kind.cls, tuple)


def common(first: Kind, second: Kind) -> Kind | None:
    """The type that can hold either, as a float can an int."""
    if first == second:
        return first
    if isinstance(first, Number) and isinstance(second, Number):
        return FLOAT if FLOAT in (first, second) else INT
    if not (isinstance(first, Record) and isinstance(second, Record)):
        return None
    if first.cls is not second.cls or len(first.items) != len(second.items):
        return None
    items = [each for each in map(common, first.items, second.items) if each is not None]
    return Record(first.cls, first.names, tuple(items)) if len(items) == len(first.items) else None


def name_of(kind: Kind) -> str:
    match kind:
        case Number():
            return kind.name
        case Record() if kind.cls is tuple:
            return f"tuple[{', '.join(map(name_of, kind.items))}]"
        case Record():
            return str(kind.cls.__name__)
        case Run():
            return "Array[" * kind.dimensions + name_of(kind.item) + "]" * kind.dimensions
        case Known():
            return str(getattr(kind.it, "__name__", None) or repr(kind.it))
    return "the engine's memory"


@cache
def fields_of(cls: type) -> dict[str, Any] | None:
    """The annotated fields of a NamedTuple, a dataclass, or a class that lists its `FIELDS`."""
    if dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls) if field.compare]
    elif (names := getattr(cls, "FIELDS", getattr(cls, "_fields", None))) is None:  # type: ignore[assignment]
        return None
    hints = hints_of(cls)
    return {name: hints.get(name) for name in names}


def hints_of(owner: Any) -> dict[str, Any]:
    try:
        return get_type_hints(owner)
    except NameError as error:
        raise Refusal(f"An annotation of {owner.__name__} cannot be read: {error}.") from None


def kind_of(annotation: Any, within: tuple[type, ...] = ()) -> Kind:
    """The type that an annotation names."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is None or annotation is type(None):
        return NOTHING.kind
    if origin is Array:
        item = kind_of(arguments[0], within)
        if isinstance(item, Run):
            return Run(item.item, item.dimensions + 1)
        if item == VEC or isinstance(item, Number):
            return Run(item, 1)
        raise Refusal(f"An Array holds float, int, bool, Vec2 or arrays, not {name_of(item)}.")
    if origin is tuple and ... not in arguments:
        return Record(tuple, (), tuple(kind_of(each, within) for each in arguments))
    if Vec2 in arguments and {*arguments} == {Vec2, tuple[float, float]}:
        return VEC
    if isinstance(annotation, type) and origin is None and annotation not in within:
        if annotation in NUMBERS:
            return NUMBERS[annotation]
        if issubclass(annotation, ctypes.Structure):
            return Memory(annotation)
        if (fields := fields_of(cast(Any, annotation))) is not None:
            items = tuple(kind_of(each, (*within, annotation)) for each in fields.values())
            return Record(annotation, tuple(fields), items)
    raise Refusal(
        f"Compiled code cannot take {getattr(annotation, '__name__', annotation)}. It takes float,"
        " int, bool, Vec2, Array[...], and tuples, NamedTuples and dataclasses of those."
    )
