"""Contacts as listeners see them, and the queue of begins and ends."""

from ecsphys.collision.narrowphase.classify import approach_speed
from ecsphys.geometry.packed import LINK
from ecsphys.jit import Table, inner
from ecsphys.storage.active import is_wanted
from ecsphys.storage.bodies import CONTACTS, NONE
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE, ContactEvent
from ecsphys.storage.edges import next_edge
from ecsphys.storage.state import State, geometry_of


@inner
def write_event(s: State, row: int, event_type: int, reason: int, out: Table[ContactEvent]) -> None:
    """Append a copy of a contact to `out`, which must have room."""
    contact = s.contacts[row]
    manifold, impulses = contact.manifold, contact.impulses
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    event = out[out.count]
    out.count += 1
    event.event_type, event.reason, event.contact, event.key = event_type, reason, row, contact.key
    event.a = s.fixtures[contact.fixtures[0]].owner
    event.b = s.fixtures[contact.fixtures[1]].owner
    has_impulse = impulses.step_normal > 0.0 and event_type != PRE_SOLVE
    close = min(manifold.separation[0], manifold.separation[1]) <= s.settings.slop
    event.touching = has_impulse or (close if event_type == PRE_SOLVE else contact.is_touching)
    event.sensor = contact.sensor
    event.recycled = contact.entry != NONE and s.active[contact.entry].recycled
    event.normal = manifold.normal
    # After a bounce there may be no points left, but the anchors still say where it happened.
    event.count = max(contact.count, int(has_impulse))
    approach = 0.0
    for index in range(event.count):
        from_a, from_b = a.center + manifold.anchor_a[index], b.center + manifold.anchor_b[index]
        event.points[index] = from_b if contact.frame == 0 else from_a
        event.separations[index] = manifold.separation[index] if contact.count > 0 else 0.0
        if contact.count == 0 or event_type == HIT or event_type == POST_SOLVE:
            event.points[index] = from_a if contact.frame == 0 else from_b
        approach = max(approach, approach_speed(contact, a, b, index))
    solved = has_impulse or event_type == POST_SOLVE
    event.approach_speed = max(impulses.approach, 0.0) if solved else approach
    event.normal_impulse, event.tangent_impulse = impulses.step_normal, impulses.step_tangent
    event.friction, event.restitution = manifold.friction, manifold.restitution
    event.tangent_speed = manifold.tangent_speed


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
            if same and other.was_touching and edge >> 1 != row:
                return True
            edge = next_edge(s.contacts, edge)
    return False


@inner
def queue_event(s: State, row: int, event_type: int, reason: int) -> None:
    """Queue a begin or an end."""
    if is_wanted(s, event_type, s.contacts[row]) and not _other_link_touches(s, row):
        write_event(s, row, event_type, reason, s.events)
