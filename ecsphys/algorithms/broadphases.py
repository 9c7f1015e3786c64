"""The built-in broadphases, behind their slot's protocols."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ecsphys.algorithms.protocols import Floats, Integers
from ecsphys.collision.broadphase.standalone import (
    brute_pairs,
    changed_tree_pairs,
    refile_in_tree,
    sweep_and_prune,
    tree_pairs,
)
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.packed import Aabb
from ecsphys.jit import Table, i32
from ecsphys.storage import store
from ecsphys.storage.trees import Tree


def _lend(boxes: Floats) -> Table[Aabb]:
    return Table.wrap(Aabb, np.ascontiguousarray(boxes, np.float64))


def _collect(
    kernel: Callable[..., None], expected: int, *arguments: Any, each: int = 1
) -> Integers:
    """The kernel finds a pair at most `each` times."""
    pairs: Table[int] = Table(int, 2 * expected + 2)
    kernel(*arguments, pairs, store.MOST_CONTACTS)
    if pairs.count > pairs.capacity:
        store.check_contacts(-(-pairs.count // (2 * each)))
        return _collect(kernel, pairs.count // 2, *arguments, each=each)
    return pairs.used.reshape(-1, 2)


def _reserve(tree: Tree, count: int) -> None:
    for table in (tree.nodes, tree.places, tree.pending, tree.build_items):
        table.reserve(count + 1)


class _Forgetful:
    """One that keeps nothing between calls."""

    pairs: Callable[[Floats], Integers]

    def update(self, boxes: Floats, changed: Integers) -> Integers:
        rows = np.flatnonzero(boxes[:, 0] <= boxes[:, 2])
        pairs: Integers = rows[self.pairs(boxes[rows])]
        return pairs


class BruteBroadphase(_Forgetful):
    """Tests every pair: the reference."""

    def pairs(self, boxes: Floats) -> Integers:
        return _collect(brute_pairs, 8 * len(boxes), _lend(boxes))


class SweepBroadphase(_Forgetful):
    """Sorts the boxes along x, and tests each against those that start before it ends."""

    def pairs(self, boxes: Floats) -> Integers:
        order = np.argsort(boxes[:, 0])
        return _collect(
            sweep_and_prune, 8 * len(boxes), _lend(boxes[order]), Table.wrap(int, order)
        )


class TreeBroadphase:
    """The dynamic AABB tree. In a world it shares the trees that queries use."""

    _tree: Tree | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def pairs(self, boxes: Floats) -> Integers:
        _reserve(tree := Tree(), len(boxes))
        tree.pending.count = len(boxes)
        tree.pending.used[:] = np.arange(len(boxes))
        found: Table[int] = Table(i32, len(boxes) + 1)
        return _collect(tree_pairs, 8 * len(boxes), tree, _lend(boxes), found)

    def update(self, boxes: Floats, changed: Integers) -> Integers:
        lent, refiled = _lend(boxes), np.unique(changed).astype(np.int64)
        if len(refiled) and not 0 <= refiled[0] <= refiled[-1] < lent.count:
            raise InvalidValueError(f"changed must hold rows from 0 to {lent.count - 1}.")
        wanted: Table[int] = Table.wrap(int, refiled)
        if self._tree is None or lent.count < self._tree.places.count:
            self._tree, refiled = Tree(), np.arange(lent.count)
        _reserve(self._tree, lent.count)
        self._tree.places.count = lent.count
        refile_in_tree(self._tree, lent, Table.wrap(int, refiled))
        found: Table[int] = Table.wrap(i32, np.empty(lent.count + 1, np.int32))
        arguments = self._tree, lent, wanted, found
        return _collect(changed_tree_pairs, 12 * wanted.count, *arguments, each=2)
