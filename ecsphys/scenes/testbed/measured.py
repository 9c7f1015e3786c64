"""The quality and benchmark scenes, built exactly as they are measured."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ecsphys.components.rigid_body import RigidBody
from ecsphys.scenes.benchmarks import BENCHMARKS, Benchmark
from ecsphys.scenes.quality import QUALITY, Quality
from ecsphys.scenes.rigs import EcsphysRig

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene

# Scenes are framed about their bodies as they start, except these, by the name's first word.
_LANES = (-8, -5), (8, 5)
_VIEWS = {
    "wall": _LANES,
    "sensor": _LANES,
    "corner": _LANES,
    "plate": ((-12, -8), (12, 8)),
    "plank": ((-8, 6), (4, 14)),
    "closed": ((-6, -6), (6, 6)),
    "seams": ((0, -2), (54, 30)),
    "chain": ((0, -2), (54, 30)),
    "bounce": ((-4, -1), (4, 7)),
    "slide": ((-2, -9), (16, 2)),
    "roll": ((-3, -18), (44, 4)),
    "cradle": ((-3, -3), (10, 3)),
    "momentum": ((-12, -9), (18, 12)),
    "pendulum": ((-1.5, -1.4), (1.5, 0.4)),
    "spring": ((-0.5, -1), (3.5, 1)),
    "links": ((-21, -22), (21, 2)),
    "tumbler": ((-15, -15), (15, 15)),
    "net": ((-5, -75), (65, 3)),
    "sleepers": ((-100, -53), (100, 45)),
}
_SLOW_MOTION_ABOVE = 50.0


def _frame(scene: Scene, name: str) -> None:
    world = scene.world
    bodies = world.group(entity for entity, _ in world.query(RigidBody))
    around = bodies.positions.min(axis=0) - 2, bodies.positions.max(axis=0) + 2
    scene.camera.fit(*_VIEWS.get(name.partition("-")[0], around))
    if np.hypot(*bodies.velocities.T).max() > _SLOW_MOTION_ABOVE:
        scene.game.time_scale = 0.03125


def _quality(name: str, quality: Quality, title: str) -> Callable[[Scene], None]:
    def build(scene: Scene) -> None:
        middle = len(quality.trials) // 2
        quality.build(EcsphysRig(quality.options, scene.world), *quality.trials[middle:][:1])
        _frame(scene, name)

    build.__doc__ = f"{title}."
    return build


def _quality_scenes() -> dict[str, Callable[[Scene], object]]:
    scenes: dict[str, Callable[[Scene], object]] = {}
    subject = ""
    for name, quality in QUALITY.items():
        # In the table a title ends with its figures, and may lean on the row above.
        title = quality.title.partition(":")[0]
        if title.startswith(("The same", "At ")):
            title = f"{subject}; {title[0].lower()}{title[1:]}"
        else:
            subject = title
        scenes[f"quality-{name}"] = _quality(name, quality, title)
    return scenes


def _benchmark(name: str, benchmark: Benchmark) -> Callable[[Scene], None]:
    def build(scene: Scene) -> None:
        benchmark.build(EcsphysRig(benchmark.options, scene.world))
        _frame(scene, name)
        scene.game.debug = {"times"}

    build.__doc__ = f"The benchmark's {name} scene."
    return build


QUALITY_SCENES = _quality_scenes()
# The other benchmarks drive their own frames.
BENCHMARK_SCENES: dict[str, Callable[[Scene], object]] = {
    f"bench-{name}": _benchmark(name, BENCHMARKS[name])
    for name in ("pyramid", "tumbler", "pile", "net", "sleepers")
}
