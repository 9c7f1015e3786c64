"""The delivery of events, after the five stages."""

from ecsphys.hooks.events import Contact, take_contacts
from ecsphys.storage.bodies import AT_REST, NONE
from ecsphys.storage.contacts import BEGIN, PERSIST
from ecsphys.systems.context import StepContext


def deliver(context: StepContext, with_persists: bool) -> None:
    """Deliver all that is waiting, and then whatever the listeners' own edits have caused."""
    state, binding, notify = context.state, context.binding, context.listeners.notify
    persists = context.select(PERSIST) if with_persists and context.wants[PERSIST] else []
    while persists or binding.has_pending_events() or state.sleep_changed.count:
        contacts = take_contacts(state.events, context.store.fixtures.owners)
        if persists:
            contacts, persists = _in_order(contacts, persists), []
        for contact in contacts:
            if context.hooks:
                context.call(_hook_for(contact), contact)
            if contact._event_type != PERSIST:
                notify(contact._event_type, contact, context.errors)
        if state.sleep_changed.count:
            _deliver_sleep(context)
        joint_news, binding.pending_joint_events = binding.pending_joint_events, []
        for hook, entity in joint_news:
            context.call(hook, entity)
        # A body's ends come before the news that it is gone.
        if not (state.events.count or binding.pending_joint_events):
            destroyed, binding.destroyed = binding.destroyed, []
            for entity in destroyed:
                context.call("body_destroyed", entity)


def _in_order(events: list[Contact], persists: list[Contact]) -> list[Contact]:
    """Persists go after the last begin, so that no pair's own events are reordered."""
    begins = (index for index, each in enumerate(events) if each._event_type == BEGIN)
    cut = max(begins, default=-1) + 1
    return events[:cut] + persists + events[cut:]


def _hook_for(contact: Contact) -> str:
    if contact._event_type == PERSIST:
        return "contact_persist"
    kind = "sensor" if contact._record.sensor else "contact"
    return f"{kind}_{'begin' if contact._event_type == BEGIN else 'end'}"


def _deliver_sleep(context: StepContext) -> None:
    state, news = context.state, []
    for row in state.sleep_changed.used.tolist():
        body = state.bodies.rows[row]
        body.sleep_changed = False
        asleep = body.solver_index == AT_REST
        if body.entity and body.island != NONE and asleep != body.announced_asleep:
            body.announced_asleep = asleep
            news.append((context.store.bodies.owners[row], asleep))
    state.sleep_changed.count = 0
    for entity, asleep in sorted(news):
        context.call("body_sleep" if asleep else "body_wake", entity)
