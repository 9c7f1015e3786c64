"""JSON back into Python values. See `encoding` for the forms."""

from base64 import b64decode
from collections import defaultdict, deque
from dataclasses import MISSING, fields
from enum import Enum
from random import Random
from typing import Any

import numpy as np

from ecsphys import checks
from ecsphys.components.appearance import APPEARANCE
from ecsphys.components.character import Character
from ecsphys.components.filters import Filter
from ecsphys.components.recipes import make
from ecsphys.ecs.attributes import slots_of
from ecsphys.ecs.database import Database
from ecsphys.errors import SaveError
from ecsphys.geometry.vector import Vec2
from ecsphys.settings import Settings
from ecsphys.storage.invariants.rules import require
from ecsphys.world.saving.encoding import FACTORIES, MAPPINGS, PLAIN
from ecsphys.world.saving.names import Classes, is_named_tuple

_NUMBER_TYPES = {np.dtype(code).name: np.dtype(f"<{code}") for code in "?bBhHiIqQefd"}


def decode(encoded: dict[str, Any], database: Database, classes: Classes) -> dict[str, Any]:
    decoder = _Decoder(database, classes)
    objects: dict[str, Any] = {}
    for key, value in encoded.items():
        if key in ("entities", "departed"):
            objects[key] = [decoder.each(listed) for listed in value]
        else:
            objects[key] = decoder.fields(value) if key == "plugins" else decoder.decode(value)
    return objects


def number_type(name: str) -> np.dtype[Any]:
    """The little-endian dtype with a name such as "float32"."""
    return _NUMBER_TYPES[name]


class _Decoder:
    def __init__(self, database: Database, classes: Classes) -> None:
        self.database, self.classes = database, classes
        self.numbered: list[Any] = []

    def each(self, values: list[Any]) -> list[Any]:
        return [each if type(each) in PLAIN else self.decode(each) for each in values]

    def fields(self, encoded: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(value) for name, value in encoded.items()}

    def decode(self, encoded: Any) -> Any:
        match encoded:
            case None | bool() | int() | float() | str():
                return encoded
            case ["same", int(number)]:
                return self.numbered[number]
            case ["tuple", *items]:
                return tuple(self.each(items))
            case ["Vec2", x, y]:
                return Vec2(*self.each([x, y]))
            case ["make", name, arguments, keywords, *data]:
                part = self._numbered(make(name, self.each(arguments), self.fields(keywords)))
                if data:
                    part._data = self.decode(data[0])
                return part
            case ["entity", number]:
                return self._numbered(self.database.handle(checks.integer(number, "an id", 1)))
            case ["object", name, attributes]:
                return self._object(self.classes[name], attributes)
            case ["enum", name, value] if issubclass(self.classes[name], Enum):
                return self.classes[name](self.decode(value))
            case ["named", name, values] if is_named_tuple(self.classes[name]):
                return self.classes[name](**self.fields(values))
            case ["class", name]:
                return self.classes[name]
        return self._container(encoded)

    def _container(self, encoded: Any) -> Any:
        match encoded:
            case ["list", *items]:
                return self._filled([], "extend", items)
            case ["set", *items]:
                return self._filled(set(), "update", items)
            case ["frozenset", *items]:
                return frozenset(self.each(items))
            case ["deque", longest, *items]:
                return self._filled(deque(maxlen=longest), "extend", items)
            case ["defaultdict", factory, *pairs]:
                return self._mapping(defaultdict(FACTORIES[factory]), pairs)
            case [str(name), *pairs] if name in MAPPINGS:
                return self._mapping(MAPPINGS[name](), pairs)
            case ["bytes", text]:
                return b64decode(text)
            case ["scalar", name, bool() | int() | float() as value]:
                return number_type(name).type(value)
            case ["array", name, shape, text]:
                values = np.frombuffer(b64decode(text), number_type(name))
                return self._numbered(values.reshape(shape).copy())
            case ["Random", state]:
                generator = self._numbered(Random(0))
                generator.setstate(self.decode(state))
                return generator
        raise ValueError("a value has no known form")

    def _numbered(self, value: Any) -> Any:
        self.numbered.append(value)
        return value

    def _filled(self, container: Any, method: str, items: list[Any]) -> Any:
        getattr(self._numbered(container), method)(self.each(items))
        return container

    def _mapping(self, mapping: Any, pairs: list[Any]) -> Any:
        self._numbered(mapping)
        for key, value in map(self.each, pairs):
            mapping[key] = value
        return mapping

    def _object(self, kind: Any, encoded: dict[str, Any]) -> Any:
        """Made without calling its `__init__`, which may take other things or have effects."""
        if not hasattr(kind, "__dataclass_fields__"):
            raise SaveError(f"its {kind.__name__} is a dataclass, but the class given is not.")
        made: Any = self._numbered(object.__new__(kind))
        values = self.fields(encoded)
        for field in fields(made):
            if field.name in values:
                continue
            if field.default is not MISSING:
                values[field.name] = field.default
            elif field.default_factory is not MISSING:
                values[field.name] = field.default_factory()
            elif field.init:
                name = f"{type(made).__name__}.{field.name}"
                raise SaveError(f"it was saved without {name}; give that field a default.")
        if isinstance(made, Character):
            made.__setstate__(values)
            return made
        for name, value in values.items():
            require(name.isidentifier() and not name.startswith("__"), "a field has a bad name")
            if type(made) in (*APPEARANCE, Settings) and name != "_edited":
                setattr(made, name, value)
            elif name in slots_of(type(made)):
                object.__setattr__(made, name, value)
            elif hasattr(made, "__dict__"):
                vars(made)[name] = value
        if isinstance(made, Filter):
            Filter.__post_init__(made)
        return made
