"""Runs a scene's timers, tweens and scripts, and saves them with its world."""

from __future__ import annotations

from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from ecsphys import checks
from ecsphys.errors import InvalidTypeError, InvalidValueError, StateError
from ecsphys.gameplay.events import event_object
from ecsphys.gameplay.scripts import Script, ScriptContext
from ecsphys.gameplay.timers import Timer
from ecsphys.gameplay.tweens import Tween
from ecsphys.hooks.specs import hookimpl

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.world.world import World

SHORTEST_PERIOD = 0.001


class Director:
    """Everything in a scene that happens later. It is a plugin of the scene's world."""

    def __init__(self, context: ScriptContext) -> None:
        self._context = context
        self._timers: dict[int, Timer] = {}
        self._timers_made = 0
        self._handles: WeakValueDictionary[int, Timer] = WeakValueDictionary()
        self._tweens: list[Tween] = []
        self._scripts: list[Script] = []

    def after(self, seconds: float, event: object, repeat: bool, owner: Entity | None) -> Timer:
        seconds = checks.non_negative(seconds, "seconds")
        if checks.flag(repeat, "repeat") and seconds < SHORTEST_PERIOD:
            raise InvalidValueError(
                f"A repeating timer needs at least {SHORTEST_PERIOD} seconds, not {seconds}."
            )
        timer = Timer(seconds, event_object(event), seconds if repeat else None, _owner(owner))
        self._timers_made += 1
        self._timers[self._timers_made] = self._handles[self._timers_made] = timer
        return timer

    def tween(
        self, target: object, seconds: float, ease: str, owner: Entity | None, goals: dict[str, Any]
    ) -> Tween:
        tween = Tween(target, seconds, ease, _owner(owner), goals)
        # Two tweens of one attribute would fight: the newer takes it over.
        for older in self._tweens:
            if older.target is target:
                older._spans = {name: s for name, s in older._spans.items() if name not in goals}
                older.done |= not older._spans
        self._tweens.append(tween)
        return tween

    def start(self, coroutine: Coroutine[Any, Any, Any], owner: Entity | None) -> Script:
        script = Script(coroutine, self._context, owner)
        try:
            _owner(owner)
        except InvalidTypeError:
            script.cancel()
            raise
        self._scripts.append(script)
        script._advance()
        return script

    def advance(self, dt: float) -> None:
        """Move everything on by one tick."""
        for timer in tuple(self._timers.values()):
            timer._advance(dt, self._context._events)
        for tween in tuple(self._tweens):
            tween._advance(dt)
        for script in tuple(self._scripts):
            script._advance()
        self._timers = {key: timer for key, timer in self._timers.items() if not timer.done}
        self._tweens = [tween for tween in self._tweens if not tween.done]
        self._scripts = [script for script in self._scripts if not script.done]

    def close(self) -> None:
        """Cancel everything."""
        everything: list[Timer | Tween | Script] = [*self._timers.values(), *self._tweens]
        for running in everything + self._scripts:
            running.cancel()

    @hookimpl
    def save_state(self, world: World) -> dict[str, Any]:
        live = [
            script.name
            for script in self._scripts
            if not script.done and (script.owner is None or script.owner.alive)
        ]
        if live:
            raise StateError(
                f"Cannot save while scripts are running: {', '.join(live)}. A coroutine is not "
                "data; let it finish, cancel it, or use scene.after(), whose timers are saved."
            )
        return {
            "made": self._timers_made,
            "timers": [
                (key, timer.remaining, timer.event, timer.period, timer.owner)
                for key, timer in self._timers.items()
                if not timer.done
            ],
            "tweens": [
                (entity, type(t.target).__name__, t.seconds, t.ease, t.owner, t._elapsed, t._spans)
                for t, entity in self._component_tweens(world)
            ],
        }

    @hookimpl
    def load_state(self, world: World, state: dict[str, Any]) -> None:
        for timer in self._timers.values():
            timer.cancel()
        for tween in self._tweens:
            # Tweens of other things, such as the camera, are no part of the world.
            if world.count(type(tween.target)):
                tween.cancel()
        self._timers = {}
        self._timers_made = max(self._timers_made, state["made"])
        for key, *fields in state["timers"]:
            # The game's handle to a timer keeps working after a restore.
            self._timers[key] = timer = self._handles.setdefault(key, Timer(*fields))
            timer.remaining, timer.event, timer.period, timer.owner = fields
            timer._stopped = False
        for entity, kind, seconds, ease, owner, elapsed, spans in state["tweens"]:
            target = next(part for part in entity.components if type(part).__name__ == kind)
            tween = Tween(target, seconds, ease, owner, {name: s[1] for name, s in spans.items()})
            tween._elapsed, tween._spans = elapsed, dict(spans)
            self._tweens.append(tween)

    def _component_tweens(self, world: World) -> list[tuple[Tween, Entity]]:
        running = [tween for tween in self._tweens if not tween.done]
        if not running:
            return []
        holders = {id(part): entity for entity in world.entities for part in entity.components}
        return [(t, holders[id(t.target)]) for t in running if id(t.target) in holders]


def _owner(owner: Entity | None) -> Entity | None:
    if owner is not None and not hasattr(owner, "alive"):
        raise InvalidTypeError(f"owner must be an entity, not {owner!r}.")
    return owner
