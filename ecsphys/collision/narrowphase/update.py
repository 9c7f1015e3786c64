"""Give every active contact an up-to-date manifold: recycled if possible, else computed."""

from ecsphys.collision.broadphase.aabb import overlaps
from ecsphys.collision.convex import collide, manifold_along, separation
from ecsphys.collision.convex.manifolds import smooth_links
from ecsphys.collision.convex.types import Manifold, Pose, relative_pose
from ecsphys.collision.narrowphase.batching import BATCH, EntryList, add_entry, recycle, skip_idle
from ecsphys.collision.narrowphase.classify import classify_contact
from ecsphys.collision.narrowphase.recycling import store_manifold
from ecsphys.collision.poses import pose_of
from ecsphys.jit import (
    Table,
    Vec,
    dot,
    inner,
    kernel,
    length,
    local,
    pointer_to,
    prefetch,
    unrotate,
)
from ecsphys.storage.bodies import NONE, Body
from ecsphys.storage.contacts import ActiveContact, Contact
from ecsphys.storage.parallel import parallel_for
from ecsphys.storage.state import CCD_SPECULATIVE, State, geometry_of

EXTERNAL = -1
"""As a method: only mark the contacts that need a manifold, for a plugin to compute."""


@inner
def margin_of(s: State, contact: Contact, a: Body, b: Body) -> float:
    """The gap within which a pair gets points."""
    margin = max(s.settings.speculative_distance, s.settings.slop)
    if s.settings.ccd == CCD_SPECULATIVE and (a.fast or b.fast):
        speed = length(b.velocity - a.velocity)
        speed += abs(a.spin) * s.fixtures[contact.fixtures[0]].max_extent
        speed += abs(b.spin) * s.fixtures[contact.fixtures[1]].max_extent
        margin += speed * s.settings.dt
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
    offset = (_scattered(second.serial) - _scattered(first.serial)) * (0.02 * s.settings.slop)
    return unrotate(s.bodies[first.body].rotation, offset)


@inner
def _store(s: State, contact: Contact, manifold: Manifold, margin: float) -> None:
    """Also notes a jam: a deep overlap that no motion explains."""
    is_new = contact.count == 0
    store_manifold(s, contact, manifold, margin)
    if is_new and manifold.count > 0:
        a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
        depth = -min(contact.manifold.separation[0], contact.manifold.separation[1])
        deep = depth > 0.2 * min(a.min_extent, b.min_extent) and min(a.island, b.island) != NONE
        if deep and length(b.velocity - a.velocity) * s.settings.dt < 0.25 * depth:
            contact.withheld_depth = depth
            s.deep_overlap = s.active[contact.entry].deep_overlap = True


@inner
def _compute(s: State, entry: ActiveContact, contact: Contact, method: int) -> None:
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    first, second = contact.fixtures[0], contact.fixtures[1]
    manifold = local(Manifold)
    margin = margin_of(s, contact, a, b)
    entry.recycled = False
    contact.boxes_disjoint = not overlaps(s.fat_boxes[first], s.fat_boxes[second])
    if contact.boxes_disjoint or contact.pair_rejected:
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
    _store(s, contact, manifold, margin)


@inner
def _update_range(s: State, task: int, begin: int, end: int) -> None:
    """Work through part of the active list. Nothing outside those contacts is written.

    Each batch is sorted by what it needs, so that every loop takes one path and can be prefetched.
    """
    method, edited_only = task >> 1, task & 1 != 0
    idle, others, stale, to_classify = (
        local(EntryList),
        local(EntryList),
        local(EntryList),
        local(EntryList),
    )
    for start in range(begin, end, BATCH):
        idle.count = others.count = stale.count = to_classify.count = 0
        for index in range(start, min(start + BATCH, end)):
            entry = s.active[index]
            entry.seen = entry.edited | (not edited_only)
            is_idle = entry.idle & (not entry.edited)
            add_entry(idle, index, entry.seen & is_idle)
            add_entry(others, index, entry.seen & (not is_idle))
        skip_idle(s, idle, stale)
        recycle(s, others, stale, to_classify)
        for index in range(stale.count):
            contact = s.contacts[s.active[stale.entries[index]].contact]
            prefetch(contact.manifold)
            prefetch(contact.impulses)
            for side in range(2):
                prefetch(s.fixtures[contact.fixtures[side]])
                prefetch(s.bodies[contact.bodies[side]])
                prefetch(s.bodies[contact.bodies[side]].options)
        for index in range(stale.count):
            entry = s.active[stale.entries[index]]
            _compute(s, entry, s.contacts[entry.contact], method)
            add_entry(to_classify, stale.entries[index], not entry.wanted)
        for index in range(to_classify.count):
            entry = s.active[to_classify.entries[index]]
            contact = s.contacts[entry.contact]
            classify_contact(
                s, entry, contact, s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
            )
            contact.swept_sensor = False


@kernel
def update_contacts(s: State, method: int, edited_only: bool) -> None:
    task = 2 * method + int(edited_only)
    parallel_for(s, pointer_to(_update_range, s), task, 0, s.active.count, 2 * BATCH)


@inner
def accept_plugin_manifold(s: State, contact: Contact, manifold: Manifold) -> None:
    """Adopt a manifold from outside, given in A's frame."""
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    entry = s.active[contact.entry]
    _store(s, contact, manifold, margin_of(s, contact, a, b))
    classify_contact(s, entry, contact, a, b)
    entry.wanted = contact.swept_sensor = False


@kernel
def accept_plugin_normals(s: State, rows: Table[int], normals: Table[Vec]) -> None:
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
            if -s.settings.slop <= apart.distance <= margin:
                normal = apart.normal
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
