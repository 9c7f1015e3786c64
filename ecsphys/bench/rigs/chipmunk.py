"""Chipmunk2D as a rig, through pymunk."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from ecsphys.bench.rigs.base import DEFAULTS, DT, BodyState, Options, Point, Rig, Traits
from ecsphys.geometry.base import Shape
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.shapes import Circle
from ecsphys.geometry.vector import Vec2


class PymunkRig(Rig):
    name = "pymunk"

    def __init__(self, options: Options = DEFAULTS) -> None:
        import pymunk

        if options.ccd != "static":
            raise NotImplementedError
        self.pymunk, self.space = pymunk, pymunk.Space()
        self.space.gravity, self.space.collision_slop = options.gravity, 0.005
        self.space.iterations = 10 * options.substeps // 4
        if options.sleep:
            self.space.sleep_time_threshold, self.space.idle_speed_threshold = 0.5, 0.05

    def create(self, position: Point, shapes: tuple[Shape, ...], traits: Traits) -> Any:
        pymunk = self.pymunk
        body = pymunk.Body(body_type=getattr(pymunk.Body, traits.kind.upper()))
        body.position, body.angle = tuple(position), traits.angle
        made = []
        for shape in shapes:
            if isinstance(shape, Chain):
                made += [pymunk.Segment(body, a, b, 0.0) for a, b in pairwise(shape.points)]
            elif isinstance(shape, Circle):
                made.append(pymunk.Circle(body, shape.radius))
            else:
                made.append(pymunk.Poly(body, [tuple(point) for point in shape.outline()]))
        for part in made:
            # pymunk multiplies both coefficients. Its roots give the same pairs as the others mix.
            part.friction, part.elasticity = traits.friction**0.5, traits.restitution**0.5
            part.density, part.sensor = traits.density, traits.sensor
            part.collision_type = int(traits.listened)
        self.space.add(body, *made)
        if traits.kind != "static":
            body.velocity, body.angular_velocity = tuple(traits.velocity), traits.spin
        return body

    def remove(self, body: Any) -> None:
        self.space.remove(*body.shapes, body)

    def hinge(self, a: Any, b: Any, anchor: Point) -> None:
        joint = self.pymunk.PivotJoint(a, b, anchor)
        joint.collide_bodies = False
        self.space.add(joint)

    def weld(self, a: Any, b: Any, anchor: Point) -> None:
        self.hinge(a, b, anchor)
        self.space.add(self.pymunk.GearJoint(a, b, b.angle - a.angle, 1.0))

    def spring(self, a: Any, b: Any, length: float, hertz: float) -> None:
        stiffness = b.mass * (math.tau * hertz) ** 2
        self.space.add(self.pymunk.DampedSpring(a, b, (0, 0), (0, 0), length, stiffness, 0.0))

    def on_begin(self, handler: Callable[[Any], None]) -> None:
        self.space.on_collision(1, None, begin=lambda arbiter, *_: handler(arbiter.bodies[0]))

    def step(self, count: int = 1) -> None:
        for _ in range(count):
            self.space.step(DT)

    def motion(self, body: Any) -> BodyState:
        return BodyState(
            Vec2(*body.position), body.angle, Vec2(*body.velocity), body.angular_velocity
        )

    def poses(self, bodies: list[Any]) -> Any:
        from pymunk import batch

        buffer = batch.Buffer()
        batch.get_space_bodies(
            self.space, batch.BodyFields.POSITION | batch.BodyFields.ANGLE, buffer
        )
        return buffer

    def asleep(self, body: Any) -> bool:
        return bool(body.is_sleeping)

    def normal_impulse(self, body: Any) -> float:
        impulses: list[float] = []
        body.each_arbiter(lambda arbiter: impulses.append(abs(arbiter.total_impulse.y)))
        return sum(impulses)
