"""A broadphase that files boxes in a hashed grid, with a level for each size of box.

It needs no tuning and no bounds, and a step costs only as much as the boxes that changed.
"""

import numpy as np
from numpy.typing import NDArray

import ecsphys as ep
from ecsphys.errors import LimitError
from ecsphys_plugins.spatial_hash.grid import MOST_FOUND, empty, refile, search

__all__ = ["SpatialHash"]


class SpatialHash:
    def __init__(self) -> None:
        refile.prepare()
        search.prepare()
        self._grid = empty(0)
        self._found = np.empty((1024, 2), np.int64)

    def pairs(self, boxes: NDArray[np.float64]) -> NDArray[np.int64]:
        return SpatialHash().update(boxes, np.arange(len(boxes)))

    def update(self, boxes: NDArray[np.float64], changed: NDArray[np.int64]) -> NDArray[np.int64]:
        boxes = np.ascontiguousarray(boxes, np.float64)
        refiled = changed = np.array(changed, np.int64)
        if len(boxes) > len(self._grid.buckets.links):
            self._grid, refiled = empty(2 * len(boxes)), np.arange(len(boxes))
        refile(self._grid, boxes, refiled)
        while True:
            count = search(self._grid, boxes, changed, self._found)
            if count > MOST_FOUND:
                raise LimitError(
                    f"Over {MOST_FOUND // 2:,} pairs of boxes overlap; spread them out."
                )
            if count < len(self._found):
                return self._found[:count].copy()
            self._found = np.empty((2 * count, 2), np.int64)


@ep.hookimpl
def register_algorithms(registry: ep.algorithms.Registry) -> None:
    registry.add("broadphase", "spatial-hash", SpatialHash)
