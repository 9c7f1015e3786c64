"""The time of impact slot."""

from typing import Any

from ecsphys.algorithms import outputs
from ecsphys.bridge.plugin_algorithms import Paths, settle_strike, trace_strike
from ecsphys.collision.convex.types import Sweep
from ecsphys.collision.pairwise import time_of_impact
from ecsphys.geometry.vector import Vec2
from ecsphys.systems.plugin_paths.delegate import Delegate


def sweep_again(delegate: Delegate) -> int:
    """Replace the built-in sweeps' results by the plugin's, and return how many are hits."""
    delegate.attempt(_ask_all, delegate)
    return int(delegate.state.strikes.used["hit"].sum())


def _ask_all(delegate: Delegate) -> None:
    state, paths = delegate.state, Paths()
    for index in range(state.strikes.count):
        if not trace_strike(state, index, paths):
            continue
        strike: Any = state.strikes.rows[index]
        sweeps = (*_sweep(delegate, strike.a, paths.a), *_sweep(delegate, strike.b, paths.b))
        # Shapes that touch and never sink in only brush, as a box does at the seams of a floor.
        # Stopping at every first touch would snag it there.
        if not strike.hit and time_of_impact(*sweeps):
            continue
        impact = outputs.impact(delegate.algorithm.time_of_impact(*sweeps))
        strike.hit = False
        if impact:
            strike.fraction, strike.point, strike.normal = impact
            settle_strike(state, index)


def _sweep(delegate: Delegate, row: int, path: Sweep) -> tuple[Any, Any, Any]:
    """A shape about its centre of mass, which is the point that goes straight, and two poses."""
    shape, center = delegate.shape_of(row), Vec2(*path.local_center)
    shape = shape if center == (0.0, 0.0) else shape.moved(-center)
    return shape, (*path.start, path.start_angle), (*path.end, path.end_angle)
