"""The window of `ecsphys map --view`."""

from collections.abc import Sequence

import numpy as np

from ecsphys.app.game import Game
from ecsphys.app.scene import Scene
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.vector import Vec2
from ecsphys.render.canvas import Canvas
from ecsphys.tiled.model import Map
from ecsphys.tiled.terrain import Terrain

_HELP = "Arrows: move     Wheel: zoom     C: colliders     Esc: close"


def viewer(level: Map, terrain: Sequence[Terrain]) -> Game:
    """A game that shows a map with its colliders outlined."""
    links: dict[str, list[tuple[Vec2, Vec2]]] = {}
    for part in terrain:
        color = (
            "#ffe14a" if part.surface.sensor else "#4ae1ff" if part.surface.one_way else "#ff3df0"
        )
        for shape in part.shapes:
            points = shape.outline()
            ends = (
                points[1:]
                if isinstance(shape, Chain) and not shape.loop
                else points[1:] + points[:1]
            )
            links.setdefault(color, []).extend(zip(points, ends, strict=False))
    lines = {color: np.array(pairs) for color, pairs in links.items()}

    def view(scene: Scene) -> None:
        camera, keys, outlined = scene.camera, scene.input, True
        low, high = scene.load_map(level, solid=()).bounds
        camera.bounds = None
        camera.fit(low - level.tile_size, high + level.tile_size)
        scene.on_press("escape")(scene.game.quit)

        @scene.system
        def look(scene: Scene, dt: float) -> None:
            nonlocal outlined
            outlined ^= keys.pressed("c")
            camera.zoom = min(max(camera.zoom * 1.2**keys.scroll, 0.2), 1000)
            heading = Vec2(keys.axis("left", "right"), keys.axis("down", "up"))
            camera.position += heading * (dt * camera.height / camera.zoom)

        @scene.draw(layer=1e6)
        def colliders(canvas: Canvas) -> None:
            for color, pairs in lines.items() if outlined else ():
                canvas.segments(pairs[:, 0], pairs[:, 1], color)

        scene.hud(lambda canvas: canvas.text(_HELP, (640, 24), size=20, outline="black"))

    return Game(view, title=level.path.name, assets=level.path.parent)
