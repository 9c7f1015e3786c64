"""One small interface over ecsphys and its peers, so that each scene is written once."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal, NamedTuple

from ecsphys.geometry.base import Shape
from ecsphys.geometry.vector import Vec2
from ecsphys.settings import CcdMode

DT = 1 / 60
Point = tuple[float, float]


class Options(NamedTuple):
    """How a scene's world is set up."""

    gravity: Point = (0.0, -10.0)
    substeps: int = 4
    sleep: bool = False
    ccd: CcdMode = "static"


DEFAULTS = Options()


class Traits(NamedTuple):
    """How a body is made."""

    kind: Literal["static", "kinematic", "dynamic"] = "dynamic"
    angle: float = 0.0
    velocity: Point = (0.0, 0.0)
    spin: float = 0.0
    density: float = 1.0
    friction: float = 0.6
    restitution: float = 0.0
    sensor: bool = False
    bullet: bool = False
    listened: bool = False  # its begins go to `on_begin`
    group: int = 0  # bodies of one negative group do not collide


class Drive(NamedTuple):
    """What a hinge has besides its point."""

    motor_speed: float
    max_torque: float
    limits: tuple[float, float] | None = None
    hertz: float = 0.0
    damping_ratio: float = 0.0


class BodyState(NamedTuple):
    position: Vec2
    angle: float
    velocity: Vec2
    spin: float


class Rig:
    """A world in some engine. What an engine lacks raises NotImplementedError."""

    name: ClassVar[str]

    def add(self, position: Point, *shapes: Shape, **traits: Any) -> Any:
        return self.create(position, shapes, Traits(**traits))

    def create(self, position: Point, shapes: tuple[Shape, ...], traits: Traits) -> Any:
        raise NotImplementedError

    def remove(self, body: Any) -> None:
        raise NotImplementedError

    def hinge(self, a: Any, b: Any, anchor: Point) -> None:
        raise NotImplementedError

    def driven_hinge(self, a: Any, b: Any, anchor: Point, drive: Drive) -> None:
        raise NotImplementedError

    def weld(self, a: Any, b: Any, anchor: Point) -> None:
        raise NotImplementedError

    def spring(self, a: Any, b: Any, length: float, hertz: float) -> None:
        """An undamped spring between two centres, of which the first is static."""
        raise NotImplementedError

    def on_begin(self, handler: Callable[[Any], None]) -> None:
        """Call a handler with each listened body that begins to touch or overlap something."""
        raise NotImplementedError

    def step(self, count: int = 1) -> None:
        raise NotImplementedError

    def motion(self, body: Any) -> BodyState:
        raise NotImplementedError

    def poses(self, bodies: list[Any]) -> Any:
        """The position and angle of each moving body, all given, by the engine's quickest way."""
        raise NotImplementedError

    def asleep(self, body: Any) -> bool:
        raise NotImplementedError

    def normal_impulse(self, body: Any) -> float:
        """The normal impulse on a body over the last step."""
        raise NotImplementedError


MakeRig = Callable[[Options], Rig]
