"""The time of impact slot."""

from typing import Any

from ecsphys.algorithms import outputs
from ecsphys.bridge.plugin_algorithms import SweepPair, accept_plugin_toi, read_sweeps
from ecsphys.collision.convex.types import Sweep
from ecsphys.collision.pairwise import time_of_impact
from ecsphys.geometry.vector import Vec2
from ecsphys.systems.plugin_paths.delegate import Delegate


def sweep_again(delegate: Delegate) -> int:
    """Replace the built-in sweeps' results by the plugin's, and return how many are hits."""
    delegate.attempt(_ask_all, delegate)
    return int(delegate.state.toi_pairs.used["hit"].sum())


def _ask_all(delegate: Delegate) -> None:
    state, paths = delegate.state, SweepPair()
    for index in range(state.toi_pairs.count):
        if not read_sweeps(state, index, paths):
            continue
        toi: Any = state.toi_pairs.rows[index]
        sweeps = (*_sweep(delegate, toi.a, paths.a), *_sweep(delegate, toi.b, paths.b))
        # Shapes that touch and never sink in only brush, as a box does at the seams of a floor.
        # Stopping at every first touch would snag it there.
        if not toi.hit and time_of_impact(*sweeps):
            continue
        impact = outputs.impact(delegate.algorithm.time_of_impact(*sweeps))
        toi.hit = False
        if impact:
            toi.fraction, toi.point, toi.normal = impact
            accept_plugin_toi(state, index)


def _sweep(delegate: Delegate, row: int, path: Sweep) -> tuple[Any, Any, Any]:
    """A shape about its centre of mass, which is the point that goes straight, and two poses."""
    shape, center = delegate.shape_of(row), Vec2(*path.local_center)
    shape = shape if center == (0.0, 0.0) else shape.moved(-center)
    return shape, (*path.start, path.start_angle), (*path.end, path.end_angle)
