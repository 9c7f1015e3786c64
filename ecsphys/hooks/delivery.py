"""The delivery of events, after the five stages."""

from ecsphys.hooks.copies import select, take_contacts
from ecsphys.hooks.crossings import Crossings
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.hooks.events import Contact
from ecsphys.hooks.specs import CONTACT_HOOKS
from ecsphys.storage.bodies import AT_REST, NONE
from ecsphys.storage.contacts import BEGIN, PERSIST


def deliver(hooks: Dispatcher, with_persists: bool) -> None:
    """Deliver all that is waiting, and then whatever the listeners' own edits have caused."""
    state, binding = hooks.state, hooks.binding
    persists = select(hooks.store, PERSIST) if with_persists and hooks.wants[PERSIST] else []
    while persists or binding.has_pending_events() or state.sleep_changed.count:
        contacts = take_contacts(state.events, hooks.store.fixtures.owners)
        if hooks.listeners.whole_count:
            hooks.listeners.crossings = Crossings(binding, contacts)
        if persists:
            contacts, persists = _in_order(contacts, persists), []
        _tell(hooks, contacts)
        hooks.listeners.crossings = None
        if state.sleep_changed.count:
            _deliver_sleep(hooks)
        joint_events, binding.pending_joint_events = binding.pending_joint_events, []
        for hook, entity in joint_events:
            hooks.tell_of(hook, entity)
        # A body's ends come before the news that it is gone.
        if not (state.events.count or binding.pending_joint_events):
            destroyed, binding.destroyed = binding.destroyed, []
            for entity in destroyed:
                hooks.call("body_destroyed", entity)


def _tell(hooks: Dispatcher, contacts: list[Contact]) -> None:
    """Plugins hear of each contact before the listeners do, even one that a listener has added."""
    left = iter(contacts)
    if not hooks.calls:
        hooks.listeners.notify(left, hooks.errors, shared=False, until=hooks.calls)
    for contact in left:
        hooks.call(CONTACT_HOOKS[contact._event_type, contact._record.sensor], contact)
        hooks.listeners.notify((contact,), hooks.errors)


def _in_order(events: list[Contact], persists: list[Contact]) -> list[Contact]:
    """Persists go after the last begin, so that no pair's own events are reordered."""
    begins = (index for index, each in enumerate(events) if each._event_type == BEGIN)
    cut = max(begins, default=-1) + 1
    return events[:cut] + persists + events[cut:]


def _deliver_sleep(hooks: Dispatcher) -> None:
    state, changes = hooks.state, []
    for row in state.sleep_changed.used.tolist():
        body = state.bodies.rows[row]
        body.sleep_changed = False
        asleep = body.solver_index == AT_REST
        if body.entity and body.island != NONE and asleep != body.announced_asleep:
            body.announced_asleep = asleep
            changes.append((hooks.store.bodies.owners[row], asleep))
    state.sleep_changed.count = 0
    for entity, asleep in sorted(changes):
        hooks.tell_of("body_sleep" if asleep else "body_wake", entity)
