"""The order of a step."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter
from typing import Any

import esper

from ecsphys.errors import InvalidTypeError, InvalidValueError, NotFoundError, unknown_name
from ecsphys.systems.broadphase import BroadphaseSystem
from ecsphys.systems.ccd import CcdSystem
from ecsphys.systems.context import PhysicsSystem, Step, StepContext
from ecsphys.systems.events import deliver
from ecsphys.systems.narrowphase import NarrowphaseSystem
from ecsphys.systems.sleep import SleepSystem
from ecsphys.systems.solver import SolverSystem

System = esper.Processor | Callable[[Any, float], object]


def name_of_system(system: object) -> str:
    if isinstance(system, PhysicsSystem):
        return system.name
    name: str = getattr(system, "__name__", type(system).__name__)
    if name == "__system__":
        name = getattr(system, "__qualname__", name).removesuffix(".__system__")
    return name


class Schedule:
    """Detection comes last, so the contacts that game code sees agree with the poses it draws."""

    def __init__(self, context: StepContext) -> None:
        self.context = context
        self.solver = SolverSystem(context)
        self.broadphase, self.narrowphase = BroadphaseSystem(context), NarrowphaseSystem(context)
        stages = (SleepSystem(context), CcdSystem(context), self.broadphase, self.narrowphase)
        self._solve = self.solver.process
        self.times: dict[str, float] = {}
        self._owned: list[System] = []
        self._set((self.solver, *stages))

    def on_new_type(self, kind: object) -> None:
        """Run a component class's own `__system__`, after game code and just before the solver."""
        system = getattr(kind, "__system__", None)
        if system is not None and system not in self._owned:
            place = self._find(self.solver)
            # By name and not by first use, which a loaded world could not know.
            while place and self.systems[place - 1] in self._owned:
                if name_of_system(self.systems[place - 1]) <= name_of_system(system):
                    break
                place -= 1
            self._owned.append(system)
            self._set((*self.systems[:place], system, *self.systems[place:]))

    def add(self, system: System, before: object, after: object) -> None:
        if isinstance(system, type):
            raise InvalidTypeError(f"{system.__name__} is a class; pass an instance of it.")
        if not (isinstance(system, esper.Processor) or callable(system)):
            raise InvalidTypeError(f"A system is an esper.Processor or a function, not {system!r}.")
        if system in self.systems:
            raise InvalidValueError(f"The system {name_of_system(system)} was added already.")
        if after is None:
            place = self._find(self.solver if before is None else before)
            while place and self.systems[place - 1] in self._owned:
                place -= 1
        else:
            place = self._find(after) + 1
            end = len(self.systems) if before is None else self._find(before)
            if end < place:
                raise InvalidValueError(f"No place is both after {after!r} and before {before!r}.")
            # Systems added after the same stage run in the order in which they were added.
            while place < end and not isinstance(self.systems[place], PhysicsSystem):
                place += 1
        self._set((*self.systems[:place], system, *self.systems[place:]))

    def remove(self, system: object) -> None:
        place = self._find(system)
        if isinstance(self.systems[place], PhysicsSystem):
            raise InvalidValueError("The five stages stay; turn them off in the settings instead.")
        self._set(self.systems[:place] + self.systems[place + 1 :])

    def run(self, step: Step) -> None:
        context = self.context
        state, hooks, database = context.state, context.hooks, context.binding.database
        times = self.times = self._no_times.copy()
        state.step += 1
        if "step_begin" in hooks:
            context.call("step_begin", step.dt)
        clock = perf_counter()
        for name, process in self._calls:
            if process is self._solve:
                if database.deferred_deletes:
                    context.guarded(database.flush_deletes)
                if state.edited or state.moved.count:
                    self._catch_up(step)
                    clock = perf_counter()
            try:
                process(step)
            except BaseException as error:
                context.errors.append(error)
            now = perf_counter()
            times[name] += now - clock
            clock = now
        context.guarded(deliver, context, True)
        if "step_end" in hooks or database.deferred_deletes:
            context.call("step_end", step.dt)
            context.guarded(database.flush_deletes)
            context.guarded(deliver, context, False)
        times["events"] = perf_counter() - clock

    def _catch_up(self, step: Step) -> None:
        """Detect for whatever game code has changed since the last step."""
        context = self.context
        start = perf_counter()
        context.guarded(self.broadphase.process, step)
        middle = perf_counter()
        context.guarded(self.narrowphase._detect, True)
        self.times["broadphase"] += middle - start
        self.times["narrowphase"] += perf_counter() - middle
        context.call("collisions_updated")

    def _find(self, wanted: object) -> int:
        if not (isinstance(wanted, str | esper.Processor) or callable(wanted)):
            raise InvalidTypeError(f"Expected a system, its class or its name, not {wanted!r}.")
        for place, system in enumerate(self.systems):
            if wanted in (system, type(system), name_of_system(system)):
                return place
        if isinstance(wanted, str):
            raise unknown_name("system", wanted, self._names)
        raise NotFoundError(f"{wanted!r} is not in the schedule: {', '.join(self._names)}.")

    def _set(self, systems: tuple[System, ...]) -> None:
        self.systems = systems
        self._names = [name_of_system(system) for system in systems]
        self._calls = list(zip(self._names, map(self._as_process, systems), strict=True))
        self._no_times = dict.fromkeys(self._names, 0.0)

    def _as_process(self, system: System) -> Callable[[Step], object]:
        if isinstance(system, PhysicsSystem):
            return self._solve if system is self.solver else system.process
        scheduled = self.systems

        def process(step: Step) -> None:
            if self.systems is not scheduled and not any(system is each for each in self.systems):
                return  # It was removed earlier in this step.
            if isinstance(system, esper.Processor):
                system.process(step)
            else:
                system(step.world, step.dt)

        return process
