"""The check of a force: what it does to sleep, to momentum and to energy.

It only watches bodies move, so it serves a compiled field, an integrator and a Python system alike.
"""

from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np

from ecsphys.components.rigid_body import RigidBody
from ecsphys.components.transform import Transform
from ecsphys.ecs.entity import Entity
from ecsphys.settings import Settings
from ecsphys.testing.search import require
from ecsphys.testing.trials import (
    Floats,
    Sample,
    coordinates,
    kinetic_energy,
    masses,
    moment,
    move_to,
    rates,
    set_rates,
    try_cases,
)
from ecsphys.world.world import World

Installer = Callable[[World], object]

INSTANT = 1 / 960
"""A step in which a force hardly changes."""
NUDGE = 1e-4
ROUNDING = 2e-3
"""In m/s², what float32 velocities hide of an acceleration over an `INSTANT`."""


def check_force(
    install: Installer,
    *,
    conservative: bool = False,
    dissipative: bool = False,
    internal: bool = False,
    cases: int = 8,
    seed: int = 0,
) -> None:
    """Check the force that `install(world)` sets up, on bodies within 3 m of the origin.

    It must act, bear awkward bodies, let bodies sleep, and not depend on `dt`. Say what else holds:
    a `conservative` force has a potential, a `dissipative` one never adds kinetic energy, and an
    `internal` one acts between the bodies, and so keeps their momentum.
    """
    __tracebackhide__ = True
    acted = []

    def verify(bodies: list[Sample], random: Random) -> None:
        motion = np.array([[random.uniform(-3, 3) for _ in range(3)] for _ in bodies])
        probe = _Probe(install, bodies)
        acted.append(abs(probe.loads(motion) / probe.masses).max() > ROUNDING)
        _check_awkward(install, bodies)
        _check_sleep(install, bodies)
        _check_step(probe, motion)
        if internal:
            _check_momentum(probe, motion)
        if conservative:
            _check_potential(probe, motion)
        if dissipative:
            _check_dissipation(install, bodies, motion)
        require(len(acted) < cases or any(acted), "It moved no body within 3 m of the origin.")

    try_cases("force", install, "abc", verify, cases, seed)


def _world(install: Installer, **settings: Any) -> World:
    world = World((0, 0), settings=Settings(**settings))
    install(world)
    return world


class _Probe:
    """Measures the force and torque on each body, from its change of velocity in one step."""

    def __init__(self, install: Installer, bodies: list[Sample]) -> None:
        self._world = _world(install, dt=INSTANT, sleep=False)
        self._entities = [each.spawn(self._world) for each in bodies]
        self.places = np.array([coordinates(each) for each in self._entities])
        self.masses = np.array([masses(each) for each in self._entities])
        # A region learns what is inside it from a first step.
        self._world.step()
        self._start = self._world.snapshot()

    def loads(self, motion: Floats, shift: Floats | float = 0.0, dt: float = INSTANT) -> Floats:
        self._world.restore(self._start)
        self._world.settings.dt = dt
        for entity, place, rate in zip(self._entities, self.places + shift, motion, strict=True):
            move_to(entity, place)
            set_rates(entity, rate)
        self._world.step()
        after: Floats = np.array([rates(each) for each in self._entities])
        return self.masses * (after - motion) / dt


def _check_awkward(install: Installer, bodies: list[Sample]) -> None:
    world, first = _world(install), bodies[0]
    first._replace(position=(0.0, 0.0), offset=(0.0, 0.0)).spawn(world)
    bodies[1].spawn(world, fixed_rotation=True)
    world.spawn(Transform(bodies[2].position), RigidBody())
    still = [first.spawn(world, kind=kind) for kind in ("static", "kinematic")]
    world.step(3)
    moved = any(rates(each).any() for each in still)
    require(not moved, "It moved a static or a kinematic body.")


def _check_sleep(install: Installer, bodies: list[Sample]) -> None:
    world = _world(install, sleep_time=0.05)
    held = [each.spawn(world, fixed_rotation=True, fixed_translation=True) for each in bodies]
    world.step(10)
    woken: list[Entity] = [each for each in held if not each[RigidBody].asleep]
    world.on_wake()(woken.append)
    world.step(10)
    require(not woken, "It keeps bodies awake that are held still. Apply forces with wake=False.")


def _check_step(probe: _Probe, motion: Floats) -> None:
    short, long = (probe.loads(motion, dt=dt) / probe.masses for dt in (INSTANT, 2 * INSTANT))
    require(
        np.linalg.norm(short - long) <= 0.2 * np.linalg.norm(short) + ROUNDING,
        f"It depends on dt: halving that takes the accelerations from {long.round(3).tolist()} to"
        f" {short.round(3).tolist()}.",
    )


def _check_momentum(probe: _Probe, motion: Floats) -> None:
    loads = probe.loads(motion)
    allowed = 1e-3 * abs(loads).sum() + ROUNDING * probe.masses.max()
    total = loads[:, :2].sum(axis=0)
    require(abs(total).max() <= allowed, f"It makes momentum: its forces sum to {total.round(4)}.")
    torque = sum(map(moment, probe.places, loads))
    require(abs(torque) <= 3 * allowed, f"It makes angular momentum, at {torque:.4g} N m.")


def _check_potential(probe: _Probe, motion: Floats) -> None:
    """A force is minus a gradient just if its own Jacobian is symmetric."""
    rest = np.zeros_like(motion)
    steady, nudges = probe.loads(rest), NUDGE * np.eye(motion.size).reshape(-1, *motion.shape)
    changes = [probe.loads(rest, nudge) - probe.loads(rest, -nudge) for nudge in nudges]
    jacobian = np.reshape(changes, (motion.size, -1)) / (2 * NUDGE)
    curl = abs(jacobian - jacobian.T)
    first, second = (f"{'abc'[k // 3]}.{('x', 'y', 'angle')[k % 3]}" for k in _worst(curl))
    require(
        curl.max() <= 0.01 * (abs(jacobian).max() + abs(steady).max()),
        f"It has no potential: by finite differences, a round trip in {first} and {second} gains or"
        f" loses {curl.max():.4g} J for each unit of area.",
    )
    added = probe.loads(motion) - steady
    power, speed = float((added * motion).sum()), np.linalg.norm(motion)
    noise = ROUNDING * probe.masses.max()
    require(
        abs(power) <= (0.01 * np.linalg.norm(abs(added) + abs(steady)) + noise) * speed,
        f"The part of it that depends on velocity does work, at {power:.4g} W.",
    )


def _worst(matrix: Floats) -> tuple[int, int]:
    return divmod(int(matrix.argmax()), len(matrix))


def _check_dissipation(install: Installer, bodies: list[Sample], motion: Floats) -> None:
    """Light bodies too, which a drag that is not capped throws back faster than they came."""
    for share in (1.0, 1e-3):
        world = _world(install, sleep=False)
        entities = [each._replace(density=each.density * share).spawn(world) for each in bodies]
        for entity, rate in zip(entities, motion, strict=True):
            set_rates(entity, rate)
        energy = start = kinetic_energy(entities)
        for _ in range(10):
            world.step()
            before, energy = energy, kinetic_energy(entities)
            require(
                energy <= before + 1e-5 * start,
                f"A step took the kinetic energy from {before:.5g} J to {energy:.5g} J, with the"
                f" densities multiplied by {share:g}.",
            )
