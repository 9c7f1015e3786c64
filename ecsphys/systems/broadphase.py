"""The broadphase stage."""

from ecsphys.collision.broadphase.search import (
    add_pairs,
    find_pairs,
    list_outside,
    refit,
    search_trees,
)
from ecsphys.hooks.vetoes import ask_new_pairs
from ecsphys.storage import store
from ecsphys.systems.base import PhysicsSystem, Step
from ecsphys.systems.plugin_paths.broadphase import search


class BroadphaseSystem(PhysicsSystem):
    """Disables what has left the bounds, and pairs fixtures whose boxes have come to overlap."""

    name = "broadphase"

    def process(self, step: Step) -> None:
        state = self._state
        if "broadphase" not in self._slots.delegates and find_pairs(state, store.MOST_CONTACTS):
            return
        if state.bounded and list_outside(state):
            self._disable_outsiders()
        if (state.boxes_stale or state.moved.count) and refit(state):
            found = self._search()
            store.check_contacts(state.contact_count + found)
            self._store.reserve_contacts(found)
            add_pairs(state)
        if state.needs_filter:
            state.needs_filter = False
            ask_new_pairs(self._hooks)

    def _search(self) -> int:
        if delegate := self._slots.delegates.get("broadphase"):
            return search(delegate)
        return self._store.fill_sort_buffer(search_trees, store.MOST_CONTACTS)

    def _disable_outsiders(self) -> None:
        owners = self._store.bodies.owners
        entities = sorted(owners[row] for row in self._state.index_buffer.used.tolist())
        for entity in entities:
            self._binding.disable_outsider(entity)
        for entity in entities:
            self._hooks.call("body_outside", entity)
