"""A scene that passes through most of the solver, for `test_tripwires.py` to hash.

`python tests/releases/yard.py` prints the hash. Nothing here starts turned, and the capsules lie
along an axis. So the platform's trigonometry sees only right angles, on which all agree.
"""

import ecsphys as ep

STEPS = 360


def body(world, at, shape, *tags, surface=None, **options):
    collider = ep.Collider(shape, **surface or {})
    return world.spawn(ep.Transform(at), ep.RigidBody(**options), collider, *tags)


def add_joints(world, ground):
    makers = [
        lambda b, x: ep.RevoluteJoint(ground, b, (x - 1, 6), limits=(-1, 1)),
        lambda b, x: ep.PrismaticJoint(ground, b, (x, 6), (1, 0), motor_speed=1, limits=(0, 1)),
        lambda b, x: ep.WheelJoint(ground, b, (x, 6), motor_speed=2, max_motor_torque=5),
        lambda b, x: ep.DistanceJoint(ground, b, (x - 1, 6), hertz=2, damping_ratio=0.25),
        lambda b, x: ep.WeldJoint(ground, b, (x + 1, 6), angular_hertz=1),
        lambda b, x: ep.MotorJoint(ground, b, target_angle=2, max_torque=0.01),
        lambda b, x: ep.PinJoint(b, (x + 0.25, 6), max_force=100),
        lambda b, x: ep.PulleyJoint(last, b, (x - 3, 9), (x, 9), ratio=2),
        lambda b, x: ep.FrictionJoint(ground, b, max_force=2, max_torque=1),
        lambda b, x: ep.AngleJoint(last, b, ratio=-2),
        lambda b, x: ep.WeldJoint(ground, b, break_force=1),
    ]
    for index, make in enumerate(makers):
        x = 20 + 3 * index
        held = body(world, (x, 6), ep.Box(0.5, 0.5), angular_velocity=1)
        world.spawn(make(held, x))
        last = held


def build():
    world = ep.World()
    ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(160, 2)))
    add_joints(world, ground)

    # A stack that falls asleep, and a ball that lands on it later.
    for level in range(3):
        body(world, (-30, 0.5 + level), ep.Box(1, 1))
    body(world, (-30.25, 30), ep.Circle(0.5), surface={"restitution": 0.5})

    # A heap of mixed shapes, which slides down a chain.
    world.spawn(ep.Collider(ep.Chain([(-6, 4), (-2, 1), (2, 0)])))
    shapes = [ep.Circle(0.375), ep.Box(1, 0.5), ep.Capsule((-0.25, 0), (0.25, 0), 0.25)]
    for index in range(18):
        surface = {"friction": index % 4 / 4, "restitution": index % 5 / 8}
        surface["rolling_resistance"] = index % 2 / 16
        body(world, (index % 4 / 2 - 5, 5 + index), shapes[index % 3], surface=surface)

    # A belt, and a lift.
    world.spawn(ep.Transform((-18, 1)), ep.Collider(ep.Box(4, 0.5), tangent_speed=2))
    body(world, (-19, 2), ep.Box(0.5, 0.5), linear_damping=0.25)
    body(world, (-24, 1), ep.Box(2, 0.25), kind="kinematic", velocity=(0, 0.5))
    body(world, (-24, 2), ep.Box(0.5, 0.5))

    # Shots at a thin wall, one of them by way of a crate.
    world.spawn(ep.Transform((-60, 10)), ep.Collider(ep.Box(0.125, 20)))
    body(world, (-55, 0.5), ep.Box(1, 1))
    body(world, (-40, 0.5), ep.Circle(0.125), "shot", velocity=(-200, 0), bullet=True)
    body(world, (-41, 8), ep.Box(0.25, 0.25), "shot", velocity=(-300, 0), angular_velocity=20)
    return world


if __name__ == "__main__":
    world = build()
    world.step(STEPS)
    print(world.state_hash())
