"""The narrowphase stage."""

from ecsphys.bridge.contact_events import WITH_POINTS
from ecsphys.collision.narrowphase.update import EXTERNAL, reject_manifold, update_contacts
from ecsphys.dynamics import graph
from ecsphys.systems.context import PhysicsSystem, Step
from ecsphys.systems.plugin_paths.narrowphase import after_manifolds, mix_new_pairs
from ecsphys.systems.vetoes import filters_manifolds, manifold_allowed


class NarrowphaseSystem(PhysicsSystem):
    """Recycles or computes each manifold, then updates the graph and queues the events."""

    name = "narrowphase"

    def process(self, step: Step) -> None:
        self._detect(False)

    def _detect(self, edited_only: bool) -> None:
        state, context = self._state, self._context
        state.edited = False
        if not (state.active.count or state.needs_mix):
            state.recycled_count = 0
            state.detections += 1
            return
        if state.needs_mix:
            mix_new_pairs(context)
        finder = context.delegates.get("narrowphase")
        method = EXTERNAL if finder else context.algorithms["narrowphase"].method
        update_contacts(state, method, edited_only)
        if context.delegates or context.hooks:
            after_manifolds(context, finder)
        if context.hooks and filters_manifolds(context):
            self._filter()
        if changes := self._store.fill_sort_buffer(graph.list_changes):
            self._store.reserve_events(changes)
            graph.apply_changes(state)
        state.detections += 1

    def _filter(self) -> None:
        context = self._context
        for contact in context.select(WITH_POINTS):
            rejected = context.still_exists(contact) and not manifold_allowed(context, contact)
            if rejected and context.still_exists(contact):
                reject_manifold(self._state, contact._record.row)
