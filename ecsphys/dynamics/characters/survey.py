"""Before any character moves: who rests, who goes first, and what each might meet.

A character asks the trees once in a step, for all that is within its reach, and its sweeps then try
only those. A fast kinematic body may start far outside that, so the search also runs the other way:
each moving one looks along its path, and tells the characters there how far it goes.

Pair filters are Python's, and their answers are kept in contacts. If a neighbour has none yet, the
character's fat box is stretched over it, and Python runs the broadphase and surveys again.
"""

from ecsphys.collision.broadphase import tree as trees
from ecsphys.collision.broadphase.aabb import inflated, overlaps, stretched, union
from ecsphys.collision.broadphase.fat_boxes import set_box
from ecsphys.collision.broadphase.pairs import find_contact, may_collide
from ecsphys.collision.convex import bounds
from ecsphys.collision.poses import pose_of
from ecsphys.dynamics.characters.neighbours import FARTHEST_CARRY, carry_of, has_ground, lag_of
from ecsphys.dynamics.characters.rest import fingerprint, is_within
from ecsphys.dynamics.characters.sweeps import SKIN, shape_of
from ecsphys.dynamics.hierarchy import Link
from ecsphys.geometry.packed import LINK, Aabb
from ecsphys.jit import Table, Vec, inner, kernel, length, local, right, rotation_of, sqrt
from ecsphys.storage.bodies import DYNAMIC, FIRST_AWAKE, KINEMATIC, NONE
from ecsphys.storage.characters import UNKNOWN, Controller, Crowd, Member, member_of
from ecsphys.storage.sorting import add_sort_item, sort_by_key
from ecsphys.storage.state import State, tree_of

# Added to every reach, for skins and small corrections.
_SLACK = 0.03
# Riders go after what they ride, in towers of up to this many. The limit also ends a ring.
_TALLEST = 64
# Peers that travel further than this in a step may overlap for a step before they part.
_FARTHEST_PEER = 1.0
# However far a point turns, it moves by no more than this many radii.
_LONGEST_CHORD = 2.0


@inner
def _solid_fixture(s: State, row: int) -> int:
    """A body's one solid convex fixture, or NONE."""
    solid, count = NONE, 0
    fixture = s.bodies[row].first_fixture
    while fixture != NONE:
        if not s.fixtures[fixture].material.sensor:
            solid, count = fixture, count + 1
        fixture = s.fixtures[fixture].next
    return solid if count == 1 and shape_of(s, solid).kind != LINK else NONE


@kernel
def list_unready(s: State, crowd: Crowd) -> int:
    """Find each member's fixture, and list those that lack something. Returns how many do."""
    crowd.unready.count = 0
    for index in range(crowd.members.count):
        own = crowd.members[index]
        own.fixture, own.motion, own.travel = NONE, Vec(0.0, 0.0), 0.0
        own.moved = True
        ready = 0 <= own.body < s.bodies.count and s.bodies[own.body].entity == own.entity
        if ready:
            options = s.bodies[own.body].options
            ready = options.kind == KINEMATIC and options.all_contacts
            if ready and options.enabled:
                own.fixture = _solid_fixture(s, own.body)
                ready = own.fixture != NONE and own.controller.ground != UNKNOWN
        if not ready:
            crowd.unready.append(index)
    return crowd.unready.count


@inner
def _order_turns(s: State, crowd: Crowd) -> None:
    """Oldest first, but a rider after the character that it stands on."""
    crowd.order.count, stacked = 0, False
    for index in range(crowd.members.count):
        if crowd.members[index].fixture == NONE:
            continue
        below, storey = index, -1
        while below != NONE and storey < _TALLEST:
            c = crowd.members[below].controller
            below, storey = member_of(crowd, c.ground_body) if c.ground > 0 else NONE, storey + 1
        add_sort_item(crowd.order, storey, index, 0)
        stacked |= storey > 0
    if stacked:
        sort_by_key(crowd.order)


@inner
def _travel(s: State, own: Member) -> float:
    """A bound on how far its controls and its ground can take it, were there no slopes or steps."""
    c, body, dt = own.controller, s.bodies[own.body], s.settings.dt
    gain = min(max(c.acceleration, c.air_acceleration) * dt, c.speed)
    speed = length(c.velocity) + gain + length(c.carried)
    travel = length(own.motion)
    if not c.top_down:
        speed += c.gravity * dt
        if is_within(c.since_press, c.jump_buffer):
            speed += sqrt(2.0 * c.gravity * c.jump_height)
        if has_ground(s, c):
            travel += min(length(lag_of(s, c, body.position)), FARTHEST_CARRY)
    # What was cut short on its way out of something deep gets twice as far in each step.
    return max(travel + speed * dt, 2.0 * length(body.velocity) * dt) + _SLACK


@inner
def _reach(c: Controller, travel: float) -> Vec:
    """How far from its place it may look, along each axis of the world."""
    if c.top_down:
        return Vec(travel, travel)
    steepest = rotation_of(c.max_slope)
    upright = travel * (1.0 + steepest.y / steepest.x) + max(c.snap, c.step_height)
    return abs(right(c.up)) * travel + abs(c.up) * upright


@inner
def _swing_of(s: State, row: int) -> float:
    fixture = s.fixtures[row]
    turn = abs(s.bodies[fixture.body].spin) * s.settings.dt
    return min(turn, _LONGEST_CHORD) * fixture.max_extent


@inner
def _path_of(s: State, row: int) -> Aabb:
    """A box around all that a fixture will cover in the step."""
    motion = s.bodies[s.fixtures[row].body].velocity * s.settings.dt
    return stretched(inflated(s.fat_boxes[row], _swing_of(s, row)), motion)


@inner
def _rouse(s: State, crowd: Crowd, box: Aabb, threat: float) -> None:
    search = local(trees.Search)
    trees.start_search(search, s.kinematic_tree)
    while search.depth > 0:
        for hit in range(trees.search_on(search, s.kinematic_tree, box)):
            row = search.found[hit]
            index = member_of(crowd, s.fixtures[row].body)
            if index != NONE and overlaps(box, s.fat_boxes[row]):
                own = crowd.members[index]
                own.resting, own.disturbed, own.threat = False, True, max(own.threat, threat)


@inner
def _warn_of_changes(s: State, crowd: Crowd, widest: float) -> None:
    """Rouse those near what has been edited, or near the path of a kinematic body."""
    for index in range(s.moved.count):
        if s.fixtures[s.moved[index]].tree != NONE:
            _rouse(s, crowd, s.fat_boxes[s.moved[index]], 0.0)
    for index in range(FIRST_AWAKE, s.awake.count):
        entry = s.awake[index]
        if not entry.kinematic or member_of(crowd, entry.body) != NONE:
            continue
        body = s.bodies[entry.body]
        row = body.first_fixture
        while row != NONE:
            if not s.fixtures[row].material.sensor:
                threat = length(body.velocity) * s.settings.dt + _swing_of(s, row)
                _rouse(s, crowd, inflated(_path_of(s, row), widest), threat)
            row = s.fixtures[row].next


@inner
def _root_of(links: Table[Link], body: int) -> int:
    root = body
    while root < links.count and links[root].depth > 0:
        root = links[root].parent
    return root


@inner
def _is_allowed(s: State, links: Table[Link], own: Member, row: int) -> bool:
    """Whether the filters let a fixture stop a character. What it carries never does."""
    a, b = s.fixtures[own.fixture], s.fixtures[row]
    if b.material.sensor or _root_of(links, b.body) == own.body or not may_collide(s, a, b):
        return False
    if not (s.listener_masks.asks_pairs or a.material.custom_filter or b.material.custom_filter):
        return True
    contact = find_contact(s, a, b)
    own.unasked |= contact == NONE or s.contacts[contact].needs_filter
    return contact == NONE or not s.contacts[contact].pair_rejected


@inner
def _may_enter(s: State, crowd: Crowd, row: int, box: Aabb) -> bool:
    """Whether a fixture may be in a box at some time in the step."""
    peer = member_of(crowd, s.fixtures[row].body)
    if peer == NONE:
        return overlaps(box, _path_of(s, row))
    tight = bounds(shape_of(s, row), pose_of(s.bodies[s.fixtures[row].body]))
    return overlaps(box, inflated(tight, crowd.members[peer].travel))


@inner
def _list_neighbours(
    s: State, crowd: Crowd, links: Table[Link], own: Member, peer_travel: float
) -> None:
    """Set a member's room, and list all that it could touch from there. It counts past the end."""
    c, body, shape = own.controller, s.bodies[own.body], shape_of(s, own.fixture)
    travel = _travel(s, own) + own.threat
    if own.disturbed or c.crushed or length(body.position - s.origin - c.expected) >= SKIN:
        # It may have to get out of something.
        travel += 2.0 * (shape.max_extent + shape.radius)
    reach, tight = _reach(c, travel), bounds(shape, pose_of(body))
    own.room = Aabb(body.position - reach, body.position + reach)
    box = inflated(Aabb(tight.low - reach, tight.high + reach), 2.0 * SKIN)
    found, search = crowd.found, local(trees.Search)
    own.first, own.searched = found.count, inflated(box, max(own.threat, peer_travel))
    for kind in range(DYNAMIC + 1):
        wide = own.searched if kind == KINEMATIC else box
        trees.start_search(search, tree_of(s, kind))
        while search.depth > 0:
            for hit in range(trees.search_on(search, tree_of(s, kind), wide)):
                row = search.found[hit]
                if row == own.fixture or not overlaps(wide, s.fat_boxes[row]):
                    continue
                if _may_enter(s, crowd, row, box) and _is_allowed(s, links, own, row):
                    if found.count < found.capacity:
                        found[found.count] = row
                    found.count += 1
    own.count = found.count - own.first
    crowd.most_found = max(crowd.most_found, own.count)


@inner
def _invite_pairs(s: State, crowd: Crowd) -> None:
    """Have the broadphase pair each member with the neighbours that it has no answer for."""
    crowd.unasked = False
    for place in range(crowd.order.count):
        own = crowd.members[crowd.order[place].first]
        if own.unasked:
            crowd.unasked = True
            set_box(s, own.fixture, union(s.fat_boxes[own.fixture], own.searched))


@kernel
def survey(s: State, crowd: Crowd, links: Table[Link]) -> bool:
    """Call after `list_unready`, with the trees up to date. Returns whether its lists fit."""
    _order_turns(s, crowd)
    widest = peer_travel = 0.0
    for place in range(crowd.order.count):
        own = crowd.members[crowd.order[place].first]
        c = own.controller
        own.moved, own.disturbed, own.unasked, own.threat = False, False, False, 0.0
        own.resting = c.calm != 0 and c.calm == fingerprint(s, own)
        if own.resting:
            continue
        if has_ground(s, c):
            own.motion = carry_of(s, crowd, c, s.bodies[own.body].position, 1.0)
        own.travel = _travel(s, own)
        reach = _reach(c, own.travel)
        widest = max(widest, reach.x, reach.y)
        peer_travel = max(peer_travel, min(own.travel, _FARTHEST_PEER))
    _warn_of_changes(s, crowd, widest)
    crowd.found.count = crowd.most_found = 0
    for place in range(crowd.order.count):
        own = crowd.members[crowd.order[place].first]
        if not own.resting:
            _list_neighbours(s, crowd, links, own, peer_travel)
    room = min(crowd.mover.neighbours.capacity, crowd.sorting.capacity // 2)
    if crowd.found.count > crowd.found.capacity or crowd.most_found > room:
        return False
    _invite_pairs(s, crowd)
    return True
