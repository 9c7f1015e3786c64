"""Measures text on the HUD, changes to images, and mixing, each at two sizes."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene
    from ecsphys.render.canvas import Canvas

REPEATS = 30
PATCH = 32


def run() -> None:
    """Print the measurements."""
    from rich.console import Console
    from rich.table import Table

    rows: list[tuple[str, Callable[[int], float], tuple[int, int]]] = [
        ("Strings on the HUD", hud_cost, (60, 600)),
        ("Strings that all change each frame", lambda count: hud_cost(count, True), (60, 600)),
        (f"A patch of {PATCH} pixels square, by the image's side", update_cost, (200, 2000)),
        ("20 ms of sound, by voices", mixing_cost, (3, 30)),
    ]
    table = Table("Work", "Sizes", "Small", "Large", "Ratio")
    table.title = "CPU ms a frame outside OpenGL, at best"
    for name, cost, sizes in rows:
        small, large = map(cost, sizes)
        figures = f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"
        table.add_row(name, "{}, {}".format(*sizes), *figures)
    Console().print(table)


def hud_cost(count: int, changing: bool = False, repeats: int = REPEATS) -> float:
    """Milliseconds to prepare a frame of different strings."""
    from ecsphys.app.game import Game
    from ecsphys.app.session import Session

    def scores(scene: Scene) -> None:
        @scene.hud
        def draw(canvas: Canvas) -> None:
            score = round(scene.time * 1000) * changing
            for index in range(count):
                canvas.text(f"Item {index}: {score + index}", divmod(index * 20, 700), size=12)

    with Session(Game(scores)) as session:
        return _best(session.frame_builder.build, repeats, before=session.tick)


def update_cost(side: int, repeats: int = REPEATS) -> float:
    """Milliseconds from `assets.update` to the pixels that OpenGL is given."""
    from PIL import Image

    from ecsphys.app.game import Game
    from ecsphys.app.session import Session
    from ecsphys.components.appearance import Sprite
    from ecsphys.components.transform import Transform

    def ground(scene: Scene) -> None:
        scene.game.assets.add("ground", Image.new("RGBA", (side, side), "brown"))
        scene.world.spawn(Transform(), Sprite("ground"))

    with Session(Game(ground)) as session:
        atlas, hole = session.frame_builder.atlas, Image.new("RGBA", (PATCH, PATCH))

        def dig() -> None:
            since = atlas.stamp
            session.game.assets.update("ground", hole, (side // 3, side // 3))
            session.frame_builder.build()
            for patch in atlas.patches(since):
                patch.pixels.tobytes()

        return _best(dig, repeats)


def mixing_cost(voices: int, repeats: int = REPEATS) -> float:
    """Milliseconds to mix voices that each have a pitch of their own."""
    from ecsphys.app.mixer import Mixer, Track
    from ecsphys.app.samples import SampleCache
    from ecsphys.app.sound import RATE, Sound

    mixer, samples = Mixer(), SampleCache().get(Sound.tone(440, 1))
    for index in range(voices):
        track = Track(samples, "effects", True, 1.0)
        track.pitch = 1.01 + index / voices
        mixer.add(track)
    return _best(lambda: mixer.mix(RATE // 50), repeats)


def _best(
    work: Callable[[], object], repeats: int, before: Callable[[], object] = lambda: None
) -> float:
    costs = []
    for _ in range(repeats):
        before()
        start = time.process_time()
        work()
        costs.append(time.process_time() - start)
    return min(costs) * 1000
