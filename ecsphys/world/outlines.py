"""The outlines of colliders, read from the records that the kernels collide."""

from __future__ import annotations

import math
from functools import lru_cache
from struct import iter_unpack, unpack_from
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecsphys.geometry.core import Arc, Core
from ecsphys.geometry.packed import ARC
from ecsphys.storage.bodies import NONE
from ecsphys.storage.shapes import CELL

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.world.world import World

Floats = NDArray[np.float64]

_HEADER_CELLS = 2
_TOLERANCE = 1 / 100  # of a curve's radius


class Outlines(NamedTuple):
    """A row for each straight piece."""

    starts: Floats
    ends: Floats
    kinds: NDArray[np.int32]
    """Its body's: static, kinematic or dynamic."""
    sensors: NDArray[np.bool_]


def outlines(world: World, of: Entity | tuple[float, float, float, float]) -> Outlines:
    """Those of an entity, or near a box, at `world.alpha` of the way through the step."""
    engine = world._engine  # noqa: SLF001
    state = engine.state
    fixtures = state.fixtures.used
    fat = state.fat_boxes.array.view(np.float64).reshape(-1, 4)[: len(fixtures)]
    chosen = (fixtures["body"] != NONE) & (fixtures["tree"] != NONE)
    if isinstance(of, tuple):
        chosen &= (fat[:, :2] <= of[2:]).all(axis=1) & (fat[:, 2:] >= of[:2]).all(axis=1)
    else:
        chosen &= fixtures["body"] == engine.database.body_row(of)
    fixtures = fixtures[chosen]
    records = {cell: record for record, cell in engine.store.shapes.cells.items()}
    rings = [_pieces(records[cell]) for cell in fixtures["geometry"].tolist()]
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])

    bodies, rest = state.bodies.used[fixtures["body"]], 1 - world.alpha
    angles = bodies["angle"] + (bodies["previous_angle"] - bodies["angle"]) * rest
    centers = bodies["center"] + (bodies["previous_center"] - bodies["center"]) * rest
    local = np.concatenate([np.zeros((0, 2), complex), *rings])
    local -= _complex(bodies["local_center"])[owners, None]
    placed = local * np.exp(1j * angles)[owners, None] + _complex(centers)[owners, None]
    starts, ends = (np.stack([each.real, each.imag], axis=1) for each in placed.T)
    sensors = fixtures["material"]["sensor"]
    return Outlines(starts, ends, bodies["options"]["kind"][owners], sensors[owners])


def _complex(points: Floats) -> NDArray[np.complex128]:
    return points[:, 0] + 1j * points[:, 1]


@lru_cache(maxsize=4096)
def _pieces(record: bytes) -> NDArray[np.complex128]:
    """The two ends of each piece of a `Geometry`, about its body's origin."""
    kind, count, radius = unpack_from("=2id", record)
    cells = list(iter_unpack("=4d", record[_HEADER_CELLS * CELL :]))
    arc = None
    if kind == ARC:
        first, second = cells[count:]
        arc = Arc(first[:2], first[2:], second[:2], math.acos(second[2]))
    core = Core(tuple(cell[:2] for cell in cells[:count]), radius, arc)
    ring = _complex(np.array(core.outline(_TOLERANCE * (arc.reach if arc else radius))))
    pieces = np.stack([ring, np.roll(ring, -1)], axis=1)
    return pieces[:1] if len(ring) == 2 else pieces
