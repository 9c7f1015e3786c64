"""Five more scenes of the speed benchmark, with the dimensions of those in Box2D's own suite."""

import math
from collections import deque
from itertools import count, cycle
from time import perf_counter
from typing import Any

from ecsphys.bench.rigs.base import Drive, Rig
from ecsphys.bench.scenes.speed import Benchmark, Frame, TimedApart
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.shapes import Box, Capsule, Circle, Polygon, Segment
from ecsphys.geometry.vector import Vec2
from ecsphys.world.assemblies import BONES


def _round(radius: float, turn: float) -> Vec2:
    return Vec2(radius, 0).rotated(math.tau * turn)


def spinner(rig: Rig, bodies: int = 6076) -> None:
    wall = Chain([_round(40, index / 360) for index in range(360)], loop=True)
    drum = rig.add((0, 32), wall, kind="static", friction=0.1)
    blade = rig.add((0, 12), Box(1.2, 40.4, radius=0.2), friction=0.0)
    rig.driven_hinge(drum, blade, (0, 12), Drive(5.0, math.inf))
    shapes = Capsule((-0.25, 0), (0.25, 0), 0.25), Circle(0.35), Box(0.7, 0.7)
    for index in range(bodies):
        row, column = divmod(index, 92)
        place = 0.5 * column - 23, 0.5 * row + 2
        rig.add(place, shapes[index % 3], density=0.25, friction=0.1, restitution=0.1)


def _sector(inner: float, outer: float, piece: int) -> Polygon:
    corners = (inner, 0), (outer, 0), (outer, 1), (inner, 1)
    return Polygon([_round(radius, (piece + side) / 36) for radius, side in corners])


def washer(rig: Rig, side: int = 90) -> None:
    ring = [_sector(16, 18, piece) for piece in range(36)]
    paddles = [_sector(14, 16, piece) for piece in range(0, 36, 9)]
    rig.add((0, 10), *ring, *paddles, kind="kinematic", spin=math.radians(25))
    box, middle = Box(0.2, 0.2), (side - 1) / 2
    for row in range(side):
        for column in range(side):
            rig.add((0.21 * (column - middle), 10 + 0.21 * (row - middle)), box)


def compounds(rig: Rig, rows: int = 150) -> None:
    floor = [(x, 0) for x in range(-40, 41)]
    walls = [(x, y) for x in (-40, 40) for y in range(1, 101)]
    rig.add((0, 0), *(Box(1, 1, offset=place) for place in floor + walls), kind="static")
    halves = [Polygon([(-side, 0), (side / 2, 1), (0, 2)]) for side in (1, -1)]
    for row in range(rows):
        for column in range(20):
            rig.add((2 * column - 19 + (0.25 if row % 2 else -0.25), 2.25 * row + 2), *halves)


def pyramids(rig: Rig, side: int = 20) -> None:
    box = Box(1, 1)
    for shelf in range(side):
        rig.add((0, 11 * shelf), Segment((-6, 0), (11 * side, 0)), kind="static")
        for place in range(side):
            for row in range(10):
                for column in range(10 - row):
                    rig.add((11 * place + column - (9 - row) / 2, 11 * shelf + row + 0.5), box)


def _ragdoll(rig: Rig, feet: Vec2, group: int, height: float = 1.8) -> list[Any]:
    parts: dict[str, Any] = {}
    for name, bone in BONES.items():
        joint, tip = Vec2(*bone.joint) * height, Vec2(*bone.tip) * height
        middle = joint.lerp(tip, 0.5)
        shape = Capsule(joint - middle, tip - middle, bone.radius * height)
        parts[name] = rig.add(feet + middle, shape, friction=0.2, group=group)
        if bone.parent:
            limits = math.pi * bone.limits[0], math.pi * bone.limits[1]
            drive = Drive(0.0, 0.02, limits, hertz=5.0, damping_ratio=0.5)
            rig.driven_hinge(parts[bone.parent], parts[name], feet + joint, drive)
    return list(parts.values())


def rain(rig: Rig, floors: int = 5, columns: int = 40) -> Frame:
    tiles = [Box(0.5, 0.5, offset=(0.5 * index - 125, 0)) for index in range(501)]
    for floor in range(floors):
        rig.add((0, 45 * floor), *tiles, kind="static")
    fallen, places, steps, groups = deque[list[Any]](), cycle(range(columns)), count(), count(1)

    def drop(column: int) -> None:
        for body in fallen.popleft() if len(fallen) == columns else ():
            rig.remove(body)
        x = 250 * (column + 0.5) / columns - 125
        feet = (Vec2(x + 0.5 * k, 45 * floor + 40) for floor in range(floors) for k in range(5))
        fallen.append([part for each in feet for part in _ragdoll(rig, each, -next(groups))])

    def frame() -> TimedApart:
        start = perf_counter()
        if next(steps) % 8 == 0:
            drop(next(places))
        spawning = TimedApart(perf_counter() - start)
        rig.step()
        return spawning

    return frame


BOX2D_BENCHMARKS = {
    "spinner": Benchmark(spinner, 1, 499),
    "washer": Benchmark(washer, 1, 499),
    "compounds": Benchmark(compounds, 1, 499),
    "pyramids": Benchmark(pyramids, 1, 199),
    "rain": Benchmark(rain, 1, 999),
}
