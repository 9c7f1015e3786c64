"""What the renderer asks of a world, beyond its public face."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.bridge.drawing import Edge, Lamp, list_edges
from ecsphys.jit import Table
from ecsphys.jit.rows import dtype_of, size_of

if TYPE_CHECKING:
    from ecsphys.components.hierarchy import Hierarchy
    from ecsphys.world.world import World

LAMP = dtype_of(Lamp)
EDGE_WIDTH = size_of(Edge) // 4


def hierarchy_of(world: World) -> Hierarchy:
    return world._engine.binding.hierarchy  # noqa: SLF001


class EdgeFinder:
    """Finds the sides of the colliders near some lamps, as they are drawn."""

    def __init__(self, world: World) -> None:
        self._engine = world._engine  # noqa: SLF001
        self._near: Table[int] = Table(int)
        self._edges: Table[Edge] = Table(Edge, 256)

    def find(self, lamps: NDArray[Any]) -> NDArray[np.float32]:
        """A row for each `Edge`. Each of the `LAMP` records is told where its own stop."""
        state, alpha, edges = self._engine.state, self._engine.clock.alpha, self._edges
        links = self._engine.binding.hierarchy.links
        self._near.reserve(state.fixtures.count)
        while not list_edges(state, links, alpha, Table.wrap(Lamp, lamps), self._near, edges):
            edges.reserve(2 * edges.capacity)
        return edges.used.view(np.float32).reshape(-1, EDGE_WIDTH).copy()
