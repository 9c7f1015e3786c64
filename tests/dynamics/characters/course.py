"""A character in a small world, which may be turned as a whole. Tests see it upright."""

import numpy as np

import ecsphys as ep

DT = 1 / 60
GAP = 0.006
# Both are 0.6 m wide and 1.2 m tall, with their feet at the origin.
CAPSULE = ep.Capsule((0, 0.3), (0, 0.9), 0.3)
BOX = ep.Box(0.6, 1.2, offset=(0, 0.6))


class Course:
    """A world with a character in it, on a floor at y = 0 unless `ground` says otherwise."""

    def __init__(
        self, at=(0, 0.01), shape=CAPSULE, ground=((-50, 0), (50, 0)), tilt=0.0, **options
    ):
        self.tilt = tilt
        self.world = ep.World(gravity=self.turned((0, -10)))
        self.floor = ground and self.spawn((0, 0), ep.Collider(ep.Chain(ground)))
        self.character = ep.Character(up=self.turned((0, 1)), **options)
        self.hero = self.spawn(at, ep.Collider(shape), self.character, "hero")

    def turned(self, vector):
        return ep.Vec2(*vector).rotated(self.tilt)

    def spawn(self, at, *components):
        return self.world.spawn(ep.Transform(self.turned(at), self.tilt), *components)

    def place(self, entity):
        return entity[ep.Transform].position.rotated(-self.tilt)

    @property
    def position(self):
        return self.place(self.hero)

    def block(self, left, bottom, right, top, *components, **options):
        centre = (left + right) / 2, (bottom + top) / 2
        collider = ep.Collider(ep.Box(right - left, top - bottom), **options)
        return self.spawn(centre, collider, *components)

    def peer(self, at, shape=CAPSULE, **options):
        character = ep.Character(up=self.character.up, **options)
        return self.spawn(at, ep.Collider(shape), character)

    def drive(self, entity, x, y):
        entity[ep.RigidBody].velocity = self.turned((x, y))

    def run(self, steps, *controls, **named):
        """Hold the controls, and return the path."""
        self.character.control(*controls, **named)
        path = []
        for _ in range(steps):
            self.world.step()
            path.append((*self.position, self.character.grounded))
        return np.array(path)

    def settle(self):
        self.run(40)
        assert self.character.grounded
        return self


def mover(x=0, y=0):
    return ep.RigidBody("kinematic", velocity=(x, y))
