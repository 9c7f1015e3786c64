"""The search for new pairs, and the steps that every broadphase shares.

Two boxes can begin to overlap only if one of them was replaced, so only the fixtures in `s.moved`,
the move buffer, are looked up. There is a tree for each kind of body, and a static fixture skips
the static one. Pairs are never removed here: the narrowphase sees when their boxes have parted.

The moved boxes of one node lie close together, so they are looked up as a group: one walk with the
box around them all, and then one test in lanes of each fixture that it finds. Two that both moved
would find each other, so a walk passes over the moved items of the nodes that come before its own.

A search only fills `sort_buffer` with candidates. If they do not fit, Python makes room and
retries. `add_pairs` sorts them, so the order in which they were found never shows. A search gives
up once it has more than `most`, which Python refuses: n boxes at one point make n * n / 2 pairs.
"""

from ecsphys.collision.broadphase import tree as trees
from ecsphys.collision.broadphase.aabb import empty_box, half_perimeter, overlaps, union
from ecsphys.collision.broadphase.fat_boxes import fit_stale_boxes, update_tree
from ecsphys.collision.broadphase.pairs import (
    ensure_contact,
    find_contact,
    is_new_pair,
    key_of,
    may_collide,
    prefetch_pair,
)
from ecsphys.collision.convex import bounds
from ecsphys.collision.poses import pose_of
from ecsphys.geometry.packed import Aabb
from ecsphys.jit import (
    Table,
    Vec,
    atomic_add,
    atomic_read,
    inner,
    kernel,
    lane_bits,
    local,
    lowest_bit,
    pointer_to,
    view,
    wide,
)
from ecsphys.storage.bodies import DYNAMIC, FIRST_AWAKE, NONE, STATIC
from ecsphys.storage.pair_table import fit_buckets
from ecsphys.storage.parallel import parallel_for
from ecsphys.storage.sorting import sort_by_key
from ecsphys.storage.state import State, geometry_of, tree_of
from ecsphys.storage.trees import Node, NodeBoxes
from ecsphys.storage.work_queue import COUNTER

# The fewest look-ups that are worth handing to a thread. Empirical.
_GRAIN = 16
# Boxes that spread over more than this many times their own sizes are looked up one by one.
_MOST_SPREAD = 2.0
_FETCH_AHEAD = 4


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
def _has_room(s: State, most: int) -> bool:
    return atomic_read(s.queue.cells, COUNTER) <= most


@inner
def _offer_lanes(
    s: State, most: int, node: Node, lanes: int, before: NodeBoxes, other: int
) -> None:
    """Offer a fixture to those of some lanes that it has come to overlap."""
    was = s.old_fat_boxes[other]
    # Rounding keeps the order, so float32 boxes that overlap strictly also do in float64.
    across = (before.low.x < was.high.x) & (before.high.x > was.low.x)
    seen = lane_bits(across & (before.low.y < was.high.y) & (before.high.y > was.low.y))
    lanes &= trees.overlapping_lanes(node, s.fat_boxes[other]) & ~seen
    while lanes != 0 and _has_room(s, most):
        row = node.children[lowest_bit(lanes)]
        lanes &= lanes - 1
        if is_new_pair(s, row, other):
            _offer(s, row, other)


@inner
def _look_up(
    s: State, most: int, kind: int, index: int, lanes: int, before: NodeBoxes, box: Aabb
) -> None:
    """Search all the trees for some lanes of a node, which lie within a box."""
    search, node = local(trees.Search), tree_of(s, kind).nodes[index]
    for other_kind in range(int(kind == STATIC), DYNAMIC + 1):
        tree = tree_of(s, other_kind)
        trees.start_search(search, tree)
        if other_kind >= kind:
            search.last_passed = index if other_kind == kind else tree.nodes.count
        while search.depth > 0 and _has_room(s, most):
            for hit in range(trees.search_on(search, tree, box)):
                _offer_lanes(s, most, node, lanes, before, search.found[hit])


@inner
def _search_node(s: State, most: int, kind: int, index: int) -> None:
    """Find the new pairs of a node's moved items."""
    node, old = tree_of(s, kind).nodes[index], local(Node)
    before = view(NodeBoxes, old)
    before.low = before.high = wide(Vec(0.0, 0.0))
    around, sizes, lanes = empty_box(), 0.0, node.moved
    while lanes != 0:
        lane = lowest_bit(lanes)
        lanes &= lanes - 1
        trees.set_lane_box(old, lane, s.old_fat_boxes[node.children[lane]])
        around = union(around, trees.lane_box(node, lane))
        sizes += half_perimeter(trees.lane_box(node, lane))
    is_compact = half_perimeter(around) <= _MOST_SPREAD * sizes
    if is_compact:
        _look_up(s, most, kind, index, node.moved, before, around)
    lanes = node.moved
    while lanes != 0:
        lane = lowest_bit(lanes)
        lanes &= lanes - 1
        if kind != STATIC:
            _offer_lanes(s, most, node, lanes, before, node.children[lane])
        if not is_compact:
            _look_up(s, most, kind, index, 1 << lane, before, trees.lane_box(node, lane))


@inner
def _search_range(s: State, most: int, begin: int, end: int) -> None:
    for place in range(begin, end):
        _search_node(s, most, s.index_buffer[place] & 3, s.index_buffer[place] >> 2)


@inner
def _mark_moved(s: State) -> None:
    """Set the nodes' `moved` bits, and list each such node in `index_buffer`, with its kind."""
    listed = s.index_buffer
    listed.count = 0
    for index in range(s.moved.count):
        row = s.moved[index]
        kind = s.fixtures[row].tree
        if kind != NONE:
            place = tree_of(s, kind).places[row] - 1
            node = tree_of(s, kind).nodes[place >> 3]
            listed[listed.count] = place >> 3 << 2 | kind
            listed.count += int(node.moved == 0)
            node.moved |= 1 << (place & 7)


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
    _mark_moved(s)
    listed = s.index_buffer
    parallel_for(s, pointer_to(_search_range, s), most, 0, listed.count, _GRAIN)
    for place in range(listed.count):
        tree_of(s, listed[place] & 3).nodes[listed[place] >> 2].moved = 0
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
        coming = s.sort_buffer[min(index + _FETCH_AHEAD, s.sort_buffer.count - 1)]
        prefetch_pair(s, coming.first, coming.second)
        if index == 0 or pair.key != s.sort_buffer[index - 1].key:
            ensure_contact(s, pair.first, pair.second)
    for index in range(s.moved.count):
        row = s.moved[index]
        s.fixtures[row].moved = False
        s.old_fat_boxes[row] = s.fat_boxes[row]
    s.moved.count = 0


@kernel
def find_pairs(s: State, most_contacts: int) -> bool:
    """The whole stage, as it goes in most steps. Returns False if Python has a part to play."""
    if s.bounded and list_outside(s) > 0:
        return False
    if refit(s) > 0:
        free_rows = min(s.contacts.capacity - 1, most_contacts) - s.contact_count
        room = min(free_rows, s.sort_buffer.capacity // 2)
        if search_trees(s, room) > room:
            return False
        add_pairs(s)
    return not s.needs_filter
