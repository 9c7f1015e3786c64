"""Give every active contact an up-to-date manifold: recycled if possible, else computed."""

from typing import Annotated, Any

from ecsphys.collision.boxes import overlaps
from ecsphys.collision.convex import collide, manifold_along, separation
from ecsphys.collision.convex.contact import smooth_links
from ecsphys.collision.convex.records import Manifold, Pose, relative_pose
from ecsphys.collision.pairs import clear_load, drop_overrides
from ecsphys.collision.proxies import pose_of
from ecsphys.collision.recycling import PERIOD, adopt, change_since, is_fresh, update_separations
from ecsphys.collision.verdict import SLOWEST_MISS, judge
from ecsphys.jit import (
    LANES,
    Array,
    Row,
    Table,
    Vec,
    dot,
    gather,
    gather_field,
    i32,
    inner,
    kernel,
    lane_bits,
    length,
    local,
    lowest_bit,
    pointer_to,
    prefetch,
    select,
    unrotate,
)
from ecsphys.storage.bodies import NONE, Body
from ecsphys.storage.contacts import Active, Contact
from ecsphys.storage.sharing import share
from ecsphys.storage.state import CCD_SPECULATIVE, State, geometry_of

EXTERNAL = -1
"""As a method: only mark the contacts that need a manifold, for a plugin to compute."""

BATCH = 64


class _Rows(Row):
    contacts: Annotated[Array[i32], LANES]
    a: Annotated[Array[i32], LANES]
    b: Annotated[Array[i32], LANES]


class _List(Row):
    """Places in the active list."""

    count: int
    entries: Annotated[Array[i32], BATCH + 1]


@inner
def margin_of(s: State, contact: Contact, a: Body, b: Body) -> float:
    """The gap within which a pair gets points."""
    margin = max(s.tuning.speculative_distance, s.tuning.slop)
    if s.tuning.ccd == CCD_SPECULATIVE and (a.fast or b.fast):
        speed = length(b.velocity - a.velocity)
        speed += abs(a.spin) * s.fixtures[contact.fixtures[0]].reach
        speed += abs(b.spin) * s.fixtures[contact.fixtures[1]].reach
        margin += speed * s.tuning.dt
    return margin


@inner
def _scattered(serial: int) -> Vec:
    """A point of the unit square, by Martin Roberts's evenly spread R2 sequence."""
    x, y = serial * 0.7548776662466927, serial * 0.5698402909980532
    return Vec(x - int(x), y - int(y))


@inner
def _tie_break(s: State, contact: Contact) -> Vec:
    """A tiny offset for bodies at one point, without which they would all part along one line."""
    first, second = s.fixtures[contact.fixtures[0]], s.fixtures[contact.fixtures[1]]
    offset = (_scattered(second.serial) - _scattered(first.serial)) * (0.02 * s.tuning.slop)
    return unrotate(s.bodies[first.body].rotation, offset)


@inner
def _adopt(s: State, contact: Contact, manifold: Manifold, margin: float) -> None:
    """Also notes a jam: a deep overlap that no motion explains. See `dynamics.crowds`."""
    is_new = contact.count == 0
    adopt(s, contact, manifold, margin)
    if is_new and manifold.count > 0:
        a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
        depth = -min(contact.patch.separation[0], contact.patch.separation[1])
        deep = depth > 0.2 * min(a.thickness, b.thickness) and min(a.island, b.island) != NONE
        if deep and length(b.velocity - a.velocity) * s.tuning.dt < 0.25 * depth:
            contact.hidden = depth
            s.jammed = s.active[contact.entry].jammed = True


@inner
def _compute(s: State, entry: Active, contact: Contact, method: int) -> None:
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    first, second = contact.fixtures[0], contact.fixtures[1]
    manifold = local(Manifold)
    margin = margin_of(s, contact, a, b)
    entry.recycled = False
    contact.apart = not overlaps(s.boxes[first], s.boxes[second])
    if contact.apart or contact.rejected:
        manifold.count, manifold.gap = 0, 0.0
    elif method == EXTERNAL:
        entry.wanted = True
        return
    else:
        shape_a, shape_b = geometry_of(s, s.fixtures[first]), geometry_of(s, s.fixtures[second])
        pose = relative_pose(pose_of(a), pose_of(b))
        if (
            a.center.x == b.center.x
            and a.center.y == b.center.y
            and a.options.kind == b.options.kind
        ):
            pose = Pose(pose.position + _tie_break(s, contact), pose.rotation)
        collide(shape_a, shape_b, pose, margin, method, manifold)
    _adopt(s, contact, manifold, margin)


@inner
def _note(batch: _List, index: int, wanted: bool) -> None:
    batch.entries[batch.count] = index
    batch.count += int(wanted)


@inner
def _look_ahead(s: State, index: int) -> None:
    """Fetch what an entry of the next batch will need. All at once, the fetches would stall."""
    entry = s.active[min(index + BATCH, s.active.count - 1)]
    prefetch(s.contacts[entry.contact])
    busy = s.contacts[select(entry.idle, 0, entry.contact)]
    prefetch(busy.patch)
    prefetch(busy.load)


@inner
def _load_rows(s: State, batch: _List, start: int, rows: _Rows) -> int:
    """Fill the lanes from a list, repeating its last entry, and return how many are its own."""
    for lane in range(LANES):
        _look_ahead(s, batch.entries[min(start + lane, batch.count - 1)])
        row = s.active[batch.entries[min(start + lane, batch.count - 1)]].contact
        rows.contacts[lane] = row
        rows.a[lane], rows.b[lane] = s.contacts[row].bodies[0], s.contacts[row].bodies[1]
    return min(LANES, batch.count - start)


@inner
def _skip_idle(s: State, idle: _List, stale: _List) -> None:
    rows = local(_Rows)
    # A known gap holds at any speed, unless the margin grows with speed.
    fastest = select(s.tuning.ccd == CCD_SPECULATIVE, 0.0, -0.125 * PERIOD)
    for start in range(0, idle.count, LANES):
        count = _load_rows(s, idle, start, rows)
        memory = gather_field(s.contacts, rows.contacts, "memory")
        a, b = gather(s.traces, rows.a), gather(s.traces, rows.b)
        moved, turn_a, turn_b = change_since(memory, a, b)
        fresh = is_fresh(memory, moved, turn_a, turn_b) & (min(a.motion, b.motion) >= fastest)
        fresh = fresh & (max(a.motion, b.motion) <= 0.125 * PERIOD)
        lanes = ~lane_bits(fresh) & ((1 << count) - 1)
        while lanes != 0:
            _note(stale, idle.entries[start + lowest_bit(lanes)], True)
            lanes &= lanes - 1


@inner
def _recycle(s: State, others: _List, stale: _List, doubtful: _List) -> None:
    rows = local(_Rows)
    for start in range(0, others.count, LANES):
        count = _load_rows(s, others, start, rows)
        memory = gather_field(s.contacts, rows.contacts, "memory")
        patch = gather_field(s.contacts, rows.contacts, "patch")
        a, b = gather(s.traces, rows.a), gather(s.traces, rows.b)
        moved, turn_a, turn_b = change_since(memory, a, b)
        slow = (min(a.motion, b.motion) >= 0.0) & (max(a.motion, b.motion) <= 0.125 * PERIOD)
        fresh = lane_bits(is_fresh(memory, moved, turn_a, turn_b) & slow)
        update_separations(patch, memory, moved, turn_a, turn_b)
        # One that is still close, and bears a load or hardly moves, has nothing to decide.
        loaded = gather_field(s.contacts, rows.contacts, "load").total > 0.0
        calm = loaded | (a.motion + b.motion < SLOWEST_MISS * s.tuning.dt)
        close = lane_bits(min(patch.separation[0], patch.separation[1]) <= s.tuning.slop)
        settled = lane_bits(calm) & close
        first: Any = patch.separation[0]
        second: Any = patch.separation[1]
        for lane in range(count):
            index = others.entries[start + lane]
            entry, contact = s.active[index], s.contacts[rows.contacts[lane]]
            contact.patch.separation[0] = first[lane]
            contact.patch.separation[1] = second[lane]
            if not entry.solved:
                clear_load(contact.load)
            if contact.overridden:
                drop_overrides(contact)
            # An old manifold takes a corner for a wall, so a fresh one must confirm a begin.
            begins = (close >> lane & 1 != 0) & (not contact.touching) & (not contact.passing)
            entry.recycled = (fresh >> lane & 1 != 0) & (not begins)
            decided = (settled >> lane & 1 != 0) & entry.steady & entry.solved & (not entry.edited)
            entry.edited = contact.vetoed = False
            _note(stale, index, not entry.recycled)
            _note(doubtful, index, entry.recycled & (not decided))


@inner
def _update_range(s: State, task: int, begin: int, end: int) -> None:
    """Work through part of the active list. Nothing outside those contacts is written.

    Each batch is sorted by what it needs, so that every loop takes one path and can be prefetched.
    """
    method, edited_only = task >> 1, task & 1 != 0
    idle, others, stale, doubtful = local(_List), local(_List), local(_List), local(_List)
    for start in range(begin, end, BATCH):
        idle.count = others.count = stale.count = doubtful.count = 0
        for index in range(start, min(start + BATCH, end)):
            entry = s.active[index]
            entry.seen = entry.edited | (not edited_only)
            is_idle = entry.idle & (not entry.edited)
            _note(idle, index, entry.seen & is_idle)
            _note(others, index, entry.seen & (not is_idle))
        _skip_idle(s, idle, stale)
        _recycle(s, others, stale, doubtful)
        for index in range(stale.count):
            contact = s.contacts[s.active[stale.entries[index]].contact]
            prefetch(contact.patch)
            prefetch(contact.load)
            for side in range(2):
                prefetch(s.fixtures[contact.fixtures[side]])
                prefetch(s.bodies[contact.bodies[side]])
                prefetch(s.bodies[contact.bodies[side]].options)
        for index in range(stale.count):
            entry = s.active[stale.entries[index]]
            _compute(s, entry, s.contacts[entry.contact], method)
            _note(doubtful, stale.entries[index], not entry.wanted)
        for index in range(doubtful.count):
            entry = s.active[doubtful.entries[index]]
            contact = s.contacts[entry.contact]
            judge(s, entry, contact, s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]])
            contact.crossed = False


@kernel
def update_contacts(s: State, method: int, edited_only: bool) -> None:
    task = 2 * method + int(edited_only)
    share(s, pointer_to(_update_range, s), task, 0, s.active.count, 2 * BATCH)


@inner
def take_manifold(s: State, contact: Contact, manifold: Manifold) -> None:
    """Adopt a manifold from outside, given in A's frame."""
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    entry = s.active[contact.entry]
    _adopt(s, contact, manifold, margin_of(s, contact, a, b))
    judge(s, entry, contact, a, b)
    entry.wanted = contact.crossed = False


@kernel
def take_normals(s: State, rows: Table[int], normals: Table[Vec]) -> None:
    """Clip manifolds along a plugin's normals. A zero normal means that it found no overlap."""
    manifold = local(Manifold)
    for index in range(rows.count):
        contact = s.contacts[rows[index]]
        a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
        shape_a = geometry_of(s, s.fixtures[contact.fixtures[0]])
        shape_b = geometry_of(s, s.fixtures[contact.fixtures[1]])
        pose, margin = relative_pose(pose_of(a), pose_of(b)), margin_of(s, contact, a, b)
        normal = unrotate(a.rotation, normals[index])
        manifold.count, manifold.gap = 0, 0.0
        if dot(normal, normal) == 0.0:
            apart = separation(shape_a, shape_b, pose)
            manifold.gap = apart.distance
            if -s.tuning.slop <= apart.distance <= margin:
                normal = apart.normal
        if dot(normal, normal) > 0.0:
            manifold_along(shape_a, shape_b, pose, normal, margin, manifold)
        if manifold.count > 0:
            smooth_links(shape_a, shape_b, pose, margin, manifold)
        take_manifold(s, contact, manifold)


@kernel
def veto_manifold(s: State, row: int) -> None:
    """Treat a contact as having no points, until the next step."""
    contact = s.contacts[row]
    contact.vetoed = True
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    judge(s, s.active[contact.entry], contact, a, b)
