"""Waking what is inside a body's sensors, for a force field that has changed."""

from ecsphys.dynamics.islands.awake import wake_and_reset_timer
from ecsphys.jit import kernel
from ecsphys.storage.bodies import CONTACTS, NONE
from ecsphys.storage.edges import next_edge
from ecsphys.storage.state import State


@kernel
def wake_visitors(s: State, row: int) -> None:
    edge = s.bodies[row].first_edge[CONTACTS]
    while edge != NONE:
        contact = s.contacts[edge >> 1]
        other = s.fixtures[contact.fixtures[1 - (edge & 1)]]
        if contact.was_touching and contact.sensor and not other.material.sensor:
            wake_and_reset_timer(s, other.body)
        edge = next_edge(s.contacts, edge)
