"""The narrowphase's tests for skipping and recycling, eight contacts at a time."""

from typing import Annotated, Any

from ecsphys.collision.broadphase.pairs import clear_impulses, drop_overrides
from ecsphys.collision.narrowphase.classify import SLOWEST_MISS
from ecsphys.collision.narrowphase.recycling import (
    PERIOD,
    change_since,
    is_fresh,
    update_separations,
)
from ecsphys.jit import (
    LANES,
    Array,
    Row,
    gather,
    gather_field,
    i32,
    inner,
    lane_bits,
    local,
    lowest_bit,
    prefetch,
    select,
)
from ecsphys.storage.state import CCD_SPECULATIVE, State

BATCH = 64


class _Rows(Row):
    contacts: Annotated[Array[i32], LANES]
    a: Annotated[Array[i32], LANES]
    b: Annotated[Array[i32], LANES]


class EntryList(Row):
    """Places in the active list."""

    count: int
    entries: Annotated[Array[i32], BATCH + 1]


@inner
def add_entry(batch: EntryList, index: int, wanted: bool) -> None:
    batch.entries[batch.count] = index
    batch.count += int(wanted)


@inner
def _look_ahead(s: State, index: int) -> None:
    """Fetch what an entry of the next batch will need. All at once, the fetches would stall."""
    entry = s.active[min(index + BATCH, s.active.count - 1)]
    prefetch(s.contacts[entry.contact])
    busy = s.contacts[select(entry.idle, 0, entry.contact)]
    prefetch(busy.manifold)
    prefetch(busy.impulses)


@inner
def _load_rows(s: State, batch: EntryList, start: int, rows: _Rows) -> int:
    """Fill the lanes from a list, repeating its last entry, and return how many are its own."""
    for lane in range(LANES):
        _look_ahead(s, batch.entries[min(start + lane, batch.count - 1)])
        row = s.active[batch.entries[min(start + lane, batch.count - 1)]].contact
        rows.contacts[lane] = row
        rows.a[lane], rows.b[lane] = s.contacts[row].bodies[0], s.contacts[row].bodies[1]
    return min(LANES, batch.count - start)


@inner
def skip_idle(s: State, idle: EntryList, stale: EntryList) -> None:
    rows = local(_Rows)
    # A known gap holds at any speed, unless the margin grows with speed.
    fastest = select(s.settings.ccd == CCD_SPECULATIVE, 0.0, -0.125 * PERIOD)
    for start in range(0, idle.count, LANES):
        count = _load_rows(s, idle, start, rows)
        cache = gather_field(s.contacts, rows.contacts, "cache")
        a, b = gather(s.wrapped_poses, rows.a), gather(s.wrapped_poses, rows.b)
        moved, turn_a, turn_b = change_since(cache, a, b)
        fresh = is_fresh(cache, moved, turn_a, turn_b) & (min(a.motion, b.motion) >= fastest)
        fresh = fresh & (max(a.motion, b.motion) <= 0.125 * PERIOD)
        lanes = ~lane_bits(fresh) & ((1 << count) - 1)
        while lanes != 0:
            add_entry(stale, idle.entries[start + lowest_bit(lanes)], True)
            lanes &= lanes - 1


@inner
def recycle(s: State, others: EntryList, stale: EntryList, to_classify: EntryList) -> None:
    rows = local(_Rows)
    for start in range(0, others.count, LANES):
        count = _load_rows(s, others, start, rows)
        cache = gather_field(s.contacts, rows.contacts, "cache")
        manifold = gather_field(s.contacts, rows.contacts, "manifold")
        a, b = gather(s.wrapped_poses, rows.a), gather(s.wrapped_poses, rows.b)
        moved, turn_a, turn_b = change_since(cache, a, b)
        slow = (min(a.motion, b.motion) >= 0.0) & (max(a.motion, b.motion) <= 0.125 * PERIOD)
        fresh = lane_bits(is_fresh(cache, moved, turn_a, turn_b) & slow)
        update_separations(manifold, cache, moved, turn_a, turn_b)
        # One that is still close, and bears a load or hardly moves, has nothing to decide.
        loaded = gather_field(s.contacts, rows.contacts, "impulses").total > 0.0
        stable = loaded | (a.motion + b.motion < SLOWEST_MISS * s.settings.dt)
        close = lane_bits(min(manifold.separation[0], manifold.separation[1]) <= s.settings.slop)
        settled = lane_bits(stable) & close
        first: Any = manifold.separation[0]
        second: Any = manifold.separation[1]
        for lane in range(count):
            index = others.entries[start + lane]
            entry, contact = s.active[index], s.contacts[rows.contacts[lane]]
            contact.manifold.separation[0] = first[lane]
            contact.manifold.separation[1] = second[lane]
            if not entry.solved:
                clear_impulses(contact.impulses)
            if contact.overridden:
                drop_overrides(contact)
            # An old manifold takes a corner for a wall, so a fresh one must confirm a begin.
            begins = (
                (close >> lane & 1 != 0)
                & (not contact.was_touching)
                & (not contact.passing_one_way)
            )
            entry.recycled = (fresh >> lane & 1 != 0) & (not begins)
            decided = (settled >> lane & 1 != 0) & entry.stable & entry.solved & (not entry.edited)
            entry.edited = contact.manifold_rejected = False
            add_entry(stale, index, not entry.recycled)
            add_entry(to_classify, index, entry.recycled & (not decided))
