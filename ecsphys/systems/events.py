"""The delivery of events, after the five stages."""

from ecsphys.hooks.events import Contact, take_contacts
from ecsphys.storage.bodies import AT_REST, NONE
from ecsphys.storage.contacts import BEGIN, PERSIST
from ecsphys.systems.context import Pipeline


def deliver(pipeline: Pipeline, with_persists: bool) -> None:
    """Deliver all that is waiting, and then whatever the listeners' own edits have caused."""
    state, physics, notify = pipeline.state, pipeline.physics, pipeline.listeners.notify
    persists = pipeline.select(PERSIST) if with_persists and pipeline.wants[PERSIST] else []
    while persists or physics.has_news() or state.stirred.count:
        contacts = take_contacts(state.events, pipeline.store.fixtures.owners)
        if persists:
            contacts, persists = _in_order(contacts, persists), []
        for contact in contacts:
            if pipeline.hooks:
                pipeline.call(_hook_for(contact), contact)
            if contact._topic != PERSIST:
                notify(contact._topic, contact, pipeline.errors)
        if state.stirred.count:
            _deliver_sleep(pipeline)
        joint_news, physics.joint_news = physics.joint_news, []
        for hook, entity in joint_news:
            pipeline.call(hook, entity)
        # A body's ends come before the news that it is gone.
        if not (state.events.count or physics.joint_news):
            destroyed, physics.destroyed = physics.destroyed, []
            for entity in destroyed:
                pipeline.call("body_destroyed", entity)


def _in_order(events: list[Contact], persists: list[Contact]) -> list[Contact]:
    """Persists go after the last begin, so that no pair's own events are reordered."""
    begins = (index for index, each in enumerate(events) if each._topic == BEGIN)
    cut = max(begins, default=-1) + 1
    return events[:cut] + persists + events[cut:]


def _hook_for(contact: Contact) -> str:
    if contact._topic == PERSIST:
        return "contact_persist"
    kind = "sensor" if contact._record.sensor else "contact"
    return f"{kind}_{'begin' if contact._topic == BEGIN else 'end'}"


def _deliver_sleep(pipeline: Pipeline) -> None:
    state, news = pipeline.state, []
    for row in state.stirred.used.tolist():
        body = state.bodies.rows[row]
        body.stirred = False
        asleep = body.slot == AT_REST
        if body.entity and body.island != NONE and asleep != body.announced_asleep:
            body.announced_asleep = asleep
            news.append((pipeline.store.bodies.owners[row], asleep))
    state.stirred.count = 0
    for entity, asleep in sorted(news):
        pipeline.call("body_sleep" if asleep else "body_wake", entity)
