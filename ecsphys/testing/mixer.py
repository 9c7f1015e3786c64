"""The check of the mixer."""

from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ecsphys.algorithms import outputs
from ecsphys.algorithms.builtin import has_fuller
from ecsphys.algorithms.protocols import Floats, MaterialPairs
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.components.rigid_body import RigidBody
from ecsphys.geometry.shapes import Box
from ecsphys.testing.batches import check_in_bulk
from ecsphys.testing.search import require, search
from ecsphys.world.world import World


class Materials(NamedTuple):
    friction_a: float
    restitution_a: float
    friction_b: float
    restitution_b: float

    def fixtures(self) -> list[Fixture]:
        """Each is on an entity, as a mixer would meet it."""
        world, sides = World(), (self[:2], self[2:])
        fixtures = [Fixture(Box(1, 1), friction=f, restitution=e) for f, e in sides]
        for fixture in fixtures:
            world.spawn(RigidBody(), Collider(fixture))
        return fixtures

    def simpler(self) -> Iterator["Materials"]:
        for name in self._fields:
            if getattr(self, name):
                yield self._replace(**{name: 0.0})

    def code(self) -> str:
        return "\n".join(
            f"{name} = ep.Fixture(ep.Box(1, 1), friction={f}, restitution={e})"
            for name, (f, e) in (("a", self[:2]), ("b", self[2:]))
        )


def check_mixer(algorithm: Any, *, cases: int = 60, seed: int = 0) -> None:
    """Results are finite, not negative, and the same every time and in either order.

    A mixer exists to differ from the reference, so its values are not compared with that.
    """
    __tracebackhide__ = True

    def make(random: Random, progress: float) -> Materials:
        def value(*more: float) -> float:
            return random.choice([0.0, 1.0, round(random.random(), 2), *more])

        return Materials(value(2.5), value(), value(2.5), value())

    def verify(algorithm: Any, case: Materials) -> None:
        a, b = case.fixtures()
        first, again, turned = (
            outputs.mixture(algorithm.mix(*p)) for p in ((a, b), (a, b), (b, a))
        )
        require(first == again, f"mix(a, b) gave {first}, and then {again}.")
        require(np.allclose(first, turned), f"mix(a, b) gave {first}, but mix(b, a) {turned}.")
        if has_fuller(algorithm, "mixer"):
            batched = tuple(answer(algorithm, [case])[0].tolist())
            same = np.allclose(first, batched, atol=1e-6)
            require(same, f"mix(a, b) gave {first}, but mix_batch() {batched}.")

    def answer(algorithm: Any, cases: list[Materials]) -> Floats:
        values, ones = np.array(cases), np.ones((len(cases), 2), np.int64)
        pairs = MaterialPairs(
            values[:, ::2].copy(), values[:, 1::2].copy(), ones, ones * (1, 2), 0 * ones
        )
        return np.column_stack(outputs.mixtures(algorithm.mix_batch(pairs), len(cases)))

    check_in_bulk(
        "mixer", algorithm, search("mixer", algorithm, make, verify, cases, seed), answer, 1e-6
    )
