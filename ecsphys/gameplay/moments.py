"""A scene's timers, tweens and scripts at one moment: for a snapshot, and for a file."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from ecsphys.components.base import PhysicsComponent
from ecsphys.components.fixture import Fixture
from ecsphys.errors import StateError
from ecsphys.gameplay.marked.calls import Call
from ecsphys.gameplay.marked.describing import Describer
from ecsphys.gameplay.marked.notes import Notes
from ecsphys.gameplay.scripts import Script
from ecsphys.gameplay.tweens import Tween
from ecsphys.gameplay.waitable import run_all
from ecsphys.world.saving.contents import reachable
from ecsphys.world.saving.live_state import LiveState, StandIn

if TYPE_CHECKING:
    from ecsphys.gameplay.director import Director
    from ecsphys.world.world import World


class Moment(LiveState):
    """Of a world alone, it leaves out the tweens that neither a component nor a script is in."""

    def __init__(self, director: Director, world: World) -> None:
        self.director, self.world, self.scene_data = director, world, director.scene_data
        self.timers = [timer for timer in director.timers if not timer.done]
        self.scripts = [script for script in director.scripts if not script.done]
        self.watchers = [watcher for watcher, _ in director.watching.values()]
        _check_marked(self.scripts)
        # One that has lost its owner is cancelled in the next tick, and need not be data.
        self.scripts = [each for each in self.scripts if type(each._coroutine) is Call]
        self.notes = notes = Notes(director.scene.state)
        notes.add([*self.timers, *self.scripts])
        self.tweens = [tween for tween in director.tweens if not tween.done]
        if self.scene_data is None:
            worn = worn_tweens(self.tweens, world)
            self.tweens = [each for each in self.tweens if each in worn or id(each) in notes.seen]
        notes.add(self.tweens)
        self.values = [
            (tween.target, name, getattr(tween.target, name))
            for tween in self.tweens
            if not isinstance(tween.target, PhysicsComponent | Fixture)
            for name in tween._spans
        ]

    def check_restore(self) -> None:
        for script in () if self.director.aside else self.scripts:
            if script._is_running():
                raise StateError(
                    f"The script {script.name} cannot restore a snapshot that holds it, since it "
                    "is running. Restore from a handler of an event that scene.after(0, ...) emits."
                )

    def before_restore(self) -> None:
        """End what began later. A `finally` block then acts on the world that is going away."""
        director, kept = self.director, self.notes.seen
        if director.aside:
            return
        director.rewinds += 1
        tweens = (
            director.tweens
            if self.scene_data is not None
            else worn_tweens(director.tweens, self.world)
        )
        watchers = set(map(id, self.watchers))
        try:
            run_all([each.cancel for each in director.scripts if id(each) not in kept])
        finally:
            # What those blocks have started has no past to return to either.
            for script in director.scripts:
                if id(script) not in kept and not script.done:
                    script.cancel()
            for running in (*director.timers, *tweens):
                running.cancel()
            for key in [key for key in director.watching if key not in watchers]:
                director.unwatch(director.watching[key][0])

    def restore(self) -> None:
        director = self.director
        others = [
            each for each in director.tweens if not each.done and id(each) not in self.notes.seen
        ]
        self.notes.put_back()
        for target, name, value in self.values:
            if getattr(target, name) != value:
                setattr(target, name, value)
        director.timers, director.scripts = self.timers.copy(), self.scripts.copy()
        director.set_tweens(others + self.tweens)
        director.watch_again(self.watchers)

    def data(self) -> dict[str, Any]:
        return {
            "timers": self.timers,
            "scripts": self.scripts,
            "running": [(each, each._coroutine, each._waiting) for each in self.notes.scripts],
            "tweens": [(tween, tween.target) for tween in self._saved_tweens()],
            "watchers": [each for each in self.watchers if id(each) in self.notes.seen],
            "scene": self.scene_data,
        }

    def stand_in(self, value: Any) -> StandIn | None:
        return self._describer.stand_in(value)

    @cached_property
    def _describer(self) -> Describer:
        director = self.director
        return Describer(director.scene, self.notes.seen.values(), director.catalogue.values())

    def _saved_tweens(self) -> list[Tween]:
        """The target of any other is the scene's function's to make anew."""
        tweens = [tween for tween in self.director.tweens if not tween.done]
        worn = worn_tweens(tweens, self.world)
        if len(worn) == len(tweens):
            return tweens
        notes = Notes(self.director.scene.state)
        notes.add([*self.timers, *self.scripts])
        components = [each for entity in self.world.entities for each in entity.components]
        held = notes.seen.keys() | reachable(components).keys()
        return [
            tween
            for tween in tweens
            if tween in worn
            or not held.isdisjoint((id(tween), id(tween.target)))
            or (self.scene_data is not None and self._describer.is_part(tween.target))
        ]


def worn_tweens(tweens: list[Tween], world: World) -> set[Tween]:
    """Those of a world's own components and fixtures."""
    worn: set[Tween] = set()
    components: dict[type, set[int]] = {}
    for tween in tweens:
        if isinstance(target := tween.target, PhysicsComponent | Fixture):
            if target.entity is not None and target.entity.world is world:
                worn.add(tween)
            continue
        if (kind := type(target)) not in components:
            components[kind] = {id(component) for _, component in world.query(kind)}
        if id(target) in components[kind]:
            worn.add(tween)
    return worn


def _check_marked(scripts: list[Script]) -> None:
    unmarked = []
    for script in scripts:
        if type(script._coroutine) is not Call:
            if script.owner is None or script.owner.alive:
                unmarked.append(script.name)
        elif script._is_running():
            raise StateError(
                f"Cannot save from inside the script {script.name}, which is between two waits. "
                "scene.save() can be called there, since it waits for the end of the tick."
            )
    if unmarked:
        raise StateError(
            f"Cannot save while scripts are running: {', '.join(unmarked)}. A coroutine is not "
            "data; mark its function with @ecsphys.script, let it finish, or cancel it."
        )
