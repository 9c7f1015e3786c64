"""What listeners and a plugin's broadphase add to a step."""

from collections.abc import Callable
from statistics import median
from time import process_time
from typing import Any, NamedTuple

from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.speed import BENCHMARKS, pile, pyramid
from ecsphys.hooks.batches import ContactBatch
from ecsphys.hooks.specs import hookimpl
from ecsphys.world.world import World

BLOCK = 10
"""Steps at a time. The two sides take turns, so that both meet the same noise."""


class Figure(NamedTuple):
    name: str
    plain: float
    """Seconds a step."""
    ratio: float


class _Slippery:
    """Reads one column of every contact, and overrides it in every contact."""

    @hookimpl
    def pre_solve_batch(self, contacts: ContactBatch) -> None:
        contacts.friction *= 0.999


def _timed(world: World) -> float:
    world.step()  # The other side has had the caches.
    start = process_time()
    world.step(BLOCK - 1)
    return (process_time() - start) / (BLOCK - 1)


def _toggled(
    world: World, listen: Callable[[], Callable[[], Any]], turns: int
) -> tuple[float, float]:
    """One world with and without a listener. `listen` returns what takes it away again."""
    times = []
    for _ in range(turns):
        plain, stop = _timed(world), listen()
        times.append((plain, _timed(world) / plain))
        stop()
    return median(plain for plain, _ in times), median(ratio for _, ratio in times)


def listeners(base: int = 100, turns: int = 60) -> list[Figure]:
    rig = EcsphysRig()
    world, bottom = rig.world, pyramid(rig, base)[:10]
    world.step(60)
    for box in bottom:
        box.add("watched")
    ground, batch, count = world.entities[0], _Slippery(), world.stats.pairs

    def filtered() -> Callable[[], Any]:
        return world.on_pre_solve("watched", ground)(lambda box, ground, contact: None).cancel

    def batched() -> Callable[[], Any]:
        world.plugins.add(batch)
        return lambda: world.plugins.remove(batch)

    return [
        Figure(f"pyramid: on_pre_solve, 10 of {count:,}", *_toggled(world, filtered, turns)),
        Figure("pyramid: pre_solve_batch, all friction", *_toggled(world, batched, turns)),
    ]


def spatial_hash(columns: int = 100, steps: int = BENCHMARKS["pile"].timed) -> Figure:
    """Both worlds go through the very same states, since a broadphase cannot change them."""
    rigs = EcsphysRig(), EcsphysRig(plugins=["spatial-hash"], broadphase="spatial-hash")
    for rig in rigs:
        pile(rig, columns)
        rig.step(BENCHMARKS["pile"].warm_up)
    times = [[_timed(rig.world) for rig in rigs] for _ in range(steps // BLOCK)]
    tree, hashed = (sum(side) / len(times) for side in zip(*times, strict=True))
    return Figure("pile: spatial hash against the tree", tree, hashed / tree)


def run() -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("", "plain, ms", "with it, ms", "ratio", title="Plugins")
    for name, plain, ratio in (*listeners(), spatial_hash()):
        times = (f"{1000 * plain:.3f}", f"{1000 * plain * ratio:.3f}")
        table.add_row(name, *times, f"{ratio:.3f}")
    Console().print(table)
