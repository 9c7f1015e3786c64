"""Whether memory stays level while a game is restarted again and again."""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from itertools import cycle
from multiprocessing import get_context
from typing import TYPE_CHECKING, NamedTuple

from ecsphys.bench.comparison import chosen_scenes
from ecsphys.bench.memory import resident

if TYPE_CHECKING:
    from ecsphys.app.session import Session
    from ecsphys.render.painter import Painter

RESTARTS = 500
TICKS = 6
"""After each restart. Every third is drawn."""
PICTURE = 160, 90
_MOST_TICKS_TO_START = 1800


class Soak(NamedTuple):
    scene: str
    sizes: list[int]
    """Resident bytes after each tenth of the restarts."""
    painted: bool
    """Whether OpenGL drew the frames. Without it they are only prepared."""


def soak(name: str, restarts: int = RESTARTS) -> Soak:
    """Restart a game's first level, drawn, and with its sounds on a null device."""
    from ecsphys.app.catalog import create_game
    from ecsphys.app.session import Session

    sizes = []
    with Session(game := create_game(name), isolated=True) as session, ExitStack() as stack:
        session.play_unheard()
        if painter := _painter(session):
            stack.callback(painter.close)
        _reach_a_level(session)
        sounds = cycle(sorted(set(session.sounds)) or [""])
        for restart in range(1, restarts + 1):
            game.restart()
            for tick in range(TICKS):
                session.tick()
                if tick % 3 == 0:
                    frame = session.frame_builder.build(0.5)
                    if painter:
                        painter.capture(frame, PICTURE)
            if sound := next(sounds):
                game.audio.play(sound)
            if restart % (restarts // 10) == 0:
                sizes.append(resident())
        return Soak(game.scenes[0].name, sizes, painter is not None)


def _painter(session: Session) -> Painter | None:
    from ecsphys.render.context import DisplayError, offscreen

    with suppress(DisplayError):
        offscreen().switch_to()
        from ecsphys.render.painter import Painter

        return Painter(session.frame_builder.atlas, session.game.pixel_art)
    return None


def _reach_a_level(session: Session) -> None:
    """Let the autoplay get past the title and any menus, and play for a few seconds."""
    game = session.game
    if game.autoplay is None:
        return
    title, autoplay = game.scenes[0], session.start_autoplay()
    for _ in range(_MOST_TICKS_TO_START):
        scene = game.scenes[0]
        if session.over or (scene is not title and scene.time > 4 and scene.world.entities):
            break
        session.tick()
    autoplay.cancel()


def run(names: list[str]) -> None:
    from rich.console import Console
    from rich.table import Table

    from ecsphys.app.catalog import installed_games

    console = Console()
    table = Table("Game", "Scene", f"After {RESTARTS // 10}", f"After {RESTARTS}", "Ratio")
    table.title = "Resident MiB over restarts, drawn and with sound"
    # A process for each, since an earlier game leaves spare room in which a leak could hide.
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with console.status("Measuring"), pool:
        for name in chosen_scenes(names, installed_games()):
            scene, (first, *_, last), painted = pool.submit(soak, name, RESTARTS).result()
            figures = f"{first / 2**20:.1f}", f"{last / 2**20:.1f}", f"{last / first:.3f}"
            table.add_row(name, scene, *figures)
            if not painted:
                table.caption = "There is no OpenGL here, so frames were prepared but not drawn."
    console.print(table)
