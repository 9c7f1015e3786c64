"""What each slot costs when a plugin fills it, against the default step on a pile of 2,000."""

from collections.abc import Callable, Iterator
from functools import partial
from time import process_time
from typing import Any, NamedTuple

import numpy as np

from ecsphys.algorithms import built_in
from ecsphys.algorithms.registry import DEFAULTS, SLOTS, Registry, SlotName
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.speed import pile
from ecsphys.components.collider import Collider
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.geometry.shapes import Box, Circle
from ecsphys.hooks import discovery
from ecsphys.hooks.specs import hookimpl
from ecsphys.world.world import World

BLOCK = 10
"""Steps at a time. The two sides take turns, so that both meet the same noise."""

BUNDLED: dict[str, SlotName] = {
    "spatial-hash": "broadphase",
    "mpr": "narrowphase",
    "sequential-impulses": "solver",
    "xpbd": "solver",
}


class Cost(NamedTuple):
    name: str
    plain: float
    """Seconds for the default step."""
    ratio: float


class _Wrapper:
    """Passes some of a built-in's methods on."""

    def __init__(self, slot: SlotName, *methods: str) -> None:
        inner = built_in(slot, DEFAULTS[slot])
        for name in methods:
            setattr(self, name, partial(getattr(inner, name)))


class _Wrappers:
    @hookimpl
    def register_algorithms(self, registry: Registry) -> None:
        for slot, (_, least, fuller) in SLOTS.items():
            registry.add(slot, least, partial(_Wrapper, slot, least))
            registry.add(slot, fuller, partial(_Wrapper, slot, least, fuller))


def _piled(columns: int, **options: Any) -> World:
    rig = EcsphysRig(**options)
    pile(rig, columns, 40)
    return rig.world


def _hail(columns: int, **options: Any) -> World:
    """A pile has few fast bodies, so the time of impact gets a scene of its own."""
    world, random = World(gravity=(0, 0), **options), np.random.default_rng(1)
    for row in range(4 * columns + 1):
        world.spawn(Transform((0, 2 * row)), Collider(Box(10_000, 0.2), friction=0, restitution=1))
        if row:
            body = RigidBody(velocity=(0, random.uniform(60, 120)))
            world.spawn(Transform((0, 2 * row - 1)), body, Collider(Circle(0.1)))
    return world


def _pool(columns: int) -> World:
    world = World(plugins=["liquid"])
    liquid, width = discovery.target("liquid").Liquid(spacing=0.15), 0.3 * columns
    walls = (Box(1, 40, offset=(x, 19)) for x in (-0.5, width + 0.5))
    world.spawn(Collider(Box(width + 2, 1, offset=(width / 2, -0.5)), *walls), liquid)
    liquid.fill((0, 0), (width / 2, 9))
    for x in range(1, int(width), 2):
        world.spawn(Transform((x, 10)), RigidBody(), Collider(Box(1, 0.5)))
    return world


def _timed(world: World) -> float:
    world.step()  # The other side has had the caches.
    start = process_time()
    world.step(BLOCK - 1)
    return (process_time() - start) / (BLOCK - 1)


def _compare(name: str, plain: World, other: World, steps: int) -> Cost:
    times = np.array([(_timed(plain), _timed(other)) for _ in range(steps // BLOCK)])
    # Totals, since the dear steps are those in which the pile is still falling.
    return Cost(name, float(times[:, 0].mean()), float(times[:, 1].sum() / times[:, 0].sum()))


def _cases(columns: int) -> Iterator[tuple[str, Callable[..., World], Callable[[], World]]]:
    for name, slot in BUNDLED.items():
        yield f"{slot}: {name}", _piled, partial(_piled, columns, plugins=[name], **{slot: name})
    for slot, (default, least, fuller) in SLOTS.items():
        for method in (fuller, least):
            options = {"plugins": [_Wrappers()], slot: method}
            name = f"{slot}: {default}, wrapped through {method}"
            yield name, _piled, partial(_piled, columns, **options)
            if slot == "toi":
                yield f"{name}, {4 * columns} bullets", _hail, partial(_hail, columns, **options)
    yield f"liquid: {60 * columns:,} particles, and no pile", _piled, partial(_pool, columns)


def costs(columns: int = 50, steps: int = 400, only: str = "") -> Iterator[Cost]:
    for name, plain, other in _cases(columns):
        if only in name:
            yield _compare(name, plain(columns), other(), steps)


def run() -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("", "default, ms", "with it, ms", "ratio", title="Slots")
    for name, plain, ratio in costs():
        table.add_row(name, f"{1000 * plain:.2f}", f"{1000 * plain * ratio:.2f}", f"{ratio:.2f}")
    Console().print(table)
