"""Stripping machine code of what is never loaded, and finding the libraries that it needs."""

import re
import struct
from collections.abc import Iterable
from pathlib import Path

_BINARY = re.compile(r"\.(so(\.[\d.]+)?|pyd|dll|dylib)$", re.IGNORECASE)
_ELF_64 = b"\x7fELF\x02\x01"
_LOAD = 1
_LARGEST_PAGE = 1 << 16


def is_binary(path: Path) -> bool:
    return bool(_BINARY.search(path.name))


def needed(users: Iterable[Path], offered: Iterable[Path]) -> list[Path]:
    """The libraries that these binaries load, directly or not.

    ELF, PE and Mach-O all hold a needed library's name as a C string.
    """
    waiting, left, found = list(users), sorted(offered), []
    while waiting and left:
        content = waiting.pop().read_bytes().lower()
        named = [each for each in left if each.name.lower().encode() + b"\0" in content]
        left = [each for each in left if each not in named]
        waiting += named
        found += named
    return found


def stripped(content: bytes) -> bytes:
    """An ELF file cut down to its segments; anything else as it is.

    Nothing moves within a page or in memory. `strip` lays a file out afresh, which breaks the
    libraries that a wheel's maker has patched, and it knows only this machine's processor.
    """
    if not content.startswith(_ELF_64):
        return content
    (table,), (size, count) = (
        struct.unpack_from("<Q", content, 32),
        struct.unpack_from("<2H", content, 54),
    )
    # Each is: kind, flags, offset, address, physical address, size, size in memory, alignment.
    segments = [struct.unpack_from("<2I6Q", content, table + size * i) for i in range(count)]
    if not (page := max((each[7] for each in segments if each[0] == _LOAD), default=0)):
        return content
    # Old linkers pad to 2 MB, for pages that no system gives a file.
    page = min(page, _LARGEST_PAGE)
    spans = [(0, 64), (table, size * count), *((each[2], each[5]) for each in segments if each[5])]
    kept, end, cuts = bytearray(), 0, []
    for start, length in sorted(spans):
        if start > end:
            cuts.append((start, (start - end) // page * page))
            kept += bytes((start - end) % page)
        kept += content[max(start, end) : start + length]
        end = max(end, start + length)

    def moved(offset: int) -> int:
        return offset - sum(cut for start, cut in cuts if start <= offset)

    for index, segment in enumerate(segments):
        changed = *segment[:2], moved(segment[2]), *segment[3:7], min(segment[7], page)
        struct.pack_into("<2I6Q", kept, moved(table) + size * index, *changed)
    struct.pack_into("<2Q", kept, 32, moved(table), 0)
    struct.pack_into("<2H", kept, 60, 0, 0)  # It now has no sections.
    return bytes(kept)


def copy(source: Path, target: Path, strip: bool = True) -> None:
    """Links become files, since a zip holds none."""
    target.parent.mkdir(parents=True, exist_ok=True)
    content = source.read_bytes()
    target.write_bytes(stripped(content) if strip else content)
    target.chmod(0o755 if source.stat().st_mode & 0o100 else 0o644)
