"""Sort the solvable contacts into blocks of eight, each of one colour.

It is a counting sort. A colour has two buckets, for manifolds of two points and of one, so that
most blocks with no second point can skip it. The active list is cut into parts, which threads count
and then scatter side by side. Spare lanes hold contact 0, which has no points.

Contacts of the `OVERFLOW` colour may share bodies. Each is a block and a colour by itself; they go
first, in the order of their keys.
"""

from typing import Annotated

from ecsphys.dynamics.solver.constraint_bodies import add_colour_range
from ecsphys.jit import LANES, Array, Row, i32, inner, local, pointer_to
from ecsphys.storage.active import place_entry
from ecsphys.storage.bodies import NONE
from ecsphys.storage.contacts import OVERFLOW, ActiveContact
from ecsphys.storage.parallel import parallel_for
from ecsphys.storage.sorting import add_sort_item, can_sort, sort_by_key
from ecsphys.storage.state import State
from ecsphys.storage.workspace import BUCKETS, PARTS

# These are empirical. They bear on how well threads share the work, and never on its result.
BINS = 64  # how finely the active list is sorted by body
STEPS_BETWEEN_SORTS = 32
MIN_PART_SIZE = 256  # fewer contacts are not worth handing to another thread
SIFTED = 256  # entries at a time


class _Sifted(Row):
    entries: Annotated[Array[i32], SIFTED]


class _Bins(Row):
    cursors: Annotated[Array[i32], BINS]
    spare: ActiveContact


@inner
def _count(s: State, parts: int, begin: int, end: int) -> None:
    """Count the contacts of each bucket, in a range of parts."""
    for part in range(begin, end):
        counts = s.work.bucket_counts[part].cursors
        for bucket in range(BUCKETS):
            counts[bucket] = 0
        for index in range(s.active.count * part // parts, s.active.count * (part + 1) // parts):
            entry = s.active[index]
            entry.solved = entry.bucket != NONE
            # Those that are not solved go in the last bucket, which spares a branch.
            counts[entry.bucket + int(not entry.solved) * BUCKETS] += 1


@inner
def _scatter_to_blocks(s: State, parts: int, begin: int, end: int) -> None:
    """Put each contact in its bucket's next lane, in a range of parts."""
    blocks, solved = s.work.contact_blocks, local(_Sifted).entries
    for part in range(begin, end):
        cursors, stop = s.work.bucket_counts[part].cursors, s.active.count * (part + 1) // parts
        for start in range(s.active.count * part // parts, stop, SIFTED):
            # Listing those to solve first spares a branch that cannot be predicted.
            count = 0
            for index in range(start, min(start + SIFTED, stop)):
                solved[count], bucket = index, s.active[index].bucket
                count += int((bucket >= 0) & (bucket < 2 * OVERFLOW))
            for place in range(count):
                entry = s.active[solved[place]]
                lane = cursors[entry.bucket]
                cursors[entry.bucket] = lane + 1
                blocks[lane >> 3].contacts[lane & 7] = entry.contact


@inner
def _list_overflow(s: State, parts: int) -> None:
    """Fill `sort_buffer` with the contacts that found no colour."""
    s.sort_buffer.count = total = 0
    for part in range(parts):
        counts = s.work.bucket_counts[part].cursors
        total += counts[2 * OVERFLOW] + counts[2 * OVERFLOW + 1]
    for index in range(s.active.count if total > 0 else 0):
        entry = s.active[index]
        if entry.bucket >= 2 * OVERFLOW:
            add_sort_item(s.sort_buffer, s.contacts[entry.contact].key, entry.contact, 0)


@inner
def _sort_by_body(s: State) -> None:
    """Put the active list roughly in the bodies' order, so that each thread keeps to its own."""
    count, items, bins = s.active.count, s.sort_buffer, local(_Bins)
    cursors = bins.cursors
    for bin_index in range(BINS):
        cursors[bin_index] = 0
    # An item's `first` is its entry's bin, and its `second` is where the entry belongs.
    for index in range(count):
        bodies = s.contacts[s.active[index].contact].bodies
        later = max(s.bodies[bodies[0]].solver_index, s.bodies[bodies[1]].solver_index)
        items[index].first = bin_index = later * BINS // s.awake.count
        cursors[bin_index] += 1
    start = 0
    for bin_index in range(BINS):
        cursors[bin_index], start = start, start + cursors[bin_index]
    for index in range(count):
        items[index].second = cursors[items[index].first]
        cursors[items[index].first] += 1
    # Each entry is swapped to its place, with its item following along.
    for index in range(count):
        while items[index].second != index:
            place = items[index].second
            bins.spare = s.active[place]
            s.active[place] = s.active[index]
            s.active[index] = bins.spare
            items[index].second, items[place].second = items[place].second, place
        place_entry(s, index)


@inner
def lay_out_contacts(s: State) -> bool:
    """Fill `contact_blocks` and `contact_colours`. Returns False if they do not fit."""
    blocks, colours = s.work.contact_blocks, s.work.contact_colours
    parts = PARTS if s.queue.workers > 0 and s.active.count > MIN_PART_SIZE * PARTS else 1
    if parts > 1 and s.step % STEPS_BETWEEN_SORTS == 0:
        s.sort_buffer.count = s.active.count
        if s.sort_buffer.count > s.sort_buffer.capacity:
            return False
        _sort_by_body(s)
    parallel_for(s, pointer_to(_count, s), parts, 0, parts, 1)
    _list_overflow(s, parts)
    colours.count, blocks.count = 0, s.sort_buffer.count
    for index in range(s.sort_buffer.count):
        add_colour_range(colours, index, index + 1)
    # Turn each count into the lane at which its contacts start.
    for colour in range(OVERFLOW):
        begin = blocks.count
        lane = LANES * begin
        for bucket in range(2 * colour, 2 * colour + 2):
            for part in range(parts):
                cursors = s.work.bucket_counts[part].cursors
                cursors[bucket], lane = lane, lane + cursors[bucket]
        blocks.count = (lane + LANES - 1) // LANES
        if blocks.count > begin:
            add_colour_range(colours, begin, blocks.count)
    fits = blocks.count <= blocks.capacity and colours.count <= colours.capacity
    if not (fits and can_sort(s.sort_buffer)):
        return False

    for index in range(colours.count):
        for lane in range(LANES):
            blocks[colours[index].end - 1].contacts[lane] = 0
    sort_by_key(s.sort_buffer)
    for index in range(s.sort_buffer.count):
        blocks[index].contacts[0] = s.sort_buffer[index].first
    parallel_for(s, pointer_to(_scatter_to_blocks, s), parts, 0, parts, 1)
    return True
