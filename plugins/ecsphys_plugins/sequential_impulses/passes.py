"""The kernels of the sequential-impulse solver. The method is Erin Catto's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecsphys.algorithms import Solution, SolverBodies, SolverContacts
from ecsphys_plugins._compiling import helper, kernel

# Each position pass takes away this share of an overlap, and at most this many metres.
BAUMGARTE = 0.2
MOST_CORRECTION = 0.2

# A body's velocity, or else its motion over the step.
MOTION = np.dtype([(name, np.float64) for name in ("x", "y", "turn", "mobility", "agility")])
# One direction in which a contact pushes. An arm is the anchor crossed with that direction.
AXIS = np.dtype(
    [(n, np.float64) for n in ("x", "y", "arm_a", "arm_b", "mass", "target", "impulse")]
)
# A contact's axes, after those of its two points.
TANGENT, ROLLING = 2, 3


@helper
def _along(a: Any, b: Any, axis: Any) -> float:
    sliding = (b.x - a.x) * axis.x + (b.y - a.y) * axis.y
    return float(sliding + b.turn * axis.arm_b - a.turn * axis.arm_a)


@helper
def _push(a: Any, b: Any, axis: Any, impulse: float) -> None:
    a.x -= a.mobility * impulse * axis.x
    a.y -= a.mobility * impulse * axis.y
    a.turn -= a.agility * impulse * axis.arm_a
    b.x += b.mobility * impulse * axis.x
    b.y += b.mobility * impulse * axis.y
    b.turn += b.agility * impulse * axis.arm_b


@helper
def _coupling(a: Any, b: Any, first: Any, second: Any) -> float:
    """The speed along one axis that a unit impulse along the other gives."""
    sliding = (a.mobility + b.mobility) * (first.x * second.x + first.y * second.y)
    turning = a.agility * first.arm_a * second.arm_a + b.agility * first.arm_b * second.arm_b
    return float(sliding + turning)


@helper
def _aim(a: Any, b: Any, axis: Any, x: float, y: float, arm_a: float, arm_b: float) -> None:
    axis.x, axis.y, axis.arm_a, axis.arm_b = x, y, arm_a, arm_b
    softness = _coupling(a, b, axis, axis)
    axis.mass = 1.0 / softness if softness > 0.0 else 0.0


@helper
def _settle(a: Any, b: Any, axis: Any, total: float) -> None:
    _push(a, b, axis, total - axis.impulse)
    axis.impulse = total


@helper
def _drive(a: Any, b: Any, axis: Any, low: float, high: float) -> None:
    """Bring the speed along an axis to its target. It is the total impulse that is clamped."""
    wanted = axis.impulse + axis.mass * (axis.target - _along(a, b, axis))
    _settle(a, b, axis, min(max(wanted, low), high))


@helper
def _drive_both(a: Any, b: Any, first: Any, second: Any) -> None:
    """Two points at once if both then push, so that a flat stack does not rock."""
    k11, k22 = _coupling(a, b, first, first), _coupling(a, b, second, second)
    k12 = _coupling(a, b, first, second)
    determinant = k11 * k22 - k12 * k12
    if determinant > 1e-3 * k11 * k22:
        lack_1, lack_2 = first.target - _along(a, b, first), second.target - _along(a, b, second)
        total_1 = first.impulse + (k22 * lack_1 - k12 * lack_2) / determinant
        total_2 = second.impulse + (k11 * lack_2 - k12 * lack_1) / determinant
        if min(total_1, total_2) >= 0.0:
            _settle(a, b, first, total_1)
            _settle(a, b, second, total_2)
            return
    _drive(a, b, first, 0.0, np.inf)
    _drive(a, b, second, 0.0, np.inf)


@helper
def _prepare(
    contacts: SolverContacts, motions: Any, axes: Any, dt: float, threshold: float
) -> None:
    for row in range(len(axes)):
        a, b = motions[contacts.bodies[row, 0]], motions[contacts.bodies[row, 1]]
        x, y, count = contacts.normals[row, 0], contacts.normals[row, 1], contacts.counts[row]
        reach_a = reach_b = 0.0
        for k in range(count):
            from_a, from_b = contacts.anchors_a[row, k], contacts.anchors_b[row, k]
            axis, gap = axes[row, k], max(contacts.separations[row, k], 0.0)
            _aim(a, b, axis, x, y, from_a[0] * y - from_a[1] * x, from_b[0] * y - from_b[1] * x)
            reach_a += (from_a[0] * x + from_a[1] * y) / count
            reach_b += (from_b[0] * x + from_b[1] * y) / count
            approach, restitution = -_along(a, b, axis), contacts.restitution[row]
            bounces = restitution > 0.0 and approach > threshold and approach * dt > gap
            axis.target = restitution * approach if bounces else -gap / dt
            axis.impulse = contacts.normal_impulses[row, k]
        tangent = axes[row, TANGENT]
        _aim(a, b, tangent, y, -x, -reach_a, -reach_b)
        tangent.target = contacts.tangent_speeds[row]
        tangent.impulse = contacts.tangent_impulses[row]
        _aim(a, b, axes[row, ROLLING], 0.0, 0.0, 1.0, 1.0)


@helper
def _solve_velocities(contacts: SolverContacts, motions: Any, axes: Any) -> None:
    for row in range(len(axes)):
        a, b = motions[contacts.bodies[row, 0]], motions[contacts.bodies[row, 1]]
        # Friction goes first, since not overlapping matters more.
        pressure = axes[row, 0].impulse + axes[row, 1].impulse
        grip = contacts.friction[row] * pressure
        _drive(a, b, axes[row, TANGENT], -grip, grip)
        if contacts.rolling_resistance[row] > 0.0:
            grip = contacts.rolling_resistance[row] * pressure
            _drive(a, b, axes[row, ROLLING], -grip, grip)
        if contacts.counts[row] == 2:
            _drive_both(a, b, axes[row, 0], axes[row, 1])
        else:
            _drive(a, b, axes[row, 0], 0.0, np.inf)


@helper
def _correction(a: Any, b: Any, axis: Any, separation: float) -> float:
    overlap = -(separation + _along(a, b, axis))
    return min(max(BAUMGARTE * overlap, 0.0), MOST_CORRECTION)


@helper
def _solve_positions(contacts: SolverContacts, motions: Any, axes: Any, slop: float) -> None:
    for row in range(len(axes)):
        a, b = motions[contacts.bodies[row, 0]], motions[contacts.bodies[row, 1]]
        for k in range(contacts.counts[row]):
            # Half the slop is left, so that the shapes go on touching.
            axis, separation = axes[row, k], contacts.separations[row, k] + 0.5 * slop
            _push(a, b, axis, axis.mass * _correction(a, b, axis, separation))


@helper
def _accelerate(bodies: SolverBodies, motions: Any, dt: float) -> None:
    for row in range(len(motions)):
        motion, kept = motions[row], 1.0 / (1.0 + dt * bodies.linear_damping[row])
        motion.x = motion.x * kept + dt * bodies.accelerations[row, 0]
        motion.y = motion.y * kept + dt * bodies.accelerations[row, 1]
        motion.turn /= 1.0 + dt * bodies.angular_damping[row]
        motion.turn += dt * bodies.angular_accelerations[row]


def _examples() -> tuple[SolverBodies, SolverContacts]:
    one, two, three = (np.zeros((0,) * dimensions) for dimensions in (1, 2, 3))
    rows: NDArray[Any] = np.zeros((0, 0), np.int64)
    return (
        SolverBodies(two, one, one, one, two, one, one, one),
        SolverContacts(rows, two, rows.ravel(), three, three, two, one, one, one, one, two, one),
    )


@kernel(*_examples(), 0.0, 0.0, 0.0, 0, 0)
def step(
    bodies: SolverBodies,
    contacts: SolverContacts,
    dt: float,
    slop: float,
    threshold: float,
    velocity_iterations: int,
    position_iterations: int,
) -> Solution:
    count = len(bodies.velocities)
    motions: Any = np.empty(count, MOTION)
    axes: Any = np.zeros((len(contacts.bodies), 4), AXIS)
    for row in range(count):
        motion = motions[row]
        motion.x, motion.y = bodies.velocities[row, 0], bodies.velocities[row, 1]
        motion.turn = bodies.angular_velocities[row]
        motion.mobility, motion.agility = bodies.inverse_masses[row], bodies.inverse_inertias[row]
    _prepare(contacts, motions, axes, dt, threshold)
    _accelerate(bodies, motions, dt)
    for row in range(len(axes)):
        a, b = motions[contacts.bodies[row, 0]], motions[contacts.bodies[row, 1]]
        for k in range(ROLLING):
            _push(a, b, axes[row, k], axes[row, k].impulse)
    for _ in range(velocity_iterations):
        _solve_velocities(contacts, motions, axes)

    offsets, turns = np.empty((count, 2)), np.empty(count)
    for row in range(count):
        motion = motions[row]
        bodies.velocities[row, 0], bodies.velocities[row, 1] = motion.x, motion.y
        bodies.angular_velocities[row] = motion.turn
        motion.x, motion.y, motion.turn = motion.x * dt, motion.y * dt, motion.turn * dt
    for _ in range(position_iterations):
        _solve_positions(contacts, motions, axes, slop)
    for row in range(count):
        offsets[row, 0], offsets[row, 1], turns[row] = (
            motions[row].x,
            motions[row].y,
            motions[row].turn,
        )
    normal, tangent = contacts.normal_impulses, contacts.tangent_impulses
    for row in range(len(axes)):
        normal[row, 0], normal[row, 1] = axes[row, 0].impulse, axes[row, 1].impulse
        tangent[row] = axes[row, TANGENT].impulse
    return Solution(bodies.velocities, bodies.angular_velocities, offsets, turns, normal, tangent)
