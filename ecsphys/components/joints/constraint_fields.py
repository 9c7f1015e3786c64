"""The fields of a plugin's joint: their checks, and the frozen object that its `rows` reads."""

import inspect
from dataclasses import dataclass, field, make_dataclass
from numbers import Real
from types import FunctionType
from typing import Any, ClassVar, get_origin

import numpy as np

from ecsphys import checks
from ecsphys.compiler.arguments import as_array
from ecsphys.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    VEC,
    Kind,
    Record,
    Refusal,
    Run,
    is_tuple,
    kind_of,
    name_of,
)
from ecsphys.errors import InvalidTypeError, InvalidValueError, PluginError
from ecsphys.geometry.vector import Vec2, vector


@dataclass(frozen=True, kw_only=True, eq=False)
class Fields:
    """What is `self` in `rows`. A subclass adds an author's own fields and methods."""

    reference_angle: float
    local_anchor_a: Vec2
    local_anchor_b: Vec2


def own_fields(cls: type) -> dict[str, Any]:
    """The annotations that a class itself adds."""
    try:
        hints = inspect.get_annotations(cls, eval_str=True)
    except NameError as error:
        raise PluginError(f"An annotation of {cls.__name__} cannot be read: {error}.") from None
    return {name: it for name, it in hints.items() if ClassVar not in (it, get_origin(it))}


def field_kind(cls: type, name: str, annotation: Any) -> Kind:
    try:
        if _can_freeze(kind := kind_of(annotation)):
            return kind
    except Refusal:
        pass
    raise PluginError(
        f"{cls.__name__}.{name} cannot be a {getattr(annotation, '__name__', annotation)}. A"
        " joint's field is a float, an int, a bool, a Vec2, an Array, or a (named) tuple of those."
    )


def _can_freeze(kind: Kind) -> bool:
    if isinstance(kind, Record):
        return is_tuple(kind) and all(map(_can_freeze, kind.items))
    return isinstance(kind, Run) or kind in (BOOL, INT, FLOAT)


def fields_class(cls: type, base: type[Fields], annotations: dict[str, Any]) -> type[Fields]:
    own = vars(cls)
    shared = {
        name: member
        for name, member in own.items()
        if isinstance(member, FunctionType | property | staticmethod | Real | tuple)
        and name not in annotations
        and (not name.startswith("__") or name == "__post_init__")
    }
    declared = [
        (name, hint, field(default=own[name]) if name in own else field())
        for name, hint in annotations.items()
    ]
    options: Any = {"frozen": True, "kw_only": True, "eq": False}
    made = make_dataclass(cls.__name__, declared, bases=(base,), namespace=shared, **options)
    made.__module__ = cls.__module__
    return made


def frozen(kind: Kind, value: Any, name: str) -> Any:
    """A checked copy that nothing can change behind the joint's back."""
    if kind is FLOAT:
        return checks.number(value, name)
    if kind is INT:
        return checks.integer(value, name, -(2**63), 2**63 - 1)
    if kind is BOOL:
        return checks.flag(value, name)
    if kind == VEC:
        return vector(value, name)
    if isinstance(kind, Run):
        array = as_array(kind, value, name).copy()
        if not np.isfinite(array).all():
            raise InvalidValueError(f"{name} must hold only finite numbers.")
        array.flags.writeable = False
        return array
    assert isinstance(kind, Record)
    if not isinstance(value, tuple | list) or len(value) != len(kind.items):
        raise InvalidTypeError(f"{name} must be {name_of(kind)}, not {type(value).__name__}.")
    items = [frozen(item, each, name) for item, each in zip(kind.items, value, strict=True)]
    return tuple.__new__(kind.cls, items)
