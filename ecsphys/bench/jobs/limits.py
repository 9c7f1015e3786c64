"""Inputs that are past a limit, each of which should be refused before its work is done."""

from collections.abc import Callable
from functools import partial

import numpy as np

import ecsphys as ep
from ecsphys.bench.jobs.base import Work

BALL = ep.Circle(0.5)


def _crowd(broadphase: str) -> Work:
    world = ep.World(broadphase=broadphase)
    world.spawn_many(np.zeros((50_000, 2)), ep.RigidBody(), ep.Collider(BALL))
    return world.step


def _ring(count: int) -> list[list[float]]:
    turns = np.arange(count) * 2 * np.pi / count
    points: list[list[float]] = (np.column_stack([np.cos(turns), np.sin(turns)]) * count).tolist()
    return points


def _spawning(count: int, *components: object) -> Work:
    return partial(ep.World().spawn_many, np.zeros((count, 2)), *components)


REFUSALS: dict[str, Callable[[], Work]] = {
    **{
        f"50,000 bodies at one point, by {name}": partial(_crowd, name)
        for name in ("tree", "sap", "brute")
    },
    "1,000,001 bodies": lambda: _spawning(1_000_001, ep.RigidBody()),
    "2,100,000 fixtures": lambda: _spawning(700_000, ep.Collider(BALL, BALL, BALL)),
    "A chain of 2,000,002 points": lambda: partial(ep.Chain, _ring(2_000_002)),
    "A polygon of 65,536 corners": lambda: partial(ep.Polygon, _ring(65_536)),
    "A polygon of 1,000,000 corners": lambda: partial(ep.Polygon, _ring(1_000_000)),
    "A regular polygon of 10,000,000 sides": lambda: partial(ep.RegularPolygon, 10_000_000, 1),
    "A rope of 1,000,001 links": lambda: partial(
        ep.spawn_rope, ep.World(), (0, 0), (1, 0), links=1_000_001
    ),
    "A tile map of 5,000 by 5,000": lambda: partial(
        ep.TileMap, np.zeros((5000, 5000), int), {0: ep.Tile()}
    ),
    "A tone of an hour": lambda: partial(ep.Sound.tone, 440, 3600),
}
