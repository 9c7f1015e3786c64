"""The scenes of the speed benchmark. Each builds itself in a rig, and may return its own frame."""

import math
import random
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from ecsphys.bench.rigs.base import DEFAULTS, Options, Rig
from ecsphys.geometry.shapes import Box, Circle, RegularPolygon

Frame = Callable[[], object]


class TimedApart(NamedTuple):
    """A frame may return this, for the part of its time that does not count."""

    seconds: float


class Benchmark(NamedTuple):
    build: Callable[[Rig], Any]
    warm_up: int
    timed: int
    options: Options = DEFAULTS


def ground(rig: Rig, width: float = 200.0, **traits: Any) -> Any:
    """A static box with its top at y = 0."""
    return rig.add((0, -1), Box(width, 2), kind="static", **traits)


def open_bin(rig: Rig, width: float, height: float) -> None:
    ground(rig, max(200.0, width + 2))
    for side in (-1, 1):
        rig.add((side * (width + 1) / 2, height / 2), Box(1, height), kind="static")


def pyramid(rig: Rig, base: int = 100) -> list[Any]:
    ground(rig)
    return [
        rig.add((column - (base - row - 1) / 2, row + 0.5), Box(1, 1))
        for row in range(base)
        for column in range(base - row)
    ]


def tumbler(rig: Rig) -> None:
    walls = [Box(1, 21, offset=(side, 0)) for side in (-10, 10)]
    walls += [Box(21, 1, offset=(0, side)) for side in (-10, 10)]
    rig.add((0, 0), *walls, kind="kinematic", spin=0.4)
    for row in range(45):
        for column in range(45):
            rig.add((0.4 * (column - 22), 0.4 * (row - 22)), Box(0.25, 0.25))


MIXED = (Circle(0.4), Box(0.7, 0.5), RegularPolygon(5, 0.4))


def pile(rig: Rig, columns: int = 100, rows: int = 40) -> list[Any]:
    open_bin(rig, columns, rows + 10)
    turns = random.Random(1)
    return [
        rig.add(
            (index % columns - (columns - 1) / 2, index // columns + 0.5),
            MIXED[index % 3],
            angle=turns.uniform(-math.pi, math.pi),
        )
        for index in range(columns * rows)
    ]


def net(rig: Rig, size: int = 60) -> None:
    knots: dict[tuple[int, int], Any] = {}
    for row in range(size):
        for column in range(size):
            kind = "static" if row == 0 and column % 10 == 0 else "dynamic"
            knot = knots[column, row] = rig.add((column, -row), Circle(0.3), kind=kind)
            if column:
                rig.hinge(knots[column - 1, row], knot, (column - 0.5, -row))
            if row:
                rig.hinge(knots[column, row - 1], knot, (column, 0.5 - row))


def sleepers(rig: Rig, asleep: int = 10_000) -> None:
    """Stacks of two on shelves of 100, and balls that bounce on a floor of their own."""
    for index in range(asleep // 2):
        shelf, place = divmod(index, 100)
        if place == 0:
            rig.add((0, 10 * shelf - 1), Box(200, 2), kind="static")
        for level in (0.5, 1.5):
            rig.add((2 * place - 99, 10 * shelf + level), Box(1, 1))
    rig.add((0, -51), Box(200, 2), kind="static", restitution=1.0)
    for index in range(100):
        rig.add((2 * index - 99, -48 + 0.03 * index), Circle(0.25), restitution=1.0)


def churn(rig: Rig) -> Frame:
    """400 stacks of three. Balls keep landing between them, joining two, and being taken away."""
    spots = []
    for shelf in range(4):
        rig.add((0, 12 * shelf - 1), Box(200, 2), kind="static")
        for pair in range(50):
            x = 4 * pair - 98
            spots.append((x, 12 * shelf + 3.6))
            for level in range(3):
                for side in (-0.55, 0.55):
                    rig.add((x + side, 12 * shelf + level + 0.5), Box(1, 1))
    random.Random(2).shuffle(spots)
    waiting, balls = deque(spots), deque[Any]()

    def frame() -> None:
        balls.append(rig.add(waiting[0], Circle(0.3), density=0.2))
        waiting.rotate(-1)
        if len(balls) > 100:
            rig.remove(balls.popleft())
        rig.step()

    return frame


def game(rig: Rig) -> Frame:
    """300 bodies in a bin. A frame replaces five, handles the begins, and reads each pose."""
    open_bin(rig, 30, 30)
    chance, bodies, begins = random.Random(3), [], [0]

    def spawn(x: float, y: float) -> None:
        bodies.append(rig.add((x, y), chance.choice(MIXED), listened=chance.random() < 0.5))

    def count(body: Any) -> None:
        begins[0] += 1

    def frame() -> None:
        for index in range(5):
            rig.remove(bodies.pop(chance.randrange(len(bodies))))
            spawn(6 * index - 14.5 + 5 * chance.random(), chance.uniform(0.5, 6))
        rig.step()
        rig.poses(bodies)

    for index in range(300):
        spawn(index % 30 - 14.5, index // 30 + 0.5)
    rig.on_begin(count)
    return frame


_SLEEP = Options(sleep=True)

BENCHMARKS = {
    "pyramid": Benchmark(pyramid, 10, 200),
    "tumbler": Benchmark(tumbler, 10, 500),
    "pile": Benchmark(pile, 10, 400),
    "net": Benchmark(net, 10, 200),
    "sleepers": Benchmark(sleepers, 120, 300, _SLEEP),
    "churn": Benchmark(churn, 120, 600, _SLEEP),
    "game": Benchmark(game, 120, 600, _SLEEP),
}


def prepare(benchmark: Benchmark, rig: Rig) -> Frame:
    """Build a scene and warm it up. Returns what to call for each timed step."""
    built = benchmark.build(rig)
    frame: Frame = built if callable(built) else rig.step
    for _ in range(benchmark.warm_up):
        frame()
    return frame
