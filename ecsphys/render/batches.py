"""Keeps entities' quads from frame to frame, sorted into draw calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ecsphys.render import quads
from ecsphys.render.quads import Doubles, DrawCall, Floats, Rank, View

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity


class Mesh(NamedTuple):
    """Quads of one entity that share a layer."""

    rows: Floats
    layer: float
    rank: Rank
    parallax: tuple[float, float] = (1.0, 1.0)
    outlines: Sequence[Floats] = ()
    """The corners of each row that is a polygon."""


class _Entry(NamedTuple):
    meshes: Sequence[Mesh]
    indices: list[int]


_LAYER, _RANK, _SEQUENCE, _PARALLAX = 0, 1, 2, slice(3, 5)


class Batcher:
    """A table with a row for each quad.

    A change of looks overwrites an entity's rows. Only when quads come, go or change their
    draw call is the table sorted again, and that is done by numpy.
    """

    def __init__(self) -> None:
        self.entities: list[Entity] = []
        """Whose poses `draw_calls` wants, in order."""
        self._entries: dict[Entity, _Entry] = {}
        self._free: list[int] = []
        self._rows: Floats = np.empty((0, quads.WIDTH), np.float32)
        self._keys: Doubles = np.empty((0, 5))
        self._ids = np.empty(0, np.int64)
        self._owners = np.empty(0, object)
        self._outlines = np.empty(0, object)
        self._stale = True
        self.sort()

    def put(self, entity: Entity, meshes: Sequence[Mesh]) -> None:
        """Set all of an entity's quads."""
        entry = self._entries.pop(entity, None)
        if entry and not self._stale and _same_calls(entry.meshes, meshes):
            rows = np.concatenate([mesh.rows for mesh in meshes])
            self._rows[entry.indices] = self._sorted[self._sorted_index[entry.indices]] = rows
            self._entries[entity] = _Entry(meshes, entry.indices)
            return
        if entry:
            self._ids[entry.indices] = -1
            self._owners[entry.indices] = self._outlines[entry.indices] = None
            self._free += entry.indices
        indices: list[int] = []
        for mesh in meshes:
            outlines = iter(mesh.outlines)
            for row in mesh.rows:
                index = self._allocate()
                self._rows[index], self._ids[index], self._owners[index] = row, entity, entity
                self._keys[index] = mesh.layer, mesh.rank, len(indices), *mesh.parallax
                if row[quads.COUNT]:
                    self._outlines[index] = next(outlines)
                indices.append(index)
        if indices:
            self._entries[entity] = _Entry(meshes, indices)
        self._stale |= bool(indices or entry)

    def sort(self) -> bool:
        """Bring the draw calls up to date. Returns whether `entities` was made anew."""
        if not self._stale:
            return False
        self._stale = False
        used = np.flatnonzero(self._ids >= 0)
        keys = self._keys[used]
        order = used[
            np.lexsort((keys[:, _SEQUENCE], self._ids[used], keys[:, _RANK], keys[:, _LAYER]))
        ]
        self._sorted_index = np.zeros(len(self._ids), np.intp)
        self._sorted_index[order] = np.arange(len(order))
        self._sorted, keys = self._rows[order], self._keys[order]
        _, first, self._pose_of = np.unique(self._ids[order], True, True)
        self.entities = self._owners[order[first]].tolist()
        polygons = order[self._sorted[:, quads.COUNT] > 0]
        self._points = quads.gather_points(self._sorted, self._outlines[polygons].tolist())
        self._parallax = keys[:, _PARALLAX] if (keys[:, _PARALLAX] != 1).any() else None
        self._calls = [
            ((keys[span.start, _LAYER], int(keys[span.start, _RANK])), span)
            for span in quads.spans(self._sorted, keys[:, _LAYER], keys[:, _RANK])
        ]
        return True

    def draw_calls(self, view: View, entity_poses: Doubles) -> list[DrawCall]:
        """This frame's draw calls."""
        poses = entity_poses.take(self._pose_of, axis=0)
        if self._parallax is not None:
            poses[:, :2] += (1 - self._parallax) * (view.x, view.y)
        relative = view.relative(poses)
        return [
            DrawCall(order, page, self._sorted[start:stop], relative[start:stop], self._points)
            for order, (start, stop, page) in self._calls
        ]

    def _allocate(self) -> int:
        if not self._free:
            old = len(self._ids)
            extra = max(old, 64)
            self._rows, self._keys = _grown(self._rows, extra, 0), _grown(self._keys, extra, 0)
            self._ids = _grown(self._ids, extra, -1)
            self._owners = _grown(self._owners, extra, None)
            self._outlines = _grown(self._outlines, extra, None)
            self._free = list(range(old + extra - 1, old - 1, -1))
        return self._free.pop()


def _grown(column: Any, extra: int, value: object) -> Any:
    return np.concatenate([column, np.full((extra, *column.shape[1:]), value, column.dtype)])


def _same_calls(old: Sequence[Mesh], new: Sequence[Mesh]) -> bool:
    return len(old) == len(new) and all(
        (a.layer, a.rank, a.parallax) == (b.layer, b.rank, b.parallax)
        and not (a.outlines or b.outlines)
        and a.rows[:, quads.PAGE].tolist() == b.rows[:, quads.PAGE].tolist()
        for a, b in zip(old, new, strict=True)
    )
