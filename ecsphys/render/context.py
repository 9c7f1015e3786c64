"""Getting an OpenGL context, with a display or without one."""

from __future__ import annotations

import ctypes
import ctypes.util
import os
import sys
from functools import cache
from typing import Any

from ecsphys.errors import EcsphysError


class DisplayError(EcsphysError):
    """There is no display to open a window on, or no OpenGL 3.3 to draw with."""


def has_display() -> bool:
    """Whether a window could be opened. It does not import pyglet."""
    if sys.platform in ("win32", "darwin"):
        return True
    library = os.environ.get("DISPLAY") and ctypes.util.find_library("X11")
    if not library:
        return False
    x11 = ctypes.CDLL(library)
    # Xlib wants this before any other call, and pyglet will use it from threads.
    x11.XInitThreads()
    x11.XOpenDisplay.restype = ctypes.c_void_p
    connection = x11.XOpenDisplay(None)
    if connection:
        x11.XCloseDisplay(ctypes.c_void_p(connection))
    return bool(connection)


@cache
def prepare() -> None:
    """Set pyglet's options, which it reads once, as its modules are imported."""
    import pyglet

    if "pyglet.gl" not in sys.modules:
        pyglet.options.shadow_window = False
        pyglet.options.debug_gl = False
        pyglet.options.headless = not has_display()
    # Window sizes are in points and the framebuffer in real pixels, on every platform.
    pyglet.options.dpi_scaling = "stretch"


def open_window(width: int, height: int, **options: Any) -> Any:
    """A pyglet window with an OpenGL 3.3 context."""
    try:
        prepare()
        import pyglet.gl
        import pyglet.window

        config: Any = pyglet.gl.Config
        wanted = config(major_version=3, minor_version=3, double_buffer=True)
        window: Any = pyglet.window.Window
        return window(width, height, config=wanted, **options)
    except Exception as error:
        # pyglet has no common base class, and missing libraries surface as several builtins.
        raise DisplayError(
            f"Cannot get an OpenGL 3.3 context ({type(error).__name__}: {error}). Install a "
            "graphics driver; on Debian or Ubuntu: apt install libgl1 libegl1 libgl1-mesa-dri."
        ) from error


@cache
def offscreen() -> Any:
    """The hidden window that screenshots are drawn through when no other is open."""
    window = open_window(16, 16, visible=False)
    import pyglet.app

    # Otherwise the event loop would wait for it to close.
    pyglet.app.windows.discard(window)
    return window
