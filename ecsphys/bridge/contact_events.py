"""Copy contacts out for listeners. Only pairs that some listener may want are copied."""

from ecsphys.dynamics.events import write_event
from ecsphys.jit import inner, kernel
from ecsphys.storage.active import RUN, is_wanted, watch
from ecsphys.storage.bodies import CONTACTS, NONE
from ecsphys.storage.contacts import HIT, PERSIST, POST_SOLVE, PRE_SOLVE, Contact
from ecsphys.storage.edges import next_edge
from ecsphys.storage.sorting import add_sort_item, can_sort, sort_by_key
from ecsphys.storage.state import State

# Further things that `select_contacts` can list.
NEEDS_FILTER = 10
WITH_POINTS = 11


@inner
def _is_selected(s: State, index: int, what: int, contact: Contact) -> bool:
    entry = s.active[index]
    if what == PRE_SOLVE:
        return entry.watched and entry.bucket != NONE and is_wanted(s, what, contact)
    if what == HIT:
        solved, impulses = entry.watched and entry.solved, contact.impulses
        struck = solved and impulses.approach >= s.listener_masks.hit_speed
        return struck and impulses.step_normal > 0.0 and is_wanted(s, what, contact)
    if what == POST_SOLVE:
        return entry.solved
    if what == PERSIST:
        persists = contact.was_touching and contact.began != s.step and not contact.sensor
        return persists and is_wanted(s, what, contact)
    if what == NEEDS_FILTER:
        return entry.edited and contact.needs_filter
    return entry.seen and contact.count > 0 and not contact.pair_rejected


@kernel
def select_contacts(s: State, what: int) -> int:
    """Fill `event_buffer` with active contacts of some sort, oldest fixtures first.

    Returns how many there are, negated if `event_buffer` or `sort_buffer` needs more room for them.
    """
    s.sort_buffer.count = s.event_buffer.count = 0
    total = s.active.count
    for start in range(0, total, RUN):
        if (what == PRE_SOLVE or what == HIT) and not s.watched_runs[start // RUN]:
            continue
        watched = False
        for index in range(start, min(start + RUN, total)):
            row = s.active[index].contact
            watched |= s.active[index].watched
            if _is_selected(s, index, what, s.contacts[row]):
                add_sort_item(s.sort_buffer, s.contacts[row].key, row, index)
        s.watched_runs[start // RUN] = watched
    if not can_sort(s.sort_buffer) or s.sort_buffer.count > s.event_buffer.capacity:
        return -s.sort_buffer.count
    sort_by_key(s.sort_buffer)
    for index in range(s.sort_buffer.count):
        write_event(s, s.sort_buffer[index].first, what, 0, s.event_buffer)
    return s.sort_buffer.count


@kernel
def list_body_contacts(s: State, row: int) -> None:
    """Fill `event_buffer` with a body's touching contacts."""
    s.event_buffer.count = 0
    edge = s.bodies[row].first_edge[CONTACTS]
    while edge != NONE:
        if s.contacts[edge >> 1].was_touching:
            write_event(s, edge >> 1, PERSIST, 0, s.event_buffer)
        edge = next_edge(s.contacts, edge)


@kernel
def set_listener_bits(s: State, owner: int, listener_bits: int) -> None:
    """Record which filters a fixture matches."""
    body = s.bodies[s.fixtures[owner].body]
    row = owner
    while row != NONE and s.fixtures[row].owner == owner:
        s.fixtures[row].listener_bits = listener_bits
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
    contact.solvable = False
    contact.passing_one_way = contact.one_way
    if contact.entry != NONE:
        s.active[contact.entry].bucket = NONE
