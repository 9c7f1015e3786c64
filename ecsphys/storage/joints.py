"""The joint table.

Every joint is made of the same few parts. Its point constraint holds two anchors together. Each of
its constraint rows is one way of moving (turning, sliding along an axis, or across it) with a
spring, a motor and limits. A kind of joint says what its rows measure; its component says which
parts are in use. `dynamics/joints` has the equations.
"""

from typing import Annotated, ClassVar

from ecsphys.jit import Array, Row, Vec, Vec32, f32, i32

# Kinds. Revolute, weld, motor and friction joints are all hinges.
HINGE, PIN, PRISMATIC, WHEEL, DISTANCE, PULLEY, GEAR, PLUGIN = range(8)
KINDS = 8

# A joint's constraint rows.
ANGULAR, AXIAL, PERPENDICULAR = range(3)
ROWS = 3

# Bits of `Joint.parts`. The first four repeat for each constraint row. Equal limits lock a row, and
# set LOWER_LIMIT alone. SOFT_POINT marks a point constraint that is a spring or friction.
SPRING, MOTOR, LOWER_LIMIT, UPPER_LIMIT = 1, 2, 4, 8
ROW_BITS = 4
WHOLE_ROW = 0xF
ALL_ROWS = 0xFFF
ALL_MOTORS = 0x222
POINT, SOFT_POINT, BREAKS = 0x1000, 0x2000, 0x4000

UNLIMITED = 1e25
"""Stands for infinity, which would turn to NaN when multiplied by zero."""


class RowSettings(Row):
    """What acts on a constraint row. A spring is off at 0 hertz, and a motor with no strength."""

    low: f32
    high: f32
    target: f32  # the position at which the spring is at rest
    hertz: f32
    damping_ratio: f32
    spring_strength: f32  # a strength is the greatest force, or torque
    motor_speed: f32
    motor_strength: f32


class JointSettings(Row):
    rows: Annotated[Array[RowSettings], ROWS]


class RowImpulses(Row):
    """The impulses on a constraint row in one sub-step."""

    spring: f32
    motor: f32
    low: f32
    high: f32


class JointImpulses(Row):
    rows: Annotated[Array[RowImpulses], ROWS]


class PointConstraint(Row):
    """How the anchors are held together: rigidly, by a spring, or by friction."""

    rigid: f32  # 1 or 0
    hertz: f32
    damping_ratio: f32
    strength: f32


class LocalFrames(Row):
    """How a joint is fixed to its bodies, and what breaks it."""

    anchors: Annotated[Array[Vec], 2]  # from each body's origin, so its centre of mass may move
    reference: float  # what `b.angle - ratio * a.angle` is when the joint's angle is zero
    ratio: float
    tooth: float  # of a ratchet
    break_force: f32
    break_torque: f32


class JointSpec(Row):
    """What a joint component asks for."""

    PACKED: ClassVar[bool] = True

    frames: LocalFrames
    axis_or_ground_points: Annotated[Array[Vec], 2]
    point: PointConstraint
    settings: JointSettings
    collide: bool


class JointPose(Row):
    """A joint's pose, small enough for float32 however far it is from the origin."""

    arm_a: Vec32  # from the centre of mass to the anchor
    arm_b: Vec32
    gap: Vec32  # from a's anchor to b's
    angle: f32  # 0 at the reference
    ratio: f32


class WorldAxes(Row):
    """The rest of a pose: an axis, a pulley's two spans, or a plugin's two rotations."""

    first: Vec32
    second: Vec32


class Reaction(Row):
    """What a joint did to its bodies."""

    point_impulse: Vec32  # the impulse in one sub-step
    force: Vec32  # the mean over the last step, on b
    torque: f32  # about b's anchor
    padding: Annotated[Array[f32], 3]


class Joint(Row):
    # A plain hinge reads only the first three cache lines.
    bodies: Annotated[Array[i32], 2]  # a pin has the same body twice
    next: Annotated[Array[i32], 2]  # an edge is twice the joint's index, plus the side
    previous: Annotated[Array[i32], 2]
    serial: int  # the order of creation; 0 if this entry of the table is free
    kind: i32
    colour: i32  # NONE while a body is disabled, or neither is dynamic
    entry: i32  # in the active list
    collide: bool
    parts: int
    notch: float  # the angle at which the ratchet last caught
    frames: LocalFrames
    pose: JointPose  # scratch, like `axes`
    reaction: Reaction

    axis_or_ground_points: Annotated[Array[Vec], 2]  # an axis in a's frame, or points of the world
    axes: WorldAxes
    point: PointConstraint
    settings: JointSettings
    impulses: JointImpulses
    padding: Annotated[Array[int], 6]


class ActiveJoint(Row):
    """An entry in the list of joints that have an awake dynamic body."""

    joint: i32
    colour: i32
    kind: i32
