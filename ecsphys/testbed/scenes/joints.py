"""A scene for each joint."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from ecsphys.components.filters import Filter
from ecsphys.components.joints import (
    AngleJoint,
    DistanceJoint,
    FrictionJoint,
    MotorJoint,
    PinJoint,
    PrismaticJoint,
    PulleyJoint,
    RevoluteJoint,
    WeldJoint,
    WheelJoint,
)
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.geometry.chain import Chain
from ecsphys.geometry.shapes import Box, Capsule, Circle, RegularPolygon
from ecsphys.geometry.vector import Vec2
from ecsphys.testbed.scenes.kit import CHALK, by_name, every, fixed, label, loose, post, room
from ecsphys.world.assemblies import spawn_ragdoll, spawn_rope

if TYPE_CHECKING:
    from ecsphys.app.scene import Scene
    from ecsphys.render.canvas import Canvas

BAR = Capsule((0, 0), (2.5, 0), 0.2)


def revolute(scene: Scene) -> None:
    """Hinges: free, limited, sprung and driven."""
    world = room(scene)
    kinds: dict[str, dict[str, Any]] = {
        "free": {},
        "limits": {"limits": (-0.8, 0.3)},
        "spring": {"hertz": 1.2, "damping_ratio": 0.05},
        "motor": {"motor_speed": 2, "max_motor_torque": 200},
    }
    for x, (name, options) in zip((-9, -4, 2, 8.5), kinds.items(), strict=True):
        world.spawn(
            RevoluteJoint(post(world, (x, 9)), loose(world, (x, 9), BAR), (x, 9), **options)
        )
        label(world, (x, 12.3), name)
    seesaw = loose(world, (0, 1.2), Box(10, 0.3))
    world.spawn(RevoluteJoint(post(world, (0, 1.2)), seesaw, (0, 1.2)))
    loose(world, (-4, 1.8), Box(0.8, 0.8))
    loose(world, (4, 5), Box(1.2, 1.2), density=5)


def prismatic(scene: Scene) -> None:
    """Sliders: a driven lift, a spring, and a slope with limits."""
    world = room(scene)
    deck = loose(world, (-7, 1), Box(4, 0.4))
    lift = PrismaticJoint(
        post(world, (-7, 1)), deck, (-7, 1), (0, 1), limits=(0, 7), max_motor_force=500
    )
    world.spawn(lift)
    pad = loose(world, (0, 4), Box(3, 0.4))
    world.spawn(
        PrismaticJoint(post(world, (0, 4)), pad, (0, 4), (0, 1), hertz=1.2, damping_ratio=0.05)
    )
    slider = loose(world, (10, 9), Box(2, 1), angle=math.pi / 4)
    world.spawn(PrismaticJoint(post(world, (10, 9)), slider, (10, 9), (1, 1), limits=(-7, 0)))
    for place in ((-8, 2), (-6, 2), (0, 8)):
        loose(world, place, Box(1, 1))

    @scene.system
    def reverse(scene: Scene, dt: float) -> None:
        lift.motor_speed = 2.5 if world.time % 7 < 3.5 else -2.5


def distance(scene: Scene) -> None:
    """A rod, a spring, a rope and a winch."""
    world = room(scene)
    kinds: dict[str, dict[str, Any]] = {
        "rod": {},
        "spring": {"hertz": 0.8, "damping_ratio": 0.05},
        "rope": {"limits": (0, 5)},
        "winch": {"limits": (1, 9), "motor_speed": 1.0},
    }
    for x, (name, options) in zip((-8.5, -3, 3, 8.5), kinds.items(), strict=True):
        weight = loose(world, (x + 2, 9.5), Circle(0.5))
        world.spawn(DistanceJoint(post(world, (x, 11.5)), weight, **options))
        label(world, (x, 12.3), name)


def weld(scene: Scene) -> None:
    """Beams of welded blocks: rigid above, springy below."""
    world = room(scene)
    for y, hertz in ((10, 0), (6, 12)):
        blocks = [loose(world, (x - 10.9, y), Box(1, 0.5)) for x in range(6)]
        for x, (a, b) in enumerate(pairwise([post(world, (-11.4, y)), *blocks])):
            world.spawn(WeldJoint(a, b, (x - 11.4, y), angular_hertz=hertz, damping_ratio=0.3))
        loose(world, (-7.5, y + 2), Circle(0.5))
    handle, head = loose(world, (4, 8), BAR), loose(world, (6.5, 8), Box(0.8, 1.6), density=4)
    world.spawn(WeldJoint(handle, head))
    handle[RigidBody].velocity = 0, 20


def wheel(scene: Scene) -> None:
    """A car on sprung, driven wheels, which turns back at each wall."""
    world = room(scene)
    bumps = [
        (x / 4, 0.45 + 0.25 * math.sin(x / 3) + 0.15 * math.sin(x / 7)) for x in range(-48, 49)
    ]
    fixed(world, (0, 0), Chain(bumps), friction=1)
    car = loose(world, (-7, 2.3), Box(3.6, 0.6, radius=0.2), Box(1.6, 0.6, offset=(-0.2, 0.55)))
    axles = []
    for x in (-8.3, -5.7):
        tyre = loose(world, (x, 1.6), Circle(0.55), friction=1.2)
        axles.append(WheelJoint(car, tyre, (x, 1.6), motor_speed=-7, max_motor_torque=20))
        world.spawn(axles[-1])

    @scene.system
    def turn_back(scene: Scene, dt: float) -> None:
        if abs(x := car[Transform].position.x) > 7.5:
            for axle in axles:
                axle.motor_speed = math.copysign(7, x)


def motor(scene: Scene) -> None:
    """A paddle steered round a figure of eight, with a limited force."""
    world = room(scene)
    paddle = loose(world, (0, 3.5), Box(3, 0.6), density=2)
    joint = MotorJoint(post(world, (0, 3.5)), paddle, max_force=400, max_torque=400)
    world.spawn(joint)
    for index in range(20):
        loose(world, (7 * (-1) ** index, 0.4 + 0.8 * (index // 2)), Box(0.8, 0.8))

    @scene.system
    def steer(scene: Scene, dt: float) -> None:
        joint.target = 8 * math.sin(0.7 * world.time), 1.8 * math.sin(1.4 * world.time)
        joint.target_angle = world.time


def pin(scene: Scene) -> None:
    """Bodies pulled after moving points, stiffly and softly. The mouse uses one too."""
    world = room(scene)
    pins = {
        x: PinJoint(loose(world, (x + 2, 7), Box(0.6, 2.4)), (x + 2, 8), hertz=hertz)
        for x, hertz in ((-7.5, 10), (0, 2), (7.5, 0.8))
    }
    for x, joint in pins.items():
        world.spawn(joint)
        label(world, (x, 12), f"{joint.hertz:g} Hz")

    @scene.system
    def circle(scene: Scene, dt: float) -> None:
        for x, joint in pins.items():
            joint.target = Vec2(x, 8) + Vec2(2, 0).rotated(1.5 * world.time)


def pulley(scene: Scene) -> None:
    """A plain pulley with unequal weights, and a two-to-one tackle in balance."""
    world = room(scene)
    scene.game.debug.discard("joints")
    pulleys = []
    for x, ratio, density in ((-6, 1, 1.3), (6, 2, 2.0)):
        a = loose(world, (x - 2, 5), Box(1.4, 1.4))
        b = loose(world, (x + 2, 5), Box(1.4, 1.4), density=density)
        tops = (x - 2, 11), (x + 2, 11), (x - 2, 5.7), (x + 2, 5.7)
        pulleys.append(PulleyJoint(a, b, *tops, ratio=ratio))
        world.spawn(pulleys[-1])
        label(world, (x, 12), f"ratio {ratio}")

    @scene.draw
    def ropes(canvas: Canvas) -> None:
        for x, joint in zip((-6, 6), pulleys, strict=True):
            canvas.lines([joint.anchor_a, (x - 2, 11), (x + 2, 11), joint.anchor_b], CHALK)
            canvas.circles([(x - 2, 11), (x + 2, 11)], 0.25, CHALK)


def friction(scene: Scene) -> None:
    """Seen from above: pucks with more and more friction against the floor."""
    world = room(scene)
    world.gravity = 0, 0
    for index, force in enumerate((2, 3, 5, 10)):
        body = RigidBody(velocity=(9, 0), angular_velocity=6)
        puck = loose(world, (-10, 11 - 3 * index), Box(1, 1), body=body)
        world.spawn(
            FrictionJoint(
                post(world, (-10, 11 - 3 * index)), puck, max_force=force, max_torque=force / 10
            )
        )
        label(world, (-10, 12.1 - 3 * index), f"{force} N")


def angle(scene: Scene) -> None:
    """A train of gears, and a ratchet that lets its lever turn one way only."""
    world = room(scene)
    x, sizes, gears = -10.0, (1.0, 2.0, 0.7, 1.4), []
    for size in sizes:
        x += size
        gears.append(
            loose(world, (x, 7), RegularPolygon(round(10 * size), size), filter=Filter(group=-1))
        )
        speed = 2.0 if len(gears) == 1 else None
        world.spawn(RevoluteJoint(post(world, (x, 7)), gears[-1], (x, 7), motor_speed=speed))
        x += size
    for (a, small), (b, large) in pairwise(zip(gears, sizes, strict=True)):
        world.spawn(AngleJoint(a, b, ratio=-small / large))
    lever = loose(world, (7, 7), BAR, angle=-1)
    axle = post(world, (7, 7))
    world.spawn(RevoluteJoint(axle, lever, (7, 7)))
    world.spawn(AngleJoint(axle, lever, ratchet=math.tau / 16))
    label(world, (-5, 11), "gears")
    label(world, (7, 11), "ratchet")

    @scene.system
    def kick(scene: Scene, dt: float) -> None:
        if every(world, 90):
            lever[RigidBody].angular_velocity = 10


def breaking(scene: Scene) -> None:
    """A bridge whose hinges break under a heavy ball."""
    world = room(scene)
    knots = [Vec2(x, 4.5 + 0.014 * x * x) for x in range(-11, 12, 2)]
    planks = [
        loose(world, a.lerp(b, 0.5), Box(2, 0.3), angle=(b - a).angle) for a, b in pairwise(knots)
    ]
    bridge = post(world, knots[0]), *planks, post(world, knots[-1])
    for knot, (a, b) in zip(knots, pairwise(bridge), strict=True):
        world.spawn(RevoluteJoint(a, b, knot, break_force=1200))
    loose(world, (-6, 6.5), Box(1, 1))
    loose(world, (1, 25), Circle(1), density=10)


def rope(scene: Scene) -> None:
    """Ropes from spawn_rope: a wrecking ball, and a slack line."""
    world = room(scene)
    ball = loose(world, (-11, 11), Circle(0.8), density=3)
    spawn_rope(
        world,
        (-2, 12),
        (-10.2, 11.1),
        a=post(world, (-2, 12)),
        b=ball,
        links=16,
        radius=0.1,
        density=10,
    )
    spawn_rope(world, (5, 12), (11.5, 9), a=post(world, (5, 12)), links=20, radius=0.08)
    for index in range(12):
        loose(world, (index % 2, 0.5 + index // 2), Box(1, 1), density=0.3)


def ragdoll(scene: Scene) -> None:
    """Figures from spawn_ragdoll, on a flight of stairs."""
    world = room(scene)
    for step in range(7):
        fixed(world, (1.6 * step - 11.2, (7 - step) / 2), Box(1.6, 7 - step))
    for index in range(4):
        doll = spawn_ragdoll(world, (2.6 * index - 10.6, 8 - 0.8 * index), height=3.6)
        doll.parts["torso"][RigidBody].velocity = 12, 0


SCENES = by_name(
    revolute, prismatic, distance, weld, wheel, motor, pin, pulley, friction, angle,
    breaking, rope, ragdoll,
)  # fmt: skip
