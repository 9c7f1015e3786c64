"""A joint's pose, from which each kind finds its Jacobians.

    arm   = rotate(rotation, anchor - local_center)
    gap   = (b.center + arm_b) - (a.center + arm_a)
    angle = b.angle - ratio a.angle - reference

It is measured in float64 as a step begins, and is then small enough for float32. Each sub-step adds
to that `start` what the bodies have done since, to give the pose `now`:

    swing   = rotate(rotation_delta(turn), start.arm)
    now.arm = start.arm + swing
    now.gap = start.gap + (b.offset + swing_b) - (a.offset + swing_a)
"""

from ecsphys.dynamics.joints.distance import update_distance_jacobian
from ecsphys.dynamics.joints.gear import advance_ratchet, update_gear_jacobian
from ecsphys.dynamics.joints.hinge import update_hinge_jacobian
from ecsphys.dynamics.joints.plugin import update_plugin_jacobians
from ecsphys.dynamics.joints.prismatic import decouple_prismatic
from ecsphys.dynamics.joints.pulley import update_pulley_jacobian
from ecsphys.dynamics.joints.wheel import update_wheel_jacobian
from ecsphys.jit import (
    TAU,
    Vec,
    Wide,
    WideVec,
    any_lane,
    gather,
    inner,
    rotate,
    round_lanes,
    select,
)
from ecsphys.storage.joints import DISTANCE, GEAR, HINGE, PIN, PLUGIN, PRISMATIC, PULLEY, Joint
from ecsphys.storage.state import State
from ecsphys.storage.workspace import JointBlock, Workspace

SMALL_TURN = 0.25
"""Up to this angle, the series in `_small_rotation_delta` is as exact as float32."""

HALVINGS = 4
"""Halving half a turn this often brings it below `SMALL_TURN`."""
HALVED = 0.5**HALVINGS


@inner
def measure_pose(s: State, joint: Joint) -> None:
    """Fill in a joint's `pose` and `axes` from its bodies, and let a ratchet catch."""
    a, b = s.bodies[joint.bodies[0]], s.bodies[joint.bodies[1]]
    frames, pose, axes = joint.frames, joint.pose, joint.axes
    arm_a = rotate(a.rotation, frames.anchors[0] - a.local_center)
    arm_b = rotate(b.rotation, frames.anchors[1] - b.local_center)
    gap = (b.center - a.center) + (arm_b - arm_a)
    angle = b.angle - frames.ratio * a.angle - frames.reference
    if joint.kind != HINGE:
        if joint.kind == PIN:
            gap = (b.center - joint.axis_or_ground_points[0]) + arm_b
        elif joint.kind == GEAR:
            advance_ratchet(joint, angle)
            angle -= joint.notch
        elif joint.kind == PULLEY:
            axes.first = (a.center - joint.axis_or_ground_points[0]) + arm_a
            axes.second = (b.center - joint.axis_or_ground_points[1]) + arm_b
        elif joint.kind == PLUGIN:
            axes.first, axes.second = a.rotation, b.rotation
        else:
            axes.first = rotate(a.rotation, joint.axis_or_ground_points[0])
    pose.arm_a, pose.arm_b, pose.gap = arm_a, arm_b, gap
    pose.angle, pose.ratio = angle, frames.ratio


@inner
def _small_rotation_delta(x: Wide) -> WideVec:
    """The Taylor series of cos(x) - 1 and sin(x)."""
    u = x * x
    return Vec(u * (u * (1 / 24 - u * (1 / 720)) - 0.5), x - x * u * (1 / 6 - u * (1 / 120)))


@inner
def rotation_delta(turn: Wide) -> WideVec:
    """The cosine less one, and the sine: rotating by it gives how far a vector's tip moves.

    That stays precise on a long arm, where the difference of two rotated vectors would not.
    """
    delta = _small_rotation_delta(turn)
    if any_lane(abs(turn) > SMALL_TURN):
        whole = round_lanes(turn * (1.0 / TAU))
        large = _small_rotation_delta((turn - TAU * whole) * HALVED)
        # As complex numbers, doubling the angle gives (1 + d)^2 - 1 = 2 d + d^2.
        for _ in range(HALVINGS):
            large = 2.0 * large + rotate(large, large)
        delta = select(abs(turn) > SMALL_TURN, large, delta)
    return delta


@inner
def update_jacobians(work: Workspace, block: JointBlock, decoupled: bool) -> None:
    """Bring a block's pose, Jacobians and effective masses up to date with its bodies' motion.

    Rows that are solved in turn are `decoupled` from their joint's locks; a rigid island's are not.
    """
    start, now, kind = block.start, block.now, block.kind
    a = gather(work.delta_poses, block.bodies.read_a)
    b = gather(work.delta_poses, block.bodies.read_b)
    delta_a, delta_b = rotation_delta(a.turn), rotation_delta(b.turn)
    swing_a, swing_b = rotate(delta_a, start.arm_a), rotate(delta_b, start.arm_b)
    now.arm_a, now.arm_b = start.arm_a + swing_a, start.arm_b + swing_b
    now.gap = start.gap + ((b.offset + swing_b) - (a.offset + swing_a))
    now.angle = start.angle + (b.turn - a.turn)
    if kind == HINGE or kind == PIN:
        update_hinge_jacobian(block, decoupled)
    elif kind == DISTANCE:
        update_distance_jacobian(block)
    elif kind == GEAR:
        update_gear_jacobian(block, a.turn, b.turn)
    elif kind == PULLEY:
        span_a = block.axes.first + (a.offset + swing_a)
        span_b = block.axes.second + (b.offset + swing_b)
        update_pulley_jacobian(block, span_a, span_b)
    elif kind == PLUGIN:
        lanes = block.plugin
        lanes.shift, lanes.turn_a, lanes.turn_b = a.offset + swing_a, a.turn, b.turn
        lanes.rotation_a = block.axes.first + rotate(delta_a, block.axes.first)
        lanes.rotation_b = block.axes.second + rotate(delta_b, block.axes.second)
        update_plugin_jacobians(work, block, decoupled)
    else:
        axis = block.axes.first + rotate(delta_a, block.axes.first)
        update_wheel_jacobian(block, axis)
        if kind == PRISMATIC and decoupled:
            decouple_prismatic(block)
