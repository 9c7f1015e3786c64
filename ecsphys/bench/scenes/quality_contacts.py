"""The contact scenes of the quality table.

A scene builds itself in a rig and returns a function that runs it and gives its figures.
"""

import math
import random
from collections.abc import Callable
from typing import Any

from ecsphys.bench.rigs.base import DT, Rig
from ecsphys.bench.scenes import speed
from ecsphys.bench.scenes.speed import ground, open_bin
from ecsphys.geometry.base import Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.shapes import Box, Circle, RegularPolygon
from ecsphys.geometry.vector import Vec2

Figures = tuple[float, ...]
Run = Callable[[], Figures]

STEPS = 600
BALL = Circle(0.15)
UNIT_BOX = Box(1, 1)


def _settling(rig: Rig, top: Any) -> Run:
    def run() -> Figures:
        start = rig.motion(top).position
        rig.step(STEPS)
        moved = rig.motion(top).position - start
        return 1e3 * abs(moved.x), -1e3 * moved.y

    return run


def column(rig: Rig) -> Run:
    ground(rig)
    boxes = [rig.add((0.01 * (-1) ** level, level + 0.5), Box(1, 1)) for level in range(30)]
    return _settling(rig, boxes[-1])


def pyramid(rig: Rig) -> Run:
    return _settling(rig, speed.pyramid(rig, 20)[-1])


def heavy_box(rig: Rig, density: float) -> Run:
    ground(rig)
    rig.add((0, 0.5), Box(1, 1))
    settle = _settling(rig, rig.add((0, 1.5), Box(1, 1), density=density))
    return lambda: settle()[1:]


def mixed_bin(rig: Rig, seed: int = 0) -> Run:
    open_bin(rig, 8, 20)
    chance, bodies = random.Random(seed), []
    for index in range(60):
        size = chance.uniform(0.25, 0.5)
        shape = (Circle(size), Box(1.6 * size, 1.2 * size), RegularPolygon(5, size))[index % 3]
        place = (1.1 * (index % 7 - 3) + chance.uniform(-0.04, 0.04), 0.6 + 1.05 * (index // 7))
        bodies.append(rig.add(place, shape, angle=chance.uniform(0, math.tau)))

    def run() -> Figures:
        for step in range(1, 1201):
            rig.step()
            if all(map(rig.asleep, bodies)):
                return (step * DT,)
        return (math.inf,)

    return run


def _shots(rig: Rig, shape: Shape, speed: float, spacing: float, **traits: Any) -> list[Any]:
    """A hundred bodies that reach x = 0 in a few steps, each at another phase of a step."""
    return [
        rig.add(
            (-1 - speed * DT * (2 + phase / 100), spacing * (phase - 49.5)),
            shape,
            velocity=(speed, 0),
            **traits,
        )
        for phase in range(100)
    ]


def thin_wall(rig: Rig, speed: float = 100, shape: Shape = BALL, spin: float = 0.0) -> Run:
    rig.add((0, 0), Box(0.1, 4000), kind="static")
    shots = _shots(rig, shape, speed, 20 if spin else 1, spin=spin)

    def run() -> Figures:
        rig.step(30)
        return (sum(rig.motion(shot).position.x > 0 for shot in shots),)

    return run


def plate(rig: Rig, speed: float = 100, bullet: bool = True) -> Run:
    plates = [rig.add((0, 6 * (phase - 49.5)), Box(0.1, 4)) for phase in range(100)]
    shots = _shots(rig, BALL, speed, 6, bullet=bullet)

    def run() -> Figures:
        rig.step(15)
        gaps = (
            rig.motion(a).position - rig.motion(b).position
            for a, b in zip(shots, plates, strict=True)
        )
        return (sum(gap.x > 0 for gap in gaps),)

    return run


def thin_sensor(rig: Rig) -> Run:
    rig.add((0, 0), Box(0.1, 200), kind="static", sensor=True)
    _shots(rig, BALL, 100, 1, listened=True)
    seen: list[Any] = []
    rig.on_begin(seen.append)

    def run() -> Figures:
        rig.step(15)
        return (len(seen),)

    return run


def corner(rig: Rig, clearance: float) -> Run:
    for phase in range(100):
        rig.add((0.5, 3 * (phase - 49.5) - 0.65 - clearance), Box(1, 1), kind="static")
    shots = _shots(rig, BALL, 100, 3)

    def run() -> Figures:
        rig.step(15)
        return (sum((rig.motion(shot).velocity - (100, 0)).length > 0.01 for shot in shots),)

    return run


def closed_box(rig: Rig) -> Run:
    elastic: dict[str, Any] = {"restitution": 1.0, "friction": 0.0}
    for side in (-5.05, 5.05):
        rig.add((side, 0), Box(0.1, 10.2), kind="static", **elastic)
        rig.add((0, side), Box(10.2, 0.1), kind="static", **elastic)
    chance = random.Random(5)
    balls = [
        rig.add(
            (0.9 * (index % 10) - 4, 1.8 * (index // 10) - 4),
            BALL,
            velocity=Vec2(100, 0).rotated(chance.uniform(0, math.tau)),
            **elastic,
        )
        for index in range(50)
    ]

    def run() -> Figures:
        rig.step(STEPS)
        ends = [rig.motion(ball) for ball in balls]
        inside = [end for end in ends if max(map(abs, end.position)) < 5.05]
        return 50 - len(inside), 100 * sum(end.velocity.length**2 for end in inside) / (50 * 100**2)

    return run


def seams(rig: Rig, chain: bool = False, shape: Shape = UNIT_BOX) -> Run:
    sliders = []
    for lane in range(20):
        y = 4 * lane
        if chain:
            rig.add((0, y), Chain([(x, 0) for x in range(101)]), kind="static", friction=0.0)
        for x in range(0 if chain else 100):
            rig.add((x + 0.5, y - 0.5), Box(1, 1), kind="static", friction=0.0)
        sliders.append(
            rig.add((1.5 + lane * 5 * DT / 20, y + 0.5), shape, velocity=(5, 0), friction=0.0)
        )

    def run() -> Figures:
        rig.step(STEPS)
        return (sum(rig.motion(slider).velocity.x < 0.99 * 5 for slider in sliders),)

    return run


def bouncing_ball(rig: Rig, restitution: float, bounces: int = 1) -> Run:
    ground(rig, restitution=restitution)
    ball = rig.add((0, 5.5), Circle(0.5), restitution=restitution)

    def run() -> Figures:
        apexes: list[float] = []
        before = rig.motion(ball)
        for _ in range(200 * bounces):
            rig.step()
            now = rig.motion(ball)
            if before.velocity.y > 0 >= now.velocity.y:
                apexes.append(max(before.position.y, now.position.y) - 0.5)
            before = now
        ideal = 5 * restitution ** (2 * bounces)
        return (100 * (apexes[bounces - 1] / ideal - 1) if len(apexes) >= bounces else -100,)

    return run


def _on_slope(rig: Rig, degrees: float, shape: Shape, friction: float) -> Callable[[], Figures]:
    """Returns the distance and the acceleration down the slope, after half a second to settle."""
    tilt = -math.radians(degrees)
    down = Vec2(1, 0).rotated(tilt)
    rig.add(Vec2(0, -1).rotated(tilt), Box(400, 2), kind="static", angle=tilt, friction=friction)
    body = rig.add(Vec2(0, 0.5).rotated(tilt), shape, angle=tilt, friction=friction)

    def run() -> Figures:
        rig.step(30)
        start = rig.motion(body)
        rig.step(STEPS - 30)
        end = rig.motion(body)
        gained = (end.velocity - start.velocity).dot(down)
        return (end.position - start.position).dot(down), gained / ((STEPS - 30) * DT)

    return run


def creep(rig: Rig) -> Run:
    slide = _on_slope(rig, 25, Box(1, 1), 0.5)
    return lambda: (1e3 * abs(slide()[0]),)


def sliding_block(rig: Rig) -> Run:
    slide, tilt = _on_slope(rig, 28, Box(1, 1), 0.5), math.radians(28)
    return lambda: (100 * (slide()[1] / (10 * (math.sin(tilt) - 0.5 * math.cos(tilt))) - 1),)


def rolling_disc(rig: Rig) -> Run:
    roll = _on_slope(rig, 20, Circle(0.5), 0.6)
    return lambda: (100 * (roll()[1] / (10 * math.sin(math.radians(20)) / 1.5) - 1),)


def resting_impulse(rig: Rig) -> Run:
    ground(rig)
    box = rig.add((0, 0.5), Box(1, 1))

    def run() -> Figures:
        rig.step(STEPS)
        return (100 * (rig.normal_impulse(box) / (10 * DT) - 1),)

    return run


def momentum(rig: Rig) -> Run:
    chance, bodies = random.Random(7), []
    for index in range(20):
        place, density = Vec2(5, 0).rotated(index * math.tau / 20), chance.uniform(0.5, 5)
        shape = (Circle(0.5), Box(1, 0.8))[index % 2]
        velocity = Vec2(1, 0.5) - place * chance.uniform(0.5, 1.5)
        body = rig.add(place, shape, velocity=velocity, density=density, restitution=0.3)
        bodies.append((body, density * shape.area))

    def total() -> Vec2:
        return sum((rig.motion(body).velocity * mass for body, mass in bodies), Vec2(0, 0))

    def run() -> Figures:
        before = total()
        rig.step(STEPS)
        return ((total() - before).length / before.length,)

    return run


def cradle(rig: Rig, gap: float) -> Run:
    elastic: dict[str, Any] = {"restitution": 1.0, "friction": 0.0}
    rig.add((-2, 0), Circle(0.5), velocity=(5, 0), **elastic)
    balls = [rig.add((index * (1 + gap), 0), Circle(0.5), **elastic) for index in range(5)]

    def run() -> Figures:
        rig.step(60)
        return (rig.motion(balls[-1]).velocity.x,)

    return run
