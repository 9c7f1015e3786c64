"""Put an island to sleep once all its bodies have been slow for long enough.

A body is `ready_to_sleep` when it has stayed below `sleep_speed` for `sleep_time`, which
`finalize_body` judges. It cannot sleep alone, since its neighbours' impulses hold it where it is.
So each island counts its ready bodies, and sleeps when that count is its size, unless a conveyor
belt is carrying one of them.

An island that `needs_split` is split instead: at once if all of it is ready, and from `next_split`
on if only part is. Its pieces can sleep from the next step.
"""

from ecsphys.collision.broadphase.fat_boxes import fit_boxes
from ecsphys.dynamics.islands.awake import count_still_time, remove_awake, wake_and_reset_timer
from ecsphys.dynamics.islands.connectivity import split_island
from ecsphys.jit import Vec, inner, kernel
from ecsphys.storage.bodies import AT_REST, CONTACTS, FIRST_AWAKE, NONE
from ecsphys.storage.contacts import Contact
from ecsphys.storage.edges import next_edge
from ecsphys.storage.state import State

SLIPPING_SHARE = 0.99
"""Friction at this share of its limit is slipping, whatever float32 has made of the sums."""


@inner
def _put_to_sleep(s: State, index: int) -> None:
    """Stop an island's bodies, and take them off the awake list."""
    row = s.islands[index].first
    for _ in range(s.islands[index].size):
        body = s.bodies[row]
        body.velocity, body.spin = Vec(0.0, 0.0), 0.0
        body.force, body.torque = Vec(0.0, 0.0), 0.0
        if s.awake[body.solver_index].left_fat_box:
            fit_boxes(s, body)
        remove_awake(s, row)
        row = body.island_next


@inner
def _is_carried(contact: Contact) -> bool:
    """Whether a contact is a running belt that grips. One that slips is moving nothing."""
    manifold, impulses = contact.manifold, contact.impulses
    grip = SLIPPING_SHARE * manifold.friction * impulses.step_normal
    return manifold.tangent_speed != 0.0 and abs(impulses.step_tangent) < grip


@inner
def _rides_a_belt(s: State, index: int) -> bool:
    """Whether a belt, however slow, carries a body of an island. That body's wait begins again."""
    row = s.islands[index].first
    for _ in range(s.islands[index].size):
        edge = s.bodies[row].first_edge[CONTACTS]
        while edge != NONE:
            if _is_carried(s.contacts[edge >> 1]):
                wake_and_reset_timer(s, row)
                return True
            edge = next_edge(s.contacts, edge)
        row = s.bodies[row].island_next
    return False


@kernel
def count_verdicts(s: State) -> None:
    """Plugins' rules have left in `ready_to_sleep` whether each body is still."""
    for place in range(FIRST_AWAKE, s.awake.count):
        entry = s.awake[place]
        body = s.bodies[entry.body]
        count_still_time(s, entry, body, entry.ready_to_sleep and body.options.can_sleep)


@kernel
def sleep_islands(s: State) -> None:
    """Only ready bodies are read, so a lively world pays for one pass over a short list."""
    islands = s.sort_buffer
    islands.count = 0
    for place in range(FIRST_AWAKE, s.awake.count):
        entry = s.awake[place]
        if entry.ready_to_sleep:
            index = s.bodies[entry.body].island
            if s.islands[index].scratch_count == 0:
                islands[islands.count].first = index
                islands.count += 1
            s.islands[index].scratch_count += 1
    for listed in range(islands.count):
        index = islands[listed].first
        island = s.islands[index]
        ready = island.scratch_count == island.size
        island.scratch_count = 0
        if island.needs_split and (ready or s.step >= island.next_split):
            split_island(s, index)
        elif ready and not _rides_a_belt(s, index):
            _put_to_sleep(s, index)


@kernel
def force_sleep(s: State, row: int) -> None:
    """Put a body to sleep now, with all that it is connected to."""
    body = s.bodies[row]
    if body.island != NONE and body.solver_index != AT_REST:
        if s.islands[body.island].needs_split:
            split_island(s, body.island)
        _put_to_sleep(s, body.island)
        s.edited = True


@kernel
def wake_body(s: State, row: int) -> None:
    wake_and_reset_timer(s, row)


@kernel
def wake_carried(s: State) -> None:
    """Wake the sleepers in `index_buffer`, which CCD has moved."""
    for index in range(s.index_buffer.count):
        wake_and_reset_timer(s, s.index_buffer[index])
        fit_boxes(s, s.bodies[s.index_buffer[index]])


@kernel
def wake_all(s: State) -> None:
    for row in range(s.bodies.count):
        if s.bodies[row].entity != 0:
            wake_and_reset_timer(s, row)
