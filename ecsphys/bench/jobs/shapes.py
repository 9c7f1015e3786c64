"""Jobs on outlines of n points, images of n pixels and maps of n cells."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

import ecsphys as ep
from ecsphys.bench.jobs.base import Job

POSE = (0, 0, 0)
BALL = ep.Circle(1)


def _ring(count: int, teeth: float = 0.0) -> list[tuple[float, float]]:
    turns = np.linspace(0, math.tau, count, endpoint=False)
    radii = count / 10 + teeth * (np.arange(count) % 2)
    return list(zip(radii * np.cos(turns), radii * np.sin(turns), strict=True))


def _cog(count: int) -> list[tuple[float, float]]:
    return _ring(count, 1.0)


def _sieve(count: int) -> tuple[Any, Any]:
    side = math.isqrt(count)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    holes = [square + np.array(at) * 2 + 1 for at in np.ndindex(side, side)]
    return square * (2 * side + 1), holes


def _noise(count: int) -> Any:
    side = math.isqrt(count)
    return np.random.default_rng(1).random((side, side)) < 0.3


def _blots(count: int) -> Image.Image:
    pixels = np.kron(_noise(count // 16), np.full((4, 4), 255)).astype(np.uint8)
    return Image.fromarray(np.dstack([pixels] * 4))


def _tile_map(count: int) -> ep.TileMap:
    cells = _noise(count).astype(int)
    cells[0] = cells[:, -1] = 0
    return ep.TileMap(cells, {0: ep.Tile(), 1: ep.Tile(solid=True)})


def _spawned_map(count: int) -> tuple[ep.TileMap, ep.Vec2, ep.Vec2]:
    ep.World().spawn(ep.Transform(), tiles := _tile_map(count))
    last = math.isqrt(count) - 1
    return tiles, tiles.center((0, 0)), tiles.center((last, last))


def _on(size: int, make: Callable[[int], Any], work: Callable[[Any], object]) -> Job:
    return Job(size, lambda count: partial(work, make(count)))


def _chain(count: int) -> ep.Chain:
    return ep.Chain(_cog(count))


def _polygon(count: int) -> ep.Polygon:
    return ep.Polygon(_ring(count))


JOBS = {
    "Polygon": _on(24, _ring, lambda points: ep.Collider(ep.Polygon(points))),
    "Chain": _on(300, _cog, lambda points: ep.World().spawn(ep.Collider(ep.Chain(points)))),
    "moved, bounds and outline": _on(300, _chain, lambda c: (c.moved(), c.bounds(), c.outline())),
    "distance": _on(300, _chain, lambda chain: ep.distance(chain, POSE, BALL, POSE)),
    "time_of_impact": _on(
        300, _chain, lambda chain: ep.time_of_impact(chain, POSE, POSE, BALL, POSE, (9e3, 0, 0))
    ),
    "penetration": _on(24, _polygon, lambda p: ep.penetration(p, POSE, p, (1, 0, 1))),
    "manifold": _on(24, _polygon, lambda p: ep.manifold(p, POSE, p, (1, 0, 1))),
    "convex_hull": _on(1000, lambda n: np.random.default_rng(1).random((n, 2)), ep.convex_hull),
    "decompose": _on(100, _cog, ep.decompose),
    "decompose, a round outline": _on(300, _ring, ep.decompose),
    "decompose, with n holes": _on(10, _sieve, lambda rings: ep.decompose(*rings)),
    "simplify": _on(300, _cog, lambda points: ep.simplify(points, 0.5)),
    "simplify, by area": _on(300, _cog, lambda points: ep.simplify(points, 2, "visvalingam")),
    "trace_image": _on(64 * 64, _blots, ep.trace_image),
    "TileMap": _on(2500, _tile_map, lambda tiles: ep.World().spawn(ep.Transform(), tiles)),
    "TileMap.path": _on(2500, _spawned_map, lambda made: made[0].path(*made[1:])),
    "TileMap.flow_field": _on(2500, _spawned_map, lambda made: made[0].flow_field(made[1])),
}
