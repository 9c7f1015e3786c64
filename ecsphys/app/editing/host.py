"""Stands between a window and a session: it hands on time and input, and draws the tools."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING

from ecsphys.app.editing.history import History
from ecsphys.gameplay.input import Change, catch_up, feed
from ecsphys.geometry.vector import Vec2
from ecsphys.render.overlay import OVERLAYS, draw_frame_rate

if TYPE_CHECKING:
    from ecsphys.app.editing.inspector import Inspector
    from ecsphys.app.session import Session
    from ecsphys.render.steps import Step

Paint = Callable[[list["Step"]], None]

_FRAMES_AVERAGED = 60


class Host:
    """It needs no display, so a test can stand in for the window."""

    def __init__(self, session: Session) -> None:
        self._frames: deque[tuple[float, float]] = deque(maxlen=_FRAMES_AVERAGED)
        """The length of each, and the seconds of it that ticking and drawing took."""
        self.on_adopt: Callable[[], None] = lambda: None
        """Called when another session has taken the place of the last."""
        self.adopt(session)

    def adopt(self, session: Session) -> None:
        self.session, self.game = session, session.game
        self.inspector: Inspector | None = None
        """While it is open."""
        self.history = History(session)
        self.on_adopt()

    @property
    def over(self) -> bool:
        return self.session.over and (self.inspector is None or self.game._quitting)

    def quit(self) -> None:
        self.game.quit()

    def close_inspector(self) -> None:
        if self.inspector is not None:
            self.inspector.close()
            self.inspector = None

    def key(self, name: str) -> None:
        """A key has gone down, and has been fed as well."""
        game = self.game
        if name == "f11":
            game.fullscreen = not game.fullscreen
        elif name == "f3":
            offered = game.scene.overlays if game.scenes else OVERLAYS
            game.debug = set() if game.debug else set(offered) - {"tree"}
        elif game.inspector_key in name.split("+"):
            self.toggle_inspector()

    def toggle_inspector(self) -> None:
        from ecsphys.app.editing.inspector import Inspector

        if self.inspector is None:
            self.inspector = Inspector(self.session, self.history)
        else:
            self.inspector.resume()
            self.close_inspector()

    def feed(self, change: Change) -> None:
        """Take a change from a device."""
        if self.inspector is not None:
            self.inspector.feed(change)
        elif not self.session.scripted:
            feed(self.game.input, [change])

    def frame(self, elapsed: float, pushed: dict[str, float], mouse: Vec2, paint: Paint) -> None:
        """Let real time pass, and paint. `pushed` and `mouse` are the state of the devices."""
        start = perf_counter()
        if self.inspector is not None:
            steps = self.inspector.frame(elapsed, pushed)
        else:
            if not self.session.scripted:
                catch_up(self.game.input, pushed, mouse)
            steps = self.session.frame_builder.build(self.session.advance(elapsed))
        if "times" in self.game.debug:
            self._frames.append((elapsed, perf_counter() - start))
            steps.append(
                self.session.frame_builder.over(lambda hud: draw_frame_rate(self._frames, hud))
            )
        else:
            self._frames.clear()
        paint(steps)
