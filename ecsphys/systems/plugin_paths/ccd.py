"""The time of impact slot."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.algorithms import outputs
from ecsphys.algorithms.protocols import ShapeSweeps
from ecsphys.bridge.plugin_algorithms import (
    SweepPair,
    SweptPair,
    accept_plugin_toi,
    accept_plugin_tois,
    copy_swept_vertices,
    count_tois,
    list_sweeps,
    read_sweeps,
)
from ecsphys.collision.convex.types import Sweep
from ecsphys.collision.pairwise import IMPACT_TOLERANCE
from ecsphys.geometry.vector import Vec2
from ecsphys.jit import Table, Vec
from ecsphys.jit.rows import dtype_of
from ecsphys.systems.plugin_paths.delegate import Delegate


def sweep_again(delegate: Delegate) -> int:
    """Replace the built-in sweeps' results by the plugin's, and return how many are hits."""
    delegate.attempt(_ask_all, delegate)
    return count_tois(delegate.state)


def _ask_all(delegate: Delegate) -> None:
    state, paths = delegate.state, SweepPair()
    pairs: Table[Any] = Table.wrap(SweptPair, np.empty(state.toi_pairs.count, dtype_of(SweptPair)))
    vertices = np.empty((list_sweeps(state, IMPACT_TOLERANCE, pairs), 2))
    batched = ~pairs.used["curved"] & delegate.fuller
    if batched.any():
        copy_swept_vertices(state, pairs, Table.wrap(Vec, vertices))
        _ask_together(delegate, pairs.used[batched], vertices)
    for index in pairs.used["index"][~batched].tolist():
        # It is read again, since the plugin may have edited the world.
        if read_sweeps(state, index, paths):
            toi: Any = state.toi_pairs.rows[index]
            sweeps = (*_sweep(delegate, toi.a, paths.a), *_sweep(delegate, toi.b, paths.b))
            impact = outputs.impact(delegate.algorithm.time_of_impact(*sweeps))
            toi.hit = False
            if impact:
                toi.fraction, toi.point, toi.normal = impact
                accept_plugin_toi(state, index)


def _ask_together(delegate: Delegate, pairs: NDArray[Any], vertices: NDArray[Any]) -> None:
    sides, paths = pairs["sides"], pairs["sides"]["path"]
    sweeps = ShapeSweeps(
        vertices,
        sides["start"].copy(),
        sides["count"].copy(),
        sides["radius"].copy(),
        np.dstack([paths["start"], paths["start_angle"]]),
        np.dstack([paths["end"], paths["end_angle"]]),
    )
    fractions, points, normals = outputs.impacts(
        delegate.algorithm.time_of_impact_batch(sweeps), len(pairs)
    )
    tois, rows = delegate.state.toi_pairs.used, pairs["index"].copy()
    tois["fraction"][rows] = np.minimum(fractions, 1.0)
    tois["point"][rows], tois["normal"][rows] = points, normals
    accept_plugin_tois(delegate.state, Table.wrap(int, rows))


def _sweep(delegate: Delegate, row: int, path: Sweep) -> tuple[Any, Any, Any]:
    """A shape about its centre of mass, which is the point that goes straight, and two poses."""
    shape, center = delegate.shape_of(row), Vec2(*path.local_center)
    shape = shape if center == (0.0, 0.0) else shape.moved(-center)
    return shape, (*path.start, path.start_angle), (*path.end, path.end_angle)
