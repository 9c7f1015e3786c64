"""The quality and benchmark scenes, built exactly as they are measured."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ecsphys.bench.rigs.own import EcsphysRig
from ecsphys.bench.scenes.quality import QUALITY, Quality
from ecsphys.bench.scenes.speed import BENCHMARKS, Benchmark
from ecsphys.components.rigid_body import RigidBody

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
    "drop": ((-5, -0.5), (5, 9)),
    "bridge": ((-1, -5), (21, 3)),
    "cantilever": ((-1, -4), (11, 2)),
    "cards": ((-0.6, -0.1), (2, 2.1)),
    "welds": ((-5, -4), (5, 4)),
    "tumbler": ((-15, -15), (15, 15)),
    "net": ((-5, -75), (65, 3)),
    "sleepers": ((-100, -53), (100, 45)),
}
_SLOW_MOTION_ABOVE = 50.0

# These titles in the quality table name a measurement, or make sense only beside another row.
_CAPTIONS = {
    "heavier": "Box of 1,000 times the density on a box",
    "heavier-16": "Box of 1,000 times the density on a box, at 16 sub-steps",
    "load": "Box of 1,000 times the density on a box",
    "load-pyramid": "Box of 1,000 times the density on a pyramid",
    "drop": "Box of 1,000 times the density, dropped on a box",
    "drop-pyramid": "Box of 1,000 times the density, dropped on a pyramid",
    "links": "20 hinged links, the last 1,000 times as dense",
    "links-100": "100 hinged links, the last 1,000 times as dense",
    "bridge": "Hinged planks under 1,000 times the mass of one",
    "plank": "Spinning plank at a 0.1 m wall",
    "plate-all": 'Plain ball at a dynamic plate, with ccd="all"',
    "corner-10": "Ball passing 1 cm from a corner",
    "corner-1": "Ball passing 1 mm from a corner",
    "chain": "Box sliding over a chain",
    "bounce": "Ball with a restitution of 0.8",
    "bounce-20": "Ball with a restitution of 1",
    "cradle-touching": "Newton's cradle with no gaps, struck at 5 m/s",
}
# The other benchmarks drive their own frames.
_BENCHMARK_CAPTIONS = {
    "pyramid": "A pyramid of 5,050 boxes.",
    "tumbler": "2,025 small boxes in a turning drum.",
    "pile": "4,000 circles, boxes and pentagons falling into a bin.",
    "net": "A net of 3,600 knots and 7,080 hinges.",
    "sleepers": "10,000 boxes that fall asleep, and 100 balls that never do.",
}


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
        title = _CAPTIONS.get(name, quality.title.partition(":")[0])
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

    build.__doc__ = _BENCHMARK_CAPTIONS[name]
    return build


QUALITY_SCENES = _quality_scenes()
BENCHMARK_SCENES: dict[str, Callable[[Scene], object]] = {
    f"bench-{name}": _benchmark(name, BENCHMARKS[name]) for name in _BENCHMARK_CAPTIONS
}
