"""What plugins' compiled functions add to a step: fields, rules and joints."""

from collections.abc import Callable
from statistics import median
from time import process_time
from typing import NamedTuple

from ecsphys.bench.rigs.base import DEFAULTS, Point
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.speed import net, pile, sleepers
from ecsphys.compiled import (
    BodyView,
    Constraint,
    ContactEdit,
    ContactView,
    JointEnd,
    JointRow,
    contact_rule,
    recycling_rule,
    sleep_rule,
)
from ecsphys.components.collider import Collider
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.geometry.shapes import Box
from ecsphys.geometry.vector import Vec2
from ecsphys.world.world import World
from ecsphys_plugins.buoyancy import Water
from ecsphys_plugins.fields import Attractor, Wind

BLOCK = 10
"""Steps at a time. The two sides take turns, so that both meet the same noise."""


class Figure(NamedTuple):
    name: str
    plain: float
    """Seconds a step."""
    ratio: float


class Hinge(Constraint, locked=2, driven=True):
    def rows(self, a: JointEnd, b: JointEnd) -> tuple[JointRow, ...]:
        gap = b.anchor - a.anchor
        return (
            JointRow(gap.x, Vec2(-1, 0), a.arm.y, Vec2(1, 0), -b.arm.y),
            JointRow(gap.y, Vec2(0, -1), -a.arm.x, Vec2(0, 1), b.arm.x),
            JointRow(b.angle - a.angle - self.reference_angle, angular_a=-1, angular_b=1),
        )


class _PluginRig(EcsphysRig):
    def hinge(self, a: Entity, b: Entity, anchor: Point) -> None:
        self.world.spawn(Hinge(a, b, anchor))


@contact_rule
def _slippery_slopes(contact: ContactEdit) -> None:
    contact.friction *= 0.99 + 0.009 * abs(contact.normal.y)


@sleep_rule
def _restless_aloft(body: BodyView, still: bool) -> bool:
    return still and body.position.y < 10.0


@recycling_rule
def _finer_on_slopes(contact: ContactView, distance: float) -> float:
    return distance * (0.9 + 0.1 * abs(contact.normal.y))


def _field(plugin: str, parts: Callable[[], tuple[object, ...]]) -> Callable[[World], object]:
    def add(world: World) -> None:
        world.plugins.add(plugin)
        world.spawn(*parts())

    return add


# Each is mild, so that a pile stays a pile.
FIELDS = {
    "water": _field("buoyancy", lambda: (Collider(Box(400, 900), sensor=True), Water(0.2, 0.0))),
    "wind": _field("fields", lambda: (Wind((2, 0), drag=0.001),)),
    "an attractor": _field("fields", lambda: (Transform((0, -200)), Attractor(1000))),
}
RULES: dict[str, Callable[[World], object]] = {
    "a contact rule": _slippery_slopes.add,
    "a sleep rule": _restless_aloft.add,
    "a recycling rule": _finer_on_slopes.add,
}


def _timed(world: World) -> float:
    world.step()  # The other side has had the caches.
    start = process_time()
    world.step(BLOCK - 1)
    return (process_time() - start) / (BLOCK - 1)


def _compared(name: str, plain: World, other: World, warm_up: int, turns: int) -> Figure:
    plain.step(warm_up)
    other.step(warm_up)
    times = [(_timed(plain), _timed(other)) for _ in range(turns)]
    return Figure(name, median(a for a, _ in times), median(b / a for a, b in times))


def on_a_pile(columns: int = 100, rows: int = 20, turns: int = 40) -> list[Figure]:
    figures = []
    for name, add in (FIELDS | RULES).items():
        plain, other = EcsphysRig(), EcsphysRig()
        for rig in (plain, other):
            pile(rig, columns, rows)
        add(other.world)
        name = f"pile of {columns * rows:,}: {name}"
        figures.append(_compared(name, plain.world, other.world, 10, turns))
    return figures


def over_sleepers(asleep: int = 2000, turns: int = 40) -> list[Figure]:
    """Both sides have the field and 100 bouncing balls. Only one has the sleepers."""
    figures = []
    for name, add in FIELDS.items():
        rigs = [EcsphysRig(DEFAULTS._replace(sleep=True)) for _ in range(2)]
        for rig, count in zip(rigs, (0, asleep), strict=True):
            sleepers(rig, count)
            add(rig.world)
        name = f"100 awake in {name}: {asleep:,} sleepers too"
        figures.append(_compared(name, rigs[0].world, rigs[1].world, 120, turns))
        if len({rig.world.stats.awake_bodies for rig in rigs}) > 1:
            raise RuntimeError(f"In {name}, the sleepers did not sleep.")
    return figures


def hinges(size: int = 60, turns: int = 20) -> Figure:
    rigs = EcsphysRig(), _PluginRig()
    for rig in rigs:
        net(rig, size)
    name = f"net: a plugin's {rigs[1].world.stats.joints:,} hinges"
    return _compared(name, rigs[0].world, rigs[1].world, 10, turns)


def run() -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("", "plain, ms", "with it, ms", "ratio", title="Compiled functions")
    for name, plain, ratio in (*on_a_pile(), *over_sleepers(), hinges()):
        table.add_row(name, f"{1000 * plain:.3f}", f"{1000 * plain * ratio:.3f}", f"{ratio:.2f}")
    Console().print(table)
