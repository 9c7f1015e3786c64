"""Copy contacts out for listeners. Only pairs that some listener may want are copied."""

from ecsphys.collision.verdict import approach_speed
from ecsphys.geometry.packed import LINK
from ecsphys.jit import Table, inner, kernel
from ecsphys.storage.active import RUN, is_wanted, watch
from ecsphys.storage.bodies import CONTACTS, NONE
from ecsphys.storage.contacts import HIT, PERSIST, POST_SOLVE, PRE_SOLVE, Contact, Report
from ecsphys.storage.edges import next_edge
from ecsphys.storage.sorting import add_keyed, can_sort, sort_keyed
from ecsphys.storage.state import State, geometry_of

# Further things that `select_contacts` can list.
UNASKED = 10
WITH_POINTS = 11


@inner
def write_report(s: State, row: int, topic: int, reason: int, out: Table[Report]) -> None:
    contact = s.contacts[row]
    patch, load = contact.patch, contact.load
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    report = out[out.count]
    out.count += 1
    report.topic, report.reason, report.contact, report.key = topic, reason, row, contact.key
    report.a, report.b = (
        s.fixtures[contact.fixtures[0]].owner,
        s.fixtures[contact.fixtures[1]].owner,
    )
    pushed = load.total > 0.0 and topic != PRE_SOLVE
    close = min(patch.separation[0], patch.separation[1]) <= s.tuning.slop
    report.touching = pushed or (close if topic == PRE_SOLVE else contact.touches)
    report.sensor = contact.sensor
    report.recycled = contact.entry != NONE and s.active[contact.entry].recycled
    report.normal = patch.normal
    # After a bounce there may be no points left, but the anchors still say where it happened.
    report.count = max(contact.count, int(pushed))
    approach = 0.0
    for index in range(report.count):
        from_a, from_b = a.center + patch.anchor_a[index], b.center + patch.anchor_b[index]
        report.points[index] = from_b if contact.frame == 0 else from_a
        report.separations[index] = patch.separation[index] if contact.count > 0 else 0.0
        if contact.count == 0 or topic == HIT or topic == POST_SOLVE:
            report.points[index] = from_a if contact.frame == 0 else from_b
        approach = max(approach, approach_speed(contact, a, b, index))
    report.approach_speed = max(load.approach, 0.0) if pushed or topic == POST_SOLVE else approach
    report.normal_impulse, report.tangent_impulse = load.total, load.total_tangent
    report.friction, report.restitution = patch.friction, patch.restitution
    report.tangent_speed = patch.tangent_speed


@inner
def _other_link_touches(s: State, row: int) -> bool:
    """A chain is one fixture to its users, so moving from link to link is no event."""
    contact = s.contacts[row]
    for side in range(2):
        chain = s.fixtures[contact.fixtures[side]]
        if geometry_of(s, chain).kind != LINK:
            continue
        owner = s.fixtures[contact.fixtures[1 - side]].owner
        edge = s.bodies[contact.bodies[1 - side]].first_edge[CONTACTS]
        while edge != NONE:
            other = s.contacts[edge >> 1]
            near, far = other.fixtures[edge & 1], other.fixtures[1 - (edge & 1)]
            same = s.fixtures[near].owner == owner and s.fixtures[far].owner == chain.owner
            if same and other.touching and edge >> 1 != row:
                return True
            edge = next_edge(s.contacts, edge)
    return False


@inner
def announce(s: State, row: int, topic: int, reason: int) -> None:
    """Queue a begin or an end."""
    if is_wanted(s, topic, s.contacts[row]) and not _other_link_touches(s, row):
        write_report(s, row, topic, reason, s.events)


@inner
def _is_selected(s: State, index: int, what: int, contact: Contact) -> bool:
    entry = s.active[index]
    if what == PRE_SOLVE:
        return entry.watched and entry.bucket != NONE and is_wanted(s, what, contact)
    if what == HIT:
        struck = entry.watched and entry.solved and contact.load.approach >= s.audience.hit_speed
        return struck and contact.load.total > 0.0 and is_wanted(s, what, contact)
    if what == POST_SOLVE:
        return entry.solved
    if what == PERSIST:
        return contact.touching and contact.began != s.step and not contact.sensor
    if what == UNASKED:
        return entry.edited and contact.unasked
    return entry.seen and contact.count > 0 and not contact.rejected


@kernel
def select_contacts(s: State, what: int) -> int:
    """Fill `reports` with active contacts of some sort, oldest fixtures first.

    Returns how many there are, negated if `reports` or `keyed` needs more room for them.
    """
    s.keyed.count = s.reports.count = 0
    total = s.active.count
    for start in range(0, total, RUN):
        if (what == PRE_SOLVE or what == HIT) and not s.watched_runs[start // RUN]:
            continue
        watched = False
        for index in range(start, min(start + RUN, total)):
            row = s.active[index].contact
            watched |= s.active[index].watched
            if _is_selected(s, index, what, s.contacts[row]):
                add_keyed(s.keyed, s.contacts[row].key, row, index)
        s.watched_runs[start // RUN] = watched
    if not can_sort(s.keyed) or s.keyed.count > s.reports.capacity:
        return -s.keyed.count
    sort_keyed(s.keyed)
    for index in range(s.keyed.count):
        write_report(s, s.keyed[index].first, what, 0, s.reports)
    return s.keyed.count


@kernel
def report_body(s: State, row: int) -> None:
    """Fill `reports` with a body's touching contacts."""
    s.reports.count = 0
    edge = s.bodies[row].first_edge[CONTACTS]
    while edge != NONE:
        if s.contacts[edge >> 1].touching:
            write_report(s, edge >> 1, PERSIST, 0, s.reports)
        edge = next_edge(s.contacts, edge)


@kernel
def set_marks(s: State, owner: int, marks: int) -> None:
    """Record which filters a fixture matches."""
    body = s.bodies[s.fixtures[owner].body]
    row = owner
    while row != NONE and s.fixtures[row].owner == owner:
        s.fixtures[row].marks = marks
        row = s.fixtures[row].next
    edge = body.first_edge[CONTACTS]
    while edge != NONE:
        contact = s.contacts[edge >> 1]
        if contact.entry != NONE:
            watch(s, contact)
        edge = next_edge(s.contacts, edge)


@kernel
def rewatch(s: State) -> None:
    """Follow a change of listeners."""
    for index in range(s.active.count):
        watch(s, s.contacts[s.active[index].contact])


@kernel
def skip_contact(s: State, row: int) -> None:
    """Leave a contact out of this step's solve."""
    contact = s.contacts[row]
    contact.solid = False
    contact.passing = contact.one_way
    if contact.entry != NONE:
        s.active[contact.entry].bucket = NONE
