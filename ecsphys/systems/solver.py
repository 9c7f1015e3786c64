"""The solver stage."""

import warnings
from typing import Any

import numpy as np

from ecsphys.components.joints.lifetime import break_joints
from ecsphys.components.path import Path, follow_path
from ecsphys.components.rigid_body import RigidBody
from ecsphys.dynamics import errands, solver
from ecsphys.dynamics.reports import skip_contact
from ecsphys.errors import EcsphysWarning
from ecsphys.jit import Table
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE
from ecsphys.systems.pipeline import PhysicsSystem, Step
from ecsphys.systems.vetoes import solve_allowed


class SolverSystem(PhysicsSystem):
    """Applies forces, solves contacts and joints, and moves the bodies."""

    name = "solver"
    _warned_of_speed = False

    def process(self, step: Step) -> None:
        state, pipeline = self._state, self._pipeline
        if state.detect_only:
            return
        if Path in pipeline.physics.database.index:
            for entity, path in pipeline.physics.database.query((Path,)):
                pipeline.guarded(follow_path, entity, path, step.dt)
        if state.moves.count:
            errands.steer_moves(state)
        if state.pushes.count:
            errands.apply_pushes(state)
        wants = state.audience.wants
        if wants[PRE_SOLVE]:
            self._pre_solve()
        while not solver.solve(state):
            self._make_room()
        if state.moves.count:
            errands.finish_moves(state)
        if state.work.broken_joints.count:
            pipeline.guarded(break_joints, pipeline.physics)
        if state.speeding or state.broken:
            pipeline.guarded(self._report_trouble)
        if wants[POST_SOLVE] or wants[HIT]:
            self._post_solve()
        if "step_solved" in pipeline.hooks:
            pipeline.call("step_solved")

    def _make_room(self) -> None:
        """The solver has left in each count how many rows it needs."""
        state, work = self._state, self._state.work
        tables: list[Table[Any]] = [work.contact_blocks, work.contact_groups]
        tables += [work.joint_blocks, work.joint_groups]
        for table in tables:
            needed, table.count = table.count, 0
            table.reserve(needed)
        needed, state.keyed.count = state.keyed.count, 0
        state.keyed.reserve(2 * needed)

    def _pre_solve(self) -> None:
        state, pipeline = self._state, self._pipeline
        solver.tend(state)
        for contact in pipeline.select(PRE_SOLVE):
            if not pipeline.still_exists(contact):
                continue
            allowed = solve_allowed(pipeline, contact)
            if not pipeline.still_exists(contact):
                continue
            if not allowed:
                skip_contact(state, contact._record.row)
            elif contact._edits and len(contact._edits) > 1:
                row = state.contacts.rows[contact._record.row]
                row.patch.friction, row.patch.restitution = contact.friction, contact.restitution
                row.patch.tangent_speed, row.overridden = contact.tangent_speed, True

    def _post_solve(self) -> None:
        pipeline, wants = self._pipeline, self._state.audience.wants
        # Both lists are copied first, since a listener may end contacts.
        solved = pipeline.select(POST_SOLVE) if wants[POST_SOLVE] else []
        hits = pipeline.select(HIT) if wants[HIT] else []
        for contact in solved:
            pipeline.call("post_solve", contact)
        for contact in hits:
            pipeline.notify(HIT, contact)

    def _report_trouble(self) -> None:
        state, owners = self._state, self._store.bodies.owners
        speeding, state.speeding = state.speeding, 0
        if state.broken:
            state.broken = False
            flags = state.bodies.used["broken"]
            broken = [owners[row] for row in np.flatnonzero(flags)]
            flags[:] = False
            for entity in broken:
                entity[RigidBody].enabled = False
            names = ", ".join(map(repr, broken[:5]))
            message = f"{names} blew up numerically and was disabled; check its mass and forces."
            warnings.warn(message, EcsphysWarning, stacklevel=2)
        if speeding and not self._warned_of_speed:
            self._warned_of_speed = True
            tuning = state.tuning
            warnings.warn(
                f"Entity {speeding} reached the speed limit (settings.max_speed is"
                f" {tuning.max_speed:g} m/s, and max_spin {tuning.max_spin:g} rad/s).",
                EcsphysWarning,
                stacklevel=2,
            )
