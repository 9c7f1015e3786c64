"""The solver stage."""

import warnings
from typing import Any

from ecsphys.components.joints.lifetime import break_joints
from ecsphys.components.path import Path, follow_path
from ecsphys.dynamics.solver.deep_overlaps import ease_deep_overlaps
from ecsphys.dynamics.solver.step import solve
from ecsphys.dynamics.targets import apply_timed_forces, finish_targets, steer_to_targets
from ecsphys.errors import EcsphysWarning
from ecsphys.jit import Table
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE
from ecsphys.systems.context import PhysicsSystem, Step
from ecsphys.systems.divergence import roll_back_diverged
from ecsphys.systems.plugin_paths.solver import delegate_solve
from ecsphys.systems.solve_hooks import post_solve, pre_solve


class SolverSystem(PhysicsSystem):
    """Applies forces, solves contacts and joints, and moves the bodies."""

    name = "solver"
    _warned_of_speed = False

    def process(self, step: Step) -> None:
        state, context = self._state, self._context
        if state.detect_only:
            return
        if Path in context.binding.database.index:
            for entity, path in context.binding.database.query((Path,)):
                context.guarded(follow_path, entity, path, step.dt)
        if state.kinematic_targets.count:
            steer_to_targets(state)
        if state.timed_forces.count:
            apply_timed_forces(state)
        wants, hooks = context.wants, context.hooks
        if wants[PRE_SOLVE] or "pre_solve_batch" in hooks:
            pre_solve(context)
        if state.deep_overlap:
            ease_deep_overlaps(state)
        if "solver" in context.delegates:
            delegate_solve(context.delegates["solver"], step.settings, self._solve)
        else:
            self._solve()
        if state.kinematic_targets.count:
            finish_targets(state)
        if state.diverged:
            context.guarded(self._contain)
        if state.work.broken_joints.count:
            context.guarded(break_joints, context.binding)
        if state.speed_limited_entity:
            context.guarded(self._report_speeding)
        if wants[POST_SOLVE] or wants[HIT] or "post_solve_batch" in hooks:
            post_solve(context)
        if "step_solved" in hooks:
            context.call("step_solved")

    def _solve(self) -> None:
        while not solve(self._state):
            self._make_room()

    def _make_room(self) -> None:
        """The solver has left in each count how many rows it needs."""
        state, work = self._state, self._state.work
        tables: list[Table[Any]] = [work.contact_blocks, work.contact_colours]
        tables += [work.joint_blocks, work.joint_colours]
        for table in tables:
            needed, table.count = table.count, 0
            table.reserve(needed)
        work.optional_rows.reserve(work.contact_blocks.capacity)
        needed, state.sort_buffer.count = state.sort_buffer.count, 0
        state.sort_buffer.reserve(2 * needed)

    def _contain(self) -> None:
        for entity in roll_back_diverged(self._context.binding):
            message = f"{entity!r} blew up numerically and was disabled; check its mass and forces."
            warnings.warn(message, EcsphysWarning, stacklevel=2)

    def _report_speeding(self) -> None:
        state = self._state
        speeding, state.speed_limited_entity = state.speed_limited_entity, 0
        if not self._warned_of_speed:
            self._warned_of_speed = True
            settings = state.settings
            warnings.warn(
                f"Entity {speeding} reached the speed limit (settings.max_speed is"
                f" {settings.max_speed:g} m/s, and max_spin {settings.max_spin:g} rad/s).",
                EcsphysWarning,
                stacklevel=2,
            )
