"""Bodies that were spawned inside one another.

Each pair would part at `push_speed`, and along a row of them those speeds add up. So in a crowd the
solver is shown the overlap a little at a time, more slowly the wider the crowd is.
"""

from ecsphys.jit import kernel, sqrt
from ecsphys.storage.bodies import NONE
from ecsphys.storage.state import State

CROWD = 16
"""An island with fewer jammed contacts is left to the solver."""


@kernel
def ease_jams(s: State) -> None:
    """Call just before the solve. The narrowphase puts the true separations back."""
    s.jammed, first = False, 0
    # Jams are new, so they are mostly at the end of the list.
    while first < s.active.count and not s.active[first].jammed:
        first += 1
    # Count each island's jams, ease them, and zero the counts again.
    for stage in range(3):
        for index in range(first, s.active.count):
            entry = s.active[index]
            contact = s.contacts[entry.contact]
            if not entry.jammed or s.bodies[contact.bodies[0]].island == NONE:
                continue
            island = s.islands[s.bodies[contact.bodies[0]].island]
            if stage == 0 and contact.colour == NONE:
                contact.hidden, entry.jammed = 0.0, False
            elif stage == 0:
                island.drowsy += 1
            elif stage == 1:
                separation = contact.patch.separation
                width = sqrt(float(min(island.drowsy, island.size)))
                shown = s.tuning.push_speed * s.tuning.dt * min(2.0 / width, 1.0)
                hidden = min(contact.hidden, -min(separation[0], separation[1])) - shown
                # It stays above zero until the last stage has come by.
                contact.hidden = max(hidden * int(island.drowsy >= CROWD), 1e-30)
                separation[0] += contact.hidden
                separation[1] += contact.hidden
            else:
                island.drowsy = 0
                contact.hidden *= int(contact.hidden > 1e-20)
                entry.jammed = contact.hidden > 0.0
                s.jammed |= entry.jammed
