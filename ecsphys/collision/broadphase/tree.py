"""A dynamic AABB tree with eight children a node, so that one vector test replaces three levels.

Each lane of a node holds an item or another node, with a box around all that is below it. A `place`
names a lane: `place >> 3` is the node, and `place & 7` the lane in it. Boxes are float32. Rounding
keeps their order, so two boxes that overlap still do.

Insertion. The chance that a search meets a box grows with the box's perimeter: this is the surface
area heuristic, in two dimensions. With `own` the half-perimeter of a lane's box, and `joined` that
of its union with the new box, an item goes down the lane with the least

    cost = (joined - own) + SIZE_WEIGHT * own = joined - (1 - SIZE_WEIGHT) * own

The first term is the growth. The second decides between lanes that grow about equally, as all do
that hold the box already, in favour of the smaller.

Rebuilding. Edits are cheap, and slowly spoil the tree. Rotations would keep a binary tree tidy, but
cost more than building this one again, from the top down. So each edit adds to `rebuild_cost`, and
the tree is rebuilt instead of edited when the pending items might take that over its budget:

    rebuild_cost + STRETCH_COST * pending.count > REBUILD_COST_PER_ITEM * size

A tree whose boxes are all stretched in every update is thus rebuilt in every fourth.
"""

from typing import Annotated, Any

from ecsphys.collision.broadphase.aabb import FAR, clearance, empty_box, overlaps, union
from ecsphys.geometry.packed import Aabb
from ecsphys.jit import (
    LANES,
    Array,
    Row,
    Table,
    Vec,
    i32,
    inner,
    lane_bits,
    local,
    lowest_bit,
    select,
    view,
)
from ecsphys.storage.trees import Node, NodeBoxes, Tree

DEEPEST = 32  # the most levels, which sizes the stacks of all walks
NO_PLACE = -1
ALL_LANES = (1 << LANES) - 1
HANDFUL = 56  # a search pauses at this many items; one more node takes it to 63 at most

# The weights are empirical. They change how quickly pairs are found, and never which.
SIZE_WEIGHT = 0.125
REMOVE_COST = 1
INSERT_COST = 2
STRETCH_COST = 4  # the most that one item's update can add
REBUILD_COST_PER_ITEM = 12
BULK_RATIO = 16  # an update is in bulk if more than one item in this many is pending

MUST_REBUILD = 2**40
"""As a `rebuild_cost`, it is over any tree's budget."""


class Search(Row):
    """A walk that can be resumed, so that it needs no table of its own."""

    depth: int  # how many nodes are on the stack; 0 when the walk is over
    stack: Annotated[Array[i32], LANES * (DEEPEST + 2)]
    found: Annotated[Array[i32], HANDFUL + LANES + 1]


class _Span(Row):
    """A run of `build_items` that will become the subtree at one place."""

    begin: i32
    end: i32
    depth: i32
    place: i32


class _Spans(Row):
    waiting: Annotated[Array[_Span], LANES * (DEEPEST + 2)]
    cuts: Annotated[Array[i32], LANES + 1]  # where the parts of the current span begin and end


@inner
def lane_box(node: Node, lane: int) -> Aabb:
    return Aabb(Vec(node.low_x[lane], node.low_y[lane]), Vec(node.high_x[lane], node.high_y[lane]))


@inner
def overlapping_lanes(node: Node, box: Aabb) -> int:
    boxes = view(NodeBoxes, node)
    across = (boxes.low.x <= box.high.x) & (boxes.high.x >= box.low.x)
    return lane_bits(across & (boxes.low.y <= box.high.y) & (boxes.high.y >= box.low.y))


@inner
def used_lanes(node: Node) -> int:
    boxes = view(NodeBoxes, node)
    return lane_bits(boxes.low.x <= boxes.high.x)


@inner
def start_search(search: Search, tree: Tree) -> None:
    search.stack[0] = 0
    search.depth = int(tree.size > 0)


@inner
def search_on(search: Search, tree: Tree, box: Aabb) -> int:
    """Fill `search.found` with more items whose boxes may overlap."""
    stack, found = search.stack, search.found
    depth, count = search.depth, 0
    while depth > 0 and count < HANDFUL:
        depth -= 1
        node = tree.nodes[stack[depth]]
        lanes = overlapping_lanes(node, box)
        while lanes != 0:
            child = node.children[lowest_bit(lanes)]
            lanes &= lanes - 1
            # Writing both and keeping one avoids a branch that cannot be predicted.
            stack[depth] = ~child
            found[count] = child
            depth += int(child < 0)
            count += int(child >= 0)
    search.depth = depth
    return count


@inner
def find_overlaps(tree: Tree, box: Aabb, found: Table[i32]) -> None:
    """Append the items whose boxes may overlap this one."""
    search = local(Search)
    start_search(search, tree)
    while search.depth > 0:
        for index in range(search_on(search, tree, box)):
            found.append(search.found[index])


@inner
def _set_box(tree: Tree, place: int, box: Aabb) -> None:
    node, lane = tree.nodes[place >> 3], place & 7
    node.low_x[lane], node.low_y[lane] = box.low.x, box.low.y
    node.high_x[lane], node.high_y[lane] = box.high.x, box.high.y


@inner
def _attach_leaf(tree: Tree, place: int, item: int, box: Aabb) -> None:
    tree.nodes[place >> 3].children[place & 7] = item
    tree.places[item] = place + 1
    _set_box(tree, place, box)


@inner
def _new_node(tree: Tree, place: int) -> int:
    """An empty node, as the child at a place."""
    index = tree.free
    if index != 0:
        tree.free = tree.nodes[index].place
    else:
        index = tree.nodes.count
        tree.nodes.count += 1
    node = tree.nodes[index]
    node.place = place
    for lane in range(LANES):
        node.low_x[lane] = node.low_y[lane] = FAR
        node.high_x[lane] = node.high_y[lane] = -FAR
    if place != NO_PLACE:
        tree.nodes[place >> 3].children[place & 7] = ~index
    return index


@inner
def _node_box(node: Node) -> Aabb:
    box = lane_box(node, 0)
    for lane in range(1, LANES):
        box = union(box, lane_box(node, lane))
    return box


@inner
def _grow_ancestors(tree: Tree, place: int, box: Aabb) -> None:
    """Make every box above a lane hold this one."""
    place = tree.nodes[place >> 3].place
    while place != NO_PLACE:
        node = tree.nodes[place >> 3]
        _set_box(tree, place, union(lane_box(node, place & 7), box))
        place = node.place


@inner
def remove(tree: Tree, item: int) -> None:
    """Take an item out, shrink the boxes above it, and free the nodes that are left empty."""
    place = tree.places[item] - 1
    if place == NO_PLACE:
        return
    tree.places[item] = 0
    tree.size -= 1
    tree.rebuild_cost += REMOVE_COST
    _set_box(tree, place, empty_box())
    index = place >> 3
    while index != 0:
        node = tree.nodes[index]
        place = node.place
        _set_box(tree, place, _node_box(node))
        if used_lanes(node) == 0:
            node.place, tree.free = tree.free, index
        index = place >> 3


@inner
def _cheapest_lane(node: Node, box: Aabb) -> int:
    """The lane with the least cost. An empty one is inside out, which makes its cost vast."""
    boxes = view(NodeBoxes, node)
    own = boxes.high - boxes.low
    joined = max(boxes.high, box.high) - min(boxes.low, box.low)
    costs: Any = (joined.x + joined.y) - (1.0 - SIZE_WEIGHT) * (own.x + own.y)
    best = 0
    for lane in range(1, LANES):
        best = select(costs[lane] < costs[best], lane, best)
    return best


@inner
def _insert(tree: Tree, item: int, box: Aabb) -> bool:
    """Returns False, having done nothing, if the tree needs rebuilding first."""
    if tree.nodes.count == 0 or tree.nodes.count == tree.nodes.capacity:
        return False
    index = 0
    for _ in range(DEEPEST - 1):
        node = tree.nodes[index]
        used, lane = used_lanes(node), _cheapest_lane(node, box)
        child = node.children[lane]
        if used != 0 and child < 0:
            index = ~child
            continue
        if used == ALL_LANES:
            # The nearest item moves down into a new node, which the two share.
            index = _new_node(tree, LANES * index + lane)
            _attach_leaf(tree, LANES * index, child, lane_box(node, lane))
            used = 1
        place = LANES * index + lowest_bit(~used)
        _attach_leaf(tree, place, item, box)
        _grow_ancestors(tree, place, box)
        tree.size += 1
        tree.rebuild_cost += INSERT_COST
        return True
    return False


@inner
def _update(tree: Tree, item: int, box: Aabb, in_bulk: bool) -> bool:
    """Give an item its new box, in place if it can stay. Returns False as `_insert` does."""
    place = tree.places[item] - 1
    if place != NO_PLACE:
        above = tree.nodes[place >> 3].place
        parent = box if above == NO_PLACE else lane_box(tree.nodes[above >> 3], above & 7)
        # When much is moving a rebuild is near, and stretching the boxes above will do till then.
        if clearance(parent, box) >= 0.0 or (in_bulk and overlaps(parent, box)):
            _set_box(tree, place, box)
            _grow_ancestors(tree, place, box)
            tree.rebuild_cost += STRETCH_COST if in_bulk else 0
            return True
        remove(tree, item)
    return _insert(tree, item, box)


@inner
def _divide(tree: Tree, begin: int, end: int, evenly: bool) -> int:
    """Partition items at the middle of their centres' longer side, and return the cut.

    If one part would be empty, or `evenly` is set, the cut is at half their number instead.
    """
    items = tree.build_items
    low = high = items[begin].center
    for index in range(begin + 1, end):
        low, high = min(low, items[index].center), max(high, items[index].center)
    size, middle = high - low, (low + high) * 0.5
    across = size.x >= size.y
    limit = select(across, middle.x, middle.y)
    cut = begin
    for index in range(begin, end):
        center, item = items[index].center, items[index].item
        items[index] = items[cut]
        items[cut].center, items[cut].item = center, item
        cut += int(select(across, center.x, center.y) < limit)
    return (begin + end) >> 1 if evenly or cut == begin or cut == end else cut


@inner
def _split(tree: Tree, cuts: Array[i32], begin: int, end: int, evenly: bool) -> int:
    """Divide the largest part until each lane has one or all fit a node. Returns how many."""
    cuts[0], cuts[1] = begin, end
    parts = 1
    while parts < LANES:
        most = 0
        for part in range(1, parts):
            most = select(cuts[part + 1] - cuts[part] > cuts[most + 1] - cuts[most], part, most)
        if cuts[most + 1] - cuts[most] <= LANES:
            break
        cut = _divide(tree, cuts[most], cuts[most + 1], evenly)
        for part in range(parts, most, -1):
            cuts[part + 1] = cuts[part]
        cuts[most + 1] = cut
        parts += 1
    return parts


@inner
def _rebuild(tree: Tree, boxes: Table[Aabb]) -> None:
    """Build from the top down, from the items in `build_items`."""
    for index in range(tree.build_items.count):
        box = boxes[tree.build_items[index].item]
        tree.build_items[index].center = box.low + box.high
    tree.size = tree.build_items.count
    tree.nodes.count = tree.free = tree.rebuild_cost = 0
    spans = local(_Spans)
    cuts, span = spans.cuts, spans.waiting[0]
    span.begin, span.end, span.depth, span.place = 0, tree.size, 0, NO_PLACE
    waiting = 1
    while waiting > 0:
        waiting -= 1
        span = spans.waiting[waiting]
        begin, end, depth = span.begin, span.end, span.depth
        first = LANES * _new_node(tree, span.place)
        if end - begin <= LANES:
            for index in range(begin, end):
                item = tree.build_items[index].item
                _attach_leaf(tree, first + index - begin, item, boxes[item])
            continue
        # Far down, even parts keep the tree within DEEPEST however the items are spread.
        parts = _split(tree, cuts, begin, end, depth > DEEPEST // 2)
        for part in range(parts):
            if cuts[part + 1] - cuts[part] == 1:
                item = tree.build_items[cuts[part]].item
                _attach_leaf(tree, first + part, item, boxes[item])
            else:
                span = spans.waiting[waiting]
                span.begin, span.end = cuts[part], cuts[part + 1]
                span.depth, span.place = depth + 1, first + part
                waiting += 1
    # Children come after their parents, so going backwards fits the boxes from the bottom up.
    for index in range(tree.nodes.count - 1, 0, -1):
        _set_box(tree, tree.nodes[index].place, _node_box(tree.nodes[index]))


@inner
def _add_build_item(tree: Tree, item: int) -> None:
    tree.build_items[tree.build_items.count].item = item
    tree.build_items.count += 1


@inner
def apply_pending(tree: Tree, boxes: Table[Aabb]) -> None:
    """Take in the pending items, which may be new or may have moved."""
    pending = tree.pending
    in_bulk = BULK_RATIO * pending.count > tree.size
    budget = REBUILD_COST_PER_ITEM * tree.size
    editable = tree.rebuild_cost + STRETCH_COST * pending.count <= budget
    for index in range(pending.count):
        editable = editable and _update(tree, pending[index], boxes[pending[index]], in_bulk)
    if not editable:
        tree.build_items.count = 0
        for index in range(tree.nodes.count):
            node = tree.nodes[index]
            lanes = used_lanes(node)
            while lanes != 0:
                if node.children[lowest_bit(lanes)] >= 0:
                    _add_build_item(tree, node.children[lowest_bit(lanes)])
                lanes &= lanes - 1
        for index in range(pending.count):
            if tree.places[pending[index]] == 0:
                _add_build_item(tree, pending[index])
        _rebuild(tree, boxes)
    pending.count = 0
