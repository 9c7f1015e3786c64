"""Measures what a game's frame costs outside OpenGL, and what moving sprites cost."""

from __future__ import annotations

import time
from collections.abc import Callable
from statistics import fmean, median, quantiles
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene

SPRITES = 10_000
MOST_FRAMES = 7200


def run() -> None:
    """Print both measurements."""
    from rich.console import Console
    from rich.table import Table

    from ecsphys.app.catalog import installed_games
    from ecsphys.render.context import DisplayError

    console = Console()
    games = Table("Game", "Frames", "Tick", "Drawing", "Frame", "99th percentile")
    games.title = "CPU ms a frame outside OpenGL, while the autoplay plays"
    for name in installed_games():
        ticks, drawings = frame_costs(name)
        frames = [tick + drawing for tick, drawing in zip(ticks, drawings, strict=True)]
        figures = fmean(ticks), fmean(drawings), fmean(frames), quantiles(frames, n=100)[-1]
        games.add_row(name, str(len(frames)), *(f"{ms:.2f}" for ms in figures))
    console.print(games)

    sprites = Table("ecsphys", "pyglet Sprite", "Speed-up")
    sprites.title = f"CPU ms to prepare {SPRITES:,} moving sprites"
    ours = sprite_cost()
    try:
        theirs = pyglet_sprite_cost()
    except DisplayError:
        sprites.add_row(f"{ours:.2f}", "needs OpenGL")
    else:
        sprites.add_row(f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.0f}x")
    console.print(sprites)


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


def sprite_cost(count: int = SPRITES, frames: int = 30) -> float:
    """Milliseconds from the world's poses to the arrays that OpenGL is given."""
    from PIL import Image

    from ecsphys.app.game import Game
    from ecsphys.app.session import Session
    from ecsphys.components.appearance import Sprite
    from ecsphys.components.rigid_body import RigidBody
    from ecsphys.components.transform import Transform

    def swarm(scene: Scene) -> None:
        scene.game.assets.add("dot", Image.new("RGBA", (8, 8), "white"))
        for index in range(count):
            body = RigidBody("kinematic", velocity=(1, 0.5), angular_velocity=1)
            scene.world.spawn(Transform(divmod(index, 100)), body, Sprite("dot"))

    costs = []
    with Session(Game(swarm)) as session:
        for _ in range(frames):
            session.tick()
            costs.append(_cost(lambda: session.frame_builder.build(0.5)))
    return median(costs)


def pyglet_sprite_cost(count: int = SPRITES, frames: int = 15) -> float:
    """Milliseconds to give pyglet's sprites new poses, which it is handed ready-made."""
    from ecsphys.bench.rigs.pyglet_sprites import pyglet_sprites

    with pyglet_sprites(count) as move:
        return median(_cost(move) for _ in range(frames))


def _cost(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000
