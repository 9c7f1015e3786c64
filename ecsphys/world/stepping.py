"""Time: settings, steps and the accumulator."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING, cast

from ecsphys import checks
from ecsphys.dynamics.islands.sleep import wake_all
from ecsphys.errors import InvalidTypeError, InvalidValueError, StateError
from ecsphys.settings import CCD_MODES, Settings
from ecsphys.storage.serials import RENUMBER_AT, renumber
from ecsphys.storage.state import StepSettings
from ecsphys.systems.context import Step
from ecsphys.systems.workers import start_workers, stop_workers
from ecsphys.world.core import WorldCore
from ecsphys.world.interrupts import Interrupts
from ecsphys.world.schedule import Schedule, System

if TYPE_CHECKING:
    from ecsphys.world.world import World

# Settings on which stored manifolds and boxes depend.
_DETECTION = ("ccd", "recycle_distance", "slop", "speculative_distance")


class Stepping(WorldCore):
    _schedule: Schedule
    _settings: Settings
    _step: Step
    _interrupts: Interrupts
    _accumulator = 0.0
    _time = 0.0

    @property
    def settings(self) -> Settings:
        """The world's own copy. An edit takes effect in the next step."""
        return self._settings

    @settings.setter
    def settings(self, value: Settings) -> None:
        if not isinstance(value, Settings):
            raise InvalidTypeError(f"settings must be an ecsphys.Settings, not {value!r}.")
        self._settings = copy(value)
        vars(self._settings)["_edited"] = True

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        return self._time

    @property
    def step_count(self) -> int:
        """The steps so far, counting one that is under way."""
        return self._state.step

    @property
    def alpha(self) -> float:
        """How far through the last step to draw: what `update` left over, or 1 after `step`."""
        return self._binding.alpha

    @alpha.setter
    def alpha(self, value: float) -> None:
        if checks.non_negative(value, "alpha") > 1.0:
            raise InvalidValueError(f"alpha must be from 0 to 1, not {value}.")
        self._binding.alpha = float(value)

    @property
    def systems(self) -> tuple[System, ...]:
        """The schedule, in order."""
        return self._schedule.systems

    def add_system(self, processor: System, *, before: object = None, after: object = None) -> None:
        """Run an `esper.Processor`, or a `function(world, dt)`, in every step.

        `before` and `after` take a system, its class or its name. The stages are "solver",
        "sleep", "ccd", "broadphase" and "narrowphase"; the default is just before the solver.
        """
        self._database.check_open()
        self._schedule.add(processor, before, after)

    def remove_system(self, processor: object) -> None:
        """Take out a system of your own, given as for `before` in `add_system`."""
        self._schedule.remove(processor)

    def step(self, count: int = 1) -> None:
        """Take `count` steps of `settings.dt`.

        If a listener or system raises, its step finishes, and the exception then comes out of here.
        """
        if type(count) is not int or not 0 <= count < 2**30:
            count = checks.integer(count, "The number of steps")
        self._check_idle("step")
        self._binding.alpha = 1.0
        for _ in range(count):
            self._interrupts.shield(self._step_once)

    def update(self, elapsed: float) -> int:
        """Take the steps that `elapsed` more seconds make due, and return how many.

        Time beyond `settings.max_catch_up` steps is dropped, so a slow frame cannot snowball.
        """
        elapsed = checks.non_negative(elapsed, "elapsed")
        self._check_idle("update")
        self._accumulator += elapsed
        steps = 0
        # Sixty frames of 1/60 must make sixty steps, however the sum rounds.
        while self._accumulator >= (dt := self._settings.dt) * (1.0 - 1e-9):
            if steps == self._settings.max_catch_up:
                self._accumulator = self._accumulator % dt if self._accumulator >= dt else 0.0
                break
            self._accumulator = max(self._accumulator - dt, 0.0)
            steps += 1
            self._interrupts.shield(self._step_once)
        self._binding.alpha = self._accumulator / self._settings.dt
        return steps

    def _check_idle(self, action: str) -> None:
        self._database.check_open()
        if self._database.stepping:
            raise StateError(
                f"{action}() cannot be called from a listener or system, inside a step."
            )

    def _step_once(self) -> None:
        database, context = self._database, self._context
        if "_edited" in self._settings.__dict__:
            self._apply_settings()
        if self._state.serial >= RENUMBER_AT:
            renumber(self._state)
        threads = self._settings.threads
        database.esper_context.enter()
        try:
            database.stepping = True
            self._time += self._step.dt
            if threads > 1:
                start_workers(self._state, threads)
            self._schedule.run(self._step)
        finally:
            if threads > 1:
                stop_workers(self._state)
            database.stepping = False
            database.esper_context.exit()
            errors, context.errors = context.errors, []
        self._binding.release_retired_rows()
        if errors:
            raise _first_of(errors)

    def _apply_settings(self) -> None:
        settings, tuning = self._settings, self._state.settings
        del vars(settings)["_edited"]
        values = {name: getattr(settings, name) for name in StepSettings.FIELDS}
        values["ccd"] = CCD_MODES.index(settings.ccd)
        changed = {name for name, value in values.items() if getattr(tuning, name) != value}
        for name in changed:
            setattr(tuning, name, values[name])
        self._binding.may_sleep = settings.sleep
        if "sleep" in changed and not settings.sleep:
            wake_all(self._state)
        if changed.intersection(_DETECTION):
            self._binding.refresh_all(refilter=False)
        self._step = step = Step(settings.dt)
        step.world, step.dt, step.settings = cast("World", self), settings.dt, settings


def _first_of(errors: list[BaseException]) -> BaseException:
    """An interrupt must get out, whatever was raised before it."""
    first = next((error for error in errors if not isinstance(error, Exception)), errors[0])
    others = dict.fromkeys(repr(error) for error in errors if error is not first)
    for other in list(others)[:5]:
        first.add_note(f"Also raised in this step: {other}")
    return first
