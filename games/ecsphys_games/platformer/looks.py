"""What is drawn by hand: the water, the signs and the HUD."""

import numpy as np

import ecsphys as ep
from ecsphys_games.platformer import things
from ecsphys_games.platformer.rules import Rules

INK = "#3a2a3f"


def add_to(scene: ep.Scene, rules: Rules, title: str) -> None:
    world, hero = scene.world, rules.hero

    pools = [pool for _, pool in world.query(things.Pool)]

    @scene.draw(layer=-2.5)
    def depths(canvas: ep.Canvas) -> None:
        for pool in pools:
            size = pool.high - pool.low
            canvas.image("depths", pool.low + size / 2, size + ep.Vec2(0.4, 0))

    @scene.draw(layer=2)
    def surface(canvas: ep.Canvas) -> None:
        for pool in pools:
            canvas.rect(pool.low, pool.high, "#4cc4f548")
            x = np.linspace(pool.low.x + 0.05, pool.high.x - 0.05, 60)
            y = pool.high.y + 0.025 * np.sin(3 * x + 3 * scene.time)
            canvas.lines(np.column_stack((x, y)), "#e4f9ff", width=0.09)
            bubble = np.arange(9)
            rise = (scene.time * (0.1 + bubble % 3 * 0.04) + bubble * 0.37) % 1
            spots = np.column_stack(((bubble + 0.5) / 9 + 0.01 * np.sin(20 * rise), rise))
            canvas.circles(
                spots * (pool.high - pool.low) + pool.low, 0.03 + 0.05 * rise, "#e4f9ff70"
            )

    @scene.draw(layer=3)
    def signs(canvas: ep.Canvas) -> None:
        for _, sign, transform in world.query(things.Sign, ep.Transform):
            if (transform.position - rules.position).length < 3.5:
                centre = transform.position + ep.Vec2(0, 1.7)
                half = ep.Vec2(canvas.text_width(sign.text, size=0.32, bold=True) / 2 + 0.25, 0.33)
                canvas.rect(
                    centre - half, centre + half, "#fffaf0", radius=0.2, outline=INK, width=0.03
                )
                canvas.text(sign.text, centre, size=0.32, color=INK, bold=True)

    @scene.hud
    def status(canvas: ep.Canvas) -> None:
        for heart in range(things.HEARTS):
            canvas.image(things.HEART[heart >= hero.hearts], (48 + 52 * heart, 674), 58)
        canvas.image(things.COIN[0], (236, 674), 54)
        canvas.text(hero.coins, (266, 674), size=36, anchor="left", bold=True, outline=INK)
        canvas.text(title, (1252, 674), size=28, anchor="right", bold=True, outline=INK)
