"""Measures queries against pyb2d3, and the other algorithms against the default ones."""

import importlib.util
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.bench.rigs.base import Rig
from ecsphys.bench.rigs.box2d import Box2dRig
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.speed import BENCHMARKS, pile
from ecsphys.geometry.shapes import Circle

RAYS = 10_000
SETTLING_STEPS = 300
ALGORITHMS: dict[str, dict[str, str]] = {
    "default": {},
    'broadphase="sap"': {"broadphase": "sap"},
    'broadphase="brute"': {"broadphase": "brute"},
    'narrowphase="gjk"': {"narrowphase": "gjk"},
}


def run() -> None:
    """Print the three measurements."""
    from rich.console import Console
    from rich.table import Table

    console = Console()
    rig = _settled(EcsphysRig())
    starts, ends = rays_into_pile(RAYS)
    ways: list[Callable[[], object]] = [
        partial(rig.world.raycast_batch, starts, ends),
        _one_by_one(rig.world.raycast, starts, ends),
    ]
    if importlib.util.find_spec("pyb2d3"):
        ways.append(peer_rays(_settled(Box2dRig()), starts, ends))
    # The ways take turns, so that they share whatever else the machine is doing.
    rounds = [[_best(way, 3) for way in ways] for _ in range(4)]
    batch, single, *peers = map(min, zip(*rounds, strict=True))
    rays = Table("Way", "ms", "Against pyb2d3", title=f"{RAYS:,} rays into the pile")
    if peers:
        (peer,) = peers
        rays.add_row("raycast_batch", f"{batch:.2f}", f"{peer / batch:.1f}x")
        rays.add_row("raycast, one by one", f"{single:.2f}", f"{peer / single:.1f}x")
        rays.add_row("pyb2d3, one by one", f"{peer:.2f}")
    else:
        rays.add_row("raycast_batch", f"{batch:.2f}", "pyb2d3 is not installed")
        rays.add_row("raycast, one by one", f"{single:.2f}")
    console.print(rays)

    calls = Table("Query", "µs a call", title="In the pile")
    for name, cost in query_costs(rig).items():
        calls.add_row(name, f"{cost:.1f}")
    console.print(calls)

    steps = Table("Algorithm", "ms a step", "Ratio", title="A pile of 500 bodies")
    costs = algorithm_costs()
    for name, cost in costs.items():
        steps.add_row(name, f"{cost:.3f}", f"{cost / costs['default']:.2f}")
    console.print(steps)


def rays_into_pile(count: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """From anywhere above the bin to anywhere on its floor."""
    across = np.random.default_rng(0).uniform(-49, 49, (2, count))
    heights = np.ones(count)
    return np.column_stack([across[0], 45 * heights]), np.column_stack([across[1], -heights])


def peer_rays(rig: Box2dRig, starts: NDArray[Any], ends: NDArray[Any]) -> Callable[[], list[Any]]:
    return _one_by_one(rig.world.cast_ray_closest, starts, ends - starts)


def query_costs(rig: EcsphysRig, calls: int = 2000) -> dict[str, float]:
    """Microseconds for each kind of query, a metre or two across, in the thick of the pile."""
    world, ball = rig.world, Circle(0.4)
    asks: dict[str, Callable[[float], object]] = {
        "raycast": lambda x: world.raycast((x, 45), (x, 0)),
        "raycast_all": lambda x: world.raycast_all((x, 5), (x, 3)),
        "shape_cast": lambda x: world.shape_cast(ball, (x, 45), (x, 0)),
        "overlap_point": lambda x: world.overlap_point((x, 5)),
        "overlap_box": lambda x: world.overlap_box((x, 5), (x + 1, 6)),
        "overlap_shape": lambda x: world.overlap_shape(ball, (x, 5, 0)),
        "nearest": lambda x: world.nearest((x, 25)),
    }
    places = np.linspace(-45, 45, calls).tolist()

    def ask_everywhere(ask: Callable[[float], object]) -> None:
        for x in places:
            ask(x)

    return {name: _best(partial(ask_everywhere, ask)) * 1000 / calls for name, ask in asks.items()}


def algorithm_costs(steps: int = BENCHMARKS["pile"].timed) -> dict[str, float]:
    """Milliseconds a step of the falling pile. The runs take turns, so that noise is shared."""
    costs: dict[str, list[float]] = {name: [] for name in ALGORITHMS}
    for _ in range(3):
        for name, choice in ALGORITHMS.items():
            keywords: dict[str, Any] = choice
            rig = EcsphysRig(**keywords)
            pile(rig, 25, 20)
            rig.step(BENCHMARKS["pile"].warm_up)
            costs[name].append(_best(partial(rig.step, steps), 1) / steps)
    return {name: min(runs) for name, runs in costs.items()}


def _settled(rig: Rig) -> Any:
    pile(rig)
    rig.step(SETTLING_STEPS)
    return rig


def _one_by_one(
    cast: Callable[..., Any], first: NDArray[Any], second: NDArray[Any]
) -> Callable[[], list[Any]]:
    rays = [(tuple(a), tuple(b)) for a, b in zip(first.tolist(), second.tolist(), strict=True)]
    return lambda: [cast(a, b) for a, b in rays]


def _best(work: Callable[[], object], runs: int = 5) -> float:
    """The least milliseconds of CPU."""
    costs = []
    for _ in range(runs):
        start = time.process_time()
        work()
        costs.append(time.process_time() - start)
    return min(costs) * 1000
