"""A whole scene's snapshots and saves, and ticks with given input."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecsphys import checks
from ecsphys.app import shader_state
from ecsphys.errors import InvalidTypeError, InvalidValueError, SaveError, StateError
from ecsphys.gameplay.input import begin_given_tick, held_state, restore_held
from ecsphys.gameplay.marked.functions import listing_in
from ecsphys.gameplay.resuming import checked, reading
from ecsphys.gameplay.scripts import directing
from ecsphys.geometry.vector import Vec2, vector
from ecsphys.world.saving.file import check_path

if TYPE_CHECKING:
    from ecsphys.app.map_looks import MapLooks
    from ecsphys.app.scene import Scene
    from ecsphys.world.world import World


class SceneSnapshot:
    """What `scene.snapshot()` returns. It can be restored any number of times, in any order."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._time = scene, scene.time
        self._data, self._input = _data_of(scene), held_state(scene.input)
        self._cameras, self._shaders = scene.cameras, shader_state.hold(scene._views.shaders)
        with _whole(scene, self._data):
            self._world = scene.world.snapshot()

    @property
    def time(self) -> float:
        """The scene's `time` when this was taken."""
        return self._time

    def __repr__(self) -> str:
        return f"<Snapshot of the scene {self._scene.name} at {self._time:.3f} s>"

    def __deepcopy__(self, memo: dict[int, Any]) -> SceneSnapshot:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        raise SaveError("A snapshot only rewinds its own scene; scene.save() writes a file.")


class Keeper:
    """Does the saving and rewinding for one scene, and knows how far a tick has got."""

    def __init__(self, scene: Scene) -> None:
        self.maps: dict[str, Any] = {}
        """The name of each map that is shown, and which of its layers are editable."""
        self.shown: list[MapLooks] = []
        self.origin = Vec2(0.0, 0.0)
        """How far the scene has been shifted."""
        self._scene = scene
        self._ticking = False
        self._ticks_before = 0
        self._due: list[Path] = []
        self._loaded: tuple[Any, dict[str, Any] | None] | None = None

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """Around the scene's function."""
        director = self._scene._director
        director.setting_up = True
        try:
            with listing_in(director.defined):
                yield
        finally:
            director.setting_up = False
        self._resume()
        self._write_due()

    @contextmanager
    def ticking(self) -> Iterator[None]:
        """Around a tick."""
        self._ticking, self._ticks_before = True, self._scene._ticks
        try:
            with listing_in(None):
                yield
        except BaseException:
            self._due.clear()
            raise
        finally:
            self._ticking = False
        self._write_due()

    def tick(self, changes: Iterable[Any], muted: bool) -> None:
        scene, muted = self._scene, checks.flag(muted, "muted")
        if self._ticking:
            raise StateError(
                f"The scene {scene.name} is in the middle of a tick. Call its tick() from a "
                "scene that is pushed on top of it, or between two ticks."
            )
        if scene not in scene.game.scenes:
            raise StateError(f"The scene {scene.name} has closed.")
        if not isinstance(changes, Iterable):
            raise InvalidTypeError(f"tick() takes a tick's input.changes, not {changes!r}.")
        begin_given_tick(scene.input, changes)
        with ExitStack() as stack:
            if muted:
                stack.enter_context(scene.game.audio._silenced())
                stack.enter_context(scene._animator.particles.muted(scene.time + scene.game.dt))
            scene._tick()

    def restore(self, snapshot: SceneSnapshot) -> None:
        scene = self._scene
        if not isinstance(snapshot, SceneSnapshot):
            raise InvalidTypeError(f"restore takes what scene.snapshot() gave, not {snapshot!r}.")
        if snapshot._scene is not scene:
            raise InvalidValueError(f"{snapshot!r} is of another scene; scene.save() outlasts one.")
        look_at(scene, snapshot)
        restore_held(scene.input, snapshot._input)
        scene._animator.particles.rewind(scene.time)
        self._ticks_before = -1

    def save(self, path: str | PathLike[str]) -> None:
        scene, target = self._scene, check_path(path)
        # Resumed from the middle of a tick, a scene would do the first half of it twice.
        half_done = self._ticking and scene._ticks != self._ticks_before
        in_script = self._ticking and directing.get() is scene._director
        if half_done or in_script or scene._director.setting_up:
            self._due.append(target)
        else:
            self._write(target)

    def load(self, path: Any, world: World, whole: bool) -> World:
        """Make a world that has just been read from a file the scene's."""
        scene, director = self._scene, self._scene._director
        state, director.loaded = director.loaded, None
        if state is not None:
            with reading(path):
                director.loaded = checked(state, world, director)
        data = director.loaded["scene"] if whole and director.loaded else None
        director.make_way(scene._world)
        scene._adopt(world)
        self.shown.clear()
        self._loaded = path, data
        if data is not None:
            with reading(path):
                for name, editable in data["maps"].items():
                    scene.load_map(name, spawn=False, editable=editable)
                _put_back(scene, data)
        if not director.setting_up:
            self._resume()
        return world

    def note_map(self, looks: MapLooks, editable: Any) -> None:
        """A map is saved by its name among the assets, so that the game's folder may move."""
        self.shown.append(looks)
        home, whole = self._scene.game.assets.folder, looks.level.path.resolve()
        name = (whole.relative_to(home) if whole.is_relative_to(home) else whole).as_posix()
        self.maps[name] = editable if isinstance(editable, str | bool) else tuple(editable)

    def _resume(self) -> None:
        loaded, self._loaded = self._loaded, None
        if loaded is not None:
            path, data = loaded
            with reading(path):
                if data is not None:
                    # The rest of the scene's function has set things up as for a new game.
                    _put_back(self._scene, data)
                    views = self._scene._views
                    views.shaders = shader_state.put_back(data["shaders"], views.shaders)
                self._scene._director.resume()

    def _write_due(self) -> None:
        while self._due:
            self._write(self._due.pop(0))

    def _write(self, path: Path) -> None:
        scene = self._scene
        shaders = shader_state.note(scene._views.shaders)
        with _whole(scene, {**_data_of(scene), "maps": self.maps, "shaders": shaders}):
            scene.world.save(path)


def look_at(scene: Scene, snapshot: SceneSnapshot) -> None:
    """Restore all but the input and the particles."""
    scene.world.restore(snapshot._world)
    scene._views.cameras = list(snapshot._cameras)
    scene._views.shaders = shader_state.take_back(snapshot._shaders)
    _put_back(scene, snapshot._data)


@contextmanager
def _whole(scene: Scene, data: dict[str, Any]) -> Iterator[None]:
    scene._director.scene_data = data
    try:
        yield
    finally:
        scene._director.scene_data = None


def _data_of(scene: Scene) -> dict[str, Any]:
    return {
        "time": scene.time,
        "random": scene.game.random.getstate(),
        "background": scene.background,
        "origin": scene._keeper.origin,
        "views": scene._views.note(),
    }


def _put_back(scene: Scene, data: dict[str, Any]) -> None:
    scene._ticks = round(checks.non_negative(data["time"], "time") / scene.game.dt)
    scene.game.random.setstate(data["random"])
    if scene.background != data["background"]:
        scene.background = data["background"]
    if (offset := vector(data["origin"], "origin") - scene._keeper.origin) != (0, 0):
        scene._keeper.origin = data["origin"]
        for tiles in scene._tiles:
            tiles.shift(offset)
    scene._views.put_back(data["views"])
