"""Measures what a game's frame costs outside OpenGL, and what sprites cost."""

from __future__ import annotations

import time
from collections.abc import Callable
from statistics import fmean, quantiles

from ecsphys.bench.suites import sprites

MOST_FRAMES = 7200


def run() -> None:
    """Print both measurements."""
    from rich.console import Console
    from rich.table import Table

    from ecsphys.app.catalog import installed_games

    console = Console()
    games = Table("Game", "Frames", "Tick", "Drawing", "Frame", "99th percentile")
    games.title = "CPU ms a frame outside OpenGL, while the autoplay plays"
    for name in installed_games():
        ticks, drawings = frame_costs(name)
        frames = [tick + drawing for tick, drawing in zip(ticks, drawings, strict=True)]
        figures = fmean(ticks), fmean(drawings), fmean(frames), quantiles(frames, n=100)[-1]
        games.add_row(name, str(len(frames)), *(f"{ms:.2f}" for ms in figures))
    console.print(games)

    sprites.run()


def frame_costs(name: str, frames: int = MOST_FRAMES) -> tuple[list[float], list[float]]:
    """Milliseconds of each tick, and of preparing each picture, loading included."""
    from ecsphys.app.catalog import create_game
    from ecsphys.app.session import Session

    ticks: list[float] = []
    drawings: list[float] = []
    with Session(create_game(name), isolated=True) as session:
        if session.game.autoplay is not None:
            session.start_autoplay()
        while len(ticks) < frames and not session.over:
            ticks.append(_cost(session.tick))
            drawings.append(_cost(lambda: session.frame_builder.build(0.5)))
    return ticks, drawings


def _cost(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000
