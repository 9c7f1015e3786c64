"""Contacts as listeners see them, and the queue of begins and ends."""

from ecsphys.collision.narrowphase.classify import approach_speed
from ecsphys.geometry.packed import LINK
from ecsphys.jit import Table, inner
from ecsphys.storage.active import is_wanted
from ecsphys.storage.bodies import CONTACTS, NONE
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE, Report
from ecsphys.storage.edges import next_edge
from ecsphys.storage.state import State, geometry_of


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
