"""The checks of the solver and the mixer."""

from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ecsphys.algorithms import outputs
from ecsphys.algorithms.protocols import Solution, SolverBodies, SolverContacts
from ecsphys.algorithms.registry import Registry
from ecsphys.algorithms.soft_solver import SoftSolver
from ecsphys.components.collider import Collider
from ecsphys.components.fixture import Fixture
from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.geometry.shapes import Box
from ecsphys.geometry.vector import Vec2
from ecsphys.hooks.specs import hookimpl
from ecsphys.settings import Settings
from ecsphys.testing.search import ConformanceError, factory_of, require, search
from ecsphys.world.world import World


class Encounter(NamedTuple):
    """Body B meets body A at one point, or flies free if `gap` is None. Defaults are simplest."""

    gap: float | None = 0.0
    normal_angle: float = 0.0
    approach: float = 2.0
    slip: float = 0.0
    spin_b: float = 0.0
    inverse_mass_a: float = 0.0
    inverse_mass_b: float = 1.0
    lever: float = 0.0
    """How far the point is to the side of B's centre."""
    friction: float = 0.0
    restitution: float = 0.0
    tangent_speed: float = 0.0
    gravity: float = 0.0
    damping: float = 0.0

    def arrays(self) -> tuple[SolverBodies, SolverContacts]:
        normal = Vec2(1.0, 0.0).rotated(self.normal_angle)
        tangent, count = -normal.perpendicular(), int(self.gap is not None)
        masses = np.array([0.0, self.inverse_mass_a, self.inverse_mass_b])
        bodies = SolverBodies(
            np.array([(0.0, 0.0), normal * self.approach, tangent * self.slip]),
            np.array([0.0, 0.0, self.spin_b]),
            masses,
            6 * masses,
            np.outer([0, 0, 1], (0.0, -self.gravity)),
            np.zeros(3),
            *(np.array([0.0, 0.0, self.damping]) for _ in range(2)),
        )
        anchors = normal * 0.5, normal * -0.5 + tangent * self.lever
        numbers = (self.friction, self.restitution, self.tangent_speed, 0.0)
        columns = (
            (1, 2), normal, 1, *([anchor, (0.0, 0.0)] for anchor in anchors),
            (self.gap or 0.0, 0.0), *numbers, (0.0, 0.0), 0.0,
        )  # fmt: skip
        return bodies, SolverContacts._make(np.array([each])[:count].copy() for each in columns)

    def simpler(self) -> Iterator["Encounter"]:
        for name, default in self._field_defaults.items():
            if name != "gap" and getattr(self, name) != default:
                yield self._replace(**{name: default})

    def code(self) -> str:
        bodies, contacts = self.arrays()
        return f"bodies = {_as_code(bodies)}\ncontacts = {_as_code(contacts)}"


def _as_code(record: SolverBodies | SolverContacts) -> str:
    fields = record._asdict().items()
    lines = (f"    {name}=np.array({(v.round(6) + 0).tolist()}),\n" for name, v in fields)
    return f"ep.algorithms.{type(record).__name__}(\n{''.join(lines)})"


def _encounter(random: Random, progress: float) -> Encounter:
    def about(most: float) -> float:
        return round(random.uniform(-most, most), 1)

    case = Encounter(
        normal_angle=about(3),
        approach=random.choice([-1.0, 0.5, 2.0, 6.0]),
        slip=about(3),
        spin_b=about(1),
        inverse_mass_a=random.choice([0.0, 0.1, 1.0]),
        inverse_mass_b=random.choice([0.5, 1.0, 4.0]),
        lever=about(0.2),
    )
    kinds: list[dict[str, Any]] = [
        {"gap": None, "gravity": 10.0, "damping": random.choice([0.0, 3.0])},
        {},
        # Off centre, friction and the normal feed each other, and solvers rightly differ.
        {"friction": random.choice([0.1, 0.6]), "tangent_speed": about(3), "lever": 0.0},
        {"restitution": random.choice([0.3, 1.0]), "approach": 6.0},
        {"gap": 0.015},
        {"gap": -0.05, "approach": 0.0, "spin_b": 0.0},
    ]
    return case._replace(**random.choice(kinds))


def _solve(algorithm: Any, case: Encounter) -> Solution:
    bodies, contacts = case.arrays()
    return outputs.solution(algorithm.solve(bodies, contacts, Settings()), 3, len(contacts.bodies))


def _verify_solver(algorithm: Any, case: Encounter) -> None:
    found, expected = _solve(algorithm, case), _solve(SoftSolver(), case)
    (bodies, contacts), dt = case.arrays(), Settings().dt
    scale = 1.0 + abs(case.approach) + abs(case.slip)

    def compare(name: str, tolerance: float) -> None:
        # Nothing can push row 0, nor a kinematic A, so the engine ignores their rows.
        rows = bodies.inverse_masses > 0.0
        ours, theirs = getattr(found, name)[rows], getattr(expected, name)[rows]
        complaint = f"{name} should be about {theirs.round(4).tolist()}, not {ours.tolist()}."
        require(np.abs(ours - theirs).max() <= tolerance, complaint)

    if case.gap is None:
        for name in ("velocities", "angular_velocities", "offsets", "turns"):
            compare(name, 0.01 * scale if "velocities" in name else 0.1 * scale * dt)
        return
    normal = contacts.normals[0]
    if case.gap >= 0.0:
        impulse = normal * found.normal_impulses[0, 0]
        impulse += np.array([normal[1], -normal[0]]) * found.tangent_impulses[0]
        change = (found.velocities[2] - bodies.velocities[2]) / case.inverse_mass_b
        complaint = f"B's momentum changed by {change}, but the impulses add up to {impulse}."
        require(np.abs(change - impulse).max() <= 0.01 * scale, complaint)
    if case.gap == 0.0:
        compare("velocities", 0.05 * scale)
        compare("angular_velocities", 0.15 * scale)
    offset_a = found.offsets[1] if case.inverse_mass_a else bodies.velocities[1] * dt
    gap = case.gap + (found.offsets[2] - offset_a) @ normal + found.turns[2] * case.lever
    if case.gap < 0.0:
        require(case.gap + 1e-3 < gap < 0.02, f"An overlap of {-case.gap} became a gap of {gap}.")
    else:
        require(gap > -0.01, f"The bodies end {-gap:.4g} inside each other.")
    if case.gap > (case.approach + abs(case.spin_b * case.lever)) * dt:
        require(not found.normal_impulses[0, 0], "It pushed across a gap that could not close.")


class _Offer:
    def __init__(self, factory: Any) -> None:
        self.factory = factory

    @hookimpl
    def register_algorithms(self, registry: Registry) -> None:
        registry.add("solver", "candidate", self.factory)


def check_solver(algorithm: Any, *, cases: int = 120, seed: int = 0) -> None:
    """Flight, impacts, friction and bounces agree with the soft step, and a stack stands."""
    __tracebackhide__ = True
    search("solver", algorithm, _encounter, _verify_solver, cases, seed)
    factory = factory_of("solver", algorithm)
    world = World(plugins=[_Offer(factory)], solver="candidate")
    world.spawn(Transform((0, -1)), Collider(Box(20, 2)))
    for level in range(3):
        top = world.spawn(Transform((0.05 * level, level + 0.5)), RigidBody(), Collider(Box(1, 1)))
    world.step(90)
    if abs((position := top[Transform].position) - (0.1, 2.5)) > 0.04:
        raise ConformanceError(
            f"{type(factory()).__name__} fails as a solver. In a stack of three 1 m boxes the top"
            f" one went from (0.1, 2.5) to {tuple(position)} in 90 steps."
        )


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
        return Materials._make(random.choice([0.0, 1.0, round(random.random(), 2)]) for _ in "abcd")

    def verify(algorithm: Any, case: Materials) -> None:
        a, b = case.fixtures()
        first, again, turned = (
            outputs.mixture(algorithm.mix(*p)) for p in ((a, b), (a, b), (b, a))
        )
        require(first == again, f"mix(a, b) gave {first}, and then {again}.")
        require(np.allclose(first, turned), f"mix(a, b) gave {first}, but mix(b, a) {turned}.")

    search("mixer", algorithm, make, verify, cases, seed)
