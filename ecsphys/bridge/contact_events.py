"""Copy contacts out for listeners. Only pairs that some listener may want are copied."""

from ecsphys.dynamics.events import write_report
from ecsphys.jit import inner, kernel
from ecsphys.storage.active import RUN, is_wanted, watch
from ecsphys.storage.bodies import CONTACTS, NONE
from ecsphys.storage.contacts import HIT, PERSIST, POST_SOLVE, PRE_SOLVE, Contact
from ecsphys.storage.edges import next_edge
from ecsphys.storage.sorting import add_keyed, can_sort, sort_keyed
from ecsphys.storage.state import State

# Further things that `select_contacts` can list.
UNASKED = 10
WITH_POINTS = 11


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
