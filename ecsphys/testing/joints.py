"""The check of a plugin's joint: its Jacobian, its momentum and its energy."""

from collections.abc import Callable
from random import Random

import numpy as np

from ecsphys.components.joints.constraint import Constraint, locked_rows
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
    set_rates,
    try_cases,
)
from ecsphys.world.world import World

Maker = Callable[[Entity, Entity], Constraint]

NUDGE = 1e-6
"""For central differences, whose error in float64 is then about 1e-9."""
TOLERANCE = 1e-5
STEPS, SPEED = 150, 6.0
"""Enough for a body to turn more than once."""

_PARTS = ("linear_a.x", "linear_a.y", "angular_a", "linear_b.x", "linear_b.y", "angular_b")


def check_joint(
    make: Maker, *, grounded: bool = False, wraps: bool = False, cases: int = 12, seed: int = 0
) -> None:
    """Check the `Constraint` that `make(a, b)` returns for two generated bodies.

    `grounded` is for a joint that also pushes on the world, as a pulley does, and so keeps no
    momentum. `wraps` is for one whose driven position starts again, as on a closed track.
    """
    __tracebackhide__ = True

    def verify(bodies: list[Sample], random: Random) -> None:
        joint = _joined(make, bodies, Settings())
        _check_start(joint)
        start = [coordinates(end) for end in (joint.a, joint.b)]
        # The solver also asks where the joint does not quite hold.
        for stray in (0.0, 0.02, 0.1):
            for end, at in zip((joint.a, joint.b), start, strict=True):
                move_to(end, at + [random.uniform(-stray, stray) for _ in at])
            _check_pose(joint, grounded)
        for settings in (Settings(rigid="off"), Settings(rigid="always")):
            # Short sub-steps keep the solver's own errors out of it.
            settings.substeps = 32
            # A joint that blows up should be told so, and not warned of the speed limit.
            settings.sleep, settings.max_speed, settings.max_spin = False, 1e5, 1e5
            _check_motion(_joined(make, bodies, settings), random, grounded, wraps)

    try_cases("joint", make, "ab", verify, cases, seed)


def _joined(make: Maker, bodies: list[Sample], settings: Settings) -> Constraint:
    world = World((0, 0), settings=settings)
    joint = make(*(each.spawn(world) for each in bodies))
    require(isinstance(joint, Constraint), f"make(a, b) must return a Constraint, not {joint!r}.")
    joint.motor_speed, joint.hertz = None, 0.0
    joint.break_force = joint.break_torque = float("inf")
    world.spawn(joint)
    return joint


def _measured(joint: Constraint) -> tuple[Floats, Floats]:
    """Each row's position, and its Jacobian as six numbers."""
    rows = np.array([(x, *u, p, *v, q) for x, u, p, v, q in joint.measure()], float)
    require(np.isfinite(rows).all(), f"Its rows are not finite: {joint.measure()}.")
    return rows[:, 0], rows[:, 1:]


def _check_start(joint: Constraint) -> None:
    positions, jacobian = _measured(joint)
    sizes = np.linalg.norm(jacobian, axis=1)
    for row in range(locked_rows(joint)):
        require(
            abs(positions[row]) <= TOLERANCE * sizes[row],
            f"Locked row {row} starts at {positions[row]:.4g}, not 0, so it would jerk the bodies.",
        )
    for row, size in enumerate(sizes):
        is_new = size > 0.0 and np.linalg.matrix_rank((jacobian.T / sizes).T[: row + 1], 1e-6) > row
        require(is_new, f"Row {row} measures no motion that the rows before it leave free.")


def _check_pose(joint: Constraint, grounded: bool) -> None:
    _check_jacobian(joint)
    if not grounded:
        _check_momentum(joint)


def _check_jacobian(joint: Constraint) -> None:
    jacobian = _measured(joint)[1]
    for column, name in enumerate(_PARTS):
        end, nudge = (joint.a, joint.b)[column // 3], NUDGE * np.eye(3)[column % 3]
        at, sides = coordinates(end), []
        for way in (nudge, -nudge, 0.0):
            move_to(end, at + way)
            sides.append(_measured(joint)[0])
        # Where a position has a corner, or starts again, the slope on either side of it will do.
        slopes = np.array([0.5 * (sides[0] - sides[1]), sides[0] - sides[2], sides[2] - sides[1]])
        for row, (given, found) in enumerate(zip(jacobian, slopes.T / NUDGE, strict=True)):
            require(
                abs(found - given[column]).min() <= TOLERANCE * np.linalg.norm(given),
                f"Row {row} gives {name} as {given[column]:.6g}, but by finite differences its"
                f" position changes at {found[0]:.6g}.",
            )


def _check_momentum(joint: Constraint) -> None:
    a, b = coordinates(joint.a), coordinates(joint.b)
    way_out = "If it is meant to push on the world too, pass grounded=True."
    positions, jacobian = _measured(joint)
    # Equal and opposite forces at anchors that have come apart do make a couple.
    locks = zip(
        positions[: locked_rows(joint)], np.linalg.norm(jacobian[:, 3:5], axis=1), strict=False
    )
    gap = sum(abs(error) / size for error, size in locks if size)
    for row, given in enumerate(jacobian):
        allowed = TOLERANCE * np.linalg.norm(given)
        couple = gap * np.linalg.norm(given[3:5])
        require(
            np.linalg.norm(given[:2] + given[3:5]) <= allowed,
            f"Row {row} makes momentum: linear_b is not minus linear_a. {way_out}",
        )
        require(
            abs(moment(a, given[:3]) + moment(b, given[3:])) <= allowed + couple,
            f"Row {row} makes angular momentum: its position changes when both bodies turn as one."
            f" {way_out}",
        )


def _launch(joint: Constraint, random: Random) -> None:
    """Give the bodies the nearest motion to a random one that the locks allow."""
    locks = _measured(joint)[1][: locked_rows(joint)]
    mobility = 1.0 / np.concatenate([masses(joint.a), masses(joint.b)])
    wanted = np.array([random.uniform(-1, 1) for _ in _PARTS]) * [0.3, 0.3, 1.0, 0.3, 0.3, 1.0]
    wanted -= mobility * (locks.T @ np.linalg.solve((locks * mobility) @ locks.T, locks @ wanted))
    wanted *= SPEED / abs(wanted).max()
    set_rates(joint.a, wanted[:3])
    set_rates(joint.b, wanted[3:])


def _check_motion(joint: Constraint, random: Random, grounded: bool, wraps: bool) -> None:
    world, ends, locked = joint.a.world, [joint.a, joint.b], locked_rows(joint)
    _launch(joint, random)
    energy, before = kinetic_energy(ends), _measured(joint)[0]
    for step in range(1, STEPS + 1):
        start = np.concatenate([coordinates(end) for end in ends])
        world.step()
        positions, jacobian = _measured(joint)
        sizes = np.linalg.norm(jacobian, axis=1)
        when = f"after {step} steps with rigid={world.settings.rigid!r}"
        for row in range(locked):
            require(
                abs(positions[row]) <= 0.03 * sizes[row],
                f"Locked row {row} is out by {positions[row]:.3g} {when}. Does it jump somewhere,"
                " as an angle from atan2 does?",
            )
        if len(positions) > locked and not wraps:
            moved = np.linalg.norm(np.concatenate([coordinates(end) for end in ends]) - start)
            require(
                abs(positions[-1] - before[-1]) <= 3.0 * sizes[-1] * moved + TOLERANCE,
                f"Its position jumps from {before[-1]:.3g} to {positions[-1]:.3g} {when}, which"
                " limits and springs cannot follow. If it is meant to, pass wraps=True.",
            )
        gain = kinetic_energy(ends) / energy - 1.0
        require(gain <= 0.05, f"The bodies have gained {gain:.0%} of their energy {when}.")
        before = positions
        if step % 50 == 0:
            _check_pose(joint, grounded)
