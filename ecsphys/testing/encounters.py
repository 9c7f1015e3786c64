"""The solver's cases: two bodies that meet, as the arrays of its protocols."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ecsphys.algorithms.columns import empty
from ecsphys.algorithms.protocols import (
    Floats,
    Integers,
    Solution,
    SolverBodies,
    SolverContacts,
    SolverJoints,
    SolverProblem,
)
from ecsphys.algorithms.soft_solver import SoftSolver
from ecsphys.geometry.vector import Vec2
from ecsphys.settings import Settings


class Encounter(NamedTuple):
    """Body B meets body A, or flies free if `gap` is None. Defaults are simplest."""

    gap: float | None = 0.0
    normal_angle: float = 0.0
    approach: float = 2.0
    slip: float = 0.0
    spin_a: float = 0.0
    spin_b: float = 0.0
    inverse_mass_a: float = 0.0
    inverse_mass_b: float = 1.0
    agility: float = 6.0
    """Each inverse inertia over its inverse mass."""
    lever: float = 0.0
    """How far the points are to the side of B's centre."""
    lever_a: float = 0.0
    width: float = 0.0
    """Between the two points, or 0 for one."""
    friction: float = 0.0
    restitution: float = 0.0
    tangent_speed: float = 0.0
    rolling_resistance: float = 0.0
    stale_impulse: float = 0.0
    """The last step's, which is no guide to this one."""
    gravity: float = 0.0
    angular_acceleration: float = 0.0
    linear_damping: float = 0.0
    angular_damping: float = 0.0
    rate: int = 60
    substeps: int = 4
    restitution_threshold: float = 1.0

    def settings(self) -> Settings:
        threshold = self.restitution_threshold
        return Settings(dt=1 / self.rate, substeps=self.substeps, restitution_threshold=threshold)

    def sides(self) -> tuple[float, ...]:
        """How far each point is along the tangent from the middle."""
        return (-self.width / 2, self.width / 2) if self.width else (0.0,)

    def arrays(self) -> tuple[SolverBodies, SolverContacts]:
        normal = Vec2(1.0, 0.0).rotated(self.normal_angle)
        tangent, count = -normal.perpendicular(), int(self.gap is not None)
        masses, of_b = (
            np.array([0.0, self.inverse_mass_a, self.inverse_mass_b]),
            np.array([0, 0, 1.0]),
        )
        bodies = SolverBodies(
            np.array([(0.0, 0.0), normal * self.approach, tangent * self.slip]),
            np.array([0.0, self.spin_a, self.spin_b]),
            masses,
            self.agility * masses,
            np.outer(of_b, (0.3 * self.gravity, -self.gravity)),
            *(
                of_b * each
                for each in (self.angular_acceleration, self.linear_damping, self.angular_damping)
            ),
        )
        sides = self.sides()

        def each_point(values: list[Any]) -> Any:
            return [*values, 0 * np.array(values[0])][:2]

        columns = (
            (1, 2), normal, len(sides),
            each_point([normal * 0.5 + tangent * (self.lever_a + side) for side in sides]),
            each_point([normal * -0.5 + tangent * (self.lever + side) for side in sides]),
            each_point([self.gap or 0.0 for _ in sides]),
            self.friction, self.restitution, self.tangent_speed, self.rolling_resistance,
            each_point([self.stale_impulse for _ in sides]), 0.0,
        )  # fmt: skip
        return bodies, SolverContacts._make(np.array([each])[:count].copy() for each in columns)

    def simpler(self) -> Iterator["Encounter"]:
        for name, default in self._field_defaults.items():
            if name != "gap" and getattr(self, name) != default:
                yield self._replace(**{name: default})

    def code(self) -> str:
        bodies, contacts = self.arrays()
        options = f"substeps={self.substeps}, restitution_threshold={self.restitution_threshold}"
        return (
            f"bodies = {_as_code(bodies)}\ncontacts = {_as_code(contacts)}\n"
            f"settings = ep.Settings(dt=1 / {self.rate}, {options})"
        )


def _as_code(record: SolverBodies | SolverContacts) -> str:
    fields = record._asdict().items()
    lines = (f"    {name}=np.array({(v.round(6) + 0).tolist()}),\n" for name, v in fields)
    return f"ep.algorithms.{type(record).__name__}(\n{''.join(lines)})"


def random_encounter(random: Random, progress: float) -> Encounter:
    def about(most: float) -> float:
        return round(random.uniform(-most, most), 1)

    case = Encounter(
        normal_angle=about(3),
        approach=random.choice([-1.0, 0.5, 2.0, 6.0]),
        slip=about(3),
        spin_a=about(1),
        spin_b=about(1),
        inverse_mass_a=random.choice([0.0, 0.1, 1.0]),
        inverse_mass_b=random.choice([0.5, 1.0, 4.0]),
        agility=random.choice([6.0, 6.0, 2.0, 0.0]),
        lever=about(0.2),
        lever_a=about(0.4),
        width=random.choice([0.0, 0.0, 1.0]),
        rate=random.choice([60, 60, 30, 144]),
        substeps=random.choice([4, 4, 6]),
    )
    # Off centre, friction and the normal feed each other, and solvers rightly differ.
    centred = {"lever": 0.0, "lever_a": 0.0}
    calm = {"approach": 0.0, "spin_a": 0.0, "spin_b": 0.0}
    dampings = {f"{name}_damping": random.choice([0.0, 3.0]) for name in ("linear", "angular")}
    kinds: list[dict[str, Any]] = [
        {
            "gap": None,
            "gravity": 10.0,
            "angular_acceleration": about(30),
            **dampings,
            "spin_b": 3.0,
        },
        {},
        {"friction": random.choice([0.1, 0.6]), "tangent_speed": about(3), "width": 0.0, **centred},
        {"friction": 0.2, "slip": 10.0, "approach": 6.0, "width": 1.0, **centred},
        {"restitution": random.choice([0.3, 1.0]), "approach": 6.0},
        {"restitution": 1.0, "approach": 2.0, "restitution_threshold": random.choice([0.5, 4.0])},
        {"rolling_resistance": 0.1, "spin_b": 3.0, "approach": 2.0, "width": 0.0, **centred},
        {"stale_impulse": 0.2, **calm, "approach": -1.0},
        {"gap": 0.015},
        {"gap": -0.05, **calm},
    ]
    return case._replace(**random.choice(kinds))


def joined(cases: list[Encounter]) -> tuple[SolverBodies, SolverContacts]:
    """The arrays of many encounters that have nothing to do with each other."""
    parts = list(map(lru_cache(Encounter.arrays), cases))
    bodies = SolverBodies._make(map(np.concatenate, zip(*(each for each, _ in parts), strict=True)))
    contacts = SolverContacts._make(
        map(np.concatenate, zip(*(each for _, each in parts), strict=True))
    )
    meeting = np.flatnonzero([case.gap is not None for case in cases])
    return bodies, contacts._replace(bodies=contacts.bodies + 3 * meeting[:, None])


class LooseProblem(SolverProblem):
    """A problem with no world and no joints."""

    def __init__(self, bodies: SolverBodies, contacts: SolverContacts) -> None:
        self.bodies, self.contacts, self.joints = bodies, contacts, empty(SolverJoints, 0)

    @property
    def centers(self) -> Floats:
        centers, contacts = np.zeros_like(self.bodies.velocities), self.contacts
        centers[contacts.bodies[:, 1]] = contacts.anchors_a[:, 0] - contacts.anchors_b[:, 0]
        return centers

    @property
    def angles(self) -> Floats:
        return np.zeros(len(self.bodies.velocities))

    @property
    def entities(self) -> Integers:
        return np.arange(len(self.bodies.velocities))

    @property
    def joint_entities(self) -> Integers:
        return np.zeros(0, np.int64)

    def measure_joints(self, offsets: ArrayLike, turns: ArrayLike) -> None:
        pass

    def _solve_softly(self, settings: Settings) -> tuple[Solution, Floats]:
        return SoftSolver().solve(self.bodies, self.contacts, settings), self.joints.impulses
