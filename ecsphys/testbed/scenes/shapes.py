"""A scene for each kind of shape."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ecsphys.components.rigid_body import RigidBody
from ecsphys.geometry.arcs import Ellipse, HalfEllipse, Slice
from ecsphys.geometry.base import ConvexShape, Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.outlines.decomposition import decompose
from ecsphys.geometry.outlines.hull import convex_hull
from ecsphys.geometry.shapes import Box, Capsule, Circle, Polygon, RegularPolygon, Segment
from ecsphys.geometry.vector import Vec2
from ecsphys.testbed.scenes.kit import by_name, fixed, loose, room

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene

Maker = Callable[[float, random.Random], Shape]
"""Makes a shape of about a radius."""


class Egg(ConvexShape):
    """Half a circle and half an ellipse, known only by its support function."""

    def __init__(self, radius: float) -> None:
        self.radius = radius

    def support(self, direction: Vec2) -> Vec2:
        tall = 1.5 if direction.y > 0 else 1.0
        x, y = Vec2(direction.x, direction.y * tall).normalized() * self.radius
        return Vec2(x, y * tall)


def _pebble(size: float, dice: random.Random) -> Polygon:
    turns = (math.tau * (step + dice.uniform(0, 0.8)) / 7 for step in range(7))
    return convex_hull([Vec2(size * dice.uniform(0.7, 1.2), 0).rotated(turn) for turn in turns])


MAKERS: dict[str, tuple[str, Maker]] = {
    "circle": ("Circles", lambda size, dice: Circle(size)),
    "box": ("Boxes", lambda size, dice: Box(2 * size, dice.uniform(0.6, 1.2))),
    "polygon": ("Convex hulls of random points", _pebble),
    "rounded": (
        "Boxes and triangles with rounded corners",
        lambda size, dice: dice.choice(
            (Box(2 * size, 1, radius=0.25), Polygon([(0, 0), (size, 0), (0, size)], radius=0.25))
        ),
    ),
    "regular": ("Regular polygons", lambda size, dice: RegularPolygon(dice.randint(3, 8), size)),
    "capsule": ("Capsules", lambda size, dice: Capsule((-size, 0), (size, 0), 0.3)),
    "ellipse": ("True ellipses", lambda size, dice: Ellipse(2.4 * size, 1.3 * size)),
    "half-ellipse": ("Half-ellipses", lambda size, dice: HalfEllipse(2.2 * size, 1.2 * size)),
    "slice": ("Slices of discs", lambda size, dice: Slice(1.3 * size, dice.uniform(0.7, math.pi))),
    "custom": ("Eggs, defined by a support function", lambda size, dice: Egg(round(0.8 * size, 1))),
}


def _rain(scene: Scene, makers: Sequence[Maker], count: int = 44, above: float = 6.0) -> None:
    dice = random.Random(1)
    for index in range(count):
        row, column = divmod(index, 11)
        shape = makers[index % len(makers)](dice.uniform(0.45, 0.75), dice)
        place = 2 * column - 10 + dice.uniform(-0.1, 0.1), above + 2 * row
        loose(scene.world, place, shape, angle=dice.uniform(0, math.tau))


def _showing(name: str) -> Callable[[Scene], None]:
    title, make = MAKERS[name]

    def build(scene: Scene) -> None:
        world = room(scene)
        for x in (-6, 0, 6):
            fixed(world, (x, 3.5), make(0.9, random.Random(x)), angle=x / 10)
        _rain(scene, [make])

    build.__doc__ = f"{title}, falling on fixed ones."
    return build


def mixed(scene: Scene) -> None:
    """Every convex shape at once."""
    world = room(scene)
    for side in (-1, 1):
        fixed(world, (side * 8, 4), Box(8, 0.3), angle=side * 0.35)
    _rain(scene, [make for _, make in MAKERS.values()], 88, 7)


def segment(scene: Scene) -> None:
    """Segments are two-sided lines: fixed ramps, and loose rods."""
    world = room(scene)
    for level in range(3):
        side = (-1) ** level
        fixed(world, (side * 3, 9 - 3 * level), Segment((-8, 0), (8, 0)), angle=side * 0.15)
    for index in range(8):
        loose(world, (3 + index, 11.5), Circle(0.4))
        loose(world, (2.5 * index - 9, 1), Box(0.5, 0.5))
    for x in (-7.75, 2.25):
        loose(world, (x, 1.5), Segment((-1.8, 0), (1.8, 0)))


def chain(scene: Scene) -> None:
    """Frictionless shapes glide over a chain's links. The ring is a looped chain, turning."""
    world = room(scene)
    bowl = [(x / 2, 0.4 + 0.012 * x * x) for x in range(-24, 25)]
    fixed(world, (0, 0), Chain(bowl), friction=0)
    sliders = Box(1, 0.6), Circle(0.4), Capsule((-0.4, 0), (0.4, 0), 0.3)
    for x, shape in zip((-10.5, -8.5, -6.5), sliders, strict=True):
        loose(world, (x, 1.1 + 0.048 * x * x), shape, angle=math.atan(0.096 * x), friction=0)
    turns = [math.tau * step / 60 for step in range(60)]
    ring = Chain([Vec2(3 + 0.3 * math.cos(5 * t), 0).rotated(t) for t in turns], loop=True)
    loose(world, (0, 9), ring, body=RigidBody("kinematic", angular_velocity=0.8))
    for index in range(12):
        loose(world, (0.9 * (index % 4) - 1.35, 8 + 0.9 * (index // 4)), RegularPolygon(5, 0.35))


def concave(scene: Scene) -> None:
    """Stars, cups and frames, each split into convex pieces by decompose."""
    world = room(scene)
    star = [Vec2(0, 1.3 - 0.7 * (i % 2)).rotated(math.tau * i / 10) for i in range(10)]
    cup = [(-1, 1), (-1, -1), (1, -1), (1, 1), (0.7, 1), (0.7, -0.7), (-0.7, -0.7), (-0.7, 1)]
    outer, hole = (RegularPolygon(6, size).vertices for size in (1.2, 0.8))
    outlines = decompose(star), decompose(cup), decompose(outer, [hole])
    for index in range(21):
        place = 3.1 * (index % 7) - 9.6 + 0.3 * (index // 7), 3 + 3.2 * (index // 7)
        loose(world, place, *outlines[index % 3], angle=index)


SCENES = {
    **by_name(mixed),
    **{name: _showing(name) for name in MAKERS},
    **by_name(segment, chain, concave),
}
