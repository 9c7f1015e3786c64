"""The broadphase slot."""

import numpy as np

from ecsphys.algorithms import outputs
from ecsphys.algorithms.protocols import Integers
from ecsphys.bridge.plugin_algorithms import follow_boxes
from ecsphys.collision.broadphase.aabb import FAR
from ecsphys.collision.broadphase.search import search_trees, take_pairs
from ecsphys.jit import Table
from ecsphys.storage.store import MOST_CONTACTS
from ecsphys.systems.plugin_paths.delegate import Delegate


def search(delegate: Delegate) -> int:
    """Fill `sort_buffer` with the new pairs, and return how many there are."""
    state, store = delegate.state, delegate.hooks.store
    edited, moved, state.edited = state.edited, state.moved.count, False
    pairs = delegate.attempt(_update if delegate.fuller else _all_pairs, delegate)
    # If it changed the world, its answer is about boxes that are no longer there.
    stale = state.edited or state.moved.count != moved
    state.edited |= edited
    if pairs is None:
        # Nobody knows what it has seen, so next time every box will have changed.
        delegate.boxes.used.view(np.float64)[:] = -FAR
    if pairs is None or stale:
        return store.fill_sort_buffer(search_trees, MOST_CONTACTS)
    return store.fill_sort_buffer(take_pairs, Table.wrap(int, pairs))


def _all_pairs(delegate: Delegate) -> Integers:
    state = delegate.state
    boxes = state.fat_boxes.array.view(np.float64).reshape(-1, 4)[: state.fixtures.count]
    rows = np.flatnonzero(boxes[:, 0] <= boxes[:, 2])
    found = delegate.algorithm.pairs(boxes[rows]) if len(rows) else ()
    pairs: Integers = rows[outputs.pairs(found, len(rows))]
    return pairs


def _update(delegate: Delegate) -> Integers:
    copies, changed, count = delegate.boxes, delegate.changed, delegate.state.fixtures.count
    if count > (known := copies.count):
        copies.reserve(count)
        changed.reserve(count + 1)
        copies.count = count
        copies.used[known:].view(np.float64)[:] = -FAR
    follow_boxes(delegate.state, copies, changed)
    boxes = copies.used.view(np.float64).reshape(-1, 4)
    boxes.flags.writeable = False
    pairs = outputs.pairs(delegate.algorithm.update(boxes, changed.used.copy()), copies.count)
    # After a restore the copy may have rows that the world lacks.
    return pairs if copies.count == count else pairs[(pairs < count).all(axis=1)]
