"""Typed access to the fields of a parsed file, and to its custom properties."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from reprlib import repr as brief
from typing import Any, TypeAlias

from ecsphys.tiled import files, tmx
from ecsphys.tiled.files import MapError

Color: TypeAlias = tuple[int, int, int, int]
"""Red, green, blue and alpha, each from 0 to 255."""

# No coordinate, size or count in a real map comes near this.
_LARGEST = 2.0**32


@contextmanager
def inside(place: object) -> Iterator[None]:
    """Say where an error happened."""
    try:
        yield
    except MapError as error:
        raise type(error)(f"{place}: {error}") from None
    except RecursionError:
        raise MapError(f"{place}: The content is nested too deeply.") from None


class Record:
    """One JSON object or XML element. A getter with no default requires its field."""

    def __init__(self, fields: Any, folder: Path = Path()) -> None:
        if not isinstance(fields, dict):
            raise MapError(f"Expected named fields, not {brief(fields)}.")
        self.fields = {key: value for key, value in fields.items() if value is not None}
        self.folder = folder

    @classmethod
    def open(cls, path: Path, what: str) -> Record:
        """Read a file that should hold a "map", "tileset" or "template"."""
        content = files.read_bytes(path, what)
        with inside(path.name):
            parsed = files.parse(content)
            record = cls(parsed if isinstance(parsed, dict) else tmx.to_json(parsed), path.parent)
            found = record.text("type", "world" if "maps" in record else what)
            if found != what:
                raise MapError(f"This is a {brief(found)} file, not a Tiled {what}.")
        return record

    def __contains__(self, key: str) -> bool:
        return key in self.fields

    def _get(self, key: str, default: Any) -> Any:
        value = self.fields.get(key, default)
        if value is None:
            raise MapError(f"The field {key!r} is missing.")
        return value

    def text(self, key: str, default: str | None = None) -> str:
        value = self._get(key, default)
        if isinstance(value, dict | list):
            raise MapError(f"{key} must be text, not {brief(value)}.")
        return str(value)

    def number(self, key: str, default: float | None = None) -> float:
        value = self._get(key, default)
        result = _float(value, key)
        if not abs(result) <= _LARGEST:
            raise MapError(f"{key} is {brief(value)}, which is beyond any map's size.")
        return result

    def integer(self, key: str, default: int | None = None, *, least: int = 0) -> int:
        result = self.number(key, default)
        if result != int(result):
            raise MapError(f"{key} must be a whole number, not {result}.")
        if result < least:
            raise MapError(f"{key} must be at least {least}, not {int(result)}.")
        return int(result)

    def flag(self, key: str, default: bool = False) -> bool:
        return _bool(self._get(key, default), key)

    def color(self, key: str) -> Color | None:
        return _color(self.text(key, ""), key)

    def path(self, key: str) -> Path:
        return files.locate(self.folder, self.text(key))

    def child(self, key: str) -> Record:
        return Record(self.fields.get(key, {}), self.folder)

    def children(self, key: str) -> list[Record]:
        values = self.fields.get(key, [])
        if not isinstance(values, list):
            raise MapError(f"{key} must be a list, not {brief(values)}.")
        return [Record(value, self.folder) for value in values]

    def kind(self) -> str:
        """An object's or tile's class, which only Tiled 1.9 wrote under that name."""
        return self.text("class", "") or self.text("type", "")

    def properties(self, key: str = "properties") -> dict[str, Any]:
        """The custom properties, as Python values."""
        if isinstance(values := self.fields.get(key), dict):
            # Before Tiled 1.2, JSON had one mapping of values and another of types.
            types = self.child("propertytypes").fields
            entries = [
                Record({"name": name, "value": value, "type": types.get(name)}, self.folder)
                for name, value in values.items()
            ]
        else:
            entries = self.children(key)
        result = {}
        for entry in entries:
            name = entry.text("name")
            with inside(f"property {name!r}"):
                result[name] = entry._value()
        return result

    def _value(self) -> Any:
        value = self.fields.get("value", "")
        match self.text("type", ""):
            case "int" | "object":
                return _int(value or 0)
            case "float":
                return _float(value or 0, "The value")
            case "bool":
                return _bool(value or False, "The value")
            case "color":
                return _color(str(value), "The value")
            case "file":
                return self.path("value") if value else None
            case "class":
                return self.properties("value")
            case "list":
                return [item._value() for item in self.children("value")]
        # JSON gives no types for the members of a class, but does for the items of a list.
        if isinstance(value, dict):
            return self.properties("value")
        if isinstance(value, list) and all(isinstance(v, dict) and "value" in v for v in value):
            return [item._value() for item in self.children("value")]
        return value


def _float(value: Any, name: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise MapError(f"{name} must be a number, not {brief(value)}.") from None


def _int(value: Any) -> int:
    if not re.fullmatch(r"\s*[-+]?\d{1,30}(\.0*)?\s*", str(value)):
        raise MapError(f"The value must be a whole number, not {brief(value)}.")
    return int(str(value).partition(".")[0])


def _bool(value: Any, name: str) -> bool:
    word = str(value).strip().lower()
    if word not in ("0", "1", "false", "true"):
        raise MapError(f"{name} must be true or false, not {brief(value)}.")
    return word in ("1", "true")


def _color(text: str, name: str) -> Color | None:
    digits = text.strip().removeprefix("#")
    if not digits:
        return None
    if not re.fullmatch(r"([0-9a-fA-F]{2}){3,4}", digits):
        raise MapError(f"{name} must be a colour, #RRGGBB or #AARRGGBB, not {brief(text)}.")
    alpha, red, green, blue = bytes.fromhex(digits.rjust(8, "f"))
    return red, green, blue, alpha
