"""Whether each operation's cost grows with its job, and no faster, up to the limits."""

import gc
import math
from time import process_time

from ecsphys.bench.comparison import chosen_scenes
from ecsphys.bench.jobs import scenes, shapes, worlds
from ecsphys.bench.jobs.base import Job
from ecsphys.bench.jobs.limits import REFUSALS
from ecsphys.errors import EcsphysError

JOBS = worlds.JOBS | shapes.JOBS | scenes.JOBS
TIMES = 10


def seconds(job: Job, size: int) -> float:
    """The collector is off, since its passes would fall on some jobs and not on others."""
    work = job.prepare(size)
    gc.disable()
    try:
        start = process_time()
        work()
        return process_time() - start
    finally:
        gc.enable()


def seconds_to_refuse(name: str) -> float | None:
    """None if the input was taken."""
    work = REFUSALS[name]()
    start = process_time()
    try:
        work()
    except EcsphysError:
        return process_time() - start
    return None


def n_log_n(size: int) -> float:
    """How many times as long a job of `TIMES` the size would take at that rate."""
    return TIMES * math.log(TIMES * size) / math.log(size)


def run(names: list[str], repeats: int) -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console()
    table = Table("Operation", "n", "ms", f"ms at {TIMES} n", "Ratio", "n log n")
    refusals = Table("Input", "ms", title="CPU time to refuse what is past a limit")
    table.title = "CPU time at the usual size, and at ten times that"
    with console.status("Measuring"):
        for name in chosen_scenes(names, [*JOBS, *REFUSALS]):
            if name in REFUSALS:
                spent = seconds_to_refuse(name)
                refusals.add_row(name, "not refused" if spent is None else f"{spent * 1e3:.1f}")
                continue
            size = (job := JOBS[name]).size
            seconds(job, size)
            pairs = [(seconds(job, size), seconds(job, TIMES * size)) for _ in range(repeats)]
            usual, large = (max(min(times), 1e-6) for times in zip(*pairs, strict=True))
            figures = f"{usual * 1e3:.2f}", f"{large * 1e3:.1f}", f"{large / usual:.1f}"
            table.add_row(name, str(size), *figures, f"{n_log_n(size):.1f}")
    console.print(*(each for each in (table, refusals) if each.rows))
