"""The camera: which part of the world fills the picture."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ecsphys import checks
from ecsphys.components.transform import Transform
from ecsphys.errors import InvalidTypeError, InvalidValueError
from ecsphys.geometry.base import Bounds
from ecsphys.geometry.vector import Vec2, VecLike, vector
from ecsphys.render.quads import View

if TYPE_CHECKING:
    from ecsphys.ecs.entity import Entity


class Camera:
    """Looks at `position` and sees `height / zoom` metres from bottom to top.

    It moves on game time and is interpolated like the bodies, so it is the same in every replay.
    Screen points are in HUD units, of which the picture has `size`.
    """

    # So that assigning to a misspelt attribute fails.
    __slots__ = (
        "__weakref__", "_bounds", "_height", "_lag", "_offset", "_position", "_previous", "_shake",
        "_shake_decay", "_size", "_target", "_time", "_zoom",
    )  # fmt: skip

    def __init__(self, size: VecLike = (1280, 720)) -> None:
        self._size = vector(size, "size")
        self._position = Vec2(0.0, 4.0)
        self._height = 12.0
        self._zoom = 1.0
        self._bounds: Bounds | None = None
        self._target: Entity | None = None
        self._lag = 0.0
        self._offset = Vec2(0.0, 0.0)
        self._time = 0.0
        self._shake = self._shake_decay = 0.0
        self._previous: View | None = None

    @property
    def position(self) -> Vec2:
        """The centre of the view, kept inside `bounds`."""
        if self._bounds is None:
            return self._position
        (left, bottom), (right, top) = self._bounds
        x, y = self._position
        width, height = self._extent
        return Vec2(_keep(x, left, right, width / 2), _keep(y, bottom, top, height / 2))

    @position.setter
    def position(self, value: VecLike) -> None:
        self._position = vector(value, "Camera.position")

    @property
    def height(self) -> float:
        """Metres from the bottom of the picture to its top, at a zoom of 1."""
        return self._height

    @height.setter
    def height(self, value: float) -> None:
        self._height = checks.positive(value, "Camera.height")

    @property
    def zoom(self) -> float:
        """Magnification: 2 makes things twice as large."""
        return self._zoom

    @zoom.setter
    def zoom(self, value: float) -> None:
        self._zoom = checks.positive(value, "Camera.zoom")

    @property
    def bounds(self) -> Bounds | None:
        """`(low, high)` corners that the view stays inside. A larger view is centred on them."""
        return self._bounds

    @bounds.setter
    def bounds(self, value: Iterable[VecLike] | None) -> None:
        self._bounds = None if value is None else _corners(value, "Camera.bounds")

    @property
    def view(self) -> Bounds:
        """The `(low, high)` corners of what is seen."""
        return Bounds(self.position - self._extent / 2, self.position + self._extent / 2)

    def fit(self, low: VecLike, high: VecLike) -> None:
        """Show all of a box, as large as it can be."""
        low, high = _corners((low, high), "The box to fit")
        width, height = high - low
        self.height = max(height, width * self._size.y / self._size.x)
        self._position, self._zoom = low.lerp(high, 0.5), 1.0

    def follow(self, entity: Entity | None, lag: float = 0.15, offset: VecLike = (0, 0)) -> None:
        """Keep an entity in the middle, about `lag` seconds behind it. None stops following."""
        lag, offset = checks.non_negative(lag, "lag"), vector(offset, "offset")
        if entity is not None:
            if not hasattr(entity, "alive"):
                raise InvalidTypeError(f"The camera follows an entity or None, not {entity!r}.")
            place = entity[Transform].position + offset
            if self._previous is None:
                self._position = place
        self._target, self._lag, self._offset = entity, lag, offset

    def shake(self, metres: float, seconds: float = 0.4) -> None:
        """Jolt the picture and let it settle. It does not move `position`, or the mouse's aim."""
        metres, seconds = checks.non_negative(metres, "metres"), checks.positive(seconds, "seconds")
        if metres > self._shake:
            self._shake, self._shake_decay = metres, metres / seconds

    def to_world(self, point: VecLike) -> Vec2:
        """The place in the world under a screen point."""
        scale = self._extent.y / self._size.y
        return self.position + (vector(point, "point") - self._size / 2) * scale

    def to_screen(self, point: VecLike) -> Vec2:
        """Where a place in the world is on the screen."""
        scale = self._size.y / self._extent.y
        return self._size / 2 + (vector(point, "point") - self.position) * scale

    @property
    def _extent(self) -> Vec2:
        return self._size * (self._height / self._zoom / self._size.y)


# The game loop's side of a camera. These are not methods, since a game must not call them.


def begin_tick(camera: Camera) -> None:
    """Remember the view that this tick's frames are interpolated from."""
    camera._previous = view_at(camera, 1.0)


def end_tick(camera: Camera, dt: float) -> None:
    """Follow the target, and let a shake die down."""
    camera._time += dt
    camera._shake = max(camera._shake - camera._shake_decay * dt, 0.0)
    if camera._target is not None and camera._target.alive:
        goal = camera._target[Transform].position + camera._offset
        # An exponential approach does not depend on the tick rate.
        closed = -math.expm1(-dt / camera._lag) if camera._lag else 1.0
        camera._position = camera._position.lerp(goal, closed)


def shift_origin(camera: Camera, offset: Vec2) -> None:
    """Move with a world that has been shifted, so that the picture stays still."""
    camera._position += offset
    if camera._bounds is not None:
        camera._bounds = Bounds(camera._bounds.low + offset, camera._bounds.high + offset)
    if (old := camera._previous) is not None:
        camera._previous = old._replace(x=old.x + offset.x, y=old.y + offset.y)


def view_at(camera: Camera, alpha: float) -> View:
    """The view to draw, `alpha` of the way through the last tick."""
    # Unrelated frequencies look random and leave the game's generator alone.
    jolt = Vec2(math.sin(camera._time * 71), math.sin(camera._time * 93 + 1)) * camera._shake
    now = View(*(camera.position + jolt), *camera._extent)
    if camera._previous is None or alpha >= 1:
        return now
    return View(*(a + (b - a) * alpha for a, b in zip(camera._previous, now, strict=True)))


def _keep(value: float, low: float, high: float, reach: float) -> float:
    if high - low <= 2 * reach:
        return (low + high) / 2
    return min(max(value, low + reach), high - reach)


def _corners(value: Iterable[VecLike], name: str) -> Bounds:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{name} must be two corners (low, high), not {value!r}.") from None
    low, high = vector(first, name), vector(second, name)
    if low.x > high.x or low.y > high.y:
        raise InvalidValueError(f"{name} must go from low to high, not {value!r}.")
    return Bounds(low, high)
