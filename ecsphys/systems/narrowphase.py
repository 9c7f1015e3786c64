"""The narrowphase stage."""

from ecsphys.bridge.contact_events import WITH_POINTS
from ecsphys.collision.narrowphase.update import EXTERNAL, update_contacts, veto_manifold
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
        state, pipeline = self._state, self._pipeline
        state.edited = False
        if not (state.active.count or state.unmixed):
            state.recycled_count = 0
            state.detections += 1
            return
        if state.unmixed:
            mix_new_pairs(pipeline)
        finder = pipeline.delegates.get("narrowphase")
        method = EXTERNAL if finder else pipeline.algorithms["narrowphase"].method
        update_contacts(state, method, edited_only)
        if pipeline.delegates or pipeline.hooks:
            after_manifolds(pipeline, finder)
        if pipeline.hooks and filters_manifolds(pipeline):
            self._filter()
        if changes := self._store.fill_keyed(graph.list_changes):
            self._store.reserve_events(changes)
            graph.apply_changes(state)
        state.detections += 1

    def _filter(self) -> None:
        pipeline = self._pipeline
        for contact in pipeline.select(WITH_POINTS):
            rejected = pipeline.still_exists(contact) and not manifold_allowed(pipeline, contact)
            if rejected and pipeline.still_exists(contact):
                veto_manifold(self._state, contact._record.row)
