"""How a scene is seen: its cameras, its layers' settings and its light."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from ecsphys import checks
from ecsphys.components.color import WHITE, Color, Rgba, rgba
from ecsphys.errors import InvalidTypeError, InvalidValueError, StateError
from ecsphys.geometry.vector import Vec2, VecLike
from ecsphys.render import camera as cameras
from ecsphys.render.camera import Camera
from ecsphys.render.effects import Shader, optional_shader

Sorting: TypeAlias = Literal["spawn", "y"]


@dataclass(slots=True)
class Layer:
    """How one layer of a scene is drawn. Get it from `scene.layer(number)`."""

    sort: Sorting = "spawn"
    """With "y", an entity is in front of those above it, and a child goes with its parent."""
    lit: bool = True
    """If not, it has its own colours whatever the light."""
    visible: bool = True
    """If not, only a camera that names it in its `layers` shows it."""
    shader: Shader | None = None
    """Is given a picture of this layer alone."""

    def __setattr__(self, field: str, value: Any) -> None:
        if field == "sort":
            value = checks.choice(value, "Layer.sort", get_args(Sorting))
        elif field == "shader":
            value = optional_shader(value, "Layer.shader")
        elif field in ("lit", "visible"):
            value = checks.flag(value, f"Layer.{field}")
        object.__setattr__(self, field, value)


class Views:
    """The game loop's side of all that `Viewing` offers."""

    def __init__(self, size: Vec2) -> None:
        self.size = size
        self.cameras = [Camera(size)]
        self.layers: dict[float, Layer] = {}
        self.ambient = WHITE
        self.shader: Shader | None = None

    def begin_tick(self) -> None:
        for camera in self.cameras:
            cameras.begin_tick(camera)

    def end_tick(self, dt: float) -> None:
        for camera in self.cameras:
            cameras.end_tick(camera, dt)

    def shift(self, offset: Vec2) -> None:
        for camera in self.cameras:
            cameras.shift_origin(camera, offset)

    def let_go(self) -> None:
        """Stop following entities, whose world is closing."""
        for camera in self.cameras:
            camera.follow(None)

    def camera_at(self, point: Vec2) -> Camera:
        """The front camera at a screen point, or else the first."""
        for camera in reversed(self.cameras):
            low, high = camera.viewport
            if camera.visible and low.x <= point.x <= high.x and low.y <= point.y <= high.y:
                return camera
        return self.cameras[0]

    def note(self) -> dict[str, Any]:
        """The cameras, the layers and the ambient light, as plain data."""
        return {
            "ambient": self.ambient,
            "cameras": list(map(cameras.note, self.cameras)),
            "layers": [(n, each.sort, each.lit, each.visible) for n, each in self.layers.items()],
        }

    def put_back(self, noted: dict[str, Any]) -> None:
        """The layers stay the same objects, and so do the cameras as far as there are enough."""
        if not noted["cameras"]:
            raise InvalidValueError("A scene needs at least one camera.")
        self.ambient = rgba(noted["ambient"], "ambient")
        del self.cameras[len(noted["cameras"]) :]
        self.cameras += [Camera(self.size) for _ in noted["cameras"][len(self.cameras) :]]
        for camera, state in zip(self.cameras, noted["cameras"], strict=True):
            cameras.put_back(camera, state)
        for layer in self.layers.values():
            layer.sort, layer.lit, layer.visible = "spawn", True, True
        for number, *settings in noted["layers"]:
            layer = self.layer(number)
            layer.sort, layer.lit, layer.visible = settings

    def layer(self, number: float) -> Layer:
        number = checks.number(number, "layer")
        return self.layers.get(number) or self.layers.setdefault(number, Layer())

    @property
    def shaders(self) -> dict[float | None, Shader]:
        """By the number of their layer, or None for the scene's own."""
        places = [(None, self.shader), *((n, each.shader) for n, each in self.layers.items())]
        return {place: shader for place, shader in places if shader is not None}

    @shaders.setter
    def shaders(self, shaders: dict[float | None, Shader]) -> None:
        self.shader = shaders.get(None)
        for number in {*self.layers, *shaders}:
            if number is not None:
                self.layer(number).shader = shaders.get(number)


class Viewing:
    """The part of `Scene` that says how it is seen."""

    _views: Views

    @property
    def camera(self) -> Camera:
        """The first camera, which fills the picture until it is given a `viewport`."""
        return self._views.cameras[0]

    @camera.setter
    def camera(self, value: Camera) -> None:
        if not isinstance(value, Camera):
            raise InvalidTypeError(f"scene.camera must be an ecsphys.Camera, not {value!r}.")
        self._views.cameras[0] = value

    @property
    def cameras(self) -> tuple[Camera, ...]:
        """Every camera, from back to front."""
        return tuple(self._views.cameras)

    def add_camera(self, low: VecLike, high: VecLike) -> Camera:
        """Add a camera in front of the others, which draws between two corners in HUD units."""
        camera = Camera(self._views.size)
        camera.viewport = low, high
        self._views.cameras.append(camera)
        return camera

    def remove_camera(self, camera: Camera) -> None:
        """Take a camera away. To hide one for a while, set its `visible`."""
        if camera not in self._views.cameras:
            raise InvalidValueError(f"{camera!r} is not one of this scene's cameras.")
        if len(self._views.cameras) == 1:
            raise StateError("A scene keeps its last camera; set `camera.visible = False` instead.")
        self._views.cameras.remove(camera)

    def layer(self, number: float) -> Layer:
        """The settings of the layer with this number."""
        return self._views.layer(number)

    @property
    def layers(self) -> dict[float, Layer]:
        """The settings that `layer` has given out so far, by number."""
        return dict(self._views.layers)

    @property
    def ambient(self) -> Rgba:
        """The light that falls everywhere. It is white until you darken it for `Light`s to show."""
        return self._views.ambient

    @ambient.setter
    def ambient(self, value: Color) -> None:
        self._views.ambient = rgba(value, "ambient")

    @property
    def shader(self) -> Shader | None:
        """Is given the picture of this scene and those below it, before its HUD is drawn."""
        return self._views.shader

    @shader.setter
    def shader(self, value: Shader | None) -> None:
        self._views.shader = optional_shader(value, "Scene.shader")
