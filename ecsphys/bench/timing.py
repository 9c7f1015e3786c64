"""Times a benchmark scene, step by step."""

import gc
from collections import Counter
from time import perf_counter
from typing import NamedTuple

from ecsphys.bench.rigs.base import MakeRig
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.speed import Benchmark, TimedApart, prepare


class Timing(NamedTuple):
    """Milliseconds a step."""

    total: float
    stages: dict[str, float]


def time_once(benchmark: Benchmark, make_rig: MakeRig) -> Timing:
    rig = make_rig(benchmark.options)
    frame = prepare(benchmark, rig)
    gc.collect()
    total, stages = 0.0, Counter[str]()
    for _ in range(benchmark.timed):
        start = perf_counter()
        result = frame()
        total += perf_counter() - start - (result.seconds if type(result) is TimedApart else 0.0)
        if isinstance(rig, EcsphysRig):
            stages.update(rig.world.stats.times)
    scale = 1e3 / benchmark.timed
    return Timing(total * scale, {name: time * scale for name, time in stages.items()})


def best_of(repeats: int, *runs: tuple[Benchmark, MakeRig]) -> list[Timing]:
    """The runs take turns, so that they share whatever else the machine is doing."""
    rounds = [[time_once(*run) for run in runs] for _ in range(repeats)]
    return [min(timings, key=lambda timing: timing.total) for timings in zip(*rounds, strict=True)]
