"""Listeners and hooks: how a step calls game code.

In reading order:

    specs.py             every hook
    dispatch.py          calling them, and keeping what they raise
    events.py            the `Contact` that they are given
    copies.py            contacts out of the tables
    listeners.py         filtered listeners for contacts
    crossings.py         which of their events are an entry or an exit
    entity_listeners.py  and for sleep, waking and breakage
    vetoes.py            the questions that can keep two fixtures apart
    delivery.py          the events at the end of a step
    batches.py           many contacts as arrays
    fixture_places.py    which of its collider's fixtures a row is
    implementations.py   a plugin's hooks, found and checked
    discovery.py         installed plugins
"""
