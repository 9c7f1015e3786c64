"""The buggy: a chassis on two sprung, driven wheels, and a driver with a nodding head."""

import ecsphys as ep
from ecsphys_games.buggy.art import INK

WHEEL_RADIUS = 0.55
HUBS = ep.Vec2(-1.15, -0.6), ep.Vec2(1.2, -0.6)
NECK = ep.Vec2(-0.15, 0.6)
HULL = ep.Polygon([(-1.5, -0.1), (-0.9, -0.3), (1.0, -0.3), (1.7, 0.0), (0.6, 0.4), (-1.5, 0.4)])

TOP_SPEED, REVERSE_SPEED = 18.0, 7.0
ENGINE_TORQUE, BRAKE_TORQUE, DRAG_TORQUE = 17.0, 22.0, 0.6
LEAN_TORQUE, FASTEST_LEAN = 55.0, 4.0

# Its parts pass through each other.
OWN = ep.Filter(group=-1)
DUST = ep.Particles(
    image="glow",
    color="#ffe2aee0",
    end_color="#ffe2ae00",
    size=0.6,
    end_size=2.0,
    speed=(0.5, 2.5),
    direction=2.4,
    spread=1.2,
    layer=0,
)


class Vehicle:
    def __init__(self, scene: ep.Scene, position: ep.Vec2) -> None:
        self.scene = scene
        self.world = world = scene.world
        self.chassis = world.spawn(
            ep.Transform(position),
            ep.RigidBody(angular_damping=0.6, can_sleep=False),
            ep.Collider(HULL, density=3, friction=0.2, filter=OWN),
            ep.Sprite("chassis", (4, 2.6), offset=(0, 0.5), layer=1.6),
            "buggy",
        )
        self.body, self.place = self.chassis[ep.RigidBody], self.chassis[ep.Transform]
        self.wheels = [
            world.spawn(
                ep.Transform(position + hub),
                ep.RigidBody(),
                ep.Collider(ep.Circle(WHEEL_RADIUS), density=1, friction=1.6, filter=OWN),
                ep.Sprite("wheel", 2.2 * WHEEL_RADIUS, layer=1.8),
                "buggy",
                "wheel",
            )
            for hub in HUBS
        ]
        self.axles = [
            ep.WheelJoint(
                self.chassis,
                wheel,
                position + hub,
                hertz=3.2,
                damping_ratio=0.8,
                limits=(-0.2, 0.4),
            )
            for wheel, hub in zip(self.wheels, HUBS, strict=True)
        ]
        for axle in self.axles:
            world.spawn(axle)
        self.head = world.spawn(
            ep.Transform(position + NECK + ep.Vec2(0, 0.36)),
            ep.RigidBody(),
            ep.Collider(ep.Circle(0.38), density=0.4, filter=OWN),
            ep.Sprite("helmet", 1.0, layer=1.7),
            "buggy",
            "head",
        )
        neck = ep.RevoluteJoint(
            self.chassis, self.head, position + NECK, limits=(-0.5, 0.5), hertz=5, damping_ratio=0.3
        )
        world.spawn(neck)
        self.grounded = False
        scene.draw(layer=1.4)(self.draw_springs)

    @property
    def speed(self) -> float:
        """Forwards, in metres a second."""
        return self.body.velocity.rotated(-self.place.angle).x

    def drive(self, pedal: float, lean: float, *, brake: bool = False) -> None:
        """`pedal` runs from -1, which brakes and then reverses, to 1. `lean` lifts the nose."""
        if brake or (pedal < 0 and self.speed > 1):
            speed, torque = 0.0, BRAKE_TORQUE
        elif pedal:
            speed, torque = TOP_SPEED if pedal > 0 else -REVERSE_SPEED, ENGINE_TORQUE * abs(pedal)
        else:
            speed, torque = 0.0, DRAG_TORQUE
        self.grounded = False
        for wheel, axle in zip(self.wheels, self.axles, strict=True):
            touches = [each for each in self.world.contacts(wheel) if not each.sensor]
            # A wheel in the air gets little torque, or its recoil would flip the buggy.
            axle.motor_speed = -speed / WHEEL_RADIUS
            axle.max_motor_torque = torque if touches else torque / 5
            self.grounded |= bool(touches)
            dusty = any("ground" in each.b for each in touches) and abs(self.speed) > 3
            if dusty and self.world.step_count % 2:
                self.scene.burst(DUST, wheel[ep.Transform].position - (0.2, 0.45), 1)
        if lean * self.body.angular_velocity < FASTEST_LEAN:
            self.body.apply_torque(LEAN_TORQUE * lean)

    def draw_springs(self, canvas: ep.Canvas) -> None:
        x, y, angle = self.place.interpolated
        for wheel, hub in zip(self.wheels, HUBS, strict=True):
            centre = ep.Vec2(*wheel[ep.Transform].interpolated[:2])
            top = ep.Vec2(hub.x * 0.55, 0.15).rotated(angle) + ep.Vec2(x, y)
            belly = ep.Vec2(hub.x * 0.2, -0.25).rotated(angle) + ep.Vec2(x, y)
            canvas.segments([top, belly], [centre, centre], INK, width=0.12)
            side = (top - centre).perpendicular().normalized() * 0.14
            coil = [centre.lerp(top, step / 9) + side * (-1) ** step for step in range(10)]
            canvas.lines(coil, "#ffd23f", width=0.06)
