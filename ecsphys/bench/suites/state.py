"""What snapshots cost, and whether memory stays flat under spawning and despawning."""

import random
from collections import deque
from collections.abc import Callable
from statistics import median
from time import perf_counter, process_time

from ecsphys import wait
from ecsphys.app.catalog import create_game
from ecsphys.app.game import Game
from ecsphys.app.scene import Scene
from ecsphys.app.session import Session
from ecsphys.bench.memory import resident
from ecsphys.bench.rigs.base import DEFAULTS
from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.speed import pile
from ecsphys.components.collider import Collider
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.gameplay.marked.functions import script
from ecsphys.geometry.shapes import Box, Circle
from ecsphys.world.world import World

STEPS = 100_000


def _seconds(action: Callable[[], object]) -> float:
    start = perf_counter()
    action()
    return perf_counter() - start


def time_rollback(spawning: bool, rounds: int = 200) -> tuple[float, float]:
    """Median seconds for a snapshot plus a restore of 1,000 awake bodies, and for three steps."""
    rig = EcsphysRig(DEFAULTS)
    world = rig.world
    world.settings.sleep = False
    pile(rig, 40, 25)
    world.step(120)
    rollbacks, steps = [], []
    for _ in range(rounds):
        start = perf_counter()
        snapshot = world.snapshot()
        taking = perf_counter() - start
        steps.append(_seconds(lambda: world.step(3)))
        if spawning:
            world.entities[-1].despawn()
            world.spawn(Transform((0, 30)), RigidBody(), Collider(Circle(0.1)))
        start = perf_counter()
        world.restore(snapshot)
        rollbacks.append(taking + perf_counter() - start)
    return median(rollbacks), median(steps)


@script
async def _patrol(entity: Entity, pause: float) -> None:
    while True:
        for direction in (1, -1):
            await _nudge(entity, direction, pause)


@script
async def _nudge(entity: Entity, direction: int, pause: float) -> None:
    for _ in range(3):
        entity[RigidBody].apply_impulse((0.01 * direction, 0))
        await wait.seconds(pause)


def time_scene_rollback(busy: bool, scripts: int = 100, rounds: int = 200) -> tuple[float, float]:
    """Likewise for a scene and three ticks. Each script is in a loop, and awaits another in one.

    They wait from 0.1 to 1.1 s at a time, or if they are `busy`, one tick.
    """

    def level(scene: Scene) -> None:
        rig = EcsphysRig(DEFAULTS, scene.world)
        scene.world.settings.sleep = False
        pile(rig, 40, 25)
        for index, entity in enumerate(scene.world.entities[-scripts:]):
            scene.start(_patrol(entity, 0 if busy else 0.1 + index / scripts), owner=entity)

    rollbacks, ticks = [], []
    with Session(Game(level), isolated=True) as session:
        scene = session.game.scene
        for _ in range(120):
            scene.tick()
        for _ in range(rounds):
            scene.tick()
            start = perf_counter()
            snapshot = scene.snapshot()
            taking = perf_counter() - start
            ticks.append(sum(_seconds(scene.tick) for _ in range(3)))
            start = perf_counter()
            scene.restore(snapshot)
            rollbacks.append(taking + perf_counter() - start)
    return median(rollbacks), median(ticks)


def time_replay(name: str = "platformer", seconds: float = 60) -> tuple[float, float]:
    """Processor seconds to start a game and replay its autoplay, and those of game time."""
    with Session(create_game(name), isolated=True, record=True) as session:
        session.start_autoplay()
        while session.game.time < seconds and not session.over:
            session.tick()
        recording = session.recording
    start = process_time()
    with Session(create_game(name), replay=recording) as session:
        while not session.over:
            session.tick()
        return process_time() - start, session.game.time


def churn_memory(steps: int = STEPS) -> list[int]:
    """The resident bytes after each tenth of a run that spawns and despawns a body in every step.

    Each body has its own shape, material and listener, and snapshots are taken, so all could leak.
    """
    dice, sizes = random.Random(1), []
    alive: deque[Entity] = deque()
    world = World()
    world.spawn(Transform((0, -1)), Collider(Box(200, 2)))
    world.on_end()(lambda first, second, contact: None)
    for step in range(1, steps + 1):
        # The options' caches have a limit, which the first tenth reaches.
        collider = Collider(Circle(dice.uniform(0.2, 0.5)), friction=dice.random())
        alive.append(world.spawn(Transform((dice.uniform(-5, 5), 1)), RigidBody(), collider))
        world.on_begin(alive[-1])(lambda first, second, contact: None)
        if len(alive) > 50:
            alive.popleft().despawn()
        world.step()
        if step % 100 == 0:
            world.restore(world.snapshot())
        if step % (steps // 10) == 0:
            sizes.append(resident())
    return sizes


def run() -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console()
    table = Table("Measure", "Result", "Against", "Ratio", title="Snapshots and memory")
    with console.status("Measuring"):
        # First, before the heap has spare room in which a leak could hide.
        first, *_, last = churn_memory()
        for spawning, label in ((False, "1,000 bodies"), (True, "with a spawn and a despawn")):
            rollback, steps = time_rollback(spawning)
            table.add_row(
                f"Snapshot plus restore, {label}",
                f"{rollback * 1e3:.2f} ms",
                f"three steps: {steps * 1e3:.2f} ms",
                f"{rollback / steps:.2f}",
            )
        for busy, label in ((False, "100 scripts"), (True, "100 scripts that run every tick")):
            rollback, ticks = time_scene_rollback(busy)
            table.add_row(
                f"A scene of 1,000 bodies and {label}",
                f"{rollback * 1e3:.2f} ms",
                f"three ticks: {ticks * 1e3:.2f} ms",
                f"{rollback / ticks:.2f}",
            )
        replay, length = time_replay()
    table.add_row(
        "Replaying the platformer", f"{replay:.2f} s", f"{length:.1f} s", f"{replay / length:.3f}"
    )
    table.add_row(
        f"Memory after {STEPS:,} steps of spawning and despawning",
        f"{last / 1024:,.0f} KiB",
        f"after {STEPS // 10:,}: {first / 1024:,.0f} KiB",
        f"{last / first:.2f}",
    )
    console.print(table)
