"""Plays a session in a window."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from ecsphys.app.devices import Devices, key_name
from ecsphys.app.editing.host import Host
from ecsphys.app.game import CURSORS
from ecsphys.app.keyboards import keyboard_of
from ecsphys.app.quit_command import quitting_by
from ecsphys.gameplay.input import legends
from ecsphys.gameplay.keys import PLACES, caption
from ecsphys.geometry.vector import Vec2
from ecsphys.render.context import DisplayError, has_display, open_window

if TYPE_CHECKING:
    from ecsphys.app.session import Session
    from ecsphys.render.steps import Step

# The cap where the driver does not wait for the screen's refresh.
MOST_FRAMES_A_SECOND = 240


def letterbox(picture: Vec2, width: float, height: float) -> tuple[int, int, int, int]:
    """The x, y, width and height of the largest centred copy of `picture` in a window."""
    scale = min(width / picture.x, height / picture.y)
    across, up = max(round(picture.x * scale), 1), max(round(picture.y * scale), 1)
    return int(width - across) // 2, int(height - up) // 2, across, up


def play_in_window(
    played: Session | Host, frames: int | None = None, at_end: Callable[[], Any] | None = None
) -> None:
    """Run until the session is over, the window is closed, or `frames` frames have been shown.

    `at_end` is called while the window is still open.
    """
    if not has_display():
        raise DisplayError(
            "There is no display to open a window on. Use ecsphys.Playtest or "
            "`ecsphys play --headless` to run without one."
        )
    host = played if isinstance(played, Host) else Host(played)
    window = _Window(host, frames)
    try:
        window.run()
        if at_end is not None:
            at_end()
    finally:
        window.close()
        host.close_inspector()


class _Window:
    def __init__(self, host: Host, frames: int | None) -> None:
        self._host, self._game, self._frames_left = host, host.game, frames
        width, height = map(int, self._game.size)
        self._window = open_window(
            width, height, caption=self._game.title, resizable=True, vsync=True
        )
        self._devices = Devices(host.feed, self._to_hud)
        self._window.push_handlers(self, self._devices)
        self._keyboard = keyboard_of(self._window)
        self._cursor = "default"
        self._failure: BaseException | None = None
        self._attach()
        host.on_adopt = self._change_session
        if (gamepads := _gamepads()) is not None:
            gamepads.push_handlers(self._devices)
            for pad in gamepads.get_controllers():
                self._devices.on_connect(pad)

    def _attach(self) -> None:
        from ecsphys.render.painter import Painter

        self._session, self._game = self._host.session, self._host.game
        self._painter = Painter(self._session.frame_builder.atlas, self._game.pixel_art)
        self._session.painter = self._painter
        self._icon: str | None = None
        self.on_activate()
        self._game.audio._open()

    def _detach(self) -> None:
        self._game.audio._close()
        self._session.painter = None
        self._window.switch_to()
        self._painter.close()

    def _change_session(self) -> None:
        self._detach()
        self._attach()
        self._window.set_caption(self._game.title)

    def run(self) -> None:
        import pyglet.app
        import pyglet.clock

        pyglet.clock.tick()
        pyglet.clock.schedule_interval(self._frame, 1 / MOST_FRAMES_A_SECOND)
        try:
            with quitting_by(self._quit):
                pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self._frame)
        if self._failure is not None:
            raise self._failure

    def _quit(self) -> None:
        import pyglet.app

        self._host.quit()
        pyglet.app.exit()

    def close(self) -> None:
        if (gamepads := _gamepads()) is not None:
            gamepads.remove_handlers(self._devices)
        self._devices.close()
        self._detach()
        self._window.close()

    def _frame(self, elapsed: float) -> None:
        import pyglet.app

        if self._failure is not None or self._host.over or self._frames_left == 0:
            pyglet.app.exit()
            return
        try:
            self._advance(elapsed)
        except BaseException as error:
            # On Apple silicon this runs in a ctypes callback, which no exception can leave.
            self._failure = error
            pyglet.app.exit()

    def _advance(self, elapsed: float) -> None:
        if self._frames_left is not None:
            self._frames_left -= 1
        if self._window.fullscreen != self._game.fullscreen:
            self._window.set_fullscreen(self._game.fullscreen)
        self._host.frame(elapsed, self._devices.pushed, self._devices.mouse, self._paint)

    def _paint(self, steps: list[Step]) -> None:
        self._dress()
        self._window.switch_to()
        viewport = letterbox(self._game.size, *self._window.get_framebuffer_size())
        self._painter.paint(steps, viewport)
        self._window.flip()

    def _to_hud(self, x: float, y: float) -> Vec2:
        left, bottom, width, _ = letterbox(self._game.size, *self._window.get_size())
        return Vec2(x - left, y - bottom) * (self._game.size.x / width)

    def _dress(self) -> None:
        """Show the game's cursor and icon, if they have changed."""
        import pyglet.window

        game, window = self._game, self._window
        # The inspector needs a pointer. What fails is not tried again, so that its error can show.
        cursor = game.cursor if self._host.inspector is None else "default"
        new_icon, new_cursor = game.icon != self._icon, cursor != self._cursor
        self._cursor, self._icon = cursor, game.icon
        if new_icon and game.icon is not None:
            window.set_icon(self._image(game.icon))
        if new_cursor:
            window.set_mouse_visible(cursor != "hidden")
            if cursor in ("default", "hidden"):
                window.set_mouse_cursor(None)
            elif cursor in CURSORS:
                window.set_mouse_cursor(window.get_system_mouse_cursor(cursor))
            else:
                image = self._image(cursor)
                middle = image.width // 2, image.height // 2
                window.set_mouse_cursor(pyglet.window.ImageMouseCursor(image, *middle, True))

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
        if control is not None:
            self._host.key(control)
        if name and name in PLACES and place in PLACES and name.isalpha() and len(name) == 1:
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
        self._host.quit()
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
