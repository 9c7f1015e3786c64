"""Islands: the connected components of the constraint graph.

The nodes are dynamic bodies, and the edges are joints and the contacts that have a colour. Static
and kinematic bodies belong to no island, or the ground would join everything into one. An island's
bodies form a ring, through `island_next` and `island_previous`.

Islands last from step to step, like Erin Catto's persistent islands in Box2D. A new edge merges two
at once. A lost edge only sets `needs_split`, since an island that is too large does no harm until
part of it could sleep, or be rigid. Only then does a breadth-first search find its pieces.
"""

from ecsphys.jit import inner
from ecsphys.storage.bodies import CONTACTS, JOINTS, NONE
from ecsphys.storage.edges import far_body, next_edge
from ecsphys.storage.state import State

UNVISITED = -2
"""The island of a body that a split has yet to reach."""

STEPS_BETWEEN_SPLITS = 12
"""Spares a restless pile a search in every step, but may delay a piece's sleep. Empirical."""


@inner
def create_island(s: State, row: int) -> int:
    """Make an island of one body."""
    index = s.free_island
    if index != NONE:
        s.free_island = s.islands[index].first
    else:
        index = s.islands.count
        s.islands.count += 1
    s.island_count += 1
    island, body = s.islands[index], s.bodies[row]
    island.first, island.size = row, 1
    island.needs_split, island.scratch_count, island.next_split = False, 0, 0
    island.rigid_steps = island.strained_steps = 0
    body.island, body.island_next, body.island_previous = index, row, row
    return index


@inner
def _free_island(s: State, index: int) -> None:
    s.islands[index].first, s.islands[index].size = s.free_island, 0
    s.free_island = index
    s.island_count -= 1


@inner
def _add_to_island(s: State, index: int, row: int) -> None:
    """Put a body at the end of an island's ring."""
    island, body = s.islands[index], s.bodies[row]
    head = s.bodies[island.first]
    body.island, body.island_next, body.island_previous = index, island.first, head.island_previous
    s.bodies[head.island_previous].island_next = row
    head.island_previous = row
    island.size += 1


@inner
def leave_island(s: State, row: int) -> None:
    """Take a body out of its island, and free the island if that empties it."""
    body = s.bodies[row]
    if body.island == NONE:
        return
    island = s.islands[body.island]
    s.bodies[body.island_previous].island_next = body.island_next
    s.bodies[body.island_next].island_previous = body.island_previous
    island.first = body.island_next
    island.size -= 1
    if island.size == 0:
        _free_island(s, body.island)
    body.island = NONE


@inner
def merge_islands(s: State, first: int, second: int) -> None:
    """Move the smaller island's bodies to the larger. Both must be awake, or both asleep."""
    if first == second or first == NONE or second == NONE:
        return
    if s.islands[first].size < s.islands[second].size:
        first, second = second, first
    row = s.islands[second].first
    for _ in range(s.islands[second].size):
        following = s.bodies[row].island_next
        _add_to_island(s, first, row)
        row = following
    kept, lost = s.islands[first], s.islands[second]
    kept.needs_split |= lost.needs_split
    kept.rigid_steps = max(kept.rigid_steps, lost.rigid_steps)
    kept.strained_steps = max(kept.strained_steps, lost.strained_steps)
    _free_island(s, second)


@inner
def split_island(s: State, index: int) -> None:
    """Replace an island by its connected pieces. Each piece's ring is its own search queue."""
    members = s.index_buffer
    members.count = 0
    whole = s.islands[index]
    row, rigid_steps, strained_steps = whole.first, whole.rigid_steps, whole.strained_steps
    for _ in range(whole.size):
        members.append(row)
        s.bodies[row].island = UNVISITED
        row = s.bodies[row].island_next
    _free_island(s, index)
    for member in range(members.count):
        seed = row = members[member]
        if s.bodies[seed].island != UNVISITED:
            continue
        piece = create_island(s, seed)
        s.islands[piece].next_split = s.step + STEPS_BETWEEN_SPLITS
        s.islands[piece].rigid_steps, s.islands[piece].strained_steps = rigid_steps, strained_steps
        while True:
            edge = s.bodies[row].first_edge[CONTACTS]
            while edge != NONE:
                other = far_body(s.contacts, edge)
                if s.contacts[edge >> 1].colour != NONE and s.bodies[other].island == UNVISITED:
                    _add_to_island(s, piece, other)
                edge = next_edge(s.contacts, edge)
            edge = s.bodies[row].first_edge[JOINTS]
            while edge != NONE:
                if s.bodies[far_body(s.joints, edge)].island == UNVISITED:
                    _add_to_island(s, piece, far_body(s.joints, edge))
                edge = next_edge(s.joints, edge)
            row = s.bodies[row].island_next
            if row == seed:
                break
