"""Takes up the timers, tweens and scripts that a file holds.

Scripts refer to what the scene's function makes after it has loaded the world, such as `self`. So
the file is checked as it is read, and its scripts are put together once that function has returned.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ecsphys.errors import SaveError
from ecsphys.gameplay.marked.calls import Awaiting, Call
from ecsphys.gameplay.marked.reviving import Reviver, find_script
from ecsphys.gameplay.marked.stand_ins import SavedScript
from ecsphys.gameplay.scripts import Script
from ecsphys.gameplay.streams import Stream
from ecsphys.gameplay.timers import Timer
from ecsphys.gameplay.tweens import Tween
from ecsphys.storage.invariants.rules import require
from ecsphys.world.saving.contents import reachable

if TYPE_CHECKING:
    from ecsphys.gameplay.director import Director
    from ecsphys.world.world import World

Loaded = dict[str, Any]
"""What `Moment.data` gave."""


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Whatever goes wrong inside is the fault of a file."""
    try:
        yield
    except SaveError as error:
        raise SaveError(f"Cannot load {source}: {error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise SaveError(f"Cannot load {source}: {str(error).rstrip('.')[:200]}.") from error


def checked(state: dict[str, Any], world: World, director: Director) -> Loaded:
    """Refuse now all that can be, while the scene still has its old world."""
    loaded: Loaded = {"scripts": [], "running": [], "watchers": [], "scene": None}
    loaded |= _from_version_1(state, world) if "made" in state else state
    for kind, listed in ((Timer, loaded["timers"]), (Script, loaded["scripts"])):
        require(all(type(each) is kind for each in listed), "a timer or a script is none")
    catalogue = director.catalogue
    for each in reachable([loaded["running"]]).values():
        if type(each) is SavedScript:
            # The scene's function may be about to define it.
            to_come = director.setting_up and "<locals>" in each.name
            if not to_come or (each.module, each.name) in director.defined:
                find_script(each, catalogue)
    return loaded


def resume(loaded: Loaded, director: Director) -> None:
    """What the scene has started since the load comes after what was loaded."""
    reviver = Reviver(director.scene, director.catalogue)
    reviver.whole([loaded[key] for key in ("timers", "running", "tweens", "watchers")])
    for script, coroutine, waiting in loaded["running"]:
        require(isinstance(coroutine, Call | Awaiting), "a script has nothing to run")
        if not script.done:
            script._coroutine, script._waiting, script._director = coroutine, waiting, director
    for tween, target in loaded["tweens"]:
        tween.target = target
    for _, made in reviver.revived.values():
        if type(made) is Stream:
            made.open(director)
    director.scripts[:0] = loaded["scripts"]
    director.set_tweens([tween for tween, _ in loaded["tweens"]] + director.tweens)
    director.watch_again(loaded["watchers"])


def _from_version_1(state: dict[str, Any], world: World) -> Loaded:
    # It held a timer twice if a component had the handle.
    components = [each for entity in world.entities for each in entity.components]
    handles = [each for each in reachable(components).values() if type(each) is Timer]
    timers, tweens = [], []
    for _, *fields in state["timers"]:
        timer = Timer(*fields)
        same = (each for each in handles if vars(each) == vars(timer) and each not in timers)
        timers.append(next(same, timer))
    for entity, kind, seconds, ease, owner, elapsed, spans in state["tweens"]:
        target = next(part for part in entity.components if type(part).__name__ == kind)
        tween = Tween(target, seconds, ease, owner, {name: span[1] for name, span in spans.items()})
        tween._elapsed, tween._spans = elapsed, dict(spans)
        tweens.append((tween, target))
    return {"timers": timers, "tweens": tweens}
