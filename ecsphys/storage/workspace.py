"""The solver's working memory. It is rebuilt in every step, so it is never saved."""

from typing import Annotated, ClassVar

from ecsphys.jit import LANES, Array, Lanes, Row, Table, Vec32, Wide, WideVec, f32, i32
from ecsphys.storage.contacts import OVERFLOW
from ecsphys.storage.joints import ROWS, JointImpulses, JointPose, JointSettings, WorldAxes

BUCKETS = 2 * OVERFLOW + 3
PARTS = 8


class Velocity(Row):
    linear: Vec32
    spin: f32
    inverse_mass: f32


class DeltaPose(Row):
    """How far a body has come since the step began."""

    offset: Vec32
    turn: f32
    inverse_inertia: f32


class Acceleration(Row):
    """The acceleration from gravity and forces."""

    linear: Vec32
    spin: f32
    unused: f32


class BodyBlock(Row):
    """Eight awake bodies."""

    indices: Annotated[Array[i32], LANES]
    linear_damping: Annotated[Array[f32], LANES]
    angular_damping: Annotated[Array[f32], LANES]
    free_velocity: WideVec  # in this sub-step, before any constraint
    free_spin: Wide


class ConstraintBodies(Row):
    """The bodies of eight constraints. No dynamic body is there twice."""

    read_a: Annotated[Array[i32], LANES]
    read_b: Annotated[Array[i32], LANES]
    write_a: Annotated[Array[i32], LANES]
    write_b: Annotated[Array[i32], LANES]
    inverse_mass_a: Wide
    inverse_mass_b: Wide
    inverse_inertia_a: Wide
    inverse_inertia_b: Wide


class ContactRow(Row):
    """One direction in which eight contacts push. An arm is the anchor crossed with it."""

    jacobian_a: Wide
    jacobian_b: Wide
    effective_mass: Wide
    impulse: Wide


class ContactPoint(Row):
    row: ContactRow
    base_separation: Wide
    separation: Wide


class ContactBlock(Row):
    """Eight contacts of one colour. The fields of every pass come first."""

    point_count: i32
    bounces: bool
    rolls: bool
    slides: bool
    index: i32
    padding: Annotated[Array[i32], 5]  # so that no lanes straddle a cache line
    normal: WideVec
    stiff: Wide  # 1 against a body that cannot move, else 0
    bodies: ConstraintBodies
    points: Annotated[Array[ContactPoint], 2]
    k12: Wide  # the speed at one point that a unit impulse at the other gives

    tangent: ContactRow
    friction: Wide
    total: Wide
    total_tangent: Wide

    contacts: Annotated[Array[i32], LANES]
    approach: Wide


class OptionalRows(Row):
    """What only a block that slides, rolls or bounces has. Most are never touched."""

    tangent_speed: Wide
    rolling_resistance: Wide
    rolling_impulse: Wide
    restitution: Wide
    deferred_bounce_speed: Wide
    closing: Wide  # the acceleration that brings the bodies together
    rebound: Annotated[Array[Wide], 2]  # the least speed at which each point must part


class Jacobian(Row):
    """A push on eight pairs of bodies: it is added to each b, and taken from each a."""

    linear_a: WideVec
    linear_b: WideVec
    angular_a: Wide
    angular_b: Wide


class ConstraintRow(Row):
    jacobian: Jacobian  # of a unit impulse
    effective_mass: Wide
    position: Wide
    spring_rate: Wide
    spring_scale: Wide
    total: Wide


class PointLanes(Row):
    mass_xx: Wide
    mass_xy: Wide
    mass_yy: Wide
    impulse: WideVec
    total: WideVec


class SoftPoint(Row):
    """The terms of a block of ties that are not all rigid."""

    rigid: Wide
    scale: Wide
    rate: Wide
    compliance: Wide  # a spring's compliance
    limit: Wide


class JointBlock(Row):
    """Up to eight joints of one colour and kind. The fields of a plain hinge come first."""

    kind: int
    parts: int  # that any of them has
    count: int
    padding: int
    joints: Annotated[Array[i32], LANES]
    bodies: ConstraintBodies
    now: Lanes[JointPose]
    point: PointLanes
    warm_start_correction: (
        Jacobian  # what the impulses now mean, less what the bodies are given again anyway
    )
    start: Lanes[JointPose]

    soft_point: SoftPoint
    axes: Lanes[WorldAxes]
    rows: Annotated[Array[ConstraintRow], ROWS]
    settings: Lanes[JointSettings]
    impulses: Lanes[JointImpulses]


class Softness(Row):
    """A damped spring as a constraint sees it (Erin Catto's soft step)."""

    bias_rate: float
    mass_scale: float


class ColourRange(Row):
    """Blocks that share no dynamic body, and so may be solved in any order."""

    begin: i32
    end: i32


class BucketCounts(Row):
    """For one part of the active list: how many contacts each bucket has, then where they go."""

    WHOLE_LINES: ClassVar[bool] = True

    cursors: Annotated[Array[i32], BUCKETS]


class Workspace(Row):
    toi_fractions: Table[float]  # by body, for CCD: the fraction of this step that it may keep
    solver_indices: Table[i32]  # by body: its slot, if that slot's entry names it
    velocities: Table[Velocity]
    delta_poses: Table[DeltaPose]
    accelerations: Table[Acceleration]
    body_blocks: Table[BodyBlock]
    contact_blocks: Table[ContactBlock]
    optional_rows: Table[OptionalRows]  # by block
    contact_colours: Table[ColourRange]
    joint_blocks: Table[JointBlock]
    joint_colours: Table[ColourRange]
    broken_joints: Table[i32]
    bucket_counts: Annotated[Array[BucketCounts], PARTS]
    joint: Softness
    soft: Softness
    stiff: Softness
    h: float  # the sub-step
    substep: int
    newest_mover: int  # when they were last listed
    bounces: bool  # some contact has restitution
