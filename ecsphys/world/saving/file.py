"""The save file: a header, then JSON and named columns, compressed together."""

import hashlib
import json
import math
import os
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ecsphys.errors import InvalidTypeError, InvalidValueError, MissingSaveError, SaveError
from ecsphys.files import replace_file
from ecsphys.storage.invariants.rules import require
from ecsphys.world.saving.columns import Columns
from ecsphys.world.saving.decoding import number_type

MAGIC = b"\x89ECSPHYS"
VERSION = 2
MOST_JSON = 2**28
MOST_BYTES = 2**30
"""The limit on a file, and on its contents once unpacked."""

MIGRATIONS: dict[int, Callable[[dict[str, Any], Columns], None]] = {}
"""For each old version, what edits its objects and columns into the next one's, if need be."""

# The magic, the version, and the sizes of the packed body, of its JSON and of its columns.
_HEADER = struct.Struct("<8sIQQQ")
_START = _HEADER.size + hashlib.sha256().digest_size


def check_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InvalidTypeError(f"path must be a string or a Path, not {path!r}.")
    if "\0" in (name := os.fsdecode(path)) or not Path(name).name:
        raise InvalidValueError(f"path must name a file, not {name!r}.")
    return Path(name)


def pack(objects: dict[str, Any], columns: Columns) -> bytes:
    listed = [[name, column.dtype.name, column.shape] for name, column in columns.items()]
    try:
        text = json.dumps({"objects": objects, "columns": listed}, separators=(",", ":")).encode()
    except (ValueError, RecursionError) as error:
        raise SaveError(f"Cannot save this world: {error}.") from None
    size = sum(column.nbytes for column in columns.values())
    if not _fits(len(text), size):
        raise SaveError(f"Cannot save this world: {_too_large(len(text) + size)}")
    data = (each.astype(number_type(each.dtype.name)).tobytes() for each in columns.values())
    body = zlib.compress(b"".join((text, *data)), 1)
    header = _HEADER.pack(MAGIC, VERSION, len(body), len(text), size)
    return header + hashlib.sha256(header + body).digest() + body


def write(path: Path, data: bytes) -> None:
    """The old file stays whole until the new one is on the disk."""
    try:
        if path.exists() and not path.is_file():
            raise SaveError(f"Cannot save to {path}: it is not a regular file.")
        replace_file(path, data)
    except OSError as error:
        raise SaveError(f"Cannot save to {path}: {error.strerror or error}.") from error


def read(path: Path) -> tuple[dict[str, Any], Columns, int]:
    """The contents of a file, migrated, and the version that wrote it."""
    try:
        if path.exists() and not path.is_file():
            raise SaveError("it is not a regular file.")
        with path.open("rb") as file:
            start = file.read(_START)
            version, packed, text_size, size = _read_header(start, os.fstat(file.fileno()).st_size)
            body = file.read(packed)
    except FileNotFoundError:
        raise MissingSaveError("there is no such file.") from None
    except OSError as error:
        raise SaveError(f"{error.strerror or error}.") from error
    header, digest = start[: _HEADER.size], start[_HEADER.size :]
    require(hashlib.sha256(header + body).digest() == digest, "its checksum does not match")
    data = zlib.decompressobj().decompress(body, text_size + size + 1)
    require(len(data) == text_size + size, "its contents have the wrong size")
    document = json.loads(data[:text_size])
    objects, columns = document["objects"], _read_columns(document["columns"], data, text_size)
    for old in range(version, VERSION):
        if migrate := MIGRATIONS.get(old):
            migrate(objects, columns)
    return objects, columns, version


def _read_header(start: bytes, file_size: int) -> tuple[int, int, int, int]:
    if not start or start[: len(MAGIC)] != MAGIC[: len(start)]:
        raise SaveError("it is not an ecsphys save." if start else "it is empty.")
    if len(start) < _START:
        raise SaveError("it is truncated.")
    _, version, packed, text_size, size = _HEADER.unpack_from(start)
    if version > VERSION:
        raise SaveError(
            f"its format is version {version}, newer than the {VERSION} that this release reads."
            " Upgrade ecsphys."
        )
    if file_size > MOST_BYTES or not _fits(text_size, size):
        raise SaveError(_too_large(max(file_size, text_size + size)))
    if file_size < _START + packed:
        raise SaveError(f"it is truncated, to {file_size:,} of {_START + packed:,} bytes.")
    require(version > 0 and file_size == _START + packed, "its header is wrong")
    return version, packed, text_size, size


def _read_columns(listed: list[Any], data: bytes, offset: int) -> Columns:
    columns: Columns = {}
    for name, kind, shape in listed:
        require(shape and all(type(each) is int and each >= 0 for each in shape), "a bad shape")
        column = np.frombuffer(data, number_type(kind), math.prod(shape), offset).reshape(shape)
        require(kind != "bool" or column.view(np.uint8) <= 1, f"{name} is not boolean")
        columns[name] = column
        offset += column.nbytes
    return columns


def _fits(text_size: int, size: int) -> bool:
    return text_size <= MOST_JSON and text_size + size <= MOST_BYTES


def _too_large(size: int) -> str:
    return (
        f"it is too large, at {size:,} bytes. A save holds at most {MOST_BYTES:,},"
        f" of which {MOST_JSON:,} for components."
    )
