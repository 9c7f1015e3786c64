"""Copying contacts out of the tables, for listeners."""

from __future__ import annotations

from ecsphys.bridge.contact_events import list_body_contacts, select_contacts
from ecsphys.ecs.entity import Entity
from ecsphys.hooks.events import HEAD, Contact, Side
from ecsphys.jit import Table
from ecsphys.storage.bodies import CONTACTS
from ecsphys.storage.contacts import ContactEvent
from ecsphys.storage.state import State
from ecsphys.storage.store import Store

_new = object.__new__


def take_contacts(events: Table[ContactEvent], owners: list[Side]) -> list[Contact]:
    """Empty a table of events into contacts."""
    unpacked = HEAD.iter_unpack(events.buffer[: events.count * HEAD.size])
    events.count, contacts = 0, []
    for event_type, a, b, report in unpacked:
        # As `Contact(event_type, report, owners[a], owners[b])`, in half the time.
        contact = _new(Contact)
        contact._event_type, contact._report = event_type, report
        contact._sign, contact._edits = 1.0, None
        contact.fixture_a, contact.a = owners[a]
        contact.fixture_b, contact.b = owners[b]
        contacts.append(contact)
    return contacts


def select(store: Store, what: int) -> list[Contact]:
    """Copies of the active contacts of some sort, oldest fixtures first."""
    state = store.state
    while (count := select_contacts(state, what)) < 0:
        state.sort_buffer.count = 0
        state.sort_buffer.reserve(-2 * count)
        state.event_buffer.reserve(-count)
    return take_contacts(state.event_buffer, store.fixtures.owners) if count else []


def contacts_of(store: Store, entity: Entity, row: int) -> list[Contact]:
    """Copies of a body's touching contacts, oldest fixtures first, with its entity as `a`."""
    state = store.state
    state.event_buffer.reserve(state.bodies.rows[row].edge_count[CONTACTS])
    list_body_contacts(state, row)
    found = take_contacts(state.event_buffer, store.fixtures.owners)
    found.sort(key=lambda contact: contact._record.key)
    return [contact if contact.a is entity else contact.flipped() for contact in found]


def still_exists(state: State, contact: Contact) -> bool:
    """Whether a contact has outlived the listeners that ran since it was copied."""
    record = contact._record
    return state.contacts.rows[record.row].key == record.key
