"""The narrowphase stage."""

from ecsphys.collision.narrowphase.update import EXTERNAL, update_contacts
from ecsphys.dynamics.graph import follow_changes
from ecsphys.hooks.dispatch import Dispatcher
from ecsphys.hooks.vetoes import ask_manifolds, filters_manifolds
from ecsphys.systems.base import PhysicsSystem, Step
from ecsphys.systems.plugin_paths.narrowphase import after_manifolds, mix_new_pairs
from ecsphys.systems.slots import AlgorithmSlots


class NarrowphaseSystem(PhysicsSystem):
    """Recycles or computes each manifold, then updates the graph and queues the events."""

    name = "narrowphase"

    def process(self, step: Step) -> None:
        detect(self._hooks, self._slots, False)


def detect(hooks: Dispatcher, slots: AlgorithmSlots, edited_only: bool) -> None:
    """With `edited_only`, it looks just at the contacts that game code has disturbed."""
    state, delegates = hooks.state, slots.delegates
    state.edited = False
    if state.needs_mix:
        mix_new_pairs(hooks, delegates.get("mixer"))
    elif not state.active.count:
        follow_changes(state)
        return
    finder = delegates.get("narrowphase")
    method = EXTERNAL if finder else slots.algorithms["narrowphase"].method
    update_contacts(state, method, edited_only)
    if delegates or hooks.calls:
        after_manifolds(hooks, finder, slots)
    for rule in hooks.rules["recycling"]:
        hooks.guarded(rule)
    if hooks.calls and filters_manifolds(hooks):
        ask_manifolds(hooks)
    while changes := follow_changes(state):
        state.sort_buffer.reserve(2 * changes)
        hooks.store.reserve_events(changes)
