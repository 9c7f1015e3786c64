"""`ecsphys play --watch`: follows a game's files while it runs.

What only shows or sounds is changed in place. Code may have decided anything, so the game is made
anew from it, and is given the input so far as fast as it will go.
"""

from __future__ import annotations

import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ecsphys.app.editing import maps
from ecsphys.app.editing.history import SECONDS
from ecsphys.app.editing.host import Host, Paint
from ecsphys.app.editing.sources import FileWatch, Modules
from ecsphys.app.game import Game
from ecsphys.app.session import Session
from ecsphys.errors import StateError
from ecsphys.gameplay.input import Change, feed, lose_track
from ecsphys.gameplay.recording import Recording, changes_of

if TYPE_CHECKING:
    from ecsphys.geometry.vector import Vec2
    from ecsphys.render.canvas import Canvas
    from ecsphys.render.steps import Step

RESTART_KEY = "f5"

SHADER_SUFFIXES = (".glsl", ".frag")
DATA_SUFFIXES = frozenset(
    [
        ".json",
        ".toml",
        ".yaml",
        ".yml",
        ".csv",
        ".txt",
        ".ini",
        ".xml",
        ".tmx",
        ".tmj",
        ".tsx",
        ".tsj",
        ".tx",
        ".tj",
        ".ttf",
        ".otf",
        ".ttc",
    ]
)
"""A game may have read such a file in any way, so it counts as code."""

# The seconds of replaying between two frames, and for which a notice shows.
_SLICE, _NOTICE = 0.25, 2.0
_MOST_LINES = 26
_PACKAGE = Path(__file__).parents[2]


class Watcher(Host):
    def __init__(self, source: Path, start: Callable[[], Session]) -> None:
        """`start` imports the game from a file or a package, and starts a session that records."""
        home = source if source.is_dir() else source.parent
        self.error = ""
        """What is shown, while the game stands still, until a file is saved."""
        self._start = start
        self._files, self._modules = FileWatch(), Modules(home)
        self._code = {source}
        self._tape: Recording | None = None
        """The input that a reload has yet to replay in full."""
        self._must_reload = self._quit = False
        self._bad_files: set[Path] = set()
        self._inspected: tuple[bool, int | None] | None = None
        self._notice, self._notice_left = "", 0.0
        self._reloading = 0.0, 0.0
        self._rewritten: Counter[Path] = Counter()
        super().__init__(_blank_session(None))
        self._files.add(home)
        self._reload(set(), replay=False)

    @property
    def over(self) -> bool:
        return self._quit or (not self.error and self._tape is None and super().over)

    @property
    def replaying(self) -> bool:
        return self._tape is not None and not self.error

    def quit(self) -> None:
        self._quit = True

    def close(self) -> None:
        self.close_inspector()
        self._files.close()
        self.session.close()

    def key(self, name: str) -> None:
        if name == RESTART_KEY:
            self._reload(self._files.take(), replay=False)
        elif name == "f11" or not (self.error or self.replaying):
            self._guarded(partial(super().key, name))

    def feed(self, change: Change) -> None:
        if not (self.error or self.replaying):
            super().feed(change)

    def frame(self, elapsed: float, pushed: dict[str, float], mouse: Vec2, paint: Paint) -> None:
        if changed := self._files.take():
            self.take_in(changed)
        self._notice_left -= elapsed
        if self.replaying:
            self._guarded(self._replay_some)
        builder = self.session.frame_builder

        def with_notices(steps: list[Step]) -> None:
            paint([*steps, builder.over(self._draw)])

        if self.replaying:
            self._guarded(lambda: with_notices(builder.build()))
        elif not self.error:
            self._guarded(partial(super().frame, elapsed, pushed, mouse, with_notices))
        if self.error:
            builder.begin_frame()
            with_notices([])

    def take_in(self, changed: set[Path]) -> None:
        """Follow the files that have changed."""
        changed = {path for path in changed if not self._is_games_own(path)}
        self._code |= set(self._modules.files().values())
        # A module that failed to import is no longer listed, and a missing one never was.
        code = {each for each in changed if each.suffix == ".py"}
        code = code if self._must_reload else code & self._code
        handled, needs_reload = set(code), bool(code)
        for path in sorted(changed - code | self._bad_files):
            try:
                in_place = self._change_in_place(path) if path.is_file() else None
            except Exception as error:
                # It may be half written. The game has its old one, and so can go on afterwards.
                self._bad_files.add(path)
                self._show(error)
                if not code:
                    return
                continue
            if in_place is not None or path in self._bad_files:
                self._bad_files.discard(path)
                handled.add(path)
                needs_reload |= in_place is False
        if handled and (needs_reload or self._must_reload):
            self._reload(changed, replay=True)
        elif handled:
            self.error = ""
            lose_track(self.game.input)
            self._tell(f"Changed {', '.join(sorted(path.name for path in handled))}")

    def _is_games_own(self, path: Path) -> bool:
        """A file that each replay writes again, such as of high scores, would reload for ever."""
        if path.suffix.lower() in DATA_SUFFIXES and self._rewritten[path] < 2 and path.is_file():
            start, end = self._reloading
            during = start <= path.stat().st_mtime <= end
            self._rewritten[path] = self._rewritten[path] + 1 if during else 0
        return self._rewritten[path] >= 2

    def _change_in_place(self, path: Path) -> bool | None:
        """Returns False if that cannot be done, and None if the file is nothing to the game."""
        shaders = self.session.frame_builder.shader_files
        if path.suffix.lower() in SHADER_SUFFIXES or path in map(
            Path.resolve, shaders.paths.values()
        ):
            shaders.forget()
            return True
        done = self.game.assets._reload(path)
        for scene in self.game.scenes:
            for looks in scene._keeper.shown:
                if path in maps.files_of(looks.level):
                    self.history.forget()
                    if not maps.repaint(scene, looks):
                        return False
                    done = True
        is_data = path.suffix.lower() in DATA_SUFFIXES or self.game.assets._has_loader(path)
        return done or (False if is_data else None)

    def _reload(self, changed: set[Path], replay: bool) -> None:
        old, inspector = self.session, self.inspector
        if not replay:
            self._tape = self._inspected = None
        elif self._tape is None:
            self._tape = old.input_so_far
            if inspector is not None:
                self._inspected = inspector.paused, inspector.selected and int(inspector.selected)
        self.error, self._must_reload = "", False
        self._reloading = time.time(), sys.float_info.max
        self._bad_files.clear()
        self.close_inspector()
        try:
            old.close()
        except Exception:
            traceback.print_exc()  # The code at fault may be what has just been replaced.
        self._modules.forget(changed)
        self._guarded(lambda: self.adopt(self._start()))
        if self.session is old:
            self.adopt(_blank_session(old.game))
        else:
            self._files.add(self.game.assets.folder)
        self.game.fullscreen |= old.game.fullscreen
        self.game.debug |= old.game.debug
        self._reloading = self._reloading[0], time.time()
        lose_track(self.game.input)
        if self._tape is not None:
            self.history.starts_at = self._tape.ticks - round(SECONDS / self.game.dt)

    def _replay_some(self) -> None:
        session, tape, until = self.session, self._tape, time.perf_counter() + _SLICE
        assert tape is not None
        with self.game.audio._silenced():
            while session.ticks < tape.ticks and time.perf_counter() < until:
                if session.over:
                    raise StateError(f"With this code the game ends at tick {session.ticks}.")
                if not session.scripted:
                    feed(self.game.input, changes_of(tape, session.ticks + 1))
                session.tick()
        self._reloading = self._reloading[0], time.time()
        if session.ticks >= tape.ticks:
            self._tape = None
            self._tell(f"Reloaded at {self.game.time:.1f} s. F5 restarts.")
            self._inspect_again()

    def _inspect_again(self) -> None:
        inspected, self._inspected = self._inspected, None
        if inspected is not None:
            self.toggle_inspector()
            assert self.inspector is not None
            self.inspector.paused, number = inspected
            entities = () if self.history.scene is None else self.history.scene.world.entities
            self.inspector.selected = next((each for each in entities if each == number), None)

    def _guarded(self, action: Callable[[], object]) -> None:
        """After an error, half of a tick may have been done, so only a reload can go on."""
        try:
            action()
        except (Exception, SystemExit) as error:
            if isinstance(error, SystemExit) and not self.replaying:
                raise
            self._must_reload = True
            self._show(error)

    def _show(self, error: BaseException) -> None:
        traceback.print_exception(error)
        self.error = _report(error)

    def _tell(self, notice: str) -> None:
        self._notice, self._notice_left = notice, _NOTICE

    def _draw(self, hud: Canvas) -> None:
        (width, height), unit = hud.size, hud.size.y / 720
        if self.error:
            hud.rect((0, 0), hud.size, "#1c1016")
            write = partial(hud.text, anchor="top left", width=width - 64 * unit)
            heading, _, trace = self.error.partition("\n\n")
            write(
                "Save a file to go on, or press F5 to restart.",
                (32 * unit, height - 20 * unit),
                size=18 * unit,
                color="#b8a9b0",
            )
            write(
                heading, (32 * unit, height - 56 * unit), size=24 * unit, color="#ff9d8a", bold=True
            )
            drop = self.game.assets.measure(heading, 24 * unit, width=width - 64 * unit, bold=True)
            write(trace, (32 * unit, height - 76 * unit - drop.height), size=17 * unit)
        elif self._tape is not None or self._notice_left > 0:
            notice = self._notice
            if self._tape is not None:
                notice = (
                    f"Replaying, {self.session.ticks / max(self._tape.ticks, 1):.0%}. F5 restarts."
                )
            x, y = width / 2, height - 30 * unit
            half = hud.text_width(notice, size=17 * unit) / 2 + 16 * unit
            hud.rect(
                (x - half, y - 17 * unit), (x + half, y + 17 * unit), "#0b0f1ee8", radius=8 * unit
            )
            hud.text(notice, (x, y), size=17 * unit)


def _blank_session(like: Game | None) -> Session:
    """Keeps the window open while there is no game."""
    game = Game(lambda scene: None)
    if like is not None:
        game = Game(lambda scene: None, title=like.title, size=map(int, like.size))
    return Session(game, isolated=True, record=True)


def _report(error: BaseException) -> str:
    """The error, a blank line, and the end of its traceback, without the frames that lead to it."""
    lines = []
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame
        for frame in frames
        if not (frame.filename.startswith("<") or Path(frame.filename).is_relative_to(_PACKAGE))
    ]
    places = [(frame.filename, frame.lineno, f", in {frame.name}", frame.line) for frame in own]
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno, "", error.text))
        message = f"{type(error).__name__}: {error.msg}"
    for file, line, function, code in places:
        lines += [f"{file}, line {line}{function}", f"        {(code or '').strip()[:200]}"]
    heading = "\n".join(filter(None, [*message.splitlines(), *getattr(error, "__notes__", ())][:8]))
    return heading[:800] + "\n\n" + "\n".join(lines[-_MOST_LINES + 8 :])
