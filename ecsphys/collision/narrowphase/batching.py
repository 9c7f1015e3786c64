"""The narrowphase's rule, arranged for speed. `update.py` has the rule itself.

Taking one contact at a time would mean a branch that cannot be predicted, and a wait for memory, at
each. So a batch of them is sorted into lists by what they need. Every loop then takes one path, the
tests of `recycling.py` run in eight lanes, and rows are prefetched before they are read.

    idle   --skip_idle--> nothing more, or stale
    others --recycle----> nothing more, or stale, or to_classify
    stale  --computed---> to_classify
"""

from typing import Annotated, Any

from ecsphys.collision.broadphase.pairs import clear_impulses, drop_overrides
from ecsphys.collision.narrowphase.classify import SLOWEST_MISS
from ecsphys.collision.narrowphase.curvature import follow_separations
from ecsphys.collision.narrowphase.recycling import (
    MOST_MOTION,
    can_keep,
    change_since,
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
from ecsphys.storage.contacts import ActiveContact, Contact
from ecsphys.storage.prefetching import prefetch_lines
from ecsphys.storage.state import CCD_SPECULATIVE, State

BATCH = 64
"""Enough contacts to fill the lanes, and few enough to stay in the nearest cache. Empirical."""

FEWEST_TO_PREFETCH = 2048
"""Fewer contacts stay in the cache from one step to the next. Empirical."""


class _Rows(Row):
    """For each lane, the rows of a contact and of its bodies."""

    contacts: Annotated[Array[i32], LANES]
    a: Annotated[Array[i32], LANES]
    b: Annotated[Array[i32], LANES]


class EntryList(Row):
    """Places in the active list."""

    count: int
    entries: Annotated[Array[i32], BATCH + 1]


class Batch(Row):
    """Up to `BATCH` active contacts, listed by what they need next."""

    idle: EntryList  # they had no points, and may be skipped
    others: EntryList  # they may be recycled
    stale: EntryList  # they need a new manifold
    to_classify: EntryList


@inner
def add_entry(listed: EntryList, index: int, wanted: bool) -> None:
    """Append if `wanted`, without a branch."""
    listed.entries[listed.count] = index
    listed.count += int(wanted)


@inner
def fill_batch(s: State, batch: Batch, start: int, end: int, edited_only: bool) -> None:
    """Begin a batch with the active contacts from `start`, stopping short of `end`."""
    idle = others = 0
    for index in range(start, min(start + BATCH, end)):
        entry = s.active[index]
        edited, is_idle = entry.edited, entry.idle
        entry.seen = edited | (not edited_only)
        if edited_only and not edited:
            continue
        batch.idle.entries[idle] = batch.others.entries[others] = index
        idle += int(is_idle & (not edited))
        others += int(edited | (not is_idle))
    batch.idle.count, batch.others.count = idle, others
    batch.stale.count = batch.to_classify.count = 0


@inner
def _look_ahead(s: State, index: int) -> None:
    """Fetch what an entry of the next batch will need. All at once, the fetches would stall."""
    entry = s.active[min(index + BATCH, s.active.count - 1)]
    prefetch(s.contacts[entry.contact])
    prefetch_lines(s.contacts[entry.contact * int(not entry.idle)], 1, 3)


@inner
def _fill_lanes(s: State, listed: EntryList, start: int, rows: _Rows) -> int:
    """Fill the lanes from a list, repeating its last entry, and return how many are its own."""
    count = min(LANES, listed.count - start)
    for lane in range(LANES):
        index = listed.entries[start + min(lane, count - 1)]
        if s.active.count > FEWEST_TO_PREFETCH:
            _look_ahead(s, index)
        rows.contacts[lane] = row = s.active[index].contact
        rows.a[lane], rows.b[lane] = s.contacts[row].bodies[0], s.contacts[row].bodies[1]
    return count


@inner
def skip_idle(s: State, batch: Batch) -> None:
    """Leave alone the pairs with no points that cannot have closed their gap."""
    idle, rows = batch.idle, local(_Rows)
    # A known gap holds for a fast body too, whose motion is negative, unless the margin grows with
    # speed.
    least_motion = select(s.settings.ccd == CCD_SPECULATIVE, 0.0, -MOST_MOTION)
    for start in range(0, idle.count, LANES):
        count = _fill_lanes(s, idle, start, rows)
        cache = gather_field(s.contacts, rows.contacts, "cache")
        a, b = gather(s.wrapped_poses, rows.a), gather(s.wrapped_poses, rows.b)
        moved, turn_a, turn_b = change_since(cache, a, b)
        kept = can_keep(cache, moved, turn_a, turn_b) & (min(a.motion, b.motion) >= least_motion)
        kept = kept & (max(a.motion, b.motion) <= MOST_MOTION)
        lanes = ~lane_bits(kept) & ((1 << count) - 1)
        while lanes != 0:
            add_entry(batch.stale, idle.entries[start + lowest_bit(lanes)], True)
            lanes &= lanes - 1


@inner
def _forget_last_step(entry: ActiveContact, contact: Contact) -> None:
    """Drop what held for one step only."""
    if not entry.solved:
        clear_impulses(contact.impulses)
    if contact.overridden:
        drop_overrides(contact)
    entry.edited = contact.manifold_rejected = False


@inner
def recycle(s: State, batch: Batch) -> None:
    """Keep the manifolds that are still good, with new separations. A fast body keeps none."""
    others, rows = batch.others, local(_Rows)
    for start in range(0, others.count, LANES):
        count = _fill_lanes(s, others, start, rows)
        cache = gather_field(s.contacts, rows.contacts, "cache")
        a, b = gather(s.wrapped_poses, rows.a), gather(s.wrapped_poses, rows.b)
        moved, turn_a, turn_b = change_since(cache, a, b)
        slow = (min(a.motion, b.motion) >= 0.0) & (max(a.motion, b.motion) <= MOST_MOTION)
        kept = lane_bits(can_keep(cache, moved, turn_a, turn_b) & slow)
        if kept == 0:
            for lane in range(count):
                index = others.entries[start + lane]
                _forget_last_step(s.active[index], s.contacts[rows.contacts[lane]])
                add_entry(batch.stale, index, True)
            continue
        manifold = gather_field(s.contacts, rows.contacts, "manifold")
        follow_separations(manifold, cache, moved, turn_a, turn_b)
        # A contact that is still close can stop being solvable only as a near miss, and is not
        # tested for that if it was pushed or hardly moves.
        pushed = gather_field(s.contacts, rows.contacts, "impulses").step_normal > 0.0
        cannot_miss = pushed | (a.motion + b.motion < SLOWEST_MISS * s.settings.dt)
        close = lane_bits(min(manifold.separation[0], manifold.separation[1]) <= s.settings.slop)
        holds = lane_bits(cannot_miss) & close
        first: Any = manifold.separation[0]
        second: Any = manifold.separation[1]
        # Most of a resting pile needs nothing more.
        unchanged = kept & holds
        for lane in range(count):
            index = others.entries[start + lane]
            entry, contact = s.active[index], s.contacts[rows.contacts[lane]]
            contact.manifold.separation[0] = first[lane]
            contact.manifold.separation[1] = second[lane]
            settled = entry.stable & entry.solved & contact.was_touching
            settled &= not (entry.edited | contact.overridden | contact.manifold_rejected)
            entry.recycled = True
            unchanged &= ~(int(not settled) << lane)
        lanes = ~unchanged & ((1 << count) - 1)
        while lanes != 0:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            index = others.entries[start + lane]
            entry, contact = s.active[index], s.contacts[rows.contacts[lane]]
            # An old manifold takes a corner for a wall, so a new one must confirm a begin.
            is_close = close >> lane & 1 != 0
            begins = is_close & (not contact.was_touching) & (not contact.passing_one_way)
            entry.recycled = (kept >> lane & 1 != 0) & (not begins)
            decided = (holds >> lane & 1 != 0) & entry.stable & entry.solved & (not entry.edited)
            _forget_last_step(entry, contact)
            add_entry(batch.stale, index, not entry.recycled)
            add_entry(batch.to_classify, index, entry.recycled & (not decided))


@inner
def prefetch_stale(s: State, batch: Batch, place: int) -> None:
    """Start fetching what a stale contact's manifold will be computed from, and stored in."""
    if place < batch.stale.count:
        contact = s.contacts[s.active[batch.stale.entries[place]].contact]
        prefetch_lines(contact, 1, 4)
        for side in range(2):
            prefetch(s.fixtures[contact.fixtures[side]])
            prefetch_lines(s.bodies[contact.bodies[side]], 0, 3)
