"""The speed and quality tables."""

import gc
from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter
from typing import Any, NamedTuple
from warnings import catch_warnings

from rich.console import Console
from rich.table import Table

from ecsphys import checks
from ecsphys.bench.chart import draw_ratios
from ecsphys.bench.rigs.base import Options, Rig
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.rigs.peers import installed_peers
from ecsphys.bench.scenes.quality import QUALITY
from ecsphys.bench.scenes.speed import BENCHMARKS, Benchmark, prepare
from ecsphys.errors import EcsphysWarning

MakeRig = Callable[[Options], Rig]

HEADLINE = ("pyramid", "tumbler", "pile", "net")
STAGES = ("solver", "sleep", "ccd", "broadphase", "narrowphase", "events")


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
        frame()
        total += perf_counter() - start
        if isinstance(rig, EcsphysRig):
            stages.update(rig.world.stats.times)
    scale = 1e3 / benchmark.timed
    return Timing(total * scale, {name: time * scale for name, time in stages.items()})


def best_of(repeats: int, *runs: tuple[Benchmark, MakeRig]) -> list[Timing]:
    """The runs take turns, so that they share whatever else the machine is doing."""
    rounds = [[time_once(*run) for run in runs] for _ in range(repeats)]
    return [min(timings, key=lambda timing: timing.total) for timings in zip(*rounds, strict=True)]


def run_speed(names: list[str], options: dict[str, Any], repeats: int, chart: Path | None) -> None:
    names, rigs, console = _chosen(names, BENCHMARKS), _rigs(options), Console()
    peers = list(rigs)[1:]
    speed = Table("Scene", *rigs, *(f"÷ {peer}" for peer in peers), title="Milliseconds a step")
    stages = Table("Scene", *STAGES, title="ecsphys by stage")
    ratios: dict[str, dict[str, float]] = {}
    for name in names:
        with console.status(f"Timing {name}"):
            own, *others = best_of(repeats, *((BENCHMARKS[name], rig) for rig in rigs.values()))
        times = [timing.total for timing in (own, *others)]
        ratios[name] = dict(zip(rigs, times, strict=True))
        speed.add_row(
            name, *(f"{t:.3f}" for t in times), *(f"{own.total / t:.2f}" for t in times[1:])
        )
        stages.add_row(name, *(f"{own.stages[stage]:.3f}" for stage in STAGES))
    if peers and ratios.keys() >= set(HEADLINE):
        means = (
            geometric_mean(ratios[name]["ecsphys"] / ratios[name][peer] for name in HEADLINE)
            for peer in peers
        )
        speed.add_row("mean of four", *[""] * len(rigs), *(f"{mean:.2f}" for mean in means))
    console.print(speed, stages, _peers_note(peers))
    if chart:
        draw_ratios(ratios, chart)


def run_quality(names: list[str], options: dict[str, Any]) -> None:
    names, rigs, console = _chosen(names, QUALITY), _rigs(options), Console()
    table = Table("Scene", *rigs, title="Quality")
    for name in names:
        with console.status(f"Measuring {name}"):
            table.add_row(QUALITY[name].title, *(_figures(name, rig) for rig in rigs.values()))
    console.print(table, _peers_note(list(rigs)[1:]))


def _figures(name: str, make_rig: MakeRig) -> str:
    try:
        # A plank that strikes end-on at 1,000 m/s reaches the spin limit.
        with catch_warnings(action="ignore", category=EcsphysWarning):
            figures = QUALITY[name].measure(make_rig)
    except NotImplementedError:
        return "-"
    return " / ".join(f"{x:,.0f}" if abs(x) >= 100 else f"{x + 0.0:.3g}" for x in figures)


def _chosen(names: list[str], known: Collection[str]) -> list[str]:
    return [checks.choice(name, "scene", known) for name in names] or list(known)


def _rigs(options: dict[str, Any]) -> dict[str, MakeRig]:
    return {"ecsphys": partial(EcsphysRig, **options), **installed_peers()}


def _peers_note(peers: list[str]) -> str:
    if not peers:
        return 'No peer is installed. In a checkout, pip install ".[bench]" adds both.'
    return "Peers: " + ", ".join(f"{peer} {version(peer)}" for peer in peers)
