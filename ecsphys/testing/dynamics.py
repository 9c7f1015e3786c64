"""The check of the solver."""

from functools import partial
from typing import Any

import numpy as np

from ecsphys.algorithms import outputs
from ecsphys.algorithms.builtin import has_fuller
from ecsphys.algorithms.protocols import Floats, Solution, SolverBodies, SolverContacts
from ecsphys.algorithms.registry import Registry
from ecsphys.algorithms.soft_solver import SoftSolver
from ecsphys.errors import PluginError
from ecsphys.hooks.specs import hookimpl
from ecsphys.settings import Settings
from ecsphys.testing import mechanisms
from ecsphys.testing.batches import check_in_bulk
from ecsphys.testing.encounters import Encounter, LooseProblem, joined, random_encounter
from ecsphys.testing.search import BreachError, ConformanceError, factory_of, require, search
from ecsphys.world.world import World


def _solve(
    algorithm: Any, method: str, bodies: SolverBodies, contacts: SolverContacts, settings: Settings
) -> Solution:
    counts = len(bodies.velocities), len(contacts.bodies)
    if method == "solve":
        return outputs.solution(algorithm.solve(bodies, contacts, settings), *counts)
    found = algorithm.solve_all(LooseProblem(bodies, contacts), settings)
    return outputs.whole_solution(found, *counts, 0)[0]


def _verify(reference: SoftSolver, method: str, algorithm: Any, case: Encounter) -> None:
    found = _solve(algorithm, method, *case.arrays(), case.settings())
    expected = reference.solve(*case.arrays(), case.settings())
    (bodies, contacts), dt = case.arrays(), 1 / case.rate
    scale = 1.0 + abs(case.approach) + abs(case.slip)

    def demand(holds: object, complaint: str) -> None:
        require(holds, complaint if method == "solve" else f"In {method}(): {complaint}")

    def compare(name: str, tolerance: float) -> None:
        # The engine ignores the rows of what nothing can push, such as row 0 and a kinematic A.
        turning = name in ("angular_velocities", "turns")
        rows = (bodies.inverse_inertias if turning else bodies.inverse_masses) > 0.0
        ours, theirs = getattr(found, name)[rows], getattr(expected, name)[rows]
        complaint = f"{name} should be about {theirs.round(4).tolist()}, not {ours.tolist()}."
        demand(np.abs(ours - theirs).max(initial=0.0) <= tolerance, complaint)

    if case.gap is None:
        for name in ("velocities", "angular_velocities", "offsets", "turns"):
            # Taking the step whole or in parts makes a difference of the order of dt squared.
            compare(
                name,
                (0.01 * scale + 60 * dt * dt)
                if "velocities" in name
                else (0.1 * scale + 15 * dt) * dt,
            )
        return
    normal, sides = contacts.normals[0], np.array(case.sides())
    if case.gap >= 0.0:
        impulse = normal * found.normal_impulses[0, : len(sides)].sum()
        impulse += np.array([normal[1], -normal[0]]) * found.tangent_impulses[0]
        change = (found.velocities[2] - bodies.velocities[2]) / case.inverse_mass_b
        complaint = f"B's momentum changed by {change}, but the impulses add up to {impulse}."
        demand(np.abs(change - impulse).max() <= 0.01 * scale, complaint)
    if case.width and case.friction:
        # Friction tips B, so here too solvers differ. But while it slides, Coulomb's law holds.
        rub, grip = -found.tangent_impulses[0], case.friction * found.normal_impulses[0].sum()
        complaint = f"Sliding friction should give an impulse of {grip:.4g}, not {rub:.4g}."
        demand(case.slip <= case.approach or abs(rub - grip) <= 0.1 * grip, complaint)
    elif case.gap == 0.0:
        compare("velocities", 0.05 * scale)
        compare("angular_velocities", 0.15 * scale)
    offset_a = found.offsets[1] if case.inverse_mass_a else bodies.velocities[1] * dt
    turn_a, turn_b = np.where(
        bodies.inverse_inertias > 0.0, found.turns, bodies.angular_velocities * dt
    )[1:]
    turning = turn_b * (case.lever + sides) - turn_a * (case.lever_a + sides)
    gap = case.gap + (found.offsets[2] - offset_a) @ normal + turning.min()
    if case.gap < 0.0:
        demand(case.gap + 5e-4 < gap < 0.02, f"An overlap of {-case.gap} became a gap of {gap}.")
    else:
        demand(gap > -0.01, f"The bodies end {-gap:.4g} inside each other.")
    if case.gap > (case.approach + abs(case.spin_a) + abs(case.spin_b)) * dt and case.gap:
        demand(not found.normal_impulses[0, 0], "It pushed across a gap that could not close.")


def _answer(method: str, algorithm: Any, cases: list[Encounter]) -> Floats:
    """B's velocity, spin and offset in each."""
    found = _solve(algorithm, method, *joined(cases), Settings())
    return np.column_stack([found.velocities, found.angular_velocities, found.offsets])[2::3]


class _Offer:
    def __init__(self, factory: Any) -> None:
        self.factory = factory

    @hookimpl
    def register_algorithms(self, registry: Registry) -> None:
        registry.add("solver", "candidate", self.factory)


def check_solver(algorithm: Any, *, cases: int = 120, seed: int = 0) -> None:
    """Flight, impacts, friction and bounces agree with the soft step, and a stack stands.

    With `solve_all`, so must hinges, limits, motors, springs and their forces.
    """
    __tracebackhide__ = True
    factory, reference = factory_of("solver", algorithm), SoftSolver()
    takes_joints = has_fuller(factory(), "solver")
    for method in ("solve", "solve_all")[: 1 + takes_joints]:
        verify = partial(_verify, reference, method)
        passed = search("solver", factory, random_encounter, verify, cases, seed)
        check_in_bulk("solver", factory, passed, partial(_answer, method), 0.1, method)
    for mechanism in (mechanisms.stack, *(mechanisms.WITH_JOINTS if takes_joints else ())):
        world = World((0, -mechanisms.GRAVITY), plugins=[_Offer(factory)], solver="candidate")
        failure = f"{type(factory()).__name__} fails as a solver. {mechanism.__doc__}."
        try:
            mechanism(world)
        except (BreachError, PluginError) as error:
            raise ConformanceError(f"{failure} {error}") from None
        except Exception as error:
            raise ConformanceError(f"{failure} It raised {error!r}.") from error
