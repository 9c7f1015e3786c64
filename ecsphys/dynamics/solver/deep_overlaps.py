"""Easing apart bodies that were spawned inside one another.

Each pair would part at `push_speed`, and along a row of them those speeds add up. So where an
island has many deep overlaps, the solver is shown only a little of each, and the rest is kept in
`withheld_depth`. A heap of n bodies is about sqrt(n) across, so in each step

    width = sqrt(n), for n the island's deep overlaps or its bodies, whichever are fewer
    shown = push_speed dt min(FULL_SPEED_WIDTH / width, 1)

and the heap as a whole spreads at about the same speed whatever its size.
"""

from ecsphys.jit import inner, kernel, sqrt
from ecsphys.storage.bodies import NONE
from ecsphys.storage.contacts import ActiveContact
from ecsphys.storage.state import State

FEWEST_DEEP_OVERLAPS = 16
"""An island with fewer is left to the solver. Empirical."""

FULL_SPEED_WIDTH = 2.0
"""In bodies, the width of a heap whose pairs may part at the full `push_speed`. Empirical."""

# A depth that is used up is left at SPENT, and the last pass takes all below NEGLIGIBLE for zero.
SPENT = 1e-30
NEGLIGIBLE = 1e-20


@inner
def _island_to_ease(s: State, entry: ActiveContact) -> int:
    """The island of a deep overlap, or NONE for any other contact."""
    return s.bodies[s.contacts[entry.contact].bodies[0]].island if entry.deep_overlap else NONE


@inner
def _count_by_island(s: State, first: int) -> None:
    """Count each island's deep overlaps, and forget those that have left the graph."""
    for index in range(first, s.active.count):
        entry = s.active[index]
        island = _island_to_ease(s, entry)
        if island == NONE:
            continue
        contact = s.contacts[entry.contact]
        if contact.colour == NONE:
            contact.withheld_depth, entry.deep_overlap = 0.0, False
        else:
            s.islands[island].scratch_count += 1


@inner
def _withhold_depths(s: State, first: int) -> None:
    """Raise each deep overlap's separations by what the solver is not yet to see."""
    for index in range(first, s.active.count):
        entry = s.active[index]
        island = _island_to_ease(s, entry)
        if island == NONE:
            continue
        contact, overlaps = s.contacts[entry.contact], s.islands[island].scratch_count
        separation = contact.manifold.separation
        width = sqrt(float(min(overlaps, s.islands[island].size)))
        shown = s.settings.push_speed * s.settings.dt * min(FULL_SPEED_WIDTH / width, 1.0)
        withheld = min(contact.withheld_depth, -min(separation[0], separation[1])) - shown
        contact.withheld_depth = max(withheld * int(overlaps >= FEWEST_DEEP_OVERLAPS), SPENT)
        separation[0] += contact.withheld_depth
        separation[1] += contact.withheld_depth


@inner
def _retire_spent(s: State, first: int) -> None:
    """Zero the counts again, and forget the overlaps that are now shown whole."""
    for index in range(first, s.active.count):
        entry = s.active[index]
        island = _island_to_ease(s, entry)
        if island == NONE:
            continue
        contact = s.contacts[entry.contact]
        s.islands[island].scratch_count = 0
        contact.withheld_depth *= int(contact.withheld_depth > NEGLIGIBLE)
        entry.deep_overlap = contact.withheld_depth > 0.0
        s.deep_overlap |= entry.deep_overlap


@kernel
def ease_deep_overlaps(s: State) -> None:
    """Call just before the solve. The narrowphase puts the true separations back."""
    s.deep_overlap, first = False, 0
    # Deep overlaps are new, so they are mostly at the end of the list.
    while first < s.active.count and not s.active[first].deep_overlap:
        first += 1
    _count_by_island(s, first)
    _withhold_depths(s, first)
    _retire_spent(s, first)
