"""What the checks of joints and forces share: generated bodies, and trying case after case."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecsphys import checks
from ecsphys.components.collider import Collider
from ecsphys.components.filters import Filter
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.errors import InvalidTypeError
from ecsphys.geometry.shapes import Box
from ecsphys.testing.search import BreachError, ConformanceError
from ecsphys.world.world import World

Floats = NDArray[np.float64]


class Sample(NamedTuple):
    """A box that collides with no other, and whose centre of mass is not its origin."""

    position: tuple[float, float]
    angle: float
    size: tuple[float, float]
    offset: tuple[float, float]
    density: float

    def spawn(self, world: World, **options: Any) -> Entity:
        box = Box(*self.size, offset=self.offset)
        collider = Collider(box, density=self.density, filter=Filter(group=-1))
        return world.spawn(Transform(self.position, self.angle), RigidBody(**options), collider)

    def code(self) -> str:
        box = f"ep.Box(*{self.size}, offset={self.offset})"
        return (
            f"world.spawn(ep.Transform({self.position}, {self.angle}), ep.RigidBody(),"
            f" ep.Collider({box}, density={self.density}))"
        )


def samples(random: Random, count: int, progress: float) -> list[Sample]:
    """Within 3 m of the origin. The first case is unturned and centred, and so the easiest read."""

    def draw(low: float, high: float, plain: bool = False) -> float:
        return 0.0 if plain and not progress else round(random.uniform(low, high), 2)

    def place(index: int) -> tuple[float, float]:
        side = 1 - 2 * (index % 2)
        return side * draw(0.4, 2), draw(-2, 2)

    return [
        Sample(
            place(index),
            draw(-7, 7, plain=True),
            (draw(0.5, 2), draw(0.5, 2)),
            (draw(-0.5, 0.5, plain=True), draw(-0.5, 0.5, plain=True)),
            draw(0.5, 4),
        )
        for index in range(count)
    ]


def coordinates(entity: Entity) -> Floats:
    """Its centre of mass and its angle."""
    return np.array([*entity[RigidBody].world_center, entity[Transform].angle])


def move_to(entity: Entity, wanted: Floats) -> None:
    place = entity[Transform]
    place.angle = wanted[2]
    place.position += wanted[:2] - entity[RigidBody].world_center


def rates(entity: Entity) -> Floats:
    return np.array([*entity[RigidBody].velocity, entity[RigidBody].angular_velocity])


def set_rates(entity: Entity, wanted: Floats) -> None:
    entity[RigidBody].velocity, entity[RigidBody].angular_velocity = wanted[:2], wanted[2]


def masses(entity: Entity) -> Floats:
    body = entity[RigidBody]
    return np.array([body.mass, body.mass, body.inertia])


def kinetic_energy(entities: list[Entity]) -> float:
    return float(sum(0.5 * masses(each) @ rates(each) ** 2 for each in entities))


def moment(where: Floats, load: Floats) -> float:
    """About the origin, of a force and a torque at a centre of mass."""
    return float(where[0] * load[1] - where[1] * load[0] + load[2])


def try_cases(
    what: str,
    given: Any,
    names: str,
    verify: Callable[[list[Sample], Random], None],
    cases: int,
    seed: int,
) -> None:
    """Each case has a body for each letter of `names`."""
    __tracebackhide__ = True
    if not callable(given):
        raise InvalidTypeError(f"Expected a function that sets up the {what}, not {given!r}.")
    random = Random(seed)
    for index in range(checks.integer(cases, "cases", 1)):
        bodies = samples(random, len(names), index / cases)
        try:
            verify(bodies, random)
        except Exception as error:
            expected = isinstance(error, BreachError)
            complaint = str(error) if expected else f"It raised {error!r}."
            lines = (f"{name} = {each.code()}" for name, each in zip(names, bodies, strict=True))
            message = f"The {what} fails its check. {complaint}\n\n" + "\n".join(lines)
            raise ConformanceError(message) from (None if expected else error)
