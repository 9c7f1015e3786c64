"""Box2D as a rig, through the pyb2d3 bindings."""

from collections.abc import Callable
from typing import Any

from ecsphys.bench.rigs.base import DEFAULTS, DT, BodyState, Drive, Options, Point, Rig, Traits
from ecsphys.geometry.base import Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.shapes import Box, Capsule, Circle, Segment
from ecsphys.geometry.vector import Vec2


class Box2dRig(Rig):
    name = "pyb2d3"

    def __init__(self, options: Options = DEFAULTS) -> None:
        import pyb2d3

        if options.ccd != "static":
            raise NotImplementedError
        self.b2, self.substeps = pyb2d3, options.substeps
        self.world = pyb2d3.World(gravity=options.gravity)
        self.world.sleeping_enabled = options.sleep
        # Its defaults at four sub-steps, and stiffer with more, as ours are.
        self.world.set_contact_tuning(options.substeps / DT / 8, 10.0, 3.0)
        self.handler: Callable[[Any], None] | None = None
        self.has_sensors = False

    def create(self, position: Point, shapes: tuple[Shape, ...], traits: Traits) -> Any:
        b2 = self.b2
        body = self.world.create_body(
            type=getattr(b2.BodyType, traits.kind.upper()),
            position=position,
            rotation=traits.angle,
            linear_velocity=traits.velocity,
            angular_velocity=traits.spin,
            is_bullet=traits.bullet,
            user_data=int(traits.listened),
        )
        material = b2.surface_material(friction=traits.friction, restitution=traits.restitution)
        definition = b2.shape_def(
            density=traits.density, material=material, is_sensor=traits.sensor
        )
        definition.enable_contact_events = traits.listened
        definition.enable_sensor_events = traits.listened or traits.sensor
        if traits.group:
            definition.filter = b2.make_filter(group_index=traits.group)
        self.has_sensors |= traits.sensor
        for shape in shapes:
            if isinstance(shape, Chain) and shape.loop:
                body.create_chain(b2.chain_def(shape.points[::-1], material=material, is_loop=True))
            elif isinstance(shape, Chain):
                # Its chains are solid on their right, and the end links are only ghosts.
                points = [
                    shape.points[-1] + (1, 0),
                    *reversed(shape.points),
                    shape.points[0] - (1, 0),
                ]
                body.create_chain(b2.chain_def(points, material=material))
            elif isinstance(shape, Circle):
                body.create_shape(definition, b2.circle(radius=shape.radius))
            elif isinstance(shape, Capsule):
                body.create_shape(definition, b2.capsule(shape.a, shape.b, shape.radius))
            elif isinstance(shape, Segment):
                body.create_shape(definition, b2.segment(shape.a, shape.b))
            elif isinstance(shape, Box) and shape.radius:
                core = [tuple(vertex) for vertex in shape.vertices]
                body.create_shape(definition, b2.polygon(core, radius=shape.radius))
            elif isinstance(shape, Box):
                sides = (shape.width / 2, shape.height / 2)
                body.create_shape(definition, b2.box(*sides, tuple(shape.offset), shape.angle))
            else:
                body.create_shape(definition, b2.polygon(shape.outline()))
        return body

    def remove(self, body: Any) -> None:
        body.destroy()

    def hinge(self, a: Any, b: Any, anchor: Point) -> None:
        self.world.create_revolute_joint(
            body_a=a,
            body_b=b,
            local_anchor_a=a.local_point(anchor),
            local_anchor_b=b.local_point(anchor),
        )

    def driven_hinge(self, a: Any, b: Any, anchor: Point, drive: Drive) -> None:
        low, high = drive.limits or (0.0, 0.0)
        self.world.create_revolute_joint(
            body_a=a,
            body_b=b,
            local_anchor_a=a.local_point(anchor),
            local_anchor_b=b.local_point(anchor),
            enable_motor=True,
            motor_speed=drive.motor_speed,
            max_motor_torque=min(drive.max_torque, 3e38),
            enable_limit=drive.limits is not None,
            lower_angle=low,
            upper_angle=high,
            enable_spring=drive.hertz > 0,
            hertz=drive.hertz,
            damping_ratio=drive.damping_ratio,
        )

    def weld(self, a: Any, b: Any, anchor: Point) -> None:
        self.world.create_weld_joint(
            body_a=a,
            body_b=b,
            local_anchor_a=a.local_point(anchor),
            local_anchor_b=b.local_point(anchor),
        )

    def spring(self, a: Any, b: Any, length: float, hertz: float) -> None:
        self.world.create_distance_joint(
            body_a=a, body_b=b, length=length, enable_spring=True, hertz=hertz, damping_ratio=0.0
        )

    def on_begin(self, handler: Callable[[Any], None]) -> None:
        self.handler = handler

    def step(self, count: int = 1) -> None:
        for _ in range(count):
            self.world.step(DT, self.substeps)
            if self.handler is not None:
                for event in self.world.get_contact_events().begin_events():
                    body = event.shape_a.body
                    self.handler(body if body.user_data else event.shape_b.body)
                # The bindings count sensor events, but do not list them.
                for _ in range(self.has_sensors and self.world.get_sensor_events().begin_count):
                    self.handler(None)

    def motion(self, body: Any) -> BodyState:
        place, velocity = body.position, body.linear_velocity
        return BodyState(
            Vec2(place[0], place[1]),
            body.angle,
            Vec2(velocity[0], velocity[1]),
            body.angular_velocity,
        )

    def poses(self, bodies: list[Any]) -> Any:
        return [(body.position, body.angle) for body in bodies]

    def asleep(self, body: Any) -> bool:
        return not body.awake
