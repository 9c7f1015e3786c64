"""Sort the solvable contacts into blocks of one colour.

The active list is cut into parts, which threads count and then deal out side by side.
"""

from typing import Annotated

from ecsphys.dynamics.solver.constraint_bodies import add_group
from ecsphys.jit import LANES, Array, Row, i32, inner, local, pointer_to
from ecsphys.storage.active import place_entry
from ecsphys.storage.bodies import NONE
from ecsphys.storage.contacts import OVERFLOW, Active
from ecsphys.storage.parallel import share
from ecsphys.storage.sorting import add_keyed, can_sort, sort_keyed
from ecsphys.storage.state import State
from ecsphys.storage.workspace import BUCKETS, PARTS

SHELVES = 64
STEPS_BETWEEN_TIDYING = 32


class _Shelves(Row):
    cursors: Annotated[Array[i32], SHELVES]
    spare: Active


@inner
def _count(s: State, parts: int, begin: int, end: int) -> None:
    for part in range(begin, end):
        counts = s.work.tallies[part].cursors
        for bucket in range(BUCKETS):
            counts[bucket] = 0
        for index in range(s.active.count * part // parts, s.active.count * (part + 1) // parts):
            entry = s.active[index]
            entry.solved = entry.bucket != NONE
            # Those that are not solved go in the last bucket, which spares a branch.
            counts[entry.bucket + int(not entry.solved) * BUCKETS] += 1


@inner
def _deal(s: State, parts: int, begin: int, end: int) -> None:
    blocks = s.work.contact_blocks
    for part in range(begin, end):
        cursors = s.work.tallies[part].cursors
        for index in range(s.active.count * part // parts, s.active.count * (part + 1) // parts):
            entry = s.active[index]
            if 0 <= entry.bucket < 2 * OVERFLOW:
                lane = cursors[entry.bucket]
                cursors[entry.bucket] = lane + 1
                blocks[lane >> 3].contacts[lane & 7] = entry.contact


@inner
def _list_overflow(s: State, parts: int) -> None:
    s.keyed.count = total = 0
    for part in range(parts):
        counts = s.work.tallies[part].cursors
        total += counts[2 * OVERFLOW] + counts[2 * OVERFLOW + 1]
    for index in range(s.active.count if total > 0 else 0):
        entry = s.active[index]
        if entry.bucket >= 2 * OVERFLOW:
            add_keyed(s.keyed, s.contacts[entry.contact].key, entry.contact, 0)


@inner
def _tidy(s: State) -> None:
    """Put the active list roughly in the bodies' order, so that each thread keeps to its own."""
    count, shelves = s.active.count, local(_Shelves)
    cursors = shelves.cursors
    for shelf in range(SHELVES):
        cursors[shelf] = 0
    for index in range(count):
        bodies = s.contacts[s.active[index].contact].bodies
        slot = max(s.bodies[bodies[0]].slot, s.bodies[bodies[1]].slot)
        s.keyed[index].first = shelf = slot * SHELVES // s.awake.count
        cursors[shelf] += 1
    start = 0
    for shelf in range(SHELVES):
        cursors[shelf], start = start, start + cursors[shelf]
    for index in range(count):
        s.keyed[index].second = cursors[s.keyed[index].first]
        cursors[s.keyed[index].first] += 1
    # Each entry is swapped to its place, with `keyed` following along.
    for index in range(count):
        while s.keyed[index].second != index:
            place = s.keyed[index].second
            shelves.spare = s.active[place]
            s.active[place] = s.active[index]
            s.active[index] = shelves.spare
            s.keyed[index].second, s.keyed[place].second = s.keyed[place].second, place
        place_entry(s, index)


@inner
def lay_out_contacts(s: State) -> bool:
    """Returns False if they do not fit."""
    blocks, groups = s.work.contact_blocks, s.work.contact_groups
    parts = PARTS if s.team.helpers > 0 and s.active.count > 256 * PARTS else 1
    if parts > 1 and s.step % STEPS_BETWEEN_TIDYING == 0:
        s.keyed.count = s.active.count
        if s.keyed.count > s.keyed.capacity:
            return False
        _tidy(s)
    share(s, pointer_to(_count, s), parts, 0, parts, 1)
    _list_overflow(s, parts)
    groups.count, blocks.count = 0, s.keyed.count
    for index in range(s.keyed.count):
        add_group(groups, index, index + 1)
    for colour in range(OVERFLOW):
        begin = blocks.count
        lane = LANES * begin
        for bucket in range(2 * colour, 2 * colour + 2):
            for part in range(parts):
                cursors = s.work.tallies[part].cursors
                cursors[bucket], lane = lane, lane + cursors[bucket]
        blocks.count = (lane + LANES - 1) // LANES
        if blocks.count > begin:
            add_group(groups, begin, blocks.count)
    if blocks.count > blocks.capacity or groups.count > groups.capacity or not can_sort(s.keyed):
        return False

    for index in range(groups.count):
        for lane in range(LANES):
            blocks[groups[index].end - 1].contacts[lane] = 0
    sort_keyed(s.keyed)
    for index in range(s.keyed.count):
        blocks[index].contacts[0] = s.keyed[index].first
    share(s, pointer_to(_deal, s), parts, 0, parts, 1)
    return True
