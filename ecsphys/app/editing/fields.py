"""A component's attributes as rows of widgets. Numbers and flags can be edited."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import partial
from inspect import getattr_static, isdatadescriptor
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ecsphys.app.widgets.base import Label, Widget
from ecsphys.app.widgets.entry import TextField
from ecsphys.app.widgets.layout import Row
from ecsphys.app.widgets.values import Toggle
from ecsphys.components.fixture import Fixture
from ecsphys.ecs.attributes import attributes_of
from ecsphys.ecs.entity import Entity
from ecsphys.errors import InvalidValueError

Edit = Callable[[Callable[[], None]], None]
"""Makes a change to the game, and reports what goes wrong."""

_MOST_ITEMS = 12
_DEEPEST = 2


class Field(NamedTuple):
    label: str
    get: Callable[[], Any]
    set: Callable[[Any], None] | None

    def read(self) -> Any:
        """Its value, or what reading it raises."""
        try:
            return self.get()
        except Exception as error:
            return error


def fields_of(owner: Field, depth: int = 0) -> Iterator[Field]:
    """Each public attribute or item. Those of a small container or a dataclass stand for it."""
    for field in _parts(owner):
        value = field.read()
        holder = isinstance(value, Fixture) or (is_dataclass(value) and not _is_frozen(value))
        if isinstance(value, list | dict) or (type(value) is tuple and _has_fixtures(value)):
            holder = 0 < len(value) <= _MOST_ITEMS
        if holder and depth < _DEEPEST and not isinstance(value, type):
            yield from fields_of(field, depth + 1)
        else:
            yield field


def _parts(owner: Field) -> Iterator[Field]:
    """Each goes through its owner afresh, since the game may replace that."""
    thing = owner.read()
    if isinstance(thing, list | tuple | dict):
        for key in list(thing if isinstance(thing, dict) else range(len(thing)))[:_MOST_ITEMS]:
            put = None if isinstance(thing, tuple) else partial(_set_item, owner, key)
            yield Field(f"{owner.label}[{key}]", partial(_item, owner, key), put)
        return
    kind = type(thing)
    declared = [name for base in kind.__mro__[:-1] for name in vars(base)]
    described = [name for name in declared if isdatadescriptor(getattr_static(kind, name))]
    for name in dict.fromkeys([*attributes_of(thing), *described]):
        if not name.startswith("_") and name != "entity":
            fixed = _is_frozen(thing) or getattr(getattr(kind, name, None), "fset", True) is None
            label = f"{owner.label}.{name}" if owner.label else name
            put = None if fixed else partial(_set_attribute, owner, name)
            yield Field(label, partial(_attribute, owner, name), put)


def _item(owner: Field, key: Any) -> Any:
    return owner.get()[key]


def _set_item(owner: Field, key: Any, value: Any) -> None:
    owner.get()[key] = value


def _attribute(owner: Field, name: str) -> Any:
    return getattr(owner.get(), name)


def _set_attribute(owner: Field, name: str, value: Any) -> None:
    setattr(owner.get(), name, value)


def _is_frozen(thing: Any) -> bool:
    return bool(getattr(getattr(thing, "__dataclass_params__", None), "frozen", False))


def _has_fixtures(items: tuple[Any, ...]) -> bool:
    return any(isinstance(each, Fixture) for each in items[:1])


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool | Entity)


def _is_vector(value: Any) -> bool:
    return isinstance(value, tuple) and 0 < len(value) <= 4 and all(map(_is_number, value))


def text_of(value: Any) -> str:
    if _is_number(value):
        return str(value) if isinstance(value, Integral) else f"{float(value) + 0.0:.6g}"
    if _is_vector(value):
        return ", ".join(map(text_of, value))
    return "—" if isinstance(value, Exception) else reprlib.repr(value)


class NumberBox:
    """Shows a number, or one of a vector's, until it is typed in."""

    def __init__(self, field: Field, index: int | None, edit: Edit) -> None:
        self._field, self._index, self._edit = field, index, edit
        self._draft: str | None = None
        self.widget = TextField("", link=(self, "text"))

    @property
    def text(self) -> str:
        if self._draft is not None:
            return self._draft
        value = self._field.read()
        if self._index is not None and _is_vector(value) and self._index < len(value):
            value = value[self._index]
        return text_of(value)

    @text.setter
    def text(self, value: str) -> None:
        self._draft = value

    def settle(self) -> None:
        """Once the typing has ended, assign what was typed."""
        if self._draft is not None and not self.widget._busy:
            draft, self._draft = self._draft, None
            if draft != self.text:
                self._edit(partial(self._assign, draft))

    def _assign(self, text: str) -> None:
        whole, index = self._field.get(), self._index
        value: Any = _parse(text, whole if index is None else whole[index])
        if index is not None:
            value = getattr(whole, "_make", tuple)([*whole[:index], value, *whole[index + 1 :]])
        assert self._field.set is not None
        self._field.set(value)


def _parse(text: str, old: Any) -> float:
    """A whole number stays one unless it is given a fraction."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise InvalidValueError(f"{text!r} is not a number.")
    if not (isinstance(old, Integral) and number.is_integer()):
        return number
    return int(text) if text.strip().isdecimal() else int(number)


class _Flag:
    def __init__(self, field: Field, edit: Edit) -> None:
        self._field, self._edit = field, edit

    @property
    def value(self) -> bool:
        return bool(self._field.read())

    @value.setter
    def value(self, value: bool) -> None:
        assert self._field.set is not None
        self._edit(partial(self._field.set, value))


def row_for(field: Field, edit: Edit, boxes: list[NumberBox]) -> Widget:
    """Any `NumberBox` that it makes is added to `boxes`."""
    value = field.read()
    control: Widget
    if field.set is not None and isinstance(value, bool | np.bool_):
        control = Toggle("", link=(_Flag(field, edit), "value"))
    elif field.set is not None and (_is_number(value) or _is_vector(value)):
        indices = range(len(value)) if _is_vector(value) else [None]
        made = [NumberBox(field, index, edit) for index in indices]
        boxes += made
        control = Row(*(box.widget for box in made), gap=0)
    else:
        control = Label(lambda: text_of(field.read()), align="left")
    return Row(Label(field.label, align="left"), control, shares=(2, 3))
