"""Decodes the cells of a tile layer."""

import base64
import sys
import zlib
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.tiled.files import MapError

MAX_CELLS = 2**25
"""The most cells, empty or not, in all the layers of a map together."""

GID_MASK = 0x0FFFFFFF
FLIP_SHIFT = 29


def decode(data: Any, encoding: str, compression: str, count: int) -> NDArray[np.uint32]:
    """Exactly `count` tile numbers, with their flip bits."""
    if isinstance(data, list):
        cells = _numbers(data)
    elif not isinstance(data, str):
        raise MapError(f"The tile data must be text or a list, not {brief(data)}.")
    elif encoding == "base64":
        raw = _decompress(from_base64(data), compression, 4 * count)
        if len(raw) % 4:
            raise MapError(f"The tile data is {len(raw)} bytes long, not {4 * count}.")
        cells = np.frombuffer(raw, dtype="<u4").astype(np.uint32)
    elif encoding in ("csv", ""):
        cells = _numbers(data.replace(",", " ").split())
    else:
        raise MapError(f"Unknown encoding {brief(encoding)}; use csv or base64.")
    if len(cells) != count:
        raise MapError(f"The data holds {len(cells)} tiles, but its size calls for {count}.")
    return cells


def from_base64(text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError as error:
        raise MapError(f"The data is not valid base64: {error}.") from None


def _numbers(values: list[Any]) -> NDArray[np.uint32]:
    try:
        numbers = np.fromiter(map(float, values), np.float64, len(values))
    except (TypeError, ValueError, OverflowError) as error:
        raise MapError(f"The tile data must be whole numbers: {str(error)[:80]}.") from None
    # Some exporters write flipped tiles as signed numbers.
    valid = (numbers == np.floor(numbers)) & (numbers >= -(2**31)) & (numbers < 2**32)
    if not valid.all():
        raise MapError(f"{brief(values[int(np.argmin(valid))])} is not a tile number.")
    return numbers.astype(np.int64).astype(np.uint32)


def _decompress(raw: bytes, compression: str, size: int) -> bytes:
    """Unpack no more than the layer can hold, however much the stream claims."""
    if not compression:
        return raw
    stream: Any
    failure: type[Exception]
    if compression in ("zlib", "gzip"):
        # The 32 makes zlib accept either header.
        stream, failure = zlib.decompressobj(zlib.MAX_WBITS | 32), zlib.error
    elif compression == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        stream, failure = zstd.ZstdDecompressor(), zstd.ZstdError
    else:
        raise MapError(f"Unknown compression {brief(compression)}; use zlib, gzip or zstd.")
    try:
        result: bytes = stream.decompress(raw, size + 1)
    except failure as error:
        raise MapError(f"The {compression} data is corrupt: {error}.") from None
    if len(result) > size:
        raise MapError(f"The {compression} data holds more than the layer's {size // 4} tiles.")
    if not stream.eof:
        raise MapError(f"The {compression} data is cut short.")
    return result
