"""Tells the first begin of two entities, and their last end, from those of their other fixtures.

No count of a pair's contacts is kept, which a restore, a load or a late listener would put out.
The tables say which fixtures touch once a batch of events has happened, and undoing the batch says
which touched before it. So a step from one fixture on to the next is no exit and no entry.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from ecsphys.components.binding import TableBinding
from ecsphys.ecs.entity import Entity
from ecsphys.hooks.copies import contacts_of
from ecsphys.hooks.events import Contact
from ecsphys.storage.bodies import CONTACTS, NONE
from ecsphys.storage.contacts import BEGIN, END


@dataclass
class _Pair:
    """The contacts of two entities, each by its `_fixtures`."""

    before: dict[frozenset[int], Contact]
    after: dict[frozenset[int], Contact]
    told: set[object] = field(default_factory=set)


class Crossings:
    """Made for a batch of events before any listener hears them, and so changes the tables."""

    def __init__(self, binding: TableBinding, events: list[Contact]) -> None:
        self._pairs: dict[frozenset[Entity], _Pair] = {}
        for event in reversed(events):
            if event._event_type not in (BEGIN, END):
                continue
            if (pair := self._pairs.get(key := frozenset((event.a, event.b)))) is None:
                after = {_fixtures(each): each for each in _between(binding, event.a, event.b)}
                pair = self._pairs[key] = _Pair(after.copy(), after)
            if event._event_type == END:
                pair.before[_fixtures(event)] = event
            else:
                pair.before.pop(_fixtures(event), None)

    def is_news(self, event: Contact, listener: object, fits: Callable[[Contact], bool]) -> bool:
        """Whether, of the contacts that fit a listener, this is the first begin or the last end."""
        pair = self._pairs.get(frozenset((event.a, event.b)))
        if pair is None or listener in pair.told:
            return False
        pair.told.add(listener)
        others = pair.before if event._event_type == BEGIN else pair.after
        return not any(map(fits, others.values()))


def _fixtures(contact: Contact) -> frozenset[int]:
    return frozenset((id(contact.fixture_a), id(contact.fixture_b)))


def _between(binding: TableBinding, a: Entity, b: Entity) -> list[Contact]:
    rows = [binding.database.body_row(each) if each.alive else NONE for each in (a, b)]
    if NONE in rows:
        return []
    # Look from the one with fewer contacts, since the ground may have thousands.
    of_a, of_b = (binding.state.bodies.rows[row].edge_count[CONTACTS] for row in rows)
    near, row, far = (a, rows[0], b) if of_a <= of_b else (b, rows[1], a)
    return [each for each in contacts_of(binding.store, near, row) if each.b is far]
