"""`ecsphys play`: runs a game in a window or headless, and says how it ended."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from ecsphys.app.game import Game
from ecsphys.app.gif import Gif
from ecsphys.app.session import Session
from ecsphys.app.window import play_in_window
from ecsphys.gameplay.recording import Recording
from ecsphys.render.context import DisplayError, has_display

# An autoplay that is stuck must not hang a build. In seconds of game time.
AUTOPLAY_LIMIT = 900.0
_TICKS_BETWEEN_FRAMES = 30


def play(
    game: Game,
    *,
    headless: bool,
    autoplay: bool,
    frames: int | None,
    replay: Recording | None,
    record: Path | None,
    screenshot: Path | None,
    gif: Path | None = None,
) -> bool:
    """Returns False if the autoplay did not win, or the replay differs from its recording."""
    no_display = not headless and not has_display()
    headless = headless or no_display
    # With nobody at the controls and no end in sight, the game has to play itself.
    unattended = headless and replay is None and (no_display or frames is None)
    plays_itself = autoplay or (unattended and (frames is None or game.autoplay is not None))
    if no_display:
        action = "playing itself" if plays_itself else "running"
        print(f"There is no display, so {game.title} is {action} headless.", flush=True)

    with Session(
        game,
        isolated=plays_itself or bool(record),
        replay=replay,
        record=bool(record),
        own_options=not plays_itself,
    ) as session:
        film = Gif()
        if gif:
            film.follow(session)

        def finish() -> None:
            if screenshot:
                session.screenshot(screenshot)
            if gif:
                film.add(session)  # so that it ends on the last picture, and has one

        if plays_itself:
            session.start_autoplay()
        try:
            if headless:
                _play_headless(session, frames, plays_itself)
                finish()
            else:
                play_in_window(session, frames, finish)
        finally:
            _keep(session, record, film, gif)

        if replay is not None and session.ticks >= replay.ticks:
            if session.state_hash() != replay.state_hash:
                print("The replay ended in another state than its recording.", file=sys.stderr)
                return False
            print(f"Replayed {replay.ticks} ticks of {game.title} exactly.")
        elif plays_itself and game.won:
            print(f"The autoplay won {game.title} in {game.time:.1f} s of game time.")
        elif autoplay or (plays_itself and (frames is None or session.over)):
            print(f"The autoplay did not win {game.title} in {game.time:.1f} s.", file=sys.stderr)
            return False
    return True


def watch(
    source: Path,
    create: Callable[[], Game],
    *,
    autoplay: bool,
    frames: int | None,
    replay: Recording | None,
    record: Path | None,
    screenshot: Path | None,
    gif: Path | None,
) -> None:
    """Play in a window, and follow each change to the game's files."""
    from ecsphys.app.editing.watching import Watcher

    if not has_display():
        raise DisplayError("--watch shows the game in a window, and there is no display.")
    film = Gif()

    def start() -> Session:
        isolated = autoplay or bool(record)
        options = {"isolated": isolated, "own_options": not autoplay, "trial": True}
        with ExitStack() as undo:
            session = undo.enter_context(Session(create(), replay=replay, record=True, **options))
            if autoplay:
                session.start_autoplay()
            if gif:
                film.follow(session)
            undo.pop_all()
        return session

    with closing(Watcher(source, start)) as watcher:
        try:
            play_in_window(
                watcher, frames, lambda: screenshot and watcher.session.screenshot(screenshot)
            )
        finally:
            _keep(watcher.session, record, film, gif)


def try_out(game: Game, seconds: float) -> set[str]:
    """Play with no window, but lay out frames, which loads their images and fonts.

    A game with no autoplay is left to itself for a moment. Returns the assets that it made.
    """
    with Session(game, isolated=True) as session:
        if game.autoplay:
            session.start_autoplay()
        while not session.over and game.time < (seconds if game.autoplay else 2.0):
            if session.ticks % _TICKS_BETWEEN_FRAMES == 0:
                session.frame_builder.build()
            session.tick()
        return set(game.assets._made)  # noqa: SLF001


def _keep(session: Session, record: Path | None, film: Gif, gif: Path | None) -> None:
    """These are most wanted when the game has crashed."""
    if record:
        session.recording.save(record)
    if gif:
        film.save(gif)


def _play_headless(session: Session, frames: int | None, plays_itself: bool) -> None:
    """With no clock to keep up with, a frame is a tick."""
    game = session.game
    if frames is None and plays_itself:
        frames = round(AUTOPLAY_LIMIT / game.dt)
    while not session.over and (frames is None or session.ticks < frames):
        session.tick()
