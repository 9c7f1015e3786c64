"""Plays a session in a window."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from ecsphys.app.devices import Devices, key_name
from ecsphys.app.game import CURSORS
from ecsphys.app.keyboards import keyboard_of
from ecsphys.gameplay.input import Change, catch_up, feed, legends
from ecsphys.gameplay.keys import PLACES, caption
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
        self._keyboard = keyboard_of(self._window)
        self._cursor = "default"
        self._icon: str | None = None
        self.on_activate()
        if (gamepads := _gamepads()) is not None:
            gamepads.push_handlers(self._devices)
            for pad in gamepads.get_controllers():
                self._devices.on_connect(pad)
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
        if (gamepads := _gamepads()) is not None:
            gamepads.remove_handlers(self._devices)
        self._devices.close()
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
        self._dress()
        if not self._session.scripted:
            catch_up(self._game.input, self._devices.pushed, self._devices.mouse)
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

    def _dress(self) -> None:
        """Show the game's cursor and icon, if they have changed."""
        import pyglet.window

        game, window = self._game, self._window
        if game.icon is not None and game.icon != self._icon:
            window.set_icon(self._image(game.icon))
        if game.cursor != self._cursor:
            window.set_mouse_visible(game.cursor != "hidden")
            if game.cursor in ("default", "hidden"):
                window.set_mouse_cursor(None)
            elif game.cursor in CURSORS:
                window.set_mouse_cursor(window.get_system_mouse_cursor(game.cursor))
            else:
                image = self._image(game.cursor)
                middle = image.width // 2, image.height // 2
                window.set_mouse_cursor(pyglet.window.ImageMouseCursor(image, *middle, True))
        self._cursor, self._icon = game.cursor, game.icon

    def _image(self, name: str) -> Any:
        import pyglet.image

        image = self._game.assets.image(name).convert("RGBA")
        bottom_up = image.tobytes("raw", "RGBA", 0, -1)
        return pyglet.image.ImageData(image.width, image.height, "RGBA", bottom_up)

    def _key(self, symbol: int) -> tuple[object, str | None, str | None]:
        """What tells a key from the others, its name in this layout, and its US name."""
        from pyglet.window import key

        code, name = self._keyboard.code(), key_name(key.symbol_string(symbol))
        if code is None:
            return name, name, None
        return code, name, self._keyboard.names.get(code)

    # pyglet's events. Returning True hides one from the default handler.

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        code, name, place = self._key(symbol)
        control = self._devices.key_down(code, name, place)
        if control == "f11":
            self._game.fullscreen = not self._game.fullscreen
        elif control == "f3":
            self._game.debug = set() if self._game.debug else set(OVERLAYS) - {"tree"}
        elif name in PLACES and place in PLACES and name.isalpha() and len(name) == 1:
            # macOS is not asked for its layout, and any system's may change, so learn as we go.
            legends(self._game.input)[PLACES[place]] = caption(name)
        return True

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self._devices.key_up(self._key(symbol)[0])

    def on_activate(self) -> None:
        legends(self._game.input).clear()
        legends(self._game.input).update(self._keyboard.legends())

    def on_deactivate(self) -> None:
        self._devices.release_all()

    def on_close(self) -> bool:
        self._game.quit()
        return True


@cache
def _gamepads() -> Any:
    """pyglet's manager of gamepads. It cannot be closed, so one serves every game of a process."""
    try:
        import pyglet.input

        return pyglet.input.ControllerManager()
    except Exception:
        # No gamepad is no error, and each platform reports it in its own way.
        return None
