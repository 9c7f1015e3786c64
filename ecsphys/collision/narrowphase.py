"""Give every active contact an up-to-date manifold: recycled if possible, else computed."""

from ecsphys.collision.boxes import overlaps
from ecsphys.collision.convex import collide, manifold_along, separation
from ecsphys.collision.convex.contact import smooth_links
from ecsphys.collision.convex.records import Manifold, relative_pose
from ecsphys.collision.pairs import clear_load, drop_overrides
from ecsphys.collision.proxies import pose_of
from ecsphys.collision.recycling import adopt, recycle
from ecsphys.collision.verdict import judge
from ecsphys.jit import Table, Vec, dot, inner, kernel, length, local, prefetch, unrotate
from ecsphys.storage.bodies import Body
from ecsphys.storage.contacts import Active, Contact
from ecsphys.storage.state import CCD_SPECULATIVE, State, geometry_of

EXTERNAL = -1
"""As a method: only mark the contacts that need a manifold, for a plugin to compute."""

AHEAD = 8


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
def _compute(s: State, entry: Active, contact: Contact, a: Body, b: Body, method: int) -> None:
    first, second = contact.fixtures[0], contact.fixtures[1]
    manifold = local(Manifold)
    margin = margin_of(s, contact, a, b)
    contact.apart = not overlaps(s.boxes[first], s.boxes[second])
    if contact.apart or contact.rejected:
        manifold.count, manifold.gap = 0, 0.0
    elif method == EXTERNAL:
        entry.wanted = True
        return
    else:
        shape_a, shape_b = geometry_of(s, s.fixtures[first]), geometry_of(s, s.fixtures[second])
        collide(shape_a, shape_b, relative_pose(pose_of(a), pose_of(b)), margin, method, manifold)
    adopt(s, contact, manifold, margin)


@kernel
def update_contacts(s: State, method: int, edited_only: bool, begin: int, end: int) -> None:
    """Work through part of the active list. Nothing outside those contacts is written."""
    speculating = s.tuning.ccd == CCD_SPECULATIVE
    for index in range(begin, end):
        entry = s.active[index]
        entry.seen = entry.edited or not edited_only
        if not entry.seen:
            continue
        entry.edited = False
        coming = s.contacts[s.active[min(index + AHEAD, end - 1)].contact]
        prefetch(coming)
        prefetch(coming.patch)
        prefetch(coming.load)
        contact = s.contacts[entry.contact]
        a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
        if contact.overridden:
            drop_overrides(contact)
        if not entry.solved:
            clear_load(contact.load)
        # A fast body's points go stale within a step, but a known gap holds at any speed.
        hurried = (a.fast or b.fast) and (contact.count > 0 or speculating)
        entry.recycled = not hurried and recycle(contact, a, b)
        contact.vetoed = False
        if not entry.recycled:
            _compute(s, entry, contact, a, b, method)
        if not entry.wanted:
            judge(s, entry, contact, a, b)
            contact.crossed = False


@inner
def take_manifold(s: State, contact: Contact, manifold: Manifold) -> None:
    """Adopt a manifold from outside, given in A's frame."""
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    entry = s.active[contact.entry]
    adopt(s, contact, manifold, margin_of(s, contact, a, b))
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
