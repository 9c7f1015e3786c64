"""Measures what a game's frame costs outside OpenGL, and what sprites cost."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from statistics import fmean, quantiles

from ecsphys.bench.suites import sprites

MOST_FRAMES = 7200
TURN = 60
YARDSTICK = "platformer"

Costs = tuple[list[float], list[float]]
"""Milliseconds of each tick, and of preparing each picture."""


def run() -> None:
    """Print both measurements."""
    from rich.console import Console
    from rich.table import Table

    from ecsphys.app.catalog import installed_games

    console = Console()
    games = Table("Game", "Tick", "Drawing", "Frame", "99th percentile")
    games.add_column(f"÷ {YARDSTICK}")
    games.title = "CPU ms a frame outside OpenGL, while the autoplay plays"
    costs = frame_costs(installed_games())
    yardstick = sum(map(fmean, costs[YARDSTICK]))
    for name, (ticks, drawings) in costs.items():
        frames = [tick + drawing for tick, drawing in zip(ticks, drawings, strict=True)]
        figures = fmean(ticks), fmean(drawings), fmean(frames), quantiles(frames, n=100)[-1]
        cells = (f"{figure:.2f}" for figure in (*figures, fmean(frames) / yardstick))
        games.add_row(name, *cells)
    console.print(games)

    sprites.run()


def frame_costs(names: Sequence[str], frames: int = MOST_FRAMES) -> dict[str, Costs]:
    """Loading is included. The games take turns, to share whatever else the machine is doing."""
    costs: dict[str, Costs] = {name: ([], []) for name in names}
    with ExitStack() as stack:
        plays = [stack.enter_context(closing(_play(name, *costs[name]))) for name in names]
        for start in range(0, frames, TURN):
            for play in plays:
                for _ in range(min(TURN, frames - start)):
                    next(play)
    return costs


def _play(name: str, ticks: list[float], drawings: list[float]) -> Generator[None, None, None]:
    """Frame after frame. A game that ends begins again."""
    from ecsphys.app.catalog import create_game
    from ecsphys.app.session import Session

    while True:
        with Session(create_game(name), isolated=True) as session:
            if session.game.autoplay is not None:
                session.start_autoplay()
            while True:
                ticks.append(_cost(session.tick))
                drawings.append(_cost(lambda: session.frame_builder.build(0.5)))
                yield
                if session.over:
                    break


def _cost(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000
