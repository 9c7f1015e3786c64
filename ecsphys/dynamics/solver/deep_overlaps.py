"""Easing apart bodies that were spawned inside one another.

Each pair would part at `push_speed`, and along a row of them those speeds add up. So where an
island has many deep overlaps, the solver is shown only a little of each, and the rest is kept in
`withheld_depth`. A heap of n bodies is about sqrt(n) across, so in each step

    width = sqrt(n), for n the island's deep overlaps or its bodies, whichever are fewer
    shown = push_speed dt min(FULL_SPEED_WIDTH / width, 1)

and the heap as a whole spreads at about the same speed whatever its size.
"""

from ecsphys.jit import inner, kernel, select, sqrt
from ecsphys.storage.bodies import NONE, Island
from ecsphys.storage.contacts import Contact
from ecsphys.storage.sorting import can_sort
from ecsphys.storage.state import State

FEWEST_DEEP_OVERLAPS = 16
"""An island with fewer is left to the solver. Empirical."""

FULL_SPEED_WIDTH = 2.0
"""In bodies, the width of a heap whose pairs may part at the full `push_speed`. Empirical."""

NEGLIGIBLE = 1e-20
"""A withheld depth below this is used up."""


@inner
def _list_deep(s: State) -> None:
    """Fill `sort_buffer` with the entries of the deep overlaps."""
    listed, count = s.sort_buffer, 0
    for index in range(s.active.count):
        # A branch here could not be predicted.
        listed[min(count, listed.capacity - 1)].first = index
        count += int(s.active[index].deep_overlap)
    listed.count = count


@inner
def _count_by_island(s: State) -> None:
    """Note each one's island beside it, and count those that are still in the graph."""
    listed, kept = s.sort_buffer, 0
    for index in range(listed.count):
        contact = s.contacts[s.active[listed[index].first].contact]
        island = s.bodies[contact.bodies[0]].island
        if island != NONE:
            s.islands[island].scratch_count += int(contact.colour != NONE)
            listed[kept].first, listed[kept].second = listed[index].first, island
            kept += 1
    listed.count = kept


@inner
def _withhold_depth(s: State, contact: Contact, island: Island) -> None:
    """Raise a deep overlap's separations by what the solver is not yet to see."""
    separation, overlaps = contact.manifold.separation, island.scratch_count
    width = sqrt(float(min(overlaps, island.size)))
    shown = s.settings.push_speed * s.settings.dt * min(FULL_SPEED_WIDTH / width, 1.0)
    withheld = min(contact.withheld_depth, -min(separation[0], separation[1])) - shown
    is_eased = overlaps >= FEWEST_DEEP_OVERLAPS and withheld > NEGLIGIBLE
    contact.withheld_depth = select(is_eased, withheld, 0.0)
    separation[0] += contact.withheld_depth
    separation[1] += contact.withheld_depth


@kernel
def ease_deep_overlaps(s: State) -> int:
    """Call just before the solve. The narrowphase puts the true separations back.

    Returns how many there are, and does nothing unless `sort_buffer` has room for twice that.
    """
    listed = s.sort_buffer
    _list_deep(s)
    if not can_sort(listed):
        return listed.count
    _count_by_island(s)
    s.deep_overlap = False
    for index in range(listed.count):
        entry = s.active[listed[index].first]
        contact = s.contacts[entry.contact]
        if contact.colour == NONE:
            contact.withheld_depth = 0.0
        else:
            _withhold_depth(s, contact, s.islands[listed[index].second])
        entry.deep_overlap = contact.withheld_depth > 0.0
        s.deep_overlap |= entry.deep_overlap
    for index in range(listed.count):
        s.islands[listed[index].second].scratch_count = 0
    return listed.count
