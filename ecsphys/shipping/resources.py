"""The icon, name and manifest of a Windows executable, as a `.res` file for the linker."""

import io
import struct
from collections.abc import Iterator

from PIL import Image

_ICON, _ICON_GROUP, _VERSION, _MANIFEST = 3, 14, 16, 24
_SIDES = (16, 32, 48, 256)
_ENGLISH, _UTF_16 = 0x409, 1200

# Without `supportedOS`, Windows 10 and 11 pose as Windows 8, and pyglet forgoes their scaling.
_ASSEMBLY = b"""<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">
  <trustInfo xmlns="urn:schemas-microsoft-com:asm.v3"><security><requestedPrivileges>
    <requestedExecutionLevel level="asInvoker" uiAccess="false"/>
  </requestedPrivileges></security></trustInfo>
  <compatibility xmlns="urn:schemas-microsoft-com:compatibility.v1"><application>
    <supportedOS Id="{8e0f7a12-bfb3-4fe8-b9a5-48fd50a15a9a}"/>
  </application></compatibility>
  <application xmlns="urn:schemas-microsoft-com:asm.v3"><windowsSettings>
    <longPathAware xmlns="http://schemas.microsoft.com/SMI/2016/WindowsSettings">true</longPathAware>
  </windowsSettings></application>
</assembly>
"""


def resource_file(title: str, icon: Image.Image) -> bytes:
    # An empty entry opens the file.
    entries = [
        (0, 0, b""),
        *_icons(icon),
        (_VERSION, 1, _version(title)),
        (_MANIFEST, 1, _ASSEMBLY),
    ]
    return b"".join(
        struct.pack(
            "<2I4HI2H2I", len(data), 32, 0xFFFF, kind, 0xFFFF, number, 0, 0, kind and _ENGLISH, 0, 0
        )
        + _padded(data)
        for kind, number, data in entries
    )


def _icons(icon: Image.Image) -> Iterator[tuple[int, int, bytes]]:
    group = struct.pack("<3H", 0, 1, len(_SIDES))
    for number, side in enumerate(_SIDES, 1):
        file = io.BytesIO()
        icon.resize((side, side), Image.Resampling.LANCZOS).save(file, "PNG")
        group += struct.pack("<4B2HIH", side % 256, side % 256, 0, 0, 1, 32, file.tell(), number)
        yield _ICON, number, file.getvalue()
    yield _ICON_GROUP, 1, group


def _version(title: str) -> bytes:
    """Task Manager and the taskbar show the description."""
    names = [_block(key, title[:200]) for key in ("FileDescription", "ProductName")]
    strings = _block("StringFileInfo", b"", _block(f"{_ENGLISH:04X}{_UTF_16:04X}", b"", *names))
    language = _block("Translation", struct.pack("<2H", _ENGLISH, _UTF_16))
    # The signature, versions of 1.0, no flags, and "an application for Windows".
    fixed = struct.pack(
        "<13I", 0xFEEF04BD, 1 << 16, 1 << 16, 0, 1 << 16, 0, 0x3F, 0, 0x40004, 1, 0, 0, 0
    )
    return _block("VS_VERSION_INFO", fixed, strings, _block("VarFileInfo", b"", language))


def _block(key: str, value: str | bytes, *children: bytes) -> bytes:
    data = wide(value) if isinstance(value, str) else value
    is_text = isinstance(value, str) or not value
    body = _padded(bytes(6) + wide(key))[6:] + _padded(data) + b"".join(children)
    return struct.pack("<3H", 6 + len(body), len(data) // (1 + is_text), is_text) + body


def wide(text: str) -> bytes:
    return f"{text}\0".encode("utf-16-le", "replace")


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)
