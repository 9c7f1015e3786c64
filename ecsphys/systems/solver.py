"""The solver stage."""

import warnings
from functools import cached_property

from ecsphys.bridge import chores
from ecsphys.components.joints.lifetime import break_joints
from ecsphys.components.path import Path, follow_path
from ecsphys.dynamics.rigid.step import solve_rigid_islands
from ecsphys.dynamics.solver.deep_overlaps import ease_deep_overlaps
from ecsphys.dynamics.solver.step import NO_ROOM, STRAINED, finish, solve
from ecsphys.dynamics.targets import apply_timed_forces, finish_targets, steer_to_targets
from ecsphys.errors import EcsphysWarning
from ecsphys.storage.contacts import HIT, POST_SOLVE, PRE_SOLVE
from ecsphys.storage.rigid import RigidWork, make_room
from ecsphys.systems.base import PhysicsSystem, Step
from ecsphys.systems.divergence import roll_back_diverged
from ecsphys.systems.solve_hooks import apply_contact_rules, post_solve, pre_solve


class SolverSystem(PhysicsSystem):
    """Applies forces, solves contacts and joints, and moves the bodies."""

    name = "solver"
    _warned_of_speed = False

    def process(self, step: Step) -> None:
        state, hooks, binding = self._state, self._hooks, self._binding
        if not (
            hooks.calls
            or hooks.rules["contact"]
            or self._wrappers.layers
            or self._slots.delegates
            or binding.plugin_joints
            or Path in binding.database.index
            or chores.before_solve(state)
        ):
            if state.deep_overlap:
                self._store.fill_sort_buffer(ease_deep_overlaps)
            self._built_in()
            if chores.after_solve(state):
                self._after_solve()
        elif not state.detect_only:
            self._drive_kinematics(step)
            self._before_solve()
            if self._wrappers.layers:
                self._wrappers.run(self._solve, step)
            else:
                self._solve(step)
            self._after_solve()

    def _drive_kinematics(self, step: Step) -> None:
        """Give each body with a path or a target the velocity that follows it."""
        database = self._binding.database
        if Path in database.index:
            for entity, path in database.query((Path,)):
                self._hooks.guarded(follow_path, entity, path, step.dt)
        if self._state.kinematic_targets.count:
            steer_to_targets(self._state)

    def _before_solve(self) -> None:
        state, hooks = self._state, self._hooks
        if state.timed_forces.count:
            apply_timed_forces(state)
        if hooks.wants[PRE_SOLVE] or "pre_solve_batch" in hooks.calls:
            pre_solve(hooks)
        if hooks.rules["contact"]:
            apply_contact_rules(hooks)
        if self._binding.plugin_joints:
            self._binding.plugin_joints.before_solve()
        if state.deep_overlap:
            self._store.fill_sort_buffer(ease_deep_overlaps)

    def _solve(self, step: Step) -> None:
        if "solver" in self._slots.delegates:
            from ecsphys.systems.plugin_paths.solver import delegate_solve  # slow to import

            delegate_solve(self._slots.delegates["solver"], step.settings, self._built_in)
        else:
            self._built_in()

    def _after_solve(self) -> None:
        state, hooks = self._state, self._hooks
        if state.kinematic_targets.count:
            finish_targets(state)
        if state.work.failed_joint and self._binding.plugin_joints:
            hooks.errors += self._binding.plugin_joints.take_failures()
        if state.diverged:
            hooks.guarded(self._roll_back_diverged)
        if state.work.broken_joints.count:
            hooks.guarded(break_joints, self._binding)
        if state.speed_limited_entity:
            hooks.guarded(self._warn_of_speed_limit)
        if hooks.wants[POST_SOLVE] or hooks.wants[HIT] or "post_solve_batch" in hooks.calls:
            post_solve(hooks)
        if "step_solved" in hooks.calls:
            hooks.call("step_solved")

    def _built_in(self) -> None:
        state = self._state
        while (outcome := solve(state)) == NO_ROOM:
            self._store.fit_blocks()
        if outcome == STRAINED:
            while not solve_rigid_islands(state, self.rigid_work):
                make_room(state, self.rigid_work)
            finish(state)

    @cached_property
    def rigid_work(self) -> RigidWork:
        return RigidWork()

    def _roll_back_diverged(self) -> None:
        for entity in roll_back_diverged(self._binding):
            message = f"{entity!r} blew up numerically and was disabled; check its mass and forces."
            warnings.warn(message, EcsphysWarning, stacklevel=2)

    def _warn_of_speed_limit(self) -> None:
        state = self._state
        entity, state.speed_limited_entity = state.speed_limited_entity, 0
        if not self._warned_of_speed:
            self._warned_of_speed = True
            settings = state.settings
            warnings.warn(
                f"Entity {entity} reached the speed limit (settings.max_speed is"
                f" {settings.max_speed:g} m/s, and max_spin {settings.max_spin:g} rad/s).",
                EcsphysWarning,
                stacklevel=2,
            )
