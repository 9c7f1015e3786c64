"""Keep the constraint graph in line with the contacts: colours, islands, events and eviction.

The graph's nodes are bodies, and its edges are contacts and joints. The edges are coloured so that
no two of a colour share a dynamic body, and a colour can be solved eight at a time, as in Box2D.
Colouring is greedy: each body has a bit for every colour that it uses, and a new edge takes one
that is free on both its bodies, or else `OVERFLOW`. Contacts and joints are coloured separately.

A constraint keeps its colour for life. Changes are applied in the order of their fixtures'
creation, so a body's colours depend only on the bodies that it meets.
"""

from ecsphys.collision.broadphase.aabb import empty_box
from ecsphys.dynamics.events import queue_event
from ecsphys.dynamics.islands.awake import wake, wake_and_reset_timer
from ecsphys.dynamics.islands.connectivity import merge_islands
from ecsphys.jit import Vec, atomic_add, inner, kernel, lowest_bit, pointer_to, prefetch
from ecsphys.storage.active import (
    activate_contact,
    deactivate_contact,
    is_resting,
    sync_joint,
    this_pass,
)
from ecsphys.storage.bodies import AT_REST, CONTACTS, DYNAMIC, JOINTS, NONE, Body
from ecsphys.storage.contacts import BEGIN, END, FILTERED, OVERFLOW, PARTED, Contact
from ecsphys.storage.edges import detach
from ecsphys.storage.joints import ROWS
from ecsphys.storage.pair_table import remove_pair
from ecsphys.storage.parallel import parallel_for
from ecsphys.storage.prefetching import prefetch_line, prefetch_lines
from ecsphys.storage.sorting import can_sort, sort_by_key
from ecsphys.storage.state import State
from ecsphys.storage.work_queue import COUNTER, SECOND_COUNTER

GRAIN = 1024
"""Fewer entries than this are not worth handing to another thread."""

FETCH_AHEAD = 4
"""How many changes ahead rows are fetched into the cache."""


@inner
def _take_colour(a: Body, b: Body, which: int) -> int:
    """Constraints against what cannot move take the last colours, and so have the last word."""
    used = a.colours[which] | b.colours[which]
    colour = min(lowest_bit(~used), OVERFLOW)
    if colour == OVERFLOW:
        return colour
    if a.options.kind != DYNAMIC or b.options.kind != DYNAMIC:
        colour = OVERFLOW - 1
        while used >> colour & 1 != 0:
            colour -= 1
    a.colours[which] |= int(a.options.kind == DYNAMIC) << colour
    b.colours[which] |= int(b.options.kind == DYNAMIC) << colour
    return colour


@inner
def _release_colour(s: State, a: Body, b: Body, which: int, colour: int) -> None:
    """Free an edge's colour, and note that its island may have come apart."""
    a.colours[which] &= ~(1 << colour)
    b.colours[which] &= ~(1 << colour)
    if a.island != NONE and b.island != NONE:
        s.islands[a.island].needs_split = True


@inner
def _either_spawned_asleep(s: State, a: Body, b: Body) -> bool:
    """Whether either body was spawned asleep since the last detection."""
    return a.spawned_asleep_pass == this_pass(s) or b.spawned_asleep_pass == this_pass(s)


@inner
def _link_contact(s: State, contact: Contact) -> None:
    """Make a contact an edge: wake its bodies, colour it, and merge their islands."""
    a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
    # A body that was spawned asleep settles in without waking anything.
    quiet = is_resting(s, contact) and _either_spawned_asleep(s, a, b)
    if not quiet:
        wake(s, contact.bodies[0])
        wake(s, contact.bodies[1])
    contact.colour = _take_colour(a, b, CONTACTS)
    merge_islands(s, a.island, b.island)


@inner
def _unlink_contact(s: State, contact: Contact) -> None:
    if contact.colour != NONE:
        a, b = s.bodies[contact.bodies[0]], s.bodies[contact.bodies[1]]
        _release_colour(s, a, b, CONTACTS, contact.colour)
        contact.colour = NONE


@inner
def _end_touch(s: State, row: int, reason: int) -> None:
    """Queue the end of a contact that was touching."""
    contact = s.contacts[row]
    if contact.was_touching:
        contact.is_touching = contact.was_touching = False
        s.touching_count -= 1
        queue_event(s, row, END, reason)


@inner
def destroy_contact(s: State, row: int, reason: int, waking: bool) -> None:
    """End a contact and free its row. Needs room for one event."""
    contact = s.contacts[row]
    if waking and contact.colour != NONE:
        wake_and_reset_timer(s, contact.bodies[0])
        wake_and_reset_timer(s, contact.bodies[1])
    _end_touch(s, row, reason)
    _unlink_contact(s, contact)
    deactivate_contact(s, contact)
    detach(s.bodies, s.contacts, CONTACTS, row)
    remove_pair(s, row)
    contact.key = 0
    contact.next[0], s.free_contact = s.free_contact, row
    s.contact_count -= 1


@inner
def link_joint(s: State, row: int) -> None:
    """Make a joint an edge, if both its bodies are enabled and one is dynamic."""
    joint = s.joints[row]
    a, b = s.bodies[joint.bodies[0]], s.bodies[joint.bodies[1]]
    usable = a.options.enabled and b.options.enabled and max(a.island, b.island) != NONE
    if joint.colour == NONE and usable:
        any_awake = a.solver_index != AT_REST or b.solver_index != AT_REST
        if any_awake or not _either_spawned_asleep(s, a, b):
            wake_and_reset_timer(s, joint.bodies[0])
            wake_and_reset_timer(s, joint.bodies[1])
        joint.colour = _take_colour(a, b, JOINTS)
        merge_islands(s, a.island, b.island)
        sync_joint(s, row)


@inner
def unlink_joint(s: State, row: int, waking: bool) -> None:
    """Take a joint out of the graph, and forget its impulses."""
    joint = s.joints[row]
    if joint.colour != NONE:
        if waking:
            wake_and_reset_timer(s, joint.bodies[0])
            wake_and_reset_timer(s, joint.bodies[1])
        a, b = s.bodies[joint.bodies[0]], s.bodies[joint.bodies[1]]
        _release_colour(s, a, b, JOINTS, joint.colour)
        joint.colour = NONE
        sync_joint(s, row)
        clear_joint_impulses(s, row)


@inner
def clear_joint_impulses(s: State, row: int) -> None:
    joint = s.joints[row]
    joint.reaction.point_impulse = joint.reaction.force = Vec(0.0, 0.0)
    joint.reaction.torque = 0.0
    for k in range(ROWS):
        impulses = joint.impulses.rows[k]
        impulses.spring = impulses.motor = impulses.low = impulses.high = 0.0


@inner
def _list_range(s: State, unused: int, begin: int, end: int) -> None:
    """List a range's changed contacts, in any order since they are sorted afterwards."""
    recycled = changes = 0
    for index in range(begin, end):
        entry = s.active[index]
        recycled += int(entry.recycled & (not entry.idle))
        changes += int(entry.changed)
    atomic_add(s.queue.cells, SECOND_COUNTER, recycled)
    first = place = atomic_add(s.queue.cells, COUNTER, changes)
    if first + changes > s.sort_buffer.capacity:
        return
    # It goes backwards since new contacts come last, and often no others have changed.
    index = end
    while place < first + changes:
        index -= 1
        s.sort_buffer[place].first = s.active[index].contact
        place += int(s.active[index].changed)
    for place in range(first, first + changes):
        s.sort_buffer[place].key = s.contacts[s.sort_buffer[place].first].key


@inner
def _list_changes(s: State) -> None:
    """Fill `sort_buffer` with the changed contacts, or only count them if they do not fit."""
    s.queue.cells[COUNTER] = s.queue.cells[SECOND_COUNTER] = 0
    parallel_for(s, pointer_to(_list_range, s), 0, 0, s.active.count, GRAIN)
    s.sort_buffer.count, s.recycled_count = s.queue.cells[COUNTER], s.queue.cells[SECOND_COUNTER]


@inner
def _changed(s: State, index: int) -> Contact:
    return s.contacts[s.sort_buffer[min(index, s.sort_buffer.count - 1)].first]


@inner
def _prefetch_links(s: State, contact: Contact) -> None:
    """Start fetching the rows that linking a contact, or destroying it, will touch."""
    prefetch(s.active[max(contact.entry, 0)])
    for side in range(2):
        body = s.bodies[contact.bodies[side]]
        prefetch(body)
        prefetch_lines(body, 2, 4)
        prefetch_line(s.contacts[max(contact.next[side] >> 1, 0)], 3)
        prefetch_line(s.contacts[max(contact.previous[side] >> 1, 0)], 3)


@inner
def _apply_changes(s: State) -> None:
    sort_by_key(s.sort_buffer)
    # Begins come first, so that a body handed from one link of a chain to the next never lets go.
    for index in range(s.sort_buffer.count):
        prefetch_lines(_changed(s, index + 2 * FETCH_AHEAD), 0, 4)
        row = s.sort_buffer[index].first
        contact = s.contacts[row]
        if contact.colour != NONE and not contact.in_graph:
            if contact.impulses.step_normal > 0.0:
                # What a sleeper rested on has been taken away.
                wake(s, contact.bodies[0])
                wake(s, contact.bodies[1])
            _unlink_contact(s, contact)
        if contact.is_touching and not contact.was_touching:
            contact.was_touching, contact.began = True, s.step
            s.touching_count += 1
            queue_event(s, row, BEGIN, 0)
    for index in range(s.sort_buffer.count):
        prefetch_lines(_changed(s, index + 2 * FETCH_AHEAD), 0, 4)
        _prefetch_links(s, _changed(s, index + FETCH_AHEAD))
        row = s.sort_buffer[index].first
        contact = s.contacts[row]
        if contact.in_graph and contact.colour == NONE:
            _link_contact(s, contact)
        if not contact.is_touching:
            rejected = contact.pair_rejected or contact.manifold_rejected
            _end_touch(s, row, FILTERED if rejected else PARTED)
        activate_contact(s, row).changed = False
        gap = min(contact.manifold.separation[0], contact.manifold.separation[1])
        # A contact that touches only by having had an impulse needs another step, to end.
        lingers = contact.was_touching and gap > s.settings.slop
        if contact.boxes_disjoint and not lingers:
            if s.moved.count > 0:
                # A listener moved a box since the search. If it comes back, the pair is new.
                for side in range(2):
                    if s.fixtures[contact.fixtures[side]].moved:
                        s.old_fat_boxes[contact.fixtures[side]] = empty_box()
            destroy_contact(s, row, PARTED, False)
        elif is_resting(s, contact) and not lingers:
            deactivate_contact(s, contact)


@kernel
def follow_changes(s: State) -> int:
    """End a detection pass: have the graph follow the changed contacts, and return 0.

    If there is no room to sort them, or for an event for each, it only returns their number.
    """
    _list_changes(s)
    changes = s.sort_buffer.count
    if not can_sort(s.sort_buffer) or s.events.count + changes > s.events.capacity:
        s.sort_buffer.count = 0
        return changes
    _apply_changes(s)
    s.detections += 1
    return 0
