"""The working memory for one rigid island at a time. It is rebuilt in every step, and never saved.

All of it is float64, since a penalty may be a million times the mass that it acts on. The equations
that use these names are in `dynamics/rigid`.
"""

from typing import Any, NamedTuple

from ecsphys.jit import Row, Table, Vec, i32
from ecsphys.storage.state import State

# What a penalty row stands for.
NORMAL, FRICTION, ROLLING, POINT_AXIS, SOFT_POINT_AXIS = range(5)
LOCK, LOWER, UPPER, SPRING_ROW, MOTOR_ROW, SWAY = range(5, 11)

# A row's state: its impulse follows its velocity, or is clamped.
ACTIVE, AT_LOW, AT_HIGH = range(3)

MOST_CONTACT_ROWS = 4
MOST_JOINT_ROWS = 14


class Vec3(NamedTuple):
    """A number for each of a body's degrees of freedom. `z` is the angular one."""

    x: float
    y: float
    z: float


class Mat3(NamedTuple):
    """A matrix, by rows."""

    x: Vec3
    y: Vec3
    z: Vec3


class Node(Row):
    """A body. The island's own come first, in the order of elimination."""

    velocity: Vec3
    step: Vec3  # minus the gradient, and after a solve the Newton step
    free_velocity: Vec3  # in this sub-step, before any constraint
    mass: Vec3  # the diagonal of M
    drag: float  # what stands in for geometric stiffness
    diagonal: Mat3  # its block of the Hessian, and then of the factor
    begin: i32  # its column's blocks below the diagonal
    end: i32
    first_velocity: Vec3  # from which this minimisation set out
    inverse_mass: Vec3
    offset: Vec3  # how far it has come since the step began
    tension: float  # the sum of |impulse . arm| over its joints
    index: int  # its solver index


class PenaltyRow(Row):
    """One direction of a constraint: impulse = clamp(rest - penalty J v, low, high)."""

    a: i32  # nodes
    b: i32
    block: i32  # of the Hessian, which couples the two; NONE if one cannot move
    state: i32
    jacobian_a: Vec3  # J v = jacobian_a . v_a + jacobian_b . v_b
    jacobian_b: Vec3
    penalty: float
    rest: float  # the impulse if J v were zero
    low: float
    high: float
    speed: float  # J v
    rate: float  # J step
    impulse: float
    effective_mass: float  # of its two bodies alone

    part: i32
    k: i32  # which point, axis or joint row
    position: float  # C, as this sub-step began
    curvature: float  # how much more than h J v it changes by in this sub-step
    last_change: float  # the size of that to `curvature`; negative once it has been given up
    recovery: float  # the part of `rest` that works off an error, and that relaxing takes back
    step_impulse: float  # summed over the sub-steps


class Constraint(Row):
    """A contact or a joint: where the soft step keeps it, and its rows."""

    block: i32
    lane: i32
    a: i32  # nodes
    b: i32
    coupling: i32  # its rows' `block`
    begin: i32
    end: i32
    point_impulse: Vec  # of a joint's point constraint
    step_point_impulse: Vec


class Vertex(Row):
    """A body of the island, while the order of elimination is chosen."""

    index: i32  # its solver index
    degree: i32
    rank: i32  # its place in the order, and so its node; NONE until it is eliminated


class RigidWork(Row):
    # For the whole step.
    contact_lanes: Table[i32]  # by contact: eight times its block, plus its lane
    places: Table[i32]  # by solver index: its vertex, and then its node
    solved: int  # how many of the chosen islands are done
    size: int  # the bodies and constraints of the island at hand
    room: int  # the greatest `size` that the tables below are ready for
    wanted_rows: int
    wanted_joint_blocks: int

    members: Table[i32]  # the island's joints, as rows of the joint table
    vertices: Table[Vertex]
    adjacency: Table[int]  # a bit for each pair of vertices
    below: Table[i32]  # for each block, the node of its row
    blocks: Table[Mat3]
    nodes: Table[Node]
    contacts: Table[Constraint]
    joints: Table[Constraint]
    rows: Table[PenaltyRow]

    count: int  # of the island's own nodes
    first_joint_block: int
    mass: float  # of the whole island
    inertia: float  # at most, about any point of it
    swing: float  # the spin that its drags leave alone
    h: float
    tolerance: float  # a speed too small to matter
    factored: bool  # the factor is that of the rows as they now are
    iterations_left: int  # in this sub-step
    failures: int  # a running count of minimisations that ran out of iterations


def make_room(state: State, r: RigidWork) -> None:
    """Grow the tables to what the island at hand has asked for."""
    r.contact_lanes.reserve(state.contacts.capacity)
    r.places.reserve(state.awake.capacity)
    r.room = max(r.room, 2 * r.size)
    by_size: tuple[Table[Any], ...] = (r.members, r.vertices, r.nodes, r.contacts, r.joints)
    for table in by_size:
        table.reserve(r.room)
    r.rows.reserve(r.wanted_rows)
    r.adjacency.reserve(r.count * (r.count // 64 + 1))
    r.below.reserve(max(r.below.count, r.room))
    r.blocks.reserve(r.below.capacity)
    state.work.joint_blocks.reserve(r.wanted_joint_blocks)
