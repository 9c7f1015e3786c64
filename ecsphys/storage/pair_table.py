"""Finding a contact by its key: a chained hash table, threaded through the contacts.

It is only an index. With `buckets.count` set to zero it builds itself again.
"""

from ecsphys.jit import inner
from ecsphys.storage.bodies import NONE
from ecsphys.storage.state import State

# Multiplicative hashing: a large odd factor mixes both serials into the product's high bits.
_SCRAMBLE = 0x2545F4914F6CDD1D
_LOW_BITS = 36  # dropping these leaves 28, more than any world's buckets need


@inner
def _bucket(s: State, key: int) -> int:
    return (key * _SCRAMBLE) >> _LOW_BITS & (s.buckets.count - 1)


@inner
def insert_pair(s: State, row: int) -> None:
    """Call only after `find_pair` has missed it."""
    bucket = _bucket(s, s.contacts[row].key)
    s.contacts[row].next_in_bucket = s.buckets[bucket]
    s.buckets[bucket] = row


@inner
def fit_buckets(s: State) -> None:
    """Keep two buckets or more for each contact, in a power of two."""
    size = max(s.buckets.count, 1)
    while size < 2 * s.contact_count and 2 * size <= s.buckets.capacity:
        size *= 2
    if size != s.buckets.count:
        s.buckets.count = size
        for bucket in range(size):
            s.buckets[bucket] = NONE
        for row in range(1, s.contacts.count):
            if s.contacts[row].key != 0:
                insert_pair(s, row)


@inner
def find_pair(s: State, key: int) -> int:
    fit_buckets(s)
    row = s.buckets[_bucket(s, key)]
    while row != NONE and s.contacts[row].key != key:
        row = s.contacts[row].next_in_bucket
    return row


@inner
def remove_pair(s: State, row: int) -> None:
    fit_buckets(s)
    contact = s.contacts[row]
    bucket = _bucket(s, contact.key)
    before = s.buckets[bucket]
    if before == row:
        s.buckets[bucket] = contact.next_in_bucket
        return
    while s.contacts[before].next_in_bucket != row:
        before = s.contacts[before].next_in_bucket
    s.contacts[before].next_in_bucket = contact.next_in_bucket
