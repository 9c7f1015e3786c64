"""Getting an OpenGL context, with a display or without one."""

from __future__ import annotations

import ctypes
import ctypes.util
import os
import sys
from functools import cache
from typing import Any

from ecsphys.errors import EcsphysError

# The share of the screen that leaves room for a title bar and a task bar.
_ROOM = 0.88
_ADVICE = {
    "win32": "Install the latest graphics driver from the maker of your graphics card. Remote"
    " Desktop and virtual machines often have none.",
    "darwin": "Every supported Mac has it, but not in a virtual machine or a remote login.",
    "linux": "Install a graphics driver; on Debian or Ubuntu: apt install libgl1 libegl1"
    " libgl1-mesa-dri.",
}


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


def fitted(width: int, height: int) -> tuple[int, int]:
    """A window's size in points, made smaller if it would not fit on the screen."""
    prepare()
    import pyglet.display

    screen = pyglet.display.get_display().get_default_screen()
    # A Mac measures its screen in points already.
    scale = 1.0 if sys.platform == "darwin" else screen.get_scale()
    # X11 may have no title bar or task bar to leave room for, and its window managers see to them.
    room = 1.0 if sys.platform == "linux" and scale == 1 else _ROOM
    share = min(1.0, room * min(screen.width / width, screen.height / height) / scale)
    return max(round(width * share), 1), max(round(height * share), 1)


def open_window(width: int, height: int, **options: Any) -> Any:
    """A pyglet window with an OpenGL 3.3 context."""
    try:
        prepare()
        import pyglet.gl
        import pyglet.window

        config: Any = pyglet.gl.Config
        wanted = config(major_version=3, minor_version=3, double_buffer=True)
        size = fitted(width, height) if options.get("visible", True) else (width, height)
        kind: Any = pyglet.window.Window
        window = kind(*size, config=wanted, **options)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        # pyglet's errors have no common base class, and its ShaderException is no Exception.
        raise _no_opengl(f"{type(error).__name__}: {error}") from error
    # Windows gives whatever version the driver has.
    if not (info := window.context.get_info()).have_version(3, 3):
        window.close()
        raise _no_opengl(f"the driver has {info.get_version_string()}")
    return window


def _no_opengl(cause: str) -> DisplayError:
    advice = _ADVICE.get(sys.platform, _ADVICE["linux"])
    return DisplayError(f"Cannot get an OpenGL 3.3 context ({cause.strip()[:300]}). {advice}")


@cache
def offscreen() -> Any:
    """The hidden window that screenshots are drawn through when no other is open."""
    window = open_window(16, 16, visible=False)
    import pyglet.app

    # Otherwise the event loop would wait for it to close.
    pyglet.app.windows.discard(window)
    return window
