"""The broadphase stage."""

from ecsphys.bridge.contact_events import NEEDS_FILTER
from ecsphys.collision.broadphase.search import add_pairs, list_outside, refit, search_trees
from ecsphys.components.rigid_body import RigidBody
from ecsphys.storage.contacts import OUTSIDE
from ecsphys.systems.context import PhysicsSystem, Step
from ecsphys.systems.plugin_paths.broadphase import search
from ecsphys.systems.vetoes import ask_pair


class BroadphaseSystem(PhysicsSystem):
    """Disables what has left the bounds, and pairs fixtures whose boxes have come to overlap."""

    name = "broadphase"

    def process(self, step: Step) -> None:
        state = self._state
        if state.bounded and list_outside(state):
            self._disable_outsiders()
        if (state.boxes_stale or state.moved.count) and refit(state):
            self._store.reserve_contacts(self._search())
            add_pairs(state)
        if state.needs_filter:
            state.needs_filter = False
            for contact in self._context.select(NEEDS_FILTER):
                if self._context.still_exists(contact):
                    ask_pair(self._context, contact._record.row)

    def _search(self) -> int:
        if delegate := self._context.delegates.get("broadphase"):
            return search(delegate)
        return self._store.fill_sort_buffer(search_trees)

    def _disable_outsiders(self) -> None:
        owners = self._store.bodies.owners
        entities = sorted(owners[row] for row in self._state.index_buffer.used.tolist())
        for entity in entities:
            entity[RigidBody]._edit(OUTSIDE, enabled=False)
        for entity in entities:
            self._context.call("body_outside", entity)
