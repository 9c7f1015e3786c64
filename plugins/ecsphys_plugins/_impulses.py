"""What the two solvers share: bodies, and the directions in which impulses push them."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecsphys import Vec2
from ecsphys.algorithms import SolverBodies, SolverContacts, SolverJoints
from ecsphys.compiled import Array

Table = Array[Array[float]]

DISTINCT = 1.0 + 1e-7  # keeps two axes that have come to be the same from dividing by zero

# The columns of a joint's impulses.
SPRING, MOTOR, LIMIT = range(3)
# Where a contact's axes are in a row of its solver's. Each has two arms and an effective mass.
FIRST, SECOND, TANGENT = 0, 3, 6


class Bodies(NamedTuple):
    """`SolverBodies`, as compiled code takes it. So are the next two."""

    velocities: Array[Vec2]
    angular_velocities: Array[float]
    inverse_masses: Array[float]
    inverse_inertias: Array[float]
    accelerations: Array[Vec2]
    angular_accelerations: Array[float]
    linear_damping: Array[float]
    angular_damping: Array[float]

    def accelerated(self, row: int, linear: Vec2, spin: float, h: float) -> tuple[Vec2, float]:
        """A velocity and a spin after a time of free flight."""
        linear = linear * (1.0 / (1.0 + h * self.linear_damping[row])) + self.accelerations[row] * h
        spin = spin / (1.0 + h * self.angular_damping[row]) + h * self.angular_accelerations[row]
        return linear, spin


class Contacts(NamedTuple):
    bodies: Array[Array[int]]
    normals: Array[Vec2]
    counts: Array[int]
    anchors_a: Array[Array[Vec2]]
    anchors_b: Array[Array[Vec2]]
    separations: Table
    friction: Array[float]
    restitution: Array[float]
    tangent_speeds: Array[float]
    rolling_resistance: Array[float]
    normal_impulses: Table
    tangent_impulses: Array[float]

    def normal_axis(self, row: int, point: int) -> "Axis":
        normal = self.normals[row]
        arm_a, arm_b = self.anchors_a[row][point], self.anchors_b[row][point]
        return Axis(-normal, -arm_a.cross(normal), normal, arm_b.cross(normal))

    def tangent_axis(self, row: int) -> "Axis":
        """The points lie along the tangent, so one axis midway between them serves both."""
        tangent, last = -self.normals[row].perpendicular(), self.counts[row] - 1
        arm_a = (self.anchors_a[row][0] + self.anchors_a[row][last]) * 0.5
        arm_b = (self.anchors_b[row][0] + self.anchors_b[row][last]) * 0.5
        return Axis(-tangent, -arm_a.cross(tangent), tangent, arm_b.cross(tangent))


class Joints(NamedTuple):
    bodies: Array[Array[int]]
    positions: Array[float]
    jacobians: Table
    paired: Array[bool]
    low: Array[float]
    high: Array[float]
    targets: Array[float]
    stiffness: Array[float]
    damping: Array[float]
    spring_strengths: Array[float]
    motor_speeds: Array[float]
    motor_strengths: Array[float]
    impulses: Table

    def axis(self, row: int) -> "Axis":
        j = self.jacobians[row]
        return Axis(Vec2(j[0], j[1]), j[2], Vec2(j[3], j[4]), j[5])


class Axis(NamedTuple):
    """A Jacobian: one way in which two bodies move against each other."""

    linear_a: Vec2
    angular_a: float
    linear_b: Vec2
    angular_b: float


ROLLING = Axis(Vec2(0.0, 0.0), -1.0, Vec2(0.0, 0.0), 1.0)


class Pair(NamedTuple):
    """Two bodies' velocities, or else their motions, with their inverse masses and inertias."""

    linear_a: Vec2
    angular_a: float
    linear_b: Vec2
    angular_b: float
    mobility_a: float
    agility_a: float
    mobility_b: float
    agility_b: float

    def along(self, axis: Axis) -> float:
        sliding = self.linear_a.dot(axis.linear_a) + self.linear_b.dot(axis.linear_b)
        return sliding + (self.angular_a * axis.angular_a + self.angular_b * axis.angular_b)

    def coupling(self, first: Axis, second: Axis) -> float:
        """The speed along one axis that a unit impulse along the other gives."""
        a = self.mobility_a * first.linear_a.dot(second.linear_a)
        b = self.mobility_b * first.linear_b.dot(second.linear_b)
        turning = self.agility_a * first.angular_a * second.angular_a
        return a + b + turning + self.agility_b * first.angular_b * second.angular_b

    def pushed(self, axis: Axis, impulse: float) -> "Pair":
        return Pair(
            self.linear_a + axis.linear_a * (self.mobility_a * impulse),
            self.angular_a + self.agility_a * axis.angular_a * impulse,
            self.linear_b + axis.linear_b * (self.mobility_b * impulse),
            self.angular_b + self.agility_b * axis.angular_b * impulse,
            self.mobility_a,
            self.agility_a,
            self.mobility_b,
            self.agility_b,
        )


def load(state: Table, a: int, b: int) -> Pair:
    """`state` is from `state_of`."""
    p, q = state[a], state[b]
    assert len(p) == 5  # Told this, the compiler drops the checks of each column.
    return Pair(Vec2(p[0], p[1]), p[2], Vec2(q[0], q[1]), q[2], p[3], p[4], q[3], q[4])


def motion_of(state: Table, row: int) -> tuple[Vec2, float]:
    own = state[row]
    return Vec2(own[0], own[1]), own[2]


def set_motion(state: Table, row: int, linear: Vec2, angular: float) -> None:
    own = state[row]
    own[0], own[1], own[2] = linear.x, linear.y, angular


def store(state: Table, a: int, b: int, pair: Pair) -> None:
    set_motion(state, a, pair.linear_a, pair.angular_a)
    set_motion(state, b, pair.linear_b, pair.angular_b)


def note_axes(contacts: Contacts, row: int, own: Array[float], pair: Pair) -> None:
    axes = contacts.normal_axis(row, 0), contacts.normal_axis(row, 1), contacts.tangent_axis(row)
    for index, axis in enumerate(axes):
        own[3 * index], own[3 * index + 1] = axis.angular_a, axis.angular_b
        own[3 * index + 2] = inverse(pair.coupling(axis, axis))


def axis_in(own: Array[float], at: int, direction: Vec2) -> Axis:
    return Axis(-direction, own[at], direction, own[at + 1])


def inverse(value: float) -> float:
    return 1.0 / value if value > 0.0 else 0.0


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def capped(impulse: Vec2, limit: float) -> Vec2:
    squared = impulse.dot(impulse)
    return impulse * (limit / sqrt(squared)) if squared > limit * limit else impulse


def solve_point(pair: Pair, x: Axis, y: Axis, wanted: Vec2, compliance: float) -> Vec2:
    """The impulses along two axes that change the speeds along them by `wanted`."""
    xx, yy, xy = pair.coupling(x, x), pair.coupling(y, y), pair.coupling(x, y)
    # Bodies that only turn cannot move a point along its arm, which would leave no solution.
    compliance += 1e-4 * (xx + yy) if pair.mobility_a + pair.mobility_b == 0.0 else 0.0
    xx, yy = xx * DISTINCT + compliance, yy * DISTINCT + compliance
    if xy == 0.0:
        return Vec2(wanted.x * inverse(xx), wanted.y * inverse(yy))
    scale = inverse(xx * yy - xy * xy)
    return Vec2(yy * wanted.x - xy * wanted.y, xx * wanted.y - xy * wanted.x) * scale


def solve_points(k11: float, k22: float, k12: float, first: float, second: float) -> Vec2:
    """The impulses, neither negative, that give two points at least these changes of speed.

    One after the other, the first point would tip the body.
    """
    determinant = k11 * k22 - k12 * k12
    if determinant > 1e-3 * k11 * k22:
        guess = (k22 * first - k12 * second) / determinant
    else:
        guess = first * inverse(k11) if first > second else 0.0
    two = max((second - k12 * max(guess, 0.0)) * inverse(k22), 0.0)
    return Vec2(max((first - k12 * two) * inverse(k11), 0.0), two)


def state_of(bodies: SolverBodies) -> NDArray[np.float64]:
    """A row for each body: its velocity, spin, inverse mass and inverse inertia."""
    columns = bodies.angular_velocities, bodies.inverse_masses, bodies.inverse_inertias
    return np.column_stack([bodies.velocities, *columns])


def as_arrays(
    bodies: SolverBodies, contacts: SolverContacts, joints: SolverJoints
) -> tuple[Bodies, Contacts, Joints]:
    return Bodies._make(bodies), Contacts._make(contacts), Joints._make(joints)


NO_JOINTS = SolverJoints._make(
    [
        *(np.zeros((0, 2), np.int64), np.zeros(0), np.zeros((0, 6)), np.zeros(0, bool)),
        *np.zeros((8, 0)),
        np.zeros((0, 3)),
    ]
)
