"""The solver stage."""

import warnings
from typing import Any

from ecsphys.components.joints.lifetime import break_joints
from ecsphys.components.path import Path, follow_path
from ecsphys.dynamics.solver.deep_overlaps import ease_jams
from ecsphys.dynamics.solver.step import solve
from ecsphys.dynamics.targets import apply_pushes, finish_moves, steer_moves
from ecsphys.errors import EcsphysWarning
from ecsphys.jit import Table
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE
from ecsphys.systems.context import PhysicsSystem, Step
from ecsphys.systems.divergence import contain
from ecsphys.systems.plugin_paths.solver import delegate_solve
from ecsphys.systems.solve_hooks import post_solve, pre_solve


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
            steer_moves(state)
        if state.pushes.count:
            apply_pushes(state)
        wants, hooks = pipeline.wants, pipeline.hooks
        if wants[PRE_SOLVE] or "pre_solve_batch" in hooks:
            pre_solve(pipeline)
        if state.jammed:
            ease_jams(state)
        if "solver" in pipeline.delegates:
            delegate_solve(pipeline.delegates["solver"], step.settings, self._solve)
        else:
            self._solve()
        if state.moves.count:
            finish_moves(state)
        if state.broken:
            pipeline.guarded(self._contain)
        if state.work.broken_joints.count:
            pipeline.guarded(break_joints, pipeline.physics)
        if state.speeding:
            pipeline.guarded(self._report_speeding)
        if wants[POST_SOLVE] or wants[HIT] or "post_solve_batch" in hooks:
            post_solve(pipeline)
        if "step_solved" in hooks:
            pipeline.call("step_solved")

    def _solve(self) -> None:
        while not solve(self._state):
            self._make_room()

    def _make_room(self) -> None:
        """The solver has left in each count how many rows it needs."""
        state, work = self._state, self._state.work
        tables: list[Table[Any]] = [work.contact_blocks, work.contact_groups]
        tables += [work.joint_blocks, work.joint_groups]
        for table in tables:
            needed, table.count = table.count, 0
            table.reserve(needed)
        work.contact_extras.reserve(work.contact_blocks.capacity)
        needed, state.keyed.count = state.keyed.count, 0
        state.keyed.reserve(2 * needed)

    def _contain(self) -> None:
        for entity in contain(self._pipeline.physics):
            message = f"{entity!r} blew up numerically and was disabled; check its mass and forces."
            warnings.warn(message, EcsphysWarning, stacklevel=2)

    def _report_speeding(self) -> None:
        state = self._state
        speeding, state.speeding = state.speeding, 0
        if not self._warned_of_speed:
            self._warned_of_speed = True
            tuning = state.tuning
            warnings.warn(
                f"Entity {speeding} reached the speed limit (settings.max_speed is"
                f" {tuning.max_speed:g} m/s, and max_spin {tuning.max_spin:g} rad/s).",
                EcsphysWarning,
                stacklevel=2,
            )
