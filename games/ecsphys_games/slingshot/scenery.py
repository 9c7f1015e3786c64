"""The sky, the hills and the ground."""

import random
from dataclasses import dataclass

import ecsphys as ep

FIELD = (-5.5, -2.4), (29.5, 17.0)


@dataclass(frozen=True)
class Sky:
    top: str
    horizon: str
    sun: str
    sun_at: tuple[float, float]
    clouds: str
    mountains: str
    far_hills: str
    near_hills: str
    ground: str = "white"
    stars: int = 0


SKIES = {
    "day": Sky(
        "#3d9bf0", "#dff6ff", "#fff8d6", (0.5, 10.6), "#ffffffe6", "#bfe0fa", "#9ed9b8", "#7ccb8c"
    ),
    "sunset": Sky(
        *("#50469c", "#ffc57a", "#fff0bd", (9, 7.6), "#ffd0c2b0"),
        *("#dd9bb0", "#b5749c", "#7d5a8c", "#ffe3d0"),
    ),
    "night": Sky(
        *("#0d1238", "#4f55a3", "#f1f3ff", (5, 12.4), "#8f9be045"),
        *("#555ca8", "#3b4489", "#2b3570", "#a9b6e8"),
        stars=90,
    ),
}


def build(scene: ep.Scene, name: str) -> None:
    """Paint the backdrop, lay the ground, and point the camera at it."""
    world, sky = scene.world, SKIES[name]
    scene.background = sky.top, sky.horizon
    scene.camera.fit(*FIELD)
    middle = scene.camera.position

    def distant(x: float, y: float, parallax: float) -> ep.Transform:
        """What appears at x, y while the camera is at rest."""
        return ep.Transform(ep.Vec2(x, y) - middle * (1 - parallax))

    def strip(image: str, y: float, height: float, tint: str, parallax: float) -> ep.Entity:
        far = parallax, parallax
        sprite = ep.Sprite(image, height, tint=tint, parallax=far, repeat_x=True, layer=-9)
        return world.spawn(distant(12, y, parallax), sprite)

    dice = random.Random(1)
    lights = [ep.Circle(1.2, offset=sky.sun_at)] + [
        ep.Circle(dice.uniform(0.02, 0.06), offset=(dice.uniform(-6, 30), dice.uniform(6, 17)))
        for _ in range(sky.stars)
    ]
    halo = ep.Sprite("glow", 8, tint=sky.sun, opacity=0.45, parallax=(0, 0), layer=-11)
    world.spawn(distant(*sky.sun_at, 0), halo)
    world.spawn(
        distant(0, 0, 0),
        ep.Style(sky.sun, outline_width=0, shapes=lights, parallax=(0, 0), layer=-10),
    )
    strip("mountains", 4.0, 10.0, sky.mountains, 0.3)
    strip("clouds", 12.4, 6.4, sky.clouds, 0.2).add(ep.RigidBody("kinematic", velocity=(0.2, 0)))
    strip("far hills", 2.3, 6.4, sky.far_hills, 0.5)
    strip("near hills", 1.5, 6.0, sky.near_hills, 0.75)

    world.spawn(
        ep.Transform((12, -3)),
        ep.Collider(ep.Fixture(ep.Box(120, 6), friction=0.9, rolling_resistance=0.3)),
        ep.Style(sky.ground, texture="soil", texture_size=5, outline_width=0, layer=3),
        ep.Sprite("grass", 1.1, offset=(0, 2.8), tint=sky.ground, repeat_x=True, layer=4),
    )


def mound(world: ep.World, sky: str, x: float, width: float, height: float) -> None:
    half, tint = width / 2, SKIES[sky].ground
    slope = ep.Polygon([(-half - 1.2, -0.2), (half + 1.2, -0.2), (half, height), (-half, height)])
    world.spawn(
        ep.Transform((x, 0)),
        ep.Collider(ep.Fixture(slope, friction=0.9, rolling_resistance=0.3)),
        ep.Style(tint, "#4a2e1d", texture="soil", texture_size=5, outline_width=0.05, layer=2),
    )
    count = round(width / 4.4)
    for index in range(count):
        place = x - half + (index + 0.5) * width / count, height - 0.2
        turf = ep.Sprite("grass", (width / count, 1.1), tint=tint, layer=2)
        world.spawn(ep.Transform(place), turf)
