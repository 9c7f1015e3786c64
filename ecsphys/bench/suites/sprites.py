"""Measures what sprites cost outside OpenGL when they move, are sorted, or change their looks."""

from __future__ import annotations

import gc
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from statistics import median
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene
    from ecsphys.app.session import Session

MOVING, SORTED, EDITED = 10_000, 2_000, 1_000
FRAMES = 60
IMAGES = "dot", "spot"

Work = Callable[[], object]
Costs = tuple[float, float]
"""Milliseconds: ours, and those of what it is compared with."""


def run() -> None:
    from rich.console import Console
    from rich.table import Table

    from ecsphys.render.context import DisplayError

    table = Table("Sprites", "ecsphys", "Against", "Its time", "Ratio")
    table.title = "Median CPU ms a frame outside OpenGL"
    rows: list[tuple[str, str, Callable[[], Costs]]] = [
        (f"{MOVING:,} move", "pyglet Sprite", moving_costs),
        (f"{SORTED:,} move, sorted by y", "unsorted", sorting_costs),
        (f"{EDITED:,} change image", "pyglet Sprite", lambda: editing_costs("image")),
        (f"{EDITED:,} change tint", "pyglet Sprite", lambda: editing_costs("tint")),
    ]
    for label, peer, measure in rows:
        try:
            ours, theirs = measure()
        except DisplayError:
            table.add_row(label, "", peer, "needs OpenGL")
        else:
            table.add_row(label, f"{ours:.2f}", peer, f"{theirs:.2f}", f"{ours / theirs:.2f}")
    Console().print(table)


def moving_costs(count: int = MOVING, frames: int = FRAMES // 3) -> Costs:
    """From the world's poses to OpenGL's arrays. pyglet is handed its poses ready-made."""
    from ecsphys.bench.rigs.pyglet_sprites import pyglet_sprites

    with pyglet_sprites(count) as theirs, _swarm(count) as session:
        return _in_turns(frames, session.tick, _drawing(session), theirs.move)


def sorting_costs(count: int = SORTED, frames: int = FRAMES) -> Costs:
    with _swarm(count) as by_y, _swarm(count) as unsorted:
        by_y.game.scene.layer(0).sort = "y"

        def tick() -> None:
            by_y.tick()
            unsorted.tick()

        return _in_turns(frames, tick, _drawing(by_y), _drawing(unsorted))


def editing_costs(field: str, count: int = EDITED, frames: int = FRAMES) -> Costs:
    """The assignments, and for ecsphys the whole frame that follows them."""
    from ecsphys.bench.rigs.pyglet_sprites import pyglet_sprites
    from ecsphys.components.appearance import Sprite

    with pyglet_sprites(count) as theirs, _swarm(count) as session:
        sprites = [sprite for _, sprite in session.game.scene.world.query(Sprite)]
        tints = [[(index / count, g, 0.5, 1.0) for index in range(count)] for g in (0.0, 1.0)]
        images = [[name] * count for name in IMAGES]
        rounds: Iterator[list[Any]] = cycle(images if field == "image" else tints)

        def edit() -> None:
            for sprite, value in zip(sprites, next(rounds), strict=True):
                setattr(sprite, field, value)
            session.frame_builder.build(0.5)

        return _in_turns(frames, session.tick, edit, lambda: theirs.change(field))


@contextmanager
def _swarm(count: int) -> Iterator[Session]:
    """Sprites that go every way, so that their order by y is new in each frame."""
    from PIL import Image

    from ecsphys.app.game import Game
    from ecsphys.app.session import Session
    from ecsphys.components.appearance import Sprite
    from ecsphys.components.rigid_body import RigidBody
    from ecsphys.components.transform import Transform

    def swarm(scene: Scene) -> None:
        chance = random.Random(1)
        for name in IMAGES:
            scene.game.assets.add(name, Image.new("RGBA", (8, 8), "white"))
        for _ in range(count):
            x, y, *velocity = (chance.uniform(-6, 6) for _ in range(4))
            body = RigidBody("kinematic", velocity=velocity, angular_velocity=1)
            scene.world.spawn(Transform((x, y)), body, Sprite(IMAGES[0]))

    with Session(Game(swarm)) as session:
        yield session


def _drawing(session: Session) -> Work:
    return lambda: session.frame_builder.build(0.5)


def _in_turns(frames: int, between: Work, ours: Work, theirs: Work) -> Costs:
    """The two take turns, so that they share whatever else the machine is doing."""
    costs: dict[Work, list[float]] = {ours: [], theirs: []}
    gc.collect()
    for frame in range(frames):
        between()
        for work in (ours, theirs) if frame % 2 else (theirs, ours):
            costs[work].append(_cost(work))
    return median(costs[ours]), median(costs[theirs])


def _cost(work: Work) -> float:
    # The processor's clock leaves out other programs, but on Windows is too coarse for one frame.
    clock = time.perf_counter if sys.platform == "win32" else time.process_time
    start = clock()
    work()
    return (clock() - start) * 1000
