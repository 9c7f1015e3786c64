"""A sound effect while it plays, and how its place in the world is heard."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self
from weakref import ref

from ecsphys import checks
from ecsphys.app.mixer import Track
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.errors import InvalidValueError
from ecsphys.geometry.vector import Vec2, VecLike, vector

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene

# The default reach in widths of the view, and the share of a reach that is at full volume.
REACH = 1.5
NEAR = 1 / 3
# The pan at the edge of the picture. All in one ear would be tiring.
WIDEST_PAN = 0.8


class Voice:
    """An effect that `Audio.play` has started. Assign to its settings, or tween them.

    It tells nothing of how far it has played, since a game that knew could not be replayed.
    """

    def __init__(
        self, track: Track, scene: Scene | None, at: Entity | VecLike | None, reach: float | None
    ) -> None:
        self._track = track
        self._scene = None if scene is None else ref(scene)
        self._reach = None if reach is None else checks.positive(reach, "reach")
        self._entity: Entity | None = None
        self._point: Vec2 | None = None
        self._volume = self._distance_gain = 1.0
        self._pan = self._place_pan = 0.0
        if isinstance(at, Entity):
            if not (at.alive and Transform in at):
                raise InvalidValueError(
                    f"A sound cannot play at entity {int(at)}, which is despawned or has no"
                    " Transform; give a point, or play the sound before despawning."
                )
            self._entity, self._point = at, at[Transform].position
        elif at is not None:
            self._point = vector(at, "at")

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # What has been heard cannot be rolled back.
        return self

    @property
    def volume(self) -> float:
        """1 is as it was recorded."""
        return self._volume

    @volume.setter
    def volume(self, value: float) -> None:
        # Not refused below zero: eases overshoot on purpose.
        self._volume = max(checks.number(value, "volume"), 0.0)
        self._apply()

    @property
    def pitch(self) -> float:
        """2 is an octave up, and twice as fast."""
        return self._track.pitch

    @pitch.setter
    def pitch(self, value: float) -> None:
        self._track.pitch = checks.positive(value, "pitch")

    @property
    def pan(self) -> float:
        """From -1, left, to 1, right. It is added to the pan of a place in the world."""
        return self._pan

    @pan.setter
    def pan(self, value: float) -> None:
        self._pan = _within_one(checks.number(value, "pan"))
        self._apply()

    def stop(self, fade: float = 0.0) -> None:
        """End it, fading out over `fade` seconds."""
        self._track.stop(checks.non_negative(fade, "fade"))

    def _apply(self) -> None:
        self._track.gain = self._volume * self._distance_gain
        self._track.pan = _within_one(self._pan + self._place_pan)

    def _follow(self, scenes: tuple[Scene, ...]) -> None:
        """Keep up with its scene, its entity and the camera."""
        if self._scene is None:
            return
        scene, track = self._scene(), self._track
        if scene is None or scene not in scenes:
            self._scene = self._entity = None
            if track.loop and not track.stopping:
                track.stop()
            return
        track.paused = track.loop and (scene.paused or scene is not scenes[-1])
        if self._entity is not None:
            if self._entity.alive and Transform in self._entity:
                self._point = self._entity[Transform].position
            else:
                self._entity = None
                if track.loop and not track.stopping:
                    track.stop()
        if self._point is not None:
            self._hear(self._point, scene)

    def _hear(self, point: Vec2, scene: Scene) -> None:
        camera = scene.camera
        low, high = camera.view
        width, offset = high.x - low.x, point - camera.position
        distance = offset.length / (self._reach or REACH * width)
        self._distance_gain = min(max((1 - distance) / (1 - NEAR), 0.0), 1.0)
        self._place_pan = WIDEST_PAN * _within_one(2 * offset.x / width)
        self._apply()


def _within_one(value: float) -> float:
    return min(max(value, -1.0), 1.0)
