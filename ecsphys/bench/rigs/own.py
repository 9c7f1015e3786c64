"""ecsphys as a rig."""

from collections.abc import Callable
from typing import Any

from ecsphys.bench.rigs.base import DEFAULTS, BodyState, Drive, Options, Point, Rig, Traits
from ecsphys.components.collider import Collider
from ecsphys.components.filters import Filter
from ecsphys.components.joints import DistanceJoint, RevoluteJoint, WeldJoint
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.geometry.base import Shape
from ecsphys.settings import Settings
from ecsphys.world.world import World


class EcsphysRig(Rig):
    name = "ecsphys"

    def __init__(
        self, options: Options = DEFAULTS, world: World | None = None, **more: Any
    ) -> None:
        """Builds in `world` if one is given, or else in `World(**more)`."""
        self.world = world = World(**more) if world is None else world
        world.gravity = options.gravity
        settings: Settings = world.settings
        settings.substeps, settings.sleep, settings.ccd = options[1:]

    def create(self, position: Point, shapes: tuple[Shape, ...], traits: Traits) -> Any:
        kind, angle, velocity, spin, density, friction, restitution, sensor, bullet, *_ = traits
        collider = Collider(
            *shapes,
            density=density,
            friction=friction,
            restitution=restitution,
            sensor=sensor,
            filter=Filter(group=traits.group) if traits.group else None,
        )
        parts: list[object] = [Transform(position, angle), collider]
        if kind != "static":
            parts.append(RigidBody(kind, velocity=velocity, angular_velocity=spin, bullet=bullet))
        if traits.listened:
            parts.append("listened")
        return self.world.spawn(*parts)

    def remove(self, body: Any) -> None:
        body.despawn()

    def hinge(self, a: Any, b: Any, anchor: Point) -> None:
        self.world.spawn(RevoluteJoint(a, b, anchor))

    def driven_hinge(self, a: Any, b: Any, anchor: Point, drive: Drive) -> None:
        hinge = RevoluteJoint(
            a,
            b,
            anchor,
            limits=drive.limits,
            motor_speed=drive.motor_speed,
            max_motor_torque=drive.max_torque,
            hertz=drive.hertz,
            damping_ratio=drive.damping_ratio,
        )
        self.world.spawn(hinge)

    def weld(self, a: Any, b: Any, anchor: Point) -> None:
        self.world.spawn(WeldJoint(a, b, anchor))

    def spring(self, a: Any, b: Any, length: float, hertz: float) -> None:
        self.world.spawn(DistanceJoint(a, b, length=length, hertz=hertz))

    def on_begin(self, handler: Callable[[Any], None]) -> None:
        self.world.on_begin("listened")(lambda body, other, contact: handler(body))

    def step(self, count: int = 1) -> None:
        self.world.step(count)

    def motion(self, body: Any) -> BodyState:
        place, moving = body[Transform], body[RigidBody]
        return BodyState(place.position, place.angle, moving.velocity, moving.angular_velocity)

    def poses(self, bodies: list[Any]) -> Any:
        return self.world.bodies.poses

    def asleep(self, body: Any) -> bool:
        return bool(body[RigidBody].asleep)

    def normal_impulse(self, body: Any) -> float:
        return sum(contact.normal_impulse for contact in self.world.contacts(body))
