"""Turns a game's scenes into a frame: everything about drawing short of OpenGL."""

from __future__ import annotations

from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from ecsphys.gameplay.events import notify
from ecsphys.render import overlay, quads
from ecsphys.render.atlas import Atlas
from ecsphys.render.camera import view_at
from ecsphys.render.canvas import Canvas, finish
from ecsphys.render.drawables import Resources
from ecsphys.render.entities import EntityRenderer
from ecsphys.render.quads import DrawCall, Family, Pass, View
from ecsphys.render.text.typesetter import Typesetter

if TYPE_CHECKING:
    from ecsphys.app.game import Game
    from ecsphys.app.scene import Scene


class FrameBuilder:
    """Keeps what lasts between frames: the atlas, the glyphs, and each visible world's quads."""

    def __init__(self, game: Game) -> None:
        self.atlas = Atlas(game.assets)
        self.texts: list[str] = []
        """What the canvases wrote in the last frame."""
        self._game = game
        self._resources = Resources(self.atlas, Typesetter(self.atlas, game.assets._fonts))
        self._renderers: dict[Scene, EntityRenderer] = {}
        self._revision = game.assets._revision
        self._screen = View(*(game.size / 2), *game.size)

    def build(self, alpha: float = 1.0) -> list[Pass]:
        """The picture `alpha` of the way through the last tick."""
        scenes = self._game.scenes
        self._renderers = {
            scene: renderer
            for scene, renderer in self._renderers.items()
            if scene in scenes and renderer.world is scene._world
        }
        if self._revision != self._game.assets._revision:
            self._revision = self._game.assets._revision
            self.atlas.forget_names()
            for renderer in self._renderers.values():
                renderer.redraw()
        self._resources.typesetter.begin_frame()
        self.texts = []
        opaque = [i for i, scene in enumerate(scenes) if _hides_those_below(scene)]
        passes = []
        for scene in scenes[max(opaque, default=0) :]:
            moving = scene is scenes[-1] and not scene.paused
            passes += self._scene(scene, alpha if moving else 1.0)
        return passes

    def _scene(self, scene: Scene, alpha: float) -> list[Pass]:
        view, world = view_at(scene.camera, alpha), scene._world
        time = scene.time - (1 - alpha) * self._game.dt
        calls = [
            call for tiles in scene._tiles for call in tiles.draw_calls(view, self.atlas, time)
        ]
        calls += scene._animator.particles.draw_calls(view, self.atlas, time)
        if world is not None:
            world.alpha = alpha
            if scene not in self._renderers:
                self._renderers[scene] = EntityRenderer(world, self._resources)
            calls += self._renderers[scene].draw_calls(view)
        for layer, drawings in tuple(scene._drawings.items()):
            canvas = self._canvas(view)
            notify(drawings, canvas)
            calls += self._finish(canvas, layer)
        calls.sort(key=attrgetter("order"))

        hud = self._canvas(self._screen)
        notify(scene._huds, hud)
        if world is not None and self._game.debug:
            canvas = self._canvas(view)
            overlay.draw(world, self._game.debug, canvas, hud)
            calls += self._finish(canvas)
        return [
            Pass(self._screen, self._background(scene)),
            Pass(view, calls),
            Pass(self._screen, self._finish(hud)),
        ]

    def _background(self, scene: Scene) -> list[DrawCall]:
        if scene.background is None:
            return []
        top, bottom = scene.background
        x, y = self._game.size / 2
        rows = quads.table([quads.quad(Family.GRADIENT, (-x, -y, x, y), top, edge=bottom)])
        return [DrawCall((0, 0), -1, rows, np.zeros((1, 3), np.float32), quads.NO_POINTS)]

    def _canvas(self, view: View) -> Canvas:
        return Canvas(view, self.atlas, self._resources.typesetter)

    def _finish(self, canvas: Canvas, layer: float = 0.0) -> list[DrawCall]:
        calls, texts = finish(canvas, layer)
        self.texts += texts
        return calls


def _hides_those_below(scene: Scene) -> bool:
    return scene.background is not None and all(color[3] == 1 for color in scene.background)
