"""Where on the keyboard a key is. pyglet tells only what the layout makes of it.

Each system numbers the keys by their place. X11's key codes, less 8, and Windows's scan codes are
both those of the PC keyboard; macOS has its own.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from typing import Any

from ecsphys.gameplay.keys import PLACES, PUNCTUATION

_NAMES = {character: name for name, character in PUNCTUATION.items()} | {"\t": "tab"}


def _numbered(runs: dict[int, str]) -> dict[int, str]:
    """Key names by code, from runs of a US keyboard's characters and the code that starts each."""
    return {
        code: _NAMES.get(character, character)
        for first, run in runs.items()
        for code, character in enumerate(run, first)
    }


PC = _numbered({2: "1234567890-=", 15: "\tqwertyuiop[]", 30: "asdfghjkl;'`", 43: "\\zxcvbnm,./"})
PC[56] = "left_alt"  # With Shift, X11 calls this Meta, as it calls Tab something else.
MAC = _numbered({0: "asdfhgzxcv", 11: "bqweryt123465=97-80]ou[ip", 37: "lj'k;\\,/nm.\t", 50: "`"})

_X11_OFFSET = 8
_WINDOWS_KEY_MESSAGES = 0x100, 0x101, 0x104, 0x105  # WM_KEYDOWN, WM_KEYUP and their WM_SYS forms


class Keyboard:
    """Watches a pyglet window's key events. This one knows no places, and serves other systems."""

    names = PC

    def __init__(self, window: Any) -> None:
        self._window = window
        self._code: int | None = None

    def code(self) -> int | None:
        """The code of the key whose event is being handled."""
        return self._code

    def legends(self) -> dict[str, str]:
        """What the present layout prints at each place, if that is in the Latin alphabet."""
        printed = {
            PLACES[name]: self._character(code)
            for code, name in self.names.items()
            if name in PLACES and not name.isdigit()
        }
        return {
            place: chr(code).upper() if len(chr(code).upper()) == 1 else chr(code)
            for place, code in printed.items()
            if 0x20 < code < 0x100
        }

    def _character(self, code: int) -> int:
        return 0

    def _watch(self, handlers: dict[int, Any], kind: int, read: Callable[..., int]) -> None:
        """Note the code of each of the system's events while pyglet handles it."""
        handler = handlers[kind]

        def noting(*event: Any) -> Any:
            self._code = read(*event)
            try:
                return handler(*event)
            finally:
                self._code = None

        handlers[kind] = noting


class X11Keyboard(Keyboard):
    def __init__(self, window: Any) -> None:
        from pyglet.libs.x11 import xlib

        super().__init__(window)
        self._xlib: Any = xlib
        for handlers in (window._event_handlers, window._view_event_handlers):
            for kind in (xlib.KeyPress, xlib.KeyRelease):
                self._watch(handlers, kind, self._read)

    def _read(self, event: Any) -> int:
        # pyglet drops repeats by symbol, and so drops every press after a release as another one.
        self._window.pressed_keys.clear()
        return int(event.xkey.keycode) - _X11_OFFSET

    def _character(self, code: int) -> int:
        # The key symbols of Latin-1 are its code points.
        return int(self._xlib.XKeycodeToKeysym(self._window._x_display, code + _X11_OFFSET, 0))


class WindowsKeyboard(Keyboard):
    def __init__(self, window: Any) -> None:
        super().__init__(window)
        for message in _WINDOWS_KEY_MESSAGES:
            # The ninth bit marks an extended key, such as the number pad's slash.
            self._watch(window._event_handlers, message, lambda _, key, bits: bits >> 16 & 0x1FF)

    def _character(self, code: int) -> int:
        translate = vars(ctypes)["windll"].user32.MapVirtualKeyW
        # From scan code to virtual key to character. The top bit marks a dead key.
        return int(translate(translate(code, 1), 2)) & 0xFFFF


class MacKeyboard(Keyboard):
    names = MAC

    def code(self) -> int | None:
        from pyglet.libs.darwin import cocoapy

        cocoa: Any = cocoapy
        event = cocoa.ObjCClass("NSApplication").sharedApplication().currentEvent()
        # Only key down, key up and a change of modifiers have a code; asking another would abort.
        return int(event.keyCode()) if event is not None and event.type() in (10, 11, 12) else None


def keyboard_of(window: Any) -> Keyboard:
    """The kind for this system."""
    if hasattr(window, "_x_display"):
        return X11Keyboard(window)
    return {"win32": WindowsKeyboard, "darwin": MacKeyboard}.get(sys.platform, Keyboard)(window)
