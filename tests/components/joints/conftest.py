import pytest

import ecsphys as ep


class Bench:
    """A world with gravity 10, a static frame at the origin, and bodies that meet nothing."""

    def __init__(self, gravity=(0, -10), **keywords):
        self.world = ep.World(gravity, **keywords)
        self.world.settings.sleep = False
        self.frame = self.world.spawn(ep.Transform())
        self.step = self.world.step

    def body(self, position, angle=0.0, *, mass=1.0, inertia=1.0, **keywords):
        body = ep.RigidBody(mass=mass, inertia=inertia, **keywords)
        return self.world.spawn(ep.Transform(position, angle), body)

    def join(self, joint):
        self.world.spawn(joint)
        return joint

    def watch(self, read, steps):
        samples = []
        for _ in range(steps):
            self.step()
            samples.append(read())
        return samples

    def period(self, read, steps=300):
        samples = self.watch(read, steps)
        rises = [
            step + samples[step] / (samples[step] - samples[step + 1])
            for step in range(steps - 1)
            if samples[step] < 0 <= samples[step + 1]
        ]
        return (rises[-1] - rises[0]) / (len(rises) - 1) / 60


@pytest.fixture
def make_bench():
    return Bench


@pytest.fixture
def earth():
    return Bench()


@pytest.fixture
def space():
    return Bench((0, 0))
