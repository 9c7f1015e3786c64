"""The world's shapes as arrays."""

from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecsphys.algorithms.protocols import Floats, Integers
from ecsphys.bridge.shape_arrays import PlacedPart, list_parts, read_parts
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.vector import VecLike, vector
from ecsphys.hooks.fixture_places import fixture_places
from ecsphys.jit import Table, Vec
from ecsphys.jit.rows import dtype_of
from ecsphys.world.core import WorldCore

Flags = NDArray[np.bool_]


class ShapeArrays(NamedTuple):
    """What `world.shape_arrays` gives: a row for each convex part, and for each link of a chain.

    A part is a core of vertices, grown by a radius. A circle has one vertex, a capsule or segment
    two, and a polygon's go anticlockwise. The arc of an ellipse or a slice becomes 32 chords.
    """

    vertices: Floats
    """(v, 2), in the world."""
    starts: Integers
    """(n,): where each part's vertices start. The rest are (n,) too, but for `boxes`."""
    counts: Integers
    radii: Floats
    boxes: Floats
    """(n, 4): min x, min y, max x, max y."""
    entities: Integers
    """Their ids."""
    fixtures: Integers
    """Each one's index in its entity's `Collider.fixtures`."""
    sensors: Flags
    categories: Integers
    """The `category` of each filter, as the bits of an int64."""
    friction: Floats


class ShapeReading(WorldCore):
    def shape_arrays(self, within: tuple[VecLike, VecLike] | None = None) -> ShapeArrays:
        """The enabled shapes, oldest first: all, or those whose boxes reach `(low, high)`."""
        self._engine.database.check_open()
        state, box = self._engine.state, _read_box(within)
        state.sort_buffer.count = 0
        state.sort_buffer.reserve(2 * state.fixtures.count)
        vertices = np.empty((list_parts(state, *box), 2))
        parts = np.empty(state.sort_buffer.count, dtype_of(PlacedPart))
        read_parts(state, Table.wrap(PlacedPart, parts), Table.wrap(Vec, vertices))
        return ShapeArrays(
            vertices=vertices,
            starts=parts["start"].copy(),
            counts=parts["count"].copy(),
            radii=parts["radius"].copy(),
            boxes=np.hstack([parts["box"]["low"], parts["box"]["high"]]),
            entities=parts["entity"].copy(),
            fixtures=fixture_places(self._engine.store, parts["fixture"]),
            sensors=parts["sensor"].copy(),
            categories=parts["category"].copy(),
            friction=parts["friction"].copy(),
        )


def _read_box(within: tuple[VecLike, VecLike] | None) -> tuple[float, ...]:
    if within is None:
        return -inf, -inf, inf, inf
    try:
        first, second = within
    except (TypeError, ValueError):
        raise InvalidTypeError(
            f"within must be two corners, (low, high), not {within!r}."
        ) from None
    low, high = vector(first, "within's low corner"), vector(second, "within's high corner")
    if low.x > high.x or low.y > high.y:
        raise InvalidValueError(f"within must go from low to high, not from {low} to {high}.")
    return (*low, *high)
