"""The lists of contacts and joints that a step works on.

Those of sleeping bodies are left out, which is why sleepers cost nothing. Each constraint knows its
`entry` in its list, and the last entry fills the place of one that is removed.
"""

from ecsphys.jit import inner, lowest_bit
from ecsphys.storage.bodies import AT_REST, DYNAMIC, NONE
from ecsphys.storage.contacts import HIT, PRE_SOLVE, ActiveContact, Contact
from ecsphys.storage.state import LISTENER_BITS, State

RUN = 32
"""Most contacts are not watched, so they are passed over this many at a time."""


@inner
def is_wanted(s: State, event_type: int, contact: Contact) -> bool:
    """Whether some listener's filters may match this pair."""
    if not s.listener_masks.wants[event_type]:
        return False
    bits = s.fixtures[contact.fixtures[0]].listener_bits | 1
    others = s.fixtures[contact.fixtures[1]].listener_bits | 1
    while bits != 0:
        if s.listener_masks.partners[event_type * LISTENER_BITS + lowest_bit(bits)] & others != 0:
            return True
        bits &= bits - 1
    return False


@inner
def watch(s: State, contact: Contact) -> None:
    """Note whether a listener may want a listed contact's hits or pre-solves."""
    s.active[contact.entry].watched = is_wanted(s, PRE_SOLVE, contact) or is_wanted(s, HIT, contact)
    place_entry(s, contact.entry)


@inner
def place_entry(s: State, index: int) -> None:
    """Call when an entry has come to a new place in the list."""
    entry = s.active[index]
    s.contacts[entry.contact].entry = index
    s.watched_runs[index // RUN] |= entry.watched


@inner
def this_pass(s: State) -> int:
    """The `spawned_asleep_pass` of a body that was spawned asleep since the last detection."""
    return s.detections & 0x7FFFFFFF


@inner
def is_resting(s: State, contact: Contact) -> bool:
    """Whether neither of its bodies is awake."""
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    return a.solver_index == AT_REST and b.solver_index == AT_REST


@inner
def bucket_of(s: State, contact: Contact) -> int:
    """Contacts are solved in groups of one colour and one number of points."""
    if contact.solvable and contact.colour != NONE and not is_resting(s, contact):
        return 2 * contact.colour + 2 - contact.count
    return NONE


@inner
def activate_contact(s: State, row: int) -> ActiveContact:
    """List a contact, if it is not listed yet."""
    contact = s.contacts[row]
    if contact.entry == NONE:
        contact.entry = s.active.count
        s.active.count += 1
        entry = s.active[contact.entry]
        entry.contact = row
        entry.edited = entry.seen = entry.changed = entry.recycled = entry.awaits_plugin = False
        entry.idle = contact.count == 0 and not contact.was_touching
        entry.stable = False
        entry.deep_overlap = contact.withheld_depth > 0.0
        # It keeps the impulses that it went to sleep with.
        entry.solved = True
        watch(s, contact)
    entry = s.active[contact.entry]
    entry.bucket = bucket_of(s, contact)
    return entry


@inner
def deactivate_contact(s: State, contact: Contact) -> None:
    if contact.entry != NONE:
        s.active.count -= 1
        s.active[contact.entry] = s.active[s.active.count]
        place_entry(s, contact.entry)
        contact.entry = NONE


@inner
def revisit_contact(s: State, row: int) -> None:
    """Have a contact's manifold computed afresh before the next solve."""
    s.contacts[row].cache.tolerance = -1.0
    activate_contact(s, row).edited = True
    s.edited = True


@inner
def sync_joint(s: State, row: int) -> None:
    """List a joint exactly if it has a colour and an awake dynamic body."""
    joint = s.joints[row]
    needed = False
    for side in range(2):
        body = s.bodies[joint.bodies[side]]
        moves = body.solver_index != AT_REST and body.options.kind == DYNAMIC
        needed |= moves and joint.colour != NONE
    if needed and joint.entry == NONE:
        joint.entry = s.active_joints.count
        s.active_joints.count += 1
        entry = s.active_joints[joint.entry]
        entry.joint, entry.colour, entry.kind = row, joint.colour, joint.kind
    elif not needed and joint.entry != NONE:
        s.active_joints.count -= 1
        last = s.active_joints[s.active_joints.count]
        s.joints[last.joint].entry = joint.entry
        s.active_joints[joint.entry] = last
        joint.entry = NONE
