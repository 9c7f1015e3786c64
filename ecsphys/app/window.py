"""Plays a session in a window."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ecsphys.app.devices import Devices, key_name
from ecsphys.gameplay.input import Change, feed, release_all
from ecsphys.geometry.vector import Vec2
from ecsphys.render.context import DisplayError, has_display, open_window
from ecsphys.render.overlay import OVERLAYS

if TYPE_CHECKING:
    from ecsphys.app.session import Session

# The cap where the driver does not wait for the screen's refresh.
MOST_FRAMES_A_SECOND = 240


def letterbox(picture: Vec2, width: float, height: float) -> tuple[int, int, int, int]:
    """The x, y, width and height of the largest centred copy of `picture` in a window."""
    scale = min(width / picture.x, height / picture.y)
    across, up = max(round(picture.x * scale), 1), max(round(picture.y * scale), 1)
    return int(width - across) // 2, int(height - up) // 2, across, up


def play_in_window(
    session: Session, frames: int | None = None, at_end: Callable[[], Any] | None = None
) -> None:
    """Run until the session is over, the window is closed, or `frames` frames have been shown.

    `at_end` is called while the window is still open.
    """
    if not has_display():
        raise DisplayError(
            "There is no display to open a window on. Use ecsphys.Playtest or "
            "`ecsphys play --headless` to run without one."
        )
    window = _Window(session, frames)
    try:
        window.run()
        if at_end is not None:
            at_end()
    finally:
        window.close()


class _Window:
    def __init__(self, session: Session, frames: int | None) -> None:
        self._session, self._game, self._frames_left = session, session.game, frames
        width, height = map(int, self._game.size)
        self._window = open_window(
            width, height, caption=self._game.title, resizable=True, vsync=True
        )
        from ecsphys.render.painter import Painter

        self._painter = session.painter = Painter(session.frame_builder.atlas, self._game.pixel_art)
        self._devices = Devices(self._feed, self._to_hud)
        self._window.push_handlers(self, self._devices)
        self._gamepads = self._find_gamepads()
        self._game.audio._open()

    def run(self) -> None:
        import pyglet.app
        import pyglet.clock

        pyglet.clock.tick()
        pyglet.clock.schedule_interval(self._frame, 1 / MOST_FRAMES_A_SECOND)
        try:
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self._frame)

    def close(self) -> None:
        self._game.audio._close()
        self._session.painter = None
        self._window.switch_to()
        self._painter.close()
        self._window.close()

    def _frame(self, elapsed: float) -> None:
        import pyglet.app

        if self._session.over or self._frames_left == 0:
            pyglet.app.exit()
            return
        if self._frames_left is not None:
            self._frames_left -= 1
        if self._window.fullscreen != self._game.fullscreen:
            self._window.set_fullscreen(self._game.fullscreen)
        alpha = self._session.advance(elapsed)
        passes = self._session.frame_builder.build(alpha)
        self._window.switch_to()
        viewport = letterbox(self._game.size, *self._window.get_framebuffer_size())
        self._painter.paint(passes, viewport)
        self._window.flip()

    def _to_hud(self, x: float, y: float) -> Vec2:
        left, bottom, width, _ = letterbox(self._game.size, *self._window.get_size())
        return Vec2(x - left, y - bottom) * (self._game.size.x / width)

    def _feed(self, change: Change) -> None:
        if not self._session.scripted:
            feed(self._game.input, [change])

    def _find_gamepads(self) -> object:
        try:
            import pyglet.input

            manager: Any = pyglet.input.ControllerManager()
            manager.push_handlers(on_connect=self._connect, on_disconnect=self._release_all)
            for pad in manager.get_controllers():
                self._connect(pad)
        except Exception:
            # No gamepad is no error, and each platform reports it in its own way.
            return None
        return manager

    def _connect(self, pad: Any) -> None:
        import pyglet.input

        try:
            pad.open()
        except (OSError, pyglet.input.DeviceException):
            return
        pad.push_handlers(self._devices)

    def _release_all(self, pad: object = None) -> None:
        if not self._session.scripted:
            release_all(self._game.input)

    def _key(self, symbol: int, value: float) -> str | None:
        from pyglet.window import key

        name = key_name(key.symbol_string(symbol))
        if name is not None:
            self._feed(Change(name, value))
        return name

    # pyglet's events. Returning True hides one from the default handler.

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        name = self._key(symbol, 1.0)
        if name == "f11":
            self._game.fullscreen = not self._game.fullscreen
        elif name == "f3":
            self._game.debug = set() if self._game.debug else set(OVERLAYS) - {"tree"}
        return True

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._key(symbol, 0.0)

    def on_deactivate(self) -> None:
        self._release_all()

    def on_close(self) -> bool:
        self._game.quit()
        return True
