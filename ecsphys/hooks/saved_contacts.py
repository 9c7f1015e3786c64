"""A `Contact` as data, for a script that holds one while it is saved."""

from dataclasses import dataclass
from typing import Any, Self

from ecsphys.hooks.events import Contact, ContactData, Side
from ecsphys.saved_classes import saved_by_name


@saved_by_name
@dataclass(eq=False)
class SavedContact:
    event_type: int
    record: dict[str, Any]
    a: Side
    b: Side
    flipped: bool

    @classmethod
    def of(cls, contact: Contact) -> Self:
        own = contact.flipped() if (flipped := contact._sign < 0) else contact
        record = {**own._record._asdict(), **(own._edits or {})}
        return cls(own._event_type, record, (own.fixture_a, own.a), (own.fixture_b, own.b), flipped)

    def make(self) -> Contact:
        contact = Contact(self.event_type, ContactData(**self.record), self.a, self.b)
        return contact.flipped() if self.flipped else contact
