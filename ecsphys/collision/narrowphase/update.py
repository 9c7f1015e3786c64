"""Give every active contact an up-to-date manifold. For each one:

1. Skip it, if it has no points and its shapes cannot have closed their gap.
2. Otherwise recycle its manifold, if the shapes have barely moved relative to each other.
3. Otherwise compute a new one.

Then classify it, unless nothing can have changed. No contact affects another, so threads may share
the list; `dynamics/graph.py` acts on the changes afterwards, in a fixed order.
"""

from ecsphys.collision.broadphase.aabb import overlaps
from ecsphys.collision.broadphase.fat_boxes import needed_box
from ecsphys.collision.convex import collide, manifold_along, separation
from ecsphys.collision.convex.manifolds import smooth_links
from ecsphys.collision.convex.support_mapping import extent
from ecsphys.collision.convex.types import Manifold, Pose, relative_pose
from ecsphys.collision.lookahead import lookahead, looks_ahead, outweighs
from ecsphys.collision.narrowphase.batching import (
    BATCH,
    Batch,
    add_entry,
    fill_batch,
    prefetch_stale,
    recycle,
    skip_idle,
)
from ecsphys.collision.narrowphase.classify import classify_contact
from ecsphys.collision.narrowphase.recycling import store_manifold
from ecsphys.collision.poses import pose_of
from ecsphys.geometry.packed import Geometry
from ecsphys.jit import Table, Vec, dot, inner, kernel, length, local, pointer_to, unrotate
from ecsphys.storage.bodies import NONE, Body
from ecsphys.storage.contacts import ActiveContact, Contact
from ecsphys.storage.parallel import parallel_for
from ecsphys.storage.state import CCD_SPECULATIVE, State, geometry_of

EXTERNAL = -1
"""As a method: only mark the contacts that need a manifold, for a plugin to compute."""

# A new overlap is deep beyond this share of the thinner body, and motion explains it if a step of
# that covers this share of the depth. Both are empirical.
_DEEP_SHARE = 0.2
_EXPLAINED_SHARE = 0.25
# The size of a tie-break, in slops: far above rounding, and too small to see.
_TIE_BREAK_SLOPS = 0.02
# Two normals, or two depths in metres, that differ by less than this differ by rounding.
_SAME_WAY = 1e-6
# How many contacts ahead of a new manifold the memory is fetched. Empirical.
_FETCH_AHEAD = 3

# The steps of the R2 sequence: 1 / p and 1 / p**2, where p**3 = p + 1.
_R2_X, _R2_Y = 0.7548776662466927, 0.5698402909980532


@kernel
def update_contacts(s: State, method: int, edited_only: bool) -> None:
    """Update the active contacts, or only those that game code has edited since the last pass."""
    task = 2 * method + int(edited_only)
    parallel_for(s, pointer_to(_update_range, s), task, 0, s.active.count, 2 * BATCH)


@inner
def _update_range(s: State, task: int, begin: int, end: int) -> None:
    """Skip, recycle or compute, and then classify, a batch of contacts at a time."""
    method, edited_only = task >> 1, task & 1 != 0
    batch = local(Batch)
    for start in range(begin, end, BATCH):
        fill_batch(s, batch, start, end, edited_only)
        skip_idle(s, batch)
        recycle(s, batch)
        for index in range(_FETCH_AHEAD):
            prefetch_stale(s, batch, index)
        for index in range(batch.stale.count):
            prefetch_stale(s, batch, index + _FETCH_AHEAD)
            entry = s.active[batch.stale.entries[index]]
            _compute(s, entry, s.contacts[entry.contact], method)
            add_entry(batch.to_classify, batch.stale.entries[index], not entry.awaits_plugin)
        for index in range(batch.to_classify.count):
            entry = s.active[batch.to_classify.entries[index]]
            contact = s.contacts[entry.contact]
            a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
            classify_contact(s, entry, contact, a, b)
            contact.swept_sensor = False


@inner
def _compute(s: State, entry: ActiveContact, contact: Contact, method: int) -> None:
    """Find and store one contact's manifold."""
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    first, second = contact.fixtures[0], contact.fixtures[1]
    manifold = local(Manifold)
    margin = margin_of(s, contact, a, b)
    entry.recycled = False
    contact.boxes_disjoint = not overlaps(s.fat_boxes[first], s.fat_boxes[second])
    if contact.boxes_disjoint or contact.pair_rejected:
        manifold.count, manifold.gap = 0, 0.0
    elif method == EXTERNAL:
        entry.awaits_plugin = True
        return
    else:
        _collide(s, contact, margin, method, manifold)
    _store(s, contact, manifold, margin)


@inner
def _collide(s: State, contact: Contact, margin: float, method: int, out: Manifold) -> None:
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    shape_a = geometry_of(s, s.fixtures[contact.fixtures[0]])
    shape_b = geometry_of(s, s.fixtures[contact.fixtures[1]])
    pose = relative_pose(pose_of(a), pose_of(b))
    coincide = a.center.x == b.center.x and a.center.y == b.center.y
    if coincide and a.options.kind == b.options.kind:
        pose = Pose(pose.position + _tie_break(s, contact), pose.rotation)
    collide(shape_a, shape_b, pose, margin, method, out)


@inner
def margin_of(s: State, contact: Contact, a: Body, b: Body) -> float:
    """The gap within which a pair gets points. Speculative CCD adds a step of their motion."""
    margin = max(s.settings.speculative_distance, s.settings.slop)
    if s.settings.ccd == CCD_SPECULATIVE and (a.fast or b.fast):
        speed = length(b.velocity - a.velocity)
        speed += abs(a.spin) * s.fixtures[contact.fixtures[0]].max_extent
        speed += abs(b.spin) * s.fixtures[contact.fixtures[1]].max_extent
        margin += speed * s.settings.dt
    elif outweighs(s, a, b.inverse_mass) | outweighs(s, b, a.inverse_mass):
        margin += _lookahead_margin(s, contact, a, b)
    return margin


@inner
def _lookahead_margin(s: State, contact: Contact, a: Body, b: Body) -> float:
    """The heavier body's travel, if the lighter one lies in its way."""
    if not (looks_ahead(s, a, b.inverse_mass) or looks_ahead(s, b, a.inverse_mass)):
        return 0.0
    box_a = needed_box(s, contact.fixtures[0], b.inverse_mass)
    box_b = needed_box(s, contact.fixtures[1], a.inverse_mass)
    if contact.sensor or not overlaps(box_a, box_b):
        return 0.0
    return length(lookahead(a if a.inverse_mass < b.inverse_mass else b))


@inner
def _scattered(serial: int) -> Vec:
    """A point of the unit square, by Martin Roberts's evenly spread R2 sequence."""
    x, y = serial * _R2_X, serial * _R2_Y
    return Vec(x - int(x), y - int(y))


@inner
def _tie_break(s: State, contact: Contact) -> Vec:
    """A tiny offset for bodies at one point, without which they would all part along one line."""
    first, second = s.fixtures[contact.fixtures[0]], s.fixtures[contact.fixtures[1]]
    size = _TIE_BREAK_SLOPS * s.settings.slop
    offset = (_scattered(second.serial) - _scattered(first.serial)) * size
    return unrotate(s.bodies[first.body].rotation, offset)


@inner
def _store(s: State, contact: Contact, manifold: Manifold, margin: float) -> None:
    """Store a manifold, and note a deep overlap of two dynamic bodies that no motion explains."""
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    is_new = contact.count == 0
    if manifold.count == 0 and (outweighs(s, a, b.inverse_mass) or outweighs(s, b, a.inverse_mass)):
        # Its margin may grow as fast as its gap closes, so it is looked at again halfway.
        manifold.gap = 0.5 * (manifold.gap + margin)
    store_manifold(s, contact, manifold, margin)
    if is_new and manifold.count > 0:
        depth = -min(contact.manifold.separation[0], contact.manifold.separation[1])
        deep = depth > _DEEP_SHARE * min(a.min_extent, b.min_extent)
        deep = deep and min(a.island, b.island) != NONE
        if deep and length(b.velocity - a.velocity) * s.settings.dt < _EXPLAINED_SHARE * depth:
            contact.withheld_depth = depth
            s.deep_overlap = s.active[contact.entry].deep_overlap = True


@inner
def accept_plugin_manifold(s: State, contact: Contact, manifold: Manifold) -> None:
    """Store and classify a plugin's manifold, given in A's frame."""
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    entry = s.active[contact.entry]
    _store(s, contact, manifold, margin_of(s, contact, a, b))
    classify_contact(s, entry, contact, a, b)
    entry.awaits_plugin = contact.swept_sensor = False


@inner
def _agrees(s: State, a: Geometry, b: Geometry, pose: Pose, normal: Vec, own: Manifold) -> bool:
    """Whether a plugin's normal, or its lack of one, is as good an answer as our `own`."""
    is_apart = dot(normal, normal) == 0.0
    if own.count == 0:
        return is_apart
    if is_apart and own.points[0].separation >= -s.settings.slop:
        return True
    if length(normal - own.normal) < _SAME_WAY:
        return True
    nearest = separation(a, b, pose)
    if is_apart:
        return nearest.distance >= -s.settings.slop
    gap = dot(pose.position, normal) - extent(b, unrotate(pose.rotation, -normal))
    gap -= extent(a, normal) + a.radius + b.radius
    return gap >= nearest.distance - _SAME_WAY or length(normal - nearest.normal) < _SAME_WAY


@kernel
def accept_plugin_normals(s: State, rows: Table[int], normals: Table[Vec], method: int) -> None:
    """Clip manifolds along a plugin's normals. A zero normal means that it found no overlap.

    Unless `method` is EXTERNAL the plugin wraps that one, whose manifold stands where they agree.
    """
    manifold = local(Manifold)
    for index in range(rows.count):
        contact = s.contacts[rows[index]]
        a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
        shape_a = geometry_of(s, s.fixtures[contact.fixtures[0]])
        shape_b = geometry_of(s, s.fixtures[contact.fixtures[1]])
        pose, margin = relative_pose(pose_of(a), pose_of(b)), margin_of(s, contact, a, b)
        normal = unrotate(a.rotation, normals[index])
        if method != EXTERNAL:
            _collide(s, contact, margin, method, manifold)
            if _agrees(s, shape_a, shape_b, pose, normal, manifold):
                accept_plugin_manifold(s, contact, manifold)
                continue
        manifold.count, manifold.gap = 0, 0.0
        if dot(normal, normal) == 0.0:
            nearest = separation(shape_a, shape_b, pose)
            manifold.gap = nearest.distance
            if -s.settings.slop <= nearest.distance <= margin:
                normal = nearest.normal
        if dot(normal, normal) > 0.0:
            manifold_along(shape_a, shape_b, pose, normal, margin, manifold)
        if manifold.count > 0:
            smooth_links(shape_a, shape_b, pose, margin, manifold)
        accept_plugin_manifold(s, contact, manifold)


@kernel
def reject_manifold(s: State, row: int) -> None:
    """Treat a contact as having no points, until the next step."""
    contact = s.contacts[row]
    contact.manifold_rejected = True
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    classify_contact(s, s.active[contact.entry], contact, a, b)
