"""Finds and opens the files that a map is made of."""

import json
import os
import unicodedata
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ecsphys.errors import InvalidValueError

MAX_FILE_BYTES = 256 * 2**20
MAX_DEPTH = 100


class MapError(InvalidValueError):
    """A map, or a file that it names, cannot be used."""


class MissingFileError(MapError, FileNotFoundError):
    """A map, tileset, template or image is not there."""


def locate(folder: Path, reference: str) -> Path:
    """Resolve a path that was written into a file on any operating system."""
    path = Path(os.path.normpath(folder / reference.replace("\\", "/")))
    return path if os.path.exists(path) else _respelt(path) or path


def _respelt(path: Path) -> Path | None:
    """Windows ignores case and macOS decomposes accents, so their maps may spell a name loosely."""

    def loose(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    found = Path(path.anchor)
    for part in path.parts[1:]:
        if not os.path.exists(found / part):
            try:
                (part,) = (name for name in os.listdir(found) if loose(name) == loose(part))
            except (OSError, ValueError):
                return None
        found /= part
    return found


def read_bytes(path: Path, what: str) -> bytes:
    if not os.path.exists(path):
        raise MissingFileError(f"The {what} {path} does not exist.")
    if not os.path.isfile(path):
        raise MapError(f"The {what} {path} is not a file.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise MapError(f"The {what} {path} is over the limit of {MAX_FILE_BYTES >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise MapError(f"The {what} {path} cannot be read: {error.strerror}.") from None


def parse(content: bytes) -> Element | dict[str, Any]:
    """Parse XML or JSON, whichever the content is: extensions are not to be trusted."""
    encoding = None
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        content, encoding = content.decode("utf-16", "replace").encode(), "utf-8"
    # Ctrl-Z is the end-of-file mark of old Windows tools.
    content = content.removeprefix(BOM_UTF8).strip().rstrip(b"\x1a")
    if content.startswith(b"<"):
        return _parse_xml(content, encoding)
    if content.startswith(b"{"):
        return _parse_json(content)
    found = f"starts with {content[:16]!r}" if content else "is empty"
    raise MapError(f"The file {found}; save it from Tiled as XML or JSON.")


def _require_utf8(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise MapError(f"Line {line} is not UTF-8; save the file again as UTF-8.") from None


def _parse_json(content: bytes) -> dict[str, Any]:
    text = _require_utf8(content)
    try:
        document: dict[str, Any] = json.loads(text)
    except ValueError as error:
        raise MapError(f"The JSON is malformed: {error}.") from None
    return document


def _parse_xml(content: bytes, encoding: str | None) -> Element:
    builder = TreeBuilder()
    depth = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            raise MapError(f"Elements are nested more than {MAX_DEPTH} deep.")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(name: str, *_: object) -> None:
        # A few nested entities expand to gigabytes, and Tiled never writes one.
        raise MapError(f"The XML declares the entity {name!r}; maps may not declare entities.")

    parser = expat.ParserCreate(encoding)
    parser.buffer_text = True
    parser.specified_attributes = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(content, True)
    except MapError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        _require_utf8(content)
        raise MapError(f"The XML is malformed: {error}.") from None
    return builder.close()
