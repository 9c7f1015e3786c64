"""The speed tables: each engine's time for a step, and ecsphys's time in each stage."""

from pathlib import Path
from statistics import geometric_mean
from typing import Any

from rich.console import Console
from rich.table import Table

from ecsphys.bench.chart import draw_ratios
from ecsphys.bench.comparison import all_rigs, chosen_scenes, peers_note
from ecsphys.bench.scenes.speed import BENCHMARKS
from ecsphys.bench.scenes.speed_box2d import BOX2D_BENCHMARKS
from ecsphys.bench.timing import best_of

HEADLINE = ("pyramid", "tumbler", "pile", "net")
STAGES = ("solver", "sleep", "ccd", "broadphase", "narrowphase", "events")


def run(names: list[str], options: dict[str, Any], repeats: int, chart: Path | None) -> None:
    scenes, rigs, console = BENCHMARKS | BOX2D_BENCHMARKS, all_rigs(options), Console()
    peers = list(rigs)[1:]
    speed = Table("Scene", *rigs, *(f"÷ {peer}" for peer in peers), title="Milliseconds a step")
    stages = Table("Scene", *STAGES, title="ecsphys by stage")
    times: dict[str, dict[str, float]] = {}

    def ratio(peer: str, *group: str) -> str:
        if any(peer not in times[name] for name in group):
            return "-"
        return f"{geometric_mean(times[name]['ecsphys'] / times[name][peer] for name in group):.2f}"

    for name in chosen_scenes(names, scenes):
        # pymunk's rig has no motors, limits or capsules.
        engines = [each for each in rigs if each != "pymunk" or name in BENCHMARKS]
        with console.status(f"Timing {name}"):
            timings = best_of(repeats, *((scenes[name], rigs[each]) for each in engines))
        times[name] = {each: timing.total for each, timing in zip(engines, timings, strict=True)}
        cells = (f"{times[name][each]:.3f}" if each in engines else "-" for each in rigs)
        speed.add_row(name, *cells, *(ratio(peer, name) for peer in peers))
        stages.add_row(name, *(f"{timings[0].stages[stage]:.3f}" for stage in STAGES))
    for title, group in (("mean of four", HEADLINE), ("mean of five", tuple(BOX2D_BENCHMARKS))):
        if peers and times.keys() >= set(group):
            speed.add_row(title, *[""] * len(rigs), *(ratio(peer, *group) for peer in peers))
    console.print(speed, stages, peers_note(peers))
    if chart:
        draw_ratios(times, chart)
