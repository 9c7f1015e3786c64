"""The speed tables: each engine's time for a step, and ecsphys's time in each stage."""

from pathlib import Path
from statistics import geometric_mean
from typing import Any

from rich.console import Console
from rich.table import Table

from ecsphys.bench.chart import draw_ratios
from ecsphys.bench.comparison import all_rigs, chosen_scenes, peers_note
from ecsphys.bench.scenes.speed import BENCHMARKS
from ecsphys.bench.timing import best_of

HEADLINE = ("pyramid", "tumbler", "pile", "net")
STAGES = ("solver", "sleep", "ccd", "broadphase", "narrowphase", "events")


def run(names: list[str], options: dict[str, Any], repeats: int, chart: Path | None) -> None:
    names, rigs, console = chosen_scenes(names, BENCHMARKS), all_rigs(options), Console()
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
    console.print(speed, stages, peers_note(peers))
    if chart:
        draw_ratios(ratios, chart)
