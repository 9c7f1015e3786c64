"""Bodies that were spawned inside one another.

Each pair would part at `push_speed`, and along a row of them those speeds add up. So in a crowd the
solver is shown the overlap a little at a time, more slowly the wider the crowd is.
"""

from ecsphys.jit import kernel, sqrt
from ecsphys.storage.bodies import NONE
from ecsphys.storage.state import State

FEWEST_DEEP_OVERLAPS = 16
"""An island with fewer jammed contacts is left to the solver."""


@kernel
def ease_deep_overlaps(s: State) -> None:
    """Call just before the solve. The narrowphase puts the true separations back."""
    s.deep_overlap, first = False, 0
    # Jams are new, so they are mostly at the end of the list.
    while first < s.active.count and not s.active[first].deep_overlap:
        first += 1
    # Count each island's jams, ease them, and zero the counts again.
    for stage in range(3):
        for index in range(first, s.active.count):
            entry = s.active[index]
            contact = s.contacts[entry.contact]
            if not entry.deep_overlap or s.bodies[contact.bodies[0]].island == NONE:
                continue
            island = s.islands[s.bodies[contact.bodies[0]].island]
            if stage == 0 and contact.colour == NONE:
                contact.withheld_depth, entry.deep_overlap = 0.0, False
            elif stage == 0:
                island.scratch_count += 1
            elif stage == 1:
                separation = contact.manifold.separation
                width = sqrt(float(min(island.scratch_count, island.size)))
                shown = s.settings.push_speed * s.settings.dt * min(2.0 / width, 1.0)
                hidden = min(contact.withheld_depth, -min(separation[0], separation[1])) - shown
                # It stays above zero until the last stage has come by.
                contact.withheld_depth = max(
                    hidden * int(island.scratch_count >= FEWEST_DEEP_OVERLAPS), 1e-30
                )
                separation[0] += contact.withheld_depth
                separation[1] += contact.withheld_depth
            else:
                island.scratch_count = 0
                contact.withheld_depth *= int(contact.withheld_depth > 1e-20)
                entry.deep_overlap = contact.withheld_depth > 0.0
                s.deep_overlap |= entry.deep_overlap
