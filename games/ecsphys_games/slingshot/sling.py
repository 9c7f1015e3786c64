"""The slingshot: its pull, its bands and its aiming arc."""

import math
from dataclasses import dataclass

import numpy as np

import ecsphys as ep

REST = ep.Vec2(0.0, 2.9)
FRONT_TIP, BACK_TIP = ep.Vec2(-0.47, 2.9), ep.Vec2(0.45, 2.95)
LONGEST_PULL = 2.2
SHORTEST_PULL = 0.4
REACH = 2.0
"""How near the pouch a drag must start."""
TOP_SPEED = 20.0
BAND = "#5b2333"


def launch_velocity(pull: ep.Vec2) -> ep.Vec2:
    return pull * (-TOP_SPEED / LONGEST_PULL)


def flight(pull: ep.Vec2, gravity: ep.Vec2, time: float) -> ep.Vec2:
    """Where a shot is, some time after it was let go."""
    return REST + pull + launch_velocity(pull) * time + gravity * (time * time / 2)


@dataclass
class Sling:
    scene: ep.Scene
    pull: ep.Vec2 = ep.Vec2(0.0, 0.0)  # noqa: RUF009
    """From the resting place to the pouch."""
    held: bool = False
    load_radius: float = 0.0

    def __post_init__(self) -> None:
        for half, layer in (("fork back", 0), ("fork front", 2)):
            self.scene.world.spawn(ep.Transform((0, 1.6)), ep.Sprite(half, 3.5, layer=layer))
        self.scene.draw(layer=0)(lambda canvas: self._band(canvas, BACK_TIP))
        self.scene.draw(layer=2)(lambda canvas: self._band(canvas, FRONT_TIP))
        self.scene.draw(layer=5)(self._arc)

    def follow_mouse(self) -> ep.Vec2 | None:
        """Let the mouse work the pouch for a tick. Returns the pull when it is let go."""
        keys, offset = self.scene.input, self.scene.mouse - REST
        if keys.pressed("mouse_left") and offset.length <= REACH:
            self.held = True
            self.scene.game.audio.play("stretch")
        if not self.held:
            return None
        self.pull = offset.normalized() * min(offset.length, LONGEST_PULL)
        if keys.held("mouse_left"):
            return None
        pull, self.held = self.pull, False
        # A button that came up during a pause is not a shot.
        if pull.length < SHORTEST_PULL or not keys.released("mouse_left"):
            self.pull = ep.Vec2(0.0, 0.0)
            return None
        self.load_radius = 0.0
        self.scene.tween(self, 0.6, "elastic", pull=(0, 0))
        return pull

    def _band(self, canvas: ep.Canvas, tip: ep.Vec2) -> None:
        behind = self.pull.normalized() if self.pull.length else ep.Vec2(-0.6, -0.8)
        pouch = REST + self.pull + behind * self.load_radius * 0.9
        canvas.line(tip, pouch, BAND, width=0.2 - 0.035 * self.pull.length)
        canvas.shape(ep.Box(0.22, 0.5, 0.1), (*pouch, behind.angle), "#3d1722")

    def _arc(self, canvas: ep.Canvas) -> None:
        if not self.held or self.pull.length < SHORTEST_PULL:
            return
        # The dots crawl along the arc, and shrink so that the far end is left to the player.
        steps = np.arange(1, 20) + math.modf(self.scene.time * 2)[0]
        dots = [flight(self.pull, self.scene.world.gravity, step * 0.06) for step in steps]
        radii = 0.16 * (1 - steps / 26)
        canvas.circles(dots, radii + 0.04, "#1b213850")
        canvas.circles(dots, radii, "white")
