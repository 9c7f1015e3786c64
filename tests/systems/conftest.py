import pytest

import ecsphys as ep


class Lab:
    """A world with ground at y = 0, and a log of its begins and ends."""

    def __init__(self, gravity=(0, -10), ground=True, world=None, **settings):
        self.world = ep.World(gravity, settings=ep.Settings(**settings), **(world or {}))
        self.log = []
        self.world.on_begin()(lambda a, b, contact: self.log.append(("begin", {a, b}, contact)))
        self.world.on_end()(lambda a, b, contact: self.log.append(("end", {a, b}, contact)))
        self.ground = self.fixed((0, -1), ep.Box(200, 2)) if ground else None

    def fixed(self, position, shape, *more, angle=0, **material):
        collider = ep.Collider(shape, **material)
        return self.world.spawn(ep.Transform(position, angle), collider, *more)

    def box(self, x, y, body=None, **material):
        return self.fixed((x, y), ep.Box(1, 1), body or ep.RigidBody(), **material)

    def ball(self, position, velocity=(0, 0), radius=0.15, bullet=False, **material):
        body = ep.RigidBody(velocity=velocity, bullet=bullet)
        return self.fixed(position, ep.Circle(radius), body, **material)

    def kinds(self, *pair):
        return [kind for kind, entities, _ in self.log if not pair or entities == set(pair)]

    def settle(self):
        self.world.step(90)
        assert self.world.stats.awake_bodies == 0


@pytest.fixture
def make_lab():
    return Lab


@pytest.fixture
def lab():
    return Lab()


@pytest.fixture
def space():
    return Lab(gravity=(0, 0), ground=False)
