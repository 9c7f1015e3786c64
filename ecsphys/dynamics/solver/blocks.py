"""Sort the solvable contacts into blocks of one colour.

The active list is cut into parts, which threads count and then deal out side by side.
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

BINS = 64
STEPS_BETWEEN_SORTS = 32


class _Bins(Row):
    cursors: Annotated[Array[i32], BINS]
    spare: ActiveContact


@inner
def _count(s: State, parts: int, begin: int, end: int) -> None:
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
    blocks = s.work.contact_blocks
    for part in range(begin, end):
        cursors = s.work.bucket_counts[part].cursors
        for index in range(s.active.count * part // parts, s.active.count * (part + 1) // parts):
            entry = s.active[index]
            if 0 <= entry.bucket < 2 * OVERFLOW:
                lane = cursors[entry.bucket]
                cursors[entry.bucket] = lane + 1
                blocks[lane >> 3].contacts[lane & 7] = entry.contact


@inner
def _list_overflow(s: State, parts: int) -> None:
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
    count, bins = s.active.count, local(_Bins)
    cursors = bins.cursors
    for bin_index in range(BINS):
        cursors[bin_index] = 0
    for index in range(count):
        bodies = s.contacts[s.active[index].contact].bodies
        solver_index = max(s.bodies[bodies[0]].solver_index, s.bodies[bodies[1]].solver_index)
        s.sort_buffer[index].first = bin_index = solver_index * BINS // s.awake.count
        cursors[bin_index] += 1
    start = 0
    for bin_index in range(BINS):
        cursors[bin_index], start = start, start + cursors[bin_index]
    for index in range(count):
        s.sort_buffer[index].second = cursors[s.sort_buffer[index].first]
        cursors[s.sort_buffer[index].first] += 1
    # Each entry is swapped to its place, with `sort_buffer` following along.
    for index in range(count):
        while s.sort_buffer[index].second != index:
            place = s.sort_buffer[index].second
            bins.spare = s.active[place]
            s.active[place] = s.active[index]
            s.active[index] = bins.spare
            s.sort_buffer[index].second, s.sort_buffer[place].second = (
                s.sort_buffer[place].second,
                place,
            )
        place_entry(s, index)


@inner
def lay_out_contacts(s: State) -> bool:
    """Returns False if they do not fit."""
    blocks, colours = s.work.contact_blocks, s.work.contact_colours
    parts = PARTS if s.queue.workers > 0 and s.active.count > 256 * PARTS else 1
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
    if (
        blocks.count > blocks.capacity
        or colours.count > colours.capacity
        or not can_sort(s.sort_buffer)
    ):
        return False

    for index in range(colours.count):
        for lane in range(LANES):
            blocks[colours[index].end - 1].contacts[lane] = 0
    sort_by_key(s.sort_buffer)
    for index in range(s.sort_buffer.count):
        blocks[index].contacts[0] = s.sort_buffer[index].first
    parallel_for(s, pointer_to(_scatter_to_blocks, s), parts, 0, parts, 1)
    return True
