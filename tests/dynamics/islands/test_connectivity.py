"""Bodies sleep together exactly when contacts or joints connect them."""

import itertools
import random

import pytest

import ecsphys as ep

COUNT = 9


class Web:
    """Weightless balls, joined and parted at random. Their boxes overlap, and they do not."""

    def __init__(self, seed):
        self.world, self.chance, self.joints = ep.World((0, 0)), random.Random(seed), {}
        self.bodies = [ep.RigidBody(can_sleep=False) for _ in range(COUNT)]
        self.balls = [
            self.world.spawn(ep.Transform((0.8 * i, 0.8 * i)), body, ep.Collider(ep.Circle(0.5)))
            for i, body in enumerate(self.bodies)
        ]
        for _ in range(16):
            if len(self.joints) > 5:
                self.joints.pop(self.chance.choice(list(self.joints))).despawn()
            free = set(itertools.combinations(range(COUNT), 2)) - self.joints.keys()
            a, b = self.chance.choice(sorted(free))
            self.joints[a, b] = self.world.spawn(ep.DistanceJoint(self.balls[a], self.balls[b]))
            self.world.step()

    def connected_to(self, index):
        found = {index}
        for _ in range(COUNT):
            found |= {end for ends in self.joints if found & set(ends) for end in ends}
        return found

    def awake(self):
        return {index for index, body in enumerate(self.bodies) if not body.asleep}


@pytest.mark.parametrize("seed", range(12))
def test_restless_body_keeps_awake_just_those_that_are_connected_to_it(seed):
    web = Web(seed)
    restless = web.chance.randrange(COUNT)
    for index, body in enumerate(web.bodies):
        body.can_sleep = index != restless
    web.world.step(60)
    assert web.awake() == web.connected_to(restless)


@pytest.mark.parametrize("seed", range(12))
def test_body_that_is_put_to_sleep_takes_just_those_that_are_connected_to_it(seed):
    web = Web(seed)
    for body in web.bodies:
        body.can_sleep = True
    chosen = web.chance.randrange(COUNT)
    web.bodies[chosen].asleep = True
    assert web.awake() == set(range(COUNT)) - web.connected_to(chosen)


@pytest.mark.parametrize("length", [1, 2, 5])
def test_body_that_was_cut_loose_sleeps_though_its_partner_joins_another_island(length):
    world = ep.World((0, 0))
    loose, partner, *chain = (
        world.spawn(ep.Transform((x, 0)), ep.RigidBody(can_sleep=x == 0)) for x in range(length + 2)
    )
    for a, b in itertools.pairwise(chain):
        world.spawn(ep.DistanceJoint(a, b))
    rod = world.spawn(ep.DistanceJoint(loose, partner))
    world.step()
    rod.despawn()
    world.spawn(ep.DistanceJoint(partner, chain[0]))
    world.step(60)
    assert loose[ep.RigidBody].asleep
