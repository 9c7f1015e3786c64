"""What rigid islands cost: where they are not needed, and where they are."""

import math
import random
from collections.abc import Callable
from functools import partial
from time import process_time

import numpy as np
from numpy.typing import NDArray

from ecsphys.bench.comparison import chosen_scenes
from ecsphys.bench.rigs.base import Rig
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.quality_loads import heavy_chain
from ecsphys.bench.scenes.speed import BENCHMARKS, MIXED, Benchmark, ground, prepare
from ecsphys.geometry.shapes import Box
from ecsphys.settings import RigidMode, Settings

REPEATS = 5


def _column(rig: Rig) -> None:
    ground(rig)
    for level in range(100):
        rig.add((0, 0.25 + 0.5 * level), Box(4, 0.5))


def _loaded_pyramid(rig: Rig, base: int = 13) -> None:
    """91 boxes, and nine of 1,000 times their density on the steps."""
    ground(rig)
    for row in range(base):
        for column in range(base - row):
            rig.add((column - (base - row - 1) / 2, row + 0.5), Box(1, 1))
    for row in range(base - 8, base, 2):
        for side in (-1, 1):
            rig.add((side * ((base - row) / 2 + 0.25), row + 0.2), Box(0.4, 0.4), density=1000)
    rig.add((0, base + 0.5), Box(1, 1), density=1000)


def _chain(rig: Rig) -> None:
    heavy_chain(rig, density=100, count=100)


def _tumbling(rig: Rig) -> None:
    """In a turning drum, with densities from 1 to 1,000."""
    walls = [Box(1, 13, offset=(side, 0)) for side in (-6, 6)]
    walls += [Box(13, 1, offset=(0, side)) for side in (-6, 6)]
    rig.add((0, 0), *walls, kind="kinematic", spin=0.4)
    chance = random.Random(4)
    for index in range(100):
        place, turn = (index % 10 - 4.5, index // 10 - 4.5), chance.uniform(0, math.tau)
        rig.add(place, MIXED[index % 3], angle=turn, density=chance.choice((1, 10, 100, 1000)))


STRAINED = {
    "chain": Benchmark(_chain, 10, 600),
    "column": Benchmark(_column, 60, 600),
    "stack": Benchmark(_loaded_pyramid, 60, 600),
    "tumbling": Benchmark(_tumbling, 60, 600),
}


def _timed(frame: Callable[[], object]) -> float:
    start = process_time()
    frame()
    return 1e3 * (process_time() - start)


def step_times(benchmark: Benchmark, repeats: int = REPEATS) -> tuple[NDArray[np.float64], float]:
    """Each step's least ms, in columns for "auto" and "off"; and the share of steps that are rigid.

    The two worlds take turns, so that they share whatever else the machine is doing.
    """
    modes: tuple[RigidMode, ...] = "auto", "off"
    runs, rigid = [], 0
    for _ in range(repeats):
        rigs = [EcsphysRig(benchmark.options, settings=Settings(rigid=mode)) for mode in modes]
        frames, times, rigid = list(map(partial(prepare, benchmark), rigs)), [], 0
        for step in range(benchmark.timed):
            order = 1 if step % 2 else -1
            times.append(list(map(_timed, frames[::order]))[::order])
            rigid += rigs[0].world.stats.rigid_islands > 0
        runs.append(times)
    return np.min(runs, axis=0), rigid / benchmark.timed


def run(names: list[str]) -> None:
    from rich.console import Console
    from rich.table import Table

    console, scenes = Console(), BENCHMARKS | STRAINED
    table = Table("Scene", "Steps rigid", "Mean ms", "Worst ms", '"off", mean ms', "Ratio")
    table.title = 'CPU time of a step, against rigid="off"'
    for name in chosen_scenes(names, scenes):
        with console.status(f"Measuring {name}"):
            times, share = step_times(scenes[name])
        (mean, soft), worst = times.mean(axis=0), times[:, 0].max()
        figures = (f"{ms:.3f}" for ms in (mean, worst, soft))
        table.add_row(name, f"{share:.0%}", *figures, f"{mean / soft:.2f}")
    console.print(table)
