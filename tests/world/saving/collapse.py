"""A world with some of everything that a save holds, caught in the middle of a collapse.

`python collapse.py save FILE` saves it; `version-1.save` was written so, and is never rewritten.
`python collapse.py run [FILE]` goes on from that moment, and prints each step's hash.
"""

import enum
import random
import sys
from dataclasses import dataclass, field

import numpy as np

import ecsphys as ep

STEPS = 1000


class Side(enum.Enum):
    LEFT = -1
    RIGHT = 1


@dataclass
class Crate:
    side: Side
    below: ep.Entity | None
    hits: set[str] = field(default_factory=set)


@dataclass
class Witness:
    """What the public API showed at the moment of saving."""

    motion: np.ndarray
    asleep: list[ep.Entity]
    parts: list[list[str]]
    touching: int
    time: float
    dice: random.Random


class Referee:
    begins = 0

    @ep.hookimpl
    def contact_begin(self, contact):
        self.begins += 1
        if Crate in contact.a:
            contact.a[Crate].hits |= contact.b.tags
            # This makes the order of events, and the plugin's state, matter.
            contact.a[ep.RigidBody].apply_torque(0.1 * (self.begins % 3 - 1))

    @ep.hookimpl
    def contact_end(self):
        """A world keeps only the events that something listens to."""

    @ep.hookimpl
    def save_state(self):
        return self.begins

    @ep.hookimpl
    def load_state(self, state):
        self.begins = state


SHAPES = [
    *(ep.Circle(0.4), ep.Box(0.8, 0.5, 0.1), ep.Capsule((-0.3, 0), (0.3, 0), 0.2)),
    *(ep.RegularPolygon(5, 0.5), ep.Ellipse(0.9, 0.5), ep.HalfEllipse(0.9, 0.5)),
    *(ep.Slice(0.7, 1.0), ep.Polygon([(0, 0), (1, 0), (0, 1)])),
]


def body(world, at, shape, *extras, kind="dynamic", surface=None, **options):
    collider = ep.Collider(shape, **surface or {})
    return world.spawn(ep.Transform(at), ep.RigidBody(kind, **options), collider, *extras)


def add_joints(world, ground):
    makers = [
        lambda b, x: ep.RevoluteJoint(ground, b, (x - 1, 6), limits=(-2, 2), hertz=0.3),
        lambda b, x: ep.PrismaticJoint(ground, b, (x, 6), (1, 2), motor_speed=0.1),
        lambda b, x: ep.WheelJoint(ground, b, (x, 6), motor_speed=2, max_motor_torque=5),
        lambda b, x: ep.DistanceJoint(ground, b, (x - 1, 7), limits=(0, 2)),
        lambda b, x: ep.WeldJoint(ground, b, (x + 1, 6), angular_hertz=1, break_force=500),
        lambda b, x: ep.MotorJoint(ground, b, target_angle=2, max_torque=0.01),
        lambda b, x: ep.PinJoint(b, (x + 0.2, 6), max_force=100),
        lambda b, x: ep.PulleyJoint(last, b, (x - 3, 9), (x, 9), ratio=2),
        lambda b, x: ep.FrictionJoint(ground, b, max_force=2, max_torque=1),
        lambda b, x: ep.AngleJoint(last, b, ratio=-2, ratchet=0.3),
    ]
    for index, make in enumerate(makers):
        x = 20 + 3 * index
        held = body(world, (x, 6), ep.Box(0.5, 0.5))
        world.spawn(make(held, x))
        last = held


def build():
    world = ep.World(plugins=[Referee()], bounds=((-90, -20), (90, 90)))
    ground = world.spawn(ep.Transform((0, -1)), ep.Collider(ep.Box(160, 2)), "ground")
    world.spawn(ep.Collider(ep.Chain([(9, 4), (7, 1), (4, 0.1)]), ep.Segment((-9, 4), (-6, 0))))
    for level in range(3):
        body(world, (-30, 0.5 + level), ep.Box(1, 1), "sleeper")
    world.step(60)
    add_joints(world, ground)
    for side in Side:
        below = None
        for level in range(8):
            at = (side.value * (1 + 0.13 * level), 0.5 + level)
            below = body(world, at, ep.Box(1, 1), Crate(side, below), ep.Style("brown"), "crate")
    for index, shape in enumerate(SHAPES * 2):
        surface = {"restitution": 0.3, "rolling_resistance": 0.05, "filter": ep.Filter(category=2)}
        body(world, (0.3 * (index % 3 - 1), 9 + 1.2 * index), shape, "rubble", surface=surface)
    ep.spawn_ragdoll(world, (-3.5, 6))
    route = ep.Path([(-20, 1), (-20, 5)], speed=1)
    body(world, (-20, 1), ep.Box(3, 0.2), route, ep.OneWay(), kind="kinematic")
    body(world, (-20, 2), ep.Circle(0.3)).get(ep.RigidBody).apply_force((0.02, 0), duration=3)
    gate = ep.Fixture(ep.Box(4, 1), sensor=True, tag="gate", data={"toll": 2})
    world.spawn(ep.Transform((0, 3)), ep.Collider(gate))
    world.step(80)
    # This one lands on the sleepers later, and a despawn leaves events waiting.
    body(world, (-30.3, 20), ep.Circle(0.5), "rubble", bullet=True)
    world.query(Crate)[0][0].despawn()
    world.update(0.004)
    world.spawn(witness(world))
    return world


def witness(world):
    entities = [entity for entity in world.entities if Witness not in entity]
    bodies = world.group(entity for entity in entities if ep.RigidBody in entity)
    return Witness(
        np.column_stack([bodies.poses, bodies.velocities, bodies.angular_velocities]),
        [entity for entity in bodies if entity[ep.RigidBody].asleep],
        [sorted([*e.tags, *(type(each).__name__ for each in e.components)]) for e in entities],
        world.stats.contacts,
        world.time,
        random.Random(7),
    )


def load(path):
    return ep.World.load(path, [Crate, Witness], [Referee()])


def hashes(world, steps=STEPS):
    return [(world.step(), world.state_hash())[1] for _ in range(steps)]


if __name__ == "__main__":
    if sys.argv[1] == "save":
        build().save(sys.argv[2])
    else:
        print(*hashes(load(sys.argv[2]) if sys.argv[2:] else build()))
