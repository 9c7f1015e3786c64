"""The last ten seconds of a scene, to look at or to go on from.

Looking restores only the world and the view, and runs no script, so the present comes back just as
it was. That works in any game. Going on from a moment is a scene's whole `restore`, which needs its
scripts to have been marked.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import TYPE_CHECKING, Any, NamedTuple

from ecsphys.app.scene_state import SceneSnapshot, look_at
from ecsphys.errors import EcsphysError
from ecsphys.gameplay.input import held_state, restore_held

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene
    from ecsphys.app.session import Session
    from ecsphys.world.world import World

SECONDS = 10.0

# Moments are this many seconds apart, or more if noting them would exceed this share of the time.
_SPACING = 0.1
_MOST_SHARE = 0.02

Place = tuple[str, tuple[str, int] | None]
"""A script's name, and the file and line at which it waits."""


class Moment(NamedTuple):
    tick: int
    """The session's."""
    time: float
    """The scene's."""
    snapshot: SceneSnapshot
    obstacle: str
    """Why the game cannot go on from it, if it cannot."""
    scripts: list[Place]
    input: tuple[Any, ...]
    input_tick: int


class History:
    """Follows the highest scene that has a world, so a pause menu does not hide its past."""

    def __init__(self, session: Session) -> None:
        self.moments: deque[Moment] = deque()
        self.shown: Moment | None = None
        """The one that is being looked at, if it is not the present."""
        self.inputs: dict[int, tuple[Any, ...]] = {}
        """The changes that each of the session's recent ticks took."""
        self.trouble = ""
        """Why no moments are kept, if none can be."""
        self.starts_at = 0
        """The tick before which none is wanted."""
        self._session, self._game = session, session.game
        self._world: World | None = None
        self._present: Moment | None = None
        self._costs: deque[float] = deque(maxlen=3)
        session.after_tick.append(self._after_tick)

    @property
    def scene(self) -> Scene | None:
        return next((each for each in self._game.scenes[::-1] if each._world is not None), None)

    @property
    def now(self) -> float:
        """The scene's time in the present."""
        if self._present is not None:
            return self._present.time
        return 0.0 if self.scene is None else self.scene.time

    @property
    def past(self) -> list[Moment]:
        return [each for each in self.moments if each.time < self.now]

    def scripts(self) -> list[Place]:
        """Those of the moment that is shown."""
        if self.shown is not None:
            return self.shown.scripts
        return [(each.name, each.location) for scene in self._game.scenes for each in scene.scripts]

    def forget(self) -> None:
        self.look(None)
        self.moments.clear()
        self.inputs.clear()

    def note(self) -> None:
        """Keep the present, however recent the last moment is."""
        game, scene = self._game, self.scene
        if scene is None or scene is not game.scene or game._transition is not None:
            return
        # The game may have rewound itself.
        while self.moments and self.moments[-1].time >= scene.time:
            self.moments.pop()
        start = perf_counter()
        if (moment := self._take(scene)) is None:
            return
        self._costs.append(perf_counter() - start)
        self.moments.append(moment)
        while self.moments[0].time < scene.time - SECONDS - game.dt / 2:
            self.moments.popleft()
        while self.inputs and (oldest := next(iter(self.inputs))) <= self.moments[0].tick:
            del self.inputs[oldest]

    def look(self, moment: Moment | None) -> None:
        """Show a moment, or with None the present again."""
        if (scene := self.scene) is None or moment is self.shown:
            return
        self._present = self._present or self._take(scene)
        if (target := moment or self._present) is not None and self._present is not None:
            self.shown, self._present = moment, moment and self._present
            with _scripts_aside(scene):
                look_at(scene, target.snapshot)

    def go_on(self) -> None:
        """Make the moment that is shown the present. The `inputs` that followed it stay."""
        moment, scene, game = self.shown, self.scene, self._game
        if moment is None or scene is None:
            return
        # The `finally` blocks of later scripts expect the world that they know.
        self.look(None)
        if not moment.obstacle:
            while game.scene is not scene:
                game._pop()
            scene.restore(moment.snapshot)
            restore_held(game.input, moment.input)
            game.input.tick, game._transition = moment.input_tick, None
            self._session.rewind(moment.tick)
            while self.moments[-1] is not moment:
                self.moments.pop()

    def _after_tick(self) -> None:
        game, scene, tick = self._game, self.scene, self._session.ticks
        world = None if scene is None else scene._world
        if world is not self._world:
            self._world, self.trouble = world, ""
            self._costs.clear()
            self.forget()
        if scene is None or game.inspector_key is None or self.trouble or tick < self.starts_at:
            return
        if scene is game.scene and not scene.paused:
            self.inputs[tick] = game.input.changes
            spacing = max(_SPACING, min(self._costs, default=0.0) / _MOST_SHARE)
            since = abs(scene.time - self.moments[-1].time) if self.moments else math.inf
            if since >= spacing - game.dt / 2:
                self.note()

    def _take(self, scene: Scene) -> Moment | None:
        obstacle = "The autoplay cannot be wound back." if self._session.autoplaying else ""
        try:
            try:
                snapshot = scene.snapshot()
            except EcsphysError as error:
                with _scripts_aside(scene):
                    snapshot, obstacle = scene.snapshot(), obstacle or str(error)
        except Exception as error:
            # A game that never asked for a snapshot must not fail for want of one.
            self.trouble = str(error)
            return None
        keys, scripts = self._game.input, [(each.name, each.location) for each in scene.scripts]
        tick = self._session.ticks
        return Moment(tick, scene.time, snapshot, obstacle, scripts, held_state(keys), keys.tick)


@contextmanager
def _scripts_aside(scene: Scene) -> Iterator[None]:
    scene._director.aside = True
    try:
        yield
    finally:
        scene._director.aside = False
