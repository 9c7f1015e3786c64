"""The narrowphase stage."""

import numpy as np

from ecsphys.collision import narrowphase
from ecsphys.components.transform import Transform
from ecsphys.dynamics import graph
from ecsphys.dynamics.reports import WANTED, WITH_POINTS
from ecsphys.hooks.builtin import CompiledNarrowphase
from ecsphys.jit import Table, Vec
from ecsphys.systems.pipeline import PhysicsSystem, Step
from ecsphys.systems.vetoes import filters_manifolds, manifold_allowed


class NarrowphaseSystem(PhysicsSystem):
    """Recycles or computes each manifold, then updates the graph and queues the events."""

    name = "narrowphase"

    def process(self, step: Step, edited_only: bool = False) -> None:
        state, pipeline = self._state, self._pipeline
        state.edited = False
        algorithm = pipeline.algorithms["narrowphase"]
        compiled = type(algorithm) is CompiledNarrowphase
        method = algorithm.method if compiled else narrowphase.EXTERNAL
        narrowphase.update_contacts(state, method, edited_only)
        if not compiled:
            self._ask_plugin()
        if pipeline.hooks and filters_manifolds(pipeline):
            self._filter()
        if changes := self._store.fill_keyed(graph.list_changes):
            self._store.reserve_events(changes)
            graph.apply_changes(state)
        state.detections += 1

    def _ask_plugin(self) -> None:
        collide = self._pipeline.algorithms["narrowphase"].collide
        contacts = self._pipeline.select(WANTED)
        normals = np.zeros((len(contacts), 2))
        for index, contact in enumerate(contacts):
            a, b = contact.fixture_a.shape, contact.fixture_b.shape
            if found := collide(a, contact.a[Transform].pose, b, contact.b[Transform].pose):
                normals[index] = found.normal
        rows = np.array([contact._record.row for contact in contacts], np.int64)
        narrowphase.take_normals(self._state, Table.wrap(int, rows), Table.wrap(Vec, normals))

    def _filter(self) -> None:
        pipeline = self._pipeline
        for contact in pipeline.select(WITH_POINTS):
            rejected = pipeline.still_exists(contact) and not manifold_allowed(pipeline, contact)
            if rejected and pipeline.still_exists(contact):
                narrowphase.veto_manifold(self._state, contact._record.row)
