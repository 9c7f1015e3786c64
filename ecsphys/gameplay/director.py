"""Runs a scene's timers, tweens and scripts. As a plugin of the world, it is saved with it."""

from __future__ import annotations

from collections.abc import Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from ecsphys import checks
from ecsphys.errors import DespawnedError, InvalidTypeError, InvalidValueError
from ecsphys.gameplay import resuming
from ecsphys.gameplay.events import event_object
from ecsphys.gameplay.marked.calls import Call
from ecsphys.gameplay.marked.functions import MARKED, Catalogue
from ecsphys.gameplay.moments import Moment, worn_tweens
from ecsphys.gameplay.scripts import Script, check_coroutine
from ecsphys.gameplay.timers import Timer
from ecsphys.gameplay.tweens import Ease, Tween
from ecsphys.gameplay.waitable import ScriptContext, Watcher, run_all
from ecsphys.hooks.specs import hookimpl

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity
    from ecsphys.hooks.listeners import Subscription
    from ecsphys.world.world import World

SHORTEST_PERIOD = 0.001


class Director:
    """Everything in a scene that happens later."""

    def __init__(self, context: ScriptContext) -> None:
        self.context = context
        self.dt = 0.0
        self.timers: list[Timer] = []
        self.tweens: list[Tween] = []
        self.scripts: list[Script] = []
        self.watching: dict[int, tuple[Watcher[Any], Subscription]] = {}
        self.defined: Catalogue = {}
        """The marked scripts that the scene's function defined."""
        self.setting_up = False
        self.scene_data: Any = None
        """Set while the whole scene is being saved, to what the rest of it holds."""
        self.loaded: resuming.Loaded | None = None
        """What a file held, until it is resumed."""
        self.aside = False
        """While it is set, snapshots and restores leave timers, tweens and scripts as they are."""
        self.rewinds = 0
        self._movers: dict[tuple[int, str], Tween] = {}  # by the target's id and an attribute

    @property
    def scene(self) -> Any:
        return self.context._scene

    @property
    def catalogue(self) -> Catalogue:
        return MARKED | self.defined

    def after(self, seconds: float, event: object, repeat: bool, owner: Entity | None) -> Timer:
        seconds = checks.non_negative(seconds, "seconds")
        if checks.flag(repeat, "repeat") and seconds < SHORTEST_PERIOD:
            raise InvalidValueError(
                f"A repeating timer needs at least {SHORTEST_PERIOD} seconds, not {seconds}."
            )
        timer = Timer(seconds, event_object(event), seconds if repeat else None, _owner(owner))
        self.timers.append(timer)
        return timer

    def tween(
        self,
        target: object,
        seconds: float,
        ease: Ease,
        owner: Entity | None,
        goals: dict[str, Any],
    ) -> Tween:
        tween = Tween(target, seconds, ease, _owner(owner), goals)
        self._add_tween(tween)
        return tween

    def set_tweens(self, tweens: list[Tween]) -> None:
        self.tweens, self._movers = [], {}
        for tween in tweens:
            if not tween.done:
                self._add_tween(tween)

    def _add_tween(self, tween: Tween) -> None:
        for name in tween._spans:
            # Two tweens of one attribute would fight: the newer takes it over.
            if (older := self._movers.get(key := (id(tween.target), name))) is not None:
                older._give_up(name)
            self._movers[key] = tween
        self.tweens.append(tween)

    def start(self, coroutine: Coroutine[Any, Any, Any], owner: Entity | None) -> Script:
        check_coroutine(coroutine)
        script = Script(cast(Any, coroutine).__name__, coroutine, self, owner)
        try:
            _owner(owner)
        except InvalidTypeError:
            script.cancel()
            raise
        self.scripts.append(script)
        script._advance()
        return script

    def watch(self, watcher: Watcher[Any]) -> None:
        if id(watcher) not in self.watching:
            self.watching[id(watcher)] = watcher, watcher._watch(self)

    def unwatch(self, watcher: Watcher[Any]) -> None:
        if (found := self.watching.pop(id(watcher), None)) is not None:
            found[1].cancel()

    def watch_again(self, watchers: list[Watcher[Any]]) -> None:
        for watcher in watchers:
            # A listener may have left with an entity that is now back.
            if (found := self.watching.get(id(watcher))) is None or not found[1].active:
                self.unwatch(watcher)
                with suppress(DespawnedError):
                    self.watch(watcher)

    def advance(self, dt: float) -> None:
        """Move everything on by one tick, unless a restore on the way undoes the tick."""
        self.dt, rewinds = dt, self.rewinds
        for timer in tuple(self.timers):
            timer._advance(dt, self.context._events)
            if self.rewinds != rewinds:
                return
        for tween in tuple(self.tweens):
            tween._advance(dt)
        for script in tuple(self.scripts):
            script._advance()
            if self.rewinds != rewinds:
                return
        self.timers = [timer for timer in self.timers if not timer.done]
        self.scripts = [script for script in self.scripts if not script.done]
        if any(tween.done for tween in self.tweens):
            self.tweens = [tween for tween in self.tweens if not tween.done]
            self._movers = {key: tween for key, tween in self._movers.items() if not tween.done}

    def close(self) -> None:
        """Cancel everything, though a `finally` block raises."""
        self.loaded = None
        everything: list[Timer | Tween | Script] = [*self.timers, *self.tweens, *self.scripts]
        run_all(running.cancel for running in everything)

    def make_way(self, world: World | None) -> None:
        """End what belongs to a world that a loaded one is about to replace."""
        if self.loaded is not None:
            marked = [each for each in self.scripts if type(each._coroutine) is Call]
            tweens = () if world is None else worn_tweens(self.tweens, world)
            timers, self.timers = self.timers, list(self.loaded["timers"])
            ending: list[Timer | Tween | Script] = [*timers, *tweens, *marked]
            run_all(running.cancel for running in ending)

    def resume(self) -> None:
        """Set going what was loaded."""
        loaded, self.loaded = self.loaded, None
        if loaded is not None:
            resuming.resume(loaded, self)

    @hookimpl
    def save_state(self, world: World) -> Any:
        if self.aside:
            return None
        with resuming.reading("the saved scripts"):
            self.resume()
        return Moment(self, world)

    @hookimpl
    def load_state(self, world: World, state: Any) -> None:
        if self.aside:
            return
        if isinstance(state, Moment):
            state.restore()
        else:
            self.loaded = state


def _owner(owner: Entity | None) -> Entity | None:
    if owner is not None and not hasattr(owner, "alive"):
        raise InvalidTypeError(f"owner must be an entity, not {owner!r}.")
    return owner
