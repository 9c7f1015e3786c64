"""The search for new pairs, and the steps that every broadphase shares.

Two boxes can begin to overlap only if one of them was replaced, so only the fixtures in `s.moved`,
the move buffer, are looked up. There is a tree for each kind of body, and a static fixture skips
the static one. Pairs are never removed here: the narrowphase sees when their boxes have parted.

A search only fills `sort_buffer` with candidates. If they do not fit, Python makes room and
retries. `add_pairs` sorts them, so the order in which they were found never shows. A search gives
up once it has more than `most`, which Python refuses: n boxes at one point make n * n / 2 pairs.
"""

from ecsphys.collision.broadphase import tree as trees
from ecsphys.collision.broadphase.aabb import overlaps
from ecsphys.collision.broadphase.fat_boxes import fit_stale_boxes, update_tree
from ecsphys.collision.broadphase.pairs import (
    ensure_contact,
    find_contact,
    is_new_pair,
    key_of,
    may_collide,
)
from ecsphys.collision.convex import bounds
from ecsphys.collision.poses import pose_of
from ecsphys.geometry.packed import Aabb
from ecsphys.jit import Table, atomic_add, atomic_read, inner, kernel, local, pointer_to
from ecsphys.storage.bodies import DYNAMIC, FIRST_AWAKE, NONE, STATIC
from ecsphys.storage.pair_table import fit_buckets
from ecsphys.storage.parallel import parallel_for
from ecsphys.storage.sorting import sort_by_key
from ecsphys.storage.state import State, geometry_of, tree_of
from ecsphys.storage.work_queue import COUNTER

# The fewest look-ups that are worth handing to a thread. Empirical.
_GRAIN = 16


@kernel
def refit(s: State) -> int:
    """Update the boxes of what has moved, and return how many fixtures need a search."""
    if s.boxes_stale:
        fit_stale_boxes(s)
    return s.moved.count


@kernel
def list_outside(s: State) -> int:
    """Fill `index_buffer` with the awake bodies that have every fixture out of bounds."""
    s.index_buffer.count = 0
    for index in range(FIRST_AWAKE, s.awake.count):
        body = s.bodies[s.awake[index].body]
        row = body.first_fixture
        inside = row == NONE and overlaps(s.bounds, Aabb(body.center, body.center))
        while row != NONE and not inside:
            inside = overlaps(s.bounds, bounds(geometry_of(s, s.fixtures[row]), pose_of(body)))
            row = s.fixtures[row].next
        if not inside:
            s.index_buffer.append(s.awake[index].body)
    return s.index_buffer.count


@kernel
def update_trees(s: State) -> None:
    """Make the trees hold every fixture where it is now, even in the middle of a step."""
    if s.boxes_stale:
        fit_stale_boxes(s)
    for kind in range(DYNAMIC + 1):
        update_tree(s, kind)


@inner
def _search_range(s: State, most: int, begin: int, end: int) -> None:
    search = local(trees.Search)
    for index in range(begin, end):
        row = s.moved[index]
        kind, box = s.fixtures[row].tree, s.fat_boxes[row]
        if atomic_read(s.queue.cells, COUNTER) > most:
            return
        if kind == NONE:
            continue
        for tree in range(int(kind == STATIC), DYNAMIC + 1):
            trees.start_search(search, tree_of(s, tree))
            while search.depth > 0:
                for hit in range(trees.search_on(search, tree_of(s, tree), box)):
                    other = search.found[hit]
                    # Two that both moved find each other.
                    if is_new_pair(s, row, other) and (other > row or not s.fixtures[other].moved):
                        _offer(s, row, other)


@inner
def _offer(s: State, first: int, second: int) -> None:
    """Threads may note pairs in any order, since they are sorted afterwards."""
    a, b = s.fixtures[first], s.fixtures[second]
    if find_contact(s, a, b) == NONE and may_collide(s, a, b):
        index = atomic_add(s.queue.cells, COUNTER, 1)
        if index < s.sort_buffer.capacity:
            pair = s.sort_buffer[index]
            pair.key, pair.first, pair.second = key_of(a, b), first, second


@kernel
def search_trees(s: State, most: int) -> int:
    """Look up each moved box in the trees. Returns the number of new pairs."""
    update_trees(s)
    fit_buckets(s)
    s.queue.cells[COUNTER] = 0
    parallel_for(s, pointer_to(_search_range, s), most, 0, s.moved.count, _GRAIN)
    s.sort_buffer.count = s.queue.cells[COUNTER]
    return s.sort_buffer.count


@kernel
def take_pairs(s: State, pairs: Table[int]) -> int:
    """Sift another broadphase's pairs, given as rows two by two. Returns the number of new ones."""
    s.queue.cells[COUNTER] = 0
    for index in range(0, pairs.count, 2):
        if is_new_pair(s, pairs[index], pairs[index + 1]):
            _offer(s, pairs[index], pairs[index + 1])
    s.sort_buffer.count = s.queue.cells[COUNTER]
    return s.sort_buffer.count


@kernel
def add_pairs(s: State) -> None:
    """Make contacts for the pairs in `sort_buffer`, oldest first, and finish the search."""
    sort_by_key(s.sort_buffer)
    for index in range(s.sort_buffer.count):
        pair = s.sort_buffer[index]
        if index == 0 or pair.key != s.sort_buffer[index - 1].key:
            ensure_contact(s, pair.first, pair.second)
    for index in range(s.moved.count):
        row = s.moved[index]
        s.fixtures[row].moved = False
        s.old_fat_boxes[row] = s.fat_boxes[row]
    s.moved.count = 0
