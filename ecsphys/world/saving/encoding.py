"""Python values as JSON.

None, booleans, numbers and strings stand for themselves. Anything else is an array that starts with
its form, such as `["tuple", 1, 2]`. Objects with an identity are numbered as they are first met,
and are `["same", number]` after that, which keeps shared references and cycles.
"""

from base64 import b64encode
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import lru_cache
from random import Random
from reprlib import repr as brief
from typing import Any

import numpy as np

from ecsphys.components.base import PhysicsComponent
from ecsphys.components.character import Character
from ecsphys.components.fixture import Fixture
from ecsphys.components.recipes import call_for
from ecsphys.ecs.attributes import attributes_of
from ecsphys.ecs.database import Database
from ecsphys.ecs.entity import Entity
from ecsphys.errors import SaveError
from ecsphys.geometry.base import Shape
from ecsphys.geometry.values import Value
from ecsphys.geometry.vector import Vec2
from ecsphys.saved_classes import UNSAVED
from ecsphys.world.saving.live_state import LiveState, StandIn
from ecsphys.world.saving.names import is_named_tuple, name_of_class

PLAIN = frozenset({type(None), bool, int, float, str})
MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": Counter, "OrderedDict": OrderedDict}
FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, set, dict)}


class _Unsaveable(Exception):
    """Gathers, on its way out, where in the world the value was."""

    def __init__(self, reason: str) -> None:
        self.reason, self.path = reason, ""


def encode(objects: dict[str, Any], database: Database) -> dict[str, Any]:
    encoder = _Encoder(database)
    encoded: dict[str, Any] = {}
    place = "the world"
    try:
        for key, value in objects.items():
            if key in ("entities", "departed"):
                encoded[key] = rows = []
                for listed in value:
                    place = repr(listed[0])
                    rows.append(encoder.each(listed))
            elif key == "plugins":
                encoded[key] = states = {}
                for name, state in value.items():
                    place = f"the state of the plugin {name}"
                    states[name] = encoder.plugin_state(state)
            else:
                encoded[key] = encoder.encode(value)
    except _Unsaveable as error:
        inside = f"{error.path} in " if error.path else ""
        raise SaveError(f"Cannot save {inside}{place}: {error.reason}.") from None
    except RecursionError:
        raise SaveError(f"Cannot save {place}: its data is nested too deeply.") from None
    return encoded


@lru_cache(maxsize=1024)
def _unsaved(kind: Any) -> list[str]:
    return [field.name for field in fields(kind) if field.metadata == UNSAVED]


class _Encoder:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.numbers: dict[Any, int] = {}
        self.kept: list[Any] = []  # so that no `id` comes round again
        self.classes: dict[str, type] = {}
        self.stand_in: Callable[[Any], StandIn | None] | None = None

    def plugin_state(self, state: Any) -> Any:
        if not isinstance(state, LiveState):
            return self.encode(state)
        self.stand_in = state.stand_in
        encoded = self.encode(state.data())
        self.stand_in = None
        return encoded

    def each(self, values: Any) -> list[Any]:
        return [each if type(each) in PLAIN else self.encode(each) for each in values]

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if kind in PLAIN:
            return value
        if kind is tuple or kind is Vec2:
            return [kind.__name__, *self.each(value)]
        # Equal shapes are stored once.
        key = value if isinstance(value, Value) else id(value)
        if key in self.numbers:
            return ["same", self.numbers[key]]
        if self.stand_in is not None and (stand_in := self.stand_in(value)) is not None:
            self._number(value, key)
            return self._in_place_of(stand_in)
        if (encoded := self._immutable(value, kind)) is not None:
            return encoded
        if isinstance(value, Shape | Fixture | PhysicsComponent):
            return self._part(value, key)
        self._number(value, key)
        return self._mutable(value, kind)

    def _number(self, value: Any, key: Any) -> None:
        self.numbers[key] = len(self.kept)
        self.kept.append(value)

    def _in_place_of(self, stand_in: StandIn) -> list[Any]:
        try:
            values = {name: self.encode(value) for name, value in vars(stand_in.data).items()}
        except _Unsaveable as error:
            if not stand_in.label:
                raise
            inside = f"{error.path} in " if error.path else ""
            raise SaveError(f"Cannot save {inside}{stand_in.label}: {error.reason}.") from None
        return ["object", self._name(type(stand_in.data)), values]

    def _immutable(self, value: Any, kind: type) -> list[Any] | None:
        if isinstance(value, Enum):
            return ["enum", self._name(kind), self.encode(value.value)]
        if is_named_tuple(kind):
            return ["named", self._name(kind), self._fields(kind, value._asdict())]
        if kind is frozenset:
            return ["frozenset", *self.each(sorted(value, key=repr))]
        if kind is bytes:
            return ["bytes", b64encode(value).decode()]
        if isinstance(value, np.generic) and value.dtype.kind in "biuf":
            return ["scalar", value.dtype.name, value.item()]
        if isinstance(value, type):
            return ["class", self._name(value)]
        return None

    def _part(self, part: Any, key: Any) -> list[Any]:
        name, arguments, keywords = call_for(part)
        encoded = ["make", name, self.each(arguments), self._fields(type(part), keywords)]
        if key in self.numbers:
            raise _Unsaveable("its data refers back to it; refer to its entity instead")
        self._number(part, key)
        if isinstance(part, Fixture) and part.data is not None:
            encoded.append(self._fields(Fixture, {"data": part.data})["data"])
        return encoded

    def _mutable(self, value: Any, kind: type) -> list[Any]:
        if kind is Entity:
            if value._database is not self.database:
                raise _Unsaveable(f"{value!r} belongs to another world")
            return ["entity", int(value)]
        if kind is list:
            return ["list", *self.each(value)]
        if kind is set:
            return ["set", *self.each(sorted(value, key=repr))]
        if kind is deque:
            return ["deque", value.maxlen, *self.each(value)]
        if kind in MAPPINGS.values():
            return [kind.__name__, *map(self.each, value.items())]
        if kind is defaultdict and value.default_factory in FACTORIES.values():
            return ["defaultdict", value.default_factory.__name__, *map(self.each, value.items())]
        if kind is np.ndarray and value.dtype.kind in "biuf":
            data = value.astype(value.dtype.newbyteorder("<")).tobytes()
            return ["array", value.dtype.name, value.shape, b64encode(data).decode()]
        if kind is Random:
            return ["Random", self.encode(value.getstate())]
        if issubclass(kind, Character):
            return ["object", self._name(kind), self._fields(kind, value.__getstate__())]
        if is_dataclass(kind):
            attributes = attributes_of(value)
            for name in _unsaved(kind):
                attributes.pop(name, None)
            return ["object", self._name(kind), self._fields(kind, attributes)]
        if callable(value):
            name = getattr(value, "__qualname__", brief(value))
            raise _Unsaveable(f"{name} is a function, and a file holds only data")
        raise _Unsaveable(f"a {kind.__name__} is neither plain data nor a dataclass")

    def _fields(self, kind: type, fields: dict[str, Any]) -> dict[str, Any]:
        encoded = {}
        for name, value in fields.items():
            try:
                encoded[name] = self.encode(value)
            except _Unsaveable as error:
                error.path = f"{kind.__name__}.{name}{' > ' * bool(error.path)}{error.path}"
                raise
        return encoded

    def _name(self, kind: type) -> str:
        name = name_of_class(kind)
        if self.classes.setdefault(name, kind) is not kind:
            raise _Unsaveable(f"two different classes are called {name}; rename one")
        return name
